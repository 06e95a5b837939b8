import type { Gpu } from "../../mod.ts";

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

/** The median device time of `runs` runs of a job after two to warm up. */
export async function deviceTime(
  gpu: Gpu,
  runs: number,
  job: () => Promise<unknown>,
): Promise<Pick<Figure, "unit" | "ours" | "kernels">> {
  const timings = [];
  for (let run = 0; run < runs + 2; run++) {
    timings.push(await gpu.time(async () => void await job()));
  }
  const { deviceMs, kernels } = middle(timings.slice(2), ({ deviceMs }) => deviceMs);
  return { unit: "ms", ours: deviceMs, kernels };
}
