import assert from "node:assert/strict";
import * as fc from "fast-check";
import { expectedMatches } from "../../../kernels/search/model/estimate.ts";
import { planWalk } from "../../../kernels/search/solvers/branch/branch.ts";
import { planCore } from "../../../kernels/search/solvers/branch/core.ts";
import { shapeOf, SumBitset } from "../../../kernels/search/solvers/tally/bitset.ts";
import { Walk } from "../../../kernels/search/solvers/branch/walk.ts";
import { finish } from "../../../kernels/support/steps.ts";
import { countSums, explainSums, findSums } from "../../../mod.ts";
import { draw, holds, words } from "../../support.ts";
import { bruteForce, listQueries } from "./brute_force.ts";
import { eachPlanAgrees, modelOf } from "./plans.ts";

const amounts = (length, bits) =>
  Array.from(
    { length },
    (_, k) => (BigInt(draw(8, k)) << 32n | BigInt(draw(9, k))) % 2n ** BigInt(bits) + 1n,
  );
const total = (values) => values.reduce((a, b) => a + b, 0n);

Deno.test("a walk, and a walk whose leaves are joined, agree with brute force", async () => {
  await holds(
    listQueries(10),
    400,
    (query) =>
      eachPlanAgrees(
        query,
        { device: "cpu" },
        (model, goal) => [planWalk(model, goal), planCore(model, goal, [4])].filter(Boolean),
      ),
  );
});

Deno.test("the table of reachable sums cuts off no match, and every dead end", async () => {
  const small = fc.record({
    values: fc.array(fc.integer({ min: -70, max: 140 }), { maxLength: 7, size: "max" }),
    maxUses: fc.constantFrom(1, 1, 2, 4),
    maxSize: fc.integer({ min: 3, max: 9 }),
    minSize: fc.nat(3),
    targets: fc.array(
      fc.tuple(fc.integer({ min: -90, max: 300 }), fc.constantFrom(0, 1, 40))
        .map(([min, width]) => ({ min, max: min + width })),
      { minLength: 1, maxLength: 2 },
    ),
  });
  await holds(small, 300, async (query) => {
    const model = await modelOf(query);
    if (!model) return;
    const walk = new Walk(model, { index: 0, count: 1 });
    walk.reachable = finish(new SumBitset(shapeOf(model, 2 ** 24)).fill(model));
    let count = 0;
    if (!model.admitsEmpty) walk.visitRoot(() => count++);
    while (walk.run(Infinity, () => count++));
    assert.equal(count, bruteForce(query).length);
    if (count === 0 && !model.admitsEmpty) assert.equal(walk.steps, 1);
  });
});

Deno.test("a few matches among hundreds of large amounts are found", async () => {
  const [halves, wide] = [amounts(200, 40), amounts(500, 32)];
  const queries = [
    { values: halves, target: total(halves) / 2n },
    { values: halves, target: total(halves) / 2n, minSize: 100, maxSize: 100 },
    { values: wide, target: total(wide.slice(0, 12)), minSize: 12, maxSize: 12 },
    { values: wide, target: total(wide.slice(0, 20)) },
  ];
  for (const query of queries) {
    assert.equal((await explainSums(query, { limit: 2 })).algorithm, "branch");
    const found = await findSums(query, { limit: 2, device: "cpu" });
    assert.equal(new Set([...found].map(({ indices }) => String(indices))).size, 2);
    for (const { indices } of found) {
      assert.equal(total(indices.map((k) => query.values[k])), query.target);
      assert.equal(new Set(indices).size, query.minSize ?? indices.length);
    }
  }
});

Deno.test("closest finds the least error where no walk could be exhausted", async () => {
  const even = amounts(200, 36).map((value) => 2n * value);
  const [odd] = await findSums({ values: even, target: total(even) / 2n | 1n }, {
    closest: true,
    limit: 1,
  });
  assert.match(odd.difference, /^-?1$/);
  // The sums of each half, to find the nearest in the plain way.
  const values = amounts(36, 50).map(Number).map((value) => Math.floor(value / 64));
  const target = Math.floor(values.reduce((a, b) => a + b) / 2);
  const sumsOf = (half) => half.reduce((sums, x) => sums.concat(sums.map((sum) => sum + x)), [0]);
  const [lefts, rights] = [values.slice(0, 18), values.slice(18)].map((half) =>
    Float64Array.from(sumsOf(half)).sort()
  );
  let error = Infinity;
  for (let a = 0, b = rights.length - 1; a < lefts.length && b >= 0;) {
    error = Math.min(error, Math.abs(lefts[a] + rights[b] - target));
    if (lefts[a] + rights[b] < target) a++;
    else b--;
  }
  const [near] = await findSums({ values, target }, { closest: true });
  assert.ok(error > 0);
  assert.equal(Math.abs(Number(near.difference)), error);
});

Deno.test("an easy limited search is never refused, however near its target is to an extreme", async () => {
  const values = Array.from({ length: 100 }, (_, k) => k + 1);
  for (const maxSize of [3, 8]) {
    for (let target = 10; target < 100 * maxSize; target += 30) {
      const { work } = await explainSums({ values, target, maxSize }, { limit: 5 });
      assert.ok(work < 1e9, `${target} in ${maxSize}: ${work}`);
    }
  }
});

Deno.test("the estimated number of matches is near the true one", async () => {
  const values = Array.from(words(5, 120), (x) => x % 1000 + 1);
  const queries = [
    { values, target: 3000 },
    { values, target: 30000 },
    { values, target: 9000, minSize: 12, maxSize: 12 },
    { values, target: { max: 5000 }, maxSize: 7 },
    { values: values.slice(0, 6), maxUses: 200, target: 40000 },
  ];
  for (const query of queries) {
    const ratio = expectedMatches(await modelOf(query)) /
      Number(await countSums(query, { algorithm: "tally" }));
    assert.ok(ratio > 0.4 && ratio < 2.5, `${ratio}`);
  }
});
