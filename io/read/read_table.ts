import type { HostArray, ItemType } from "../../kernels/runtime/element.ts";
import { ExactRows, placesOf } from "../../kernels/search/model/exact_rows.ts";
import { refuseOptions } from "../../kernels/support/check.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { joined, option, say } from "../../kernels/support/message.ts";
import { quote } from "../../kernels/support/text.ts";
import { WordList } from "../../kernels/support/words.ts";
import type { ColumnRequest, TableWithColumns } from "./extra_columns.ts";
import { formatOf, gridOf } from "./format.ts";
import { findBody } from "./header.ts";
import { type Input, openInput } from "./input.ts";
import { BLOCK_VALUES } from "./limits.ts";
import { readList } from "./list.ts";
import { npyElements, npyRows, npyTable } from "./npy.ts";
import { openNpy } from "./npy_file.ts";
import { readRows, rowBlocks } from "./rows.ts";
import { describeRivals, rivalSpellings } from "./spellings.ts";
import type { ReadOptions, Source, Table } from "./types.ts";

/** More decimal places than this are most often what binary arithmetic left behind. */
const SUSPECT_PLACES = 10;

const ONLY_LISTS = 'only the layout "list" has further columns. Leave it or the layout out';

/**
 * Reads the numbers of a delimited text, .xlsx, .npy, JSON, JSON Lines or LIBSVM file, exactly.
 * A file that could mean two things is refused with an `InputError` that says how to settle it.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const file = new Blob(['id,amount\nA,"$2,000.00"\nB,"(1,234.50)"\n']).stream();
 * const table = await readTable(file, { label: "id" });
 * assert.deepEqual(table.query.labels, ["A", "B"]);
 * assert.equal(table.lineOf(0, 1), 3);
 * ```
 */
export async function readTable(source: Source, options: ReadOptions = {}): Promise<Table> {
  const { table, columns } = await readWithColumns(source, options);
  const { numberColumns, textColumns } = options;
  if (numberColumns) table.numberColumns = columns.flatMap(({ numbers }) => numbers ?? []);
  if (textColumns) table.textColumns = columns.flatMap(({ texts }) => texts ? [texts] : []);
  for (const { name, texts = [] } of columns) {
    const rivals = rivalSpellings(texts);
    if (rivals.length > 0) options.onNote?.(`In column ${quote(name)}, ${describeRivals(rivals)}.`);
  }
  placesOf.set(table.query.values ?? table.query.rows!, table);
  return table;
}

/** As {@link readTable}, for a caller that has more to say about each further column. */
export async function readWithColumns(
  source: Source,
  options: ReadOptions,
  requests?: readonly ColumnRequest[],
): Promise<TableWithColumns> {
  const input = await openTable(source, options);
  const read = await readByFormat(input, requests ?? requestsOf(input.options));
  const values = read.table.query.values ?? read.table.query.rows;
  if (values instanceof ExactRows) notePlaces(input, values);
  return read;
}

/**
 * Reads each line as a list, a few MiB at a time, to be given to a query as its `rows`. Memory
 * stays constant for a path to delimited text, .npy, LIBSVM, or JSON Lines of arrays. Each use
 * reads a file from its start; a pipe or a stream serves only one.
 */
export function streamRows(source: Source, options: ReadOptions = {}): AsyncIterable<ExactRows> {
  return replayed(source, () => rowsOf(source, options));
}

/**
 * Reads a .npy file of integers, float32 or float64 in C order, a few MiB at a time, in the file's
 * own type. `T` tells TypeScript that type, and is not checked.
 */
export function streamWords<T extends ItemType = ItemType>(
  path: string | URL,
  ...extra: []
): AsyncIterable<HostArray<NoInfer<T>>> {
  refuseOptions("streamWords", extra);
  return replayed(path, () => npyWords(path)) as AsyncIterable<HostArray<T>>;
}

