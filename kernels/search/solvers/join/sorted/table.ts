// One of the four tables of a join: a subset-sum list of some of the items, sorted by sum.
import { LimitError } from "../../../../support/errors.ts";
import { option, say } from "../../../../support/message.ts";
import { sortedOrder } from "../../../../support/radix_sort.ts";
import { inSpans, type Steps } from "../../../../support/steps.ts";
import { wordsOf } from "../../../../support/words.ts";
import { least, most } from "../../../../support/bigints.ts";
import { type Knapsack, multiple, type Side } from "../../../model/model.ts";

/** Building a table stops at this many combinations, which its estimate should have foreseen. */
const MAX_NODES = 2 ** 26;
/** The memory that each entry takes while its table is built and sorted. */
export const ENTRY_BYTES = 104;
const SPAN = 2 ** 14;
const [LEAST_SUM, MOST_SUM] = [-(2n ** 63n), 2n ** 63n - 1n];

/** What to put in a table. */
export interface TableSpec {
  /** Items, ascending. */
  members: ArrayLike<number>;
  minSize: number;
  maxSize: number;
  /** Entries with a greater sum cannot be part of a match. */
  maxSum: bigint;
  /**
   * For tables that share their members: the uses of item `k` are the slots after `slots[k]`.
   * A match takes the first slots of each item, and each table takes the next few of those.
   */
  slots?: number[];
}

/** Combinations as a tree, in which each node adds some uses of one item to its parent. */
export interface Entries {
  sums: BigInt64Array;
  /** Three words a node: its parent, the place of its item among the members, and the uses. */
  links: Uint32Array;
  /**
   * Four words a node: its size; its first and last slot, or 0 without slots; and 1 if the slot
   * before its first must be in the match, being an earlier use of the same item.
   */
  tags: Uint32Array;
  members: ArrayLike<number>;
  /** The nodes that meet the specification. Node 0 is the root, which has no item. */
  nodes: Uint32Array;
  /** Their least and greatest sum, and their greatest size. */
  min: bigint;
  max: bigint;
  maxSize: number;
}

export interface Table extends Pick<Entries, "links" | "members" | "nodes" | "tags"> {
  /**
   * Ascending, from 0. `nodes` and `tags` are in the same order. Each tag is followed by the entry's
   * sum for each side constraint, as a pair of words.
   */
  keys: BigUint64Array;
  /** The entry that has no item; -1 if there is none. */
  empty: number;
}

/** The words of an entry's tag in a sorted table. */
export function tagWords(sides: Side[]): number {
  return 4 + 2 * sides.length;
}

class Tree {
  length = 1;
  sums: BigInt64Array = new BigInt64Array(64);
  links: Uint32Array = new Uint32Array(3 * 64);
  tags: Uint32Array = new Uint32Array(4 * 64);
  readonly #values: BigInt64Array;
  /** For each member, the greatest sum from which it and those after it can get back in bounds. */
  readonly #ceilings: BigInt64Array;

  constructor(private readonly knapsack: Knapsack, private readonly spec: TableSpec) {
    const { members, maxSum } = spec;
    this.#values = BigInt64Array.from(members, (item) => knapsack.values[item]);
    this.#ceilings = new BigInt64Array(members.length + 1);
    for (let m = members.length, ceiling = maxSum; m >= 0; m--) {
      if (this.#values[m] < 0n) ceiling -= multiple(this.#values[m], knapsack.uses[members[m]]);
      this.#ceilings[m] = most(LEAST_SUM, least(ceiling, MOST_SUM));
    }
  }

  #grow(): void {
    if (this.length >= MAX_NODES) {
      throw new LimitError(
        say`The tables of this search are too large. Lower ${option("maxSize")}.`,
      );
    }
    const doubled = ({ buffer }: ArrayBufferView): ArrayBuffer =>
      (buffer as ArrayBuffer).transfer(2 * buffer.byteLength);
    this.sums = new BigInt64Array(doubled(this.sums));
    this.links = new Uint32Array(doubled(this.links));
    this.tags = new Uint32Array(doubled(this.tags));
  }

  /** Adds the children of a node that use member `m`, from slot `start` on, at most `uses` times. */
  #branch(parent: number, m: number, start: number, uses: number, tied: number): void {
    const size = this.tags[4 * parent], value = this.#values[m];
    uses = Math.min(uses, this.spec.maxSize - size);
    for (let k = 0; k < uses; k++) {
      // Sums rise with each turn, so the first that is too large ends the loop.
      const times = value < 0n ? uses - k : k + 1;
      const sum = BigInt.asIntN(
        64,
        this.sums[parent] + (times === 1 ? value : value * BigInt(times)),
      );
      if (sum > this.#ceilings[m + 1]) return;
      if (this.length === this.sums.length) this.#grow();
      const { links, tags } = this, node = this.length++;
      this.sums[node] = sum;
      links[3 * node] = parent, links[3 * node + 1] = m, links[3 * node + 2] = times;
      tags[4 * node] = size + times;
      tags[4 * node + 1] = tags[4 * parent + 1] || start;
      tags[4 * node + 2] = start && start + times - 1;
      tags[4 * node + 3] = parent > 0 ? tags[4 * parent + 3] : tied;
    }
  }

