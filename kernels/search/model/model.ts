// The model that solvers see: one row, reduced by presolve to the choices that are still open.
import { abs, ascending } from "./decimal.ts";
import type { Units } from "./exact_rows.ts";
import type { Problem } from "./problem.ts";
import { clampRanges, hullOf, type Range } from "./targets.ts";

/** One row, with its positions in groups: a single one, or with `distinct` all that are alike. */
export interface Row {
  problem: Problem;
  index: number;
  /** A copy of its values. */
  units: Units;
  /** Group `g` is `positions[starts[g]]` up to `positions[starts[g + 1]]`. Their values ascend. */
  positions: Uint32Array;
  starts: Uint32Array;
}

/** What a match of a row must keep to. */
export interface Domain {
  /** The fewest and the most uses of each group. */
  low: Float64Array;
  high: Float64Array;
  minSize: number;
  maxSize: number;
  targets: Range[];
}

/** A side constraint: bounds on a weighted sum of the items. */
export interface Side {
  weights: bigint[];
  /** The same as doubles, which may be rounded. */
  rough: Float64Array;
  low: bigint;
  high: bigint;
}

/** Use item `k` from 0 to `uses[k]` times, so that the sum meets a range and the size is in bounds. */
export interface Knapsack {
  /** Ascending. */
  values: bigint[];
  /** The same as doubles, which may be rounded. */
  rough: Float64Array;
  uses: Float64Array;
  ranges: Range[];
  minSize: number;
  maxSize: number;
  /** Whether sums alone would let other sizes through. */
  sized: boolean;
  /** The side constraints, less those that every choice meets. */
  sides: Side[];
  /** The number of matches to plan for, in place of the estimate. */
  count?: number;
}

/** A row's open choices, and how they map back to the row. */
export interface Model extends Knapsack {
  row: Row;
  domain: Domain;
  /** The group of each item. The other groups are decided. */
  groups: Uint32Array;
  /** The least and the greatest sum. */
  extent: [bigint, bigint];
  /** A sum of the row is `shift + step * sum`. The step is negative if the model is flipped. */
  shift: bigint;
  step: bigint;
  /** Whether the choice is of what to leave out: uses count down from `high`, not up from `low`. */
  flipped: boolean;
  /**
   * Whether choosing nothing is within the sizes, though it is the empty set, which is no match.
   * Ruling it out by size would slow the whole search, so the batch that meets it leaves it out.
   */
  admitsEmpty: boolean;
  /** Whether its sums, or those of a side, may pass 63 bits. Their doubles may then be infinite. */
  wide: boolean;
}

/** `value` times a number of uses. Most items are used once or not at all, which needs no arithmetic. */
export function multiple(value: bigint, times: number): bigint {
  return times === 1 ? value : times === 0 ? 0n : value * BigInt(times);
}

/** The least and the greatest sum, when value `k` is used from 0 to `uses[k]` times. */
export function extentOf({ values, uses }: Pick<Knapsack, "values" | "uses">): [bigint, bigint] {
  let [min, max] = [0n, 0n];
  for (let k = 0; k < values.length; k++) {
    if (values[k] < 0n) min += multiple(values[k], uses[k]);
    else max += multiple(values[k], uses[k]);
  }
  return [min, max];
}

/** Some of the items, which are given in ascending order. */
export function subsetOf(
  { values, rough, uses }: Knapsack,
  items: ArrayLike<number>,
): Pick<Knapsack, "values" | "rough" | "uses"> {
  const { length } = items;
  const subset = {
    values: new Array<bigint>(length),
    rough: new Float64Array(length),
    uses: new Float64Array(length),
  };
  for (let at = 0; at < length; at++) {
    const k = items[at];
    subset.values[at] = values[k], subset.rough[at] = rough[k], subset.uses[at] = uses[k];
  }
  return subset;
}

export function totalOf(numbers: ArrayLike<number>): number {
  let total = 0;
  for (let k = 0; k < numbers.length; k++) total += numbers[k];
  return total;
}

