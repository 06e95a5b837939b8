import { formatBytes } from "../support/bytes.ts";
import { OutOfMemoryError } from "../support/errors.ts";
import { joined, option, say } from "../support/message.ts";
import type { Link } from "./link.ts";
import { createStaging, hasFailed } from "./platform.ts";
import { reclaim, reclaimBeforeGrowth, totals } from "./reclaim.ts";

/** A free buffer serves a request that is at most this much smaller. */
const REUSE_SLACK = 1.125;
/** Free buffers may raise the total this far above the most that was ever in use. */
const SPARE_SHARE = 0.125;
const SPARE_BYTES = 2 ** 20;

/** Staging buffers up to this size are the last to leave the pool. */
export const SMALL_STAGING_BYTES = 2 ** 17;

/** A device buffer: one for kernels, or a staging buffer that the host can map. */
export interface Allocation {
  readonly buffer: GPUBuffer;
  readonly bytes: number;
  readonly staging: boolean;
}

/** Hands out buffers within a limit, and keeps the ledger of them. */
export abstract class Allocator {
  /** Bytes in use. */
  live = 0;
  /** Bytes kept for reuse. */
  pooled = 0;
  /** The most bytes, live and pooled, that were ever held. */
  peak = 0;

  constructor(readonly limit: number) {}

  /** The bytes that may still be taken. */
  get room(): number {
    return this.limit - this.live;
  }

  /** A buffer of `bytes` or a little more, whose contents are stale. A share gives the `most` it takes. */
  abstract take(bytes: number, staging: boolean, most?: number): Allocation;
  abstract give(allocation: Allocation): void;

  protected assertRoom(bytes: number): void {
    if (bytes <= this.limit - this.live) return;
    throw new OutOfMemoryError(
      joined(
        `Cannot allocate ${formatBytes(bytes)}: `,
        `${formatBytes(this.live)} of the ${formatBytes(this.limit)} memory limit is in use. `,
        say`Dispose of arrays, or raise ${option("memoryLimit")}.`,
      ),
    );
  }
}

/** The buffers of one device. */
export class Pool extends Allocator {
  /** Buffers created so far. */
  allocations = 0;
  /** Each is called after every change to the ledger. */
  readonly watchers = new Set<() => void>();
  readonly #taken = new Set<Allocation>();
  /** Least recently used first. */
  readonly #free: Allocation[] = [];
  #mostLive = 0;

  /** With `reclaims`, users hold the arrays and may have dropped some without disposal. */
  constructor(private readonly link: Link, limit: number, private readonly reclaims: boolean) {
    super(limit);
  }

  take(bytes: number, staging: boolean, most?: number): Allocation {
    if (this.reclaims && bytes > this.room && bytes <= this.limit) reclaim();
    this.assertRoom(bytes);
    let allocation = this.#reuse(bytes, staging, most);
    // A share frees all that it takes, so its growth is no sign of dropped arrays.
    if (!allocation && this.reclaims && most === undefined) reclaimBeforeGrowth(bytes);
    allocation ??= this.#reuse(bytes, staging, most) ?? this.#create(bytes, staging);
    this.#taken.add(allocation);
    totals.live += allocation.bytes;
    this.live += allocation.bytes;
    this.#mostLive = Math.max(this.#mostLive, this.live);
    this.#changed();
    return allocation;
  }

  give(allocation: Allocation): void {
    if (!this.#taken.delete(allocation)) return;
    this.live -= allocation.bytes;
    totals.live -= allocation.bytes;
    this.pooled += allocation.bytes;
    this.#free.push(allocation);
    this.#changed();
  }

  /** Destroys the free buffers, and measures the peak afresh. */
  trim(): void {
    this.#evict(0);
    this.peak = this.#mostLive = this.live;
    this.#changed();
  }

  /** Destroys every buffer, in use or not. */
  close(): void {
    for (const allocation of this.#taken) this.give(allocation);
    this.#evict(0);
  }

  #changed(): void {
    this.peak = Math.max(this.peak, this.live + this.pooled);
    for (const watcher of this.watchers) watcher();
  }

  #reuse(bytes: number, staging: boolean, most: number = Infinity): Allocation | undefined {
    let best: Allocation | undefined;
    for (const allocation of this.#free) {
      const ceiling = best?.bytes ?? Math.min(bytes * REUSE_SLACK, most);
      if (
        allocation.staging === staging && allocation.bytes >= bytes && allocation.bytes <= ceiling
      ) best = allocation;
    }
    if (!best) return undefined;
    this.#free.splice(this.#free.indexOf(best), 1);
    this.pooled -= best.bytes;
    return best;
  }

  #evict(keep: number): void {
    // A buffer may be destroyed once the commands that use it are submitted, but not before.
    if (this.pooled > keep) this.link.flush();
    while (this.pooled > keep) {
      const at = this.#free.findIndex(({ staging, bytes }) =>
        !staging || bytes > SMALL_STAGING_BYTES
      );
      const [{ buffer, bytes }] = this.#free.splice(Math.max(at, 0), 1);
      buffer.destroy();
      this.pooled -= bytes;
      totals.held -= bytes;
    }
  }

  #create(bytes: number, staging: boolean): Allocation {
    const needed = Math.max(this.#mostLive, this.live + bytes);
    const total = Math.min(this.limit, needed * (1 + SPARE_SHARE) + SPARE_BYTES);
    this.#evict(total - this.live - bytes);
    let buffer = this.#tryCreate(bytes, staging);
    if (!buffer) {
      if (this.reclaims) reclaim();
      this.#evict(0);
      buffer = this.#tryCreate(bytes, staging);
    }
    if (!buffer) {
      const smallest = this.#tryCreate(4, staging);
      if (!smallest) throw this.link.lose("it refuses every allocation");
      smallest.destroy();
      throw new OutOfMemoryError(
        joined(
          `The device refused ${formatBytes(bytes)} with ${formatBytes(this.live)} in use. `,
          "Dispose of arrays, close other programs on the GPU, ",
          say`or set a ${option("memoryLimit")}.`,
        ),
      );
    }
    this.allocations++;
    totals.held += bytes;
    return { buffer, bytes, staging };
  }

  #tryCreate(size: number, staging: boolean): GPUBuffer | undefined {
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    let buffer: GPUBuffer | undefined;
    const { link, link: { device } } = this;
    // A failure that only shows later cannot be undone, since commands may use the buffer by then.
    link.guard(
      () => buffer = staging ? createStaging(device, size) : device.createBuffer({ size, usage }),
      () => !buffer,
    );
    if (hasFailed(buffer!)) buffer = undefined;
    return buffer;
  }
}

/** One job's share of another allocator, with a limit and a ledger of its own. */
export class Share extends Allocator {
  constructor(private readonly parent: Allocator, limit: number) {
    super(limit);
  }

  override get room(): number {
    return Math.min(super.room, this.parent.room);
  }

  take(bytes: number, staging: boolean, most: number = Infinity): Allocation {
    this.assertRoom(bytes);
    const allocation = this.parent.take(bytes, staging, Math.min(most, super.room));
    this.live += allocation.bytes;
    this.peak = Math.max(this.peak, this.live);
    return allocation;
  }

  give(allocation: Allocation): void {
    this.live -= allocation.bytes;
    this.parent.give(allocation);
  }
}
