import assert from "node:assert/strict";
import * as fc from "fast-check";
import { explainSums, findSums } from "../../../mod.ts";
import { CLASSES, pisinger } from "../../../scripts/bench/pisinger.ts";
import { draw, holds } from "../../support.ts";
import { knapsacks, range, ranksAsBruteForce } from "./cases.ts";

/** The `k` greatest profits within a capacity, by the textbook table. */
function bestProfits(weights, profits, capacity, k) {
  const table = range(capacity + 1, () => [0]);
  weights.forEach((weight, item) => {
    for (let room = capacity; room >= weight; room--) {
      table[room] = [...table[room], ...table[room - weight].map((each) => each + profits[item])]
        .sort((a, b) => b - a).slice(0, k);
    }
  });
  return table[capacity];
}

const scoresOf = (found) => [...found].map(({ score }) => Number(score));

Deno.test("the knapsack solver's best k are those of brute force", async () => {
  await holds(
    fc.tuple(knapsacks, fc.constantFrom(2 ** 12, 2 ** 24)),
    1200,
    ([each, memoryLimit]) => ranksAsBruteForce(each, { memoryLimit }),
  );
});

Deno.test("the best k of each of Pisinger's classes are those of a table, in any memory", async () => {
  for (const kind of CLASSES.filter((kind) => kind !== "similar weights")) {
    const { values, target, rank } = pisinger(kind, 45, 120);
    const expected = bestProfits(values, rank.maximize, target.max, 5);
    for (const options of [{ limit: 1 }, { limit: 5 }, { limit: 5, memoryLimit: 2 ** 16 }]) {
      const found = await findSums({ values, target, rank }, options);
      assert.deepEqual(
        [scoresOf(found), found.proven],
        [expected.slice(0, options.limit), true],
        kind,
      );
    }
  }
});

Deno.test("uses without a limit are as many as fit", async () => {
  const values = range(12, (k) => 20 + draw(1, k) % 70),
    maximize = values.map((x, k) => 3 * x + draw(2, k) % 9);
  const best = new Array(100_004).fill(0);
  best.forEach((_, room) =>
    values.forEach((x, k) =>
      x <= room && (best[room] = Math.max(best[room], best[room - x] + maximize[k]))
    )
  );
  const query = { values, target: { max: best.length - 1 }, maxUses: Infinity, rank: { maximize } };
  assert.equal((await explainSums(query, { limit: 1 })).algorithm, "knapsack");
  assert.deepEqual(scoresOf(await findSums(query, { limit: 1 })), [best.at(-1)]);
});

Deno.test("the cheapest ways to reach a target need no limit on uses", async () => {
  const query = { values: [3, 4, 0], target: { min: 10 }, rank: { minimize: [5, 7, 1] } };
  for (const maxUses of [1e6, Infinity]) {
    assert.deepEqual(scoresOf(await findSums({ ...query, maxUses }, { limit: 5 })), [
      17,
      18,
      19,
      19,
      20,
    ]);
    assert.deepEqual(scoresOf(await findSums({ ...query, maxUses, rank: "size" }, { limit: 4 })), [
      3,
      3,
      3,
      4,
    ]);
  }
});

Deno.test("a ranking that runs out of time has at least the greedy filling, and a true bound", async () => {
  const values = range(120, (k) => 2 ** 40 + draw(3, k) * 255), capacity = 2 ** 46 + 12345;
  const maximize = values.map((x, k) => x + draw(4, k) % 3);
  const constraints = [{ weights: range(120, (k) => 50 + draw(5, k) % 9), target: { max: 2600 } }];
  const order = range(120).sort((a, b) => maximize[b] / values[b] - maximize[a] / values[a]);
  let [room, other, greedy] = [capacity, 2600, 0];
  for (const k of order) {
    if (values[k] > room || constraints[0].weights[k] > other) continue;
    room -= values[k], other -= constraints[0].weights[k], greedy += maximize[k];
  }
  const query = { values, target: { max: capacity }, constraints, rank: { maximize } };
  const found = await findSums(query, { limit: 1, timeLimit: 600 }), [score] = scoresOf(found);
  assert.deepEqual([found.timedOut, found.proven], [true, false]);
  assert.ok(
    score >= greedy && Number(found.bound) >= score && Number(found.bound) < 1.001 * capacity,
  );
});

Deno.test("under a time limit, a hard target does not keep the later ones from their turn", async () => {
  const values = range(300, (k) => 2 ** 48 + draw(6, k) * 2 ** 16 + draw(7, k) % 2 ** 16);
  const hard = values.slice(0, 20).reduce((a, b) => a + b) + 1;
  const query = { values, targets: [hard, hard + 1, values[7] + values[9]], rank: "size" };
  const found = await findSums(query, { limitEach: 1, timeLimit: 1500, device: "cpu" });
  assert.deepEqual([...found].filter(({ target }) => target === 2).map(({ indices }) => indices), [[
    7,
    9,
  ]]);
});

Deno.test("of matches of one size within a tolerance, the nearer is the better", async () => {
  const query = { values: [97, 102, 99, 50, 50], target: 100, tolerance: 5, rank: "size" };
  assert.deepEqual([...await findSums(query, { limit: 2 })].map(({ sum }) => sum), ["99", "102"]);
});
