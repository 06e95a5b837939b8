// The parts that the plans of rankings, counts by a key and samples are made of.
import { Stopped, TimeUp } from "../../../executor/executor.ts";
import { expectedMatches } from "../../model/estimate.ts";
import type { Finding, Selected } from "../../model/hits.ts";
import { presolve } from "../../model/presolve.ts";
import { type Problem, rowOf, targetOf } from "../../model/problem.ts";
import { rangesOf } from "../../model/targets.ts";
import { unpack } from "../../results/selected.ts";
import { COSTS, RISK, WORK } from "../../solvers/costs.ts";
import { cheapest, findingsOf, type Plan, withHostWork } from "../../solvers/solver.ts";
import { planEach, samplesOf } from "../each.ts";
import { hasModels, type Planner } from "../planner.ts";

/** What a search that prunes needs of a collector: how many matches it keeps, and its bound as that stands. */
export interface Bounded {
  readonly size: number;
  readonly bound: bigint | undefined;
}

/** Passes findings on until there are `enough`. It returns whether they came to their end. */
export async function* until(
  findings: AsyncIterable<Finding>,
  enough: (last: Finding) => boolean,
): AsyncGenerator<Finding, boolean> {
  try {
    for await (const finding of findings) {
      yield finding;
      if (finding.matches && enough(finding)) return false;
    }
    return true;
  } catch (error) {
    if (error instanceof Stopped && !(error instanceof TimeUp)) return false;
    throw error;
  }
}

/** A plan whose matches go to a collector's `add`, and that gives no findings. */
export function into(plan: Plan, add: (match: Selected) => void): Plan {
  return {
    ...plan,
    async *run(executor, share): AsyncGenerator<Finding> {
      for await (const finding of findingsOf(plan, executor, share)) {
        await unpack(finding, executor, add);
      }
      yield* [];
    },
  };
}

/** The plan that lists every match of a problem, with the work of unpacking them. */
export function offerListing(
  planner: Planner,
  problem: Problem,
  room: number = Infinity,
): Plan & { unpacking: number } | undefined {
  const plan = planner.offer(problem, planner.goal(true), { ordered: false, room });
  if (!plan) return undefined;
  const { rows: { length, places }, bounds, reach, longestRow: hardest } = problem;
  const models = hasModels(problem)
    ? samplesOf({ length, hardest }).flatMap((row) =>
      presolve(problem, row, rangesOf(bounds, places, reach)) ?? []
    )
    : [];
  // How many the inequalities let through is uncertain, so the worst case is that all pass them.
  const [expected, worst] = [
    models,
    models.map((model) => ({
      ...model,
      sides: model.sides.filter(({ low, high }) => low === high),
    })),
  ].map((some) => COSTS.match * length * Math.max(0, ...some.map(expectedMatches)));
  // A listing that is counted first is refused before more than `room` matches are unpacked.
  const most = COSTS.match * length * room;
  return {
    ...withHostWork(plan, Math.min(expected, most), Math.min(worst, most)),
    unpacking: worst,
  };
}

/** As {@link offerListing}, but it throws if there is no plan. */
export function planListing(planner: Planner, problem: Problem, room?: number): Plan {
  const plan = offerListing(planner, problem, room);
  if (!plan) throw planner.unable(problem);
  return plan;
}

/**
 * The listing of a whole problem, if that is the only way to search it, or is quicker than planning
 * a search for each of so many `cases`, or is one affordable join that serves many targets.
 */
export function wholeListing(planner: Planner, problem: Problem, cases: number): Plan | undefined {
  const { algorithm } = planner.options;
  if (!hasModels(problem) || cases === 0 || algorithm === "listed") {
    return planListing(planner, problem);
  }
  const plan = algorithm ? undefined : offerListing(planner, problem);
  if (!plan) return undefined;
  const search = plan.worstWork - plan.unpacking;
  // A listing that the time limit cuts short may have nothing for any target.
  const affordable = Math.min(WORK.long, RISK.trialShare * planner.executor.timeLeft * 1e6);
  const shared = cases > problem.rows.length && search < affordable && plan.unpacking < search;
  return shared || plan.worstWork < WORK.quick + COSTS.case * cases ? plan : undefined;
}

/**
 * The plan of a solver that serves a selection directly, or the `other` if its worst case is less.
 * The first is taken outright if it is short, or if its algorithm was asked for.
 */
export function directOr(
  planner: Planner,
  direct: Plan | undefined,
  other: () => Plan | undefined,
): Plan | undefined {
  if (direct && (direct.work < WORK.dive || planner.options.algorithm)) return direct;
  return cheapest([direct, other()], ({ worstWork }) => worstWork);
}

/** A plan for each row of a problem, as a problem of its own. */
export function eachRow(problem: Problem, planRow: (row: Problem) => Plan): Plan {
  const { rows: { length }, longestRow: hardest } = problem;
  const series = { length, name: "rows", hardest, overhead: 0 };
  return planEach(series, (row) => planRow(rowOf(problem, row)));
}

/** A plan for each target of a problem, as a problem of its own. */
export function eachTarget(problem: Problem, planTarget: (single: Problem) => Plan): Plan {
  const series = {
    length: problem.bounds.length,
    name: "targets",
    hardest: 0,
    overhead: COSTS.case,
  };
  return planEach(series, (target) => planTarget(targetOf(problem, target)));
}
