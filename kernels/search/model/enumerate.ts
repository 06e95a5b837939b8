import { WordList } from "../../support/words.ts";
import { Combinations, MAX_LENGTH, MAX_REPEATS } from "./combinations.ts";
import type { Rules } from "./rules.ts";

/** The most indices in an enumerated table. */
const MAX_INDICES = 2 ** 25;

interface Room {
  /** The uses that each item has beyond those required. */
  free: Float64Array;
  /** The fewest and the most of them in a combination. */
  least: number;
  most: number;
}

function roomOf(length: number, rules: Rules): Room {
  let required = 0;
  const free = new Float64Array(length);
  for (let k = 0; k < length; k++) {
    required += rules.minUses(k);
    free[k] = rules.maxUses(k) - rules.minUses(k);
  }
  return {
    free,
    least: Math.max(0, rules.minSize - required),
    most: rules.mostItems(length) - required,
  };
}

/** How many combinations of `length` items keep to the rules; Infinity if it is far too many. */
function countCombinations(length: number, rules: Rules): number {
  const { free, least, most } = roomOf(length, rules);
  const total = free.reduce((sum, uses) => sum + uses, 0);
  // Choosing what to leave out gives the same number, and may need a much shorter table.
  const [low, high] = total - least < most ? [total - most, total - least] : [least, most];
  if (high < low || high < 0) return 0;
  if (high * length > 2 ** 22) return Infinity;
  let [ways, next] = [new Float64Array(high + 1).fill(1, 0, 1), new Float64Array(high + 1)];
  for (const uses of free) {
    for (let size = 0, window = 0; size <= high; size++) {
      next[size] = window += ways[size] - (size > uses ? ways[size - uses - 1] : 0);
      if (window >= 2 ** 52) return Infinity;
    }
    [ways, next] = [next, ways];
  }
  return ways.subarray(Math.max(low, 0)).reduce((sum, count) => sum + count, 0);
}

/** What a table of combinations holds: how many, their most items, and the most uses of one. */
export interface Extent {
  count: number;
  size: number;
  repeats: number;
}

/** The extent of the table that {@link enumerate} would make, unless it cannot make one. */
export function enumerable(length: number, rules: Rules): Extent | undefined {
  const [count, size] = [countCombinations(length, rules), rules.mostItems(length)];
  const repeats = Math.min(size, rules.mostUses);
  const fits = count * size <= MAX_INDICES && size <= MAX_LENGTH && repeats <= MAX_REPEATS;
  return count === 0 || fits && !rules.distinct ? { count, size, repeats } : undefined;
}

/** Every combination of `length` items that keeps to the rules, in the order of their index lists. */
export function enumerate(length: number, rules: Rules): Combinations {
  // From each item on: the most uses, the fewest, and the first item that is required.
  const [spare, due, stop] = [0, 0, length].map((end) => new Float64Array(length + 1).fill(end));
  for (let k = length - 1; k >= 0; k--) {
    spare[k] = spare[k + 1] + rules.maxUses(k);
    due[k] = due[k + 1] + rules.minUses(k);
    stop[k] = rules.minUses(k) > 0 ? k : stop[k + 1];
  }
  const [offsets, indices] = [new WordList(), new WordList()];
  offsets.push(0);
  // A depth-first walk, in which `runs[d]` counts the uses so far of the item `path[d]`.
  const [path, runs]: number[][] = [[], []];
  for (let next = 0;;) {
    const [last = -1, run = 0] = [path.at(-1), runs.at(-1)];
    const owed = last >= 0 && run < rules.minUses(last);
    const uses = next === last ? run : 0;
    const open = next < length && next <= (owed ? last : stop[last + 1]) &&
      path.length + spare[next] - uses >= rules.minSize;
    if (!open) {
      if (path.length === 0) break;
      runs.pop();
      next = path.pop()! + 1;
      continue;
    }
    const left = Math.max(0, rules.minUses(next) - uses - 1) + due[next + 1];
    if (uses >= rules.maxUses(next) || path.length + 1 + left > rules.maxSize) {
      next = path.length < rules.maxSize ? next + 1 : length;
      continue;
    }
    path.push(next);
    runs.push(uses + 1);
    if (left > 0 || path.length < rules.minSize) continue;
    indices.reserve(path.length);
    for (const index of path) indices.words[indices.length++] = index;
    offsets.push(indices.length);
  }
  return new Combinations({ offsets: offsets.finish(), indices: indices.finish() });
}
