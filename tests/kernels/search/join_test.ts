import assert from "node:assert/strict";
import * as fc from "fast-check";
import { COSTS } from "../../../kernels/search/solvers/costs.ts";
import { byItems } from "../../../kernels/search/solvers/join/sorted/by_items.ts";
import { bySize } from "../../../kernels/search/solvers/join/sorted/by_size.ts";
import { planOfStrategy } from "../../../kernels/search/solvers/join/sorted/plan.ts";
import { countSums, explainSums, findSums, LimitError, streamSums } from "../../../mod.ts";
import { list, LISTS } from "../../../scripts/bench/workloads.ts";
import { gpuTest, holds, words } from "../../support.ts";
import { bruteForce, listQueries } from "./brute_force.ts";
import { eachPlanAgrees } from "./plans.ts";

const upTo = (n) => Array.from({ length: n }, (_, k) => k + 1);

/** Runs each way of filling the four tables, which the planner would not all pick for short lists. */
function eachStrategyAgrees(query, options) {
  return eachPlanAgrees(
    query,
    options,
    (model, goal) =>
      [byItems(model, goal), ...model.maxSize <= 6 ? [bySize(model, goal)] : []]
        .map((strategy) => planOfStrategy(strategy)),
  );
}

Deno.test("on the CPU, each way of filling the tables agrees with brute force", async () => {
  await holds(
    fc.tuple(listQueries(10), fc.constantFrom(2 ** 24, 2 ** 11)),
    300,
    ([query, memoryLimit]) => eachStrategyAgrees(query, { device: "cpu", memoryLimit }),
  );
});

gpuTest("on the GPU, each way of filling the tables agrees with brute force", async (gpu) => {
  const agrees = (query) => eachStrategyAgrees(query, { gpu, memoryLimit: 2 ** 15 });
  await agrees({ values: [1, 2, 3, 5], maxUses: 3, maxSize: 4, target: { min: 5, max: 12 } });
  await holds(listQueries(7), 30, agrees);
}, [{}]);

Deno.test("values whose four tables span more than 64 bits lose no match", async () => {
  const values = Array.from(words(2, 16), (x, k) => BigInt(k % 2 ? x : -x) << 30n | 1n);
  const query = { values, maxSize: 2, target: { min: 0 } };
  assert.deepEqual([...await findSums(query, { algorithm: "join" })], bruteForce(query));
});

gpuTest("the list workloads give their known matches, within a memory limit", async (gpu) => {
  const memoryLimit = 2 ** 24;
  for (const name of ["any-40", "four-of-1000"]) {
    const query = list(name);
    const [onCpu, onGpu] = [
      await findSums(query, { device: "cpu" }),
      await findSums(query, { gpu, memoryLimit }),
    ];
    assert.equal(
      new Set([...onCpu].map(({ indices }) => String(indices))).size,
      LISTS[name].matches,
    );
    assert.ok([...onCpu].every(({ sum }) => sum === String(query.target)));
    assert.deepEqual([...onGpu], [...onCpu]);
    assert.ok(onGpu.stats.peakBytes <= memoryLimit);
  }
}, [{}]);

gpuTest("counts past 2^53 are exact, and joins and tallies agree on them", async (gpu) => {
  for (const where of [{ gpu }, { device: "cpu" }]) {
    const half = { values: Array(70).fill(3), target: 105 };
    assert.equal(await countSums(half, where), 112186277816662845432n);
    assert.equal(await countSums({ values: Array(90).fill(0), target: 0 }, where), 2n ** 90n - 1n);
    const query = {
      values: upTo(30).map((k) => k * 7 % 31 - 9),
      target: { min: 20, max: 99 },
      minSize: 3,
      maxSize: 12,
    };
    assert.equal(
      await countSums(query, { ...where, algorithm: "join" }),
      await countSums(query, { ...where, algorithm: "tally" }),
    );
  }
}, [{}]);

