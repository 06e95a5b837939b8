// The order of matches: by row, then target, then place in `combinations` or else index list.
import { sortedOrder } from "../../support/radix_sort.ts";
import { finish } from "../../support/steps.ts";
import { wordsOf } from "../../support/words.ts";
import { ascending } from "./decimal.ts";
import type { Units } from "./exact_rows.ts";
import type { Match } from "./types.ts";

type Placed = Pick<Match, "row" | "target" | "combination" | "indices">;

export function compareMatches(a: Placed, b: Placed): number {
  const first = (a.row ?? 0) - (b.row ?? 0) || (a.target ?? 0) - (b.target ?? 0) ||
    (a.combination ?? 0) - (b.combination ?? 0);
  if (first !== 0) return first;
  const at = a.indices.findIndex((index, k) => index !== b.indices[k]);
  return at >= 0 && at < b.indices.length
    ? a.indices[at] - b.indices[at]
    : a.indices.length - b.indices.length;
}

/** The positions of some integers from least to greatest; those of equal ones stay in order. */
export function ascendingOrder(units: Units): Uint32Array {
  if (Array.isArray(units)) {
    return Uint32Array.from(units.keys()).sort((a, b) => ascending(units[a], units[b]) || a - b);
  }
  const words = wordsOf(units).slice(), width = units instanceof Int32Array ? 1 : 2;
  for (let k = width - 1; k < words.length; k += width) words[k] ^= 2 ** 31;
  return finish(sortedOrder(words, width));
}
