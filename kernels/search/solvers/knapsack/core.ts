// Dynamic programming over an expanding core (Pisinger). It starts from the greedy filling, and takes
// in the next item on each side of the break in turn. A state is dropped if k lighter ones match its
// profit, or if its linear bound cannot beat the k-th best match.
import type { Steps } from "../../../support/steps.ts";
import { cardinalityBound } from "./cardinality.ts";
import { greedyOf, type Items } from "./items.ts";
import { Greatest, States, Trail } from "./states.ts";

/** About the bytes for each state of a list: with those that are merged from it, and its changes. */
const STATE_BYTES = 192;
/** A list is never split below this length. */
const LEAST_STATES = 2 ** 6;
/** The states that are merged between pauses. */
const PAUSE = 2 ** 17;
/** The bound from the number of items is sought after about so many merged states for each item. */
const CARDINALITY_STATES = 200;

/** The profit for weight of the best item that can still be added, and of the worst that can be taken away. */
type Slopes = [adding: number, removing: number];

/** The taking in of an item, whose uses are added or taken away; and the slopes until that is done, and after. */
interface Stage {
  item: number;
  sign: 1 | -1;
  during: Slopes;
  after: Slopes;
}

/** A list at a stage. One that was halved has the uses that are left to it, and the stage's first move. */
interface Frame {
  list: States;
  at: number;
  count?: number;
  since?: number;
}

