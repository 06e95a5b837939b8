// The search of one row and target for the best by a rank: a greedy match first, and then the plan that
// suits the rank.
import { Best } from "../../../executor/collectors/best.ts";
import { most } from "../../../support/bigints.ts";
import { type Finding, ModelHits, type Selected } from "../../model/hits.ts";
import type { Model } from "../../model/model.ts";
import { costsOf, presolve } from "../../model/presolve.ts";
import type { Problem } from "../../model/problem.ts";
import { byError, type ErrorRanking, type Ranking, TIES } from "../../model/ranking.ts";
import { rangesOf } from "../../model/targets.ts";
import { SELECTED, unpack } from "../../results/selected.ts";
import { greedyChoice } from "../../solvers/greedy.ts";
import { findingsOf, type Plan } from "../../solvers/solver.ts";
import type { Planner } from "../planner.ts";
import { planNothing } from "../row.ts";
import { planCheapest } from "./cheapest.ts";
import type { Bounded } from "./collecting.ts";
import { planNearest } from "./nearest.ts";

function modelOf(problem: Problem): Model | undefined {
  return presolve(problem, 0, rangesOf(problem.bounds, problem.rows.places, problem.reach));
}

/** If costs are the values themselves, or a multiple of them: 1 if the least sum is best, or -1. */
function slopeOf({ values }: Model, costs: bigint[]): number {
  const k = values.findLastIndex((value) => value !== 0n);
  const follows = k >= 0 && values.every((value, at) => value * costs[k] === costs[at] * values[k]);
  return follows ? Math.sign(Number(costs[k] * values[k])) : 0;
}

/** The greatest or the least sums are those nearest to that end of the target. */
function planEnd(
  planner: Planner,
  problem: Problem,
  model: Model,
  slope: number,
  { size }: Bounded,
): Plan {
  const [{ id, low, high }] = model.ranges, { places } = problem.rows;
  const end = { units: model.shift + model.step * (slope > 0 ? low : high), places },
    target = { id, min: end, max: end };
  const ranking = byError([target], places), nearest = new Best(SELECTED, ranking.costOf, size);
  const plan = planNearest(planner, problem, target, ranking, nearest);
  return {
    ...plan,
    async *run(executor, share): AsyncGenerator<Finding> {
      for await (const finding of findingsOf(plan, executor, share)) {
        await unpack(finding, executor, (match) => nearest.add(match));
        yield finding;
      }
    },
  };
}

/** By size, and then among those of the greatest size that is kept, by error. */
function planTied(planner: Planner, problem: Problem, errors: ErrorRanking, best: Bounded): Plan {
  const part = (of: (bound: bigint) => bigint): Bounded => ({
    size: best.size,
    get bound() {
      return best.bound === undefined ? undefined : of(best.bound);
    },
  });
  const plan = planCheapest(planner, problem, part((bound) => bound / TIES));
  return {
    ...plan,
    async *run(executor, share): AsyncGenerator<Finding> {
      yield* findingsOf(plan, executor, share);
      if (!best.bound || best.bound % TIES === 0n) return;
      const size = best.bound / TIES,
        sized = { ...problem, rules: problem.rules.ofSize(Number(size)) };
      const target = problem.centres[problem.bounds[0].id],
        nearest = part((bound) => most(bound - size * TIES, 0n));
      yield* findingsOf(planNearest(planner, sized, target, errors, nearest), executor, {
        ...share,
        weight: 0,
      });
    },
  };
}

/** The model and the costs for a greedy match. By error, that is the greatest sum up to the target. */
function greedyOf(problem: Problem, model: Model): [Model, bigint[]] | undefined {
  if (problem.query.rank !== "error") return [model, costsOf(model, problem.objective).weights];
  const [{ id, min }] = problem.bounds,
    below = modelOf({ ...problem, bounds: [{ id, min, max: problem.centres[id].max }] });
  return below && [below, below.values.map((value) => below.step > 0n ? -value : value)];
}

/** The plan whose findings include the best of a problem. Each must be added to `best` before the next is asked for. */
export function planRanked(
  planner: Planner,
  problem: Problem,
  ranking: Ranking,
  best: Best<Selected, bigint>,
): Plan {
  const { query: { rank }, centres, bounds: [{ id }], objective } = problem,
    model = modelOf(problem);
  if (!model) return planNothing(planner.options.algorithm);
  const slope = objective && model.sides.length === 0 && planner.options.algorithm !== "knapsack" &&
    slopeOf(model, costsOf(model, objective).weights);
  const plan = rank === "error"
    ? planNearest(planner, problem, centres[id], ranking as ErrorRanking, best)
    : ranking.ties
    ? planTied(planner, problem, ranking.ties, best)
    : slope
    ? planEnd(planner, problem, model, slope, best)
    : planCheapest(planner, problem, best, model);
  let started = false;
  return {
    ...plan,
    async *run(executor, share): AsyncGenerator<Finding> {
      // The greedy match is made outside any batch, so that no time limit comes before it.
      const greedy = started ? undefined : greedyOf(problem, model),
        choices = greedy && greedyChoice(...greedy);
      started = true;
      if (choices?.length) {
        yield { count: 1n, matches: new ModelHits(greedy![0], choices, best.size) };
      }
      yield* findingsOf(plan, executor, share);
    },
  };
}
