// Rankings, limits for each row and target, counts by a key and samples, against brute force.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { countSums, countSumsBy, findSums } from "../../../mod.ts";
import { gpuTest, words } from "../../support.ts";
import { bruteForce, listQueries } from "./brute_force.ts";
import {
  algorithms,
  breakdowns,
  caseOf,
  countedShardsAgree,
  countsAgree,
  countsOf,
  holdsIfAble,
  keyOf,
  rankedShardsAgree,
  sampleAgrees,
  samples,
  selections,
  selectsAsBruteForce,
} from "./checks.ts";

const asked = ([, { algorithm }]) => algorithm, second = ([, algorithm]) => algorithm;

Deno.test("every ranking and limit agrees with brute force, whatever the algorithm", async () => {
  await holdsIfAble(
    selections,
    2000,
    asked,
    ([query, options]) => selectsAsBruteForce(query, { ...options, device: "cpu" }),
  );
});

gpuTest("on the GPU, every ranking and limit agrees with brute force", async (gpu) => {
  await holdsIfAble(
    selections,
    40,
    asked,
    ([query, options]) => selectsAsBruteForce(query, { ...options, gpu }),
  );
}, [{}]);

Deno.test("branch and bound finds the best of knapsacks with several constraints", async () => {
  for (let seed = 0; seed < 30; seed++) {
    const column = (c, least) => Array.from(words(9 * seed + c, 13), (x) => BigInt(x % 40 + least));
    const constraints = [{ weights: column(1, 0), target: { max: 110n } }, {
      weights: column(2, -15),
      target: { min: 20n, max: 45n },
    }];
    const rank = { [seed % 2 ? "maximize" : "minimize"]: column(3, -5) };
    const query = {
      values: column(0, 1),
      target: { min: 60n, max: 130n },
      maxSize: 4 + seed % 5,
      constraints,
      rank,
    };
    await selectsAsBruteForce(query, {
      limit: 1 + seed * 3 % 20,
      algorithm: "branch",
      device: "cpu",
    });
  }
});

Deno.test("among more items than its first dive takes, branch and bound agrees with a tally", async () => {
  for (let seed = 0; seed < 6; seed++) {
    const [values, maximize] = [0, 1].map((c) =>
      Array.from(words(2 * seed + c, 60), (x) => x % 9 + 1)
    );
    const query = { values, target: 20 + seed, maxSize: 3, rank: { maximize } };
    const scoresBy = async (algorithm) =>
      Array.from(await findSums(query, { algorithm, limit: 150 }), ({ score }) => score);
    assert.deepEqual(await scoresBy("branch"), await scoresBy("tally"));
  }
});

Deno.test("a row whose costs have a common factor can beat another's by less than that", async () => {
  const rows = [[8, 4, 7, 9, 9, 2], [9, 2, 6, 3, 8, 3]];
  const query = { rows, target: 8, rank: { minimize: [11, 10, 4, 10, 10, 8] } };
  const [best] = await findSums(query, { algorithm: "branch", limit: 1 });
  assert.deepEqual([best.row, best.indices, best.score], [1, [4], "10"]);
});

Deno.test("the empty set takes no place among a tally's best", async () => {
  const query = { values: [-1, -2, -4, 3], target: 0, rank: "size" };
  const found = await findSums(query, { algorithm: "tally", limit: 1 });
  assert.deepEqual([...found].map(({ indices }) => indices), [[0, 1, 3]]);
});

Deno.test("with distinct, equal items differ if their weights do", async () => {
  const query = { values: [5, 5, 5], target: 5, distinct: true, rank: { maximize: [1, 7, 1] } };
  for (const limit of [undefined, 2]) {
    assert.deepEqual(Array.from(await findSums(query, { limit }), ({ score }) => score), [
      "7",
      "1",
    ]);
  }
});

Deno.test("with a limit or a sample, counts by a key are of the matches that are listed", async () => {
  const query = { rows: [[1, 2, 3, 4], [2, 2, 1, 3]], targets: [4, { min: 5, max: 6 }] };
  for (const options of [{ limit: 0 }, { limit: 3 }, { limitEach: 2, limit: 5 }, { sample: 4 }]) {
    const listed = [...await findSums(query, options)];
    for (const by of ["row", "target", "item"]) {
      assert.deepEqual(await countSumsBy(query, by, options), countsOf(query, listed, by));
    }
  }
});

