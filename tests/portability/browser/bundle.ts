// Bundles the page, and mod.ts with it, as a user would: esbuild, with no plugins or externals.
// esbuild does not know `npm:` specifiers, so the parser and the assembler need aliases.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import manifest from "../../../deno.json" with { type: "json" };
import { outputOf } from "../../../scripts/command.ts";

const ESBUILD = "npm:esbuild@0.28.2";
const ALIASED = ["acorn", "watr"];
const PAGE = fileURLToPath(new URL("page.ts", import.meta.url));

/** The page's script. esbuild finds packages by NODE_PATH, so Deno's are linked into `folder`. */
export async function bundle(folder) {
  for (const name of ["zod", ...ALIASED]) {
    await import(name);
    let home = fileURLToPath(import.meta.resolve(name));
    while (!existsSync(join(home, "package.json"))) home = dirname(home);
    await Deno.symlink(home, join(folder, name), { type: "dir" });
  }
  const esbuild = [Deno.execPath(), "run", "-A", "--quiet", "--no-lock", "--no-config", ESBUILD];
  const flags = [
    "--bundle",
    "--format=esm",
    ...ALIASED.map((name) => `--alias:${manifest.scopes["./"][name]}=${name}`),
  ];
  const script = await outputOf([...esbuild, PAGE, ...flags], {
    env: { NODE_PATH: folder },
    stderr: "inherit",
  });
  if (!script) throw new Error("esbuild could not bundle the page.");
  return script;
}
