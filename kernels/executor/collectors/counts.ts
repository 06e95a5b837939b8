import type { Collector } from "./collector.ts";

/** Counts the matches of each key. Keys are whole numbers from 0, and a match may have several. */
export class Counts<M> implements Collector<M> {
  readonly bound = undefined;
  readonly counts: bigint[] = [];

  constructor(private readonly keysOf: (match: M) => Iterable<number>) {}

  /** Gives every key below `length` a count, which is 0 if it had none. */
  cover(length: number): void {
    while (this.counts.length < length) this.counts.push(0n);
  }

  /** Takes matches that were counted without being listed. */
  addCount(key: number, count: bigint): void {
    this.cover(key + 1);
    this.counts[key] += count;
  }

  add(match: M): void {
    for (const key of this.keysOf(match)) this.addCount(key, 1n);
  }

  merge(other: Pick<Counts<M>, "counts">): void {
    other.counts.forEach((count, key) => this.addCount(key, count));
  }
}
