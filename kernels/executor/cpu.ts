import { inJupyter, mayLoad, nextTurn, startThread, type Thread } from "../runtime/platform.ts";
import { OutOfMemoryError } from "../support/errors.ts";
import { option, say } from "../support/message.ts";
import { listen, recall, retire } from "./idle.ts";

/** A function that a worker knows by its name. It gives nothing if its matches outgrow their room. */
export type Task<I = never, O = unknown> = (input: I) => O | undefined;

/** A worker gets its next job in advance, so that it need not wait for the calling thread. */
export const JOBS_A_WORKER = 2;

interface Job {
  task: Task;
  input: unknown;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** The result of a task, which has none if its matches outgrew their room. */
export function fitting<T>(result: T): NonNullable<T> {
  if (result) return result;
  throw new OutOfMemoryError(
    say`The matches of one batch do not fit. Raise ${option("memoryLimit")}.`,
  );
}

function runHere({ task, input, resolve, reject }: Job): void {
  Promise.try(task, input as never).then(resolve, reject);
}

/** The CPU engine: runs tasks on workers, or with none, on the calling thread. */
export class Cpu implements Disposable {
  /** The jobs that each worker has been sent, oldest first. */
  readonly #workers = new Map<Thread, Job[]>();
  /** The workers that have been started, and cannot take jobs yet. */
  readonly #unready = new Set<Thread>();
  readonly #waiting: Job[] = [];
  /** Whether this thread is to start a worker or run a job in its next turn. */
  #turnTaken = false;
  #closed = false;

  /** The most workers to start. They start as jobs arrive. */
  threads = 0;

  /** `source` is a module that calls `serve` with every task. */
  constructor(private readonly source?: URL) {}

  /** Lets so many workers start, if any can. */
  allow(threads: number): void {
    this.threads = threads > 0 && this.source && mayLoad(this.source) ? threads : 0;
  }

  /** Runs a task. Its arrays are copied to a worker whole, so they must not be views. */
  async run<I, O>(task: Task<I, O>, input: I): Promise<O> {
    const result = await new Promise((resolve, reject) => {
      this.#waiting.push({ task, input, resolve, reject });
      this.#dispatch();
    });
    return fitting(result as O | undefined);
  }

  #dispatch(): void {
    if (this.#closed) return;
    if (this.threads === 0) this.#waiting.splice(0).forEach(runHere);
    for (let depth = 0; depth < JOBS_A_WORKER; depth++) {
      for (const [worker, jobs] of this.#workers) {
        const job = jobs.length === depth ? this.#waiting.shift() : undefined;
        if (!job) continue;
        jobs.push(job);
        // Deno's worker looks through a plain object for ports, item by item of every typed array.
        worker.postMessage(new Map([[job.task.name, job.input]]));
      }
    }
    // A stream may be dropped unfinished, and its workers must then let the program end.
    for (const [worker, jobs] of this.#workers) worker[jobs.length > 0 ? "ref" : "unref"]();
    if (this.#waiting.length === 0 || this.#turnTaken) return;
    const lacking = this.#started < this.threads;
    if (!lacking && this.#workers.size > 0) return;
    const kept = lacking && recall(this.source!);
    if (kept) return this.#employ(kept);
    // Starting one holds this thread up for a while, so the others are given work in between.
    // Once all have been started, this thread runs jobs until one of them is ready.
    this.#turnTaken = true;
    nextTurn().then(() => {
      this.#turnTaken = false;
      if (this.#closed) return;
      if (lacking) this.#start();
      else if (this.#workers.size === 0) this.#waiting.splice(0, 1).forEach(runHere);
      this.#dispatch();
    });
  }

  get #started(): number {
    return this.#workers.size + this.#unready.size;
  }

  /**
   * In the Deno kernel, a new worker waits a second for a debugger. Results are taken in order, so a
   * job sent to it would hold up the whole search. There it gets none until it has answered once.
   */
  #start(): void {
    const worker = startThread(this.source!);
    if (!inJupyter()) return this.#employ(worker);
    this.#unready.add(worker);
    listen(worker, () => {
      this.#unready.delete(worker);
      if (this.#closed) retire(worker, this.source!);
      else this.#employ(worker);
    }, () => {
      if (!this.#unready.delete(worker)) return;
      this.threads = this.#started;
      this.#dispatch();
    });
    worker.unref();
    // It answers "idle" after so many milliseconds.
    worker.postMessage(0);
  }

  #employ(worker: Thread): void {
    const jobs: Job[] = [];
    listen(worker, (data) => {
      // A kept worker may have said this just as it was sent its first job.
      if (data === "idle") return;
      jobs.shift()?.resolve(data);
      this.#dispatch();
    }, () => {
      // The jobs of a worker that fails, cannot load or just ends go to the others and last to the
      // calling thread, where a job that is itself at fault throws.
      if (!this.#workers.delete(worker)) return;
      this.threads = this.#started;
      this.#waiting.unshift(...jobs.splice(0));
      this.#dispatch();
    });
    this.#workers.set(worker, jobs);
    this.#dispatch();
  }

  [Symbol.dispose](): void {
    this.#closed = true;
    for (const [worker, jobs] of this.#workers) {
      if (jobs.length > 0) worker.terminate();
      else retire(worker, this.source!);
    }
    this.#workers.clear();
  }
}
