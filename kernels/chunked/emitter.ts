// The public form of an emitter. Its `stream` runs on the executor, which the primitives cannot import.
import { TwoPassEmitter } from "../primitives/emit.ts";
import type { DeviceRagged, Ragged } from "../primitives/ragged.ts";
import { declareRecords, type RecordDeclaration } from "../primitives/record_shader.ts";
import type { ArgumentsOf, Fields, FieldsOf, Inputs, RecordType } from "../runtime/declaration.ts";
import { deviceOf } from "../runtime/device_of.ts";
import type { Empty, Given, Scope } from "../runtime/function_types.ts";
import type { Gpu } from "../runtime/gpu.ts";
import { Snapshot } from "../runtime/snapshot.ts";
import { refuseOptions } from "../support/check.ts";
import { eachSpan } from "./chunker.ts";
import { mostRows, rowsInPieces } from "./row_pieces.ts";

/** A kernel whose threads each make any number of records. */
export interface Emitter<D extends { record: RecordType }> {
  /**
   * Runs the body for each `i` below `threads`. Row `i` of the result holds what thread `i` emitted.
   *
   * Read-backs: one, for the total, so that the output is exactly sized.
   */
  run(
    gpu: Gpu,
    threads: number,
    args: ArgumentsOf<D>,
  ): Promise<DeviceRagged<FieldsOf<D["record"]>>>;
  /**
   * As `run`, for output of any size. It gives pieces on the host, each as `read` gives it, whose
   * rows are consecutive threads. A piece's records fit the memory limit and 32 MiB, unless it is
   * one longer row. Each loop over the result runs the threads anew.
   *
   * Read-backs: one for the counts of up to 2^22 threads, and one for each piece.
   */
  stream(
    gpu: Gpu,
    threads: number,
    args: ArgumentsOf<D>,
  ): AsyncIterable<Ragged<FieldsOf<D["record"]>>>;
  /** The WGSL that a GPU compiles for its first pass, which counts. */
  source(gpu: Gpu): string;
}

class StreamingEmitter extends TwoPassEmitter {
  stream(gpu: Gpu, threads: number, args: unknown, ...extra: unknown[]): AsyncIterable<Ragged> {
    refuseOptions("An emitter's stream", extra);
    const device = deviceOf(gpu), snapshot = new Snapshot(this.bind(threads, args));
    return {
      [Symbol.asyncIterator]: () => {
        const rowsOf = rowsInPieces(this);
        return snapshot.watching(eachSpan(
          device,
          threads,
          (span, share) => rowsOf(share, { ...span, total: threads }, snapshot.value),
          { most: mostRows(device) },
        ));
      },
    };
  }
}

/**
 * Declares a kernel whose body calls `emit(record)` any number of times, none included.
 * The result is exactly sized and ordered by thread. The body runs once to count, and again in the
 * threads that emit, to write.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { defineEmitter, openGpu } from "@sumsift/core";
 *
 * const divisors = defineEmitter({
 *   inputs: { xs: "u32" },
 *   record: "u32",
 *   body: ({ i, xs, emit }) => {
 *     for (let d = 2; d < xs[i]; d++) if (xs[i] % d === 0) emit(d);
 *   },
 * });
 * using gpu = await openGpu();
 * using xs = gpu.upload(new Uint32Array([6, 7, 9]));
 * using found = await divisors.run(gpu, xs.length, { xs });
 * const { offsets, columns } = await found.read();
 * assert.deepEqual([...offsets], [0, 2, 2, 3]);
 * assert.deepEqual([...columns.value], [2, 3, 3]);
 * ```
 */
export function defineEmitter<
  const R extends RecordType,
  const I extends Inputs = Empty,
  const P extends Fields = Empty,
>(
  declaration: RecordDeclaration<
    R,
    I,
    P,
    (scope: Scope<I, P> & { i: number; threads: number; emit(record: Given<R>): void }) => unknown
  >,
  ...extra: []
): Emitter<{ record: R; inputs: I; params: P }> {
  refuseOptions("defineEmitter", extra);
  return new StreamingEmitter(declareRecords("emitter", declaration)) as never;
}
