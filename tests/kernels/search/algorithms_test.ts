import * as fc from "fast-check";
import assert from "node:assert/strict";
import { planGrouped } from "../../../kernels/search/plan/repeats.ts";
import { planWalk } from "../../../kernels/search/solvers/branch/branch.ts";
import { planJoin } from "../../../kernels/search/solvers/join/join.ts";
import { countSums, explainSums, findSums } from "../../../mod.ts";
import { gpuTest, holds, words } from "../../support.ts";
import { bruteForce, comparable, listQueries } from "./brute_force.ts";
import { holdsIfAble, shardsAgree } from "./checks.ts";
import { eachPlanAgrees } from "./plans.ts";

async function agrees(query, options) {
  const expected = bruteForce(query);
  for (const algorithm of ["listed", "join", "tally", "branch"]) {
    const forced = { ...options, algorithm };
    const able = await explainSums(query, { ...forced, count: true }).then(() => true, (error) => {
      assert.match(
        error.message,
        algorithm === "tally" ? /would not fit/ : /^The listed.*equal values/,
      );
      return false;
    });
    if (!able) continue;
    const count = await countSums(query, forced).catch((error) => {
      assert.match(error.message, /tally.*would not fit/);
    });
    if (count !== undefined) assert.equal(count, BigInt(expected.length), `${algorithm} count`);
    const found = await findSums(query, forced).catch((error) => {
      assert.match(error.message, /tally.*would not fit/);
    });
    if (!found) continue;
    assert.deepEqual(comparable(found, query), comparable(expected, query), algorithm);
    assert.ok(found.complete && found.stats.peakBytes <= (options.memoryLimit ?? Infinity));
  }
}

Deno.test("on the CPU, every algorithm agrees with brute force", async () => {
  const cases = fc.tuple(
    fc.oneof(listQueries(10), listQueries(7, 4)),
    fc.constantFrom(2 ** 24, 2 ** 11),
  );
  await holds(cases, 500, ([query, memoryLimit]) => agrees(query, { device: "cpu", memoryLimit }));
});

gpuTest("on the GPU, every algorithm agrees with brute force", async (gpu) => {
  const cases = fc.tuple(
    fc.oneof(listQueries(8), listQueries(6, 2)),
    fc.constantFrom(2 ** 24, 2 ** 13),
  );
  await holds(
    cases,
    gpu.info.software ? 40 : 120,
    ([query, memoryLimit]) => agrees(query, { gpu, memoryLimit }),
  );
}, [{}]);

Deno.test("closest gives the nearest combinations with their differences, ties included", async () => {
  await holds(fc.oneof(listQueries(9), listQueries(5, 3)), 150, async (query) => {
    const expected = bruteForce(query, { closest: true });
    const found = await findSums(query, { closest: true, device: "cpu" });
    assert.deepEqual(comparable(found, query), comparable(expected, query));
    assert.equal(await countSums(query, { closest: true, algorithm: "join" }), found.count);
  });
  const found = await findSums({ values: [1, 2, 30], target: "2.5" }, { closest: true });
  assert.deepEqual([...found].map(({ sum, difference }) => [sum, difference]), [["3", "0.5"], [
    "2",
    "-0.5",
  ]]);
});

Deno.test("shards are disjoint and complete, whatever the query and the algorithm", async () => {
  const cases = fc.tuple(
    fc.oneof(listQueries(10), listQueries(6, 6)),
    fc.integer({ min: 2, max: 5 }),
    fc.constantFrom("join", "listed", "tally", "branch", undefined),
    fc.boolean(),
  );
  await holdsIfAble(
    cases,
    400,
    (each) => each[2],
    async ([{ target, targets, ...rest }, count, algorithm, zero]) => {
      const aim = targets
        ? { targets: zero ? [...targets, 0] : targets }
        : { target: zero ? 0 : target };
      await shardsAgree({ ...rest, ...aim }, count, { algorithm });
    },
  );
});

gpuTest("shards of a count leave the empty set out, whichever of them meets it", async (gpu) => {
  for (let seed = 0; seed < 12; seed++) {
    const values = Array.from(words(seed, 13), (x) => x % 2001 - 1000);
    const where = seed < 2 ? { gpu } : { device: "cpu" };
    for (const rules of [{ target: 0 }, { targets: [0, { min: -3, max: 3 }], maxSize: 4 }]) {
      await shardsAgree({ values, ...rules }, 2 + seed % 3, { ...where, algorithm: "join" });
    }
  }
}, [{}]);

Deno.test("equal items can be searched as one, and their matches expanded", async () => {
  const few = fc.array(fc.constantFrom(0n, 3n, 3n, -2n, 1n << 40n), {
    minLength: 9,
    maxLength: 12,
  });
  const sizes = fc.record({ minSize: fc.nat(3), maxSize: fc.integer({ min: 3, max: 9 }) }, {
    requiredKeys: [],
  });
  let planned = 0;
  await holds(fc.tuple(few, fc.bigInt(-4n, 9n), sizes), 60, ([values, sum, rules]) => {
    const query = { values, targets: [sum, { min: 1n << 40n, max: (1n << 40n) + 6n }], ...rules };
    return eachPlanAgrees(query, { device: "cpu" }, (model, goal) => {
      const plans = [planWalk, planJoin].flatMap((solver) =>
        planGrouped(model, goal, solver) ?? []
      );
      planned += plans.length;
      return plans;
    });
  });
  assert.ok(planned > 50);
  const large = Array.from(words(3, 26), (x) => x * 1001 + 1);
  const zeros = {
    values: [...large, ...Array(40).fill(0)],
    target: large.slice(9).reduce((a, b) => a + b),
  };
  assert.equal(await countSums(zeros), 2n ** 40n * await countSums({ ...zeros, values: large }));
  assert.equal((await findSums(zeros, { limit: 3 })).length, 3);
});

Deno.test("constraints that contradict each other are seen to, however many the items", async () => {
  const [values, weights] = [1, 2].map((seed) => Array.from(words(seed, 200), (x) => x >>> 4));
  const constraints = [{ weights, target: { max: 2 ** 33 } }, {
    weights: weights.map((x) => 2 * x),
    target: { min: 2 ** 34 + 99 },
  }];
  const found = await findSums({ values, target: { min: 1 }, constraints });
  assert.deepEqual([found.count, found.complete], [0n, true]);
});

Deno.test("a tally lists more matches than one walk back holds", async () => {
  const query = { values: [1, 2], maxUses: 9, targets: Array(700).fill({ min: 1 }) };
  const found = await findSums(query, { algorithm: "tally", device: "cpu" });
  // Of the 10 × 10 choices for each target, one is empty.
  assert.equal(found.length, 700 * 99);
});
