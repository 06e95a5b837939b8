// How much work an engine is given at once. On a GPU that follows measured time: Windows resets a
// GPU that is busy with one submit for two seconds, and Deno does not survive the reset.
import type { Link } from "../runtime/link.ts";
import type { Device } from "../runtime/storage.ts";
import { sizeOf, type Span } from "../support/span.ts";
import type { SplitCause } from "./summary.ts";

/** Work is counted in steps of about a nanosecond of one CPU core. */
const STEPS_A_MS = 1e6;
/** The time to aim for on a GPU, and on a CPU core. */
const GPU_MS = 100;
const CPU_MS = 40;
/** What a kernel is first given takes this long on a fast GPU, and so 0.5 s on one 100 times slower. */
const FIRST_MS = 5;
/** The software adapter is about as fast as this many CPU cores. */
const SOFTWARE_SPEEDUP = 2;
/** The most that one measurement raises or lowers the work. A first run may include compiling. */
const MAX_GROWTH = 16;
const MAX_SHRINKING = 4;

/** A kind of GPU work. Its speed is measured for each object of this type, on each device. */
export interface KernelSpeed {
  /** How many times as fast as a CPU core a fast GPU is expected to run it. */
  readonly speedup: number;
  /** If its steps are only a guess: how many of them a CPU core was measured to do in a millisecond. */
  stepsPerMs?: number;
}

/** The positions that are to be cut into pieces, with what each costs. */
export interface Work {
  span: Span;
  kernel: KernelSpeed;
  stepsEach: number;
  /** The most positions in a piece: as the caller asks, and as memory allows. */
  asked?: number;
  fitting?: number;
}

/** The steps that each kernel was measured to do in `GPU_MS`. They serve later searches too. */
const measured = new WeakMap<Link, WeakMap<KernelSpeed, number>>();

/** The pace of one search. */
export class Pace {
  readonly splitFor: Set<SplitCause> = new Set();

  /** `takeTurn` lets timers and signals act, and throws if the search is to stop. */
  constructor(
    private readonly engine: { readonly device?: Device },
    private readonly takeTurn: () => Promise<void>,
  ) {}

  #first({ speedup }: KernelSpeed): number {
    return FIRST_MS * STEPS_A_MS * (this.engine.device!.info.software ? SOFTWARE_SPEEDUP : speedup);
  }

  /** The most steps of a kernel to run next. */
  steps(kernel: KernelSpeed): number {
    const { device } = this.engine;
    if (!device) return CPU_MS * (kernel.stepsPerMs ?? STEPS_A_MS);
    return measured.get(device.common.link)?.get(kernel) ?? this.#first(kernel);
  }

  /**
   * The steps of a batch whose size decides the order of its matches. They depend on no measurement,
   * so that the order repeats. Such a batch keeps to the pace by running in slices.
   */
  fixedSteps(kernel: KernelSpeed): number {
    const { device } = this.engine;
    if (!device) return this.steps(kernel);
    return this.#first(kernel) * (device.info.software ? 1 : GPU_MS / FIRST_MS);
  }

  /** Consecutive pieces of some work. Each is cut when it is asked for, at the pace of that moment. */
  *pieces(
    { span, kernel, stepsEach, asked = Infinity, fitting = Infinity }: Work,
  ): Generator<Span> {
    for (let [start, end] = span; start < end;) {
      const left = end - start, timely = this.steps(kernel) / stepsEach;
      const most = Math.max(1, Math.floor(Math.min(fitting, timely)));
      let size = Math.min(left, Math.max(1, Math.floor(asked)));
      if (most < size) {
        size = Math.ceil(left / Math.ceil(left / most));
        if (fitting < timely) this.splitFor.add("memory");
        else if (this.engine.device) this.splitFor.add("time");
      }
      yield [start, start += size];
    }
  }

  /** Runs so many steps on the GPU, and sets the kernel's pace by how long `run` waited for it. */
  async timed<T>(kernel: KernelSpeed, steps: number, run: () => Promise<T>): Promise<T> {
    await this.takeTurn();
    const { link } = this.engine.device!.common, before = link.waitedMs;
    const result = await run();
    const ms = link.waitedMs - before, old = this.steps(kernel), timely = steps * GPU_MS / ms;
    const next = ms > 2 * GPU_MS
      ? Math.max(Math.min(timely, old), old / MAX_SHRINKING, this.#first(kernel) / 64)
      : Math.max(Math.min(timely || 0, MAX_GROWTH * steps), old);
    measured.set(link, (measured.get(link) ?? new WeakMap()).set(kernel, next));
    return result;
  }

  /**
   * Has `launch` queue each piece of some work, and waits for the GPU after
   * each. The wait after the last is `finish`, which may read the results.
   */
  async inSlices<T>(
    work: Work,
    launch: (slice: Span) => void,
    finish: () => Promise<T>,
  ): Promise<T> {
    for (const slice of this.pieces(work)) {
      const timed = <R>(wait: () => Promise<R>): Promise<R> =>
        this.timed(work.kernel, sizeOf(slice) * work.stepsEach, () => (launch(slice), wait()));
      if (slice[1] === work.span[1]) return await timed(finish);
      await timed(() => this.wait());
    }
    return await finish();
  }

  /** Waits until the GPU has run all that is queued. */
  async wait(): Promise<void> {
    using marker = this.engine.device!.zeros("u32", 1);
    await marker.read();
  }
}
