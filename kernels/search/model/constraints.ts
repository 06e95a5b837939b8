// A query's further constraints and its objective, each scaled to integers at its own decimal places.
import { LimitError } from "../../support/errors.ts";
import { joined, option, say } from "../../support/message.ts";
import type { Steps } from "../../support/steps.ts";
import { placed, quote } from "../../support/text.ts";
import { MAX_DIGITS } from "./decimal.ts";
import { ExactRows, isTooWide, type Units } from "./exact_rows.ts";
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
  low: bigint;
  high: bigint;
}

/**
 * What `use` makes of some weights as scaled integers. They are rounded to `decimals` only if they,
 * or the sums that `use` checks, would pass 63 bits. With `decimals`, float noise is always dropped.
 * Errors call them `name`.
 */
function* withWeights<T>(
  given: List | ExactRows,
  name: string,
  decimals: number | undefined,
  use: (weights: ExactRows) => T,
): Steps<T> {
  for (const places of decimals === undefined ? [undefined] : [MAX_DIGITS, decimals]) {
    try {
      return use(
        yield* packing(given instanceof ExactRows ? given : [given], places, false, "weights"),
      );
    } catch (error) {
      if (!isTooWide(error)) throw placed(error, name);
    }
  }
  throw new LimitError(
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
    const { units, places, reach } = yield* withWeights(weights, name, decimals, (packed) => ({
      ...packed,
      reach: reachOf(packed, rules.mostItems(packed.units.length), rules),
    }));
    try {
      const [range = { low: 1n, high: 0n }] = rangesOf(
        yield* boundsOf({ target, decimals: decimals === undefined ? undefined : MAX_DIGITS }),
        places,
        reach,
      );
      linears.push({ name, weights: units, places, low: range.low, high: range.high });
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
  return yield* withWeights(
    given,
    "rank",
    decimals,
    ({ units, places }) => ({ weights: units, places, sign }),
  );
}
