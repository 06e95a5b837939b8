// Batches on an adapter that is made to seem slower, by a clock that each dispatch moves on.
import assert from "node:assert/strict";
import { deviceOf } from "../../../kernels/runtime/device_of.ts";
import { countSums, defineSearch, findSums, openGpu } from "../../../mod.ts";
import { list, rowSearch } from "../../../scripts/bench/workloads.ts";
import { intercept, replace } from "../../portability/patch.ts";
import { words } from "../../support.ts";

/** Runs a job on a fresh device whose every workgroup takes `groupMs`, and gives the time of each wait. */
async function onClock(groupMs, job) {
  using gpu = await openGpu();
  // The first batches are then the same on any adapter.
  deviceOf(gpu).common.info.software = true;
  const waits = [];
  let [now, queued] = [0, 0];
  using _clock = replace(performance, "now", () => now);
  using _dispatch = intercept(
    GPUComputePassEncoder.prototype,
    "dispatchWorkgroups",
    (call, _, x, y = 1, z = 1) => {
      queued += groupMs * x * y * z;
      return call(x, y, z);
    },
  );
  using _wait = intercept(GPUBuffer.prototype, "mapAsync", (call, _, ...args) => {
    if (queued > 0) waits.push(queued);
    [now, queued] = [now + queued, 0];
    return call(...args);
  });
  const result = await job(gpu);
  return { result, waits };
}

const amounts = (length, span) => Array.from(words(5, length), (x) => x % span + 1);
const rule = defineSearch({ match: "return (i ^ j) % 4099u == 7u;" });
const halves = (width) => ({
  values: amounts(31, 2 ** 28),
  target: { min: 2e9, max: 2e9 + width },
});

/** A sorted join of one batch, after some that have set the pace. */
async function sortedJoin(gpu, query, limit) {
  for (let k = 0; k < 2; k++) await countSums(halves(9999), { gpu, algorithm: "join" });
  return await findSums(query, { gpu, algorithm: "join", limit });
}

const JOBS = {
  rule: (gpu) => rule.find(gpu, { rows: 4096, variants: 4096 }),
  listed: (gpu) => findSums(rowSearch("sparse", 8192, 4096), { gpu }),
  "hash join": (gpu) =>
    findSums(list("any-48"), { gpu, algorithm: "join", limit: 40, memoryLimit: 2 ** 25 }),
  "sorted join": (gpu) => sortedJoin(gpu, halves(9999)),
  "sorted join, limited": (gpu) => sortedJoin(gpu, halves(1e7), 9),
};
const answerOf = (found) => found.columns.i ? found.columns : [...found];

Deno.test("on an adapter a hundred times slower, waits stay short and answers stay the same", async () => {
  for (const [name, job] of Object.entries(JOBS)) {
    const probe = await onClock(1, job);
    // The fast adapter takes 10 ms for the longest of the first dispatches of the kernels.
    const groupMs = 10 / Math.max(...probe.waits);
    const [fast, slow] = [await onClock(groupMs, job), await onClock(100 * groupMs, job)];
    assert.ok(Math.max(...slow.waits) < 2000, `${name}: ${slow.waits}`);
    const median = slow.waits.toSorted((a, b) => a - b)[slow.waits.length >> 1];
    assert.ok(median < 200, `${name}: ${slow.waits}`);
    assert.ok(slow.waits.length > fast.waits.length, name);
    assert.deepEqual(slow.result.splitFor, ["time"], name);
    assert.deepEqual(answerOf(slow.result), answerOf(fast.result), name);
  }
});

Deno.test("batches start small, and grow to about 100 ms", async () => {
  const { waits } = await onClock(0.01, (gpu) => rule.count(gpu, { rows: 40_000, variants: 4096 }));
  assert.ok(waits[0] < 10 && waits.slice(-3).every((ms) => ms > 50 && ms < 150), `${waits}`);
});

Deno.test("a tally waits between slices of its factors", async () => {
  const query = { values: amounts(60, 60_000), target: 900_000 };
  const { result, waits } = await onClock(
    0.01,
    (gpu) => countSums(query, { gpu, algorithm: "tally" }),
  );
  assert.equal(result, await countSums(query, { device: "cpu" }));
  assert.ok(waits.length > 4 && waits.slice(-3).every((ms) => ms < 200), `${waits}`);
});

Deno.test("a summary tells a split for memory from one for time", async () => {
  const job = { rows: 100, variants: 3000 }, every = defineSearch({ match: "return true;" });
  for (const [memoryLimit, causes] of [[undefined, undefined], [50_000, ["memory"]]]) {
    const { result } = await onClock(0, (gpu) => every.find(gpu, job, {}, { memoryLimit }));
    assert.deepEqual(result.splitFor, causes);
  }
});
