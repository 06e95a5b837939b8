// The GPU form of cpu.ts: a launch for each factor and a thread for each cell, between two tables.
import type { Pace } from "../../../executor/pace.ts";
import { gather } from "../../../primitives/columns.ts";
import { launchThreads } from "../../../runtime/launch.ts";
import { eachThread } from "../../../runtime/shader.ts";
import type { Device } from "../../../runtime/storage.ts";
import type { Span } from "../../../support/span.ts";
import { COSTS, KERNELS } from "../costs.ts";
import type { TallyTask } from "./cpu.ts";

// There is a table for each modulus, one after another.
const STEP = eachThread({
  name: "search: tally",
  inputs: { before: "u32", moduli: "u32" },
  outputs: { after: "u32" },
  params: { cells: "u32", sums: "u32", size: "u32", sum: "u32", subtracts: "u32" },
}, [`let modulus = moduli[i / cells];
var other = 0u;
if (i % cells / sums >= size && i % sums >= sum) { other = before[i - size * sums - sum]; }
let total = before[i] + select(other, modulus - other, subtracts == 1u);
after[i] = min(total, total - modulus);`]);

export async function tallyOnGpu(
  device: Device,
  task: TallyTask,
  pace: Pace,
): Promise<Uint32Array> {
  const { sizes, sums, factors, cells: wanted } = task, cells = sizes * sums;
  using first = device.zeros("u32", cells * task.moduli.length);
  using second = device.scratch("u32", first.length);
  using moduli = device.upload(Uint32Array.from(task.moduli));
  task.moduli.forEach((_, m) => first.write(new Uint32Array([1]), m * cells));
  let [before, after] = [first, second];
  const stepsEach = COSTS.cell * first.length;
  const multiply = (slice: Span): void => {
    for (const [size, sum, sign] of factors.slice(...slice)) {
      const factor = { size, sum, subtracts: Number(sign < 0) };
      launchThreads(device, STEP, first.length, { before, after, moduli, cells, sums, ...factor });
      [before, after] = [after, before];
    }
  };
  const readCells = async (): Promise<Uint32Array> => {
    using indices = device.upload(
      new Uint32Array(wanted.length * moduli.length).map((_, k) =>
        Math.floor(k / wanted.length) * cells + wanted[k % wanted.length]
      ),
    );
    using picked = gather({ words: before }, indices);
    return await picked.words.read() as Uint32Array;
  };
  const work = { span: [0, factors.length], kernel: KERNELS.tally, stepsEach } as const;
  return await pace.inSlices(work, multiply, readCells);
}
