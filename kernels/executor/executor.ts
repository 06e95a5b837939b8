// The one loop that runs every search. It alone has progress, cancellation, the time limit,
// counted work, splitting when memory is short, and overlapping batches.
import { nextTurn, signalTurn } from "../runtime/platform.ts";
import { OutOfMemoryError, SumsiftError } from "../support/errors.ts";
import { advance, type Steps } from "../support/steps.ts";
import type { Batch, Capacity, EngineBatch } from "./batch.ts";
import { Engine } from "./engine.ts";
import type { Placement, Progress, RunOptions } from "./options.ts";

/** The longest that timers and signals are kept waiting, in milliseconds. */
const TURN_MS = 20;
/** The longest delay that a timer can have. */
const MAX_DELAY_MS = 2 ** 31 - 1;

/** Is thrown through a search to end it early, with what it has found. */
export class Stopped extends Error {}

/** Ends a search early because its time is up. */
export class TimeUp extends Stopped {
  /** Of a ranking: a score that no match can beat. */
  bound?: string;
}

/** A batch that has been taken from its source. */
interface Queued<R> {
  batch: Batch<R>;
  /** Absent until it has been started. */
  pending?: Promise<R>;
  prefetched?: Disposable;
}

type Source<R> = Iterable<Batch<R>> | AsyncIterable<Batch<R>>;

/** The batches that were taken from a source, and those that it has left, cut anew for `capacity`. */
async function* refitted<R>(
  taken: Queued<R>[],
  rest: AsyncIterator<Batch<R>> | Iterator<Batch<R>>,
  capacity: Capacity,
): AsyncGenerator<Batch<R>> {
  const fitted = (batch: Batch<R>): Iterable<Batch<R>> =>
    "fit" in batch ? batch.fit!(capacity) : [batch];
  for (const { batch, pending } of taken) {
    // A batch for the calling thread has run already.
    const result = "onHost" in batch ? await pending : undefined;
    yield* "onHost" in batch ? [{ weight: batch.weight, onHost: () => result }] : fitted(batch);
  }
  for (let next; !(next = await rest.next()).done;) yield* fitted(next.value);
}

/** Runs the batches of one search on its engine. */
export class Executor implements Disposable {
  readonly engine: Engine;
  readonly #stop = new AbortController();
  readonly #signal: AbortSignal;
  readonly #deadline: number;
  readonly #timer?: ReturnType<typeof setTimeout>;
  readonly #progress: Progress = { fraction: 0, count: 0n };
  /** The promises of `onProgress` that have not settled. */
  readonly #reports = new Set<Promise<unknown>>();
  #lastTurn = performance.now();
  /** The steps of the batches that have been started. */
  #steps = 0;
  /** For each call of `within` that is under way, a function that throws once its steps are too many. */
  readonly #budgets = new Set<(steps: number) => void>();

  constructor(private readonly options: RunOptions & Placement, worker?: URL) {
    const { signal, timeLimit = Infinity } = options;
    this.engine = new Engine(options, () => this.takeTurn(), worker);
    this.#signal = AbortSignal.any([signal ?? [], this.#stop.signal].flat());
    this.#deadline = performance.now() + timeLimit;
    if (timeLimit < MAX_DELAY_MS) {
      this.#timer = setTimeout(() => this.#stop.abort(new TimeUp()), timeLimit);
    }
  }

