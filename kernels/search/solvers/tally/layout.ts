// How a model lies in a tally's table, which has a row for each size and a cell in it for each sum.
import { least } from "../../../support/bigints.ts";
import { abs } from "../../model/decimal.ts";
import { extentOf, extentOfSide, type Model } from "../../model/model.ts";
import { clampRanges, type Range } from "../../model/targets.ts";

/** The most ranges that side constraints may make, and the most windows in all. */
const MAX_RANGES = 2 ** 16;
const MAX_WINDOWS = 2 ** 22;

/** Cells of one row whose combinations meet target `id`. */
export interface Window {
  id: number;
  size: number;
  low: number;
  high: number;
  /** Whether the empty set is among them, which is no match. */
  holdsEmpty: boolean;
}

export interface Layout {
  model: Model;
  sizes: number;
  sums: number;
  /** A use of item `k` moves up `climb` rows, and along by `shifts[k]` cells. */
  climb: 0 | 1;
  shifts: number[];
  /** Whether the table counts the uses of an item that are left out. That makes it positive. */
  mirrored: boolean[];
  windows: Window[];
}

/** The values and ranges with each side constraint as a further digit of the sum. */
function packed(model: Model): { values: bigint[]; ranges: Range[] } | undefined {
  let { values, ranges, extent } = model;
  for (const { weights, low, high } of model.sides) {
    if (ranges.length * Number(high - low + 1n) > MAX_RANGES) return undefined;
    const radix = extent[1] - extent[0] + 1n;
    const lifts = Array.from(
      { length: Number(high - low) + 1 },
      (_, k) => radix * (low + BigInt(k)),
    );
    ranges = ranges.flatMap((range) =>
      lifts.map((lift) => ({ ...range, low: range.low + lift, high: range.high + lift }))
    );
    values = values.map((value, k) => value + radix * weights[k]);
    const [min, max] = extentOfSide({ weights }, model.uses);
    extent = [extent[0] + radix * min, extent[1] + radix * max];
  }
  return { values, ranges };
}

function layoutOf(model: Model, values: bigint[], ranges: Range[], sized: boolean): Layout {
  const { uses, minSize, maxSize, admitsEmpty } = model;
  // With a row for each size, the least value can be taken off them all.
  const lift = sized ? values.reduce((a, b) => least(a, b), values[0] ?? 0n) : 0n;
  const shifts = values.map((value) => abs(value - lift));
  const [[bottom], [, top]] = [extentOf({ values, uses }), extentOf({ values: shifts, uses })];
  const windows: Window[] = [];
  for (let size = sized ? minSize : 0; size <= (sized ? maxSize : 0); size++) {
    const origin = sized ? lift * BigInt(size) : bottom;
    for (const { id, low, high } of clampRanges(ranges, 0n, top, origin)) {
      const holdsEmpty = admitsEmpty && size === 0 && low <= -origin && -origin <= high;
      windows.push({ id, size, low: Number(low), high: Number(high), holdsEmpty });
    }
  }
  return {
    model,
    sizes: sized ? maxSize + 1 : 1,
    sums: windows.reduce((sums, { high }) => Math.max(sums, high + 1), 1),
    climb: sized ? 1 : 0,
    shifts: shifts.map(Number),
    mirrored: values.map((value) => value < lift),
    windows,
  };
}

/** The smallest table of a model. Values that lie close together favour one by size, needed or not. */
export function smallestLayout(model: Model): Layout | undefined {
  const { values, ranges } = packed(model) ?? {};
  if (!values || !ranges) return undefined;
  const plain = model.sized ? undefined : layoutOf(model, values, ranges, false);
  if ((model.maxSize + 1) * ranges.length > MAX_WINDOWS) return plain;
  const bySize = layoutOf(model, values, ranges, true);
  return plain && plain.sums <= bySize.sizes * bySize.sums ? plain : bySize;
}

/** Whether the uses of an item change neither row nor cell, so that they only multiply a count. */
export function isFree({ climb, shifts }: Layout, item: number): boolean {
  return climb === 0 && shifts[item] === 0;
}
