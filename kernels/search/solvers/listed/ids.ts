// The matches of a listed batch are ascending 32-bit candidate numbers, held in 16 bits each, or
// where they are dense, as a bit for every candidate. These are the array and bitmap containers of
// a Roaring bitmap, with one kind for a whole batch.
import { bitCount, countUpTo, lowestBit } from "../../../support/words.ts";

export const BUCKET = 2 ** 16;
/** The words of a bitmap that share one entry of its rank index, `starts`. */
const RUN = 16;

interface Lows {
  count: number;
  /** The low half of each id. */
  lows: Uint16Array;
  /** For each high half, the position of the first id that has it or a higher one. */
  starts: Uint32Array;
}

interface Bitmap {
  /** Only the first `count` set bits are ids. */
  count: number;
  /** A word for each 32 candidates, the first in its lowest bit. */
  bits: Int32Array;
  /** For each run of words, how many ids come before it. */
  starts: Uint32Array;
}

export type PackedIds = Lows | Bitmap;

/** What an engine found: ids if they were wanted, and otherwise only their number. */
export type Kept = PackedIds | { count: number };

export function packIds(ids: Uint32Array): Kept {
  const buckets = ids.length === 0 ? 0 : (ids[ids.length - 1] >>> 16) + 1;
  const starts = new Uint32Array(buckets).map((_, high) => countUpTo(ids, high * BUCKET - 1));
  return { count: ids.length, lows: new Uint16Array(ids), starts };
}

function asLows(bits: Int32Array, count: number): Lows {
  const lows = new Uint16Array(count + 32);
  const starts: number[] = [];
  for (let at = 0, w = 0; at < count; w++) {
    while (bits[w] === 0) w++;
    while (starts.length * (BUCKET / 32) <= w) starts.push(at);
    let word = bits[w];
    const first = w << 5, end = at + bitCount(word);
    // Writes four ids a turn, to save mispredicted branches. The surplus is overwritten later.
    for (; word !== 0; at += 4) {
      lows[at] = first + lowestBit(word);
      lows[at + 1] = first + lowestBit(word &= word - 1);
      lows[at + 2] = first + lowestBit(word &= word - 1);
      lows[at + 3] = first + lowestBit(word &= word - 1);
      word &= word - 1;
    }
    at = end;
  }
  return { count, lows: lows.subarray(0, count), starts: new Uint32Array(starts) };
}

function asBitmap(bits: Int32Array, count: number): Bitmap {
  const starts = new Uint32Array(Math.ceil(bits.length / RUN));
  for (let run = 1, before = 0; run < starts.length; run++) {
    for (let w = RUN * (run - 1); w < RUN * run; w++) before += bitCount(bits[w]);
    starts[run] = before;
  }
  return { count, bits, starts };
}

/** The positions of the first `count` set bits, in whichever encoding is smaller. */
export function packBits(bits: Int32Array, count: number): Kept {
  return 2 * count > bits.byteLength * (1 + 1 / RUN) ? asBitmap(bits, count) : asLows(bits, count);
}

export function bytesOfIds(ids: PackedIds): number {
  return ("bits" in ids ? ids.bits : ids.lows).byteLength + ids.starts.byteLength;
}

function nextBit(bits: Int32Array, from: number): number {
  let w = from >>> 5, word = bits[w] & -1 << from;
  while (word === 0) word = bits[++w];
  return 32 * w + lowestBit(word);
}

/** The id at a position. Passing the id `before` it saves a binary search. */
export function idAt(ids: PackedIds, position: number, before?: number): number {
  if (before !== undefined && "bits" in ids) return nextBit(ids.bits, before + 1);
  let part = before === undefined ? countUpTo(ids.starts, position) - 1 : before >>> 16;
  while (part + 1 < ids.starts.length && ids.starts[part + 1] <= position) part++;
  if (!("bits" in ids)) return part * BUCKET + ids.lows[position];
  let w = part * RUN, skip = position - ids.starts[part];
  for (let held; (held = bitCount(ids.bits[w])) <= skip && w < ids.bits.length; w++) skip -= held;
  let word = ids.bits[w];
  for (; skip > 0; skip--) word &= word - 1;
  return 32 * w + lowestBit(word);
}
