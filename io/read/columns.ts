import { InputError } from "../../kernels/support/errors.ts";
import { joined, type Message, option, say } from "../../kernels/support/message.ts";
import { LISTED_ITEMS, listOf, quote } from "../../kernels/support/text.ts";
import {
  type Cell,
  commonest,
  heldBlocks,
  isAmountLike,
  isBlank,
  isDate,
  isNumber,
  isPlaceholder,
  nameKey,
  placeOf,
  textOf,
} from "./grid.ts";
import { type Body, columnName } from "./header.ts";
import { isCurrency } from "./number.ts";

/** The columns in which amounts are at least half of what is written. */
async function numberColumns({ grid, head, rowNames }: Body): Promise<number[]> {
  const width = Math.max(...head.map((row) => row.length));
  const columns = await grid.input.pace.where(width, (column) => {
    const cells = head.map((row) => row[column]).filter((c) => !isBlank(c) && !isPlaceholder(c));
    return cells.length > 0 && 2 * cells.filter(isAmountLike).length >= cells.length;
  }, head.length);
  return columns.filter((column) => column >= rowNames);
}

const AMOUNT_NAME = /^(amount|amt|betrag|bedrag|belopp|montant|import[eo]|kwota)(\(.*\))?$/;

/** Refuses to pass over a column that is named for amounts, or whose numbers a bracket hides. */
function refuseUnread(body: Body, taken: (number | undefined)[]): void {
  for (const row of body.head) {
    const column = row.slice(0, 64).map(textOf).findIndex((text, column) =>
      !taken.includes(column) && !isNumber(text) &&
      (/^[([{]-?[\d.]+$|^-?[\d.]+[)\]}];?$/.test(text) ||
        AMOUNT_NAME.test(nameKey(body.header?.[column])) && /^\D*\d[\d.,' ]*\D*$/.test(text))
    );
    if (column < 0) continue;
    throw new InputError(
      joined(
        `${body.grid.input.name}: `,
        `${quote(textOf(row[column]))} may be an amount, but is not a number. `,
        say`Correct it, or name the column of amounts with ${option("column")}.`,
      ),
    );
  }
}

/**
 * The one column of numbers, `except` aside, or the one with the highest claim. `remedy` ends the
 * error if there are several.
 */
export async function soleColumn(
  body: Body,
  remedy: Message,
  except?: number,
  claimOf: (column: number) => number = () => 0,
): Promise<number> {
  const { grid, head, header } = body;
  if (head.every((row) => row.length === 1) && (header?.length ?? 1) === 1) return 0;
  const candidates = (await numberColumns(body)).filter((column) => column !== except);
  const highest = candidates.reduce((claim, column) => Math.max(claim, claimOf(column)), 0);
  const columns = candidates.filter((column) => claimOf(column) === highest);
  if (columns.length === 1) {
    refuseUnread(body, [columns[0], except]);
    return columns[0];
  }
  const names = columns.slice(0, LISTED_ITEMS).map((c) => columnName(body, c));
  const fault = columns.length > 0
    ? `has numbers in several columns (${listOf(names, columns.length)})`
    : "has no numbers that fill a column";
  const hint = grid.couldBeOneColumn && !grid.input.options.decimal
    ? joined(
      " If each line is one number, give its decimal mark: ",
      say`${option("decimal", ",")} or ${option("decimal", ".")}`,
    )
    : "";
  throw new InputError(say`${grid.input.name} ${fault}. ${remedy}${hint}`);
}

/** A body that is one line of bare numbers, stood on end as one column. Any other is left as is. */
export async function upright(body: Body): Promise<Body> {
  if (body.header || body.head.length > 1) return body;
  const { pace } = body.grid.input;
  const cells = body.head[0].filter((cell, column) => column >= body.rowNames && !isBlank(cell));
  if (cells.length < 2 || await pace.some(cells, (cell) => !isNumber(cell))) return body;
  body.grid.input.note(`read the ${cells.length} numbers of its one ${body.grid.unit} as a list.`);
  return {
    ...body,
    rowNames: 0,
    head: [[cells[0]], [cells[1]]],
    blocks: () => heldBlocks(pace, cells, (cell) => [cell], () => body.headLine),
  };
}

/**
 * Gives a check that a row's cells in `columns` are where they belong. An unquoted `1,234.50` makes
 * a line one cell too long, and its column would then hold 1. With `texts`, text that
 * has slipped counts too.
 */
export function alignmentCheck(
  body: Body,
  columns: number[],
  texts: boolean = false,
): (row: Cell[], line: number) => void {
  const { grid, header, head } = body;
  const [first, last] = [Math.min(...columns), Math.max(...columns)];
  const usual = commonest(head.map((row) => row.length));
  const width = header?.length ?? usual;
  // Some exports end every line but the header with a separator.
  const trailing = usual > width && head.every((row) => row.length < usual || isBlank(row.at(-1)));
  const tells = (cell: Cell): boolean => (texts ? /\S/ : /\d/).test(textOf(cell));
  // Where the column may be empty, so may the cell that was pushed out of it.
  const mayBeEmpty = head.some((row) => row.length === width && isBlank(row[first]));
  const isPushed = (cell: Cell): boolean =>
    isBlank(cell) ? mayBeEmpty : texts || isAmountLike(cell) || /^\W*\d/.test(textOf(cell));
  const maySplit = (cell: Cell): boolean =>
    !isDate(cell) && !isNumber(cell) && !isCurrency(textOf(cell));
  function slipped(row: Cell[]): boolean {
    if (grid.separator === "spaces") return row.some(tells);
    const extra = row.length - (trailing && isBlank(row.at(-1)) ? usual : width);
    return extra > 0 && row.slice(first).some(tells) &&
      (texts || grid.separator === "commas" || row.slice(0, last).some(maySplit)) &&
      row.slice(first + 1, last + 1 + extra).some(isPushed);
  }
  return (row, line) => {
    if (!grid.separator || row.length === width || !slipped(row)) return;
    throw new InputError(
      `${placeOf(grid, line)} has ${row.length} cells where ` +
        `${header ? "the header has" : "others have"} ${width}, so its ` +
        `${
          texts ? "cells" : "amount"
        } cannot be told. Put quotes around a cell that holds the separator.`,
    );
  };
}
