// The planner: picks the algorithm with the least estimated work.
import { LimitError } from "../../support/errors.ts";
import { once } from "../../support/once.ts";
import type { Problem } from "../model/problem.ts";
import { planListed } from "../solvers/listed/listed.ts";
import { cheapest, type Goal, type Plan } from "../solvers/solver.ts";
import { priceOf, SMALL_WORK } from "./costs.ts";
import { unable } from "./refusal.ts";

/** The other three solvers take longer to load than a small listed search takes to run. */
const byRow = once(() => import("./by_row.ts"));

/** Whether only the listed solver can take a problem. */
export function isListedOnly({ rows, combinations }: Problem): boolean {
  return !!combinations || !rows.held;
}

/** The plan for a problem. */
export async function planOf(problem: Problem, goal: Goal): Promise<Plan> {
  const { rows } = problem;
  const { algorithm } = goal;
  if (isListedOnly(problem) && algorithm && algorithm !== "listed") {
    throw unable(algorithm, "it takes no listed combinations, and no sums across rows");
  }
  const listed = algorithm && algorithm !== "listed" && rows.length > 0
    ? undefined
    : planListed(problem, goal);
  if (isListedOnly(problem) || algorithm === "listed" || rows.length === 0) {
    if (listed) return listed;
    if (algorithm) throw unable("listed", "it has `distinct`, or too many combinations");
    throw new LimitError(
      problem.query.distinct
        ? "`distinct` (--distinct) needs the arrays in memory, and these are too large. Leave it out."
        : "Arrays that are too large to hold need few enough combinations to list. " +
          "Set a small `maxSize` (--max-size), or give the sets to total as `combinations`.",
    );
  }
  // A listed batch would give an incumbent no chance to narrow it.
  const rival = goal.incumbent ? undefined : listed;
  if (rival && rival.work < SMALL_WORK) return rival;
  const { planRows } = await byRow();
  return cheapest([rival, planRows(problem, goal)], (plan) => priceOf(plan, goal.onGpu))!;
}
