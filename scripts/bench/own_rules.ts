// The three searches of peers/numba_peer.py as functions, in a process of their own so that each first
// call compiles. It prints the same lines as that peer.
//
//   deno run -A scripts/bench/own_rules.ts cpu|gpu SCALE
import { defineSearch, type Gpu, openGpu, Ragged } from "../../mod.ts";
import { maskedSums } from "../examples/own_rule.ts";
import { quietest } from "../examples/sweep.ts";
import { deviceTime, wallTime } from "./measure.ts";
import { COMBINATIONS, ROWS, WIDTH, words } from "./workloads.ts";

const [engine, scale] = [Deno.args[0], Number(Deno.args[1])];
const rows = Int32Array.from(
  words(1, Math.floor(ROWS * scale) * WIDTH),
  (word) => word % 2_000_001 - 1_000_000,
);
const masks = words(2, COMBINATIONS).map((word) => word >>> 2);
const items = words(9, 2 ** 20 * scale).map((word) => word % 32),
  offsets = new Uint32Array(items.length + 1);
items.forEach((count, event) => offsets[event + 1] = offsets[event] + count);
const [x, y, z] = [10, 11, 12].map((stream) =>
  Float32Array.from(words(stream, offsets.at(-1)!), (word) => word % 201 - 100)
);
const tracks = new Ragged(offsets, { x, y, z });

const triples = defineSearch({
  choose: 3,
  inputs: { tracks: { ragged: { x: "f32", y: "f32", z: "f32" } } },
  match: ({ i, picks, tracks: { offsets, columns: { x, y, z } } }) => {
    const [a, b, c] = picks.map((pick) => offsets[i] + pick);
    const length = Math.sqrt(
      (x[a] + x[b] + x[c]) ** 2 + (y[a] + y[b] + y[c]) ** 2 + (z[a] + z[b] + z[c]) ** 2,
    );
    return 10.02 <= length && length < 12.02;
  },
});

let gpu: Gpu | undefined, peakBytes = 0;
const where = async (): Promise<Gpu | "cpu"> => engine === "cpu" ? "cpu" : gpu ??= await openGpu();

async function sweep(seeds: number): Promise<number> {
  const { columns, stats } = await quietest.find(await where(), { rows: seeds }, {}, {
    limit: 100,
  });
  peakBytes = Math.max(peakBytes, stats.peakBytes);
  return columns.score.reduce((a, b) => a + b);
}

const JOBS: Record<string, () => Promise<number | bigint>> = {
  masked: async () =>
    await maskedSums.count(await where(), { rows, variants: COMBINATIONS }, {
      masks,
      low: 200,
      high: 210,
    }),
  sweep: () => sweep(2 ** 28 * scale),
  triples: async () =>
    await triples.count(await where(), { rows: items.length, items }, { tracks }),
};

for (const [name, job] of Object.entries(JOBS)) {
  const start = performance.now(),
    answer = Number(await job()),
    firstMs = performance.now() - start;
  const { ms } = await wallTime(5, job), device = gpu && await deviceTime(gpu, 3, job);
  if (name === "sweep" && gpu) await sweep(10 * 2 ** 28 * scale);
  const memory = name === "sweep" && gpu ? { peakBytes } : {};
  console.log(
    JSON.stringify({ case: name, answer, firstMs, ms, deviceMs: device?.ours, ...memory }),
  );
}
gpu?.[Symbol.dispose]();
