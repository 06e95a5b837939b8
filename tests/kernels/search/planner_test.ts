// What is explained is what runs, by the algorithm that is asked for.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { withFallback } from "../../../kernels/search/plan/fallback.ts";
import { SOLVERS } from "../../../kernels/search/plan/solvers.ts";
import { planWalk } from "../../../kernels/search/solvers/branch/branch.ts";
import { explainSums, findSums } from "../../../mod.ts";
import { replace } from "../../portability/patch.ts";
import { holds, words } from "../../support.ts";
import { listQueries } from "./brute_force.ts";
import { holdsIfAble, selections } from "./checks.ts";
import { eachPlanAgrees } from "./plans.ts";

const amounts = (stream, length, span) => Array.from(words(stream, length), (x) => x % span + 1);

/** Notes the algorithm of each solver's plan that is run, until it is disposed of. */
function watchSolvers() {
  const ran = [], undo = new DisposableStack();
  for (const solver of SOLVERS) {
    const key = solver.planModel ? "planModel" : "planProblem", plan = solver[key];
    undo.use(replace(solver, key, (...args) => {
      const offer = plan(...args), start = offer?.run ? "run" : "batches";
      return offer &&
        { ...offer, [start]: (...how) => (ran.push(offer.algorithm), offer[start](...how)) };
    }));
  }
  return Object.assign(undo, { ran });
}

Deno.test("an algorithm that is asked for is the only one that runs, under any ranking", async () => {
  using watch = watchSolvers();
  const forced = fc.tuple(
    selections.filter(([{ rows }, { algorithm }]) => algorithm && rows?.length !== 0),
    fc.boolean(),
  );
  let runs = 0;
  await holdsIfAble(
    forced,
    400,
    ([[, { algorithm }]]) => algorithm,
    async ([[query, asked], closest]) => {
      const options = { ...asked, closest, device: "cpu" };
      watch.ran.length = 0;
      await findSums(query, options);
      assert.deepEqual(watch.ran.filter((algorithm) => algorithm !== options.algorithm), []);
      if (watch.ran.length === 0) return;
      assert.equal((await explainSums(query, options)).algorithm, options.algorithm);
      runs++;
    },
  );
  assert.ok(runs > 50, `${runs}`);
});

Deno.test("a join that is asked for is refused where it is too long, and never becomes a walk", async () => {
  const query = { values: amounts(1, 300, 2 ** 30), target: 2 ** 36 };
  await assert.rejects(
    findSums(query, { algorithm: "join", limit: 1 }),
    /join algorithm cannot run/,
  );
  assert.equal((await findSums(query, { limit: 1 })).length, 1);
});

Deno.test("a tally ranks by error among far more matches than could be listed", async () => {
  const values = amounts(2, 80, 500).map((value) => 7 * value);
  const query = { values, target: 70_003, tolerance: 5000, rank: "error" };
  const found = await findSums(query, { algorithm: "tally", limit: 3 });
  assert.deepEqual(Array.from(found, ({ score }) => score), ["3", "3", "3"]);
});

Deno.test("an explanation includes the ranking, and gives the worst case of what it cannot foresee", async () => {
  const values = amounts(3, 1000, 10 ** 7), maximize = values.map((value) => value + 10 ** 6);
  const query = { values, target: { max: 2.5e9 } };
  const plain = await explainSums(query, { limit: 1 });
  const ranked = await explainSums({ ...query, rank: { maximize } }, { limit: 1 });
  assert.ok(plain.ms < 1000 && ranked.ms > 1e6 && ranked.worstMs === ranked.ms && !ranked.refusal);
  assert.match(ranked.summary, /expanding core.*cannot be foreseen/);
  const short = await explainSums({ values: [1, 2, 3], target: 3, rank: "size" });
  assert.deepEqual([short.worstMs, short.algorithm], [undefined, "listed"]);
});

Deno.test("a plan that is given up midway leaves no match out, and gives none twice", async () => {
  let replanned = 0;
  // The first plan gives the findings of a part of the walk, and then only spends steps.
  const stuck = (walk) => ({
    ...walk,
    *batches(capacity, part, weight) {
      yield* walk.batches(capacity, { index: part.index, count: 2 * part.count }, weight);
      for (;;) yield { weight: 0, steps: 1e9, onHost: () => undefined };
    },
  });
  await holds(
    listQueries(10),
    200,
    (query) =>
      eachPlanAgrees(query, { device: "cpu" }, (model, goal) => [
        withFallback(
          stuck(planWalk(model, goal)),
          goal,
          1e8,
          () => (replanned++, planWalk(model, goal)),
        ),
      ]),
  );
  assert.ok(replanned > 50, `${replanned}`);
});

Deno.test("a search whose counted work overruns its estimate is planned again", async () => {
  // Only the three smallest values are not multiples of 1,000, so matches are far rarer than they look.
  using watch = watchSolvers();
  const values = [...amounts(4, 44, 2 ** 20).map((value) => 1000 * value), 1, 2, 4];
  const query = { values, target: { min: 1.2e10 + 100, max: 1.2e10 + 900 } };
  assert.match((await explainSums(query, { limit: 1 })).summary, /by a hash.*cannot be foreseen/);
  const found = await findSums(query, { limit: 1, device: "cpu" });
  assert.deepEqual([found.length, found.complete, watch.ran], [0, true, ["join", "join"]]);
});
