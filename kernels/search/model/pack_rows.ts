import type { Ragged } from "../../primitives/ragged.ts";
import { isList } from "../../support/check.ts";
import { InputError } from "../../support/errors.ts";
import { isMarked } from "../../support/marks.ts";
import { option, say } from "../../support/message.ts";
import { finish, type Steps } from "../../support/steps.ts";
import { placed } from "../../support/text.ts";
import { AcrossRows } from "./across_rows.ts";
import { itemOf } from "../../support/floats.ts";
import { formatDecimal } from "./decimal.ts";
import { evenOffsets, ExactRows, RowsBuilder, unitsLike } from "./exact_rows.ts";
import type { List, Rows } from "./types.ts";

/** The rows as they are, if they hold only 32-bit integers: the common case, and ten times faster. */
function packIntegers(rows: readonly List[]): ExactRows | undefined {
  const offsets = new Uint32Array(rows.length + 1);
  for (let r = 0; r < rows.length; r++) offsets[r + 1] = offsets[r] + rows[r].length;
  const units = new Int32Array(offsets[rows.length]);
  for (let r = 0, at = 0; r < rows.length; r++) {
    const row = rows[r];
    for (let k = 0; k < row.length; k++) {
      const value = row[k];
      if (typeof value !== "number" || (value | 0) !== value) return undefined;
      units[at++] = value;
    }
  }
  return new ExactRows(offsets, units, 0);
}

function* packAny(
  rows: readonly List[],
  decimals: number | undefined,
  named: boolean,
  list: string,
): Steps<ExactRows> {
  const builder = new RowsBuilder(decimals, !named);
  for (const [r, row] of rows.entries()) {
    for (let k = 0; k < row.length; k++) {
      try {
        builder.push(itemOf(row, k));
      } catch (error) {
        throw placed(error, named ? `rows[${r}][${k}]` : `${list}[${k}]`);
      }
      if (builder.count % 1024 === 0) yield;
    }
    builder.endRow();
  }
  return builder.finish();
}

/** The same rows, rounded to `decimals` places. */
function* rounded(
  { offsets, units, places, length }: ExactRows,
  decimals: number,
): Steps<ExactRows> {
  const builder = new RowsBuilder(decimals, Array.isArray(units));
  for (let r = 0; r < length; r++) {
    for (let k = offsets[r]; k < offsets[r + 1]; k++) {
      builder.push(formatDecimal(units[k], places));
      if (k % 1024 === 0) yield;
    }
    builder.endRow();
  }
  return builder.finish();
}

function cut(offsets: Uint32Array, items: { slice(start: number, end: number): List }): List[] {
  return Array.from(offsets.subarray(1), (end, r) => items.slice(offsets[r], end));
}

/** The column of a `Ragged` that holds its amounts. */
function amountsOf({ columns }: Ragged): Ragged["columns"][string] {
  const all = Object.values(columns), column = columns.value ?? (all.length === 1 && all[0]);
  if (!column) throw new InputError("A Ragged of records needs a column named `value`.");
  return column;
}

/** The same rows in memory that the caller cannot change. Where that is as quick, they are packed. */
export function copyRows(rows: Rows): ExactRows | List[] {
  if (rows instanceof ExactRows) return rows;
  if (isMarked<Ragged>(rows, "ragged")) {
    const column = amountsOf(rows);
    return column instanceof Int32Array
      ? new ExactRows(rows.offsets.slice(), column.slice(), 0)
      : cut(rows.offsets, column);
  }
  const stray = rows.findIndex((row) => !isList(row));
  if (stray >= 0) {
    throw new InputError(say`rows[${stray}] is not a list. For one list, use ${option("values")}.`);
  }
  return packIntegers(rows) ?? rows.map((row) => (row as number[]).slice());
}

/** What `copyRows` gave, as scaled integers. Without `named`, errors call the one row `list`. */
export function* packingCopy(
  rows: ExactRows | List[],
  decimals: number | undefined,
  named: boolean,
  list: string = "values",
): Steps<ExactRows> {
  if (!(rows instanceof ExactRows)) return yield* packAny(rows, decimals, named, list);
  return rows.places > decimals! ? yield* rounded(rows, decimals!) : rows;
}

/** As {@link packingCopy}, for any form of rows. Only an `ExactRows` may come back uncopied. */
export function* packing(
  given: Rows,
  decimals: number | undefined,
  named: boolean,
  list?: string,
): Steps<ExactRows> {
  return yield* packingCopy(copyRows(given), decimals, named, list);
}

/** As {@link packing}, at once. */
export function packRows(...what: Parameters<typeof packing>): ExactRows {
  return finish(packing(...what));
}

/** The same rows, with finer values rounded to `decimals` places as they are read. */
export function roundAcross(rows: AcrossRows, decimals: number = Infinity): AcrossRows {
  if (rows.places <= decimals) return rows;
  const read = async (first: number, end: number): Promise<ExactRows> =>
    packRows(await rows.read(first, end), decimals, true);
  return new AcrossRows(rows.arrays, rows.length, decimals, read);
}

/** Rows `first`, `first + step` and so on below `end`, with only their items `from` up to `to`. */
export function pickRows(
  rows: ExactRows,
  [first, end, step = 1]: number[],
  [from, to]: number[] = [0, Infinity],
): ExactRows {
  const count = Math.max(0, Math.ceil((end - first) / step));
  const offsets = new Uint32Array(count + 1);
  for (let k = 0, r = first; k < count; k++, r += step) {
    const length = rows.offsets[r + 1] - rows.offsets[r];
    offsets[k + 1] = offsets[k] + Math.max(0, Math.min(length, to) - from);
  }
  const [start, stop] = [rows.offsets[first], rows.offsets[end]];
  if (stop - start === offsets[count] && !Array.isArray(rows.units)) {
    return new ExactRows(offsets, rows.units.subarray(start, stop), rows.places);
  }
  const units = unitsLike(rows.units, offsets[count]);
  for (let k = 0, r = first; k < count; k++, r += step) {
    const shift = rows.offsets[r] + from - offsets[k];
    for (let at = offsets[k]; at < offsets[k + 1]; at++) units[at] = rows.units[at + shift];
  }
  return new ExactRows(offsets, units, rows.places);
}

/** The columns of rows that are all as long. */
export function transpose({ offsets, units, places, length }: ExactRows): ExactRows {
  const width = offsets[1];
  const turned = units.slice();
  for (let row = 0; row < length; row++) {
    for (let at = 0; at < width; at++) turned[at * length + row] = units[row * width + at];
  }
  return new ExactRows(evenOffsets(width, length), turned, places);
}
