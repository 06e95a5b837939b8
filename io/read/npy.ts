import { AcrossRows } from "../../kernels/search/model/across_rows.ts";
import type { ExactRows } from "../../kernels/search/model/exact_rows.ts";
import { borrowBytes, recycle } from "../../kernels/search/model/spares.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { joined, option, say } from "../../kernels/support/message.ts";
import type { Allocate } from "../file.ts";
import { BLOCK_VALUES } from "./limits.ts";
import type { Elements, NpyFile } from "./npy_file.ts";
import { exactElements } from "./npy_values.ts";
import { MOVES } from "./pace.ts";
import { transposed } from "./transpose.ts";
import type { Table } from "./types.ts";

/** Reads a NumPy array in the layout that its options ask for. */
export async function npyTable(file: NpyFile): Promise<Table> {
  return { query: await queryOf(file), leftOut: [], lineOf: () => undefined };
}

async function queryOf(file: NpyFile): Promise<Table["query"]> {
  const { layout = "list" } = file.input.options;
  const [height, width] = sidesOf(file);
  if (layout === "list") return { values: await listOf(file) };
  if (file.fortran) {
    const columns = await storedRows(file, height, 0, width);
    return { rows: layout === "rows" ? await transposed(columns, file.input.pace) : columns };
  }
  if (layout === "rows") return { rows: await storedRows(file, width, 0, height) };
  const read = (first: number, end: number) => storedRows(file, width, first, end, borrowBytes);
  return { rows: new AcrossRows(height, width, await placesOf(file), read) };
}

/** The rows of a NumPy array, a block at a time. */
export async function* npyRows(file: NpyFile): AsyncGenerator<{ rows: ExactRows }> {
  const [height, width] = sidesOf(file);
  const step = Math.ceil(BLOCK_VALUES / width);
  for (let first = 0; first < height; first += step) {
    const end = Math.min(first + step, height);
    const rows = file.fortran
      ? gatheredRows(file, first, end)
      : storedRows(file, width, first, end);
    yield { rows: await rows };
  }
}

/** The elements of a NumPy array in the file's order, a block at a time. */
export async function* npyElements(file: NpyFile): AsyncGenerator<[Elements, number]> {
  for (let first = 0; first < file.count; first += BLOCK_VALUES) {
    yield [await file.elements(first, Math.min(first + BLOCK_VALUES, file.count)), first];
  }
}

/** The rows and columns. One dimension is one list: a row, or across rows a column. */
function sidesOf({ input, shape, count }: NpyFile): [number, number] {
  if (input.options.label !== undefined) {
    throw new InputError(
      say`${input.name} holds numbers only, so ${option("label")} has nothing to name.`,
    );
  }
  if (count === 0) throw new InputError(`${input.name} is empty. It has no numbers to read.`);
  if (shape.length > 2) {
    throw new InputError(
      `${input.name} has the shape (${shape.join(", ")}). Reshape it to one or two dimensions.`,
    );
  }
  if (shape.length === 2) return [shape[0], shape[1]];
  return input.options.layout === "rows" ? [1, count] : [count, 1];
}

/** Runs of `width` elements as they lie in the file, from run `first` up to run `end`. */
async function storedRows(
  file: NpyFile,
  width: number,
  first: number,
  end: number,
  allocate?: Allocate,
): Promise<ExactRows> {
  const elements = await file.elements(first * width, end * width, allocate);
  const rows = await exactElements(file, elements, end - first, (index) => first * width + index);
  if (rows.units !== elements) recycle(elements);
  return rows;
}

/** Rows of an array in Fortran order, where each column lies in one piece. */
async function gatheredRows(file: NpyFile, first: number, end: number): Promise<ExactRows> {
  const [height, width] = sidesOf(file);
  const { pace } = file.input;
  const rows = end - first;
  const parts: Elements[] = [];
  if (rows === height) return transposed(await storedRows(file, height, 0, width), pace);
  for (let column = 0; column < width; column++) {
    parts.push(await file.elements(column * height + first, column * height + end));
  }
  const Kind = parts[0].constructor as new (buffer: ArrayBuffer) => Elements;
  const elements = new Kind(await new Blob(parts).arrayBuffer());
  const locate = (index: number) => Math.floor(index / rows) * height + first + index % rows;
  return transposed(await exactElements(file, elements, width, locate), pace);
}

async function listOf(file: NpyFile): Promise<ExactRows> {
  const { name, pace, options: { column } } = file.input;
  const [height, width] = sidesOf(file);
  if (column === undefined && (height === 1 || width === 1)) {
    return storedRows(file, file.count, 0, 1);
  }
  const at = Number(column) - 1;
  if (!Number.isInteger(at) || at < 0 || at >= width) {
    throw new InputError(
      joined(
        `${name} has ${height} rows of ${width} values. `,
        say`Give ${option("column")} a number from 1 to ${width}, `,
        say`or give ${option("layout", "rows")} or ${option("layout", "across-rows")}.`,
      ),
    );
  }
  if (file.fortran) return storedRows(file, height, at, at + 1);
  const all = await file.elements(0, file.count);
  const picked = all.slice(0, height);
  await pace.ranges(height, (first, end) => {
    for (let row = first; row < end; row++) picked[row] = all[row * width + at];
  }, 1 / MOVES);
  return exactElements(file, picked, 1, (row) => row * width + at);
}

/** The most decimal places that an element has, which for floats takes a pass over the file. */
async function placesOf(file: NpyFile): Promise<number> {
  const { decimals } = file.input.options;
  if (!file.type.startsWith("f")) return 0;
  if (decimals !== undefined) return decimals;
  let places = 0;
  for await (const [elements, first] of npyElements(file)) {
    const block = await exactElements(file, elements, 1, (index) => first + index);
    places = Math.max(places, block.places);
  }
  return places;
}
