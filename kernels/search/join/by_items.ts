// Any sizes. The items are dealt into four tables; those that do not fit are chosen outside them.
import type { Goal } from "../batch.ts";
import { extentOf, type Items } from "../items.ts";
import { logChoose } from "../listed/enumerate.ts";
import { hullOf } from "../targets.ts";
import { wholeOf } from "./box.ts";
import { bitsOf, ENTRY_WORK, expectedMatches, PAIR_WORK, type Strategy } from "./estimate.ts";
import { outerChoices } from "./outer.ts";
import { type Part, partOf, type Tables, tablesOf } from "./part.ts";
import { type Entries, entriesOf } from "./quarter.ts";

/** The most entries in a table when all items are in the tables, and its bits when some are not. */
const MAX_ENTRIES = 2 ** 21;
const TABLE_BITS = 16;
/** A range of more sizes than this is filtered, unless that would drop most of what is joined. */
const FOLDED_SIZES = 4;

/** Deals items to the lightest table while it stays within `bits`. Ranges weigh on the third. */
function deal({ uses, ranges }: Items, order: number[], bits: number): number[][] {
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

function shouldFold(items: Items, goal: Goal): boolean {
  const { sized, minSize, maxSize, uses, ranges } = items;
  const sizes = maxSize - minSize + 1;
  if (!sized || sizes * ranges.length > 2 ** 20) return false;
  const middle = uses.reduce((a, b) => a + b, 0) / 2;
  const typical = minSize <= middle && middle <= maxSize;
  return sizes <= FOLDED_SIZES || !typical ||
    !goal.list && expectedMatches(items) > 2 ** (bitsOf(uses) / 2);
}

/** The tables of four hands: null if they can hold no match, undefined if one is over `budget`. */
function build(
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

/** The order in which any first few items are spread evenly over the values. */
function spread(count: number): number[] {
  return Array.from({ length: count }, (_, k) => k).sort((a, b) =>
    a * Math.SQRT2 % 1 - b * Math.SQRT2 % 1
  );
}

/** A join for each choice of the items that do not fit tables of `tableBits`. It always exists. */
export function bySomeItems(items: Items, goal: Goal, tableBits: number = TABLE_BITS): Strategy {
  const { values, uses, ranges, sized, maxSize } = items;
  const total = bitsOf(uses);
  // Where matches abound, tables that hold a few more than `limit` of them are enough.
  const abound = goal.limit < Infinity && expectedMatches(items) > 4 * (goal.limit + 1);
  const largest = Math.max(-Number(values[0] ?? 0n), Number(values.at(-1) ?? 0n), 1);
  const needed = Math.log2(8 * largest / Number(ranges[0].high - ranges[0].low + 1n) + 1) +
    Math.log2(goal.limit + 1) + (sized ? 6 : 3);
  const hands = deal(
    items,
    spread(values.length),
    abound ? Math.min(Math.max(Math.ceil(needed / 4), 6), tableBits) : tableBits,
  );
  const inner = hands.flat();
  const others = values.length - inner.length;
  const bits = bitsOf(inner.map((k) => uses[k]));
  const held = sized && 2 * maxSize < inner.length
    ? logChoose(inner.length, maxSize) / Math.LN2 + 3
    : bits;
  const choices = 2 **
    Math.min(total - bits, maxSize * Math.log2(others + 1));
  const joins = abound ? Math.min(choices, 2 ** Math.max(0, needed - held)) : choices;
  const pairs = 2 * 2 ** ((bits + Math.log2(ranges.length)) / 2);
  return {
    work: ENTRY_WORK * 4 * 2 ** (bits / 4) + joins * (PAIR_WORK * pairs + 1e4),
    pairs,
    starts: joins,
    method: `meets in the middle of ${inner.length} items` +
      (others > 0 ? `, for each choice of the other ${others}` : ""),
    *parts(): Generator<[Part | undefined, number]> {
      const tables = build(items, hands, Infinity, shouldFold(items, goal));
      if (!tables) return;
      for (const fixed of outerChoices(items, inner)) {
        yield [fixed && partOf(items, tables, fixed), fixed ? 1 / choices : 0];
      }
    },
  };
}
