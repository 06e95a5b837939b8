// What the engines cost to start, in steps of about a nanosecond of one CPU core.

/** Starting a worker holds the calling thread up for this long. */
const WORKER_START = 2e7;
/** Each multiple of this much work repays starting one more worker. */
const WORKER_WORK = 1e8;
/** More work than this repays opening a GPU. */
export const GPU_WORK = 1e9;

/** The workers that so many steps of work would repay. */
export function threadsFor(work: number): number {
  // Workers start one after another, so the work is done before any past the square root could help.
  const useful = Math.min(work / WORKER_WORK, Math.sqrt(work / WORKER_START));
  return Math.min(navigator.hardwareConcurrency, Math.floor(useful));
}