  expand(node: number): void {
    const { members, maxSize, slots } = this.spec;
    if (this.tags[4 * node] >= maxSize) return;
    for (let m = node > 0 ? this.links[3 * node + 1] + 1 : 0; m < members.length; m++) {
      const item = members[m], before = this.length;
      if (!slots) this.#branch(node, m, 0, this.knapsack.uses[item], 0);
      else {
        const count = slots[item + 1] - slots[item];
        for (let skip = 0; skip < (node > 0 ? 1 : count); skip++) {
          this.#branch(node, m, slots[item] + skip + 1, count - skip, Number(skip > 0));
        }
      }
      if (this.length === before && this.#values[m] >= 0n) return;
    }
  }
}

/** The combinations that meet a specification, or undefined if there are none. */
export function* entriesOf(knapsack: Knapsack, spec: TableSpec): Steps<Entries | undefined> {
  const tree = new Tree(knapsack, spec);
  for (let node = 0; node < tree.length; yield) {
    for (
      const [first, length] = [node, tree.length];
      node < tree.length && node - first + tree.length - length < SPAN;
    ) {
      tree.expand(node++);
    }
  }
  const { sums, links, tags } = tree;
  const nodes = new Uint32Array(tree.length);
  // The ceiling, then the least and the greatest sum, in an array so that they stay machine words.
  const ends = BigInt64Array.of(most(LEAST_SUM, least(spec.maxSum, MOST_SUM)), MOST_SUM, LEAST_SUM);
  let [count, maxSize] = [0, 0];
  yield* inSpans(tree.length, SPAN, (start, end) => {
    for (let node = start; node < end; node++) {
      if (tags[4 * node] < spec.minSize || sums[node] > ends[0]) continue;
      nodes[count++] = node;
      maxSize = Math.max(maxSize, tags[4 * node]);
      if (sums[node] < ends[1]) ends[1] = sums[node];
      if (sums[node] > ends[2]) ends[2] = sums[node];
    }
  });
  if (count === 0) return undefined;
  const { members } = spec;
  return {
    sums,
    links,
    tags,
    members,
    nodes: nodes.subarray(0, count),
    min: ends[1],
    max: ends[2],
    maxSize,
  };
}

/** The table of some entries, each keyed by its sum above the least, plus `perItem` for each item. */
export function* tableOf(entries: Entries, perItem: bigint, sides: Side[]): Steps<Table> {
  const { sums, tags, nodes, links, members, min, maxSize } = entries;
  const unsorted = new BigInt64Array(nodes.length);
  const lifts = new BigInt64Array(perItem ? maxSize + 1 : 1).map((_, size) =>
    perItem * BigInt(size) - min
  );
  yield* inSpans(nodes.length, SPAN, (start, end) => {
    for (let k = start; k < end; k++) {
      unsorted[k] = BigInt.asIntN(
        64,
        sums[nodes[k]] + lifts[lifts.length > 1 ? tags[4 * nodes[k]] : 0],
      );
    }
  });
  const stride = tagWords(sides);
  const from = wordsOf(unsorted), order = yield* sortedOrder(from, 2);
  const [keys, sortedTags] = [
    new BigUint64Array(order.length),
    new Uint32Array(stride * order.length),
  ];
  const into = wordsOf(keys);
  yield* inSpans(order.length, SPAN, (start, end) => {
    for (let k = start; k < end; k++) {
      into[2 * k] = from[2 * order[k]], into[2 * k + 1] = from[2 * order[k] + 1];
      const node = order[k] = nodes[order[k]];
      for (let word = 0; word < 4; word++) sortedTags[stride * k + word] = tags[4 * node + word];
    }
  });
  const wide = new BigInt64Array(sortedTags.buffer);
  for (const [s, { weights }] of sides.entries()) {
    yield* inSpans(order.length, SPAN, (start, end) => {
      for (let k = start; k < end; k++) {
        let sum = 0n;
        for (let node = order[k]; node > 0; node = links[3 * node]) {
          sum += multiple(weights[members[links[3 * node + 1]]], links[3 * node + 2]);
        }
        wide[stride / 2 * k + 2 + s] = sum;
      }
    });
  }
  return {
    keys,
    tags: sortedTags,
    nodes: order,
    links,
    members,
    empty: nodes[0] === 0 ? order.indexOf(0) : -1,
  };
}
