// One search from start to end. It takes the outcomes in order, as far as the limit, and knows
// whether that was all.
import { offerCount } from "../runtime/jupyter.ts";
import { InputError, TimeLimitError } from "../support/errors.ts";
import { type Message, textOf } from "../support/message.ts";
import { type Bar, barOf, withBar } from "./bar.ts";
import { Executor, Stopped, TimeUp } from "./executor.ts";
import type { Placement, RunOptions } from "./options.ts";
import type { SplitCause, Summary } from "./summary.ts";

/** What a batch found: a count, and if they were to be listed, that many matches. */
export interface Outcome<M> {
  count: bigint;
  matches?: M;
  /** Present if the time is up, and these are only the best so far. */
  timedOut?: true;
}

/** The first `length` of a batch's matches. */
export interface Prefix<M> {
  matches: M;
  length: number;
}

/** A search that is ready to run. */
export interface Prepared<M> {
  options: RunOptions & Placement;
  worker?: URL;
  /** Whether the outcomes are the best first. */
  ranked?: boolean;
  /** They may hold more matches than the limit. */
  outcomes(executor: Executor): AsyncIterable<Outcome<M>>;
}

/** A search with its summary, which is final when the search has ended. */
export class Run<M> implements Summary {
  count = 0n;
  complete = false;
  declare timedOut?: true;
  declare proven?: boolean;
  declare bound?: string;
  device: "gpu" | "cpu" = "cpu";
  declare fallback?: string;
  declare splitFor?: SplitCause[];
  stats = { peakBytes: 0, ms: 0 };
  readonly #given: unknown;
  #fallback?: Message;
  #prepared?: Promise<Prepared<M>>;

  /**
   * `prepare` checks the input and the options that were `given`, and copies what it needs. It runs
   * now, before the caller can change them. Its error is thrown when the search starts.
   */
  constructor(given: unknown, prepare: () => Prepared<M>) {
    this.#given = given;
    const start = performance.now();
    this.#prepared = Promise.try(prepare);
    this.#prepared.catch(() => {});
    this.stats.ms = Math.round(performance.now() - start);
  }

  /** `fallback`, with the options that it names as data. */
  get fallbackMessage(): Message | undefined {
    return this.#fallback;
  }

  /** Runs the search, giving the matches if they are to be listed. */
  async *collect(): AsyncGenerator<Prefix<M>> {
    const prepared = this.#prepared;
    if (!prepared) throw new InputError("This stream has been read. Ask for a new one.");
    this.#prepared = undefined;
    const bar = barOf(this.#given);
    try {
      yield* this.#run(await prepared, bar);
    } catch (error) {
      bar?.fail(error);
      throw error;
    } finally {
      bar?.end(this.complete ? undefined : "incomplete");
    }
  }

  async *#run(prepared: Prepared<M>, bar?: Bar): AsyncGenerator<Prefix<M>> {
    const start = performance.now() - this.stats.ms;
    const { options, worker, outcomes, ranked } = prepared;
    if (ranked) this.proven = false;
    using executor = new Executor(withBar(options, bar), worker);
    try {
      const complete = yield* this.#take(outcomes(executor), options.limit ?? Infinity);
      await executor.conclude(complete);
      this.complete = complete;
      if (ranked) this.proven = !this.timedOut;
    } finally {
      const { name, fallback, device, pace: { splitFor } } = executor.engine;
      this.device = name;
      if (fallback) this.fallback = textOf(this.#fallback = fallback);
      if (splitFor.size > 0) this.splitFor = [...splitFor].sort();
      this.stats = {
        peakBytes: device?.allocator.peak ?? 0,
        ms: Math.round(performance.now() - start),
      };
    }
  }

  /** Gives the matches up to the limit, and returns whether those were all. */
  async *#take(
    outcomes: AsyncIterable<Outcome<M>>,
    limit: number,
  ): AsyncGenerator<Prefix<M>, boolean> {
    try {
      for await (const { count, matches, timedOut } of outcomes) {
        if (timedOut) this.timedOut = true;
        const over = this.count + count > limit;
        const taken = over ? BigInt(limit) - this.count : count;
        this.count += taken;
        if (matches && taken > 0n) yield { matches, length: Number(taken) };
        // After the time limit, the few outcomes that are left end with the error that has the bound.
        if (over && !timedOut) return false;
      }
      return !this.timedOut;
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      if (error instanceof TimeUp) {
        Object.assign(this, { timedOut: true }, error.bound && { bound: error.bound });
      }
      return false;
    }
  }

  /** Runs a search that only counts. */
  async summarize(): Promise<this> {
    await this.collect().next();
    return this;
  }

  /** Runs a search that only counts, and gives the count alone. */
  async total(): Promise<bigint> {
    const { count, timedOut } = await this.summarize();
    if (timedOut) throw new TimeLimitError(count);
    return offerCount(count);
  }

  /** This summary, as a stream of what `present` makes of each batch's matches. */
  stream<T>(present: (prefix: Prefix<M>) => T): AsyncIterable<T> & Summary {
    const collect = (): AsyncGenerator<Prefix<M>> => this.collect();
    return Object.assign(this, {
      async *[Symbol.asyncIterator](): AsyncGenerator<T> {
        for await (const prefix of collect()) yield present(prefix);
      },
    });
  }
}
