// The states of the dynamic program, in lists by weight, and the tree of the changes that led to each.

/** Choices that no `k` others match in profit at no more weight. Their weights ascend. */
export class States {
  length = 0;
  readonly weights: Float64Array;
  readonly profits: Float64Array;
  /** The last change of each in the trail, or -1 for none. */
  readonly changes: Int32Array;

  constructor(readonly room: number) {
    [this.weights, this.profits, this.changes] = [
      new Float64Array(room),
      new Float64Array(room),
      new Int32Array(room),
    ];
  }

  /** A copy of some of them. */
  slice(start: number, end: number): States {
    const part = new States(end - start);
    part.length = end - start;
    for (const key of ["weights", "profits", "changes"] as const) {
      part[key].set(this[key].subarray(start, end));
    }
    return part;
  }
}

/** An item, and the uses of it that are added, or taken away if negative. */
export type Move = [item: number, times: number];

/** A tree of changes: each is a move, after the change that is its parent. */
export class Trail {
  length = 0;
  parents = new Int32Array(2 ** 12);
  /** The number of each change's move, among `moves`. */
  made = new Int32Array(2 ** 12);
  readonly moves: Move[] = [];

  *movesTo(change: number): Generator<Move> {
    for (let at = change; at >= 0; at = this.parents[at]) yield this.moves[this.made[at]];
  }

  /** Makes room for `more` changes. It drops those that none of some `lists` leads to, and renumbers the rest. */
  reserve(more: number, lists: Iterable<Pick<States, "changes" | "length">>): void {
    if (this.length + more <= this.parents.length) return;
    const { parents, made } = this, places = new Int32Array(this.length), all = [...new Set(lists)];
    for (const { changes, length } of all) {
      for (let k = 0; k < length; k++) {
        for (let at = changes[k]; at >= 0 && places[at] === 0; at = parents[at]) {
          places[at] = 1;
        }
      }
    }
    let kept = 0;
    for (let at = 0; at < places.length; at++) {
      if (places[at] === 0) continue;
      parents[kept] = parents[at] < 0 ? -1 : places[parents[at]], made[kept] = made[at];
      places[at] = kept++;
    }
    for (const { changes, length } of all) {
      for (let k = 0; k < length; k++) if (changes[k] >= 0) changes[k] = places[changes[k]];
    }
    this.length = kept;
    if (2 * (kept + more) <= parents.length) return;
    [this.parents, this.made] = [parents, made].map((old) => {
      const longer = new Int32Array(3 * (kept + more));
      return longer.set(old.subarray(0, kept)), longer;
    });
  }
}

/** The `size` greatest of the numbers that it has been given. */
export class Greatest {
  readonly #heap: number[] = [];
  /** The least of them, once there are that many. */
  least = -Infinity;

  constructor(private readonly size: number) {}

  /** Takes a number that is above `least`. */
  add(value: number): void {
    const heap = this.#heap;
    if (this.size === 1) return void (this.least = value);
    if (heap.length < this.size) {
      if (heap.push(value) === this.size) this.least = heap.sort((a, b) => a - b)[0];
      return;
    }
    let at = 0;
    for (let child = 1; child < heap.length; at = child, child = 2 * at + 1) {
      if (heap[child + 1] < heap[child]) child++;
      if (heap[child] >= value) break;
      heap[at] = heap[child];
    }
    heap[at] = value, this.least = heap[0];
  }
}
