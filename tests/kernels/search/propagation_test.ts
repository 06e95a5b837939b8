import assert from "node:assert/strict";
import * as fc from "fast-check";
import { isSparse } from "../../../kernels/search/solvers/branch/propagation.ts";
import { planWholeWalk } from "../../../kernels/search/solvers/branch/branch.ts";
import { countSums, findSums } from "../../../mod.ts";
import { SUDOKU, sudoku } from "../../../scripts/bench/sudoku.ts";
import { holds } from "../../support.ts";
import { listsAsBruteForce, range, ranksAsBruteForce, sparseQueries } from "./cases.ts";
import { eachPlanAgrees } from "./plans.ts";

Deno.test("propagation lists, counts and ranks as brute force does, whole and in parts", async () => {
  let propagated = 0;
  const weights = fc.array(fc.bigInt(-9n, 30n), { minLength: 11, maxLength: 11 });
  await holds(fc.tuple(sparseQueries, weights), 300, async ([query, maximize]) => {
    await eachPlanAgrees(query, { device: "cpu" }, (model, goal) => {
      propagated += Number(isSparse(model));
      return [planWholeWalk(model, goal)];
    });
    await ranksAsBruteForce([{ ...query, rank: { maximize } }, { limit: 4, algorithm: "branch" }]);
  });
  assert.ok(propagated > 10, `${propagated} were propagated`);
});

Deno.test("eight queens have 92 places", async () => {
  const lines = (count, lineOf, target) =>
    range(
      count,
      (line) => ({ weights: range(64, (k) => Number(lineOf(k >> 3, k & 7) === line)), target }),
    );
  const constraints = [
    ...[(row) => row, (_, column) => column].flatMap((lineOf) => lines(8, lineOf, 1)),
    ...[(r, c) => r + c, (r, c) => r - c + 7].flatMap((lineOf) => lines(15, lineOf, { max: 1 })),
  ];
  assert.equal(await countSums({ values: range(64, () => 1), target: 8, constraints }), 92n);
});

Deno.test("a sudoku as an exact cover has its one solution", async () => {
  const found = await findSums(sudoku(SUDOKU)), digits = found.at(0).indices.map((k) => k % 9 + 1);
  assert.deepEqual([found.count, found.complete], [1n, true]);
  assert.match(digits.join(""), new RegExp(`^${SUDOKU}$`));
  for (
    const groupOf of [(k) => k % 9, (k) => k / 9 | 0, (k) => (k / 27 | 0) * 3 + (k % 9 / 3 | 0)]
  ) {
    assert.equal(new Set(digits.map((digit, k) => `${groupOf(k)} ${digit}`)).size, 81);
  }
});

Deno.test("propagation finds the match that it starts from", async () => {
  const ring = (sign, target) =>
    range(11, (r) => ({
      weights: range(12, (k) => k === r ? 1n : k === (r + 1) % 11 ? sign : 0n),
      target,
    }));
  const values = range(12, (k) => BigInt(k + 1)), where = { algorithm: "branch" };
  // The last item must be taken, and it is a match alone.
  const last = { weights: range(12, (k) => BigInt(k === 11)), target: 1n };
  await listsAsBruteForce({
    values,
    target: { max: 40n },
    constraints: [...ring(1n, { max: 1n }), last],
  }, where);
  // The linear relaxation takes every item, which is the best match, and no greedy step leads there.
  await ranksAsBruteForce([{
    values,
    target: { min: 1n },
    constraints: ring(-1n, 0n),
    rank: { maximize: values },
  }, { limit: 2 }], where);
});
