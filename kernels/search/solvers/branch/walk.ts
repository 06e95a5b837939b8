// The depth-first walk of branch and bound. A node adds some uses of one item, taken from those
// below its parent's, largest first; so the items still to come are always a prefix of the list.
// It works in doubles. Where those round, it prunes with a margin, and checks matches exactly.
import type { Part } from "../../../support/span.ts";
import { countUpTo } from "../../../support/words.ts";
import { type Knapsack, multiple, type Side, slackOf } from "../../model/model.ts";
import type { Range } from "../../model/targets.ts";
import type { SumBitset } from "../tally/bitset.ts";
import { SideBounds } from "./side_bounds.ts";
import { SortedRanges } from "./sorted_ranges.ts";

/** What a walk tells of each match: the ranges that it meets, one at a time. */
export type Visit = (range: Range) => void;

export class Walk {
  /** The nodes visited so far. */
  steps = 0;
  done = false;
  /** The path to the latest node: `depth + 1` items, each with its uses. */
  depth = 0;
  readonly items: Int32Array;
  readonly times: Float64Array;
  /** The table of reachable sums, which prunes more. It may be set at any time. */
  reachable?: SumBitset;
  readonly slack: number;

  /** At each depth: the fewest uses of its item that can work, and the sum and size above it. */
  readonly #fewest: Float64Array;
  readonly #sums: Float64Array;
  readonly #sizes: Float64Array;
  /** The uses of the first `k` items, and the sum of all those uses. */
  readonly #slots: Float64Array;
  readonly #totals: Float64Array;
  /** The uses of the items below 0, and of those not above it. */
  readonly #negative: number;
  readonly #notPositive: number;
  #ranges!: SortedRanges;
  readonly #sides?: SideBounds;
  /** Nodes at this depth are dealt out among the parts of a search, with all that lies below them. */
  readonly #partDepth: number;

  constructor(private readonly knapsack: Knapsack, private readonly part: Part) {
    const { rough, uses, maxSize, ranges } = knapsack;
    const depths = Math.min(rough.length, maxSize) + 1;
    this.items = new Int32Array(depths).fill(rough.length, 0, 1);
    [this.times, this.#fewest, this.#sums, this.#sizes] = [0, 0, 0, 0].map(() =>
      new Float64Array(depths)
    );
    const [slots, totals] = [this.#slots, this.#totals] = [0, 0].map(() =>
      new Float64Array(rough.length + 1)
    );
    let magnitude = 0;
    for (let k = 0; k < rough.length; k++) {
      slots[k + 1] = slots[k] + uses[k];
      totals[k + 1] = totals[k] + rough[k] * uses[k];
      magnitude += Math.abs(rough[k]) * uses[k];
    }
    this.#negative = slots[countUpTo(rough, -1)];
    this.#notPositive = slots[countUpTo(rough, 0)];
    this.slack = 4 * slackOf(magnitude, rough.length);
    this.#partDepth = Math.min(5, Math.max(0, depths - 2) >> 1);
    if (knapsack.sides.length > 0) this.#sides = new SideBounds(knapsack, depths);
    this.aim(ranges);
  }

  /** Goes on with these ranges, which lie within the earlier ones. */
  aim(ranges: Range[]): void {
    this.#ranges = new SortedRanges(ranges, this.slack);
    this.done ||= ranges.length === 0;
  }

  /** Goes on with the latest `high` of the first side, which has been lowered. */
  tighten(): void {
    this.#sides!.lower(0, this.knapsack.sides[0].high);
  }

  /** Each item of the latest node, followed by its uses. */
  path(): number[] {
    const chosen: number[] = [];
    for (let d = 0; d <= this.depth; d++) chosen.push(this.items[d], this.times[d]);
    return chosen;
  }

  /** About how much of the walk lies behind it, from 0 to 1. */
  get progress(): number {
    const { rough: { length }, maxSize } = this.knapsack;
    return this.done
      ? 1
      : 1 - Math.min(1, (this.items[0] + 1) / length) ** Math.min(maxSize, length / 2);
  }

  /** The exact sum of some weights along the path. */
  sumOf(weights: bigint[]): bigint {
    let sum = 0n;
    for (let d = 0; d <= this.depth; d++) {
      sum += multiple(weights[this.items[d]], this.times[d]);
    }
    return sum;
  }

