import { z } from "zod";
import { formatBytes } from "../support/bytes.ts";
import { check, refuseOptions, refusePromise } from "../support/check.ts";
import { displayTable, withDisplay } from "../support/display.ts";
import { DisposedError, InputError, OutOfMemoryError } from "../support/errors.ts";
import { mark } from "../support/marks.ts";
import type { AdapterInfo } from "./adapter.ts";
import {
  bytesOf,
  elementOf,
  ELEMENTS,
  type HostArray,
  type ItemType,
  type ItemTypeOf,
} from "./element.ts";
import type { Memory, Traffic } from "./gpu.ts";
import type { Link } from "./link.ts";
import { INSPECT } from "./platform.ts";
import { type Allocator, Pool, Share } from "./pool.ts";
import type { Common } from "./read_back.ts";
import { releaseWith } from "./reclaim.ts";
import { type Device, Storage } from "./storage.ts";
import type { Timing } from "./timing.ts";

const shapeSchema = z.object({ type: z.enum(ELEMENTS), length: z.int().min(0) });

function closer(common: Common, ownsLink: boolean): () => void {
  return () => {
    common.closed = true;
    common.pool.close();
    if (ownsLink) common.link.device.destroy();
  };
}

/** A device whose buffers come from a pool. */
export class PooledDevice implements Device {
  #close = (): void => {};

  /** A share keeps its `parent` reachable, since an unreachable device is closed. */
  private constructor(
    readonly common: Common,
    readonly allocator: Allocator,
    readonly parent?: Device,
  ) {
    mark(this, "device");
  }

  static #open(link: Link, pool: Pool, bindingLimit: number, ownsLink: boolean): Device {
    const bindingBytes = Math.floor(Math.min(bindingLimit, link.info.bindingBytes) / 16) * 16;
    const counters = { uploads: 0, uploadedBytes: 0, readBacks: 0, readBytes: 0 };
    const info = { ...link.info, bindingBytes };
    const lent = new Set<object>();
    const common = {
      link,
      pool,
      info,
      counters,
      lent,
      splits: { memory: 0, time: 0 },
      closed: false,
    };
    const device = new PooledDevice(common, pool);
    device.#close = releaseWith(device, closer(common, ownsLink));
    return device;
  }

  /** A user's device, which closes its link with itself unless that was `adopted`. */
  static owning(
    link: Link,
    limits: { memoryLimit: number; bindingLimit?: number },
    adopted: boolean = false,
  ): Device {
    const pool = new Pool(link, limits.memoryLimit, true);
    return PooledDevice.#open(link, pool, limits.bindingLimit ?? Infinity, !adopted);
  }

  /** One job's device, which leaves the link open. */
  static borrowing(link: Link, memoryLimit: number): Device {
    return PooledDevice.#open(link, new Pool(link, memoryLimit, false), Infinity, false);
  }

  share(limit: number = Infinity): Device {
    return new PooledDevice(this.common, new Share(this.allocator, limit), this);
  }

  /** The link, if it can still be used. */
  get link(): Link {
    if (this.common.closed) {
      throw new DisposedError("This GPU was disposed of. Keep it open while its arrays are used.");
    }
    this.common.link.assertSound();
    return this.common.link;
  }

  get device(): GPUDevice {
    return this.link.device;
  }

  get info(): AdapterInfo {
    return this.common.info;
  }

  get memory(): Memory {
    const { live, pooled, peak } = this.allocator;
    const shown = { live: formatBytes(live), pooled: formatBytes(pooled), peak: formatBytes(peak) };
    return withDisplay({ live, pooled, peak }, () => displayTable("Device memory", [shown]));
  }

  get traffic(): Traffic {
    return { ...this.common.counters, allocations: this.common.pool.allocations };
  }

  scratch<T extends ItemType>(type: T, length: number): Storage<T> {
    const bytes = length * bytesOf(type);
    this.link.assertSound();
    if (bytes > this.info.bindingBytes) {
      throw new OutOfMemoryError(
        `An array of ${formatBytes(bytes)} is past this device's binding limit of ` +
          `${formatBytes(this.info.bindingBytes)}. Work on fewer items at a time, or use ` +
          "`inChunks`, which compacts, scans, reduces and emits piece by piece.",
      );
    }
    // Whole vec4s, so that kernels may load four words at a time up to the very end.
    const allocation = this.allocator.take(Math.max(16, Math.ceil(bytes / 16) * 16), false);
    return new Storage(this, type, length, allocation);
  }

  zeros<T extends ItemType>(type: T, length: number, ...extra: unknown[]): Storage<T> {
    refuseOptions("zeros", extra);
    check(shapeSchema, { type, length }, "array");
    const array = this.scratch(type, length);
    this.link.commands.clear(array.allocation.buffer);
    return array;
  }

  upload<A extends HostArray>(data: A, ...extra: unknown[]): Storage<ItemTypeOf<A>> {
    refuseOptions("upload", extra);
    refusePromise(data, "The data to upload");
    const array = this.scratch(elementOf(data), data.length);
    array.write(data);
    return array as Storage<ItemTypeOf<A>>;
  }

  wrap<T extends ItemType>(
    buffer: GPUBuffer,
    type: T,
    length?: number,
    ...extra: unknown[]
  ): Storage<T> {
    refuseOptions("wrap", extra);
    const needed = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    if (!(buffer instanceof GPUBuffer) || (buffer.usage & needed) !== needed) {
      throw new InputError(
        "wrap takes a GPUBuffer with the usages STORAGE, COPY_SRC and COPY_DST.",
      );
    }
    check(shapeSchema, { type, length: length ?? 0 }, "array");
    const bytes = Math.min(buffer.size - buffer.size % 4, this.info.bindingBytes);
    length ??= Math.floor(buffer.size / bytesOf(type));
    if (length * bytesOf(type) > bytes) {
      throw new InputError(
        `Cannot wrap ${length} ${type}: the whole words that can be bound of this buffer are ${bytes} bytes. Give a lower length.`,
      );
    }
    return new Storage(this, type, length, { buffer, bytes, staging: false }, false);
  }

  async time<T>(job: () => T | Promise<T>, ...extra: unknown[]): Promise<Timing<T>> {
    refuseOptions("time", extra);
    const { link } = this;
    return await link.timer.time(job, () => link.flush());
  }

  trim(): void {
    this.common.pool.trim();
  }

  [Symbol.dispose](): void {
    this.#close();
  }

  [INSPECT](): string {
    return `Gpu { ${this.info.name}, ${formatBytes(this.allocator.live)} live }`;
  }
}
