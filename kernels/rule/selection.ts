// Chooses among the matches that the batches give: the best of all, the best of each row, or a sample.
import { Best } from "../executor/collectors/best.ts";
import type { MatchType } from "../executor/collectors/collector.ts";
import { Stopped, TimeUp } from "../executor/executor.ts";
import type { RunOptions, SelectionOptions } from "../executor/options.ts";
import type { Outcome } from "../executor/run.ts";
import { bytesOf, type HostArray } from "../runtime/element.ts";
import type { Column } from "./rule.ts";
import { compareAt, inUsualOrder, joinedColumns, picked } from "./table.ts";
import { type Finding, type Order, randomKey, saltOf, type Wanted } from "./wanted.ts";

/** A match among the columns of a piece. */
interface Held {
  piece: HostArray[];
  at: number;
}

const PLACES: MatchType<number> = { compare: (a, b) => a - b, bytesOf: () => 0 };

/** The collectors of one search. Its columns end with the scores, if it has a `sign` to rank them by. */
export class Selection {
  readonly #order: Order;
  /** The best of all, or the sample. */
  readonly #best?: Best<Held, number>;
  /** The best so far of the last row, which a later piece may go on with. */
  #open?: HostArray[];
  #cut = false;

  constructor(
    private readonly layout: Column[],
    private readonly sign: number | undefined,
    private readonly options: Pick<RunOptions, "limit"> & SelectionOptions,
  ) {
    const { limit = Infinity, limitEach, sample } = options;
    const bytes = layout.reduce((sum, [, type, width]) => sum + width * bytesOf(type), 96);
    this.#order = sample ? "random" : sign ? "score" : "place";
    // One match past the limit shows whether the answer is complete.
    if (sample || sign && (!limitEach || limit < Infinity)) {
      this.#best = new Best(
        {
          compare: (a, b) => compareAt(layout[1][2], a.piece, a.at, b.piece, b.at),
          bytesOf: () => bytes,
        },
        (held) => this.#costOf(held),
        (sample ?? limit) + 1,
      );
    }
  }

  #costOf({ piece, at }: Held): number {
    if (this.#order !== "random") return this.sign ? this.sign * Number(piece.at(-1)![at]) : 0;
    const [rows, variants] = piece as Uint32Array[], width = this.layout[1][2];
    return randomKey(
      saltOf(this.options.seed ?? 0),
      rows[at],
      variants.subarray(at * width, (at + 1) * width),
    );
  }

  wanted(): Wanted {
    const { limit = Infinity, limitEach, seed = 0 } = this.options,
      order = this.#order,
      best = this.#best;
    if (limitEach) return { kind: "each", size: limitEach, order, seed };
    if (best && best.size < Infinity) {
      return { kind: "best", size: best.size, order, seed, bound: best.bound };
    }
    return { kind: "first", size: limit + 1, order };
  }

  /** The best of each row that a piece closes, best first. Without a piece, it closes the last. */
  #closeRows(next?: HostArray[]): HostArray[] {
    const { layout } = this, size = this.options.limitEach!;
    const piece = joinedColumns(layout, [this.#open, next].filter((each) => !!each)),
      [rows] = piece,
      places: number[] = [];
    let last = 0;
    for (let start = 0, end = 1; start < rows.length; start = end++) {
      while (rows[end] === rows[start]) end++;
      last = places.length;
      if (end === start + 1) places.push(start);
      else {
        const best = new Best(PLACES, (at) => this.#costOf({ piece, at }), size);
        for (let at = start; at < end; at++) best.add(at);
        for (const { match } of best.sorted()) places.push(match);
        this.#cut ||= best.cut;
      }
    }
    this.#open = next && picked(layout, piece, places.splice(last));
    return picked(layout, piece, places);
  }

  /** The matches of a piece that can go to the caller now. */
  *#pass(matches: HostArray[]): Generator<Outcome<HostArray[]>> {
    const best = this.#best, { length } = matches[0];
    if (!best) return yield { count: BigInt(length), matches };
    // Those that may be kept are copied, so that they do not hold on to the rest of their piece.
    const { bound } = best,
      own = new Best(PLACES, (at) => this.#costOf({ piece: matches, at }), best.size);
    for (let at = 0; at < length; at++) own.add(at);
    const kept = own.sorted().filter(({ cost }) => !(cost > bound!));
    const piece = picked(this.layout, matches, kept.map(({ match }) => match));
    kept.forEach(({ cost }, at) => best.add({ piece, at }, cost));
  }

  *#rest(): Generator<Outcome<HostArray[]>> {
    if (this.#open) yield* this.#pass(this.#closeRows());
    if (!this.#best) return;
    const { layout, options: { sample } } = this,
      all = this.#best.sorted(),
      kept = all.slice(0, sample).map(({ match }) => match);
    const starts = new Map<HostArray[], number>();
    let end = 0;
    for (const { piece } of kept) {
      if (!starts.has(piece)) starts.set(piece, end), end += piece[0].length;
    }
    const whole = joinedColumns(layout, [...starts.keys()]),
      places = kept.map(({ piece, at }) => starts.get(piece)! + at);
    const matches = picked(layout, whole, places);
    this.#cut ||= kept.length < all.length;
    yield { count: BigInt(kept.length), matches: sample ? inUsualOrder(layout, matches) : matches };
  }

  /** What is chosen from some findings. It ends with `Stopped` if it has left a match out. */
  async *from(
    findings: AsyncIterable<Finding> | Iterable<Finding>,
  ): AsyncGenerator<Outcome<HostArray[]>> {
    const { limitEach } = this.options;
    try {
      for await (const { matches, cut } of findings) {
        if (limitEach && cut) this.#cut = true;
        if (matches) yield* this.#pass(limitEach ? this.#closeRows(matches) : matches);
      }
    } catch (error) {
      for (const outcome of error instanceof TimeUp ? this.#rest() : []) {
        yield { ...outcome, timedOut: true };
      }
      throw error;
    }
    yield* this.#rest();
    if (this.#cut) throw new Stopped();
  }
}
