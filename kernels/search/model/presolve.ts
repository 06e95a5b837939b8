// Presolve: lets the bounds decide all that they can, divides out a common factor, and chooses what
// to leave out where that is shorter. It works in doubles, and allows for their rounding.
import type { Objective } from "./constraints.ts";
import { abs, ascending } from "./decimal.ts";
import { SUM_LIMIT, type Units } from "./exact_rows.ts";
import {
  type Domain,
  extentOf,
  extentOfSide,
  type Model,
  multiple,
  rangesIn,
  type Row,
  type Side,
  slackOf,
  totalOf,
} from "./model.ts";
import { ascendingOrder } from "./order.ts";
import type { Problem } from "./problem.ts";
import { hullOf, type Range } from "./targets.ts";

/** Each round of tightening may enable another, but the first few do nearly all of the good. */
const ROUNDS = 4;

/** Row `index` of a problem, with all that its rules allow. */
export function domainOf(problem: Problem, index: number, targets: Range[]): [Row, Domain] {
  const { rules, rules: { minSize, maxSize } } = problem;
  const { offsets, units: all } = problem.rows.held!;
  const units = all.slice(offsets[index], offsets[index + 1]);
  const positions = ascendingOrder(units);
  const weighted = [problem.constraints, problem.objective ?? []].flat();
  const columns = [units, ...weighted.map(({ weights }) => weights)];
  const compare = (a: number, b: number): number => {
    for (const column of columns) {
      if (column[a] !== column[b]) return ascending(column[a], column[b]);
    }
    return 0;
  };
  if (rules.distinct && columns.length > 1) positions.sort(compare);
  const starts = new Uint32Array(units.length + 1);
  const [low, high] = [new Float64Array(units.length), new Float64Array(units.length)];
  let groups = 0;
  for (let at = 0; at < positions.length; at++) {
    const position = positions[at];
    if (!rules.distinct || at === 0 || compare(position, positions[at - 1]) !== 0) groups++;
    starts[groups] = at + 1;
    low[groups - 1] += rules.minUses(position);
    high[groups - 1] += rules.maxUses(position);
  }
  return [
    { problem, index, units, positions, starts: starts.subarray(0, groups + 1) },
    { low: low.subarray(0, groups), high: high.subarray(0, groups), minSize, maxSize, targets },
  ];
}

/** The least and the greatest weighted sum of a domain, and how far rounding may have moved them. */
function activityOf(
  weights: Float64Array,
  { low, high }: Domain,
): [min: number, max: number, slack: number] {
  let [min, max, total] = [0, 0, 0];
  for (let g = 0; g < weights.length; g++) {
    const weight = weights[g];
    min += weight * (weight > 0 ? low[g] : high[g]);
    max += weight * (weight > 0 ? high[g] : low[g]);
    total += Math.abs(weight) * high[g];
  }
  return [min, max, slackOf(total, weights.length)];
}

/** Narrows the uses to those that can keep a weighted sum within bounds. Says if any are left. */
function propagate(weights: Float64Array, [least, most]: number[], domain: Domain): boolean {
  const { low, high } = domain;
  const [min, max, slack] = activityOf(weights, domain);
  const [rise, fall] = [most - min + slack, max - least + slack];
  // Sums past the range of doubles decide nothing.
  if (!Number.isFinite(rise + fall)) return true;
  if (rise < 0 || fall < 0) return false;
  for (let g = 0, room = Math.min(rise, fall); g < weights.length; g++) {
    const size = Math.abs(weights[g]), fewest = low[g], utmost = high[g];
    if (size * (utmost - fewest) <= room) continue;
    high[g] = Math.min(utmost, fewest + Math.floor((weights[g] > 0 ? rise : fall) / size));
    low[g] = Math.max(fewest, utmost - Math.floor((weights[g] > 0 ? fall : rise) / size));
    if (low[g] > high[g]) return false;
  }
  return true;
}

/** The greatest sum of `sign` times the ascending values, over `minSize` to `maxSize` open uses. */
function bestSum(
  values: Float64Array,
  { low, high }: Domain,
  sign: number,
  [minSize, maxSize]: number[],
): number {
  let [sum, size] = [0, 0];
  for (let k = 0; k < values.length; k++) {
    const g = sign > 0 ? values.length - 1 - k : k;
    const room = (sign * values[g] > 0 ? maxSize : minSize) - size;
    if (room <= 0) break;
    const times = Math.min(high[g] - low[g], room);
    sum += sign * values[g] * times;
    size += times;
  }
  return sum;
}