export class Core {
  /** The states that have been merged. */
  steps = 0;
  /** The profit that a match must pass to be wanted. Its user may raise it at any pause. */
  floor = -Infinity;
  /** The uses of each item in the greedy filling. */
  readonly #start: number[];
  readonly #greedy: ReturnType<typeof greedyOf>;
  readonly #trail = new Trail();
  /** The lists that are in use, and those that are free for reuse. */
  readonly #held = new Set<States>();
  readonly #free: States[] = [];
  /** The matches that have not been taken yet, and the best profits of all. */
  #found: { length: number; profits: number[]; changes: Int32Array } = {
    length: 0,
    profits: [],
    changes: new Int32Array(64),
  };
  readonly #best: Greatest;
  #ceiling = Infinity;
  #nextCeiling: number;
  #nextPause = 0;
  /**
   * Among more changes to the greedy filling than this, k sets have no weight in all, and undoing any of
   * them loses no profit.
   */
  readonly #furthest: number;

  constructor(
    private readonly problem: Items,
    private readonly k: number,
    private readonly bytes: number,
  ) {
    const { next, times } = this.#greedy = greedyOf(problem);
    this.#start = problem.items.map(({ uses }, at) => at < next ? uses : at === next ? times : 0);
    this.#best = new Greatest(k);
    this.#furthest = 3 * (k + 1) *
      problem.items.reduce((most, { weight }) => Math.max(most, weight), 1);
    this.#nextCeiling = CARDINALITY_STATES * problem.items.length;
  }

  /** The best matches that have been found since the last call, as the uses of each item. */
  take(): number[][] {
    const { length, profits, changes } = this.#found,
      order = profits.map((_, at) => at).sort((a, b) => profits[b] - profits[a]);
    this.#found = { length: 0, profits: [], changes };
    return order.slice(0, Math.min(length, this.k)).map((at) => {
      const uses = this.#start.slice();
      for (const [item, times] of this.#trail.movesTo(changes[at])) uses[item] += times;
      return uses;
    });
  }

  #find(profit: number, change: number): void {
    const found = this.#found;
    if (found.length === found.changes.length) {
      found.changes = Int32Array.from({ length: 2 * found.length }, (_, at) => found.changes[at]);
    }
    found.changes[found.length++] = change, found.profits.push(profit);
    this.#best.add(profit);
    this.floor = Math.max(this.floor, this.#best.least);
  }

  #list(room: number): States {
    const at = this.#free.findIndex((each) => each.room >= room);
    const list = at < 0
      ? (this.#free.length = 0, new States(Math.ceil(1.25 * room)))
      : this.#free.splice(at, 1)[0];
    return this.#held.add(list), list.length = 0, list;
  }

  #release(...lists: (States | undefined)[]): void {
    for (const list of lists) if (list && this.#held.delete(list)) this.#free.push(list);
  }

  /** Merges `kept` with what the states of `moved` become by some uses of an item. */
  #merge(
    kept: States,
    moved: States,
    item: number,
    times: number,
    [adding, removing]: Slopes,
  ): States {
    const { items, capacity, margin } = this.problem,
      trail = this.#trail,
      move = trail.moves.push([item, times]) - 1;
    const addedWeight = times * items[item].weight, addedProfit = times * items[item].profit;
    trail.reserve(moved.length, [...this.#held, this.#found]);
    const merged = this.#list(kept.length + moved.length),
      lighter = new Greatest(this.k),
      { parents, made } = trail;
    const { weights, profits, changes } = merged,
      { weights: oldWeights, profits: oldProfits, length: olds } = kept;
    const { weights: newWeights, profits: newProfits, length: news } = moved,
      needed = this.floor + 1 - margin;
    let length = 0;
    for (let a = 0, b = 0; a < olds || b < news;) {
      const gap = a === olds ? 1 : b === news ? -1 : oldWeights[a] - newWeights[b] - addedWeight;
      const isNew = gap > 0 || gap === 0 && newProfits[b] + addedProfit > oldProfits[a];
      const weight = isNew ? newWeights[b] + addedWeight : oldWeights[a];
      const profit = isNew ? newProfits[b++] + addedProfit : oldProfits[a++];
      if (profit <= lighter.least) continue;
      lighter.add(profit);
      const room = capacity - weight;
      if (
        room < 0 && removing === Infinity ||
        profit + room * (room >= 0 ? adding : removing) < needed
      ) continue;
      const change = isNew ? trail.length++ : kept.changes[a - 1];
      if (isNew) parents[change] = moved.changes[b - 1], made[change] = move;
      weights[length] = weight, profits[length] = profit, changes[length++] = change;
    }
    this.steps += olds + news;
    return merged.length = length, merged;
  }

  /**
   * The states after from 0 to `count` uses of a stage's item, unless they come to more than `most`.
   * Each number of uses is made in just one way: `doubled` has all below a power of two, and `all` those
   * below the low bits of count + 1.
   */
  *#vary(
    list: States,
    { item, sign, during, after }: Stage,
    count: number,
    most: number,
  ): Steps<States | undefined> {
    let doubled = list, all: States | undefined;
    for (let lot = 1, left = count + 1; left > 0; lot *= 2, left = Math.floor(left / 2)) {
      const old = [all, doubled], slopes = left === 1 || left === 2 && !all ? after : during;
      if (left % 2 === 1) all = all ? this.#merge(doubled, all, item, sign * lot, slopes) : doubled;
      if (left > 1) doubled = this.#merge(doubled, doubled, item, sign * lot, slopes);
      const tooMany = left > 2 && doubled.length > most,
        live = tooMany ? [list] : [list, all, left > 1 && doubled];
      this.#release(...[...old, all, doubled].filter((each) => !live.includes(each)));
      if (tooMany) return undefined;
      if (this.steps >= this.#nextPause) yield void (this.#nextPause = this.steps + PAUSE);
    }
    return all;
  }

  /** The most uses of an item in which a wanted match can differ from the greedy filling. */
  #reach(item: number): number {
    const { items, capacity, margin } = this.problem, { next, weight, profit } = this.#greedy;
    const slope = Math.max(items[next]?.ratio ?? 0, 0),
      gap = profit + (capacity - weight) * slope - this.floor - 1;
    const loss = Math.abs(items[item].profit - slope * items[item].weight);
    return Math.min(
      this.#furthest,
      loss > margin ? Math.max(0, Math.floor((gap + margin) / (loss - margin))) : Infinity,
    );
  }

  /** Takes the states within the capacity that were made by move `since` or a later one as matches. */
  #findIn({ length, weights, profits, changes }: States, since: number): void {
    let at = length - 1;
    while (weights[at] > this.problem.capacity) at--;
    // A state is lighter than at most k - 1 of no greater profit, so the best are near the end.
    for (let worse = 0; at >= 0 && worse < this.k; at--) {
      if (profits[at] <= this.floor) worse++;
      else if (changes[at] >= 0 && this.#trail.made[changes[at]] >= since) {
        this.#find(profits[at], changes[at]);
      }
    }
  }

  /** The items from the break outwards, on each side in turn. */
  #stages(): Stage[] {
    const { items } = this.problem, stages: Stage[] = [];
    let [adds, removes] = [this.#greedy.next, this.#greedy.next - 1];
    const slopes =
      (): Slopes => [Math.max(items[adds]?.ratio ?? 0, 0), items[removes]?.ratio ?? Infinity];
    while (adds < items.length || removes >= 0) {
      const sign = adds < items.length && (removes < 0 || stages.length % 2 === 0) ? 1 : -1,
        during = slopes();
      stages.push({ item: sign > 0 ? adds++ : removes--, sign, during, after: slopes() });
    }
    return stages;
  }

  /** The one state to start from: the greedy filling, less as much of the break item as may be left out. */
  #root(): States {
    const { next, times, weight, profit } = this.#greedy,
      root = this.#list(1),
      less = Math.min(times, this.#furthest);
    const { weight: each = 0, profit: gain = 0 } = this.problem.items[next] ?? {};
    if (less > 0) this.#start[next] -= less;
    [root.length, root.weights[0], root.profits[0], root.changes[0]] = [
      1,
      weight - less * each,
      profit - less * gain,
      -1,
    ];
    if (root.profits[0] > this.floor) this.#find(root.profits[0], -1);
    return root;
  }

  /** A list that outgrows the memory is halved, and so are the uses of an item; the halves go on in turn. */
  *run(): Steps {
    const stages = this.#stages(),
      waiting: Frame[] = [{ list: this.#root(), at: 0 }],
      { items } = this.problem;
    for (let frame; (frame = waiting.pop()) && this.floor < this.#ceiling;) {
      const { list, at, since = this.#trail.moves.length } = frame, stage = stages[at];
      if (!stage || list.length === 0) {
        this.#release(list);
        continue;
      }
      if (this.steps > this.#nextCeiling) {
        this.#nextCeiling = 4 * this.steps;
        this.#ceiling = yield* cardinalityBound(this.problem, this.floor);
      }
      const { item, sign } = stage,
        open = sign > 0 ? items[item].uses - this.#start[item] : items[item].uses;
      const count = frame.count ??
        Math.min(open, item === this.#greedy.next ? 2 * this.#furthest : this.#reach(item));
      // A list that waits takes a quarter of the memory. Once there are any, more are likely to come.
      const room = waiting.reduce(
        (room, { list }) => room - list.length / 4,
        this.bytes / STATE_BYTES,
      );
      const most = Math.max(LEAST_STATES, waiting.length > 0 ? room / 4 : room);
      const next = list.length <= most
        ? yield* this.#vary(list, stage, count, 2 * most)
        : undefined;
      if (next) {
        this.#findIn(next, since);
        if (next !== list) this.#release(list);
        waiting.push({ list: next, at: at + 1 });
      } else if (list.length > LEAST_STATES || count < 2) {
        const half = list.length >> 1,
          halves = [list.slice(0, half), list.slice(half, list.length)];
        this.#release(list);
        for (const each of halves) {
          this.#held.add(each), waiting.push({ list: each, at, count, since });
        }
      } else {
        const half = Math.ceil(count / 2),
          later = this.#merge(new States(0), list, item, sign * half, stage.during);
        waiting.push({ list: later, at, count: count - half, since }, {
          list,
          at,
          count: half - 1,
          since,
        });
      }
    }
  }
}
