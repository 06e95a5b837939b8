import { Best } from "./best.ts";
import type { Collector, Cost, MatchType } from "./collector.ts";

/** Keeps the `size` matches of least cost for each key. */
export class BestEach<M, C extends Cost = Cost> implements Collector<M, C> {
  /** A match of any cost may be the first of its key. */
  readonly bound = undefined;
  readonly #byKey = new Map<number, Best<M, C>>();
  readonly #held = { bytes: 0 };

  constructor(
    private readonly type: MatchType<M>,
    private readonly costOf: (match: M) => C,
    private readonly size: number,
    private readonly keyOf: (match: M) => number,
  ) {}

  #of(key: number): Best<M, C> {
    if (!this.#byKey.has(key)) {
      this.#byKey.set(key, new Best(this.type, this.costOf, this.size, this.#held));
    }
    return this.#byKey.get(key)!;
  }

  add(match: M): void {
    this.#of(this.keyOf(match)).add(match);
  }

  merge(other: BestEach<M, C>): void {
    for (const [key, best] of other.#byKey) this.#of(key).merge(best);
  }

  /** The collector of each key that has a match, by ascending key. */
  sorted(): Best<M, C>[] {
    return Array.from(Float64Array.from(this.#byKey.keys()).sort(), (key) => this.#of(key));
  }
}
