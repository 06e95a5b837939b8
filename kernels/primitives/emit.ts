// The two passes of an emitter: one counts each thread's records, and one writes them.
import type { ArrayBinding, Binding, Halo } from "../compiler/request.ts";
import { fieldsOf } from "../runtime/declaration.ts";
import { deviceOf } from "../runtime/device_of.ts";
import { bytesOf, type HostArray, hostArray, type Numeric } from "../runtime/element.ts";
import { type Compilable, isFunction, piecesOf, whenCompilable } from "../runtime/functions.ts";
import type { Gpu } from "../runtime/gpu.ts";
import { threadsSchema } from "../runtime/kernel.ts";
import { type Arguments, tryThreads } from "../runtime/launch.ts";
import { layoutOf, recordShapeOf } from "../runtime/layout.ts";
import { wgslOn } from "../runtime/pipeline.ts";
import { readBack } from "../runtime/read_back.ts";
import { type Authored, eachThread, type Shader } from "../runtime/shader.ts";
import { type Device, type Storage, whileUnchanged } from "../runtime/storage.ts";
import { check, refuseOptions } from "../support/check.ts";
import { InputError, LimitError } from "../support/errors.ts";
import { mapValues } from "./columns.ts";
import { Ragged, RaggedStorage } from "./ragged.ts";
import { type RecordSignature, type RecordWriter, widthsOf } from "./record_shader.ts";
import { scanInto } from "./scan.ts";

/** The input of which an emitter is given a chunk at a time. */
export interface ChunkedInput {
  input: string;
  /** Without it, a thread reads only its own item. */
  halo?: Omit<Halo, "end">;
}

/** Some consecutive threads of a run. */
export interface Threads {
  start: number;
  length: number;
  /** The threads of the whole run or, where that is not yet known, the end of the chunked input so far. */
  total: number;
  /** The index in the whole array of the first item of the chunked input. */
  first?: number;
}

/** Records take this many times their size on the way to the host: themselves, staging and slack. */
const COPIES_IN_MEMORY = 2.5;

/** A thread's count of records stops here and does not wrap, so this count stands for too many. */
const SATURATED = 2 ** 32 - 1;

function placed(args: Arguments, { start, total, first = 0 }: Threads): Arguments {
  return { ...args, sumsift_origin: start, sumsift_first: first, sumsift_total: total };
}

/** An emitter as the library sees it from inside. */
export class TwoPassEmitter {
  readonly #passes: Compilable<{ counting: Shader; writer: RecordWriter }>;

  /** WGSL with no halo must already index its `chunked` input by `sumsift_local`. */
  constructor(readonly signature: RecordSignature, private readonly chunked?: ChunkedInput) {
    const { code, record, members: declared } = signature, { input, halo } = chunked ?? {};
    const number = (name: string): Binding => ({ kind: "number", name, element: "u32" });
    const own = {
      thread: "i",
      index: "sumsift_local",
      halo: halo && { ...halo, end: "sumsift_total" },
    };
    const members: Record<string, Binding> = {
      ...declared,
      ...input && { [input]: { ...declared[input] as ArrayBinding, own } },
      ...(!input || halo?.isLength) && { threads: number("sumsift_total") },
      i: number("i"),
      emit: { kind: "emit", record: recordShapeOf(record) },
    };
    this.#passes = whenCompilable(code, () => this.#passesOf(piecesOf(code, { members })));
  }

  #passesOf([helpers, body]: Authored[]): { counting: Shader; writer: RecordWriter } {
    const { code, recordType } = this.signature, { input, halo } = this.chunked ?? {};
    const rewritten = halo && !isFunction(code);
    const shader = {
      ...this.signature.shader,
      ...rewritten &&
        {
          halo: { ...halo, array: input!, first: "sumsift_first", end: "sumsift_total" },
        },
    };
    const params: Shader["params"] = {
      ...shader.params,
      sumsift_origin: "u32",
      sumsift_first: "u32",
      sumsift_total: "u32",
    };
    const around = (emit: string): Shader["code"] => [
      `${recordType}\nvar<private> sumsift_at: u32;`,
      `fn emit(record: Record) { ${emit} }`,
      helpers,
      "fn sumsift_body(i: u32, sumsift_local: u32) { sumsift_i = i;",
      body,
      "}",
    ];
    // The launch has tested `i` against its own `threads` by now, so the body can get the total.
    const run = `threads = sumsift_total; ${rewritten ? `${input}_length = sumsift_total;` : ""}
      sumsift_body(sumsift_origin + i, sumsift_origin + i - sumsift_first);`;
    const counting = eachThread(
      { ...shader, params, outputs: { sumsift_offsets: "u32" } },
      [run, "sumsift_offsets[i] = sumsift_at;"],
      around(`sumsift_at += u32(sumsift_at != ${SATURATED}u);`),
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
      around("sumsift_store(sumsift_at - sumsift_window, record); sumsift_at++;"),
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

  /** Checks a user's thread count and arguments. */
  protected bind(threads: number, args: unknown): Arguments {
    check(threadsSchema, threads, `thread count for ${this.signature.shader.name}`);
    return this.signature.bind(args ?? {});
  }

  /** Queues the first pass, which writes the number of each thread's records to `counts`. */
  async #count(counts: Storage<"u32">, threads: Threads, args: Arguments): Promise<void> {
    const { counting } = this.#passes.isReady() ? this.#passes.now() : await this.#passes.get();
    const bound = { ...placed(args, threads), sumsift_offsets: counts };
    await tryThreads(counts.device, counting, threads.length, bound);
  }

