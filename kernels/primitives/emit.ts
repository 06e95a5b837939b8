import { check } from "../runtime/check.ts";
import type { ArgumentsOf, FieldsOf } from "../runtime/declaration.ts";
import { Device } from "../runtime/device.ts";
import { InputError } from "../runtime/errors.ts";
import type { Gpu } from "../runtime/gpu.ts";
import { threadsSchema } from "../runtime/kernel.ts";
import { compiled, launchThreads } from "../runtime/launch.ts";
import { eachThread, type Shader } from "../runtime/shader.ts";
import type { DeviceRagged, RaggedStorage } from "./ragged.ts";
import { declareRecords, type RecordDeclaration } from "./record_shader.ts";
import { scanInto } from "./scan.ts";

/** A kernel whose threads each make any number of records. */
export interface Emitter<D extends RecordDeclaration> {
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
}

/** An {@link Emitter} as the library sees it from inside. */
export class TwoPassEmitter {
  readonly #signature: ReturnType<typeof declareRecords>;
  readonly #counting: Shader;
  readonly #writing: Shader;

  constructor(readonly declaration: RecordDeclaration) {
    this.#signature = declareRecords("emitter", declaration);
    const { shader, helpers, body, recordType, outputs, store } = this.#signature;
    const params = { ...shader.params, sumsift_origin: "u32" as const };
    const around = (emit: string): Shader["code"] => [
      `${recordType}\nvar<private> sumsift_at: u32;`,
      `fn emit(record: Record) { ${emit} sumsift_at++; }`,
      helpers,
      "fn sumsift_body(i: u32, sumsift_local: u32) {",
      body,
      "}",
    ];
    const run = "sumsift_body(sumsift_origin + i, i);";
    this.#counting = eachThread(
      { ...shader, params, outputs: { sumsift_offsets: "u32" } },
      [run, "sumsift_offsets[i] = sumsift_at;"],
      around(""),
    );
    this.#writing = eachThread(
      { ...shader, params, inputs: { ...shader.inputs, sumsift_offsets: "u32" }, outputs },
      [`sumsift_at = sumsift_offsets[i]; if (sumsift_at < sumsift_offsets[i + 1u]) { ${run} }`],
      [store, ...around("sumsift_store(sumsift_at, record);")],
    );
  }

  static of(emitter: unknown): TwoPassEmitter {
    if (emitter instanceof TwoPassEmitter) return emitter;
    throw new InputError("Expected an emitter from `defineEmitter`.");
  }

  /** As {@link Emitter.run}, with `i` starting at `origin`, and `sumsift_local` at 0. */
  async run(gpu: Gpu, threads: number, args: unknown, origin: number = 0): Promise<RaggedStorage> {
    const device = Device.of(gpu);
    check(threadsSchema, threads, `thread count for ${this.#counting.name}`);
    const bound = { ...this.#signature.bind(args ?? {}), sumsift_origin: origin };
    using held = new DisposableStack();
    const offsets = held.use(device.scratch("u32", threads + 1));
    launchThreads(device, this.#counting, threads, { ...bound, sumsift_offsets: offsets });
    await compiled(device, this.#counting);
    const { total } = await scanInto(offsets, offsets, { count: threads });
    await compiled(device, this.#writing);
    const emitted = this.#signature.fill(this.#writing, threads, bound, offsets, total);
    held.move();
    return emitted;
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
 *   body: "for (var d = 2u; d < xs[i]; d++) { if (xs[i] % d == 0u) { emit(d); } }",
 * });
 * using gpu = await openGpu();
 * using xs = gpu.upload(new Uint32Array([6, 7, 9]));
 * using found = await divisors.run(gpu, xs.length, { xs });
 * const { offsets, columns } = await found.read();
 * assert.deepEqual([...offsets], [0, 2, 2, 3]);
 * assert.deepEqual([...columns.value], [2, 3, 3]);
 * ```
 */
export function defineEmitter<const D extends RecordDeclaration>(declaration: D): Emitter<D> {
  return new TwoPassEmitter(declaration) as unknown as Emitter<D>;
}
