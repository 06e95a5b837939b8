// The plan of one row: it is presolved, and goes to the solver with the least price.
import { formatCount } from "../../support/display.ts";
import { WHOLE } from "../../support/span.ts";
import { bitsOf, expectedMatches } from "../model/estimate.ts";
import type { Finding } from "../model/hits.ts";
import type { Model } from "../model/model.ts";
import { presolve } from "../model/presolve.ts";
import type { Problem } from "../model/problem.ts";
import type { Range } from "../model/targets.ts";
import { isInfeasible } from "../solvers/branch/optimise.ts";
import { COSTS, PRECOUNT_GAIN, RISK, WORK } from "../solvers/costs.ts";
import {
  cheapest,
  findingsOf,
  type Goal,
  onHost,
  type Plan,
  type Solver,
} from "../solvers/solver.ts";
import { trialBefore, withFallback } from "./fallback.ts";
import { priceOf } from "./price.ts";
import { tooManyToList } from "./refusal.ts";
import { planGrouped } from "./repeats.ts";

/** Under a limit, a quick row of up to this many matches is listed whole and sorted. */
const SORTED_MATCHES = 2 ** 16;

/** What becomes of listed matches. */
export interface Delivery {
  /** Whether the caller gets them in order, so that those within a limit should be the first. */
  ordered: boolean;
  /** The most matches of one row that the caller can keep. */
  room: number;
}

/** What decides the plans of a problem's rows, besides the goal. */
export interface Terms extends Delivery {
  /** The solvers that may run, and that support the goal's selection. */
  solvers: Solver[];
  /** Throws if a plan is too long to run. */
  admit(plan: Plan): Promise<void>;
}

/** The plan of a search that presolve has answered. */
export function planNothing(algorithm: Plan["algorithm"] = "join"): Plan {
  return {
    ...onHost({ algorithm, work: 0, method: "finds from the bounds alone that nothing matches" }),
    batches: (_, __, weight) => [{ weight, onHost: () => undefined }],
  };
}

/**
 * The offer with the least price. If its estimate is rough, it may be planned again as it runs. An offer
 * that has no estimate has a trial before it.
 */
function bestOffer(model: Model, goal: Goal, solvers: Solver[]): Plan | undefined {
  const offers: Plan[] = [];
  let best: Plan | undefined, chosen: Solver | undefined, trial: Plan | undefined;
  for (const solver of solvers) {
    if (best && best.work < solver.planningWork) continue;
    const plan = solver.planModel?.(model, goal, offers);
    if (plan?.forecast === "none") trial ??= plan;
    if (!plan || plan.forecast === "none") continue;
    offers.push(plan);
    if (!best || priceOf(plan) < priceOf(best)) [best, chosen] = [plan, solver];
  }
  if (!best) return trial;
  // Shards cannot agree on when to give a plan up, and they must all divide the same one.
  if (model.row.problem.part.count > 1) return best.worstWork < WORK.long ? best : trial ?? best;
  const patience = Math.max(RISK.overrun * best.work, WORK.quick);
  const others = solvers.filter((solver) => solver !== chosen);
  const sure = best.forecast === "firm" ? best : withFallback(best, goal, patience, () => {
    // Matches have proved rarer than estimated, so the plans for there being none are asked for too.
    const whole = model.count === 0 ? undefined : bestOffer({ ...model, count: 0 }, goal, solvers);
    const isNew = whole && (whole.algorithm !== best.algorithm || whole.method !== best.method);
    const ends = (plan?: Plan): boolean =>
      plan?.algorithm !== "lattice" || plan.worstWork < Infinity || best.worstWork >= WORK.refused;
    return cheapest(
      [isNew ? whole : undefined, bestOffer(model, goal, others)].filter(ends),
      priceOf,
    );
  });
  return trial && best.worstWork >= WORK.dive ? trialBefore(trial, sure, goal) : sure;
}

