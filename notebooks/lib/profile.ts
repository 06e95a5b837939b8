import { z } from "zod";
import { deviceOf } from "../../kernels/runtime/device_of.ts";
import { nextInterrupt, throwIfStopped } from "../../kernels/runtime/jupyter.ts";
import { nextTurn } from "../../kernels/runtime/platform.ts";
import { reclaim } from "../../kernels/runtime/reclaim.ts";
import { formatBytes } from "../../kernels/support/bytes.ts";
import { check, functionSchema } from "../../kernels/support/check.ts";
import { formatCount } from "../../kernels/support/display.ts";
import { type Gpu, OutOfMemoryError, type SplitCause } from "../../mod.ts";
import { withTable } from "./table.ts";

/** What a job cost at one block count. Where it did not fit, the costs are NaN. */
export interface ProfileRow {
  /** The block count that the job was given. */
  blocks: number;
  /** False if the job threw an `OutOfMemoryError`. */
  fits: boolean;
  /** Whether a search of the job cut its batches smaller than it was asked to, for memory or time. */
  split?: boolean;
  /** Why it did so. */
  splitFor?: SplitCause[];
  /** The ledger's peak, which includes arrays that were live before the job. */
  peakBytes: number;
  /** The bytes read back to the host. */
  readBytes: number;
  /** The time of its kernels; NaN if the adapter has no timestamps. */
  deviceMs: number;
  /** The time on the host's clock, allocation included, since each run starts with no pool. */
  wallMs: number;
}

/** How to profile. */
export interface ProfileOptions {
  /** Is awaited before each measured run, and is not measured. */
  prepare?: () => unknown;
  /** Stops between runs, and throws the signal's reason. */
  signal?: AbortSignal;
}

const optionsSchema = z.strictObject({
  prepare: functionSchema.optional(),
  signal: z.instanceof(AbortSignal).optional(),
});

/** Runs a job and frees what it returns, which would otherwise count against the next run. */
export async function runAndFree(job: () => unknown): Promise<void> {
  Object(await job())[Symbol.dispose]?.();
}

async function measure(gpu: Gpu, blocks: number, job: () => unknown): Promise<ProfileRow> {
  // Arrays that an earlier run dropped would count against this one. They can go after a turn.
  await nextTurn();
  if (gpu.memory.live > 0) reclaim();
  gpu.trim();
  const { common } = deviceOf(gpu);
  const [before, splits] = [gpu.traffic.readBytes, { ...common.splits }];
  try {
    const { deviceMs, wallMs } = await gpu.time(() => runAndFree(job));
    const readBytes = gpu.traffic.readBytes - before;
    const splitFor = (["memory", "time"] as const).filter((why) =>
      common.splits[why] > splits[why]
    );
    const costs = { peakBytes: gpu.memory.peak, readBytes, deviceMs, wallMs };
    return { blocks, fits: true, split: splitFor.length > 0, splitFor, ...costs };
  } catch (error) {
    if (!(error instanceof OutOfMemoryError)) throw error;
    return { blocks, fits: false, peakBytes: NaN, readBytes: NaN, deviceMs: NaN, wallMs: NaN };
  }
}

function describe(row: ProfileRow): object {
  const { blocks, fits, split, splitFor, peakBytes, readBytes, deviceMs, wallMs } = row;
  return {
    blocks: formatCount(blocks) + (split ? `, but split for ${splitFor!.join(" and ")}` : ""),
    peak: fits ? formatBytes(peakBytes) : "does not fit",
    "read back": fits ? formatBytes(readBytes) : "",
    "device ms": fits ? deviceMs.toFixed(2) : "",
    "wall ms": fits ? wallMs.toFixed(0) : "",
  };
}

/**
 * Runs a job on `gpu` once for each block count, and measures each run. One more run comes first,
 * unmeasured, to compile the kernels. What the job returns is disposed of, if it can be.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { openGpu } from "@sumsift/core";
 * import { profileMemory } from "@sumsift/core/notebook";
 *
 * using gpu = await openGpu({ memoryLimit: 2 ** 20 });
 * const rows = await profileMemory(gpu, [16, 4096], (blocks) => gpu.zeros("u32", 256 * blocks));
 * assert.equal(rows[0].peakBytes, 16 * 1024);
 * assert.equal(rows[1].fits, false);
 * ```
 */
export async function profileMemory(
  gpu: Gpu,
  blockCounts: readonly number[],
  job: (blocks: number) => unknown,
  options: ProfileOptions = {},
): Promise<ProfileRow[]> {
  deviceOf(gpu);
  const counts = check(z.array(z.int().min(1)).min(1), blockCounts, "block counts");
  check(functionSchema, job, "job");
  check(optionsSchema, options, "profile options");
  const rows: ProfileRow[] = [];
  const signal = AbortSignal.any([options.signal ?? [], nextInterrupt()].flat());
  throwIfStopped(signal);
  await measure(gpu, counts[0], () => job(counts[0]));
  for (const blocks of counts) {
    await options.prepare?.();
    throwIfStopped(signal);
    rows.push(await measure(gpu, blocks, () => job(blocks)));
  }
  return withTable(rows, `Memory profile on ${gpu.info.name}`, describe);
}
