// Fills columns from a Parquet file, one column of one row group at a time. The only file that calls hyparquet.
import zlib from "node:zlib";
import type * as Hyparquet from "npm:hyparquet@1.35.0";
import { InputError, SumsiftError } from "../../kernels/support/errors.ts";
import { placed, quote } from "../../kernels/support/text.ts";
import type { Input } from "../read/input.ts";
import { pushNumber } from "./cell.ts";
import { type Column, missingList, NumberColumn, placeOf } from "./column.ts";

/** hyparquet has Snappy built in. */
const compressors = {
  GZIP: (bytes: Uint8Array): Uint8Array => plain(zlib.gunzipSync(bytes)),
  ZSTD: (bytes: Uint8Array): Uint8Array => plain(zlib.zstdDecompressSync(bytes)),
  BROTLI: (bytes: Uint8Array): Uint8Array => plain(zlib.brotliDecompressSync(bytes)),
};
const CODECS = ["UNCOMPRESSED", "SNAPPY", ...Object.keys(compressors)];

/** A `Buffer` may be a view of a pool, and its `slice` does not copy. */
function plain(buffer: Uint8Array): Uint8Array {
  return new Uint8Array(buffer);
}

type SchemaTree = Hyparquet.SchemaTree;
type Push = (value: unknown) => void;

/** The unscaled value of a decimal: an integer, or its bytes in big-endian two's complement. */
function unscaled(value: unknown): unknown {
  if (!(value instanceof Uint8Array)) return value;
  return BigInt.asIntN(8 * value.length, BigInt(`0x0${value.toHex()}`));
}

/** The node of the items of a list, in the standard layout or an older one. */
function itemOf(node: SchemaTree): SchemaTree | undefined {
  const { converted_type, logical_type, repetition_type } = node.element;
  if (converted_type !== "LIST" && logical_type?.type !== "LIST") {
    return repetition_type === "REPEATED" ? node : undefined;
  }
  const [repeated] = node.children;
  return repeated.children.length === 1 ? repeated.children[0] : repeated;
}

/** Adds values of the node to the column. `what` is what messages call the node. */
function numbersInto(column: NumberColumn, node: SchemaTree, what: string): Push {
  const { element, children } = node;
  if (children.length > 0) {
    throw new InputError(
      `${what} holds ${itemOf(node) ? "lists" : "records"}, not numbers. Declare a list of ` +
        'numbers as { ragged: "f64" }, and a list of records as { ragged: { x: "f64" } }.',
    );
  }
  if (element.converted_type === "DECIMAL" || element.logical_type?.type === "DECIMAL") {
    // Without these, hyparquet gives the exact integers. With them, it rounds to doubles.
    element.converted_type = element.logical_type = undefined;
    const exponent = `e-${element.scale ?? 0}`;
    return (value) => pushNumber(column, value === null ? "" : unscaled(value) + exponent);
  }
  return (value) => {
    if (typeof value === "number" || typeof value === "bigint") return column.push(value);
    if (typeof value === "boolean") return column.push(Number(value));
    if (value === null || value === undefined) return column.push(NaN);
    const found = typeof value === "string"
      ? `the text ${quote(value)}`
      : value instanceof Date
      ? "a date"
      : "binary data";
    throw new InputError(`${found} is not a number. Convert the column before saving it.`);
  };
}

function cellsInto(column: Column, node: SchemaTree, what: string): Push {
  if (column instanceof NumberColumn) return numbersInto(column, node, what);
  const item = itemOf(node);
  if (!item) throw new InputError(`${what} holds no lists. Declare it without { ragged }.`);
  const names = item.children.map(({ element }) => element.name), each = `Each list in ${what}`;
  if (column.records && (names.length === 0 || item !== node && itemOf(item))) {
    throw new InputError(
      `${what} holds no records. Declare a list of numbers as { ragged: "f64" }.`,
    );
  }
  const pushes = Object.entries(column.fields).map(([name, field]): Push => {
    if (!column.records) return numbersInto(field, item, each);
    const child = item.children[placeOf(name, names, what, "field")];
    const push = numbersInto(field, child, `The field ${quote(name)} of ${what}`);
    return (record) => {
      try {
        push((record as Record<string, unknown> | null)?.[name] ?? null);
      } catch (error) {
        throw placed(error, `field ${quote(name)}`);
      }
    };
  });
  return (list) => {
    if (!Array.isArray(list)) throw missingList();
    for (const push of pushes) for (const value of list) push(value);
    column.endRow(list.length);
  };
}

async function fill(
  hyparquet: typeof Hyparquet,
  input: Input,
  columns: Record<string, Column>,
): Promise<void> {
  const slice = async (start: number, end: number = input.size): Promise<ArrayBuffer> =>
    (await input.read(start, end - start)).buffer;
  const file = { byteLength: input.size, slice };
  const metadata = await hyparquet.parquetMetadataAsync(file, { geoparquet: false });
  const { children } = hyparquet.parquetSchema(metadata);
  const names = children.map(({ element }) => element.name);
  const pushes = Object.entries(columns).map(([name, column]) => {
    const node = children[placeOf(name, names, input.name)];
    return { name, push: cellsInto(column, node, `${input.name}, column ${quote(name)}`) };
  });
  for (const { meta_data } of metadata.row_groups.flatMap((group) => group.columns)) {
    const { codec, path_in_schema: [name] } = meta_data!;
    if (CODECS.includes(codec) || !Object.hasOwn(columns, name)) continue;
    throw new InputError(
      `${input.name} is compressed with ${codec}. Save it with snappy, gzip or zstd.`,
    );
  }
  for (const { name, push } of pushes) {
    const options = { file, metadata, compressors, columns: [name], utf8: false };
    const scan = await hyparquet.parquetScan(options);
    for (const range of scan.ranges) {
      const cells = await scan.readColumn({ column: name, ...range });
      if (cells.length !== range.rowEnd - range.rowStart) throw new Error("rows are missing");
      await input.pace.ranges(cells.length, (at, end) => {
        try {
          for (; at < end; at++) push(cells[at]);
        } catch (error) {
          const row = range.rowStart + at + 1;
          throw placed(error, `${input.name}, row ${row}, column ${quote(name)}`);
        }
      });
    }
  }
}

export async function fillFromParquet(
  input: Input,
  columns: Record<string, Column>,
): Promise<void> {
  const hyparquet = await import("npm:hyparquet@1.35.0");
  try {
    await fill(hyparquet, input, columns);
  } catch (cause) {
    input.options.signal?.throwIfAborted();
    if (cause instanceof SumsiftError) throw cause;
    throw new InputError(
      `${input.name} is damaged, or is a kind of Parquet that cannot be read. Write it again.`,
      { cause },
    );
  }
}
