// The batches of a lattice search. Several bases are reduced at once on the workers, a slice at a time,
// and after each slice a beam searches the basis for about as long. All of it is counted work, and the
// bases take strict turns, so the order of the beams depends on no clock.
import type { Capacity, EngineBatch } from "../../../executor/batch.ts";
import type { Cpu } from "../../../executor/cpu.ts";
import type { Engine } from "../../../executor/engine.ts";
import type { Pace } from "../../../executor/pace.ts";
import type { Device } from "../../../runtime/storage.ts";
import { COSTS, KERNELS, LATTICE } from "../costs.ts";
import { beamModule } from "./beam.wat.ts";
import { beamOnCpu } from "./beam_cpu.ts";
import { reduceOnCpu, type Reduction } from "./bkz.ts";
import { type Beam, type BeamTask, recordBytes, type Tree } from "./tree.ts";

const LEAST_WIDTH = 2 ** 6;
const MOST_WIDTH = 2 ** 24;

/** A beam with its width, and the basis that it searched. */
export interface Searched extends Beam {
  beamWidth: number;
  basis: Reduction;
}

class BeamBatch implements EngineBatch<Searched> {
  readonly weight = 0;

  constructor(
    private readonly basis: Reduction & Tree,
    private readonly width: number,
    private readonly pace: Pace,
    readonly steps?: number,
  ) {}

  async #search(run: (task: BeamTask) => Promise<Beam>): Promise<Searched> {
    const { basis, basis: { norms, centres, weights, lastWeights }, width } = this;
    return {
      ...await run({ norms, centres, weights, lastWeights, width }),
      beamWidth: width,
      basis,
    };
  }

  onGpu(device: Device): Promise<Searched> {
    return this.#search(async (task) =>
      (await import("./beam_gpu.ts")).beamOnGpu(device, task, this.pace)
    );
  }

  onCpu(cpu: Cpu): Promise<Searched> {
    return this.#search(async (task) =>
      cpu.run(beamOnCpu, { ...task, module: await beamModule() })
    );
  }

  split(): BeamBatch[] | undefined {
    const { basis, width, pace } = this;
    return width > LEAST_WIDTH ? [new BeamBatch(basis, width >> 1, pace)] : undefined;
  }

  fit(capacity: Capacity): BeamBatch[] {
    return [batchOf(this.basis, 1, capacity)];
  }
}

/** The steps of the next slice on a basis. Slices grow, so that an easy problem ends early. */
function sliceFor({ steps }: Reduction, { engine }: Capacity): number {
  const most = engine === "hardware" ? LATTICE.gpuSlice : LATTICE.cpuSlice;
  return Math.min(Math.max(LATTICE.sliceShare * steps, LATTICE.firstSlice), most);
}

/** The beam for a slice on one of so many `bases`. A GPU has all of their beams to run in that time. */
function batchOf(basis: Reduction & Tree, bases: number, capacity: Capacity): BeamBatch {
  const { engine, bytes, arrayBytes, pace } = capacity, levels = basis.norms.length - 1;
  const slice = sliceFor(basis, capacity), onGpu = engine === "hardware";
  const nodes = slice * (onGpu ? KERNELS.beam.speedup / bases : 1) / COSTS.beamNode;
  const fitting = Math.min(0.45 * bytes, arrayBytes) / recordBytes(levels);
  // Few different widths let a GPU use its buffers again.
  const timely = 2 ** (Math.round(2 * Math.log2(nodes / levels)) / 2);
  const width = Math.floor(Math.max(Math.min(timely, fitting, MOST_WIDTH), LEAST_WIDTH));
  return new BeamBatch(basis, width, pace, onGpu ? slice / bases : 2 * slice);
}

/** The beams of some bases, until each has had so many steps of reduction. `bases` follows them. */
export async function* beamsOf(
  bases: Reduction[],
  engine: Engine,
  steps: number,
): AsyncGenerator<EngineBatch<Searched>> {
  const reduce = (basis: Reduction): Promise<Reduction & Tree> | undefined => {
    if (basis.steps >= steps) return undefined;
    const reduced = engine.cpu.run(reduceOnCpu, {
      ...basis,
      more: sliceFor(basis, engine.capacity),
    });
    // Its failure is thrown in its turn, or not at all if the search has ended by then.
    return reduced.catch(() => {}), reduced;
  };
  const { capacity } = engine, pending = bases.map(reduce);
  for (let turn = 0; pending[turn]; turn = (turn + 1) % bases.length) {
    const basis = bases[turn] = await pending[turn]!;
    pending[turn] = reduce(basis);
    yield batchOf(basis, bases.length, engine.device ? capacity : engine.capacity);
  }
}
