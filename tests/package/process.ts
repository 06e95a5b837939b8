import assert from "node:assert/strict";
import { delimiter, dirname, join } from "node:path";

type Options = Pick<Deno.CommandOptions, "cwd" | "env" | "signal">;

/** Runs a program, which must succeed. The `deno` on its PATH is the one that runs the tests. */
export async function run(
  command: string,
  args: string[],
  { cwd, env, signal }: Options,
): Promise<{ stdout: string; stderr: string }> {
  const PATH = dirname(Deno.execPath()) + delimiter + Deno.env.get("PATH");
  const output = await new Deno.Command(command, {
    args,
    cwd,
    signal,
    // A task keeps the INIT_CWD that it inherits, which is that of the tests' own task.
    env: {
      PATH,
      INIT_CWD: String(cwd ?? Deno.cwd()),
      NO_COLOR: "1",
      DENO_NO_UPDATE_CHECK: "1",
      ...env,
    },
    stdin: "null",
  }).output();
  const [stdout, stderr] = [output.stdout, output.stderr].map((b) => new TextDecoder().decode(b));
  assert(
    output.success,
    `${command} ${args.join(" ")} exited with ${output.code}:\n${stdout.slice(-2000)}${stderr}`,
  );
  return { stdout, stderr };
}

/** Runs Deno, which must succeed, and returns its standard output. */
export async function deno(args: string[], options: Options): Promise<string> {
  return (await run(Deno.execPath(), args, options)).stdout;
}

/** A folder that is removed with its scope. */
export function tempFolder(): { path: string } & Disposable {
  const path = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "sumsift-" }));
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}

/** A folder for `DENO_DIR` that holds no modules. It shares npm's packages, to save time. */
export async function emptyCache(): Promise<{ path: string } & Disposable> {
  const cache = tempFolder();
  const { npmCache } = JSON.parse(await deno(["info", "--json"], { cwd: cache.path }));
  await Deno.mkdir(npmCache, { recursive: true });
  // On Windows, a junction needs no privilege. Elsewhere the type is ignored.
  await Deno.symlink(npmCache, join(cache.path, "npm"), { type: "junction" });
  return cache;
}
