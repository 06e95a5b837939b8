import { z } from "zod";
import { storagesOf } from "../primitives/columns.ts";
import { compactFrom, type CompactOptions, compactOptionsSchema } from "../primitives/compact.ts";
import { TwoPassEmitter } from "../primitives/emit.ts";
import type { Ragged } from "../primitives/ragged.ts";
import type { ItemScope } from "../primitives/expression.ts";
import { type Operation, operationSchema, reduce, type Reduced } from "../primitives/reduce.ts";
import { outcomeOf, queueScan, type ScanOptions, scanOptionsSchema } from "../primitives/scan.ts";
import { queueExtremes } from "../primitives/scan_extremes.ts";
import {
  type ArgumentsOf,
  codeSchema,
  type FieldsOf,
  type RecordType,
} from "../runtime/declaration.ts";
import { deviceOf } from "../runtime/device_of.ts";
import {
  concat,
  elementOf,
  type HostArray,
  type ItemType,
  type ItemTypeOf,
  type Scalar,
} from "../runtime/element.ts";
import { isFunction } from "../runtime/functions.ts";
import type { DeviceArray, Gpu } from "../runtime/gpu.ts";
import { readBack } from "../runtime/read_back.ts";
import { mentions } from "../runtime/shader.ts";
import { Snapshot } from "../runtime/snapshot.ts";
import type { Device, Storage } from "../runtime/storage.ts";
import { check, type Only, refuseOptions } from "../support/check.ts";
import { InputError, LimitError } from "../support/errors.ts";
import { spent } from "../support/from_start.ts";
import { chunkEmitter } from "./chunk_emitter.ts";
import { type Chunk, eachChunk } from "./chunker.ts";
import type { HostSource } from "./cuts.ts";
import type { Emitter } from "./emitter.ts";
import { mostRows, rowsInPieces } from "./row_pieces.ts";

/** A result that arrives on the host piece by piece. Iterate it, or read it whole. */
export interface Pieces<T extends ItemType> extends AsyncIterable<HostArray<T>> {
  /** All the pieces as one array. */
  read(): Promise<HostArray<T>>;
}

/** Host data that goes through the device a chunk at a time: a few read-backs for each. */
export interface Chunked<T extends ItemType> {
  /** As `compact`. Indices are 64-bit, and a count is a promise. */
  compact<const O extends CompactOptions = CompactOptions>(
    predicate: string | NoInfer<(scope: ItemScope<DeviceArray<T>, O>) => unknown>,
    options?: Only<O, CompactOptions>,
  ): O extends { output: "count" } ? Promise<number>
    : Pieces<O extends { output: "indices" } ? "u64" : T>;
  /** As `scan`, bit for bit. Like it, it takes only u32, i32 and f32. */
  scan(options?: ScanOptions): Pieces<T & Scalar>;
  /** As `reduce`, bit for bit. */
  reduce<O extends Operation = "sum">(operation?: O): Promise<Reduced<DeviceArray<T>, O>>;
  /**
   * Runs an emitter with a thread for each item, and gives its rows in pieces, as its `stream` does.
   * The items are its input `input`, which the body may read at `[i]`, or within the `halo` of `i`;
   * `args` are the rest.
   */
  emit<D extends { record: RecordType }, K extends keyof ArgumentsOf<D> & string>(
    emitter: Emitter<D>,
    input: K,
    args?: Omit<ArgumentsOf<D>, K>,
  ): AsyncIterable<Ragged<FieldsOf<D["record"]>>>;
}

/** The float sums of the largest whole subtrees so far, added as the device's tree adds them. */
class Subtrees {
  readonly #subtrees: { length: number; sum: number }[] = [];
  readonly #round: (sum: number) => number;

  constructor(type: ItemType) {
    this.#round = type === "f64" ? Number : Math.fround;
  }

