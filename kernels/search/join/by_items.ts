// Any sizes: the items are dealt into four tables.
import type { Goal } from "../batch.ts";
import { extentOf, type Items } from "../items.ts";
import { hullOf } from "../targets.ts";
import { bitsOf } from "../ways.ts";
import { wholeOf } from "./box.ts";
import { ENTRY_WORK, expectedMatches, PAIR_WORK, type Strategy } from "./estimate.ts";
import { partOf, type Tables, tablesOf } from "./part.ts";
import { type Entries, entriesOf } from "./quarter.ts";

/** The most entries in a table when all items are in the tables, and its bits when some are not. */
const MAX_ENTRIES = 2 ** 21;
export const TABLE_BITS = 16;
/** A range of more sizes than this is filtered, unless that would drop most of what is joined. */
const FOLDED_SIZES = 4;

/** Deals items to the lightest table while it stays within `bits`. Ranges weigh on the third. */
export function deal({ uses, ranges }: Items, order: number[], bits: number): number[][] {
  const hands: number[][] = [[], [], [], []];
  const loads = [0, 0, Math.log2(ranges.length), 0];
  for (const item of order) {
    const q = [1, 3, 0, 2].reduce((a, b) => loads[b] < loads[a] ? b : a);
    const load = loads[q] + Math.log2(uses[item] + 1);
    if (load > (loads[q] === 0 ? Math.max(bits, TABLE_BITS) : bits)) continue;
    hands[q].push(item);
    loads[q] = load;
  }
  return hands.map((hand) => hand.sort((a, b) => a - b));
}

export function shouldFold(items: Items, goal: Goal): boolean {
  const { sized, minSize, maxSize, uses, ranges } = items;
  const sizes = maxSize - minSize + 1;
  if (!sized || sizes * ranges.length > 2 ** 20) return false;
  const middle = uses.reduce((a, b) => a + b, 0) / 2;
  const typical = minSize <= middle && middle <= maxSize;
  return sizes <= FOLDED_SIZES || !typical ||
    !goal.list && expectedMatches(items) > 2 ** (bitsOf(uses) / 2);
}

/** The tables of four hands: null if they can hold no match, undefined if one is over `budget`. */
export function build(
  items: Items,
  hands: number[][],
  budget: number,
  fold: boolean,
): Tables | null | undefined {
  const { values, uses, maxSize } = items;
  const room = hullOf(items.ranges).high - extentOf(values, uses)[0];
  const entries: Entries[] = [];
  for (const members of hands) {
    const [min] = extentOf(members.map((k) => values[k]), members.map((k) => uses[k]));
    const table = entriesOf(items, { members, minSize: 0, maxSize, maxSum: room + min }, budget);
    if (!table) return undefined;
    entries.push(table);
  }
  return tablesOf(entries, fold) ?? null;
}

/** The join of all the items at once, if its tables take less than about `work` to build. */
export function byAllItems(items: Items, goal: Goal, work: number): Strategy | undefined {
  const { values, uses } = items;
  const heaviest = [...values.keys()].sort((a, b) => uses[b] - uses[a]);
  const budget = Math.min(MAX_ENTRIES, Math.max(work / ENTRY_WORK / 8, 2 ** 12));
  const tables = build(items, deal(items, heaviest, Infinity), budget, shouldFold(items, goal));
  if (tables === undefined) return undefined;
  const part = tables ? partOf(items, tables, []) : undefined;
  const { left = 0, right = 0 } = (part && wholeOf(part)) ?? {};
  const entries = tables?.quarters.reduce((sum, { keys }) => sum + keys.length, 0) ?? 0;
  // The right pairs of a wide range are met again by each window of left ones.
  const wide = part
    ? Number(part.ranges[0].high - part.ranges[0].low) / Number(tables!.span + 1n)
    : 0;
  const pairs = left + right * (1 + wide * left / 2 ** 20);
  const share = goal.limit < Infinity
    ? Math.min(1, 4 * (goal.limit + 1) / expectedMatches(items))
    : 1;
  return {
    work: ENTRY_WORK * entries + PAIR_WORK * pairs * share,
    pairs: left + right,
    starts: 1,
    method: `meets in the middle of ${values.length} items`,
    parts: () => [[part, 1]],
  };
}
