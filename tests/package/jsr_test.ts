import { join } from "node:path";
import { serveJsr } from "./jsr_stand_in.ts";
import { checkCommandLine, checkLibrary } from "./main_job.ts";
import { deno, tempFolder } from "./process.ts";

Deno.test("the package works from a JSR registry", async (t) => {
  using folder = tempFolder();
  using cache = tempFolder();
  await using server = await serveJsr();
  const registry = `http://127.0.0.1:${server.addr.port}/`;
  // An empty cache holds no earlier copy of this version. It shares npm's packages, to save time.
  const { npmCache } = JSON.parse(await deno(["info", "--json"], { cwd: folder.path }));
  await Deno.mkdir(npmCache, { recursive: true });
  await Deno.symlink(npmCache, join(cache.path, "npm"));
  const project = { cwd: folder.path, env: { JSR_URL: registry, DENO_DIR: cache.path } };
  await deno(["add", "jsr:@sumsift/core"], project);

  await t.step("as a library", () => checkLibrary(project, registry));
  await t.step(
    "as a command",
    () => checkCommandLine(project, [Deno.execPath(), "run", "-A", "jsr:@sumsift/core/cli"]),
  );
});
