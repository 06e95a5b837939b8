// What the library needs of Deno's Jupyter kernel. Outside the kernel, none of it has any effect.
import { formatCount } from "../support/display.ts";
import { inJupyter, KNOWN_DENO } from "./platform.ts";

let interrupt: AbortController | undefined;
/** The stop button's signal as a step began. A press that has stopped nothing yet is kept in it. */
let held: AbortSignal | undefined;
/** When the button was last pressed outside any step. */
let pressedAt = -Infinity;
/** Run All starts a cell within this time of the end of the last. */
const BETWEEN_CELLS_MS = 500;

/** A count is shown only if its cell ends this soon, which keeps it out of the cell after a failure. */
const OFFER_MS = 500;
let offer: { text: string; at: number } | undefined;

/**
 * The kernel drops a cell's value if it is a bigint. So a count is offered in its place, and is shown
 * if the cell ends with no value, and has shown nothing since.
 */
export function offerCount(count: bigint): bigint {
  if (interrupt) offer = { text: `Counted: ${formatCount(count)}`, at: performance.now() };
  return count;
}

/** The kernel has no public event for the end of a cell. On an unlisted Deno, `show` remains. */
function showOffers(): void {
  if (!KNOWN_DENO) return;
  const kernel = Object(Deno)[Object(Deno).internal].jupyter, send = kernel.broadcastResult;
  kernel.broadcastResult = (cell: number, value: unknown): unknown => {
    if (value === undefined && offer && performance.now() - offer.at < OFFER_MS) {
      publish({ "text/plain": offer.text });
    }
    offer = undefined;
    return send(cell, value);
  };
}

/** Makes the kernel show counts, and outlive the stop button, which kills one that has no listener. */
export function prepareKernel(): void {
  if (interrupt || !inJupyter()) return;
  interrupt = new AbortController();
  Deno.addSignalListener("SIGINT", () => {
    const pressed = interrupt!;
    interrupt = new AbortController();
    if (!held) pressedAt = performance.now();
    pressed.abort(new DOMException("The search was interrupted.", "AbortError"));
  });
  showOffers();
}

/** Aborts when the stop button is next pressed, or has aborted if a press is being held. */
export function nextInterrupt(): AbortSignal {
  prepareKernel();
  return held ?? (interrupt ?? new AbortController()).signal;
}

/** Makes a press from now on stop the next search or display too, if none is running at the time. */
export function holdStop(): AbortSignal {
  releaseStop();
  return held = nextInterrupt();
}

/** Forgets a press that is being held. */
export function releaseStop(): void {
  held = undefined;
}

/** Throws if a signal has aborted; by default, if a press is being held. That press is then spent. */
export function throwIfStopped(signal: AbortSignal | undefined = held): void {
  if (!signal?.aborted) return;
  releaseStop();
  throw signal.reason;
}

/** Whether the stop button may have been pressed between the last cell of a Run All and this one. */
export function wasJustStopped(): boolean {
  return performance.now() - pressedAt < BETWEEN_CELLS_MS;
}

/** Shows data by media type under the running cell. With an `id` seen before, it replaces that output. */
export function publish(data: Record<string, string>, id?: { name: string; seen: boolean }): void {
  if (!inJupyter()) return;
  offer = undefined;
  const transient = id ? { display_id: id.name } : {};
  const type = id?.seen ? "update_display_data" : "display_data";
  Deno.jupyter.broadcast(type, { data, metadata: {}, transient });
}
