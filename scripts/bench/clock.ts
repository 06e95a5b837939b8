// What a caller waits for beside CuPy, on a GPU that is left to set its own clock; and then on one
// that has been warmed, which shows how much of that is the clock's doing.
import assert from "node:assert/strict";
import { setTimeout as rest } from "node:timers/promises";
import {
  compact,
  defineKernel,
  findSums,
  type Gpu,
  prepareCombinations,
  prepareRows,
  type Query,
  reduce,
  scan,
  sort,
} from "../../mod.ts";
import { type Figure, keepBusy, wallTime } from "./measure.ts";
import { cupyPeer, peerMs } from "./peers.ts";
import { rowSearch, words } from "./workloads.ts";

const RUNS = 15;
/** Long enough for the clock to drop after whatever ran before. */
const REST_MS = 5000;
const SPARSE_MATCHES = 2591;
/** One word in a hundred is below this. */
const HUNDREDTH = 42949672;
const LAUNCHES = 4096;

const INCREMENT = defineKernel({
  outputs: { xs: "u32" },
  params: { by: "u32" },
  body: "xs[i] += by;",
});

/** A job, and the case of the peer that it stands beside. */
type Job = [name: string, beside: string, run: () => Promise<unknown>];

function* searches(gpu: Gpu): Generator<Job> {
  const query = rowSearch("sparse"), combinations = prepareCombinations(query.combinations);
  const search = (more: Query) => async (): Promise<void> =>
    assert.equal((await findSums({ ...query, ...more }, { gpu })).length, SPARSE_MATCHES);
  yield ["row search, sparse, from host arrays", "rows", search({})];
  yield ["row search, sparse, combinations prepared", "rows", search({ combinations })];
  using rows = prepareRows(gpu, query.rows);
  yield ["row search, sparse, rows prepared too", "rows", search({ combinations, rows })];
}

function* primitives(gpu: Gpu, bits: number): Generator<Job> {
  const host = words(3, 2 ** bits), target = new Uint32Array(host.length);
  let [kept, total, smallTotal, least] = [0, 0n, 0, Infinity];
  for (let start = 0; start < host.length; start += 2 ** 20) {
    let sum = 0;
    for (let k = start; k < start + 2 ** 20; k++) {
      kept += Number(host[k] < HUNDREDTH),
        sum += host[k],
        smallTotal += host[k] & 15,
        least = Math.min(least, host[k]);
    }
    total += BigInt(sum);
  }
  using xs = gpu.upload(host);
  using small = gpu.upload(host.map((x) => x & 15));
  const job = (name: string, run: Job[2]): Job => [`${name} 2^${bits}`, `${name} 2^${bits}`, run];
  // A result that may still be queued is waited for by reading one item of it.
  yield job("compact", async () => {
    using result = await compact(xs, `x < ${HUNDREDTH}u`);
    assert.ok(result.length === kept && (await result.read(0, 1))[0] < HUNDREDTH);
  });
  yield job("scan", async () => {
    using sums = await scan(small);
    assert.equal(sums.total, smallTotal);
  });
  yield job("reduce", async () => assert.equal(await reduce(xs), total));
  if (bits < 28) {
    yield job("sort", async () => {
      using sorted = await sort(xs);
      assert.equal((await sorted.read(0, 1))[0], least);
    });
  }
  yield job("read", async () => {
    target[target.length - 1] = 0;
    await xs.readInto(target);
    assert.equal(target.at(-1), host.at(-1));
  });
}

/** The wall time and the device time of every job, the first with the peer's case to stand beside. */
async function timeJobs(gpu: Gpu, warmed: boolean): Promise<[Figure, beside?: string][]> {
  const figures: [Figure, string?][] = [], state = warmed ? ", warmed" : "";
  for (const jobs of [searches(gpu), primitives(gpu, 20), primitives(gpu, 28)]) {
    for (const [name, beside, run] of jobs) {
      const reads = name.startsWith("read");
      if (warmed && reads) continue;
      if (warmed) await keepBusy(gpu);
      const { ms } = await wallTime(reads ? 3 : RUNS, run);
      figures.push([{ name: `${name}${state}: wall time`, unit: "ms", ours: ms }, beside]);
      if (reads) continue;
      const { deviceMs: ours, kernels } = await gpu.time(run);
      figures.push([{ name: `${name}${state}: device time`, unit: "ms", ours, kernels }]);
    }
  }
  return figures;
}

export async function* benchClock(gpu: Gpu | undefined): AsyncGenerator<Figure> {
  if (!gpu) return;
  await rest(REST_MS);
  const figures = [...await timeJobs(gpu, false), ...await timeJobs(gpu, true)];
  // CuPy comes last, since it leaves the clock raised.
  const peers = await cupyPeer("clock");
  for (const [figure, beside] of figures) {
    yield beside ? { ...figure, peer: "CuPy", peers: peerMs(peers, { case: beside }) } : figure;
  }
  using xs = gpu.zeros("u32", 1);
  const { ms } = await wallTime(RUNS, async () => {
    for (let k = 0; k < LAUNCHES; k++) await INCREMENT.run(gpu, 1, { xs, by: 1 });
    assert.equal((await xs.read())[0] % LAUNCHES, 0);
  });
  yield { name: "queueing 1,000 kernels: wall time", unit: "ms", ours: 1000 * ms / LAUNCHES };
}
