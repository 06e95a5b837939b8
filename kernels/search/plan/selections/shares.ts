// Under a time limit, every row and target gets its share of the time. One that does not finish in its
// share keeps what it has found, and is searched again, for longer, once the others have had theirs.
import type { Executor } from "../../../executor/executor.ts";
import type { Finding } from "../../model/hits.ts";
import { COSTS } from "../../solvers/costs.ts";

/** The least time for a search in a later round, in milliseconds; and the part of the time that the first round may take. */
const LEAST_MS = 1;
const FIRST_ROUND = 0.5;
const STEPS_A_MS = 1e6;

/** The search of one row and target. */
export interface Case {
  /** Runs it anew. Its matches go to a collector, so it gives no findings. */
  search(): AsyncIterable<Finding>;
  /** What it has found. This is asked for once: when it has finished, or the time is up. */
  release(): Iterable<Finding>;
}

export class Shares {
  /** The cases that have not been released, in order; and those of them that have not finished. */
  readonly #waiting: Case[] = [];
  readonly #open = new Set<Case>();
  /** The part of the query that has had no turn yet. */
  #left = 1;

  constructor(private readonly executor: Executor) {}

  /** With `most`, the turn also ends before a stage that is expected to take more steps than that. */
  async *#turn(each: Case, ms: number, most: number = Infinity): AsyncGenerator<Finding> {
    const { executor } = this, end = performance.now() + ms;
    const search = ms < Infinity
      ? executor.within(each.search(), (steps) => steps > most || performance.now() > end)
      : each.search();
    if (((yield* search) ?? true)) this.#open.delete(each);
    const first = this.#waiting.findIndex((each) => this.#open.has(each));
    for (const done of this.#waiting.splice(0, first < 0 ? Infinity : first)) yield* done.release();
  }

  /** Gives a case its first turn. Its `weight` is its part of the query, or 0 if that is not known. */
  start(each: Case, weight: number): AsyncIterable<Finding> {
    const part = weight / this.#left, shared = weight > 0 && weight < 1;
    this.#waiting.push(each), this.#open.add(each), this.#left -= weight;
    const ms = shared
      ? Math.min(part, FIRST_ROUND) * this.executor.timeLeft * FIRST_ROUND
      : Infinity;
    return this.#turn(each, ms, Math.max(ms, LEAST_MS) * STEPS_A_MS + 4 * COSTS.case);
  }

  /** Searches the unfinished cases in rounds, until all have finished. */
  async *finish(): AsyncGenerator<Finding> {
    for (let ms = 0; this.#open.size > 0;) {
      ms = Math.max(4 * ms, LEAST_MS, this.executor.timeLeft / this.#open.size);
      for (const each of [...this.#open]) yield* this.#turn(each, ms);
    }
  }

  /** What the cases that are still waiting have found. */
  *rest(): Generator<Finding> {
    for (const each of this.#waiting.splice(0)) yield* each.release();
  }
}