Deno.test("counts by row, target and item agree with brute force", async () => {
  await holdsIfAble(breakdowns, 1200, second, (each) => countsAgree(each, { device: "cpu" }));
});

gpuTest("on the GPU, counts by row, target and item agree with brute force", async (gpu) => {
  await holdsIfAble(breakdowns, 40, second, (each) => countsAgree(each, { gpu }));
}, [{}]);

Deno.test("shards of a ranking, and of counts by a key, merge to the whole", async () => {
  const shards = fc.integer({ min: 2, max: 5 }), ranked = selections.filter(([{ rank }]) => rank);
  await holdsIfAble(
    fc.tuple(ranked, shards),
    500,
    ([each]) => asked(each),
    (each) => rankedShardsAgree(...each),
  );
  await holdsIfAble(
    fc.tuple(breakdowns, shards),
    300,
    ([each]) => second(each),
    (each) => countedShardsAgree(...each),
  );
});

Deno.test("with by, each target is searched among the items that have its key", async () => {
  const keys = fc.array(fc.constantFrom("a", "b", "b", "c"), { minLength: 9, maxLength: 9 });
  const lists = listQueries(9).filter(({ targets }) => targets).map((
    { distinct: _, minUses: __, ...query },
  ) => query);
  await holdsIfAble(
    fc.tuple(lists, algorithms, keys, keys),
    300,
    second,
    async ([plain, algorithm, itemKeys, targetKeys]) => {
      const by = {
        items: itemKeys.slice(0, plain.values.length),
        targets: targetKeys.slice(0, plain.targets.length),
      };
      const query = { ...plain, by, targetLabels: by.targets },
        options = { algorithm, device: "cpu" };
      const expected = bruteForce(plain)
        .filter(({ target, indices }) => indices.every((k) => by.items[k] === by.targets[target]))
        .map((match) => ({ ...match, targetLabel: by.targets[match.target] }));
      assert.deepEqual([...await findSums(query, options)], expected);
      assert.deepEqual(
        await countSumsBy(query, "item", options),
        countsOf(query, expected, "item"),
      );
      const fewest = await findSums({ ...query, rank: "size" }, { ...options, limitEach: 1 });
      const sizes = [...Map.groupBy(expected, caseOf).values()].map((some) =>
        Math.min(...some.map(({ indices }) => indices.length))
      );
      assert.deepEqual([...fewest].map(({ indices }) => indices.length), sizes);
    },
  );
});

Deno.test("a sample has different matches, in order, and repeats with its seed", async () => {
  await holdsIfAble(samples, 400, second, (each) => sampleAgrees(each, { device: "cpu" }));
});

Deno.test("samples are uniform over rows, targets and matches", async () => {
  const query = {
    rows: [[1, 2, 3, -1, 0, 5], [4, 4], [2, 2, 1, 3]],
    targets: [4, { min: 5, max: 6 }],
  };
  const all = bruteForce(query).map(keyOf), [runs, sample] = [600, 4];
  for (const algorithm of ["listed", "tally", "join"]) {
    const seen = new Map(all.map((key) => [key, 0]));
    for (let seed = 0; seed < runs; seed++) {
      for (const match of await findSums(query, { algorithm, sample, seed })) {
        seen.set(keyOf(match), seen.get(keyOf(match)) + 1);
      }
    }
    const mean = runs * sample / all.length, freedom = all.length - 1;
    const chiSquared = [...seen.values()].reduce(
      (sum, count) => sum + (count - mean) ** 2 / mean,
      0,
    );
    assert.ok(
      chiSquared < freedom + 4 * Math.sqrt(2 * freedom),
      `${algorithm}: ${chiSquared} for ${freedom}`,
    );
  }
});

Deno.test("a sample tells the same items apart in other rows, and for other targets", async () => {
  const query = { rows: [[1, 2], [1, 2]], targets: [3, 3] }, drawn = new Set();
  for (let seed = 0; seed < 30; seed++) {
    drawn.add(keyOf((await findSums(query, { sample: 1, seed })).at(0)));
  }
  assert.equal(drawn.size, 4);
});

