// The row search written as an author's own rule, which keeps 30 ints for each match.
import assert from "node:assert/strict";
import { defineSearch, type Gpu, type RunOptions, type Summary } from "../../mod.ts";
import { maskedSums } from "../examples/own_rule.ts";
import { deviceTime, type Figure, MiB, wallTime } from "./measure.ts";
import { cudaPeers, peerMs } from "./peers.ts";
import { COMBINATIONS, type Density, ROW_SEARCH, rowSearch, words } from "./workloads.ts";

/** The rule of `maskedSums`, written by hand in WGSL. */
const inWgsl = defineSearch({
  row: ["i32", 30],
  inputs: { masks: "u32" },
  params: { low: "i32", high: "i32" },
  match: `var sum = 0;
    @unroll for (var b = 0u; b < 30u; b++) {
      if ((masks[j] & (1u << b)) != 0u) { sum += row[b]; }
    }
    return sum >= low && sum <= high;`,
  record: { picked: ["i32", 30] },
  body: `var found: Record;
    @unroll for (var b = 0u; b < 30u; b++) {
      found.picked[b] = select(0, row[b], (masks[j] & (1u << b)) != 0u);
    }
    return found;`,
});

/** Streams the matches, and checks their count, their checksum, and the last record of each batch. */
async function verify(
  gpu: Gpu,
  density: Density,
  call: Parameters<typeof maskedSums.find>,
  options: RunOptions,
): Promise<Summary> {
  const stream = maskedSums.stream(gpu, call[1], call[2], options);
  let checksum = 0;
  for await (const { length, columns: { i, j, picked } } of stream) {
    for (let k = 0; k < length; k++) checksum = checksum + i[k] * COMBINATIONS + j[k] >>> 0;
    assert.ok(Math.abs(picked.subarray(-30).reduce((a, b) => a + b) - 205) <= 5);
  }
  assert.deepEqual([Number(stream.count), checksum], [
    ROW_SEARCH[density].matches,
    ROW_SEARCH[density].checksum,
  ]);
  return stream;
}

export async function* benchRule(gpu: Gpu | undefined): AsyncGenerator<Figure> {
  if (!gpu) return;
  const args = { masks: words(2, COMBINATIONS).map((word) => word >>> 2), low: 200, high: 210 };
  for (const density of Object.keys(ROW_SEARCH) as Density[]) {
    const job = { rows: rowSearch(density).rows.columns.value, variants: COMBINATIONS };
    const name = `own rule, ${density}`;
    const peers = peerMs(await cudaPeers(), { case: `rows-${density}`, kernel: "plain" });
    if (density === "dense") {
      // Its records come to 15 GB, so they are streamed, once.
      const run = (): Promise<Summary> =>
        verify(gpu, density, [gpu, job, args], { memoryLimit: 64 * MiB });
      const { result: { stats }, deviceMs, kernels } = await gpu.time(run);
      yield { name: `${name}, streamed: wall time`, unit: "ms", ours: stats.ms };
      yield { name: `${name}, streamed: device time`, unit: "ms", ours: deviceMs, kernels };
      yield { name: `${name}, streamed: peak memory`, unit: "MiB", ours: stats.peakBytes / MiB };
      const counting = await deviceTime(gpu, 5, () => maskedSums.count(gpu, job, args));
      yield { name: `${name}, counted: device time`, ...counting, peer: "CUDA plain", peers };
      continue;
    }
    await verify(gpu, density, [gpu, job, args], {});
    const find = (): Promise<Summary> => maskedSums.find(gpu, job, args);
    const { ms, result } = await wallTime(7, find);
    yield { name: `${name}: wall time`, unit: "ms", ours: ms };
    yield {
      name: `${name}: device time`,
      ...await deviceTime(gpu, 5, find),
      peer: "CUDA plain",
      peers,
    };
    const written = (): Promise<Summary> => inWgsl.find(gpu, job, args);
    yield {
      name: `${name}, in WGSL: wall time`,
      unit: "ms",
      ours: (await wallTime(7, written)).ms,
    };
    yield { name: `${name}, in WGSL: device time`, ...await deviceTime(gpu, 5, written) };
    yield { name: `${name}: peak memory`, unit: "MiB", ours: result.stats.peakBytes / MiB };
  }
}