/** The generator of `start`, except that each loop over it after the first gets a new one. */
function replayed<T>(source: Source, start: () => AsyncGenerator<T>): AsyncIterable<T> {
  const first = start();
  let loops = 0;
  const again = (): AsyncGenerator<T> => {
    if (source !== "-" && !(source instanceof ReadableStream)) return start();
    throw new InputError(
      "A pipe or a stream can be read only once. Give a path, or use readTable.",
    );
  };
  return Object.assign(first, { [Symbol.asyncIterator]: () => loops++ === 0 ? first : again() });
}

async function* rowsOf(source: Source, options: ReadOptions): AsyncGenerator<ExactRows> {
  if ((options.layout ?? "rows") !== "rows") {
    throw new InputError(`streamRows reads the layout "rows" only. Use readTable for the others.`);
  }
  const input = await openTable(source, { ...options, layout: "rows" });
  refuseColumns(requestsOf(input.options), ONLY_LISTS);
  const format = await formatOf(input);
  const blocks = format.kind === "npy"
    ? npyRows(await openNpy(input))
    : rowBlocks(await findBody(await gridOf(input, format)), BLOCK_VALUES);
  for await (const { rows } of blocks) {
    notePlaces(input, rows);
    yield rows;
  }
}

async function* npyWords(path: string | URL): AsyncGenerator<HostArray> {
  const input = await openInput(path);
  const file = (await formatOf(input)).kind === "npy" ? await openNpy(input) : undefined;
  if (!file || (file.fortran && file.shape.length > 1)) {
    throw new InputError(
      `${input.name} is not a .npy file in C order. ` +
        'Convert it with astype(..., order="C"), and write it with numpy.save.',
    );
  }
  // An empty file still gives a piece, which tells its type.
  if (file.count === 0) yield await file.elements(0, 0);
  for await (const [words] of npyElements(file)) yield words;
}

function openTable(source: Source, options: ReadOptions): Promise<Input> {
  const ofList = (["column", "minus", "sign", "negative"] as const).find((key) =>
    options[key] !== undefined
  );
  if (ofList && (options.layout ?? "list") !== "list") {
    const why = ofList === "column" ? "picks one list" : "signs one list";
    const layout = option("layout", options.layout);
    throw new InputError(say`${option(ofList)} ${why}, so it does not go with ${layout}.`);
  }
  return openInput(source, options);
}

function requestsOf({ numberColumns = [], textColumns = [] }: ReadOptions): ColumnRequest[] {
  const numbers = { asker: option("numberColumns"), as: "numbers", claim: 1 } as const;
  const texts = { asker: option("textColumns"), as: "text" } as const;
  return [
    ...numberColumns.map((name) => ({ ...numbers, names: [name] })),
    ...textColumns.map((name) => ({ ...texts, names: [name] })),
  ];
}

function refuseColumns([request]: readonly ColumnRequest[], reason: string): void {
  if (request) throw new InputError(say`${request.asker} names a column, but ${reason}.`);
}

async function readByFormat(
  input: Input,
  requests: readonly ColumnRequest[],
): Promise<TableWithColumns> {
  const { layout = "list" } = input.options;
  if (layout !== "list") refuseColumns(requests, ONLY_LISTS);
  const format = await formatOf(input);
  if (format.kind === "npy") {
    refuseColumns(requests, `${input.name} is .npy, which has no named columns. Save it as CSV`);
    return { table: await npyTable(await openNpy(input)), columns: [] };
  }
  const features = format.kind === "libsvm" ? new WordList() : undefined;
  const body = await findBody(await gridOf(input, format, features));
  if (layout === "list") return readList(body, requests);
  return { table: await readRows(body, features), columns: [], namesColumns: !features };
}

function notePlaces(input: Input, { places }: ExactRows): void {
  if (places <= SUSPECT_PLACES || input.options.decimals !== undefined) return;
  input.note(
    joined(
      `some values have over ${SUSPECT_PLACES} decimal places, and all of them count. `,
      say`If they are rounding errors, give ${option("decimals")}.`,
    ),
  );
}
