import assert from "node:assert/strict";
import { countSums, findSums, InputError, LimitError } from "../../../mod.ts";
import { words } from "../../support.ts";
import { bruteForce } from "./brute_force.ts";

const indicesOf = (found) => [...found].map(({ indices }) => indices);

Deno.test("a constraint is exact at its own places, and nothing widens or rounds it", async () => {
  const constraints = [{ weights: [0.1, "0.2", 0.3001], target: { min: "0.3", max: "0.30005" } }];
  const query = { values: [1, 2, 3], target: 3, tolerance: 5, decimals: 0, constraints };
  assert.deepEqual(indicesOf(await findSums(query)), [[0, 1]]);
  assert.deepEqual(indicesOf(await findSums({ values: [1, 2, 3], constraints })), [[0, 1]]);
  const combinations = [[2], [1, 0], [0, 2]];
  assert.deepEqual(
    [...await findSums({ ...query, combinations })].map(({ combination }) => combination),
    [1],
  );
});

Deno.test("a bad constraint is refused by name", async () => {
  const faults = [
    [{ weights: [1], target: 1, name: "salary" }, /"salary" has 1 weights for 2 items/],
    [{ weights: [1, "x"], target: 1 }, /constraints\[0\].*"x"/],
    [{ weights: [1, 1], target: { min: 2, max: 1 }, name: "mass" }, /"mass".*above/],
    [{ weights: [1, 1] }, /constraints.0.target/],
  ];
  for (const [constraint, pattern] of faults) {
    await assert.rejects(
      findSums({ values: [1, 2], target: 1, constraints: [constraint] }),
      (error) => error instanceof InputError && pattern.test(error.message),
    );
  }
  const constraints = [{ weights: [2n ** 62n, 2n ** 62n], target: { max: 2n ** 62n } }];
  await assert.rejects(findSums({ values: [1, 2], constraints, rank: "size" }), LimitError);
});

Deno.test("a narrow constraint steers the search in the place of a wide target", async () => {
  const [values, weights] = [1, 2].map((stream) =>
    Array.from(words(stream, 13), (x) => x % 1e5 - 2e4)
  );
  const target = weights[0] + weights[5] + weights[7];
  for (const sizes of [{}, { minSize: 9 }]) {
    const query = {
      values,
      target: { min: 0 },
      ...sizes,
      constraints: [{ weights, target: { min: target, max: target + 9e3 } }],
    };
    for (const algorithm of ["join", "branch"]) {
      assert.deepEqual([...await findSums(query, { algorithm })], bruteForce(query));
    }
  }
});

Deno.test("a few matches of several equations are found among hundreds of items", async () => {
  const [values, ...others] = [1, 2, 3].map((stream) =>
    Array.from(words(stream, 300), (x) => x % 1000)
  );
  const half = (weights) => weights.reduce((a, b) => a + b) >> 1;
  const query = {
    values,
    target: half(values),
    constraints: others.map((weights) => ({ weights, target: half(weights) })),
  };
  const found = await findSums(query, { limit: 3, device: "cpu" });
  assert.equal(await countSums(query, { limit: 3, device: "cpu" }), 3n);
  assert.equal(new Set(indicesOf(found).map(String)).size, 3);
  for (const indices of indicesOf(found)) {
    for (const weights of [values, ...others]) {
      assert.equal(indices.reduce((sum, k) => sum + weights[k], 0), half(weights));
    }
  }
});

Deno.test("sums and constraints that doubles would round are exact", async () => {
  for (let seed = 0; seed < 40; seed++) {
    const [values, weights] = [0, 1].map((c) =>
      Array.from(words(2 * seed + c, 7), (x) => 2n ** 57n + BigInt(x % 64))
    );
    const sumOf = (column) => column.slice(seed % 4).reduce((a, b) => a + b);
    for (
      const query of [
        { values, target: sumOf(values) },
        // With two targets, the constraint cannot take the place of the sum.
        {
          values,
          targets: [{ min: 1n }, sumOf(values)],
          constraints: [{ weights, target: sumOf(weights) }],
        },
      ]
    ) assert.deepEqual([...await findSums(query, { algorithm: "branch" })], bruteForce(query));
  }
});

Deno.test("a tally tells the greatest sum from the least at the next value of a constraint", async () => {
  for (let seed = 0; seed < 40; seed++) {
    const [values, weights] = [0, 1].map((c) =>
      Array.from(words(2 * seed + c, 6), (x) => x % 5 - 2)
    );
    const constraints = [{ weights, target: { min: -1, max: 1 } }];
    const query = { values, targets: [{ max: 0 }, { min: 1 }], constraints };
    assert.deepEqual([...await findSums(query, { algorithm: "tally" })], bruteForce(query));
  }
});
