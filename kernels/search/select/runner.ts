// What the ways of selecting matches have in common: they run searches, and keep some of what comes.
import { type Executor, Stopped, TimeUp } from "../../executor/executor.ts";
import { inSpans } from "../../support/steps.ts";
import { type Finding, type Hit, inQuery, type Origin } from "../model/hits.ts";
import type { Problem } from "../model/problem.ts";
import { CASE_WORK, QUICK_WORK } from "../plan/costs.ts";
import { listingWork } from "../plan/listing_work.ts";
import { isListedOnly } from "../plan/plan.ts";
import type { Goal } from "../solvers/solver.ts";

export interface Runner {
  executor: Executor;
  /** The findings of a problem, in no order within a row. */
  search(problem: Problem, goal: Goal): AsyncIterable<Finding>;
  /** The same in order, and counted as progress. */
  ordered(problem: Problem, goal: Goal): AsyncIterable<Finding>;
}

/** The goal of listing `limit` matches, and perhaps one more, for a collector that keeps few of them. */
export function listing(goal: Goal, limit: number = Infinity): Goal {
  return { ...goal, list: true, limit, sortable: 0, room: Infinity };
}

/** Shows `visit` each match, in the query's own terms, until it has had `enough`. Says if it saw all. */
export async function visitAll(
  findings: AsyncIterable<Finding> | Iterable<Finding>,
  { executor }: Runner,
  visit: (hit: Hit, origin: Origin) => void,
  enough: () => boolean = () => false,
): Promise<boolean> {
  try {
    for await (const { matches } of findings) {
      if (!matches) continue;
      const { origin, length } = matches;
      await executor.finish(inSpans(length, 64, (start, end) => {
        for (let k = start; k < end; k++) visit(inQuery(origin, matches.at(k)), origin);
      }));
      if (enough()) return false;
    }
    return true;
  } catch (error) {
    if (error instanceof Stopped && !(error instanceof TimeUp)) return false;
    throw error;
  }
}

/** Whether listing every match of a problem beats a search of its own for each of so many `cases`. */
export async function isBestListed(problem: Problem, goal: Goal, cases: number): Promise<boolean> {
  if (isListedOnly(problem) || cases === 0 || goal.algorithm === "listed") return true;
  if (goal.algorithm) return false;
  const [search, unpacking] = await listingWork(problem, goal);
  // One join serves many targets.
  const shared = cases > problem.rows.length && search < goal.costs.long && unpacking < search;
  return shared || search + unpacking < QUICK_WORK + CASE_WORK * cases;
}