Deno.test("bounds prune first, and a limit makes long lists searchable", async () => {
  const forced = { values: upTo(40), target: 819 };
  assert.deepEqual([...await findSums(forced)].map(({ indices }) => indices), [upTo(39)]);
  assert.ok((await explainSums(forced)).work < 1e6);
  const amounts = Array.from(words(9, 500), (x) => x % 1e6 + 1);
  const queries = [
    { values: upTo(44), target: 495 },
    { values: upTo(169), target: 1105, minSize: 13, maxSize: 13 },
    { values: amounts, target: 90000001 },
    { values: amounts, target: 2000001 },
    { values: amounts, target: 3000001, minSize: 10, maxSize: 10 },
    { values: amounts, target: 60000001, minSize: 100, maxSize: 100 },
  ];
  for (const query of queries) {
    const found = await findSums(query, { limit: 10, device: "cpu" });
    assert.deepEqual([
      new Set([...found].map(({ indices }) => String(indices))).size,
      found.complete,
    ], [10, false]);
    for (const { indices } of found) {
      assert.equal(indices.reduce((sum, k) => sum + query.values[k], 0), query.target);
      assert.equal(new Set(indices).size, query.minSize ?? indices.length);
    }
    assert.deepEqual([...await findSums(query, { limit: 10, device: "cpu" })], [...found]);
  }
});

Deno.test("a hopeless query is refused with what would help, and can be forced", async () => {
  const values = Array.from(words(8, 200), (x) => BigInt(x) << 20n | 1n);
  const query = { values, target: values.slice(0, 100).reduce((a, b) => a + b) };
  const advice = /`maxSize`,.*`limit`,.*`force`\.$/;
  await assert.rejects(
    findSums(query),
    (error) => error instanceof LimitError && advice.test(error.message),
  );
  assert.match((await explainSums(query)).refusal, advice);
  assert.equal((await explainSums({ ...query, maxSize: 4 })).refusal, undefined);
  const stop = new AbortController();
  await assert.rejects(
    countSums(query, {
      force: true,
      device: "cpu",
      signal: stop.signal,
      onProgress: () => stop.abort(),
    }),
    { name: "AbortError" },
  );
});

Deno.test("findSums refuses a result too large to hold, and streamSums gives it in batches", async () => {
  const query = { values: upTo(44), target: 495 };
  await assert.rejects(findSums(query, { device: "cpu" }), /81,072,032,060 or more.*streamSums/);
  const wide = { values: Array.from(words(6, 30)), target: { min: 1 } };
  let listed = 0n;
  const onProgress = ({ count }) => listed = count;
  await assert.rejects(findSums(wide, { device: "cpu", onProgress }), /too many to hold/);
  assert.equal(listed, 0n);
  const stream = streamSums(query, { device: "cpu" });
  for await (const batch of stream) {
    assert.equal(batch.at(0).sum, "495");
    break;
  }
  assert.equal(stream.complete, false);
});

Deno.test("a limited search ends though its matches are far rarer than estimated", async () => {
  // Only eight items are odd. The estimates know nothing of that, and expect far more matches.
  const values = Array.from(words(3, 250), (x, k) => x % 30 * 4096 + (k < 8 ? 1 : 0));
  const query = {
    values,
    minSize: 6,
    maxSize: 6,
    target: values.slice(0, 6).reduce((a, b) => a + b),
  };
  const found = await findSums(query, { device: "cpu", limit: 1 });
  assert.deepEqual([found.at(0).indices, found.complete], [[0, 1, 2, 3, 4, 5], true]);
});

Deno.test("sizes tighten the bounds, and close values are tallied by size", async () => {
  const edge = { values: upTo(1000), maxSize: 5, target: 4980 };
  assert.ok((await explainSums(edge)).work < 1e7);
  assert.equal((await findSums(edge, { limit: 40 })).count, 30n);
  const close = { values: upTo(100).map((k) => k + 1e9), target: 50e9 + 2525 };
  assert.equal(
    await countSums(close),
    await countSums({ values: upTo(100), target: 2525, minSize: 50, maxSize: 50 }),
  );
});

