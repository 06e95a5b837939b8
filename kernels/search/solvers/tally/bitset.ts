// The tally with a bit for each count: which sums the items can make, so that a walk over them
// need never enter a dead end. Bounds cannot tell that where amounts repeat or are round, since most
// sums between the extremes are then missing.
import type { Steps } from "../../../support/steps.ts";
import { lowestBit } from "../../../support/words.ts";
import { least, most } from "../../../support/bigints.ts";
import { bitsOf } from "../../model/estimate.ts";
import type { Knapsack, Model } from "../../model/model.ts";
import { hullOf } from "../../model/targets.ts";

/** Words to work through between pauses. */
const WORDS_A_PAUSE = 2 ** 16;
/** A word of bits, and for each of its sums the items that it takes. */
const WORD_BYTES = 4 + 32 * 4;

/** A table of sums from `first` on, with a row for each size, or one row if sizes are left out. */
export interface Shape {
  first: number;
  words: number;
  rows: number;
  bytes: number;
  /** The words that filling it goes through. */
  passes: number;
}

/** The table that tells most within `bytes`, if any fits. */
export function shapeOf(
  { values, uses, ranges, sized, maxSize, extent }: Model,
  bytes: number,
): Shape | undefined {
  const hull = hullOf(ranges);
  const min = most(extent[0], BigInt(maxSize) * least(values[0] ?? 0n, 0n));
  const max = least(extent[1], BigInt(maxSize) * most(values.at(-1) ?? 0n, 0n));
  // Any part of a match has a sum from `first` to `last`.
  const [first, last] = [
    least(most(min, hull.low - max), 0n),
    most(least(max, hull.high - min), 0n),
  ];
  const words = Math.floor(Number(last - first) / 32) + 1;
  const rows = [sized ? maxSize + 1 : 1, 1].find((rows) => WORD_BYTES * rows * words <= bytes);
  const steps = bitsOf(uses);
  if (!rows) return undefined;
  return {
    first: Number(first),
    words,
    rows,
    bytes: WORD_BYTES * rows * words,
    passes: rows * words * (steps + 32),
  };
}

/** The sums that the items can make, and for each how many of the first items it takes. */
export class SumBitset {
  /** A bit for each sum, between two words that stay zero. */
  readonly #bits: Int32Array[];
  /** One more than that many; 0 for a sum that cannot be made. */
  readonly #stages: Uint32Array[];

  constructor(private readonly shape: Shape) {
    const { rows, words, first } = shape;
    this.#bits = Array.from({ length: rows }, () => new Int32Array(words + 2));
    this.#stages = Array.from({ length: rows }, () => new Uint32Array(32 * words));
    const zero = -first;
    this.#bits[0][1 + (zero >>> 5)] = 1 << zero;
    this.#stages[0][zero] = 1;
  }

  /** Adds the items in turn. */
  *fill({ rough, uses }: Knapsack): Steps<this> {
    const { rows, words } = this.shape;
    let sincePause = 0;
    for (let item = 0; item < rough.length; item++) {
      // Lots of 1, 2, 4 and so on, and what is left, add up to every number of uses.
      for (let lot = 1, left = uses[item]; left > 0; left -= lot, lot = Math.min(2 * lot, left)) {
        const [shift, climb] = [rough[item] * lot, rows > 1 ? lot : 0];
        for (let row = rows - 1; row >= climb && Math.abs(shift) < 32 * words; row--) {
          this.#add(row, row - climb, shift, item + 2);
          if ((sincePause += words) > WORDS_A_PAUSE) yield void (sincePause = 0);
        }
      }
    }
    return this;
  }

  /** Adds to one row the sums of another, or of itself, plus `shift`. */
  #add(row: number, source: number, shift: number, stage: number): void {
    const into = this.#bits[row], from = this.#bits[source], stages = this.#stages[row];
    const back = shift >> 5, by = shift & 31, { words } = this.shape;
    const [lowest, highest] = [Math.max(1, 1 + back), Math.min(words, words + back + 1)];
    // Against the shift, so that each word is read before it changes.
    const step = shift > 0 ? -1 : 1;
    for (let w = shift > 0 ? highest : lowest, n = highest - lowest; n >= 0; w += step, n--) {
      let fresh = (from[w - back] << by | from[w - back - 1] >>> 1 >>> 31 - by) & ~into[w];
      if (fresh === 0) continue;
      into[w] |= fresh;
      for (; fresh !== 0; fresh &= fresh - 1) {
        stages[32 * (w - 1) + lowestBit(fresh)] = stage;
      }
    }
  }

  /** Whether the first `items` can make a sum from `low` to `high` with `fewest` to `utmost` uses. */
  has(items: number, low: number, high: number, fewest: number, utmost: number): boolean {
    const { rows, words, first } = this.shape;
    const start = Math.max(low - first, 0), end = Math.min(high - first + 1, 32 * words);
    for (let row = rows > 1 ? Math.max(fewest, 0) : 0; row <= Math.min(utmost, rows - 1); row++) {
      const stages = this.#stages[row];
      for (let at = start; at < end; at++) {
        if (stages[at] > 0 && stages[at] <= items + 1) return true;
      }
    }
    return false;
  }
}
