import { z } from "zod";
import { compactFrom, type CompactOptions, compactOptionsSchema } from "../primitives/compact.ts";
import { type Emitter, TwoPassEmitter } from "../primitives/emit.ts";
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
import { codeOf, isDeclared, placesOf, tokensOf } from "../runtime/tokens.ts";
import { check, type Only, refuseOptions } from "../support/check.ts";
import { InputError, LimitError } from "../support/errors.ts";
import { spent } from "../support/from_start.ts";
import { type Chunk, eachChunk, type HostSource } from "./chunker.ts";

/** A result that arrives on the host piece by piece. Iterate it, or read it whole. */
export interface Pieces<T extends ItemType> extends AsyncIterable<HostArray<T>> {
  /** All the pieces as one array. */
  read(): Promise<HostArray<T>>;
}

/** Host data that goes through the device a chunk at a time: a few read-backs for each. */
export interface Chunked<T extends Scalar> {
  /** As `compact`. Indices are 64-bit, and a count is a promise. */
  compact<const O extends CompactOptions = CompactOptions>(
    predicate: string | NoInfer<(scope: ItemScope<DeviceArray<T>, O>) => unknown>,
    options?: Only<O, CompactOptions>,
  ): O extends { output: "count" } ? Promise<number>
    : Pieces<O extends { output: "indices" } ? "u64" : T>;
  /** As `scan`, bit for bit. */
  scan(options?: ScanOptions): Pieces<T>;
  /** As `reduce`, bit for bit. */
  reduce<O extends Operation = "sum">(operation?: O): Promise<Reduced<DeviceArray<T>, O>>;
  /**
   * Runs an emitter with a thread for each item, and gives its rows a piece at a time. The items
   * are its input `input`, which the body may read only at `[i]`; `args` are the rest.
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

  add(length: number, sum: number): void {
    while (this.#subtrees.at(-1)?.length === length) {
      [length, sum] = [2 * length, Math.fround(this.#subtrees.pop()!.sum + sum)];
    }
    this.#subtrees.push({ length, sum });
  }

  /** What a scan carries into the next item: smallest subtree first. */
  get carries(): number[] {
    return this.#subtrees.map(({ sum }) => sum).reverse();
  }

