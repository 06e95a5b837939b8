import assert from "node:assert/strict";
import { filesIn, ROOT, textOf } from "./checkout.ts";
import { importGraph } from "./graph.ts";
import { deno } from "./process.ts";

/** A file may import from its own folder, and from those in the lines before it. */
const LAYERS = [
  ["kernels/support/"],
  ["kernels/compiler/"],
  ["kernels/runtime/"],
  ["kernels/primitives/"],
  ["kernels/executor/", "kernels/executor/collectors/"],
  ["kernels/chunked/", "kernels/rule/", "kernels/search/model/"],
  ["kernels/search/solvers/"],
  ["listed", "join", "tally", "knapsack", "lattice"].map((solver) =>
    `kernels/search/solvers/${solver}/`
  ),
  ["kernels/search/solvers/branch/"],
  ["kernels/search/results/"],
  ["kernels/search/plan/"],
  ["kernels/search/plan/selections/"],
  ["kernels/search/"],
  ["mod.ts"],
  ["io/"],
  ["scripts/"],
  ["notebooks/"],
];

const SOURCES = ["mod.ts", ...["kernels", "io", "scripts", "notebooks"].flatMap(filesIn)]
  .filter((path) => path.endsWith(".ts"));

/** The deepest of those folders that holds a file. */
function folderOf(path: string): string {
  const folders = LAYERS.flat().filter((folder) => path.startsWith(folder));
  assert.notEqual(folders.length, 0, `${path} is in no layer`);
  return folders.sort((a, b) => b.length - a.length)[0];
}

function layerOf(path: string): number {
  return LAYERS.findIndex((folders) => folders.includes(folderOf(path)));
}

function isLibrary(target: string): boolean {
  return /^\w+:/.test(target);
}

function mentioning(pattern: RegExp): string[] {
  return SOURCES.filter((path) => pattern.test(textOf(path)));
}

Deno.test("imports point one way", async () => {
  const graph = await importGraph(SOURCES);
  const backwards = SOURCES.flatMap((path) =>
    graph.get(path)!
      .filter(({ target }) => !isLibrary(target))
      .filter(({ target }) =>
        folderOf(target) !== folderOf(path) && layerOf(target) >= layerOf(path)
      )
      .map(({ target }) => `${path} imports ${target}`)
  );
  assert.deepEqual(backwards, []);
});

Deno.test("no files of the library import each other in a circle", async () => {
  const graph = await importGraph(["mod.ts"]);
  const cleared = new Set<string>();
  const visit = (path: string, trail: string[]): void => {
    assert.ok(!trail.includes(path), [...trail.slice(trail.indexOf(path)), path].join(" imports "));
    if (cleared.has(path)) return;
    for (const { target } of graph.get(path) ?? []) visit(target, [...trail, path]);
    cleared.add(path);
  };
  visit("mod.ts", []);
});

Deno.test("only the runtime touches WebGPU", () => {
  const outside = mentioning(/\bGPU[A-Z][a-z]|\bnavigator\s*\??\.gpu\b/)
    .filter((path) => !path.startsWith("kernels/runtime/"));
  // The driver's set-up asks a child process whether there is an adapter.
  assert.deepEqual(outside, ["scripts/driver.ts"]);
});

Deno.test("one file tokenizes arguments", () => {
  assert.deepEqual(mentioning(/\bparseArgs\b/), ["scripts/cli/args.ts"]);
});

Deno.test("a small search loads no library but zod and the tokenizer, no GPU code and one solver", async () => {
  const loaded = new Set(["scripts/sumsift.ts"]);
  const graph = await importGraph([...loaded]);
  for (const path of loaded) {
    for (const { target, written, eager } of graph.get(path) ?? []) {
      if (eager) loaded.add(isLibrary(target) ? written : target);
    }
  }
  assert.deepEqual([...loaded].filter((path) => !/\.ts$/.test(path)).sort(), ["node:util", "zod"]);
  const unneeded =
    /solvers.*gpu\.ts$|runtime\/device\.ts|\/(primitives|selections|join|tally|branch)\//;
  assert.deepEqual([...loaded].filter((path) => unneeded.test(path)), []);
});

Deno.test("mod.ts reaches no package but zod, the parser and the assembler", async () => {
  const imports = [...(await importGraph(["mod.ts"])).values()].flat();
  const libraries = imports.filter(({ target }) => isLibrary(target) && !target.startsWith("node:"))
    .map(({ written }) => written);
  assert.deepEqual([...new Set(libraries)].sort(), [
    "npm:acorn@8.19.2",
    "npm:watr@5.13.8/compile",
    "zod",
  ]);
});

Deno.test("importing mod.ts leaves WebGPU alone until a device is asked for", async () => {
  const program = `
    let looks = 0;
    Object.defineProperty(navigator, "gpu", { get: () => void looks++ });
    const { openGpu } = await import("./mod.ts");
    const onImport = looks;
    await openGpu().catch(() => {});
    console.log(JSON.stringify({ onImport, onOpen: looks > onImport }));`;
  const seen = JSON.parse(await deno(["eval", program], { cwd: ROOT }));
  assert.deepEqual(seen, { onImport: 0, onOpen: true });
});