/** Drops each item that misses the targets whichever other items, within the sizes, go with it. */
function dropOutliers(values: Float64Array, [least, most]: number[], domain: Domain): void {
  const { low, high, minSize, maxSize } = domain;
  let base = 0;
  for (let g = 0; g < values.length; g++) base += values[g] * low[g];
  const others = [minSize, maxSize].map((size) => size - totalOf(low) - 1);
  const [, , slack] = activityOf(values, domain);
  if (!Number.isFinite(slack + least + most)) return;
  const lowest = least - base - bestSum(values, domain, 1, others) - slack;
  const highest = most - base + bestSum(values, domain, -1, others) + slack;
  for (let g = 0; g < values.length; g++) {
    if (values[g] < lowest || values[g] > highest) high[g] = low[g];
  }
}

/** A column of a row, such as its values, for each of its groups. */
function byGroup(column: Units, { positions, starts }: Row): Float64Array {
  const numbers = new Float64Array(starts.length - 1);
  for (let g = 0; g < numbers.length; g++) numbers[g] = Number(column[positions[starts[g]]]);
  return numbers;
}

/** Narrows a domain to what its targets, sizes and constraints allow. Says if anything is left. */
function tighten(row: Row, values: Float64Array, domain: Domain): boolean {
  const others = row.problem.constraints.map(({ weights, low, high }) =>
    [byGroup(weights, row), [low, high].map(Number)] as const
  );
  const hull = hullOf(domain.targets);
  const sums = [Number(hull.low), Number(hull.high)];
  const ones = new Float64Array(values.length).fill(1);
  for (let round = 0, before = Infinity; round < ROUNDS; round++) {
    const spare = totalOf(domain.high) - totalOf(domain.low);
    if (spare >= before) break;
    before = spare;
    if (!propagate(ones, [domain.minSize, domain.maxSize], domain)) return false;
    if (!propagate(values, sums, domain)) return false;
    if (!others.every(([weights, bounds]) => propagate(weights, bounds, domain))) return false;
    dropOutliers(values, sums, domain);
  }
  return true;
}

/** The sizes at which the least sum of `sign` times the ascending values is at most `bound`. */
function sizesWithin(
  values: Float64Array,
  uses: Float64Array,
  sign: number,
  bound: number,
): [number, number] {
  let [sum, size, first] = [0, 0, bound >= 0 ? 0 : Infinity];
  for (let at = 0; at < values.length; at++) {
    const k = sign > 0 ? at : values.length - 1 - at, value = sign * values[k];
    const next = sum + value * uses[k];
    if (sum > bound && next <= bound) first = size + Math.ceil((sum - bound) / -value);
    if (sum <= bound && next > bound) return [first, size + Math.floor((bound - sum) / value)];
    sum = next;
    size += uses[k];
  }
  return [first, size];
}

export function gcd(a: bigint, b: bigint): bigint {
  while (b !== 0n) [a, b] = [b, a % b];
  return abs(a);
}

/** A column over the open groups, less their common factor, with what the decided uses add to it. */
function openPart(
  column: Units,
  { positions, starts }: Row,
  { low, high }: Domain,
  length: number,
): Pick<Model, "values" | "rough" | "shift" | "step"> {
  const [values, rough] = [new Array<bigint>(length), new Float64Array(length)];
  let [shift, step] = [0n, 0n];
  for (let g = 0, k = 0; g < low.length; g++) {
    if (high[g] === 0) continue;
    const unit = column[positions[starts[g]]], value = BigInt(unit);
    if (low[g] > 0) shift += multiple(value, low[g]);
    if (low[g] === high[g]) continue;
    if (step !== 1n) step = gcd(value, step);
    rough[k] = Number(unit), values[k++] = value;
  }
  for (let k = 0; k < length && step > 1n; k++) rough[k] = Number(values[k] /= step);
  return { values, rough, shift, step: step || 1n };
}

/** The constraints of a row over its open groups, less those that always hold; undefined if one cannot. */
function sidesOf(row: Row, domain: Domain, uses: Float64Array): Side[] | undefined {
  const sides: Side[] = [];
  for (const { weights, low, high } of row.problem.constraints) {
    const open = openPart(weights, row, domain, uses.length);
    const extent = extentOf({ values: open.values, uses });
    const [range] = rangesIn(open, extent, [{ id: 0, low, high }]);
    if (!range) return undefined;
    if (range.low === extent[0] && range.high === extent[1]) continue;
    sides.push({ weights: open.values, rough: open.rough, low: range.low, high: range.high });
  }
  return sides;
}

