import { z } from "zod";
import { mapValues } from "../../kernels/primitives/columns.ts";
import type { Ragged } from "../../kernels/primitives/ragged.ts";
import { type Fields, type FieldsOf, namedSchema } from "../../kernels/runtime/declaration.ts";
import {
  ELEMENTS,
  type HostArray,
  type ItemType,
  type Numeric,
  UNPACKED,
} from "../../kernels/runtime/element.ts";
import { check } from "../../kernels/support/check.ts";
import { InputError, SumsiftError } from "../../kernels/support/errors.ts";
import { formatOf } from "../read/format.ts";
import { type Input, openInput, optionsSchema } from "../read/input.ts";
import type { ReadOptions, Source } from "../read/types.ts";
import { type Column, ListColumn, NumberColumn } from "./column.ts";
import { fillFromText } from "./text.ts";

/** What a column holds: numbers, lists of numbers, or lists of records. */
export type ColumnType = ItemType | { readonly ragged: Numeric | Fields };

/** A typed array or a `Ragged` for each column that `D` declares. */
export type ColumnsRead<D> = {
  -readonly [K in keyof D]: D[K] extends { ragged: infer R extends Numeric | Fields }
    ? Ragged<FieldsOf<R>>
    : HostArray<D[K] & ItemType>;
};

const someKeys = (object: object): boolean => Object.keys(object).length > 0;

const itemSchema = z.enum(UNPACKED);
const columnsSchema = z.record(
  z.string(),
  z.union(
    [
      z.enum(ELEMENTS),
      z.strictObject({ ragged: z.union([itemSchema, namedSchema(itemSchema).refine(someKeys)]) }),
    ],
    `expected one of ${ELEMENTS.join(", ")}, or { ragged: type } with a type of 32 or 64 bits ` +
      "or named fields of those",
  ),
).refine(someKeys, 'expected at least one column, as in { x: "f64" }');

const ownOptions = optionsSchema.pick({ encoding: true, decimal: true, signal: true });

const GZIP_BYTES = 2 ** 20;

/** The unpacked bytes of a gzip file, which are held in memory as those of a pipe are. */
async function gunzipped(input: Input): Promise<Input> {
  const pieces = async function* () {
    for (let at = 0; at < input.size; at += GZIP_BYTES) yield await input.read(at, GZIP_BYTES);
  };
  try {
    const stream = ReadableStream.from(pieces()).pipeThrough(new DecompressionStream("gzip"));
    return { ...await openInput(stream, input.options), name: input.name };
  } catch (cause) {
    input.options.signal?.throwIfAborted();
    if (cause instanceof SumsiftError) throw cause;
    throw new InputError(`${input.name} is a damaged gzip file. Write it again.`, { cause });
  }
}

async function fill(input: Input, columns: Record<string, Column>): Promise<void> {
  if ((await input.read(0, 4)).toHex() === "50415231") {
    return await (await import("./parquet.ts")).fillFromParquet(input, columns);
  }
  const { kind } = await formatOf(input);
  if (kind === "delimited") return await fillFromText(input, columns);
  throw new InputError(
    `${input.name} is not CSV or Parquet. Save it as one of those, or use readNpy, readNpz, ` +
      "readLibsvm or readTable.",
  );
}

/**
 * Reads named columns of a CSV, TSV or Parquet file as typed arrays, and a list column as a `Ragged`.
 * A missing float is NaN. A cell that does not fit its type throws an `InputError` with its place.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { readColumns } from "@sumsift/core/io";
 *
 * const file = new Blob(['id,x,hits\n7,0.5,"[1.0, 2.0]"\n8,,[]\n']).stream();
 * const { id, x, hits } = await readColumns(file, { id: "u32", x: "f64", hits: { ragged: "f32" } });
 * assert.deepEqual([id, x], [new Uint32Array([7, 8]), new Float64Array([0.5, NaN])]);
 * assert.deepEqual(hits.row(0).value, new Float32Array([1, 2]));
 * ```
 */
export async function readColumns<const D extends Readonly<Record<string, ColumnType>>>(
  source: Source,
  columns: D,
  options: Pick<ReadOptions, "encoding" | "decimal" | "signal"> = {},
): Promise<ColumnsRead<D>> {
  const filling = mapValues(
    check(columnsSchema, columns, "columns to read"),
    (type) => typeof type === "string" ? new NumberColumn(type) : new ListColumn(type.ragged),
  );
  const input = await openInput(source, check(ownOptions, options, "options for readColumns"));
  const packed = (await input.read(0, 2)).toHex() === "1f8b";
  await fill(packed ? await gunzipped(input) : input, filling);
  return mapValues(filling, (column) => column.finish()) as ColumnsRead<D>;
}
