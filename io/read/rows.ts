import { type ExactRows, RowsBuilder } from "../../kernels/search/model/exact_rows.ts";
import { InputError, LimitError } from "../../kernels/support/errors.ts";
import { joined, option, say } from "../../kernels/support/message.ts";
import type { WordList } from "../../kernels/support/words.ts";
import { Amounts, POWERS, type Sink } from "./amounts.ts";
import { alignmentCheck } from "./columns.ts";
import { type Cell, commonest, isBlank, placeOf, textOf } from "./grid.ts";
import type { Body } from "./header.ts";
import { MAX_VALUES } from "./limits.ts";
import { nameColumns, namesOf } from "./name_columns.ts";
import { addsUp, doubtError } from "./summaries.ts";
import { isAll, isTotal } from "./summary_labels.ts";
import { transposed } from "./transpose.ts";
import type { Table } from "./types.ts";

/** Lists, with the line of each and, where a label column was asked for, its name. */
export interface RowBlock {
  rows: ExactRows;
  lines: number[];
  labels: string[];
}

/** Reads each line as a list, in blocks of about `size` values. */
export async function* rowBlocks(body: Body, size: number): AsyncGenerator<RowBlock> {
  const { grid, header, head, leftOut } = body;
  const { input } = grid;
  const names = await nameColumns(body);
  const itemsOf = (row: Cell[]) => names.all.size ? row.filter((_, c) => !names.all.has(c)) : row;
  const amounts = new Amounts(body, itemsOf);
  // Lines may be of any length, except that under a header that fits most of them none is longer.
  const width = commonest(head.map((row) => row.length));
  const checkAlignment = header?.length === width && alignmentCheck(body, [0, width - 1], true);
  let builder = new RowsBuilder(input.options.decimals);
  // The sum of each column over `count` rows, and the sums as they were at the last total.
  let [sums, subtotals, count, column]: [number[], number[], number, number] = [[], [], 0, 0];
  const tally = (value: number): number => sums[column] = (sums[column++] ?? 0) + value;
  const summing: Sink = {
    push: (amount) => (builder.push(amount), tally(Number(amount))),
    pushUnits: (units, places) => (builder.pushUnits(units, places), tally(units / POWERS[places])),
  };
  let [lines, labels]: [number[], string[]] = [[], []];
  for await (const block of body.blocks()) {
    for (const [i, row] of block.rows.entries()) {
      const line = block.lines[i];
      if (leftOut.skips(row, line)) continue;
      if (checkAlignment && !row.slice(width).every(isBlank)) checkAlignment(row, line);
      const cells = itemsOf(row);
      const named = names.all.size > 0 && namesOf(body, names, row, line);
      const sink = named ? summing : builder, total = named && named.some(isTotal);
      if (named && !input.options.lines && (total || count > 0 && named.some(isAll))) {
        // The first value bears out a "Total". An "All" is an item unless every value does.
        let adds = true;
        for (const [c, cell] of cells.slice(0, total ? 1 : Infinity).entries()) {
          const value = isBlank(cell) ? 0 : +textOf(await amounts.decimalOf(cell, line));
          adds &&= addsUp(value, sums[c] ?? 0) || addsUp(value, sums[c] - subtotals[c]);
        }
        if (total ? !adds : adds && count < 2) throw doubtError(grid, [line]);
        if (adds) {
          subtotals = sums.slice(), leftOut.add(line, "total");
          continue;
        }
      }
      count++, column = 0;
      const end = cells.findLastIndex((cell) => !isBlank(cell)) + 1;
      for (let at = amounts.addPlain(sink, cells, line); at < end; at++) {
        const cell = cells[at];
        if (isBlank(cell)) {
          throw new InputError(
            `${placeOf(grid, line)}: value ${at + 1} is empty, and skipping it would shift those ` +
              "after it. Write 0 there, or remove the cell.",
          );
        }
        if (!amounts.add(sink, cell, line)) await amounts.addLater(sink, cell, line);
        if (input.pace.due()) await input.pace.turn();
      }
      builder.endRow();
      lines.push(line);
      if (names.label !== undefined) labels.push(textOf(row[names.label]).normalize());
      if (builder.count + lines.length >= size) {
        leftOut.forget();
        yield { rows: builder.finish(), lines, labels };
        [builder, lines, labels] = [new RowsBuilder(input.options.decimals), [], []];
      }
    }
  }
  amounts.finish();
  leftOut.finish();
  if (lines.length > 0) yield { rows: builder.finish(), lines, labels };
}

/**
 * Reads each line as a list, or in the layout "across-rows" each column. The items of a line are
 * named by the header, or by the `features` that reading it gathers.
 */
export async function readRows(body: Body, features?: WordList): Promise<Table> {
  const { grid, grid: { input, unit }, header } = body;
  const { done, value } = await rowBlocks(body, MAX_VALUES).next();
  if (done) throw new InputError(`${input.name} has no numbers to read.`);
  const { rows, lines, labels } = value;
  const { offsets } = rows, leftOut = body.leftOut.finish();
  if (rows.units.length + lines.length >= MAX_VALUES) {
    throw new LimitError(
      `${input.name} has more than the ${MAX_VALUES} values that can be read at once. ` +
        "Read it with streamRows, or split it.",
    );
  }
  const lineOf = (row: number) => unit === "item" ? undefined : lines[row];
  if (input.options.layout === "rows") {
    const [{ all }, numbers] = [await nameColumns(body), features?.finish()];
    const titles = header?.filter((_, column) => !all.has(column));
    const nameOf = (row: number, index: number): string =>
      titles?.[index] || String(numbers?.[offsets[row] + index] ?? index);
    return { query: { rows }, leftOut, lineOf, ...(titles || numbers) && { nameOf } };
  }
  const odd = lines.findIndex((_, r) => offsets[r + 1] - offsets[r] !== offsets[1]);
  if (odd >= 0) {
    throw new InputError(
      joined(
        `${placeOf(grid, lines[odd])} has ${offsets[odd + 1] - offsets[odd]} values where `,
        `${unit} ${lines[0]} has ${offsets[1]}. `,
        say`With ${option("layout", "across-rows")} all must be as long: fill the gaps with 0.`,
      ),
    );
  }
  const query = { rows: await transposed(rows, input.pace), ...labels.length > 0 && { labels } };
  return { query, leftOut, lineOf: (_, index) => lineOf(index) };
}
