/**
 * Reads files into queries.
 *
 * @module
 */
import Papa from "papaparse";
import { InputError } from "../kernels/runtime/errors.ts";
import { type ExactRows, RowsBuilder } from "../kernels/search/exact_rows.ts";
import type { Query, Target } from "../kernels/search/types.ts";
import type { ReadOptions, Source, Table } from "./read/types.ts";

export type { ReadOptions, Source, Table };

function text(source: Source): Promise<string> {
  if (source === "-") source = Deno.stdin.readable;
  return source instanceof ReadableStream ? new Response(source).text() : Deno.readTextFile(source);
}

async function cells(source: Source): Promise<string[][]> {
  return Papa.parse(await text(source), { delimiter: ",", skipEmptyLines: true }).data;
}

/** Reads a plain CSV file. */
export async function readTable(source: Source, options: ReadOptions = {}): Promise<Table> {
  const rows = await cells(source);
  const header = isNaN(Number(rows[0]?.at(-1))) ? rows.shift() : undefined;
  const builder = new RowsBuilder(options.decimals);
  const first = header ? 2 : 1;
  if (options.layout === "rows") {
    for (const row of rows) {
      for (const cell of row) builder.push(cell);
      builder.endRow();
    }
    return { query: { rows: builder.finish() }, lineOf: (row) => row + first };
  }
  const column = options.column ? header?.indexOf(options.column) ?? -1 : 0;
  for (const row of rows) builder.push(row[column]);
  builder.endRow();
  return { query: { values: builder.finish() }, lineOf: (_, index) => index + first };
}

/** Reads rows a block at a time. */
export async function* streamRows(
  source: Source,
  options: ReadOptions = {},
): AsyncIterable<ExactRows> {
  yield (await readTable(source, { ...options, layout: "rows" })).query.rows as ExactRows;
}

/** Reads a .npy file of 32-bit numbers a block at a time. */
export function streamWords(
  _path: string | URL,
): AsyncIterable<Uint32Array | Int32Array | Float32Array> {
  throw new InputError("Only CSV files can be read.");
}

/** Reads one target a line. */
export async function readTargets(
  source: Source,
  _options: Pick<ReadOptions, "decimal" | "onNote"> = {},
): Promise<Target[]> {
  return (await cells(source)).map((row) => row[0]);
}

/** Reads one index list a line. */
export async function readCombinations(source: Source): Promise<number[][]> {
  return (await cells(source)).map((row) => row.join(" ").trim().split(/\s+/).map(Number));
}

/** Reads a query from JSON. */
export async function readQuery(source: Source): Promise<Query> {
  return JSON.parse(await text(source));
}
