import { type Gpu, openGpu } from "../../../mod.ts";
import { COMBINATIONS, ROWS } from "../../../scripts/bench/workloads.ts";
import { isSmall } from "./common.ts";

const [KiB, MiB, GiB] = [2 ** 10, 2 ** 20, 2 ** 30];

/** A device for the comparison of strategies, and the sizes that suit it. */
export interface Setting {
  gpu: Gpu;
  blockCounts: number[];
  combinations: number;
  budgets: number[];
}

/** Opens a device. Scaled down, it binds only 2 MiB, so that the worst case still outgrows it. */
export async function openForComparison(): Promise<Setting> {
  const gpu = await openGpu({ memoryLimit: 8 * GiB });
  if (!isSmall(gpu)) {
    const blockCounts = [256, 512, 1024, 2048, 4096, 8192, 16384, 32768, ROWS];
    return { gpu, blockCounts, combinations: COMBINATIONS, budgets: [256 * MiB, GiB, 8 * GiB] };
  }
  gpu[Symbol.dispose]();
  return {
    gpu: await openGpu({ bindingLimit: 2 * MiB }),
    blockCounts: [32, 64, 128, 256],
    combinations: 4000,
    budgets: [256 * KiB, MiB, 8 * MiB],
  };
}
