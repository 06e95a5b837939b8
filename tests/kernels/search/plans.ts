// Runs plans that the planner would not pick for lists short enough for brute force.
import assert from "node:assert/strict";
import { Executor } from "../../../kernels/executor/executor.ts";
import { presolve } from "../../../kernels/search/model/presolve.ts";
import { problemsOf, take } from "../../../kernels/search/model/problems.ts";
import { rangesOf } from "../../../kernels/search/model/targets.ts";
import { Planner } from "../../../kernels/search/plan/planner.ts";
import { findingsOf } from "../../../kernels/search/solvers/solver.ts";
import { SHAPES } from "../../../kernels/search/solvers/join/hash/layout.ts";
import { planOfSystem, systemOf } from "../../../kernels/search/solvers/join/hash/plan.ts";
import { bruteForce } from "./brute_force.ts";

/** The model of a query of one list, if anything in it can match. */
export async function modelOf(query) {
  using executor = new Executor({});
  const { value: problem } = await problemsOf(take(query), {}, executor).next();
  return presolve(problem, 0, rangesOf(problem.bounds, 0, problem.reach));
}

/** Checks that each of `plansOf(model, goal)` lists and counts a query's matches, whole and in parts. */
export async function eachPlanAgrees({ distinct: _, ...query }, options, plansOf) {
  const expected = bruteForce(query).map(({ target = 0, indices }) => `${target}: ${indices}`)
    .sort();
  const model = await modelOf(query);
  if (!model) return assert.deepEqual(expected, []);
  using executor = new Executor(options);
  await executor.engine.prepare();
  for (const [list, count] of [[true, 1], [false, 2]]) {
    for (const plan of plansOf(model, new Planner(executor, query, {}).goal(list))) {
      const found = [];
      let total = 0n;
      for (let index = 0; index < count; index++) {
        const share = { part: { index, count }, weight: 1 };
        for await (const { matches, count } of findingsOf(plan, executor, share)) {
          total += count;
          for (let k = 0; k < matches?.length; k++) {
            found.push(`${matches.at(k).target}: ${matches.at(k).indices}`);
          }
        }
      }
      assert.equal(total, BigInt(expected.length), plan.method);
      if (list) assert.deepEqual(found.sort(), expected, plan.method);
    }
  }
}

/** Classes so small that ten items fill every table, and leave some outside. */
const TINY = { sums: 2, maxSums: 2, bucket: 2, minBucket: 1, maxEntries: 2 };

export function hashJoinAgrees(query, options) {
  return eachPlanAgrees(query, options, (model, goal) => {
    const narrow = model.ranges.every(({ low, high }) => high - low < 4n);
    return [false, ...narrow ? [true] : []].flatMap((hashed) =>
      [SHAPES, { cpu: TINY, software: TINY, hardware: TINY }].map((shapes) =>
        planOfSystem(systemOf(model, hashed), goal, 0, shapes)
      )
    );
  });
}
