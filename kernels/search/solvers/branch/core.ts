// Branch and bound whose leaves are finished by a join. A few dozen items form the core, and the walk
// decides the others. The first leaves come from hill climbing, which seeks choices that leave the
// core its commonest sum and size, so that a limit is met after a few leaves.
import type { Batch } from "../../../executor/batch.ts";
import { formatCount } from "../../../support/display.ts";
import { WHOLE } from "../../../support/span.ts";
import { countUpTo } from "../../../support/words.ts";
import { ascending } from "../../model/decimal.ts";
import { bitsOf, expectedMatches } from "../../model/estimate.ts";
import type { Finding } from "../../model/hits.ts";
import {
  extentOf,
  extentOfSide,
  type Knapsack,
  type Model,
  rowsOf,
  type Side,
  sideOver,
  subsetOf,
  totalOf,
} from "../../model/model.ts";
import { withFixed } from "../../model/presolve.ts";
import { COSTS, PLANNING, WORK } from "../costs.ts";
import { planJoin } from "../join/join.ts";
import { type BatchPlan, cheapest, type Goal, type Solver, steered, timeOf } from "../solver.ts";
import { BATCH_NODES, BRANCH, planWalk } from "./branch.ts";
import { type Aim, type Choice, climb } from "./climb.ts";
import { isSparse } from "./propagation.ts";
import { Walk } from "./walk.ts";

/** The bits of choice in the cores that are considered. The largest suit small sizes only. */
const CORE_BITS = [24, 28, 32, 36, 40, 44, 48, 52, 56, 60, 64, 72, 96, 128, 192, 256];

/** Hill climbing is ended once so many of its leaves in a row have been tried before. */
const MAX_REPEATS = 16;

interface Core {
  /** Ascending. */
  items: number[];
  /** The others. */
  outside: number[];
  /** The uses of its items in a match, at the first leaves. */
  size: number;
}

/** The size of a typical match, and the sum that it aims at. */
function aimOf(
  { rough, uses, ranges: [{ low, high }], minSize, maxSize }: Knapsack,
): [size: number, sum: number] {
  const sum = Number(low + high) / 2, slots = totalOf(uses);
  const mean = rough.reduce((total, value, k) => total + value * uses[k], 0) / slots;
  return [Math.min(Math.max(Math.round(sum / mean) || slots >> 1, minSize), maxSize), sum];
}

/** The first `length` items in the order in which they join a core. */
function candidatesOf(model: Model, length: number): number[] {
  const { rough, sized } = model;
  if (!sized) {
    // The sums of the smallest items lie closest together.
    const near = Math.max(0, countUpTo(rough, 0) - length);
    const items = [...rough.subarray(near, near + 2 * length).keys()].map((k) => near + k);
    return items.sort((a, b) => Math.abs(rough[a]) - Math.abs(rough[b])).slice(0, length);
  }
  // The longest run from one end whose mean is that of a match, taken so as to spread evenly.
  const [size, sum] = aimOf(model);
  let [first, end, total] = [0, rough.length, totalOf(rough)];
  const tooHigh = total / end > sum / size;
  while (end - first > 48 && total / (end - first) > sum / size === tooHigh) {
    total -= rough[tooHigh ? --end : first++];
  }
  const places = Array.from(
    { length: 4 * length },
    (_, k) => first + Math.floor((k + 1) * Math.SQRT2 % 1 * (end - first)),
  );
  return [...new Set(places)].slice(0, length);
}

/** The mean and the spread of what `size` uses of some items add to a weighted sum. */
function momentsOf(
  weights: Float64Array,
  uses: Float64Array,
  size: number,
): [mean: number, spread: number] {
  const slots = totalOf(uses),
    mean = weights.reduce((sum, weight, k) => sum + weight * uses[k], 0) / slots;
  const variance = weights.reduce((sum, weight, k) => sum + (weight - mean) ** 2 * uses[k], 0) /
    slots;
  return [size * mean, Math.sqrt(size * variance * (1 - size / slots))];
}

/** The model of a core at one of the first leaves, in the detail that an estimate needs. */
function typicalLeaf(
  model: Model,
  items: number[],
  size: number,
  [wholeSize, wholeSum]: number[],
): Model {
  const subset = subsetOf(model, items), extent = extentOf(subset), slots = totalOf(subset.uses);
  const centred = (side: Side, sum: number = momentsOf(side.rough, subset.uses, size)[0]): Side => {
    const low = BigInt(Math.round(sum)) - (side.high - side.low) / 2n;
    return { ...side, low, high: low + side.high - side.low };
  };
  // The other items can take up no more than their extent.
  const [min, max] = extent.map((end, k) => Number(model.extent[k] - end));
  const sum = wholeSum -
    Math.min(Math.max(wholeSum - momentsOf(subset.rough, subset.uses, size)[0], min), max);
  const { low, high } = centred(
    { weights: subset.values, rough: subset.rough, ...model.ranges[0] },
    sum,
  );
  const [minSize, maxSize] = model.sized
    ? [model.minSize, model.maxSize].map((bound) =>
      Math.min(Math.max(bound - wholeSize + size, 0), slots)
    )
    : [0, slots];
  const sides = model.sides.map((side) => centred(sideOver(side, items)));
  return {
    ...model,
    ...subset,
    extent,
    ranges: [{ id: 0, low, high }],
    minSize,
    maxSize,
    sides,
    count: undefined,
  };
}

