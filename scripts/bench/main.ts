// Runs the benchmarks beside their peers, checks every answer, and prints a table.
//
//   deno task bench [GROUP...] [FILE.json]
import { hasHardware } from "../../kernels/runtime/adapter.ts";
import { openGpu } from "../../mod.ts";
import { benchClock } from "./clock.ts";
import { benchEveryday } from "./everyday.ts";
import { benchFunctions } from "./functions.ts";
import { benchKeyed } from "./keyed.ts";
import { benchKnapsack } from "./knapsack.ts";
import { benchLattice } from "./lattice.ts";
import { benchLists } from "./lists.ts";
import { benchLoad } from "./load.ts";
import { benchMarket } from "./market.ts";
import type { Figure, Group } from "./measure.ts";
import { benchPrimitives } from "./primitives.ts";
import { benchRowSearch } from "./row_search.ts";
import { benchRule } from "./rule.ts";
import { benchScale } from "./scale.ts";
import { benchScripts } from "./scripts.ts";

const GROUPS: Record<string, Group> = {
  scripts: benchScripts,
  clock: benchClock,
  rows: benchRowSearch,
  rule: benchRule,
  functions: benchFunctions,
  primitives: benchPrimitives,
  keyed: benchKeyed,
  lists: benchLists,
  market: benchMarket,
  lattice: benchLattice,
  knapsack: benchKnapsack,
  everyday: benchEveryday,
  scale: benchScale,
  load: benchLoad,
};

function rowOf({ name, unit, ours, peer = "", peers }: Figure): string {
  const shown = (value: number): string => `${Number(value.toPrecision(3))} ${unit}`;
  const beside = peers === undefined
    ? ["", "", ""]
    : [peer, shown(peers), (peers / ours).toFixed(2)];
  return `| ${[name, shown(ours), ...beside].join(" | ")} |`;
}

const file = Deno.args.find((arg) => arg.endsWith(".json")) ?? "bench.json";
const asked = Deno.args.filter((arg) => arg !== file);
const unknown = asked.find((name) => !Object.hasOwn(GROUPS, name));
if (unknown) {
  console.error(`There is no group "${unknown}". Choose among: ${Object.keys(GROUPS).join(", ")}.`);
  Deno.exit(2);
}

using gpu = await hasHardware() ? await openGpu() : undefined;
const machine = {
  gpu: gpu?.info.name ?? "none",
  cores: navigator.hardwareConcurrency,
  deno: Deno.version.deno,
};
console.log(`GPU: ${machine.gpu}; ${machine.cores} cores; Deno ${machine.deno}\n`);
console.log(
  "| figure | Sumsift | peer | its figure | peer / Sumsift |\n| --- | --- | --- | --- | --- |",
);
const figures: Figure[] = [];
for (const name of asked.length > 0 ? asked : Object.keys(GROUPS)) {
  for await (const figure of GROUPS[name](gpu)) {
    figures.push(figure);
    console.log(rowOf(figure));
    await Deno.writeTextFile(file, JSON.stringify({ ...machine, figures }, null, 2) + "\n");
  }
  gpu?.trim();
}
console.log(`\nThe same, with the time of each kernel, is in ${file}.`);