  /** The milliseconds until the time limit. */
  get timeLeft(): number {
    return Math.max(0, this.#deadline - performance.now());
  }

  /** Waits for a promise, but no longer than the search is wanted. */
  async wait<T>(promise: T | Promise<T>): Promise<T> {
    const { promise: aborted, reject } = Promise.withResolvers<never>();
    const onAbort = (): void => reject(this.#signal.reason);
    this.#signal.addEventListener("abort", onAbort);
    if (this.#signal.aborted) onAbort();
    try {
      return await Promise.race([aborted, promise]);
    } finally {
      this.#signal.removeEventListener("abort", onAbort);
    }
  }

  /** The pieces of a source, each waited for as by {@link wait}. */
  async *each<T>(source: AsyncIterator<T>): AsyncGenerator<T> {
    try {
      for (let next; !(next = await this.wait(source.next())).done;) yield next.value;
    } finally {
      // Not awaited: a source that is stuck must not hold up an error or a cancellation.
      source.return?.().catch(() => {});
    }
  }

  /** Gives the event loop a turn if one is due, and throws if the search is to stop. */
  async takeTurn(): Promise<void> {
    if (performance.now() - this.#lastTurn > TURN_MS) {
      await signalTurn();
      this.#lastTurn = performance.now();
    }
    if (performance.now() >= this.#deadline) this.#stop.abort(new TimeUp());
    this.#signal.throwIfAborted();
  }

  /** Runs work that lies outside any batch, in slices. The first slice runs whatever the time. */
  async finish<T>(steps: Steps<T>): Promise<T> {
    for (;; await this.takeTurn()) {
      const step = advance(steps);
      if (step.done) return step.value;
    }
  }

  /**
   * Passes results on until `isSpent` says that the steps of their batches are too many. It returns
   * whether they came to their end first. Steps are counted, not timed, so the outcome repeats.
   */
  async *within<R>(
    results: AsyncIterable<R>,
    isSpent: (steps: number) => boolean,
  ): AsyncGenerator<R, boolean> {
    const start = this.#steps, spent = new Error("The budget is spent.");
    const budget = (steps: number): void => {
      if (isSpent(steps - start)) throw spent;
    };
    this.#budgets.add(budget);
    try {
      yield* results;
      return true;
    } catch (error) {
      if (error !== spent) throw error;
      return false;
    } finally {
      this.#budgets.delete(budget);
    }
  }

  /** Ends the results of any call of `within` whose budget would be spent by so many `more` steps. */
  expect(more: number): void {
    for (const budget of this.#budgets) budget(this.#steps + more);
  }

  /** Passes outcomes on, and shows their matches in the progress. */
  async *showing<O extends { count: bigint }>(outcomes: AsyncIterable<O>): AsyncGenerator<O> {
    for await (const outcome of outcomes) yield (this.#progress.count += outcome.count, outcome);
  }

  #report(weight: number): void {
    const { limit, onProgress } = this.options;
    const progress = this.#progress;
    progress.fraction = Math.min(progress.fraction + weight, 1);
    if (limit !== undefined && progress.count > limit) progress.count = BigInt(limit);
    const returned: unknown = onProgress?.({ ...progress });
    if (typeof Object(returned).then !== "function") return;
    const report: Promise<unknown> = Promise.resolve(returned).then(
      () => this.#reports.delete(report),
      (error) => (this.#stop.abort(error), Promise.reject(error)),
    );
    report.catch(() => {});
    this.#reports.add(report);
  }

  /** Makes the last report, and throws if any report has failed. */
  async conclude(complete: boolean): Promise<void> {
    clearTimeout(this.#timer);
    this.#report(Number(complete));
    const reports = Promise.all(this.#reports);
    if (this.#reports.size > 0) await (this.#stop.signal.aborted ? reports : this.wait(reports));
  }

  #start<R>(queued: Queued<R>): Promise<R> {
    const { device, cpu } = this.engine;
    const batch = queued.batch as EngineBatch<R>;
    queued.pending ??= device ? batch.onGpu(device, this.#signal) : batch.onCpu!(cpu, this.#signal);
    // Its failure is thrown in its turn, or not at all if the search has ended by then.
    queued.pending.catch(() => {});
    return queued.pending;
  }

  /** Takes batches from a source until enough are under way. Says whether it may have more. */
  async #fill<R>(
    queue: Queued<R>[],
    source: AsyncIterator<Batch<R>> | Iterator<Batch<R>>,
  ): Promise<boolean> {
    const { device, concurrency } = this.engine;
    if (queue.length > 0) this.#start(queue[0]);
    const ahead = (): boolean => !!device && "prefetch" in (queue[0]?.batch ?? {});
    while (
      queue.length < concurrency + Number(ahead()) && !("onHost" in (queue.at(-1)?.batch ?? {}))
    ) {
      // A turn of the event loop lets the batch before reach the device ahead of the next upload.
      if (ahead()) await nextTurn();
      const next = source.next();
      const { done, value: batch } = next instanceof Promise ? await this.wait(next) : next;
      if (done) return false;
      this.expect(0);
      const result = "onHost" in batch ? batch.onHost() : undefined;
      this.#steps += batch.steps ?? 0;
      if ("onHost" in batch) {
        if (result === undefined) this.#report(batch.weight);
        else queue.push({ batch, pending: Promise.resolve(result) });
        break;
      }
      const queued: Queued<R> = { batch };
      if (queue.push(queued) <= concurrency) this.#start(queued);
      else queued.prefetched = unlessRefused(() => batch.prefetch?.(device!));
    }
    return true;
  }

  /** The results of batches, in their order. One that does not fit is split, and tried again. */
  async *run<R>(batches: Source<R>): AsyncGenerator<R> {
    const { engine } = this;
    const source = Symbol.asyncIterator in batches
      ? batches[Symbol.asyncIterator]()
      : batches[Symbol.iterator]();
    const queue: Queued<R>[] = [];
    try {
      for (let more = true; more || queue.length > 0;) {
        await this.takeTurn();
        more &&= await this.#fill(queue, source);
        const head = queue.shift();
        if (!head) continue;
        let result: R;
        try {
          // A GPU batch is short, and must give its memory back before the search ends.
          result = await (engine.device ? this.#start(head) : this.wait(this.#start(head)));
        } catch (error) {
          const batch = head.batch as EngineBatch<R>;
          const smaller = error instanceof OutOfMemoryError ? batch.split() : undefined;
          for (const { prefetched } of queue) prefetched?.[Symbol.dispose]();
          if (smaller) {
            engine.pace.splitFor.add("memory");
            yield* this.run(smaller);
            continue;
          }
          if (!engine.device || !engine.leaveGpu(error)) throw error;
          return yield* this.run(refitted([head, ...queue.splice(0)], source, engine.capacity));
        }
        this.options.signal?.throwIfAborted();
        yield result;
        this.#report(head.batch.weight);
      }
    } finally {
      for (const { pending, prefetched } of queue) {
        prefetched?.[Symbol.dispose]();
        if (engine.device) await pending?.catch(() => {});
      }
      Promise.resolve(source.return?.()).catch(() => {});
    }
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
    this.#stop.abort();
    this.engine[Symbol.dispose]();
  }
}

/** An upload ahead of time may fail. If its cause lasts, the batch meets it again in its turn. */
function unlessRefused<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch (error) {
    if (!(error instanceof SumsiftError)) throw error;
  }
}
