// Estimates of how many combinations there are. They choose among algorithms, and never change an
// answer. The method is the saddle-point approximation: tilt the odds of using each item until the
// mean sum and size lie within bounds, and treat what is left as a normal distribution.
import { type Knapsack, type Model, pivoted, type Side, totalOf } from "./model.ts";
import { hullOf, type Range } from "./targets.ts";

/** The natural logarithm of the number of ways to choose `k` of `n`. */
export function logChoose(n: number, k: number): number {
  let log = k < 0 || k > n ? -Infinity : 0;
  for (let j = 0; j < Math.min(k, n - k); j++) log += Math.log((n - j) / (j + 1));
  return log;
}

/** The bits that it takes to say how often each item is used, from 0 to its `uses`. */
export function bitsOf(uses: Float64Array): number {
  let bits = 0;
  for (let k = 0; k < uses.length; k++) bits += uses[k] === 1 ? 1 : Math.log2(uses[k] + 1);
  return bits;
}

/** Items of about one value, and how many there are of them. */
interface Bin {
  value: number;
  uses: number;
  copies: number;
}

/** The log of the tilted number of combinations, and the moments of their sum and size. */
interface Moments {
  log: number;
  sum: number;
  size: number;
  sumVariance: number;
  sizeVariance: number;
  covariance: number;
}

type Items = Pick<Knapsack, "rough" | "uses">;
type Interval = readonly [low: number, high: number];

/** The most steps of a search for a tilt. */
const ROUNDS = 32;

/** The log of a count that is taken for none, and of the largest whose products fit a double. */
const [NONE, MANY] = [-20, 600];

const binned = new WeakMap<Float64Array, Bin[]>();

/** A few hundred bins at most, which are finest at the two ends, where the extreme sums come from. */
function binsOf({ rough, uses }: Items): Bin[] {
  if (binned.has(rough)) return binned.get(rough)!;
  const bins: Bin[] = [];
  for (let start = 0, copies; start < rough.length; start += copies) {
    copies = Math.max(1, Math.min(start, rough.length - start) >> 3);
    const mean = (all: Float64Array): number =>
      totalOf(all.subarray(start, start + copies)) / copies;
    bins.push({ value: mean(rough), uses: mean(uses), copies });
  }
  binned.set(rough, bins);
  return bins;
}

/** The moments when each use of a value `v` has the odds `exp(perSum * v + perUse)`. */
function momentsOf(bins: Bin[], perSum: number, perUse: number): Moments {
  const all = { log: 0, sum: 0, size: 0, sumVariance: 0, sizeVariance: 0, covariance: 0 };
  for (const { value, uses, copies } of bins) {
    const tilt = perSum * value + perUse, steep = Math.abs(tilt), ways = uses + 1;
    let variance = uses * (uses + 2) / 12, mean = uses / 2 - steep * variance;
    let log = Math.log(ways) - steep * uses / 2;
    if (ways * steep > 1e-3) {
      // The uses follow a geometric distribution that is cut off.
      const one = 1 / Math.expm1(steep), whole = 1 / Math.expm1(ways * steep);
      log = Math.log((1 + one) / (1 + whole));
      mean = one - ways * whole;
      variance = Math.max(0, one * (1 + one) - ways * ways * whole * (1 + whole));
    }
    if (tilt > 0) [log, mean] = [log + tilt * uses, uses - mean];
    all.log += copies * log;
    all.sum += copies * mean * value;
    all.size += copies * mean;
    all.sumVariance += copies * variance * value * value;
    all.sizeVariance += copies * variance;
    all.covariance += copies * variance * value;
  }
  return all;
}

/**
 * The least tilt that brings a mean within bounds, by Newton's method within a bracket, and the bound
 * that it meets. The first step is at most `stride`.
 */
function tiltInto(
  [low, high]: Interval,
  stride: number,
  measure: (tilt: number) => [mean: number, variance: number],
): [tilt: number, bound: number] {
  let [mean, variance] = measure(0);
  const bound = Math.min(Math.max(mean, low), high);
  let [tilt, below, above] = [0, -Infinity, Infinity];
  for (
    let round = 0;
    round < ROUNDS && Math.abs(mean - bound) > 0.05 * Math.sqrt(variance) + 0.01;
    round++
  ) {
    [below, above] = mean < bound ? [tilt, above] : [below, tilt];
    tilt += Math.sign(bound - mean) *
      Math.min(Math.abs(bound - mean) / variance, 4 * Math.abs(tilt) + stride);
    if (!(below < tilt && tilt < above) && isFinite(below + above)) tilt = (below + above) / 2;
    [mean, variance] = measure(tilt);
  }
  return [tilt, bound];
}