Deno.test("among 10^27 matches, a sample uses each item as often as the counts say", async () => {
  const query = {
    values: Array.from({ length: 100 }, (_, k) => 11 * k + k % 7 + 1),
    target: 22_000,
  };
  const [total, counts] = [await countSums(query), await countSumsBy(query, "item")];
  assert.equal(
    counts.reduce((sum, count, k) => sum + count * BigInt(query.values[k]), 0n),
    total * 22_000n,
  );
  const drawn = [...await findSums(query, { sample: 2000, seed: 5 })];
  assert.ok(drawn.length === 2000 && drawn.every(({ sum }) => sum === "22000"));
  counts.forEach((count, k) => {
    const share = drawn.filter(({ indices }) => indices.includes(k)).length / 2000;
    assert.ok(Math.abs(share - Number(count) / Number(total)) < 0.045, `item ${k}`);
  });
});

Deno.test("a ranked match of a widened target has its difference, in ppm too", async () => {
  const query = { values: ["100.002", "99.9995", 7], target: 100, ppm: 25 };
  const found = await findSums({ ...query, rank: "error" });
  assert.deepEqual([...found].map(({ difference, ppm, score }) => [difference, ppm, score]), [[
    "-0.0005",
    "-5",
    "0.0005",
  ], ["0.002", "20", "0.002"]]);
  assert.deepEqual(Object.keys((await findSums(query)).at(0)), ["indices", "values", "sum"]);
});

Deno.test("a ranking that runs out of time gives the best so far, and says that it is not proven", async () => {
  const column = (c) => Array.from(words(c, 250), (x) => x % 1000 + 1);
  const constraints = Array.from(
    { length: 20 },
    (_, c) => ({ weights: column(c), target: { max: 60_000 } }),
  );
  const maximize = column(99).map((x, k) =>
    constraints.reduce((sum, { weights }) => sum + weights[k], x)
  );
  const found = await findSums({ values: maximize, constraints, rank: { maximize } }, {
    limit: 2,
    timeLimit: 1500,
  });
  assert.deepEqual([found.proven, found.complete, found.timedOut], [false, false, true]);
  for (const { sum, score } of found) assert.equal(score, sum);
});

Deno.test("a ranking whose rows stall gives the best of those that came", async () => {
  async function* rows() {
    yield [[1, 2], [3]];
    await new Promise(() => {});
  }
  const query = { rows: rows(), target: 3, rank: "size" };
  const found = await findSums(query, { limit: 1, timeLimit: 500 });
  assert.deepEqual([Array.from(found, ({ row }) => row), found.proven], [[1], false]);
});

Deno.test("a listing that looks endless is counted first", async () => {
  const values = Array.from({ length: 600 }, (_, k) => ["9.99", "19.99", "49.99"][k % 3]);
  assert.deepEqual([
    (await findSums({ values, target: 205 })).complete,
    await countSums({ values, target: 205 }),
  ], [true, 0n]);
  const count = await countSums({ values, target: "199.90" });
  await assert.rejects(findSums({ values, target: "199.90" }), {
    message: new RegExp(`There are ${count.toLocaleString("en")} `),
  });
});

Deno.test("options that contradict each other are refused by name", async () => {
  const query = { values: [1, 2, 3], target: 3 }, shard = { index: 0, count: 2 };
  for (
    const [more, options, message] of [
      [{ rank: { maximize: [1, 2] } }, {}, /rank has 2 weights for 3 items/],
      [{ rank: "best" }, {}, /"size", "error"/],
      [{}, { shard, limit: 1 }, /Leave out `limit`/],
      [{ rank: "size" }, { sample: 2 }, /Leave out `rank`/],
      [{ targetLabels: ["a"] }, {}, /targetLabels has 1 entries for 0/],
      [
        { target: undefined, targets: [3], by: { items: ["a"], targets: ["a"] } },
        {},
        /by.items has 1 entries for 3/,
      ],
      [{}, { seed: 1 }, /decides a `sample`/],
    ]
  ) await assert.rejects(findSums({ ...query, ...more }, options), { message });
});