  async run(gpu: Gpu, length: number, args: unknown, ...extra: unknown[]): Promise<RaggedStorage> {
    refuseOptions("An emitter's run", extra);
    const device = deviceOf(gpu), bound = this.bind(length, args);
    const threads = { start: 0, length, total: length };
    return await whileUnchanged(Object.values(bound), async () => {
      using held = new DisposableStack();
      const offsets = held.use(device.scratch("u32", length + 1));
      await this.#count(offsets, threads, bound);
      const { total } = await scanInto(offsets, offsets, { count: length });
      const { writer } = this.#passes.now();
      await writer.compiled(device);
      const all = { ...placed(bound, threads), sumsift_offsets: offsets, sumsift_window: 0 };
      const columns = writer.fill(device, length, all, total);
      held.move();
      return new RaggedStorage(offsets, columns, widthsOf(this.signature.record));
    });
  }

  /** How many records fit in so many `bytes` with each column in a binding, or 1 if none does. */
  recordsIn(device: Device, bytes: number): number {
    const sizes = Object.values(fieldsOf(this.signature.record)).map(layoutOf)
      .map(({ element, width }) => bytesOf(element) * width);
    const fitting = Math.min(
      device.info.bindingBytes / Math.max(...sizes),
      bytes / sizes.reduce((a, b) => a + b),
    );
    return Math.max(1, Math.floor(fitting));
  }

  /** The number of records of each of some threads: one read-back. */
  async countsOf(device: Device, threads: Threads, args: Arguments): Promise<Uint32Array> {
    using counts = device.scratch("u32", threads.length);
    await this.#count(counts, threads, args);
    const counted = await counts.read(), at = counted.indexOf(SATURATED);
    if (at < 0) return counted;
    throw new LimitError(
      `Thread ${threads.start + at} emits 2^32 - 1 records or more. Spread them over more threads.`,
    );
  }

  /**
   * The rows of some threads on the host, given their `counts`, whose sum is below 2^32. The
   * records pass through the device as many at a time as fit.
   */
  async rowsOf(
    device: Device,
    threads: Threads,
    args: Arguments,
    counts: Uint32Array,
  ): Promise<Ragged> {
    const { record } = this.signature, { writer } = this.#passes.now();
    await writer.compiled(device);
    const offsets = new Uint32Array(counts.length + 1);
    for (let k = 0; k < counts.length; k++) offsets[k + 1] = offsets[k] + counts[k];
    const total = offsets[counts.length], layouts = mapValues(fieldsOf(record), layoutOf);
    const columns = mapValues(
      layouts,
      ({ element, width }) => hostArray(element as Numeric, width * total),
    );
    using uploaded = total > 0 ? device.upload(offsets) : undefined;
    for (let done = 0; done < total;) {
      const fitting = this.recordsIn(device, device.allocator.room / COPIES_IN_MEMORY);
      const length = Math.min(fitting, total - done);
      const all = { ...placed(args, threads), sumsift_offsets: uploaded!, sumsift_window: done };
      using part = writer.fill(device, threads.length, all, length);
      const data = await readBack(...Object.values(part).map((array) => ({ array })));
      Object.keys(columns).forEach((key, c) => {
        if (length === total) columns[key] = data[c] as HostArray<Numeric>;
        else columns[key].set(data[c] as never, done * layouts[key].width);
      });
      done += length;
    }
    return new Ragged(offsets, columns, widthsOf(record));
  }
}