/** The log of the share of a tilted normal distribution that counts, within some bounds. */
function logShare([low, high]: Interval, tilt: number, variance: number): number {
  const width = high - low + 1, steep = Math.abs(tilt);
  const counted = steep * width < 1e-6 ? width : Math.expm1(-steep * width) / Math.expm1(-steep);
  return Math.min(0, Math.log(counted / Math.sqrt(2 * Math.PI * variance)) || 0);
}

/** About how many combinations of some items have a sum and a size within the given bounds. */
export function estimateCount(
  items: Items,
  sums: Interval,
  sizes: Interval = [0, Infinity],
): number {
  const bins = binsOf(items);
  const largest = Math.max(1, -bins[0]?.value || 0, bins.at(-1)?.value ?? 0);
  // Every tilt gives an upper bound. Once one is far below 1, there is no need to look for the best.
  let at!: Moments, bound = Infinity, perSum = 0, sizeVariance = 0;
  const term = (tilt: number, [low, high]: Interval): number =>
    tilt && tilt * (tilt > 0 ? low : high);
  const [perUse] = tiltInto(sizes, 4, (perUse) => {
    [perSum] = tiltInto(sums, (8 + Math.abs(perUse)) / largest, (perSum) => {
      at = momentsOf(bins, perSum, perUse);
      bound = Math.min(bound, at.log - term(perSum, sums) - term(perUse, sizes));
      return bound < NONE ? [NaN, NaN] : [at.sum, at.sumVariance];
    });
    const explained = perSum !== 0 || sums[0] === sums[1] ? at.covariance ** 2 / at.sumVariance : 0;
    sizeVariance = Math.max(0, at.sizeVariance - (explained || 0));
    return bound < NONE ? [NaN, NaN] : [at.size, sizeVariance];
  });
  const log = bound + logShare(sums, perSum, at.sumVariance) +
    logShare(sizes, perUse, sizeVariance);
  return Math.exp(Math.min(log, MANY)) || 0;
}

/** The number of sums in some ranges. */
export function widthOf(ranges: Range[]): number {
  return ranges.reduce((width, { low, high }) => width + Number(high - low) + 1, 0);
}

/** About how many combinations meet the ranges and the sizes, whatever the side constraints. */
export function expectedCandidates(knapsack: Knapsack, sizes?: Interval): number {
  const { ranges, sized, minSize, maxSize } = knapsack;
  const hull = hullOf(ranges);
  const [low, high] = [Number(hull.low), Number(hull.high)];
  const count = estimateCount(
    knapsack,
    [low, high],
    sizes ?? (sized ? [minSize, maxSize] : undefined),
  );
  return count * widthOf(ranges) / (high - low + 1);
}

/** About what share of the combinations meet a side constraint whose bounds lie near its mean. */
export function selectivityOf(
  { uses, minSize, maxSize }: Knapsack,
  { rough, low, high }: Side,
): number {
  const slots = totalOf(uses), density = Math.min(Math.max(0.5, minSize / slots), maxSize / slots);
  let variance = 0;
  for (let k = 0; k < rough.length; k++) variance += rough[k] ** 2 * uses[k] * (uses[k] + 2) / 3;
  return Math.min(
    1,
    (Number(high - low) + 1) / Math.sqrt(2 * Math.PI * density * (1 - density) * variance),
  );
}

/** About what share of the combinations meet all of some side constraints. */
export function jointSelectivity(knapsack: Knapsack, sides: Side[] = knapsack.sides): number {
  return sides.reduce((share, side) => share * selectivityOf(knapsack, side), 1);
}

/** About how many matches there are. */
export function expectedMatches(knapsack: Knapsack): number {
  return knapsack.count ?? (expectedCandidates(knapsack) * jointSelectivity(knapsack) || 0);
}

/** Solvers are steered by the sum, so a side constraint that is far more selective takes its place. */
export function mostSelectiveFirst(model: Model): Model {
  const { values, rough, ranges, sides } = model;
  if (sides.length === 0 || ranges.length > 1) return model;
  const shares = sides.map((side) => selectivityOf(model, side));
  const least = shares.reduce((a, b) => Math.min(a, b));
  const own = selectivityOf(model, { weights: values, rough, ...ranges[0] });
  return 16 * least < own ? pivoted(model, shares.indexOf(least)) : model;
}
