// Workers that one search has finished with, kept a little while for the next. Starting eight takes
// longer than they need for a billion candidates.
import { letEndWithout } from "../runtime/platform.ts";

export const KEPT_MS = 5000;

interface Idle {
  worker: Worker;
  source: string;
  hold(): void;
}

const idle = new Set<Idle>();

/** Keeps a worker that has no job, if that need not keep the program from ending. Else ends it. */
export function retire(worker: Worker, source: URL): void {
  const hold = idle.size < navigator.hardwareConcurrency && letEndWithout(worker);
  if (!hold) return worker.terminate();
  const entry = { worker, source: source.href, hold };
  worker.onerror = worker.onmessage = (event: Event): void => {
    event.preventDefault();
    if (idle.delete(entry)) worker.terminate();
  };
  // The worker keeps the time, since a timer here would count as a leak in a user's tests.
  worker.postMessage(KEPT_MS);
  idle.add(entry);
}

/** A worker that was kept, if there is one. */
export function recall(source: URL): Worker | undefined {
  const entry = idle.values().find((entry) => entry.source === source.href);
  if (!entry) return undefined;
  idle.delete(entry);
  entry.hold();
  return entry.worker;
}
