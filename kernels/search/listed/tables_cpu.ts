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
/** The tables of bits 0 to 9, 10 to 19 and 20 to 31. Entry `e` of word `w` is at `2 * e + w`. */
const tables = new Int32Array(2 * (1024 + 1024 + 4096));
/** The most that the high and the low half of each word may be, as signed numbers. */
const limits = new Int32Array(4);
/** The packed values of a word's lines, and after them what its sums start from. */
const values = new Int32Array(32 + 1);
const START = values.length - 1;
/** The most that the low halves of all those carry into, or borrow from, the high half. */
const CARRIES = 18;

/** Adds one line to `values`, in the high half of a word or in its low half. */
function addLine(task: TablesTask, line: number, word: number, low: boolean): void {
  const { offsets, words, wide, width, sieve: { pack, carries, targets } } = task;
  const row = Math.floor(line / (targets.length / 2));
  const t = line % (targets.length / 2);
  const shift = pack === 2 ? 16 : 0;
  const margin = carries && !low ? CARRIES : 0;
  const back = low ? 16 : 0;
  for (let k = 0, at = offsets[row]; k < width && at < offsets[row + 1]; k++, at++) {
    values[k] += words[wide ? 2 * at : at] << shift >> back;
  }
  values[START] += margin - targets[2 * t] << shift >> back;
  limits[2 * word + Number(low)] = ((targets[2 * t + 1] + 2 * margin + 1 << shift) - 1) ^ SIGN;
}

function buildTables(width: number, word: number): void {
  const table = tables;
  for (let part = 0; part < 3; part++) {
    const first = 2048 * part + word;
    table[first] = part > 0 ? 0 : values[START];
    for (let b = 0; b < Math.min(part < 2 ? 10 : 12, width - 10 * part); b++) {
      const value = values[10 * part + b], half = 2 << b;
      for (let at = first; at < first + half; at += 2) table[at + half] = table[at] + value;
    }
  }
}

/**
 * Notes each combination that passes the sieve for some line: its number, above a bit for each half.
 * Literal shifts and local names make this loop twice as fast.
 */
function sift(masks: Int32Array, passed: Int32Array): number {
  const table = tables, length = masks.length;
  const high0 = limits[0], low0 = limits[1], high1 = limits[2], low1 = limits[3];
  let count = 0;
  for (let c = 0; c < length; c++) {
    const mask = masks[c];
    const a = mask << 1 & 2046, b = (mask >> 9 & 2046) + 2048, d = (mask >> 19 & 8190) + 4096;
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

/** Writes the ids of one line's matches to `picked`, and returns how many there are. */
function pickLine(
  task: TablesTask,
  passed: Int32Array,
  found: number,
  line: number,
  bit: number,
  picked: Uint32Array,
): number {
  const { masks, sieve: { verify } } = task;
  const first = line * masks.length;
  let kept = 0;
  for (let k = 0; k < found; k++) {
    picked[kept] = first + (passed[k] >>> 4);
    kept += passed[k] >>> bit & 1;
  }
  if (!verify) return kept;
  let held = 0;
  for (let k = 0; k < kept; k++) {
    if (holds(task, line, masks[picked[k] - first] | 0)) picked[held++] = picked[k];
  }
  return held;
}

export function tablesOnCpu(task: TablesTask): Kept | undefined {
  const { sieve: { pack }, list, most } = task;
  const masks = new Int32Array(task.masks.buffer);
  const lines = (task.offsets.length - 1) * task.ends.length / 4;
  const passed = new Int32Array(masks.length);
  const picked = new Uint32Array(masks.length);
  const ids = new WordList(task.room);
  let count = 0;
  for (let first = 0; first < lines && count < most; first += 2 * pack) {
    limits.fill(SIGN);
    for (let word = 0; word < 2; word++) {
      // The sign bits make unsigned comparisons signed ones, and keep the low half from borrowing.
      values.fill(0).fill(SIGN | (pack === 2 ? 0x8000 : 0), START);
      for (let half = 0; half < pack; half++) {
        // The last line stands in for those past the end.
        addLine(task, Math.min(first + word * pack + half, lines - 1), word, half === 1);
      }
      buildTables(task.width, word);
    }
    const found = sift(masks, passed);
    for (let line = first; line < Math.min(first + 2 * pack, lines) && count < most; line++) {
      const kept = pickLine(task, passed, found, line, (line - first) * (2 / pack), picked);
      const taken = Math.min(kept, most - count);
      count += taken;
      if (list && !ids.append(picked.subarray(0, taken))) return undefined;
    }
  }
  return list ? packIds(ids.words.subarray(0, count)) : { count };
}
