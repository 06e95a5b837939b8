// What the executor runs. A search of any kind is a sequence of batches, each with a result.
import type { Device } from "../runtime/storage.ts";
import { advance, type Steps } from "../support/steps.ts";
import type { Cpu } from "./cpu.ts";
import type { Pace } from "./pace.ts";

/** What an engine can take at once. */
export interface Capacity {
  engine: "hardware" | "software" | "cpu";
  /** Working memory for one batch, and for its largest array. */
  bytes: number;
  arrayBytes: number;
  /** The memory that a workgroup can share; on the CPU, there is no such limit. */
  workgroupBytes: number;
  /** The most rows in a batch. */
  blocks: number;
  pace: Pace;
}

/** A bounded piece of work for an engine. If it finds itself too large, it throws `OutOfMemoryError`. */
export interface EngineBatch<R> {
  /** Its share of the whole search, from 0 to 1. */
  readonly weight: number;
  /** The steps that it takes, where its plan may turn out to take more than estimated. */
  readonly steps?: number;
  onGpu(device: Device, signal: AbortSignal): Promise<R>;
  /** Absent where the search is only ever given a GPU. */
  onCpu?(cpu: Cpu, signal: AbortSignal): Promise<R>;
  /** Smaller batches that do the same work, or nothing if there are none smaller. */
  split(): Iterable<Batch<R>> | undefined;
  /** The same work, cut for another engine. */
  fit?(capacity: Capacity): Iterable<Batch<R>>;
  /** Uploads its input while the batch before it runs. Disposing of the result undoes that. */
  prefetch?(device: Device): Disposable;
}

/**
 * A few milliseconds of work on the calling thread. It is run before the next batch is asked for,
 * and its result, if it has one, is collected by then too.
 */
export interface HostBatch<R> {
  /** As for an engine's batch, but both are read after the batch has run. */
  readonly weight: number;
  readonly steps?: number;
  onHost(): R | undefined;
}

export type Batch<R> = EngineBatch<R> | HostBatch<R>;

/** Work that finds nothing by itself, such as building a table, as batches after its first slice. */
export function* inBatches<T>(steps: Steps<T>): Generator<HostBatch<never>, T> {
  let step = advance(steps);
  while (!step.done) yield { weight: 0, onHost: () => void (step = advance(steps)) };
  return step.value;
}
