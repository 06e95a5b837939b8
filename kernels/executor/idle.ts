// Workers that one search has finished with, kept a little while for the next. Starting eight takes
// longer than they need for a billion candidates.
import { setReferenced } from "../runtime/platform.ts";

export const KEPT_MS = 5000;

/** The idle workers, each with the URL of the module that it runs. */
const idle = new Map<Worker, string>();

/** Keeps a worker that has no job, if that need not keep the program from ending. Else ends it. */
export function retire(worker: Worker, source: URL): void {
  const kept = idle.size < navigator.hardwareConcurrency && setReferenced(worker, false);
  if (!kept) return worker.terminate();
  worker.onerror = worker.onmessage = (event: Event): void => {
    event.preventDefault();
    if (idle.delete(worker)) worker.terminate();
  };
  // The worker keeps the time, since a timer here would count as a leak in a user's tests.
  worker.postMessage(KEPT_MS);
  idle.set(worker, source.href);
}

/** A worker that was kept, if there is one. */
export function recall(source: URL): Worker | undefined {
  const worker = idle.keys().find((worker) => idle.get(worker) === source.href);
  if (worker) idle.delete(worker);
  return worker;
}