Deno.test("narrow ranges among sparse sums lose no match at the edge of a cell", async () => {
  const values = Array.from(words(4, 26), (x) => x % 2 ** 19);
  const middle = values.reduce((a, b) => a + b) >> 1;
  for (const width of [0, 1, 7, 30]) {
    const query = { values, target: { min: middle, max: middle + width } };
    const { count } = await findSums(query, { device: "cpu", algorithm: "join" });
    let expected = 0n;
    const sumsOf = (half) => half.reduce((sums, x) => sums.concat(sums.map((sum) => sum + x)), [0]);
    const rights = Map.groupBy(sumsOf(values.slice(13)), (sum) => sum);
    for (const left of sumsOf(values.slice(0, 13))) {
      for (let sum = middle; sum <= middle + width; sum++) {
        expected += BigInt(rights.get(sum - left)?.length ?? 0);
      }
    }
    assert.ok(expected > 0n);
    assert.equal(count, expected);
  }
});

Deno.test("tables too large to be worth building are costed without them", async () => {
  const values = Array.from(words(5, 80), (x) => BigInt(x) << 18n | 1n);
  const query = { values, target: values.reduce((a, b) => a + b) / 2n };
  query.target = { min: query.target, max: query.target + 10n ** 5n };
  const { work, refusal } = await explainSums(query, { device: "cpu" });
  // About the middle, nearly all 2^40 pairs of each side can be part of a match.
  assert.ok(refusal && Math.abs(work / (COSTS.pair * 2 ** 41) - 1) < 0.05, `${work}`);
});

Deno.test("a limit settles lists of repeated or round amounts, with a match or without", async () => {
  const prices = Array(60).fill([999, 1999, 4900, 9900, 14900]).flat();
  const round = [...upTo(90).map((k) => 10 * (20 + k * 37 % 991)), 123];
  const queries = [
    { values: prices, target: 132655 },
    { values: prices, target: 32650 },
    { values: round, target: 20015 },
    { values: upTo(60), targets: [0, 900] },
    { values: round, target: 20023 },
    { rows: [round, round.with(3, 15)], target: 20015, maxSize: 9 },
  ];
  for (const query of queries) {
    const all = await countSums(query, { device: "cpu", algorithm: "tally" });
    const options = { device: "cpu", algorithm: "join", limit: 3 };
    const found = await findSums(query, options);
    const expected = all < 3n ? all : 3n;
    assert.deepEqual([found.count, found.complete], [expected, all <= 3n]);
    assert.ok([...found].every(({ sum }) => sum === String(query.target ?? 900)));
    assert.equal(await countSums(query, options), expected);
  }
});

Deno.test("a count with a limit is the lesser of the two, though it passes the empty set", async () => {
  const zeros = { values: [1, -1, 10, -10, 100, -100, 1000, -1000], targets: [0, 0, 0] };
  for (let limit = 1; limit < 50; limit++) {
    const count = await countSums(zeros, { device: "cpu", algorithm: "join", limit });
    assert.equal(count, BigInt(Math.min(limit, 3 * 15)));
  }
  await holds(
    fc.tuple(fc.oneof(listQueries(9), listQueries(6, 3)), fc.nat(4)),
    200,
    async ([query, limit]) => {
      const expected = BigInt(Math.min(bruteForce(query).length, limit));
      for (const algorithm of ["join", undefined]) {
        assert.equal(await countSums(query, { device: "cpu", algorithm, limit }), expected);
      }
    },
  );
});

Deno.test("a count by size among repeated values takes the tally", async () => {
  const values = Array(60).fill([999, 1999, 4900, 9900, 14900]).flat();
  const query = { values, target: 32698, maxSize: 5 };
  assert.equal((await explainSums(query, { count: true })).algorithm, "tally");
  // One of each price; or the two cheapest, with three of the sixty at 9900.
  assert.equal(await countSums(query), 60n ** 5n + 60n ** 2n * (60n * 59n * 58n / 6n));
});
