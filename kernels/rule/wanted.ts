// What a batch is asked for, and what it gives. Workers import this too.
import type { HostArray } from "../runtime/element.ts";

/** What matches are chosen by: the rule's score, a random key for a sample, or their usual order. */
export type Order = "score" | "random" | "place";

/** Plain data, since it goes to workers. */
export type Wanted =
  /** The number of matches, in all or in each row. */
  | { kind: "count" | "counts" }
  /** The first `size` matches, with their scores if the order is by score. */
  | { kind: "first"; size: number; order: Order }
  /** At least the `size` of least cost, among all rows or in each. Only those below `bound` are needed. */
  | { kind: "best" | "each"; size: number; order: Order; seed: number; bound?: number };

export interface Finding {
  count: bigint;
  /** In the usual order: a column for each of the rule's, and then the scores if they were wanted. */
  matches?: HostArray[];
  /** Of `each`: whether a match has been left out. */
  cut?: boolean;
  /** Of `counts`: the count of every `step`-th row from `first`. */
  counts?: { first: number; step: number; each: Uint32Array };
}

/** The finaliser of MurmurHash3. */
export function mixed(word: number): number {
  word = Math.imul(word ^ word >>> 16, 0x85ebca6b);
  word = Math.imul(word ^ word >>> 13, 0xc2b2ae35);
  return (word ^ word >>> 16) >>> 0;
}

/** The two words that a seed starts {@link randomKey} with. */
export function saltOf(seed: number): [number, number] {
  const low = mixed(seed + 0x9e3779b9);
  return [low, mixed(low ^ seed / 2 ** 32 ^ 0x7f4a7c15)];
}

/** A random integer of 53 bits for a match, from its row and the words of its variant. order.wgsl.ts has the same. */
export function randomKey(
  [low, high]: [number, number],
  row: number,
  variant: Iterable<number>,
): number {
  high = mixed(high + (low = mixed(low ^ row)));
  for (const word of variant) high = mixed(high + (low = mixed(low ^ word) ^ high));
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
