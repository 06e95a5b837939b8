import { type Hit, type Hits, type Origin, originOf, sizeOf } from "../batch.ts";
import type { Items } from "../items.ts";
import { type Box, RANGES } from "./box.ts";

/** Matches whose tuples are kept cost this much each, with the keys that put them in order. */
const MATCH_BYTES = 128;

/** Turns the uses of items into the positions of a match, ascending, each with its uses. */
export class Runs {
  length = 0;
  readonly positions: Int32Array;
  readonly uses: Int32Array;
  readonly #chosen: Float64Array;
  readonly #touched: number[] = [];
  /** The groups that are in a match even if nothing is chosen of them. */
  readonly #always: number[];

  constructor(private readonly items: Items) {
    const { groups, flipped } = items;
    this.positions = new Int32Array(
      groups.reduce((sum, { positions }) => sum + positions.length, 0),
    );
    this.uses = new Int32Array(this.positions.length);
    this.#chosen = new Float64Array(groups.length);
    this.#always = [...groups.keys()].filter((k) => flipped || groups[k].low > 0)
      .sort((a, b) => groups[a].positions[0] - groups[b].positions[0]);
  }

  choose(item: number, uses: number): void {
    if (this.#chosen[item] === 0) this.#touched.push(item);
    this.#chosen[item] += uses;
  }

  /** Lays out what has been chosen, and starts afresh. */
  finish(): void {
    const { groups, flipped } = this.items;
    this.length = 0;
    for (const k of this.#always) this.#place(k);
    while (this.#touched.length > 0) {
      const k = this.#touched.pop()!;
      if (!flipped && groups[k].low === 0) this.#place(k);
      this.#chosen[k] = 0;
    }
  }

  /** Each position of a group gets the uses that it must have, and the earliest get the rest. */
  #place(k: number): void {
    const { groups, flipped, problem: { rules } } = this.items;
    const { positions, low, high } = groups[k];
    let spare = flipped ? high - this.#chosen[k] : low + this.#chosen[k];
    if (positions.length === 1) return this.#insert(positions[0], spare);
    for (const position of positions) spare -= rules.minUses(position);
    for (const position of positions) {
      const more = Math.min(spare, rules.maxUses(position) - rules.minUses(position));
      this.#insert(position, rules.minUses(position) + more);
      spare -= more;
    }
  }

  #insert(position: number, times: number): void {
    if (times === 0) return;
    const { positions, uses } = this;
    let at = this.length++;
    for (; at > 0 && positions[at - 1] > position; at--) {
      positions[at] = positions[at - 1];
      uses[at] = uses[at - 1];
    }
    positions[at] = position;
    uses[at] = times;
  }
}

const decoders = new WeakMap<Items, Runs>();

/** The matches of one batch of a join, as the tuples of cpu.ts, in no useful order. */
export class JoinHits implements Hits {
  readonly origin: Origin;
  readonly row: number;
  readonly length: number;
  readonly bytes: number;
  readonly #runs: Runs;

  constructor(private readonly box: Box, private readonly tuples: Uint32Array) {
    const { items } = box.part;
    this.origin = originOf(items.problem, items.units);
    this.row = items.row;
    this.length = tuples.length / 4;
    this.bytes = this.length * MATCH_BYTES;
    if (!decoders.has(items)) decoders.set(items, new Runs(items));
    this.#runs = decoders.get(items)!;
  }

  targetAt(index: number): number {
    const { part, spans } = this.box;
    return part.ranges[spans[RANGES][0] + Math.floor(this.tuples[4 * index + 2] / sizeOf(spans[2]))]
      .id;
  }

  /** The runs of a match, which the next call overwrites. */
  runsAt(index: number): Runs {
    const { part: { quarters, fixed }, spans } = this.box;
    for (const [item, uses] of fixed) this.#runs.choose(item, uses);
    for (let q = 0; q < 4; q++) {
      const { heads, links } = quarters[q];
      const entry = spans[q][0] + this.tuples[4 * index + q] % sizeOf(spans[q]);
      for (let link = heads[entry]; link > 0; link = links[link]) {
        this.#runs.choose(links[link + 1], links[link + 2]);
      }
    }
    this.#runs.finish();
    return this.#runs;
  }

  at(index: number): Hit {
    const { positions, uses, length } = this.runsAt(index);
    const indices: number[] = [];
    for (let k = 0; k < length; k++) {
      for (let use = 0; use < uses[k]; use++) indices.push(positions[k]);
    }
    const { row, units } = this.box.part.items;
    return {
      row,
      target: this.targetAt(index),
      combination: 0,
      indices,
      units: indices.map((k) => units[k]),
    };
  }
}
