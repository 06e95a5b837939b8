// A query's further constraints and its objective, each scaled to integers at its own decimal places.
import { LimitError } from "../../support/errors.ts";
import { joined, option, say } from "../../support/message.ts";
import type { Steps } from "../../support/steps.ts";
import { placed, quote } from "../../support/text.ts";
import { MAX_DIGITS } from "./decimal.ts";
import { ExactRows, isTooWide, SUM_LIMIT, tooWide, type Units } from "./exact_rows.ts";
import { packing } from "./pack_rows.ts";
import { reachOf } from "./reach.ts";
import type { Rules } from "./rules.ts";
import { boundsOf, rangesOf } from "./targets.ts";
import type { List, Query } from "./types.ts";

/** Bounds on a weighted sum. The weights go by position in a row. */
export interface Linear {
  /** What errors call it. */
  name: string;
  weights: Units;
  places: number;
  /** Whether a weight or a sum may pass 63 bits. */
  wide: boolean;
  low: bigint;
  high: bigint;
}

/**
 * Some weights as scaled integers, with a bound on their sums by `reach`. They are rounded to `decimals`
 * only if either would pass 63 bits. With `decimals`, float noise is always dropped. Errors call them `name`.
 */
function* weightsOf(
  given: List | ExactRows,
  name: string,
  decimals: number | undefined,
  reach: (weights: ExactRows) => bigint = () => 0n,
): Steps<Pick<Linear, "name" | "weights" | "places" | "wide"> & { reach: bigint }> {
  for (let places = decimals === undefined ? undefined : MAX_DIGITS;; places = decimals) {
    try {
      const packed = yield* packing(
        given instanceof ExactRows ? given : [given],
        places,
        false,
        "weights",
      );
      const most = reach(packed), wide = most >= SUM_LIMIT || Array.isArray(packed.units);
      if (wide && packed.places > 0) throw tooWide("A sum", packed.places);
      return { name, weights: packed.units, places: packed.places, wide, reach: most };
    } catch (error) {
      if (!isTooWide(error)) throw placed(error, name);
      if (places === decimals) throw weightsTooWide(name);
    }
  }
}

/** The error for weights whose sums pass 63 bits, in a search that cannot take those. */
export function weightsTooWide(name: string): LimitError {
  return new LimitError(
    joined(
      `${name}: a sum of its weights would pass 63 bits. `,
      say`Round them to fewer places with ${option("decimals")}, or use a larger unit.`,
    ),
  );
}

/** The constraints of a checked query. One that nothing can meet has `low` above `high`. */
export function* constraintsOf(
  { constraints = [], decimals }: Query,
  rules: Rules,
): Steps<Linear[]> {
  const linears: Linear[] = [];
  for (const [c, { weights, target, name: given }] of constraints.entries()) {
    const name = given === undefined ? `constraints[${c}]` : `The constraint ${quote(given)}`;
    const { reach, ...linear } = yield* weightsOf(
      weights,
      name,
      decimals,
      (packed) => reachOf(packed, rules.mostItems(packed.units.length), rules),
    );
    try {
      const [range = { low: 1n, high: 0n }] = rangesOf(
        yield* boundsOf({ target, decimals: decimals === undefined ? undefined : MAX_DIGITS }),
        linear.places,
        reach,
      );
      linears.push({ ...linear, low: range.low, high: range.high });
    } catch (error) {
      throw placed(error, name);
    }
    yield;
  }
  return linears;
}

/** Whether the items at some indices meet a constraint. Indices past its weights meet none. */
export function meetsLinear({ weights, low, high }: Linear, indices: Uint32Array): boolean {
  if (indices[indices.length - 1] >= weights.length) return false;
  let sum;
  if (weights instanceof Int32Array) sum = indices.reduce((sum, k) => sum + weights[k], 0);
  else sum = indices.reduce((sum, k) => sum + weights[k], 0n);
  return low <= sum && sum <= high;
}

/** A weighted sum to make least, or with the sign -1 greatest. The weights go by position in a row. */
export interface Objective {
  weights: Units;
  places: number;
  sign: 1n | -1n;
}

/** The objective of a checked query, if it ranks by weights. */
export function* objectiveOf({ rank, decimals }: Query): Steps<Objective | undefined> {
  if (typeof rank !== "object") return undefined;
  const [given, sign] = "maximize" in rank
    ? [rank.maximize, -1n] as const
    : [rank.minimize, 1n] as const;
  const { weights, places, wide } = yield* weightsOf(given, "rank", decimals);
  if (wide) throw weightsTooWide("rank");
  return { weights, places, sign };
}
