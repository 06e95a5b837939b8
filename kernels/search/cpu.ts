import { OutOfMemoryError, SumsiftError } from "../runtime/errors.ts";
import { TASKS, type Tasks } from "./tasks.ts";
import type { TaskMessage } from "./worker.ts";

// `deno pack` compiles worker.ts because of the import above, but does not rewrite this path.
const WORKER = new URL(
  `./worker.${import.meta.url.endsWith(".js") ? "js" : "ts"}`,
  import.meta.url,
);

/** Whether a worker may load its source. One that may not would print an error. */
export function mayStartWorkers(): boolean {
  return WORKER.protocol !== "file:" ||
    Deno.permissions.querySync({ name: "read", path: WORKER }).state === "granted";
}

interface Job extends TaskMessage {
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** The CPU engine: runs tasks on workers, or with none, on the calling thread. */
export class Cpu implements Disposable {
  readonly #workers = new Set<Worker>();
  /** For each worker that waits for a job, the way to give it one. */
  readonly #idle: ((job: Job) => void)[] = [];
  readonly #waiting: Job[] = [];
  #closed = false;

  /** The most workers to start. They start as jobs arrive. */
  threads = 0;

  /** Runs a task. Its arrays are copied to a worker whole, so they must not be views. */
  async run<N extends keyof Tasks>(
    name: N,
    input: Parameters<Tasks[N]>[0],
  ): Promise<NonNullable<ReturnType<Tasks[N]>>> {
    const result = await new Promise((resolve, reject) => {
      this.#waiting.push({ name, input, resolve, reject });
      this.#dispatch();
    });
    if (result) return result as NonNullable<ReturnType<Tasks[N]>>;
    throw new OutOfMemoryError(
      "The matches of one batch do not fit. Raise memoryLimit (--memory).",
    );
  }

  #dispatch(): void {
    if (this.#closed) return;
    while (this.#waiting.length > 0 && this.#idle.length > 0) {
      this.#idle.pop()!(this.#waiting.shift()!);
    }
    if (this.#waiting.length > 0 && this.#workers.size < this.threads) this.#start();
    if (this.#workers.size > 0) return;
    for (const { name, input, resolve, reject } of this.#waiting.splice(0)) {
      Promise.try((): unknown => TASKS[name](input as never)).then(resolve, reject);
    }
  }

  #start(): void {
    const worker = new Worker(WORKER, { type: "module" });
    let current: Job | undefined;
    const give = (job: Job): void => {
      current = job;
      worker.postMessage({ name: job.name, input: job.input });
    };
    worker.onmessage = ({ data }): void => {
      current?.resolve(data);
      current = undefined;
      this.#idle.push(give);
      this.#dispatch();
    };
    // A worker that cannot load, for want of permission say, leaves its jobs to the calling thread.
    worker.onerror = (event): void => {
      event.preventDefault();
      current?.reject(new SumsiftError(`A CPU worker failed: ${event.message}`));
      worker.terminate();
      this.#workers.delete(worker);
      this.threads = this.#workers.size;
      this.#dispatch();
    };
    this.#workers.add(worker);
  }

  [Symbol.dispose](): void {
    this.#closed = true;
    for (const worker of this.#workers) worker.terminate();
  }
}
