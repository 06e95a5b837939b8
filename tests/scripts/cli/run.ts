import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const ENTRY = `${ROOT}scripts/sumsift.ts`;

export interface Outcome {
  code: number;
  stdout: string;
  stderr: string;
}

export async function outcomeOf(child: Deno.ChildProcess): Promise<Outcome> {
  const { code, stdout, stderr } = await child.output();
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

/** Polls until `condition` holds. The deadline only keeps a broken test from hanging. */
export async function until(condition: () => boolean | Promise<boolean>): Promise<void> {
  for (let tries = 0; !await condition(); tries++) {
    assert.ok(tries < 6000, `gave up waiting for ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}

/** A temporary folder to run the command line in. */
export class Folder implements Disposable {
  readonly path: string = Deno.realPathSync(Deno.makeTempDirSync());

  constructor(files: Record<string, string> = {}) {
    for (const [name, text] of Object.entries(files)) this.write(name, text);
  }

  write(name: string, text: string): void {
    Deno.writeTextFileSync(`${this.path}/${name}`, text);
  }

  read(name: string): string {
    return Deno.readTextFileSync(`${this.path}/${name}`);
  }

  names(within: string = "."): string[] {
    return Array.from(Deno.readDirSync(`${this.path}/${within}`), ({ name }) => name).sort();
  }

  spawn(program: string, args: string[], options: Deno.CommandOptions = {}): Deno.ChildProcess {
    return new Deno.Command(program, {
      args,
      cwd: this.path,
      stdin: "null",
      stdout: "piped",
      stderr: "piped",
      ...options,
      env: { NO_COLOR: "1", ...options.env },
    }).spawn();
  }

  /** Starts `sumsift` with the words of `line`. */
  start(line: string, options?: Deno.CommandOptions, allow: string = "-A"): Deno.ChildProcess {
    const args = ["run", "-q", ...allow.split(" "), ENTRY, ...line.split(" ")];
    return this.spawn(Deno.execPath(), args.filter((word) => word !== ""), options);
  }

  run(line: string, options?: Deno.CommandOptions, allow?: string): Promise<Outcome> {
    return outcomeOf(this.start(line, options, allow));
  }

  /** The standard output of a run that must succeed. */
  async output(line: string): Promise<string> {
    const { code, stdout, stderr } = await this.run(line);
    assert.equal(code, 0, stderr);
    return stdout;
  }

  /** Writes a program that runs `sumsift` after the shell commands `before`, and gives its path. */
  launcher(before: string = ""): string {
    const quoted = [Deno.execPath(), ENTRY].map((word) => `'${word.replaceAll("'", "'\\''")}'`);
    this.write("sumsift", `#!/bin/bash\n${before}\nexec ${quoted.join(" run -Aq ")} "$@"\n`);
    Deno.chmodSync(`${this.path}/sumsift`, 0o755);
    return `${this.path}/sumsift`;
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.path, { recursive: true });
  }
}

/** `rows` lines of `width` small numbers of both signs. */
export function rowsText(rows: number, width: number): string {
  return Array.from(
    { length: rows },
    (_, r) => Array.from({ length: width }, (_, i) => (r * 31 + i * i * 7 + r * i) % 23 - 6) + "\n",
  ).join("");
}
