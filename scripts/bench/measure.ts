import { defineKernel, type Gpu } from "../../mod.ts";

/** One figure, with its peer's from the same run. */
export interface Figure {
  name: string;
  unit: "ms" | "MiB";
  ours: number;
  peer?: string;
  peers?: number;
  /** The device time of each kernel. */
  kernels?: Record<string, number>;
}

/** A group of benchmarks. It throws if an answer is wrong. `gpu` is absent without hardware. */
export type Group = (gpu: Gpu | undefined) => AsyncGenerator<Figure>;

export const MiB = 2 ** 20;

function middle<T>(runs: T[], of: (run: T) => number): T {
  return runs.toSorted((a, b) => of(a) - of(b))[runs.length >> 1];
}

/** The median wall time of `runs` runs of a job after one to warm up, and its last result. */
export async function wallTime<T>(
  runs: number,
  job: () => Promise<T>,
): Promise<{ ms: number; result: T }> {
  let result = await job();
  const times = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    result = await job();
    times.push(performance.now() - start);
  }
  return { ms: middle(times, (ms) => ms), result };
}

const SPIN = defineKernel({
  name: "spin",
  outputs: { sink: "u32" },
  body: `var x = i;
    for (var k = 0u; k < 20000u; k++) { x = x * x + k; }
    if (x == 0u) { sink[0] = i; }`,
});

/**
 * Keeps a hardware GPU at work for `ms`. Under Vulkan a GPU that mostly waits drops its clock about
 * fivefold, which a CUDA context prevents; this brings it back up before a timed run.
 */
export async function keepBusy(gpu: Gpu, ms: number = 300): Promise<void> {
  if (gpu.info.software) return;
  using sink = gpu.zeros("u32", 1);
  for (const start = performance.now(); performance.now() - start < ms;) {
    for (let k = 0; k < 8; k++) await SPIN.run(gpu, 2 ** 20, { sink });
    await sink.read();
  }
}

/** The median device time of `runs` runs of a job after one to warm up. */
export async function deviceTime(
  gpu: Gpu,
  runs: number,
  job: () => Promise<unknown>,
): Promise<Pick<Figure, "unit" | "ours" | "kernels">> {
  const timings = [];
  await job();
  for (let run = 0; run < runs; run++) {
    await keepBusy(gpu, run === 0 ? 400 : 40);
    timings.push(await gpu.time(async () => void await job()));
  }
  const { deviceMs, kernels } = middle(timings, ({ deviceMs }) => deviceMs);
  return { unit: "ms", ours: deviceMs, kernels };
}
