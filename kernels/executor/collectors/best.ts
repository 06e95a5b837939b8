import { formatBytes } from "../../support/bytes.ts";
import { LimitError } from "../../support/errors.ts";
import type { Collector, Cost, MatchType } from "./collector.ts";

/** The most memory for the matches that are kept. V8's heap may hold as little as 2 GiB. */
export const MAX_KEPT_BYTES = 1.25 * 2 ** 30;

export function tooManyToHold(): LimitError {
  return new LimitError(
    `More than ${formatBytes(MAX_KEPT_BYTES)} of matches would have to be held to put them in ` +
      "order. Ask for fewer, with a limit or a lower one, or narrow the query.",
  );
}

export interface Kept<M, C> {
  match: M;
  cost: C;
}

/** Keeps the `size` matches of least cost. One that is added twice is kept once. */
export class Best<M, C extends Cost = Cost> implements Collector<M, C> {
  /** Whether a match has been left out, or may have been. */
  cut = false;
  /**
   * Matches are appended to `#kept` until there are `size` of them, and then it is sorted. Later ones
   * are inserted in order into the short list `#recent`, which is merged in from time to time.
   */
  #kept: Kept<M, C>[] = [];
  #recent?: Kept<M, C>[];

  /** Collectors that are given the same `held` share one limit on their memory. */
  constructor(
    private readonly type: MatchType<M>,
    private readonly costOf: (match: M) => C,
    readonly size: number,
    private readonly held: { bytes: number } = { bytes: 0 },
  ) {}

  readonly #compare = (a: Kept<M, C>, b: Kept<M, C>): number =>
    a.cost < b.cost ? -1 : a.cost > b.cost ? 1 : this.type.compare(a.match, b.match);

  /** The list whose last match is the worst, once `size` are kept. */
  #worstList(): Kept<M, C>[] | undefined {
    const kept = this.#kept, recent = this.#recent;
    if (!recent || kept.length + recent.length < this.size) return undefined;
    if (kept.length === 0 || recent.length === 0) return kept.length > 0 ? kept : recent;
    return this.#compare(kept.at(-1)!, recent.at(-1)!) > 0 ? kept : recent;
  }

  get bound(): C | undefined {
    return this.#worstList()?.at(-1)?.cost;
  }

  /** Where an entry belongs in a sorted list, or -1 if it is there already. */
  #placeIn(list: Kept<M, C>[], entry: Kept<M, C>): number {
    let low = 0;
    for (let high = list.length; low < high;) {
      const middle = low + high >>> 1, order = this.#compare(list[middle], entry);
      if (order === 0) return -1;
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  add(match: M, cost: C = this.costOf(match)): void {
    const entry = { match, cost }, recent = this.#recent, worst = this.#worstList();
    if (worst && this.#compare(entry, worst.at(-1)!) > 0) return void (this.cut = true);
    if (recent) {
      if (this.#placeIn(this.#kept, entry) < 0 || this.#placeIn(recent, entry) < 0) return;
      if (worst) this.held.bytes -= this.type.bytesOf(worst.pop()!.match), this.cut = true;
      recent.splice(this.#placeIn(recent, entry), 0, entry);
    } else this.#kept.push(entry);
    if ((this.held.bytes += this.type.bytesOf(match)) > MAX_KEPT_BYTES) throw tooManyToHold();
    if (recent ? 16 * recent.length > this.size : this.#kept.length === this.size) this.sorted();
  }

  /** What it has kept, best first. */
  sorted(): readonly Kept<M, C>[] {
    const all = this.#kept.concat(this.#recent ?? []).sort(this.#compare);
    this.#recent = [];
    return this.#kept = all.filter((entry, k) => {
      const repeated = k > 0 && this.#compare(all[k - 1], entry) === 0;
      if (repeated) this.held.bytes -= this.type.bytesOf(entry.match);
      return !repeated;
    });
  }

  merge(other: Best<M, C>): void {
    for (const { match, cost } of other.sorted()) this.add(match, cost);
    this.cut ||= other.cut;
  }
}
