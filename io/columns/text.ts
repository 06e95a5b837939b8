// Fills columns from delimited text, a piece at a time.
import { InputError } from "../../kernels/support/errors.ts";
import { counted, placed, quote } from "../../kernels/support/text.ts";
import { splitCells } from "../read/cells.ts";
import type { Input } from "../read/input.ts";
import { MAX_LINE_BYTES } from "../read/limits.ts";
import { prepare } from "../read/separator.ts";
import { textPieces } from "../read/text.ts";
import { isDecimal, pushList, pushNumber } from "./cell.ts";
import { type Column, ListColumn, NumberColumn, placeOf } from "./column.ts";
import { type Head, headOf } from "./head.ts";

/** Calls `visit` with each row below the header, and the line on which it begins. */
async function eachRow(
  input: Input,
  { names, separator, above, comments }: Head,
  visit: (row: string[], line: number) => void,
): Promise<void> {
  const misquoted = (): InputError =>
    new InputError(
      `${input.name}, line ${line}: a quoted cell is not closed, or text follows its closing ` +
        'quote. Close it, and write a quote inside a cell as "".',
    );
  let line = 1;
  // A row whose quoted cell runs on into the next piece.
  let open = "";
  for await (let piece of textPieces(input)) {
    for (; line <= above && piece; line++) piece = piece.slice(piece.indexOf("\n") + 1);
    if (comments) piece = piece.replace(comments, "#");
    // pandas quotes a lone empty cell, to tell it from a blank line.
    if (names.length === 1) piece = piece.replace(/^""$/gm, "NA");
    const text = open + prepare(piece, separator), quoted = piece.includes('"');
    if (open.length > MAX_LINE_BYTES) break;
    if (open && !quoted) {
      open = text;
      continue;
    }
    const { rows, rest, faults } = await splitCells(text, separator.delimiter, true);
    for (const row of rows.slice(0, faults[0])) {
      if (!comments || row.length > 1 || row[0] !== "#") visit(row, line);
      line++;
      if (!quoted) continue;
      for (const cell of row) if (cell.includes("\n")) line += cell.split("\n").length - 1;
    }
    if (faults.length > 0) throw misquoted();
    open = rest;
  }
  if (open) throw misquoted();
}

/** Rewrites numbers with a decimal point. Unless `mark` is given, the first with a mark settles it. */
function withPoints(mark?: string): (cell: string) => string {
  return (cell) => {
    const own = cell.includes(",") ? "," : cell.includes(".") ? "." : undefined;
    if (!own) return cell;
    const pointed = cell.replace(",", ".").trim();
    if (!isDecimal(pointed)) return cell;
    if (own === (mark ??= own)) return pointed;
    throw new InputError(
      `${quote(cell)} has "${own}" where the decimal mark is "${mark}". Write every number with ` +
        "the same mark, and without thousands separators.",
    );
  };
}

export async function fillFromText(input: Input, columns: Record<string, Column>): Promise<void> {
  const head = await headOf(input, Object.keys(columns)), width = head.names.length;
  const wanted = Object.entries(columns).map(([name, column]) => {
    const place = placeOf(name, head.names, input.name);
    if (!(column instanceof ListColumn && column.records)) return { name, column, place };
    throw new InputError(
      `${input.name} is text, so the column ${quote(name)} cannot hold lists of records. Save ` +
        "the table as Parquet, or with a list column for each field.",
    );
  });
  const { decimal } = input.options;
  const pointed = (decimal ? decimal === "," : head.decimalCommas) && withPoints(decimal);

  const take = (row: string[], line: number): void => {
    if (row.length !== width) {
      throw new InputError(
        `${input.name}, line ${line} has ${counted(row.length, "cell")}, but the table has ` +
          `${counted(width, "column")}. Give each row one cell for each column.`,
      );
    }
    for (const { name, column, place } of wanted) {
      try {
        const cell = row[place];
        if (column instanceof NumberColumn) pushNumber(column, pointed ? pointed(cell) : cell);
        else pushList(column, cell);
      } catch (error) {
        throw placed(error, `${input.name}, line ${line}, column ${quote(name)}`);
      }
    }
  };
  // In a table of one column, a blank line above the last value is a missing value.
  const blanks: number[] = [];
  await eachRow(input, head, (row, line) => {
    if (row.length === 1 && row[0].trim() === "") {
      if (width === 1) blanks.push(line);
      return;
    }
    if (blanks.length > 0) { for (const blank of blanks.splice(0)) take([""], blank); }
    take(row, line);
  });
}