/** Choices of the items outside a core that leave it about its mean in every constraint. */
function goodLeaves(model: Model, { items, outside, size }: Core): Generator<Choice | undefined> {
  const { uses } = subsetOf(model, items);
  const [wholeSize] = aimOf(model);
  const aims = rowsOf(model).map((row, r): Aim => {
    const [mean, spread] = momentsOf(Float64Array.from(items, (k) => row.rough[k]), uses, size);
    const [low, high] = r === 1 && model.sized
      ? [wholeSize, wholeSize]
      : [Number(row.low), Number(row.high)];
    const weights = Float64Array.from(outside, (k) => row.rough[k]);
    return {
      weights,
      low: low - mean,
      high: high - mean,
      scale: spread || (model.sized ? 0.5 : Infinity),
    };
  });
  return climb(aims, subsetOf(model, outside).uses);
}

/** Every choice of the items outside a core that bounds cannot rule out. */
function* allLeaves(model: Model, { items, outside }: Core): Generator<Choice | undefined> {
  const { uses } = subsetOf(model, items);
  const [sum, size, ...sides] = rowsOf(model).map((row) => {
    const [min, max] = extentOfSide(sideOver(row, items), uses);
    return { ...sideOver(row, outside), low: row.low - max, high: row.high - min };
  });
  const sizes = {
    minSize: Math.max(0, Number(size.low)),
    maxSize: Number(size.high),
    sized: model.sized,
  };
  const walk = new Walk({
    ...subsetOf(model, outside),
    ...sizes,
    ranges: [{ ...sum, id: 0 }],
    sides,
  }, WHOLE);
  let choice: Choice | undefined;
  const visit = (): void => {
    choice = new Map(
      Array.from({ length: walk.depth + 1 }, (_, d) => [walk.items[d], walk.times[d]]),
    );
  };
  for (walk.visitRoot(visit); choice || !walk.done; walk.run(walk.steps + BATCH_NODES, visit)) {
    yield choice;
    choice = undefined;
  }
}

function* batchesOf(
  model: Model,
  goal: Goal,
  core: Core,
  run: (leaf: Model) => Iterable<Batch<Finding>>,
): Generator<Batch<Finding>> {
  const tried = new Set<string>();
  const first = goal.limit < Infinity ? goodLeaves(model, core) : [].values();
  for (const leaves of [first, allLeaves(model, core)]) {
    let step = { done: false, value: undefined } as IteratorResult<Choice | undefined, undefined>;
    for (let repeats = 0; !step.done && repeats < MAX_REPEATS;) {
      yield {
        weight: 0,
        steps: COSTS.leafItem * model.values.length,
        onHost: () => void (step = leaves.next()),
      };
      const choice = step.value;
      if (!choice) continue;
      const key = String([...choice].sort(([a], [b]) => a - b));
      if (leaves === first) repeats = tried.has(key) ? repeats + 1 : 0;
      if (tried.has(key)) continue;
      if (leaves === first) tried.add(key);
      const leaf = withFixed(model, core.outside, choice);
      if (leaf) yield* run(leaf);
    }
  }
}

/** The cheapest plan with a core, of one of some `sizes` in bits, if the model is longer. */
export function planCore(
  model: Model,
  goal: Goal,
  sizes: number[] = CORE_BITS,
): BatchPlan | undefined {
  const planLeaf = (leaf: Model): BatchPlan | undefined => planJoin(steered(leaf, goal), goal);
  const { uses, values: { length }, maxSize } = model;
  const candidates = candidatesOf(model, sizes.at(-1)!),
    aim = aimOf(model),
    bits = bitsOf(uses);
  const plans = sizes.map((coreBits): BatchPlan | undefined => {
    let taken = 0;
    const items = candidates.filter((k) => (taken += Math.log2(uses[k] + 1)) <= coreBits).sort(
      ascending,
    );
    if (items.length === 0 || items.length === length) return undefined;
    const slots = totalOf(subsetOf(model, items).uses);
    // One item is left outside where it can be, since that is what steers the sum.
    const size = model.sized ? Math.max(Math.min(aim[0] - 1, slots >> 1), 0) : slots / 2;
    const leaf = typicalLeaf(model, items, size, aim);
    const plan = planLeaf(leaf);
    if (!plan) return undefined;
    const leaves = 2 **
      Math.min(bits - bitsOf(leaf.uses), maxSize * Math.log2(length - items.length + 1));
    const needed = Math.min(leaves, Math.max(1, 2 * (goal.limit + 1) / expectedMatches(leaf)));
    const setup = COSTS.leafItem * length;
    return {
      ...plan,
      algorithm: "branch",
      forecast: "rough",
      work: needed * (plan.work + setup),
      hostWork: needed * (plan.hostWork + setup),
      worstWork: leaves * (plan.worstWork + setup),
      starts: needed * plan.starts,
      method: `${plan.method}, for each choice of the other ${formatCount(length - items.length)}`,
      batches(capacity, part, weight): Iterable<Batch<Finding>> {
        const inside = new Set(items), outside = [...uses.keys()].filter((k) => !inside.has(k));
        return batchesOf(
          model,
          goal,
          { items, outside, size },
          (leaf) =>
            (planLeaf(leaf) ?? planWalk(leaf, goal)).batches(capacity, part, weight / leaves),
        );
      },
    };
  });
  return cheapest(plans, timeOf);
}

export const core: Solver = {
  ...BRANCH,
  selections: ["all"],
  planningWork: PLANNING.core,
  planModel(model, goal, rivals) {
    // Without a limit every leaf is joined, which is slower than one join of all the items.
    const outdone = rivals.some(({ algorithm, work }) => algorithm === "join" || work < WORK.quick);
    return goal.limit === Infinity && outdone || isSparse(model)
      ? undefined
      : planCore(steered(model, goal), goal);
  },
};
