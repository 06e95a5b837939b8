// Joins the left pairs (a, b) of one window, sorted, with the right pairs (c, d) of each target.
import { WORD, WordList } from "../words.ts";
import { BucketSort } from "./bucket_sort.ts";
import { countPairs, eachSpan } from "./pairs.ts";

/** The widest window whose sums, counted from its low end, are exact as doubles. */
export const CPU_SPAN = 2n ** 52n;
/** A batch that has to look at more joined pairs than this is split, to keep it short. */
const MAX_CANDIDATES = 2 ** 27;

/** Sums, windows and targets are as in pairs.ts. */
export interface JoinTask {
  /** The four tables: a, b, c and d. */
  sums: Uint32Array[];
  /** The window of the left pairs. */
  window: Uint32Array;
  /** The targets, and for each the window of the right pairs that can meet it. */
  ends: Uint32Array;
  rights: Uint32Array;
  /** Present if a sum that meets a target is not enough: the tags of quarter.ts, and the sizes. */
  filter?: { tags: Uint32Array[]; minSize: number; maxSize: number };
  list: boolean;
  most: number;
  room: number;
}

/** Each match is four words: a, b, `target * entries in c + c`, and d. */
export interface Joined {
  count: bigint;
  tuples: Uint32Array;
}

/** Whether entry `k` may come after a combination whose last slot is `last`. */
function follows(last: number, tags: Uint32Array, k: number): boolean {
  const first = tags[4 * k + 1];
  return first === 0 || (tags[4 * k + 3] === 1 ? last + 1 === first : last < first);
}

function admits(
  { tags, minSize, maxSize }: NonNullable<JoinTask["filter"]>,
  entries: number[],
): boolean {
  let [size, last] = [0, 0];
  for (let q = 0; q < 4; q++) {
    if (!follows(last, tags[q], entries[q])) return false;
    size += tags[q][4 * entries[q]];
    last = Math.max(last, tags[q][4 * entries[q] + 2]);
  }
  return size >= minSize && size <= maxSize;
}

function sortedLeft(
  { sums: [as, bs], window, filter }: JoinTask,
): { sorted: BucketSort; pairs: Uint32Array } {
  const keys = new Float64Array(countPairs(window, as, bs));
  const pairs = new Uint32Array(2 * keys.length);
  let count = 0;
  eachSpan(window, as, bs, (_, a, start, end) => {
    const high = as[2 * a + 1] - window[1], low = as[2 * a] - window[0];
    const last = filter ? filter.tags[0][4 * a + 2] : 0;
    let at = count;
    for (let b = start; b < end; b++) {
      if (last > 0 && !follows(last, filter!.tags[1], b)) continue;
      keys[at] = (high + bs[2 * b + 1]) * WORD + (low + bs[2 * b]);
      pairs[2 * at] = a;
      pairs[2 * at++ + 1] = b;
    }
    count = at;
  });
  const span = (window[3] - window[1]) * WORD + (window[2] - window[0]);
  return { sorted: new BucketSort(keys.subarray(0, count), span), pairs };
}

export function joinOnCpu(task: JoinTask): Joined | undefined {
  const { sums: [, , cs, ds], window, ends, rights, filter, list, most } = task;
  const { sorted, pairs } = sortedLeft(task);
  const tuples = new WordList(4 * task.room);
  let [count, candidates, full] = [0, 0, false];

  const take = (start: number, end: number, t: number, c: number, d: number): void => {
    if (!list && !filter) return void (count += end - start);
    for (let k = start; k < end && count < most && !full; k++) {
      const a = pairs[2 * sorted.order[k]], b = pairs[2 * sorted.order[k] + 1];
      full = ++candidates > MAX_CANDIDATES;
      if (filter && !admits(filter, [a, b, c, d])) continue;
      count++;
      full ||= list &&
        !(tuples.push(a) && tuples.push(b) && tuples.push(t * cs.length / 2 + c) && tuples.push(d));
    }
  };
  eachSpan(rights, cs, ds, (t, c, start, end) => {
    if (full || count >= most) return;
    // The left sums that are wanted, counted from the window's low end, before d is taken off.
    const high = window[1] + cs[2 * c + 1], low = window[0] + cs[2 * c];
    const fromHigh = ends[4 * t + 1] - high, fromLow = ends[4 * t] - low;
    const toHigh = ends[4 * t + 3] - high, toLow = ends[4 * t + 2] - low;
    const last = filter ? filter.tags[2][4 * c + 2] : 0;
    for (let d = start; d < end; d++) {
      if (last > 0 && !follows(last, filter!.tags[3], d)) continue;
      const from = (fromHigh - ds[2 * d + 1]) * WORD + (fromLow - ds[2 * d]);
      const to = (toHigh - ds[2 * d + 1]) * WORD + (toLow - ds[2 * d]);
      if (sorted.mayHold(from, to)) take(sorted.upTo(from - 1), sorted.upTo(to), t, c, d);
    }
  });
  return full ? undefined : { count: BigInt(count), tuples: tuples.finish() };
}
