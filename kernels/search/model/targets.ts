import { check } from "../../support/check.ts";
import { InputError } from "../../support/errors.ts";
import { option, say } from "../../support/message.ts";
import type { Steps } from "../../support/steps.ts";
import { placed } from "../../support/text.ts";
import { least, most } from "../../support/bigints.ts";
import {
  abs,
  addDecimals,
  type Amount,
  type Decimal,
  rescale,
  toDecimal,
  withoutNoise,
} from "./decimal.ts";
import { targetSchema } from "./query.ts";
import type { Query } from "./types.ts";

/** A target as exact, inclusive bounds. `id` is its position in `targets`. */
export interface Bounds {
  id: number;
  min?: Decimal;
  max?: Decimal;
}

/** A target as inclusive bounds on a sum of scaled integers. */
export interface Range {
  id: number;
  low: bigint;
  high: bigint;
}

/** A target that is no wider than this is decided by the low 16 bits of nearly every sum. */
export const NARROW_TARGET = 64n;

function read(amount: Amount, key: string, { decimals }: Query): Decimal {
  try {
    return toDecimal(withoutNoise(amount, decimals));
  } catch (error) {
    throw placed(error, option(key));
  }
}

function readMargin(query: Query, key: "tolerance" | "ppm"): Decimal {
  const margin = read(query[key] ?? 0, key, query);
  if (margin.units >= 0n) return margin;
  throw new InputError(say`${option(key)} is ${query[key]!}. It widens both sides: drop the sign.`);
}

/** The targets of a query, widened by its tolerance and ppm. */
export function* boundsOf(query: Query): Steps<Bounds[]> {
  const [tolerance, ppm] = [readMargin(query, "tolerance"), readMargin(query, "ppm")];
  const places = query.decimals;
  const side = (amount: Amount | undefined, key: string): Decimal | undefined => {
    if (amount === undefined) return undefined;
    const exact = read(amount, key, query);
    return exact.places > places!
      ? { units: rescale(exact, places!, "nearest"), places: places! }
      : exact;
  };
  const widened = (bound: Decimal, sign: 1n | -1n): Decimal => {
    const share = { units: abs(bound.units) * ppm.units, places: bound.places + ppm.places + 6 };
    return addDecimals(bound, ppm.units === 0n ? tolerance : addDecimals(share, tolerance), sign);
  };
  const bounds: Bounds[] = [];
  for (const target of Array.from(query.targets ?? [query.target ?? {}])) {
    if (query.targets) check(targetSchema, target, `query: targets.${bounds.length}`);
    const range = typeof target === "object";
    const min = range ? side(target.min, "min") : side(target, "target");
    const max = range ? side(target.max, "max") : min;
    if (range && min && max && addDecimals(max, min, -1n).units < 0n) {
      throw new InputError(
        `The target's min ${target.min} is above its max ${target.max}. Swap them.`,
      );
    }
    const id = bounds.length;
    if (
      bounds.push({ id, min: min && widened(min, -1n), max: max && widened(max, 1n) }) % 256 === 0
    ) yield;
  }
  return bounds;
}

/** The ranges that some sum from `low` to `high` can meet, cut down to those sums, less `shift`. */
export function clampRanges(
  ranges: Range[],
  low: bigint,
  high: bigint,
  shift: bigint = 0n,
): Range[] {
  return ranges
    .map((range) => ({
      id: range.id,
      low: most(range.low - shift, low),
      high: least(range.high - shift, high),
    }))
    .filter((range) => range.low <= range.high);
}

/** The bounds as ranges at `places`, rounded inward, for sums no larger in size than `reach`. */
export function rangesOf(bounds: Bounds[], places: number, reach: bigint): Range[] {
  const ranges = bounds.map(({ id, min, max }) => ({
    id,
    low: min ? rescale(min, places, "up") : -reach,
    high: max ? rescale(max, places, "down") : reach,
  }));
  return clampRanges(ranges, -reach, reach);
}

/** The least range that holds all of the given ones, of which there must be one. */
export function hullOf(ranges: Range[]): Omit<Range, "id"> {
  return {
    low: ranges.reduce((low, range) => least(low, range.low), ranges[0].low),
    high: ranges.reduce((high, range) => most(high, range.high), ranges[0].high),
  };
}

/** How far `sum` lies past the bounds: negative below them, zero within. */
export function differenceOf(sum: Decimal, { min, max }: Bounds): Decimal {
  const below = min && addDecimals(sum, min, -1n);
  if (below && below.units < 0n) return below;
  const above = max && addDecimals(sum, max, -1n);
  return above && above.units > 0n ? above : { units: 0n, places: 0 };
}