  add(length: number, sum: number): void {
    while (this.#subtrees.at(-1)?.length === length) {
      [length, sum] = [2 * length, this.#round(this.#subtrees.pop()!.sum + sum)];
    }
    this.#subtrees.push({ length, sum });
  }

  /** What a scan carries into the next item: smallest subtree first. */
  get carries(): number[] {
    return this.#subtrees.map(({ sum }) => sum).reverse();
  }

  /** The total in pairs: smallest subtree first. */
  get total(): number {
    return this.carries.reduce((total, sum) => this.#round(sum + total));
  }
}

/** `type` is that of the result if there is no piece to tell. */
function piecesOf<T extends ItemType>(
  start: () => AsyncIterable<HostArray>,
  type: ItemType = "u32",
): Pieces<T> {
  return {
    [Symbol.asyncIterator]: () => start()[Symbol.asyncIterator]() as AsyncIterator<HostArray<T>>,
    async read(...extra: unknown[]): Promise<HostArray<T>> {
      refuseOptions("read", extra);
      const pieces = await Array.fromAsync(start());
      return concat(pieces[0] ? elementOf(pieces[0]) : type, pieces) as HostArray<T>;
    },
  };
}

function assertIndexFits(end: number, code: unknown): void {
  if (end <= 2 ** 32 || !mentions([{ part: "", text: String(code) }], ["i"])) return;
  throw new LimitError(
    "`i` is a u32, and would wrap past 2^32 items. Do without it, or split the input.",
  );
}

const OF_BIGINTS: Record<Operation, (a: bigint, b: bigint) => bigint> = {
  sum: (a, b) => a + b,
  min: (a, b) => a < b ? a : b,
  max: (a, b) => a > b ? a : b,
};

class ChunkedSource {
  #spent = false;

  constructor(
    private readonly device: Device,
    private readonly source: HostSource,
    private readonly options: { signal?: AbortSignal; halo?: number },
  ) {}

  /**
   * Takes a snapshot of the source and `args`. Returns a function that later runs `work` on each
   * chunk of that snapshot.
   */
  #snapshot<A>(
    args?: A,
    cutting?: { halo?: number; most: number },
  ): <R>(work: (chunk: Chunk, args: A) => Promise<R>) => AsyncGenerator<R> {
    const snapshot = new Snapshot({ source: this.source, args }),
      { source, args: taken } = snapshot.value;
    return (work) => {
      if (this.#spent) throw spent();
      this.#spent = !ArrayBuffer.isView(source) && !Array.isArray(source);
      const options = { ...cutting, signal: this.options.signal };
      const results = eachChunk(this.device, source, (chunk) => work(chunk, taken!), options);
      return snapshot.watching(results);
    };
  }

  compact(predicate: unknown, options: CompactOptions = {}): Promise<number> | Pieces<ItemType> {
    const { output } = check(compactOptionsSchema, options, "compact options");
    check(codeSchema, predicate, "predicate");
    const each = this.#snapshot(options);
    const keep = (chunk: Chunk, options: CompactOptions): Promise<unknown> => {
      assertIndexFits(chunk.start + chunk.length, predicate);
      return compactFrom(chunk.start, chunk.items, predicate, options);
    };
    if (output === "count") {
      return Array.fromAsync(each(keep)).then((counts) =>
        (counts as number[]).reduce((a, b) => a + b, 0)
      );
    }
    return piecesOf(() =>
      each(async (chunk, options) => {
        using kept = await keep(chunk, options) as Storage<"u32">;
        const words = await kept.read();
        if (output !== "indices") return words;
        // A chunk never straddles a multiple of 2^32, so its indices share their high word.
        const pairs = new Uint32Array(2 * words.length).fill(Math.floor(chunk.start / 2 ** 32));
        words.forEach((index, k) => pairs[2 * k] = chunk.start + index);
        return new BigUint64Array(pairs.buffer);
      }), output === "indices" ? "u64" : undefined);
  }

  scan(options: ScanOptions = {}): Pieces<Scalar> {
    const { inclusive, operation = "sum" } = check(scanOptionsSchema, options, "scan options");
    const each = this.#snapshot();
    const scannable = ({ items }: Chunk): Storage<Scalar> =>
      storagesOf(items, "The input of scan").x;
    if (operation !== "sum") {
      return piecesOf(() => {
        let carry: number | undefined;
        return each(async (chunk) => {
          const items = scannable(chunk);
          using results = items.device.scratch(items.type, items.length);
          using outcome = queueExtremes(items, results, operation, { inclusive, carry });
          const [extremes, words] = await readBack({ array: results }, { array: outcome });
          carry = (words as Uint32Array)[0];
          return extremes;
        });
      });
    }
    return piecesOf(() => {
      const subtrees = new Subtrees("f32");
      let carries: number[] = [];
      return each(async (chunk) => {
        const items = scannable(chunk);
        using outcome = queueScan(items, items, { count: items.length, inclusive, carries });
        const [sums, words] = await readBack({ array: items }, { array: outcome });
        const { total, treeTotal } = outcomeOf(words as Uint32Array, items.type);
        subtrees.add(items.length, treeTotal);
        carries = items.type === "f32" ? subtrees.carries : [total];
        return sums;
      });
    });
  }

  async reduce(operation: Operation = "sum", ...extra: unknown[]): Promise<number | bigint> {
    refuseOptions("reduce", extra);
    check(operationSchema, operation, "operation");
    const parts = await Array.fromAsync(
      this.#snapshot()(async ({ items }) => ({
        type: items.type,
        length: items.length,
        value: await reduce(items, operation) as number | bigint,
      })),
    );
    if (parts.length === 0) {
      throw new InputError(
        "The source gave no piece, so its type is unknown. Give one, if only an empty array.",
      );
    }
    const values = parts.map(({ value }) => value);
    if (typeof values[0] === "bigint") return (values as bigint[]).reduce(OF_BIGINTS[operation]);
    if (operation !== "sum") return (values as number[]).reduce((a, b) => Math[operation](a, b));
    const subtrees = new Subtrees(parts[0].type);
    for (const { length, value } of parts) subtrees.add(length, Number(value));
    return subtrees.total;
  }

  emit(
    emitter: unknown,
    input: string,
    args: object = {},
    ...extra: unknown[]
  ): AsyncIterable<Ragged> {
    refuseOptions("emit", extra);
    const { device, source, options: { halo: reach } } = this;
    const known = ArrayBuffer.isView(source) ? source.length : undefined;
    const halo = reach === undefined ? undefined : { reach, isLength: known !== undefined };
    const shifted = chunkEmitter(TwoPassEmitter.of(emitter), { input, halo });
    const { code, bind } = shifted.signature, rowsOf = rowsInPieces(shifted);
    const each = this.#snapshot(args, { halo: reach, most: mostRows(device, reach) });
    return each(({ items, ...threads }, args) => {
      const total = known ?? threads.first + items.length;
      // With a halo, every index is tested against `i` and against the total, which is a u32 too.
      if (halo) assertIndexFits(total + 1, "i");
      else {assertIndexFits(
          threads.start + threads.length,
          isFunction(code) ? code.code : code[1].text,
        );}
      return rowsOf(items.device, { ...threads, total }, bind({ ...args, [input]: items }));
    });
  }
}

