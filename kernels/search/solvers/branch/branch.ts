// Branch: depth-first branch and bound. A subtree is cut off when the sorted items that are left
// cannot bring its sum and size within bounds. Where the range of sums is small, a table of the sums
// that they can make leaves no dead end at all; where it is vast, a join finishes the leaves.
// Time: up to the number of combinations, but a few matches among many come early. Memory: the items.
import { type Batch, inBatches } from "../../../executor/batch.ts";
import { formatCount } from "../../../support/display.ts";
import type { Part } from "../../../support/span.ts";
import {
  bitsOf,
  estimateCount,
  expectedCandidates,
  jointSelectivity,
  widthOf,
} from "../../model/estimate.ts";
import { ChoiceList, type Finding } from "../../model/hits.ts";
import type { Knapsack, Model } from "../../model/model.ts";
import { hullOf, type Range } from "../../model/targets.ts";
import { COSTS, IMPROVEMENTS, PLANNING } from "../costs.ts";
import {
  type BatchPlan,
  findingOf,
  type Goal,
  narrows,
  neededShare,
  onHost,
  openRanges,
  type Solver,
  steered,
} from "../solver.ts";
import { shapeOf, SumBitset } from "../tally/bitset.ts";
import { isSparse, Propagation } from "./propagation.ts";
import { Walk } from "./walk.ts";

/** The nodes of one batch, and the words of its matches. */
export const BATCH_NODES = 2 ** 16;
const BATCH_WORDS = 2 ** 18;

export type Search = Walk | Propagation;

export function searchOf(knapsack: Knapsack, part: Part): Search {
  return new (isSparse(knapsack) ? Propagation : Walk)(knapsack, part);
}

/** Walks on for one batch, and takes at most `wanted` matches. */
function walkOn(walk: Search, model: Model, goal: Goal, wanted: number): Finding | undefined {
  const choices = new ChoiceList();
  let count = 0;
  const visit = ({ id }: Range): void => {
    count++;
    if (goal.list) choices.push(id, walk.path());
  };
  if (narrows(goal)) walk.aim(openRanges(model, goal));
  if (walk.steps === 0 && !model.admitsEmpty) walk.visitRoot(visit);
  for (
    const end = walk.steps + BATCH_NODES;
    walk.run(end, visit) && count < wanted && choices.words < BATCH_WORDS;
  );
  if (count === 0) return undefined;
  return findingOf(model, goal, BigInt(count), goal.list ? choices : undefined);
}

function* batchesOf(
  model: Model,
  goal: Goal,
  part: Part,
  weight: number,
): Generator<Batch<Finding>> {
  const walk = searchOf(model, part);
  const shape = walk instanceof Walk && walk.slack === 0
    ? shapeOf(model, goal.memory.table)
    : undefined;
  let [found, reported] = [0, 0];
  while (!walk.done && found <= goal.limit) {
    // The table is filled once the walk has cost a quarter as much, so neither can waste much.
    if (
      shape && walk instanceof Walk && !walk.reachable &&
      4 * COSTS.node * walk.steps > COSTS.bitmap * shape.passes
    ) {
      walk.reachable = yield* inBatches(new SumBitset(shape).fill(model));
    }
    const batch = {
      weight: 0,
      steps: 0,
      onHost(): Finding | undefined {
        const before = walk.steps;
        const finding = walkOn(walk, model, goal, narrows(goal) ? 1 : goal.limit + 1 - found);
        found += Number(finding?.count ?? 0);
        batch.steps = COSTS.node * (walk.steps - before);
        batch.weight = weight * Math.max(0, walk.progress - reported);
        reported = Math.max(reported, walk.progress);
        return finding;
      },
    };
    yield batch;
  }
}

/** The work of a walk that visits every combination within a model's sizes. */
export function enumerationWork({ uses, maxSize }: Model): number {
  return COSTS.node * 2 ** Math.min(bitsOf(uses), maxSize * Math.log2(uses.length + 1));
}

/** The walk of a model, costed as if it visited every combination. */
export function planWholeWalk(model: Model, goal: Goal): BatchPlan {
  return {
    ...onHost({
      algorithm: "branch",
      work: enumerationWork(model),
      tableBytes: 128 * model.values.length,
      method: `walks depth first through ${formatCount(model.values.length)} items`,
    }),
    batches: (_, part, weight) => batchesOf(model, goal, part, weight),
  };
}

/** The walk of a model, costed by the nodes that its bounds are expected to leave. */
export function planWalk(model: Model, goal: Goal): BatchPlan {
  const { rough, ranges, sized, minSize, maxSize } = model;
  if (isSparse(model)) {
    const plan = planWholeWalk(model, goal),
      work = Math.min(plan.work, COSTS.node * rough.length * model.sides.length);
    const method = `propagates ${formatCount(model.sides.length)} constraints over ${
      formatCount(rough.length)
    } items`;
    return { ...plan, forecast: "none", work, hostWork: work, method };
  }
  const { node, bitmap } = COSTS;
  const { low, high } = hullOf(ranges);
  const candidates = expectedCandidates(model), selectivity = jointSelectivity(model);
  const expected = model.count ?? candidates * selectivity;
  // Every node leads to a combination that is not too large, and to one that is not too small.
  const sides = [[-Infinity, Number(high)], [Number(low), Infinity]] as const;
  const ends = Math.min(...sides.map((sums) => estimateCount(model, sums, [minSize, maxSize])));
  const withoutTable = node * (rough.length + 2 * ends + candidates);
  const shape = shapeOf(model, goal.memory.table);
  const wanted = Math.min(
    candidates,
    (narrows(goal) ? IMPROVEMENTS : goal.limit + 1) / selectivity,
  );
  const withTable = shape && (!sized || shape.rows > 1)
    ? bitmap * shape.passes + node * rough.length * wanted
    : Infinity;
  // The table knows nothing of side constraints, which may turn down every candidate.
  const worstWork = Math.min(
    withoutTable,
    withTable + (model.sides.length > 0 ? node * rough.length * candidates : 0),
  );
  // Where matches are many, a dive ends within about one item of the target, and hits it by chance.
  const diving = node * wanted *
    (rough.length + Math.abs(rough[rough.length >> 1] ?? 0) / widthOf(ranges));
  const work = neededShare(goal, expected) < 1 ? Math.min(worstWork, diving) : worstWork;
  const plan = planWholeWalk(model, goal);
  const tableBytes = shape && 4 * withoutTable > bitmap * shape.passes ? shape.bytes : 0;
  return {
    ...plan,
    forecast: "rough",
    work,
    hostWork: work,
    worstWork,
    tableBytes: plan.tableBytes + tableBytes,
  };
}

/** What the solvers of this folder have in common. Some walk can take any model. */
export const BRANCH = { algorithm: "branch", limits: "it cannot select these matches" } as const;

/** For a model that is walked sooner than any other solver could plan it. */
export const shortWalk: Solver = {
  ...BRANCH,
  selections: ["all", "nearest"],
  planningWork: 0,
  planModel: (model, goal) =>
    COSTS.node * 2 ** bitsOf(model.uses) < PLANNING.tally ? planWholeWalk(model, goal) : undefined,
};

export const walk: Solver = {
  ...BRANCH,
  selections: ["all", "nearest"],
  planningWork: PLANNING.walk,
  planModel: (model, goal) => planWalk(steered(model, goal), goal),
};
