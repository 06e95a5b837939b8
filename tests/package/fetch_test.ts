// What a first search fetches from npm, and which versions the checkout names.
import assert from "node:assert/strict";
import { join } from "node:path";
import manifest from "../../deno.json" with { type: "json" };
import { statIfAny } from "../../io/file.ts";
import { ROOT, textOf } from "./checkout.ts";
import { serveJsr } from "./jsr_stand_in.ts";
import { deno, tempFolder } from "./process.ts";

/** Each package that the checkout imports, as its name and the version that it asks for. */
const IMPORTED = Object.keys(JSON.parse(textOf("deno.lock")).specifiers)
  .map((specifier) => /^npm:(.+)@(.+)$/.exec(specifier)!.slice(1));

/** Those of the imported packages that a `DENO_DIR` holds. */
function fetchedInto(cache: string): string[] {
  const hosts = Array.from(Deno.readDirSync(join(cache, "npm")), ({ name }) => name);
  return IMPORTED.map(([name]) => name)
    .filter((name) => hosts.some((host) => statIfAny(join(cache, "npm", host, name))));
}

Deno.test("a first search from a clone fetches only zod", async () => {
  using cache = tempFolder();
  const search = ["search", "docs/invoices.csv", "--target", "4678.70", "--max-size", "4"];
  await deno(["task", "sumsift", ...search], { cwd: ROOT, env: { DENO_DIR: cache.path } });
  assert.deepEqual(fetchedInto(cache.path), ["zod"]);
});

Deno.test("a first search with the library from a registry fetches only acorn, watr and zod", async () => {
  using folder = tempFolder();
  await using registry = await serveJsr();
  const env = { JSR_URL: registry.url, DENO_DIR: join(folder.path, "cache") };
  const program = `import { countSums } from "jsr:@sumsift/core";
    console.log(await countSums({ values: [1, 2, 3], target: 3 }));`;
  assert.equal(await deno(["eval", program], { cwd: folder.path, env }), "2n\n");
  // Without the checkout's `lazy-dynamic-imports`, Deno fetches every package that might be loaded.
  assert.deepEqual(fetchedInto(env.DENO_DIR), ["acorn", "watr", "zod"]);
});

Deno.test("each package is imported at one exact version, which deno.lock holds", async () => {
  const entries = Object.values(manifest.exports);
  await deno(["cache", "--lock=deno.lock", "--frozen", ...entries], { cwd: ROOT });
  assert.deepEqual(IMPORTED.filter(([, version]) => !/^\d+\.\d+\.\d+$/.test(version)), []);
  const names = IMPORTED.map(([name]) => name);
  assert.deepEqual(names, [...new Set(names)]);
  // `deno install` fetches what is listed here, which must be all that an offline machine needs.
  const listed = Object.values({ ...manifest.imports, ...manifest.scopes["./"] });
  assert.deepEqual(listed.sort(), IMPORTED.map((parts) => `npm:${parts.join("@")}`).sort());
});
