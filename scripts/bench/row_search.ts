import assert from "node:assert/strict";
import { setTimeout as rest } from "node:timers/promises";
import { KEPT_MS } from "../../kernels/executor/idle.ts";
import { listing, searchOf } from "../../kernels/search/run.ts";
import type { ListedHits } from "../../kernels/search/solvers/listed/hits.ts";
import { findSums, type Gpu, type Query, type SearchOptions } from "../../mod.ts";
import { deviceTime, type Figure, MiB, wallTime } from "./measure.ts";
import { cpuPeer, cudaPeers, peerMs } from "./peers.ts";
import { COMBINATIONS, type Density, ROW_SEARCH, rowSearch } from "./workloads.ts";

/** Checks the count and the checksum, on the packed hits: making 117 million matches takes minutes. */
async function verify(density: Density, query: Query, options: SearchOptions): Promise<void> {
  const run = searchOf(query, options, listing(0));
  let checksum = 0;
  for await (const { matches, length } of run.collect()) {
    for (let k = 0; k < length; k++) {
      const [row, , combination] = (matches as ListedHits).placeOf(k);
      checksum = checksum + row * COMBINATIONS + combination >>> 0;
    }
  }
  assert.deepEqual([Number(run.count), checksum], [
    ROW_SEARCH[density].matches,
    ROW_SEARCH[density].checksum,
  ]);
}

async function* onGpu(gpu: Gpu, density: Density, query: Query): AsyncGenerator<Figure> {
  const peers = peerMs(await cudaPeers(), { case: `rows-${density}`, kernel: "tables" });
  const name = `row search, ${density}, GPU`;
  await verify(density, query, { gpu });
  const job = (): Promise<unknown> => findSums(query, { gpu });
  yield {
    name: `${name}: device time`,
    ...await deviceTime(gpu, 5, job),
    peer: "CUDA tables",
    peers,
  };
  yield { name: `${name}: wall time`, unit: "ms", ours: (await wallTime(7, job)).ms };
  gpu.trim();
  yield {
    name: `${name}: peak memory`,
    unit: "MiB",
    ours: (await findSums(query, { device: "gpu" })).stats.peakBytes / MiB,
  };
  if (density !== "dense") return;
  const limited = { device: "gpu", memoryLimit: 64 * MiB } as const;
  await verify(density, query, limited);
  const { ms, result } = await wallTime(1, () => findSums(query, limited));
  yield { name: `${name} within 64 MiB: wall time`, unit: "ms", ours: ms };
  yield {
    name: `${name} within 64 MiB: peak memory`,
    unit: "MiB",
    ours: result.stats.peakBytes / MiB,
  };
}

export async function* benchRowSearch(gpu: Gpu | undefined): AsyncGenerator<Figure> {
  const peer = await cpuPeer();
  for (const density of Object.keys(ROW_SEARCH) as Density[]) {
    const query = rowSearch(density);
    if (gpu) yield* onGpu(gpu, density, query);
    await verify(density, query, { device: "cpu" });
    const job = (): Promise<unknown> => findSums(query, { device: "cpu" });
    const beside = { peer: "C, OpenMP", peers: peerMs(peer, { case: `rows-${density}` }) };
    const name = `row search, ${density}, CPU`;
    await rest(KEPT_MS + 100);
    const start = performance.now();
    await job();
    yield {
      name: `${name}: wall time, starting workers`,
      unit: "ms",
      ours: performance.now() - start,
      ...beside,
    };
    yield { name: `${name}: wall time`, unit: "ms", ours: (await wallTime(5, job)).ms, ...beside };
  }
}
