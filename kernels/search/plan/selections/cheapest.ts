// Ranking by size or by weights, for one row and target. Under one capacity, that is the knapsack
// solver's job. Otherwise a table of best scores, or a listing of every match, takes a known time.
// Branch and bound mostly takes far less but may take far more, so it has a trial first.
import { expectedMatches } from "../../model/estimate.ts";
import type { Finding } from "../../model/hits.ts";
import { type Model, sizesOf } from "../../model/model.ts";
import { presolve } from "../../model/presolve.ts";
import type { Problem } from "../../model/problem.ts";
import { rangesOf } from "../../model/targets.ts";
import { enumerationWork } from "../../solvers/branch/branch.ts";
import { COSTS, RISK, WORK } from "../../solvers/costs.ts";
import { cheapest, findingsOf, type Goal, type Plan } from "../../solvers/solver.ts";
import { trialBefore } from "../fallback.ts";
import type { Planner } from "../planner.ts";
import { priceOf } from "../price.ts";
import { planGrouped } from "../repeats.ts";
import { planNothing } from "../row.ts";
import { type Bounded, directOr, offerListing, until } from "./collecting.ts";

/** Iterative deepening: searches each size in turn, from the least, until `best` needs no larger. */
function planDeepening(
  planner: Planner,
  model: Model,
  best: Bounded,
): Plan | undefined {
  const { row: { problem } } = model, [first, last] = sizesOf(model);
  const goal = planner.goal(true, best.size);
  const offerAt = (size: number): Plan | undefined =>
    planner.offer({ ...problem, rules: problem.rules.ofSize(size) }, goal);
  const isBeaten = (size: number): boolean => best.bound! <= size;
  const opening = offerAt(first);
  return opening && {
    ...opening,
    forecast: "none",
    worstWork: Math.max(opening.worstWork, enumerationWork(model)),
    method: `searches each size in turn, and for ${first} items ${opening.method}`,
    async *run(executor, { part }): AsyncGenerator<Finding> {
      const share = { part, weight: 0 };
      let anySize: Plan | undefined, triedAnySize = false;
      for (let size = first, work = 0, price = 0; size <= last && !isBeaten(size); size++) {
        const plan = size === first ? opening : offerAt(size);
        work += COSTS.case + (plan?.work ?? Infinity);
        price += COSTS.case + (plan ? priceOf(plan) : Infinity);
        executor.expect(Math.max(work, RISK.trialShare * price));
        if (!plan) throw planner.unable(problem);
        // A few matches of any size may be all that there are, and are something to show if time runs out.
        if (work > WORK.quick && !triedAnySize) anySize ??= planner.offer(problem, goal);
        if (anySize && !triedAnySize && anySize.work < Math.min(work, WORK.refused)) {
          triedAnySize = true;
          let found = 0n;
          const counted = async function* (): AsyncGenerator<Finding> {
            for await (const finding of findingsOf(anySize!, executor, share)) {
              yield (found += finding.count, finding);
            }
          };
          if ((yield* until(counted(), () => found >= best.size)) || isBeaten(size)) return;
        }
        yield* until(findingsOf(plan, executor, share), () => isBeaten(size));
      }
    },
  };
}

/**
 * The plan whose findings include the matches of least cost: by the problem's objective, or else by
 * size. Each finding must be added to `best` before the next is asked for.
 */
export function planCheapest(
  planner: Planner,
  problem: Problem,
  best: Bounded,
  model: Model | undefined = presolve(
    problem,
    0,
    rangesOf(problem.bounds, problem.rows.places, problem.reach),
  ),
): Plan {
  const { objective } = problem, { algorithm } = planner.options;
  if (!model) return planNothing(algorithm);
  const selection = { kind: "cheapest", objective, bound: () => best.bound } as const;
  const goal = planner.goal(true, best.size, selection);
  const planOf = (model: Model, goal: Goal): Plan | undefined => {
    const offers: Plan[] = [];
    for (const solver of planner.solversFor(goal)) {
      const offer = solver.planModel?.(model, goal, []);
      // The knapsack solver is never much slower than a table, and mostly far faster.
      if (offer?.algorithm === "knapsack") return offer;
      if (offer) offers.push(offer);
    }
    const direct = cheapest(offers.filter(({ forecast }) => forecast !== "none"));
    // Planning a listing takes a while, and is of no use if the matches alone are too many.
    const listable = algorithm || model.sides.length > 0 ||
      COSTS.match * expectedMatches(model) < WORK.refused;
    const sure = directOr(
      planner,
      direct,
      () => listable ? offerListing(planner, model.row.problem) : undefined,
    );
    if (sure && sure.worstWork < WORK.dive && (!algorithm || sure === direct)) return sure;
    const trial = objective
      ? offers.find(({ forecast }) => forecast === "none")
      : planDeepening(planner, model, best);
    return trial ? trialBefore(trial, sure, goal) : sure;
  };
  const plan = planGrouped(model, goal, planOf) ?? planOf(model, goal);
  if (!plan) throw planner.unable(problem);
  return plan;
}
