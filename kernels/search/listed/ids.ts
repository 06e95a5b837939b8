// The matches of a listed batch are ascending 32-bit candidate numbers, held in 16 bits each.
import { countUpTo } from "../words.ts";

export const BUCKET = 2 ** 16;

export interface PackedIds {
  /** The low half of each id. */
  lows: Uint16Array;
  /** For each high half, the position of the first id that has it or a higher one. */
  starts: Uint32Array;
}

/** What an engine found: ids if they were wanted, and then `count` is their number. */
export interface Kept extends Partial<PackedIds> {
  count: number;
}

export function packIds(ids: Uint32Array): Kept {
  const buckets = ids.length === 0 ? 0 : (ids[ids.length - 1] >>> 16) + 1;
  const starts = new Uint32Array(buckets).map((_, high) => countUpTo(ids, high * BUCKET - 1));
  return { count: ids.length, lows: new Uint16Array(ids), starts };
}

export function idAt({ lows, starts }: PackedIds, position: number): number {
  return (countUpTo(starts, position) - 1) * BUCKET + lows[position];
}