  /** The sum of the `count` smallest uses. */
  #smallest(count: number): number {
    const slots = this.#slots, last = slots.length - 1;
    if (slots[last] === last) return this.#totals[count];
    const k = countUpTo(slots, count, 0, last) - 1;
    return this.#totals[k] + (count - slots[k]) * this.knapsack.rough[k];
  }

  /** The least that the first `k` items can add to a match that has `size` so far. */
  #least(k: number, size: number): number {
    const { minSize, maxSize } = this.knapsack;
    return this.#smallest(
      Math.min(Math.max(this.#negative, minSize - size), maxSize - size, this.#slots[k]),
    );
  }

  #most(k: number, size: number): number {
    const { minSize, maxSize } = this.knapsack, slots = this.#slots[k];
    const count = Math.min(
      Math.max(slots - this.#notPositive, minSize - size, 0),
      maxSize - size,
      slots,
    );
    return this.#totals[k] - this.#smallest(slots - count);
  }

  /** Whether the first `k` items may complete a match that has `sum` and `size` above depth `d`. */
  #completes(d: number, k: number, sum: number, size: number): boolean {
    const { minSize, maxSize } = this.knapsack, { reachable } = this, ranges = this.#ranges;
    if (size + this.#slots[k] < minSize) return false;
    if (this.#sides?.allow(d, k, Math.max(0, minSize - size), maxSize - size) === false) {
      return false;
    }
    const top = sum + this.#most(k, size);
    for (let t = ranges.firstReaching(sum + this.#least(k, size)); ranges.lows[t] <= top; t++) {
      if (!reachable) return true;
      if (
        reachable.has(
          k,
          ranges.lows[t] - sum,
          ranges.highs[t] - sum,
          minSize - size,
          maxSize - size,
        )
      ) return true;
    }
    return false;
  }

  /** Moves depth `d` on to its next item, at the most uses that can work. Says if there is one. */
  #nextItem(d: number): boolean {
    const { rough, uses, minSize, maxSize } = this.knapsack;
    const sum = this.#sums[d], size = this.#sizes[d];
    const low = this.#ranges.lows[0] - sum, high = this.#ranges.top - sum;
    let k = this.items[d] - 1;
    // An item is skipped if it passes the top of the ranges even with the least that others can add.
    const ceiling = high - this.#least(rough.length, size + 1);
    if (k >= 0 && rough[k] > ceiling) k = countUpTo(rough, ceiling, 0, k) - 1;
    if (k < 0 || !this.#completes(d, k + 1, sum, size)) return false;
    let fewest = 1, utmost = 1;
    if (uses[k] > 1) {
      const value = rough[k], floor = this.#smallest(Math.min(this.#negative, this.#slots[k]));
      const under = (high - floor) / value, over = (low - this.#totals[k] + floor) / value;
      fewest = Math.max(
        1,
        minSize - size - this.#slots[k],
        value === 0 ? 0 : Math.ceil(value > 0 ? over : under),
      );
      utmost = Math.min(
        uses[k],
        maxSize - size,
        value === 0 ? Infinity : Math.floor(value > 0 ? under : over),
      );
    }
    this.items[d] = k;
    this.#fewest[d] = fewest;
    this.times[d] = utmost + 1;
    return true;
  }

  /** Whether the path down to depth `d` falls to this part of the search. */
  #owns(d: number): boolean {
    let hash = 0;
    for (let k = 0; k <= d; k++) {
      hash = Math.imul(hash ^ hash >>> 15 ^ this.items[k] + 7919 * this.times[k], 0x85ebca6b);
    }
    return (hash >>> 8) % this.part.count === this.part.index;
  }

  #visit(sum: number, visit: Visit): boolean {
    const ranges = this.#ranges;
    if (this.#sides?.allow(this.depth + 1, 0, 0, 0) === false) return false;
    let met = false, exact: bigint | undefined;
    for (let t = ranges.firstReaching(sum); ranges.lows[t] <= sum; t++) {
      if (ranges.highs[t] < sum) continue;
      const range = ranges.exact[t];
      if (
        this.slack > 0 &&
        ((exact ??= this.sumOf(this.knapsack.values)) < range.low || exact > range.high)
      ) continue;
      const holds = ({ weights, low, high }: Side, sum: bigint = this.sumOf(weights)): boolean =>
        low <= sum && sum <= high;
      if (this.#sides?.rounds && !this.knapsack.sides.every((side) => holds(side))) return false;
      visit(range);
      met = true;
    }
    return met;
  }

  /** Visits the combination of no items, if it is a match. Call it first, or not at all. */
  visitRoot(visit: Visit): void {
    this.depth = -1;
    if (this.knapsack.minSize === 0 && this.part.index === 0) this.#visit(0, visit);
  }

  /** The depth at which the walk goes on. */
  #next = 0;

  /** Walks on until it has visited a match or reached `end` steps. Says whether it did the first. */
  run(end: number, visit: Visit): boolean {
    const { items, times } = this, { rough, minSize, maxSize } = this.knapsack;
    const sums = this.#sums, sizes = this.#sizes, whole = this.part.count === 1;
    for (let d = this.#next; !this.done && this.steps < end; this.#next = d) {
      this.steps++;
      if (times[d] <= this.#fewest[d] && (sizes[d] >= maxSize || !this.#nextItem(d))) {
        this.done = --d < 0;
        continue;
      }
      if (--times[d] < this.#fewest[d]) continue;
      const k = items[d], sum = sums[d] + times[d] * rough[k], size = sizes[d] + times[d];
      this.#sides?.take(d, k, times[d]);
      if (!this.#completes(d + 1, k, sum, size)) continue;
      const owned = whole || d > this.#partDepth || this.#owns(d);
      if (!owned && d === this.#partDepth) continue;
      this.depth = d;
      const met = owned && size >= minSize && this.#visit(sum, visit);
      if (size < maxSize && k > 0) {
        items[++d] = k, times[d] = this.#fewest[d] = 0;
        sums[d] = sum, sizes[d] = size;
      }
      this.#next = d;
      if (met) return true;
    }
    return false;
  }
}