/** How far rounding can move a sum in doubles of `terms` whole numbers whose sizes add up to `total`. */
export function slackOf(total: number, terms: number): number {
  return total < 2 ** 51 ? 0 : total * (terms + 8) * 2 ** -51;
}

/** A row's targets as ranges of a model's sums, which lie within `extent`. */
export function rangesIn(
  { shift, step }: Pick<Model, "shift" | "step">,
  [min, max]: bigint[],
  targets: Range[],
): Range[] {
  const size = abs(step);
  // Counted from the least sum, so that division rounds down.
  const origin = shift + step * (step > 0n ? min : max);
  const ranges = clampRanges(targets, 0n, size * (max - min), origin);
  for (const range of ranges) {
    const first = size === 1n ? range.low : (range.low + size - 1n) / size;
    const last = size === 1n ? range.high : range.high / size;
    range.low = step > 0n ? min + first : max - last;
    range.high = step > 0n ? min + last : max - first;
  }
  return size === 1n ? ranges : ranges.filter(({ low, high }) => low <= high);
}

/** The least and the greatest sum of a side's weights. */
export function extentOfSide(
  { weights }: Pick<Side, "weights">,
  uses: Float64Array,
): [bigint, bigint] {
  return extentOf({ values: weights, uses });
}

/** A side constraint over some of the items, in the order given. */
export function sideOver(side: Side, items: ArrayLike<number>): Side {
  return {
    ...side,
    weights: Array.from(items, (k) => side.weights[k]),
    rough: Float64Array.from(items, (k) => side.rough[k]),
  };
}

/**
 * A model of one range with side `s` in the place of the sum, and the sum as a side. Its `shift` and
 * `step` no longer hold, so it cannot be given new targets.
 */
export function pivoted(model: Model, s: number): Model {
  const { values, rough, ranges: [{ id, low, high }], sides } = model, side = sides[s];
  const order = [...values.keys()].sort((a, b) => ascending(side.weights[a], side.weights[b]));
  const items = subsetOf({ ...model, values: side.weights, rough: side.rough }, order);
  return {
    ...model,
    ...items,
    groups: Uint32Array.from(order, (k) => model.groups[k]),
    extent: extentOf(items),
    ranges: [{ id, low: side.low, high: side.high }],
    sides: sides.with(s, { weights: values, rough, low, high }).map((each) =>
      sideOver(each, order)
    ),
    // The sizes that the sum implied must now be said.
    sized: model.minSize > 0 || model.maxSize < totalOf(model.uses),
  };
}

/** The sum, the size and the side constraints of a model, all as sides. */
export function rowsOf({ values, rough, ranges, minSize, maxSize, sides }: Model): Side[] {
  const size = {
    weights: values.map(() => 1n),
    rough: rough.map(() => 1),
    low: BigInt(minSize),
    high: BigInt(maxSize),
  };
  return [{ weights: values, rough, ...hullOf(ranges) }, size, ...sides];
}

/** The ranges that a choice is a match of, by exact sums. `chosen` has each item with its uses. */
export function rangesMet(model: Model, chosen: number[]): Range[] {
  const [sum, ...sums] = rowsOf(model).map(({ weights, low, high }) => {
    let sum = 0n;
    for (let at = 0; at < chosen.length; at += 2) {
      sum += multiple(weights[chosen[at]], chosen[at + 1]);
    }
    return low <= sum && sum <= high ? sum : undefined;
  });
  if (sum === undefined || sums.includes(undefined) || model.admitsEmpty && chosen.length === 0) {
    return [];
  }
  return model.ranges.filter(({ low, high }) => low <= sum && sum <= high);
}

/** The least and the greatest size that a match of a model can have in the query. */
export function sizesOf({ domain: { low, high }, flipped, minSize, maxSize }: Model): number[] {
  return flipped
    ? [totalOf(high) - maxSize, totalOf(high) - minSize]
    : [Math.max(totalOf(low) + minSize, 1), totalOf(low) + maxSize];
}
