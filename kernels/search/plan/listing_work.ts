import { expectedMatches } from "../model/estimate.ts";
import { presolve } from "../model/presolve.ts";
import type { Problem } from "../model/problem.ts";
import { rangesOf } from "../model/targets.ts";
import type { Goal } from "../solvers/solver.ts";
import { MATCH_WORK } from "./costs.ts";
import { planOf } from "./plan.ts";

/** About the most work that it takes to list every match of a problem, and to unpack each. */
export async function listingWork(
  problem: Problem,
  goal: Goal,
): Promise<[search: number, unpacking: number]> {
  const { rows, bounds, reach, longestRow } = problem;
  const ranges = rangesOf(bounds, rows.places, reach);
  const expected = [...new Set([longestRow, rows.length >> 1, rows.length - 1])].map((row) => {
    const model = presolve(problem, row, ranges);
    // How many the inequalities let through is too uncertain to count on.
    return model
      ? expectedMatches({ ...model, sides: model.sides.filter(({ low, high }) => low === high) })
      : 0;
  });
  const { worstWork } = await planOf(problem, {
    ...goal,
    list: true,
    limit: Infinity,
    algorithm: undefined,
  });
  return [worstWork, MATCH_WORK * rows.length * Math.max(...expected)];
}