/** The equivalent model in which the choice is of the uses to leave out. */
function flip(model: Model): Model {
  const { uses, extent, minSize, maxSize, shift, step } = model, slots = totalOf(uses);
  const mirrored = <T extends { low: bigint; high: bigint }>(
    bounds: T,
    [min, max]: bigint[],
  ): T => (
    { ...bounds, low: min + max - bounds.high, high: min + max - bounds.low }
  );
  return {
    ...model,
    ranges: model.ranges.map((range) => mirrored(range, extent)),
    sides: model.sides.map((side) => mirrored(side, extentOfSide(side, uses))),
    minSize: slots - maxSize,
    maxSize: slots - minSize,
    shift: shift + step * (extent[0] + extent[1]),
    step: -step,
    flipped: true,
  };
}

/** The model of a row within a domain, which it narrows; undefined if nothing there can match. */
function reduce(row: Row, domain: Domain): Model | undefined {
  const { low, high, targets } = domain;
  if (targets.length === 0 || !tighten(row, byGroup(row.units, row), domain)) return undefined;

  let length = 0;
  for (let g = 0; g < low.length; g++) length += Number(low[g] < high[g]);
  const [groups, uses] = [new Uint32Array(length), new Float64Array(length)];
  for (let g = 0, k = 0; g < low.length; g++) {
    if (low[g] < high[g]) groups[k] = g, uses[k++] = high[g] - low[g];
  }
  const open = openPart(row.units, row, domain, length), { values, rough } = open;
  const extent = extentOf({ values, uses });
  const ranges = rangesIn(open, extent, targets), sides = sidesOf(row, domain, uses);
  if (ranges.length === 0 || !sides) return undefined;

  const hull = hullOf(ranges);
  const slack = slackOf(Number(extent[1] - extent[0]), values.length);
  const under = sizesWithin(rough, uses, 1, Number(hull.high) + slack);
  const over = sizesWithin(rough, uses, -1, slack - Number(hull.low));
  const [decided, slots] = [totalOf(low), totalOf(uses)];
  const reachable = slack < Infinity
    ? [Math.max(under[0], over[0]), Math.min(under[1], over[1])]
    : [Number(hull.low > 0n || hull.high < 0n), slots];
  const wide = row.problem.wide &&
    [extent, ...sides.map((side) => extentOfSide(side, uses))].some(([min, max]) =>
      max - min >= SUM_LIMIT
    );
  const admitsEmpty = decided === 0 && domain.minSize === 1 && reachable[0] === 0 &&
    sides.every((side) => side.low <= 0n && side.high >= 0n);
  const minSize = admitsEmpty ? 0 : Math.max(reachable[0], domain.minSize - decided);
  const maxSize = Math.min(reachable[1], domain.maxSize - decided);
  if (minSize > maxSize) return undefined;
  const sized = minSize > reachable[0] || maxSize < reachable[1];
  const model = {
    ...open,
    row,
    domain,
    groups,
    uses,
    extent,
    ranges,
    sides,
    minSize,
    maxSize,
    sized,
    admitsEmpty,
    flipped: false,
    wide,
    // A wide sum is seldom met by chance.
    ...wide && { count: 0 },
  };
  return slots - minSize >= maxSize ? model : flip(model);
}

/** The model of one row of a problem, or undefined if nothing in it can meet the `targets`. */
export function presolve(problem: Problem, row: number, targets: Range[]): Model | undefined {
  return reduce(...domainOf(problem, row, targets));
}

/** What is left of a model once some `items` have the uses that are given for their places there. */
export function withFixed(
  model: Model,
  items: number[],
  uses: Map<number, number>,
): Model | undefined {
  const { row, domain, groups, flipped } = model;
  const [low, high] = [domain.low.slice(), domain.high.slice()];
  items.forEach((item, place) => {
    const g = groups[item], times = uses.get(place) ?? 0;
    low[g] = high[g] = flipped ? high[g] - times : low[g] + times;
  });
  return reduce(row, { ...domain, low, high });
}

/** The cost of a match over a model's items: `shift` plus the weights of its uses. By default, its size. */
export function costsOf(
  { row, domain, uses, flipped }: Model,
  { weights, sign }: Pick<Objective, "weights" | "sign"> = {
    weights: new Int32Array(row.units.length).fill(1),
    sign: 1n,
  },
): { weights: bigint[]; shift: bigint } {
  const { values, shift, step } = openPart(weights, row, domain, uses.length);
  const [min, max] = extentOf({ values, uses });
  return {
    weights: values.map((value) => (flipped ? -sign : sign) * step * value),
    shift: sign * (flipped ? shift + step * (min + max) : shift),
  };
}
