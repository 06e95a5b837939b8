// Workers that one search has finished with, kept a little while for the next. Starting eight takes
// longer than they need for a billion candidates.
import { letEndWithout } from "../runtime/platform.ts";

const KEPT_MS = 5000;

interface Idle {
  worker: Worker;
  source: string;
  /** Unlike a timer, this neither keeps a program from ending nor counts as a leak in its tests. */
  expiry: AbortSignal;
  hold(): void;
}

const idle = new Set<Idle>();

/** Keeps a worker that has no job, if that need not keep the program from ending. Else ends it. */
export function retire(worker: Worker, source: URL): void {
  const hold = idle.size < navigator.hardwareConcurrency && letEndWithout(worker);
  if (!hold) return worker.terminate();
  const entry = { worker, source: source.href, expiry: AbortSignal.timeout(KEPT_MS), hold };
  worker.onerror = entry.expiry.onabort = (event: Event): void => {
    event.preventDefault();
    if (idle.delete(entry)) worker.terminate();
  };
  worker.onmessage = null;
  worker.postMessage(null);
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
