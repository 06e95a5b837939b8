// `closest`: finds the least error of each row and target, and then lists or counts its matches.
import { Best } from "../../../executor/collectors/best.ts";
import { countUpTo } from "../../../support/words.ts";
import { least } from "../../../support/bigints.ts";
import { rescale } from "../../model/decimal.ts";
import { type Finding, sumOf } from "../../model/hits.ts";
import type { Problem } from "../../model/problem.ts";
import { byError } from "../../model/ranking.ts";
import { findingsFrom, SELECTED, unpack } from "../../results/selected.ts";
import { COSTS } from "../../solvers/costs.ts";
import { findingsOf, type Plan } from "../../solvers/solver.ts";
import type { Planner } from "../planner.ts";
import { thenRest } from "../selector.ts";
import { eachRow, eachTarget, offerListing } from "./collecting.ts";
import { around, planNearest } from "./nearest.ts";

/** The plan of a problem whose targets have been widened to their nearest sums. */
type PlanTies = (widened: Problem) => Plan;

/** For a row so short that all its sums are listed sooner than each target is searched for. */
function fromEverySum(row: Problem, everySum: Plan, planTies: PlanTies): Plan {
  const { rows: { places }, bounds } = row, ranking = byError(bounds, places);
  return {
    ...everySum,
    method: `${everySum.method}, to find the nearest sum to each target`,
    async *run(executor, share): AsyncGenerator<Finding> {
      const sums = new Set<bigint>();
      for await (const finding of findingsOf(everySum, executor, { ...share, weight: 0 })) {
        await unpack(finding, executor, ({ hit }) => sums.add(BigInt(sumOf(hit))));
      }
      if (sums.size === 0) return;
      const sorted = BigInt64Array.from(sums).sort();
      const widened = bounds.map((target) => {
        const above = target.min ? countUpTo(sorted, rescale(target.min, places, "down")) : 0;
        const errors = Array.from(
          sorted.subarray(Math.max(above - 1, 0), above + 1),
          (units) => ranking.errorOf({ units, places }, target.id),
        );
        return around(target, errors.reduce((a, b) => least(a, b)), ranking);
      });
      yield* findingsOf(planTies({ ...row, bounds: widened }), executor, share);
    },
  };
}

/** For one row and target. If the time runs out before any tie is found, it gives the nearest so far. */
function fromNearest(planner: Planner, single: Problem, list: boolean, planTies: PlanTies): Plan {
  const [target] = single.bounds, ranking = byError([target], single.rows.places);
  const best = new Best(SELECTED, ranking.costOf, 1);
  const anySum = { ...single, bounds: [{ id: target.id }] };
  const nearest = planNearest(planner, anySum, target, ranking, best);
  // A row that has very many combinations may have very many ties to list.
  const ties = list && single.longest > 32
    ? planner.offer(
      single,
      planner.goal(true, planner.options.limitEach ?? planner.options.limit),
      { ordered: true, room: Infinity },
    )?.worstWork ?? 0
    : 0;
  return {
    ...nearest,
    worstWork: 1.5 * nearest.worstWork + ties,
    run(executor, share): AsyncIterable<Finding> {
      let tied = false;
      async function* found(): AsyncGenerator<Finding> {
        for await (const finding of findingsOf(nearest, executor, { ...share, weight: 0 })) {
          await unpack(finding, executor, (match) => best.add(match));
        }
        if (best.bound === undefined) return;
        const plan = planTies({ ...single, bounds: [around(target, best.bound, ranking)] });
        for await (const finding of findingsOf(plan, executor, share)) {
          yield (tied ||= finding.count > 0n, finding);
        }
      }
      return thenRest(
        found(),
        () =>
          findingsFrom(tied ? [] : best.sorted().map(({ match }) => match))
            .map(({ count, matches }) => ({ count, matches: list ? matches : undefined })),
      );
    },
  };
}

/** For each row and target of a problem that has some, the combinations nearest to the target. */
export function planClosest(
  planner: Planner,
  problem: Problem,
  list: boolean,
  planTies: PlanTies,
): Plan {
  const nearest = Object.fromEntries(problem.bounds.map((target) => [target.id, target]));
  return eachRow({ ...problem, nearest }, (row) => {
    const { length } = row.bounds;
    const everySum = length > 1 && row.rows.held &&
      offerListing(planner, { ...row, bounds: [{ id: 0 }] });
    return everySum && everySum.worstWork < COSTS.case * length / 4
      ? fromEverySum(row, everySum, planTies)
      : eachTarget(row, (single) => fromNearest(planner, single, list, planTies));
  });
}
