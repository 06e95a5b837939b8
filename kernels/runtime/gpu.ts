import { z } from "zod";
import { type AdapterInfo, openDevice } from "./adapter.ts";
import type { DeviceArray } from "./array.ts";
import { check } from "./check.ts";
import { Device } from "./device.ts";
import type { HostArray, ItemType, ItemTypeOf } from "./element.ts";
import { Link } from "./link.ts";
import type { Timing } from "./timing.ts";

/** The ledger of device memory, in bytes. Staging buffers count. */
export interface Memory {
  /** In arrays and reads that are in use. */
  readonly live: number;
  /** Freed, and kept for reuse. */
  readonly pooled: number;
  /** The most that `live` and `pooled` have come to together. */
  readonly peak: number;
}

/** What has passed between the host and the device since it was opened. */
export interface Traffic {
  /** Transfers to the device. */
  readonly uploads: number;
  /** The bytes in them. */
  readonly uploadedBytes: number;
  /** Round trips: times that the host waited for data. */
  readonly readBacks: number;
  /** The bytes that they brought. */
  readonly readBytes: number;
  /** Buffers created because the pool had none to reuse. */
  readonly allocations: number;
}

/** An open GPU. Disposing of it frees every array on it. */
export interface Gpu extends Disposable {
  /** The adapter and its limits. */
  readonly info: AdapterInfo;
  /** The memory ledger, as it stands. */
  readonly memory: Memory;
  /** The transfer counters, as they stand. */
  readonly traffic: Traffic;
  /** Copies a typed array to the device. */
  upload<A extends HostArray>(data: A): DeviceArray<ItemTypeOf<A>>;
  /** Allocates an array of zeros. */
  zeros<T extends ItemType>(type: T, length: number): DeviceArray<T>;
  /** Runs `job`, and times every kernel that this GPU runs meanwhile. */
  time<T>(job: () => T | Promise<T>): Promise<Timing<T>>;
  /** Returns the pooled buffers to the driver, and starts `memory.peak` afresh. */
  trim(): void;
}

/** How to open a GPU. */
export interface GpuOptions {
  /** The most device memory to hold, in bytes. Default 4 GiB. */
  memoryLimit?: number;
  /** Lowers the size of the largest array, in bytes, to behave as a smaller device would. */
  bindingLimit?: number;
  /** False keeps kernels from using subgroup operations. */
  subgroups?: boolean;
}

/** A driver may lose the device as its memory fills, so there is always a limit. */
export const DEFAULT_MEMORY_LIMIT = 4 * 2 ** 30;

const optionsSchema = z.strictObject({
  memoryLimit: z.number().positive().default(DEFAULT_MEMORY_LIMIT),
  bindingLimit: z.number().min(1024).optional(),
  subgroups: z.boolean().default(true),
});

/**
 * Opens the fastest adapter, which is a software one only if there is no other.
 * Throws a `NoAdapterError` if there is none.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { openGpu } from "@sumsift/core";
 *
 * using gpu = await openGpu({ memoryLimit: 256 * 2 ** 20 });
 * using xs = gpu.upload(new Float32Array([1, 2, 3, 4]));
 * assert.equal(gpu.memory.live, 16);
 * assert.deepEqual(await xs.read(), new Float32Array([1, 2, 3, 4]));
 * ```
 */
export async function openGpu(options: GpuOptions = {}): Promise<Gpu> {
  const { subgroups, ...limits } = check(optionsSchema, options, "GPU options");
  return Device.owning(new Link(await openDevice(subgroups)), limits);
}

let common: Promise<Link> | undefined;

/** A device for one job, with its own memory, on a link that stays open for the next job. */
export async function borrowDevice(memoryLimit: number = DEFAULT_MEMORY_LIMIT): Promise<Device> {
  const tried = common;
  const link = await tried?.catch(() => undefined);
  if ((!link || link.fault) && common === tried) {
    common = openDevice(true).then((opened) => new Link(opened));
  }
  return Device.borrowing(await common!, memoryLimit);
}
