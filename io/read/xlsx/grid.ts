import { InputError } from "../../../kernels/support/errors.ts";
import { joined, option, say } from "../../../kernels/support/message.ts";
import { listOf, quote } from "../../../kernels/support/text.ts";
import { type Cell, type Grid, heldBlocks, isMarked, isNumber, nameKey, textOf } from "../grid.ts";
import type { Input } from "../input.ts";
import { UNSAVED } from "./sheet.ts";
import { readSheets, type Sheet } from "./workbook.ts";

/** The cells of one sheet of a workbook. */
export async function xlsxGrid(input: Input): Promise<Grid> {
  const { pace } = input;
  const sheets = await readSheets(input);
  input.options.signal?.throwIfAborted();
  const { rows } = await chooseSheet(input, sheets);
  if (await pace.some(rows, (row) => row.includes(UNSAVED))) {
    input.note("some formulas have no saved result. Open it in a spreadsheet, and save it again.");
  }
  return { input, unit: "row", blocks: () => heldBlocks(pace, rows, (row) => row, (i) => i + 1) };
}

async function chooseSheet(input: Input, sheets: Sheet[]): Promise<Sheet> {
  const { sheet: asked } = input.options;
  const names = (some: Sheet[]) => listOf(some.map(({ name }) => quote(name)));
  if (asked !== undefined) {
    const sheet = sheets.find(({ name }) => name === asked) ??
      sheets.find(({ name }) => nameKey(name) === nameKey(asked)) ?? sheets[Number(asked) - 1];
    if (sheet?.rows.length) return sheet;
    throw new InputError(
      joined(
        `${input.name} has no ${sheet ? "cells on the " : ""}sheet ${quote(asked)}. `,
        say`Give ${option("sheet")} one of ${names(sheets.filter((other) => other !== sheet))}.`,
      ),
    );
  }
  const filled: Sheet[] = [];
  const isAmount = (cell: Cell): boolean => isNumber(cell) || isMarked(textOf(cell));
  for (const sheet of sheets) {
    if (await input.pace.some(sheet.rows, (row) => row.some(isAmount))) filled.push(sheet);
  }
  if (filled.length === 0) throw new InputError(`${input.name} has no numbers on any sheet.`);
  if (filled.length > 1) {
    throw new InputError(
      joined(
        `${input.name} has numbers on several sheets (${names(filled)}). `,
        say`Choose one with ${option("sheet")}.`,
      ),
    );
  }
  if (sheets.length > 1) input.note(`read the sheet ${names(filled)}; no other has numbers.`);
  return filled[0];
}
