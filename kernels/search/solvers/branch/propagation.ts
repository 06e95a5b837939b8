// Depth-first search that propagates its constraints at each node, and branches where there is least
// choice. It suits many constraints that each have few items, as in an exact cover. Each constraint is a
// row, and so are the sum and the size. All sums are exact in doubles.
import type { Part } from "../../../support/span.ts";
import { type Knapsack, totalOf } from "../../model/model.ts";
import { hullOf, type Range } from "../../model/targets.ts";
import type { Visit } from "./walk.ts";

/** Propagation repays its cost from so many constraints, if each has at most this share of the items. */
const LEAST_ROWS = 8;
const MOST_DENSITY = 0.3;
/** The nodes at this depth are dealt out among the parts of a search. */
const PART_DEPTH = 12;

/** Whether a knapsack is searched by propagation, and not by a plain walk. */
export function isSparse({ rough, uses, sides }: Knapsack): boolean {
  if (sides.length < LEAST_ROWS) return false;
  const rows = [rough, ...sides.map((side) => side.rough)];
  const sparse = rows.filter((row) =>
    row.reduce((count, weight) => count + Number(weight !== 0), 0) <= MOST_DENSITY * row.length
  );
  return sparse.length >= LEAST_ROWS &&
    rows.every((row) => totalOf(row.map((weight, k) => Math.abs(weight) * uses[k])) < 2 ** 51);
}

/** The nonzero weights of a row, or of an item: where each is, and its value. */
interface Entries {
  places: Int32Array;
  weights: Float64Array;
}

function entriesOf(pairs: number[][]): Entries {
  return {
    places: Int32Array.from(pairs, ([place]) => place),
    weights: Float64Array.from(pairs, ([, weight]) => weight),
  };
}

/** A choice between two ranges of an item's uses, of which the second has yet to be searched. */
interface Decision {
  item: number;
  low: number;
  high: number;
  /** The length of the trail before it, and a hash of the decisions that led to it. */
  trail: number;
  hash: number;
  depth: number;
}

export class Propagation {
  /** The rows and the entries that have been looked at, in the units of a walk's nodes. */
  steps = 0;
  done = false;
  /** The fewest and the most uses of each item. */
  readonly #low: Float64Array;
  readonly #high: Float64Array;
  /** By row, with the entries of the greatest reach first; and by item. */
  readonly #rows: Entries[];
  readonly #columns: Entries[];
  /** Of each row: its bounds; its least and greatest sums; its sum at the fewest uses; and its open items. */
  readonly #floors: Float64Array;
  readonly #ceilings: Float64Array;
  readonly #least: Float64Array;
  readonly #most: Float64Array;
  readonly #sums: Float64Array;
  readonly #open: Int32Array;
  /** The rows to propagate, and a mark for each. */
  readonly #queue: number[] = [];
  readonly #queued: Uint8Array;
  /** Each item that was narrowed, with its fewest and most uses before. */
  readonly #trail: number[] = [];
  readonly #decisions: Decision[] = [];
  #ranges!: Range[];
  #hash = 0;
  #depth = 0;
  /** Whether the present node has been dealt with. */
  #closed = false;
  #skipsRoot = true;

