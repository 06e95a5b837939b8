import { WORD, wordsOf } from "../../../support/words.ts";
import type { Range } from "../../model/targets.ts";

/** Rows, or the arrays of an `AcrossRows`, as plain data that can go to a worker or a GPU. */
export interface PlainRows {
  offsets: Uint32Array;
  /** One word for each value, or if `wide` two. */
  words: Uint32Array;
  wide: boolean;
}

/** The fields of every listed task. Its candidates are numbered by row, target and combination. */
export interface TaskBase {
  /** The low and the high end of each target, as pairs of words. */
  ends: Uint32Array;
  /** Whether to list the matches, or only count them. */
  list: boolean;
  /** The task may stop at so many matches. */
  most: number;
  /** The most matches that fit in memory. */
  room: number;
}

export function endsOf(ranges: Range[]): Uint32Array {
  return wordsOf(new BigInt64Array(ranges.flatMap(({ low, high }) => [low, high])));
}

/** Whether `high * 2^32 + low` meets target `t`. Rounding cannot change the sign of a difference. */
export function meets(ends: Uint32Array, t: number, high: number, low: number): boolean {
  return (high - (ends[4 * t + 1] | 0)) * WORD + (low - ends[4 * t]) >= 0 &&
    (high - (ends[4 * t + 3] | 0)) * WORD + (low - ends[4 * t + 2]) <= 0;
}

/** Combinations in a tile of the GPU. Candidates are numbered as if each line had whole strips. */
export const STRIP = 2 ** 12;