  /** The total in pairs: smallest subtree first. */
  get total(): number {
    return this.carries.reduce((total, sum) => Math.fround(sum + total));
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

function assertIndexFits({ start, items }: Chunk, code: unknown): void {
  if (start + items.length <= 2 ** 32 || !mentions([{ part: "", text: String(code) }], ["i"])) {
    return;
  }
  throw new LimitError(
    "`i` is a u32, and would wrap past 2^32 items. Do without it, or split the input.",
  );
}

/** An emitter that reads its `input` from a chunk. */
function chunkEmitter(
  { signature, signature: { code, members } }: TwoPassEmitter,
  input: string,
): TwoPassEmitter {
  check(
    z.enum(Object.keys(members).filter((key) => members[key].kind === "array")),
    input,
    "chunked input",
  );
  if (isFunction(code)) return new TwoPassEmitter(signature, input);
  const [helping, tokens] = code.map(({ text }) => tokensOf(text)),
    places = placesOf(tokens, [input]);
  const atOwn = (at: number): boolean =>
    tokens.slice(at + 1, at + 4).map(({ text }) => text).join("") === "[i]";
  if (
    !places.every(atOwn) || placesOf(helping, [input]).length > 0 ||
    [tokens, helping].some((all) =>
      placesOf(all, [`${input}_length`, "threads"]).length > 0 ||
      placesOf(all, ["i"]).some((at) => isDeclared(all, at))
    )
  ) {
    throw new InputError(
      `In chunks, only the body may read "${input}", and only as ${input}[i] with the thread's own i, ` +
        "since other items may lie in other chunks. Pass what else it needs, `threads` included, as an input or a parameter.",
    );
  }
  for (const at of places) tokens[at + 2].text = "sumsift_local";
  return new TwoPassEmitter({
    ...signature,
    code: [code[0], { ...code[1], text: codeOf(tokens) }],
  });
}

class ChunkedSource {
  #spent = false;

  constructor(
    private readonly device: Device,
    private readonly source: HostSource,
    private readonly signal?: AbortSignal,
  ) {}

  /**
   * Takes a snapshot of the source and `args`. Returns a function that later runs `work` on each
   * chunk of that snapshot.
   */
  #snapshot<A>(args?: A): <R>(work: (chunk: Chunk, args: A) => Promise<R>) => AsyncGenerator<R> {
    const snapshot = new Snapshot({ source: this.source, args }),
      { source, args: taken } = snapshot.value;
    return (work) => {
      if (this.#spent) throw spent();
      this.#spent = !ArrayBuffer.isView(source) && !Array.isArray(source);
      const results = eachChunk(this.device, source, (chunk) => work(chunk, taken!), this.signal);
      return snapshot.watching(results);
    };
  }

  compact(predicate: unknown, options: CompactOptions = {}): Promise<number> | Pieces<ItemType> {
    const { output } = check(compactOptionsSchema, options, "compact options");
    check(codeSchema, predicate, "predicate");
    const each = this.#snapshot(options);
    const keep = (chunk: Chunk, options: CompactOptions): Promise<unknown> => {
      assertIndexFits(chunk, predicate);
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
    if (operation !== "sum") {
      return piecesOf(() => {
        let carry: number | undefined;
        return each(async ({ items }) => {
          using results = items.device.scratch(items.type, items.length);
          using outcome = queueExtremes(items, results, operation, { inclusive, carry });
          const [extremes, words] = await readBack({ array: results }, { array: outcome });
          carry = (words as Uint32Array)[0];
          return extremes;
        });
      });
    }
    return piecesOf(() => {
      const subtrees = new Subtrees();
      let carries: number[] = [];
      return each(async ({ items }) => {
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
        length: items.length,
        value: await reduce(items, operation) as number | bigint,
      })),
    );
    if (parts.length === 0) {
      throw new InputError(
        "The source gave no piece, so its type is unknown. Give one, if only an empty array.",
      );
    }
    if (operation !== "sum") {
      return parts.map(({ value }) => Number(value)).reduce((a, b) => Math[operation](a, b));
    }
    if (typeof parts[0].value === "bigint") {
      return parts.reduce((sum, { value }) => sum + BigInt(value), 0n);
    }
    const subtrees = new Subtrees();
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
    const shifted = chunkEmitter(TwoPassEmitter.of(emitter), input), { code } = shifted.signature;
    return this.#snapshot(args)(async (chunk, args) => {
      const { start, items } = chunk;
      assertIndexFits(chunk, isFunction(code) ? code.code : code[1].text);
      return await shifted.toHost(items.device, items.length, { ...args, [input]: items }, start);
    });
  }
}

const optionsSchema = z.strictObject({ signal: z.instanceof(AbortSignal).optional() });

/**
 * Takes data of any size, past the binding limit and the memory limit: a typed array, or an
 * iterable of them. Results equal those of the whole array.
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
export function inChunks<A extends HostArray<Scalar>>(
  gpu: Gpu,
  source: A | AsyncIterable<A> | Iterable<A>,
  options: { signal?: AbortSignal } = {},
): Chunked<ItemTypeOf<A> & Scalar> {
  const { signal } = check(optionsSchema, options, "chunk options");
  if (
    !(Symbol.iterator in Object(source) || Symbol.asyncIterator in Object(source)) ||
    typeof source === "string"
  ) {
    throw new InputError(
      "inChunks takes a typed array, or an iterable of them; for a file, streamWords(path).",
    );
  }
  return new ChunkedSource(deviceOf(gpu), source, signal) as unknown as Chunked<
    ItemTypeOf<A> & Scalar
  >;
}