  constructor(private readonly knapsack: Knapsack, private readonly part: Part) {
    const { rough, uses, sides, minSize, maxSize, ranges } = knapsack;
    const all = [rough, ...sides.map((side) => side.rough), uses.map(() => 1)],
      columns = Array.from(uses, (): number[][] => []);
    this.#rows = all.map((row, r) => {
      const pairs: number[][] = [];
      row.forEach((weight, k) =>
        weight !== 0 && (pairs.push([k, weight]), columns[k].push([r, weight]))
      );
      return entriesOf(
        pairs.sort(([a, x], [b, y]) => Math.abs(y) * uses[b] - Math.abs(x) * uses[a]),
      );
    });
    this.#columns = columns.map(entriesOf);
    this.#floors = Float64Array.of(0, ...sides.map(({ low }) => Number(low)), minSize);
    this.#ceilings = Float64Array.of(0, ...sides.map(({ high }) => Number(high)), maxSize);
    [this.#least, this.#most, this.#sums] = [0, 0, 0].map(() => new Float64Array(all.length));
    [this.#open, this.#queued] = [new Int32Array(all.length), new Uint8Array(all.length)];
    [this.#low, this.#high] = [0, 0].map(() => new Float64Array(uses.length));
    uses.forEach((most, k) => this.#set(k, 0, most));
    all.forEach((_, r) => this.#enqueue(r));
    this.aim(ranges);
    // Setting the items up has counted steps. Callers call `visitRoot` only while `steps` is 0.
    this.steps = 0;
  }

  /** Goes on with these ranges, which lie within the earlier ones. */
  aim(ranges: Range[]): void {
    this.#ranges = ranges;
    if (ranges.length === 0) return void (this.done = true);
    const { low, high } = hullOf(ranges);
    [this.#floors[0], this.#ceilings[0]] = [Number(low), Number(high)];
  }

  /** Goes on with the latest `high` of the first side, which has been lowered. */
  tighten(): void {
    this.#ceilings[1] = Number(this.knapsack.sides[0].high);
  }

  /** Each item of the latest match, followed by its uses. */
  path(): number[] {
    const chosen: number[] = [];
    this.#low.forEach((times, k) => times > 0 && chosen.push(k, times));
    return chosen;
  }

  /** About how much of the search lies behind it, from 0 to 1. */
  get progress(): number {
    return this.done ? 1 : Math.max(
      0,
      this.#decisions.reduce((rest, { depth }) => rest - 2 ** -depth, 1 - 2 ** -this.#depth),
    );
  }

  /** Has the combination of no items visited in its turn, if it is a match. Call it first, or not at all. */
  visitRoot(): void {
    this.#skipsRoot = false;
  }

  #enqueue(row: number): void {
    if (this.#queued[row] === 0) this.#queued[row] = 1, this.#queue.push(row);
  }

  #set(item: number, low: number, high: number): void {
    const { places, weights } = this.#columns[item],
      up = low - this.#low[item],
      down = high - this.#high[item];
    const opened = Number(low < high) - Number(this.#low[item] < this.#high[item]);
    for (let at = 0; at < places.length; at++) {
      const row = places[at], weight = weights[at];
      this.#least[row] += weight * (weight > 0 ? up : down);
      this.#most[row] += weight * (weight > 0 ? down : up);
      this.#sums[row] += weight * up;
      this.#open[row] += opened;
    }
    this.#low[item] = low, this.#high[item] = high;
    this.steps += places.length / 4;
  }

  #narrow(item: number, low: number, high: number): void {
    this.#trail.push(item, this.#low[item], this.#high[item]);
    this.#set(item, low, high);
    for (const row of this.#columns[item].places) this.#enqueue(row);
  }

  /** Narrows the items to the uses that can keep a row within bounds. Says if any are left. */
  #propagate(row: number): boolean {
    const { places, weights } = this.#rows[row],
      { uses } = this.knapsack,
      lows = this.#low,
      highs = this.#high;
    const rise = this.#ceilings[row] - this.#least[row], fall = this.#most[row] - this.#floors[row];
    const room = Math.min(rise, fall);
    if (room < 0) return false;
    let at = 0;
    for (; at < places.length && this.#open[row] > 0; at++) {
      const item = places[at], weight = weights[at], size = Math.abs(weight);
      if (size * uses[item] <= room) break;
      if (size * (highs[item] - lows[item]) <= room) continue;
      const high = Math.min(
        highs[item],
        lows[item] + Math.floor((weight > 0 ? rise : fall) / size),
      );
      const low = Math.max(lows[item], highs[item] - Math.floor((weight > 0 ? fall : rise) / size));
      if (low > high) return false;
      this.#narrow(item, low, high);
    }
    this.steps += at / 16;
    return true;
  }

  /** Propagates until nothing changes. Says whether the node may still hold a match. */
  #settle(): boolean {
    const queue = this.#queue;
    // The bounds of the first two rows may have narrowed since they were last propagated.
    this.#enqueue(0), this.#enqueue(1);
    let holds = true;
    for (let at = 0; at < queue.length; at++) {
      this.#queued[queue[at]] = 0;
      holds &&= this.#propagate(queue[at]);
    }
    return queue.length = 0, holds;
  }

  /** The first open item that helps the unmet row with the fewest open items, or -1 if every row is met. */
  #needed(): number {
    const sums = this.#sums, open = this.#open;
    let row = -1;
    for (let r = 0; r < sums.length; r++) {
      if (
        (sums[r] < this.#floors[r] || sums[r] > this.#ceilings[r]) &&
        (row < 0 || open[r] < open[row])
      ) row = r;
    }
    if (row < 0) return -1;
    const { places, weights } = this.#rows[row], sign = sums[row] < this.#floors[row] ? 1 : -1;
    let first = Infinity;
    for (let at = 0; at < places.length; at++) {
      const item = places[at];
      if (item < first && sign * weights[at] > 0 && this.#low[item] < this.#high[item]) {
        first = item;
      }
    }
    this.steps += (sums.length + places.length) / 16;
    return first;
  }

  #take(item: number, low: number, high: number): void {
    this.#hash = Math.imul(this.#hash ^ this.#hash >>> 15 ^ item + 7919 * low, 0x85ebca6b);
    this.#narrow(item, low, high);
  }

  #isOwn(): boolean {
    return (this.#hash >>> 8) % this.part.count === this.part.index;
  }

  #backtrack(): void {
    const decision = this.#decisions.pop(), trail = this.#trail;
    if (!decision) return void (this.done = true);
    while (trail.length > decision.trail) {
      const high = trail.pop()!, low = trail.pop()!;
      this.#set(trail.pop()!, low, high);
    }
    [this.#hash, this.#depth, this.#closed] = [decision.hash, decision.depth, false];
    this.#take(decision.item, decision.low, decision.high);
  }

  #visit(visit: Visit): boolean {
    const sum = this.#sums[0],
      ranges = this.#ranges.filter(({ low, high }) => low <= sum && sum <= high);
    if (this.#depth < PART_DEPTH && !this.#isOwn() || this.#skipsRoot && this.#sums.at(-1) === 0) {
      return false;
    }
    return ranges.forEach((range) => visit(range)), ranges.length > 0;
  }

  /** Searches on until it has visited a match or reached `end` steps. Says whether it did the first. */
  run(end: number, visit: Visit): boolean {
    while (!this.done && this.steps++ < end) {
      if (this.#closed) {
        this.#backtrack();
        continue;
      }
      this.#closed = !this.#settle() || this.#depth === PART_DEPTH && !this.#isOwn();
      if (this.#closed) continue;
      const needed = this.#needed(),
        item = needed >= 0 ? needed : this.#low.findIndex((low, k) => low < this.#high[k]);
      if (item < 0) {
        this.#closed = true;
        if (this.#visit(visit)) return true;
        continue;
      }
      // More uses come first where a row needs them, and fewer where none does.
      const [low, high] = [this.#low[item], this.#high[item]],
        middle = Math.floor((low + high) / 2);
      const [first, second] = needed >= 0
        ? [[middle + 1, high], [low, middle]]
        : [[low, middle], [middle + 1, high]];
      this.#decisions.push({
        item,
        low: second[0],
        high: second[1],
        trail: this.#trail.length,
        hash: this.#hash,
        depth: ++this.#depth,
      });
      this.#take(item, first[0], first[1]);
    }
    return false;
  }
}