/** The best offer for a model, with equal items taken as one or not. */
function planModel(model: Model, goal: Goal, { solvers, room }: Terms): Plan | undefined {
  const plain = bestOffer(model, goal, solvers), { kind } = goal.selection;
  const enough = plain?.algorithm === "tally" ? WORK.quick : WORK.dive;
  if (plain && plain.worstWork < enough || kind === "counts" || kind === "sample") return plain;
  const grouped = planGrouped(model, goal, (...asked) => bestOffer(...asked, solvers), room);
  return cheapest([plain, grouped], priceOf);
}

/** Under a limit, a row that is quick is searched whole, so that its first matches are known. */
function planFirst(model: Model, goal: Goal, terms: Terms): Plan | undefined {
  if (!terms.ordered || goal.limit >= SORTED_MATCHES) return planModel(model, goal, terms);
  const whole = planModel(model, { ...goal, limit: SORTED_MATCHES }, terms);
  return whole && whole.worstWork < WORK.quick ? whole : planModel(model, goal, terms);
}

/**
 * A plan with the time that its caller takes to receive the matches, if that is far the longer. It is
 * no ground for a refusal, since the caller may stop after a few.
 */
function withDelivery(plan: Plan, model: Model, most: number): Plan {
  const exceeds = (matches: number): boolean =>
    COSTS.match * matches > Math.max(RISK.foreseen * plan.worstWork, WORK.long);
  if (plan.work > WORK.refused || !exceeds(Math.min(most, 2 ** bitsOf(model.uses)))) return plan;
  const matches = Math.min(most, expectedMatches(model));
  return exceeds(matches) ? { ...plan, forecast: "none", worstWork: COSTS.match * matches } : plan;
}

/**
 * The plan to list a model's matches. If they look too many to hold, or far slower to list than to
 * count, they are counted first: there may be few after all, and if not the refusal can say how many.
 */
function planListing(model: Model, goal: Goal, terms: Terms): Plan | undefined {
  const { limit } = goal, { room } = terms, plan = planFirst(model, goal, terms);
  const many = limit > room && 2 ** bitsOf(model.uses) * model.ranges.length > room &&
    expectedMatches(model) > room;
  if (!plan || !many && plan.work <= WORK.long) return plan;
  const counting = planModel(model, { ...goal, list: false, limit: Infinity }, terms);
  const quicker = counting?.forecast === "firm" && plan.work > WORK.long &&
    PRECOUNT_GAIN * counting.work < plan.work;
  if (!counting || !quicker && !(many && counting.work < WORK.precount)) return plan;
  const method = `${counting.method}, and then lists the matches if they are few enough`;
  return {
    ...plan.work < WORK.refused && !many ? plan : { ...counting, method },
    ...quicker && { forecast: "rough", worstWork: Math.min(plan.worstWork, WORK.refused) },
    async *run(executor, share): AsyncGenerator<Finding> {
      let count = 0n;
      for await (const found of findingsOf(counting, executor, { part: WHOLE, weight: 0 })) {
        count += found.count;
      }
      if (count === 0n) return;
      const listing = planFirst({ ...model, count: Number(count) }, goal, terms)!;
      const { query } = model.row.problem, whole = !query.rows && !query.by && room === Infinity;
      const tooMany = tooManyToList(formatCount(count) + (whole ? "" : " or more"), query, limit);
      if (limit > room && count > room * share.part.count) throw tooMany;
      await terms.admit(listing).catch(() => Promise.reject(tooMany));
      yield* findingsOf(listing, executor, share);
    },
  };
}

/** The plan of one row for some ranges, unless none of the solvers can run it. */
export function planRow(
  problem: Problem,
  row: number,
  ranges: Range[],
  goal: Goal,
  terms: Terms,
): Plan | undefined {
  const model = presolve(problem, row, ranges);
  if (!model || !model.wide && isInfeasible(model)) {
    const [first, ...others] = new Set(terms.solvers.map(({ algorithm }) => algorithm));
    return planNothing(others.length === 0 ? first : undefined);
  }
  if (!goal.list || goal.selection.kind !== "all") return planModel(model, goal, terms);
  const plan = planListing(model, goal, terms), most = Math.min(goal.limit, terms.room);
  return plan && terms.ordered ? withDelivery(plan, model, most) : plan;
}
