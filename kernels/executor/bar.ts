// The progress bar that a search has in a notebook, where the stop button cancels it.
import { nextInterrupt, publish, releaseStop } from "../runtime/jupyter.ts";
import { inJupyter } from "../runtime/platform.ts";
import { escapeHtml, formatCount, withoutMaths } from "../support/display.ts";
import type { Progress, RunOptions } from "./options.ts";

const REDRAW_MS = 100;
/** Work that ends sooner than this never shows a bar that was not asked for. */
const DELAY_MS = 200;

/** The bars that callers made, by the function that they hand to a search. */
const asked = new WeakMap<object, Bar>();

/** A bar under the running cell. One that was not asked for goes away when its work ends well. */
export class Bar {
  readonly signal: AbortSignal = nextInterrupt();
  readonly #id = { name: crypto.randomUUID(), seen: false };
  readonly #timer?: ReturnType<typeof setTimeout>;
  #latest: Progress = { fraction: 0, count: 0n };
  #drawnAt = -Infinity;
  #failure?: string;

  constructor(private readonly label: string, private readonly stays: boolean = false) {
    if (stays) {
      asked.set(this.onProgress, this);
      this.#draw();
    } else if (inJupyter()) this.#timer = setTimeout(() => this.#draw(), DELAY_MS);
  }

  readonly onProgress = (progress: Progress): void => {
    this.#latest = progress;
    const due = progress.fraction === 1 || performance.now() - this.#drawnAt >= REDRAW_MS;
    if (due && this.#id.seen) this.#draw();
  };

  #draw(outcome?: string): void {
    const { fraction, count } = this.#latest;
    const parts = [`${Math.floor(100 * fraction)}%`, count > 0n && `${formatCount(count)} found`];
    const text = `${this.label}: ${[...parts, outcome].filter(Boolean).join(", ")}`;
    // Without a value, a browser draws a bar that is busy.
    const value = fraction > 0 || outcome ? ` value="${Number(fraction)}"` : "";
    const html = withoutMaths(`<p><progress${value}></progress> ${escapeHtml(text)}</p>`);
    publish({ "text/html": html, "text/plain": text }, this.#id);
    this.#id.seen = true;
    this.#drawnAt = performance.now();
  }

  /** Makes the bar end by saying that its work failed. */
  fail(error: unknown): void {
    const interrupted = Object(error).name === "AbortError";
    if (interrupted) releaseStop();
    this.#failure = interrupted ? "interrupted" : "failed";
  }

  /** Draws the bar for the last time, or takes it away. */
  end(outcome?: string): void {
    clearTimeout(this.#timer);
    const failure = this.#failure;
    this.#failure = undefined;
    if (!this.#id.seen) return;
    if (this.stays || failure) this.#draw(failure ?? outcome);
    else publish({ "text/html": "", "text/plain": "" }, this.#id);
  }
}

/** In a notebook, the bar of a search: the one that its options name, or else one of its own. */
export function barOf(options: unknown): Bar | undefined {
  if (!inJupyter()) return undefined;
  return asked.get(Object(options).onProgress) ?? new Bar("Searching");
}

/** The same options, with the stop button and the bar added to the caller's signal and listener. */
export function withBar<O extends RunOptions>(options: O, bar?: Bar): O {
  if (!bar) return options;
  const { signal = [], onProgress } = options;
  return {
    ...options,
    signal: AbortSignal.any([signal, nextInterrupt()].flat()),
    onProgress: (progress) => (bar.onProgress(progress), onProgress?.(progress)),
  };
}
