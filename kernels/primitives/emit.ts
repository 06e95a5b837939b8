import type { ArrayBinding, Binding } from "../compiler/request.ts";
import {
  type ArgumentsOf,
  type Fields,
  type FieldsOf,
  fieldsOf,
  type Inputs,
  type RecordType,
} from "../runtime/declaration.ts";
import { deviceOf } from "../runtime/device_of.ts";
import { hostArray, type Numeric } from "../runtime/element.ts";
import type { Empty, Given, Scope } from "../runtime/function_types.ts";
import { type Compilable, piecesOf, whenCompilable } from "../runtime/functions.ts";
import type { Gpu } from "../runtime/gpu.ts";
import { threadsSchema } from "../runtime/kernel.ts";
import { type Arguments, tryThreads } from "../runtime/launch.ts";
import { layoutOf, recordShapeOf } from "../runtime/layout.ts";
import { wgslOn } from "../runtime/pipeline.ts";
import { readBack } from "../runtime/read_back.ts";
import { type Authored, eachThread, type Shader } from "../runtime/shader.ts";
import { type Device, type Storage, whileUnchanged } from "../runtime/storage.ts";
import { check, refuseOptions } from "../support/check.ts";
import { InputError } from "../support/errors.ts";
import { mapValues, type Storages } from "./columns.ts";
import { type DeviceRagged, Ragged, RaggedStorage } from "./ragged.ts";
import {
  declareRecords,
  type RecordDeclaration,
  type RecordSignature,
  type RecordWriter,
  widthsOf,
} from "./record_shader.ts";
import { scanInto } from "./scan.ts";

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
  /** The WGSL that a GPU compiles for its first pass, which counts. */
  source(gpu: Gpu): string;
}

/** Where memory is too short for this many records, a chunk is better halved. */
const LEAST_PIECE = 64;

interface Counted {
  offsets: Storage<"u32">;
  total: number;
  /** Queues the writing of `length` records from `first`. */
  fill(first: number, length: number): Storages<Numeric> & Disposable;
}

/** An {@link Emitter} as the library sees it from inside. */
export class TwoPassEmitter {
  readonly #passes: Compilable<{ counting: Shader; writer: RecordWriter }>;

  /** A function may see one input as `chunked`: only the thread's own item, by its place in the chunk. */
  constructor(readonly signature: RecordSignature, chunked?: string) {
    const { code, record, members: declared } = signature;
    const number = (name: string): Binding => ({ kind: "number", name, element: "u32" });
    const own = { thread: "i", index: "sumsift_local" };
    const members: Record<string, Binding> = {
      ...declared,
      ...chunked
        ? { [chunked]: { ...declared[chunked] as ArrayBinding, own } }
        : { threads: number("threads") },
      i: number("i"),
      emit: { kind: "emit", record: recordShapeOf(record) },
    };
    this.#passes = whenCompilable(code, () => this.#passesOf(piecesOf(code, { members })));
  }

