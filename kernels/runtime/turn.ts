/** Waits for one turn of the event loop, in which timers, signals and finished I/O are handled. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}