const optionsSchema = z.strictObject({
  signal: z.instanceof(AbortSignal).optional(),
  halo: z.uint32().optional(),
});

/**
 * Takes data of any size, past the binding limit and the memory limit: a typed array, or an
 * iterable of them. Results equal those of the whole array. With a `halo`, an emitter may read the
 * items up to that far from `i`, by their indices in the whole array.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { inChunks, openGpu } from "@sumsift/core";
 *
 * using gpu = await openGpu({ memoryLimit: 2 ** 16 });
 * const xs = inChunks(gpu, new Uint32Array(50000).map((_, k) => k));
 * assert.equal(await xs.reduce("max"), 49999);
 * assert.deepEqual([...await xs.compact("x % 20000u == 7u").read()], [7, 20007, 40007]);
 * ```
 */
export function inChunks<S extends HostArray | AsyncIterable<HostArray> | Iterable<HostArray>>(
  gpu: Gpu,
  source: S,
  options: { signal?: AbortSignal; halo?: number } = {},
): Chunked<
  ItemTypeOf<
    S extends AsyncIterable<infer A> ? A : S extends Iterable<infer A extends HostArray> ? A
    : S
  >
> {
  const checked = check(optionsSchema, options, "chunk options");
  if (
    !(Symbol.iterator in Object(source) || Symbol.asyncIterator in Object(source)) ||
    typeof source === "string"
  ) {
    throw new InputError(
      "inChunks takes a typed array, or an iterable of them; for a file, streamWords(path).",
    );
  }
  return new ChunkedSource(deviceOf(gpu), source, checked) as never;
}
