import assert from "node:assert/strict";
import { compact, expand, type Gpu, scan, sort } from "../../mod.ts";
import { deviceTime, type Figure, MiB, wallTime } from "./measure.ts";
import { cudaPeers, peerMs } from "./peers.ts";
import { words } from "./workloads.ts";

const WORDS = 2 ** 28;
const PAIRS = 2 ** 24;

async function* timed(
  gpu: Gpu,
  name: string,
  peer: Record<string, string | number>,
  job: () => Promise<Disposable>,
): AsyncGenerator<Figure> {
  const once = async (): Promise<void> => (await job())[Symbol.dispose]();
  const peers = peerMs(await cudaPeers(), peer);
  yield { name: `${name}: device time`, ...await deviceTime(gpu, 11, once), peer: "CUB", peers };
  // A sort has no read-back of its own, so one is added to wait for it.
  using marker = gpu.zeros("u32", 1);
  const { ms } = await wallTime(5, async () => {
    const { readBacks } = gpu.traffic;
    await once();
    if (gpu.traffic.readBacks === readBacks) await marker.read();
  });
  yield { name: `${name}: wall time`, unit: "ms", ours: ms };
}

async function* benchCompact(gpu: Gpu, host: Uint32Array): AsyncGenerator<Figure> {
  using xs = gpu.upload(host);
  for (const percent of [1, 3, 10, 50]) {
    const bound = 42949672 * percent;
    const job = () => compact(xs, "x < bound", { params: { bound: { u32: bound } } });
    gpu.trim();
    {
      using kept = await job();
      const ours = (gpu.memory.peak - host.byteLength) / MiB;
      const peers = (2.5 * 4 * kept.length + host.byteLength / 16) / MiB;
      yield {
        name: `compact ${percent}%: memory beyond the input`,
        unit: "MiB",
        ours,
        peer: "promised",
        peers,
      };
      const got = await kept.read();
      let at = 0;
      for (let k = 0; k < host.length; k++) {
        if (host[k] < bound && got[at++] !== host[k]) assert.fail(`item ${k}`);
      }
      assert.equal(at, got.length);
    }
    yield* timed(gpu, `compact ${percent}%`, { case: "cub-select", percent }, job);
  }
}

async function* benchScan(gpu: Gpu, host: Uint32Array): AsyncGenerator<Figure> {
  // Four bits of each word, because Sumsift refuses a total that wraps.
  const small = host.map((x) => x >>> 28);
  using xs = gpu.upload(small);
  {
    using sums = await scan(xs);
    const got = await sums.read();
    for (let k = 0, sum = 0; k < got.length; sum += small[k++]) {
      if (got[k] !== sum) assert.fail(`sum ${k}`);
    }
  }
  yield* timed(gpu, "scan", { case: "cub-scan" }, () => scan(xs));
}

async function* benchSort(gpu: Gpu, host: Uint32Array): AsyncGenerator<Figure> {
  using keys = gpu.upload(host.subarray(0, PAIRS));
  using values = gpu.upload(new Uint32Array(PAIRS).map((_, k) => k));
  {
    using pairs = await sort(keys, values);
    const [sorted, order] = [await pairs.keys.read(), await pairs.values.read()];
    // The keys are all different, so rising strictly also shows that none is lost.
    assert.ok(sorted.every((key, k) => key === host[order[k]] && (k === 0 || key > sorted[k - 1])));
  }
  yield* timed(gpu, "sort pairs", { case: "cub-sort-pairs" }, () => sort(keys, values));
}

/** The same number of records from one item among a million, and from all of them evenly. */
async function* benchExpand(gpu: Gpu): AsyncGenerator<Figure> {
  const [items, each] = [2 ** 20, 64];
  const times = [];
  for (
    const host of [
      new Uint32Array(items).with(items >> 1, items * each),
      new Uint32Array(items).fill(each),
    ]
  ) {
    using counts = gpu.upload(host);
    times.push(
      await deviceTime(gpu, 5, async () => {
        using made = await expand(counts, { record: "u32", body: "return rank;" });
        assert.deepEqual([...await made.columns.value.read(items * each - 1)], [
          host[items >> 1] - 1,
        ]);
      }),
    );
  }
  yield {
    name: "expand one huge item: device time",
    ...times[0],
    peer: "an even spread",
    peers: times[1].ours,
  };
}

export async function* benchPrimitives(gpu: Gpu | undefined): AsyncGenerator<Figure> {
  if (!gpu) return;
  const host = words(3, WORDS);
  for (const bench of [benchCompact, benchScan, benchSort, benchExpand]) yield* bench(gpu, host);
}
