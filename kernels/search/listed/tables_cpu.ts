// Tries combinations of up to 32 items with three look-ups in tables of partial sums; sieve.ts
// says what the tables hold. Two words, so up to four rows, share the work of each look-up.
import { WordList } from "../words.ts";
import { type Kept, packIds } from "./ids.ts";
import type { Sieve } from "./sieve.ts";
import { type Block, meets, type Quest } from "./task.ts";

/** A row with one target is a line. */
export interface TablesTask extends Block, Quest {
  masks: Uint32Array;
  width: number;
  sieve: Sieve;
}

const SIGN = 1 << 31;
const PART = 2048;
/** Entry `e` of word `w` is at `2 * e + w`. */
const table = new Int32Array(2 * 3 * PART);
const sums = new Int32Array(PART);
/** The most that the high and the low half of each word may be, as signed numbers. */
const limits = new Int32Array(4);

/** Puts one line in the tables, in the high half of a word, or after that in its low half. */
function addLine(task: TablesTask, bits: number, line: number, word: number, low: boolean): void {
  const { offsets, words, wide, sieve: { pack, slack, targets } } = task;
  const [row, t] = [Math.floor(line / (targets.length / 2)), line % (targets.length / 2)];
  const shift = pack === 2 ? 16 : 0;
  const margin = low ? 0 : slack;
  for (let part = 0; part < 3; part++) {
    sums[0] = part > 0 ? 0 : margin - targets[2 * t];
    for (let b = 0; b < bits; b++) {
      const at = offsets[row] + part * bits + b;
      const value = at < offsets[row + 1] ? words[wide ? 2 * at : at] | 0 : 0;
      for (let e = 0, size = 1 << b; e < size; e++) sums[size + e] = sums[e] + value;
    }
    // The sign bits turn unsigned comparisons into signed ones, and keep the low half from borrowing.
    const bias = part > 0 ? 0 : SIGN | (pack === 2 ? 0x8000 : 0);
    let at = 2 * part * PART + word;
    if (low) { for (let e = 0; e < 1 << bits; e++, at += 2) table[at] += sums[e] << 16 >> 16; }
    else for (let e = 0; e < 1 << bits; e++, at += 2) table[at] = (sums[e] << shift) + bias;
  }
  limits[2 * word + Number(low)] = ((targets[2 * t + 1] + 2 * margin + 1 << shift) - 1) ^ SIGN;
}

/** Notes each combination that passes the sieve for some line: its number, above a bit a half. */
function sift(masks: Int32Array, bits: number, passed: Int32Array): number {
  const [part, twice] = [(1 << bits) - 1 & PART - 1, 2 * bits];
  const [high0, low0, high1, low1] = [limits[0], limits[1], limits[2], limits[3]];
  let count = 0;
  for (let c = 0; c < masks.length; c++) {
    const mask = masks[c];
    const a = (mask & part & PART - 1) << 1;
    const b = (mask >>> bits & part & PART - 1) + PART << 1;
    const d = (mask >>> twice & PART - 1) + 2 * PART << 1;
    const x = table[a] + table[b] + table[d] | 0;
    const y = table[a + 1] + table[b + 1] + table[d + 1] | 0;
    if (x <= high0 || x << 16 < low0 || y <= high1 || y << 16 < low1) {
      passed[count++] = c << 4 | +(x <= high0) | +(x << 16 < low0) << 1 | +(y <= high1) << 2 |
        +(y << 16 < low1) << 3;
    }
  }
  return count;
}

function holds({ offsets, words, wide, ends }: TablesTask, line: number, mask: number): boolean {
  const row = Math.floor(line / (ends.length / 4));
  if (32 - Math.clz32(mask) > offsets[row + 1] - offsets[row]) return false;
  let [high, low] = [0, 0];
  for (; mask !== 0; mask &= mask - 1) {
    const at = offsets[row] + 31 - Math.clz32(mask & -mask);
    low += wide ? words[2 * at] : words[at] | 0;
    if (wide) high += words[2 * at + 1] | 0;
  }
  return meets(ends, line % (ends.length / 4), high, low);
}

export function tablesOnCpu(task: TablesTask): Kept | undefined {
  const { sieve: { pack, verify }, list, most } = task;
  const masks = new Int32Array(task.masks.buffer);
  const lines = (task.offsets.length - 1) * task.ends.length / 4;
  const bits = Math.ceil(task.width / 3);
  const passed = new Int32Array(masks.length);
  const ids = new WordList(task.room);
  let count = 0;
  for (let first = 0; first < lines && count < most; first += 2 * pack) {
    limits.fill(SIGN);
    // The last line stands in for those past the end.
    for (let k = 0; k < 2 * pack; k++) {
      addLine(task, bits, Math.min(first + k, lines - 1), Math.floor(k / pack), k % pack === 1);
    }
    const found = sift(masks, bits, passed);
    for (let line = first; line < Math.min(first + 2 * pack, lines); line++) {
      const flag = 1 << (line - first) * (2 / pack);
      for (let k = 0; k < found && count < most; k++) {
        const c = passed[k] >>> 4;
        if ((passed[k] & flag) === 0 || verify && !holds(task, line, masks[c])) continue;
        if (list && !ids.push(line * masks.length + c)) return undefined;
        count++;
      }
    }
  }
  return list ? packIds(ids.words.subarray(0, count)) : { count };
}
