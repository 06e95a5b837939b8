// Tries combinations of up to 32 items with four look-ups in tables of partial sums. It sets a bit
// for each match, and so knows their number before it allocates their ids.
import { bitCount, lowestBit } from "../../../support/words.ts";
import { type Kept, packBits } from "./ids.ts";
import { type Sifter, sifter, STRIP } from "./sift.ts";
import { meets, type PlainRows, type TaskBase } from "./task.ts";

/** A row with one target is a line. */
export interface TablesTask extends PlainRows, TaskBase {
  masks: Uint32Array;
  width: number;
  /** Whether every sum fits 32 bits. If not, the tables only reject most non-matches. */
  narrow: boolean;
  /** Whether every sum fits 16 bits. */
  small: boolean;
  /** Whether some rows are widthFits than `width`. */
  ragged: boolean;
}

/** If over one candidate in so many passes the 16-bit test, 32-bit tables beat verifying each. */
const PASS_ONE_IN = 256;

/** Loads a line into a lane, biased so that its target's low end is the least signed integer. */
function loadLine(task: TablesTask, line: number, work: Sifter, lane: number): void {
  const { offsets, words, wide, width, ends } = task;
  const { precision, lines, bases, bounds, items } = work;
  const row = Math.floor(line / (ends.length / 4)), t = line % (ends.length / 4);
  const low = ends[4 * t], high = ends[4 * t + 2], least = -1 << precision - 1;
  const widthFits = (ends[4 * t + 3] - ends[4 * t + 1] - Number(high < low) | 0) === 0;
  bases[lane] = least - low;
  bounds[lane] = Math.min(least + ((widthFits ? high - low : -1) >>> 0), ~least);
  const first = offsets[row], length = Math.min(width, offsets[row + 1] - first);
  for (let k = 0; k < 32; k++) {
    items[k * lines + lane] = k < length ? words[wide ? 2 * (first + k) : first + k] : 0;
  }
}

function matchesExactly(
  { offsets, words, wide, ends }: TablesTask,
  line: number,
  mask: number,
): boolean {
  const row = Math.floor(line / (ends.length / 4));
  if (32 - Math.clz32(mask) > offsets[row + 1] - offsets[row]) return false;
  let high = 0, low = 0;
  for (; mask !== 0; mask &= mask - 1) {
    const at = offsets[row] + lowestBit(mask);
    low += wide ? words[2 * at] : words[at] | 0;
    if (wide) high += words[2 * at + 1] | 0;
  }
  return meets(ends, line % (ends.length / 4), high, low);
}

/** Clears the false positives among a line's `count` set bits. Bit 0 is for mask `start`. */
function verify(
  task: TablesTask,
  line: number,
  start: number,
  bits: Int32Array,
  count: number,
): number {
  let kept = 0;
  for (let w = 0; count > 0; w++) {
    while (bits[w] === 0) w++;
    for (let left = bits[w]; left !== 0; left &= left - 1, count--) {
      if (matchesExactly(task, line, task.masks[start + 32 * w + lowestBit(left)] | 0)) kept++;
      else bits[w] ^= left & -left;
    }
  }
  return kept;
}

/**
 * Counts the matches of the lines from `first` to `end`, and sets them in `bits`. Returns
 * undefined if 16-bit tables pass too many candidates to verify.
 */
function markLines(
  task: TablesTask,
  work: Sifter,
  first: number,
  end: number,
  bits?: Int32Array,
): number | undefined {
  const { masks } = task, { counts } = work;
  const stride = Math.ceil(masks.length / 32), truncated = work.precision === 16 && !task.small;
  const exact = task.narrow && !task.ragged && !truncated;
  for (let line = first; line < end; line++) loadLine(task, line, work, line - first);
  work.build();
  let count = 0, allowance = (end - first) * masks.length / PASS_ONE_IN;
  for (let start = 0; start < masks.length; start += STRIP) {
    const length = Math.min(STRIP, masks.length - start), words = length + 31 >> 5;
    work.masks.set(masks.subarray(start, start + length));
    work.sift(words);
    for (let line = first, lane = 0; line < end; line++, lane += work.precision / 16) {
      if (counts[lane] === 0) continue;
      const passed = work.passed.subarray(lane * STRIP / 32, lane * STRIP / 32 + words);
      const stale = passed[words - 1] & ~(-1 >>> 32 * words - length);
      passed[words - 1] ^= stale;
      let found = counts[lane] - bitCount(stale);
      if (truncated && (allowance -= found) < 0) return undefined;
      if (!exact) found = verify(task, line, start, passed, found);
      if (found > 0) bits?.set(passed, line * stride + (start >> 5));
      count += found;
    }
  }
  return count;
}

/** Candidates are numbered as if each line had whole words of 32. */
export function tablesOnCpu(task: TablesTask & { module: WebAssembly.Module }): Kept | undefined {
  const { masks, list, most, room, module } = task;
  const lines = (task.offsets.length - 1) * task.ends.length / 4;
  const bits = list ? new Int32Array(lines * Math.ceil(masks.length / 32)) : undefined;
  let count = 0;
  for (let first = 0, work = sifter(module, 16); first < lines && count < most;) {
    const end = Math.min(first + work.lines, lines);
    const found = markLines(task, work, first, end, bits);
    // The bits that the 16-bit pass has set are true matches, so they need no clearing.
    if (found === undefined) work = sifter(module, 32);
    else [first, count] = [end, Math.min(count + found, most)];
  }
  if (!bits) return { count };
  // A bitmap may take as much as `room` ids of 16 bits would.
  return Math.min(count, bits.byteLength / 2) > room ? undefined : packBits(bits, count);
}