  #passesOf([helpers, body]: Authored[]): { counting: Shader; writer: RecordWriter } {
    const { shader, recordType } = this.signature;
    const params = { ...shader.params, sumsift_origin: "u32" as const };
    const around = (emit: string): Shader["code"] => [
      `${recordType}\nvar<private> sumsift_at: u32;`,
      `fn emit(record: Record) { ${emit} sumsift_at++; }`,
      helpers,
      "fn sumsift_body(i: u32, sumsift_local: u32) { sumsift_i = i;",
      body,
      "}",
    ];
    const run = "sumsift_body(sumsift_origin + i, i);";
    const counting = eachThread(
      { ...shader, params, outputs: { sumsift_offsets: "u32" } },
      [run, "sumsift_offsets[i] = sumsift_at;"],
      around(""),
    );
    // The columns hold the records from `sumsift_window` on, which is 0 unless they come in pieces.
    const writer = this.signature.writer(eachThread(
      {
        ...shader,
        params: { ...params, sumsift_window: "u32" },
        inputs: { ...shader.inputs, sumsift_offsets: "u32" },
        outputs: {},
      },
      [`sumsift_at = sumsift_offsets[i];
      let first = max(sumsift_at, sumsift_window);
      if (first < sumsift_offsets[i + 1u] && first - sumsift_window < sumsift_column0_length) { ${run} }`],
      around("sumsift_store(sumsift_at - sumsift_window, record);"),
    ));
    return { counting, writer };
  }

  source(gpu: Gpu): string {
    return wgslOn(deviceOf(gpu).link, this.#passes.now().counting);
  }

  static of(emitter: unknown): TwoPassEmitter {
    if (emitter instanceof TwoPassEmitter) return emitter;
    throw new InputError("Expected an emitter from `defineEmitter`.");
  }

  /** Counts each thread's records, with `i` starting at `origin` and `sumsift_local` at 0. */
  async #count(
    device: Device,
    threads: number,
    args: Arguments,
    origin: number,
    held: DisposableStack,
  ): Promise<Counted> {
    const { counting, writer } = this.#passes.isReady()
      ? this.#passes.now()
      : await this.#passes.get();
    const offsets = held.use(device.scratch("u32", threads + 1));
    const bound = { ...args, sumsift_origin: origin, sumsift_offsets: offsets };
    await tryThreads(device, counting, threads, bound);
    const { total } = await scanInto(offsets, offsets, { count: threads });
    await writer.compiled(device);
    const fill = (first: number, length: number): Storages<Numeric> & Disposable =>
      writer.fill(
        device,
        threads,
        { ...bound, sumsift_window: first },
        length,
      );
    return { offsets, total, fill };
  }

  async run(gpu: Gpu, threads: number, args: unknown, ...extra: unknown[]): Promise<RaggedStorage> {
    refuseOptions("An emitter's run", extra);
    const device = deviceOf(gpu);
    check(threadsSchema, threads, `thread count for ${this.signature.shader.name}`);
    const bound = this.signature.bind(args ?? {});
    return await whileUnchanged(Object.values(bound), async () => {
      using held = new DisposableStack();
      const { offsets, total, fill } = await this.#count(device, threads, bound, 0, held);
      const emitted = new RaggedStorage(offsets, fill(0, total), widthsOf(this.signature.record));
      held.move();
      return emitted;
    });
  }

  /** Runs threads from `origin` on, and brings their records to the host in pieces that fit. */
  async toHost(device: Device, threads: number, args: unknown, origin: number): Promise<Ragged> {
    const bound = this.signature.bind(args);
    return await whileUnchanged(Object.values(bound), async () => {
      using held = new DisposableStack();
      const { offsets, total, fill } = await this.#count(device, threads, bound, origin, held);
      const layouts = mapValues(fieldsOf(this.signature.record), layoutOf);
      const columns = mapValues(
        layouts,
        ({ element, width }) => hostArray(element as Numeric, width * total),
      );
      const [hosts, widths] = [
        Object.values(columns),
        Object.values(layouts).map(({ width }) => width),
      ];
      const bytes = hosts.map((host, c) => host.BYTES_PER_ELEMENT * widths[c]);
      const fitting = Math.min(
        device.info.bindingBytes / Math.max(...bytes),
        device.allocator.room / (2.5 * bytes.reduce((a, b) => a + b)),
      );
      const step = Math.max(LEAST_PIECE, Math.floor(fitting));
      for (let first = 0; first < total; first += step) {
        using piece = fill(first, Math.min(step, total - first));
        const data = await readBack(...Object.values(piece).map((array) => ({ array })));
        hosts.forEach((host, c) => host.set(data[c] as never, first * widths[c]));
      }
      return new Ragged(await offsets.read(), columns, widthsOf(this.signature.record));
    });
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
  return new TwoPassEmitter(declareRecords("emitter", declaration)) as never;
}
