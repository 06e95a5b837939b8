// The batches of a lattice search. Each reduces a fresh basis, and searches it with a beam for about as
// long. Many bases that differ find more than a few that are reduced further. Their work is counted, and
// grows with their number, so that nothing depends on a clock.
import type { Capacity, EngineBatch } from "../../../executor/batch.ts";
import type { Cpu } from "../../../executor/cpu.ts";
import type { Executor } from "../../../executor/executor.ts";
import type { Device } from "../../../runtime/storage.ts";
import { once } from "../../../support/once.ts";
import type { Span } from "../../../support/span.ts";
import { COSTS, KERNELS, LATTICE } from "../costs.ts";
import { beamModule } from "./beam.wat.ts";
import { latticeOnCpu } from "./beam_cpu.ts";
import { type Reduced, reduceOnCpu, type Reduction } from "./bkz.ts";
import { type Beam, recordBytes } from "./tree.ts";

const LEAST_WIDTH = 2 ** 6;
const MOST_WIDTH = 2 ** 24;
/** The most memory of a beam on a GPU. A wider one finds less than one more basis does. */
const MOST_BYTES = 2 ** 32;

/** The workers of a lattice search. */
export const THREADS: number = Math.min(navigator.hardwareConcurrency, 32);

/** A beam with its width, and the basis that it searched. */
export interface Searched extends Beam {
  width: number;
  rows: Float64Array;
}

class BeamBatch implements EngineBatch<Searched> {
  readonly weight = 0;
  readonly steps: number;
  /** Starts the reduction on a worker, if it has not been started. */
  readonly reduced: () => Promise<Reduced>;
  #width: number;

  constructor(
    private readonly reduction: Reduction,
    private readonly executor: Executor,
    capacity: Capacity,
  ) {
    const { rows, columns, steps } = reduction, levels = rows.length / columns - 1;
    // A GPU searches the bases of all the workers in the time that each takes for one.
    const onGpu = capacity.engine === "hardware";
    this.steps = onGpu ? steps / THREADS : 2 * steps;
    const nodes = (onGpu ? this.steps * KERNELS.beam.speedup : steps) / COSTS.beamNode;
    // Few different widths let a GPU use its buffers again.
    const timely = 2 ** (Math.round(2 * Math.log2(nodes / levels)) / 2);
    const bytes = Math.min(0.49 * Math.min(capacity.bytes, MOST_BYTES), capacity.arrayBytes);
    this.#width = Math.floor(
      Math.max(Math.min(timely, bytes / recordBytes(levels), MOST_WIDTH), LEAST_WIDTH),
    );
    this.reduced = once(() => executor.engine.cpu.run(reduceOnCpu, reduction));
  }

  async onGpu(device: Device): Promise<Searched> {
    const { beamOnGpu } = await import("./beam_gpu.ts"), width = this.#width;
    const reduced = await this.executor.wait(this.reduced());
    return {
      ...await beamOnGpu(device, reduced, width, this.executor.engine.pace),
      width,
      rows: reduced.rows,
    };
  }

  async onCpu(cpu: Cpu): Promise<Searched> {
    const width = this.#width, module = await beamModule();
    return { ...await cpu.run(latticeOnCpu, { ...this.reduction, width, module }), width };
  }

  split(): BeamBatch[] | undefined {
    return (this.#width >>= 1) < LEAST_WIDTH ? undefined : [this];
  }

  fit(capacity: Capacity): BeamBatch[] {
    return [new BeamBatch(this.reduction, this.executor, capacity)];
  }
}

/** The steps that are spent on reducing the basis with some number. */
export function stepsOf(rank: number, number: number): number {
  const first = Math.max(LATTICE.cubeSteps * rank ** 3, LATTICE.leastSteps);
  return Math.min(first * (1 + number / LATTICE.doubling), LATTICE.mostSteps);
}

/** The batches of the bases with some numbers. For a GPU, the workers reduce them ahead of their turn. */
export function* beamsOf(
  coset: Omit<Reduction, "steps">,
  [first, end]: Span,
  executor: Executor,
): Generator<EngineBatch<Searched>> {
  const rank = coset.rows.length / coset.columns - 1,
    { engine, engine: { capacity } } = executor,
    waiting: BeamBatch[] = [];
  for (let number = first; number < end; number++) {
    const seed = Math.imul(coset.seed ^ number, 0x85ebca6b);
    const batch = new BeamBatch(
      { ...coset, seed, steps: stepsOf(rank, number) },
      executor,
      capacity,
    );
    // Its failure is thrown in its turn, or not at all if the search has ended by then.
    if (engine.device) batch.reduced().catch(() => {});
    if (waiting.push(batch) > (engine.device ? 1.5 * engine.cpu.threads : 0)) {
      yield waiting.shift()!;
    }
  }
  yield* waiting;
}
