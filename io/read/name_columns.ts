import { InputError } from "../../kernels/support/errors.ts";
import { joined, option, say } from "../../kernels/support/message.ts";
import { listOf, quote } from "../../kernels/support/text.ts";
import { type Cell, isAmountLike, isBlank, isPlaceholder, placeOf, textOf } from "./grid.ts";
import { type Body, columnName, findColumn } from "./header.ts";
import { parseWritten } from "./number.ts";
import { addsUp } from "./summaries.ts";
import { isAll, isTotal } from "./summary_labels.ts";

/** The columns that hold no items where each line is a list. */
export interface NameColumns {
  /** Those that were left out because they begin with text. */
  text: number[];
  /** The one that the option `label` names. */
  label: number | undefined;
  all: Set<number>;
}

/** Finds them, and notes which columns and which line were taken for names. */
export async function nameColumns(body: Body): Promise<NameColumns> {
  const { grid, head, header } = body;
  const { note, options: { label: name } } = grid.input;
  const label = name === undefined ? undefined : findColumn(body, name, option("label"));
  const isText = (cell: Cell) => !isBlank(cell) && !isAmountLike(cell) && !isPlaceholder(cell);
  const text = await grid.input.pace.where(
    (header ?? head[0]).length,
    (column) =>
      column !== label && column >= body.rowNames &&
      head.every((row) => isText(row[column]) || (header && isBlank(row[column]))) &&
      head.some((row) => isText(row[column])),
  );
  const all = new Set(label === undefined ? text : [...text, label]);
  for (let column = 0; column < body.rowNames; column++) all.add(column);
  if (!head.some((row) => row.some((cell, column) => !all.has(column) && !isBlank(cell)))) {
    throw new InputError(`${grid.input.name} has no numbers, only text.`);
  }
  const left = [...all].filter((column) => column !== label).map((c) => columnName(body, c));
  if (left.length > 0) note(`left out the names in column ${listOf(left)}.`);
  const titles = header?.filter(Boolean).map(quote);
  if (titles && !grid.header) note(`took ${listOf(titles)} for the header.`);
  const total = header?.find((name, c) =>
    !all.has(c) && (isTotal(name) || isAll(name) && head.every((row) => sumsOthers(row, c)))
  );
  if (total && grid.input.options.layout !== "across-rows" && !grid.input.options.lines) {
    throw new InputError(
      joined(
        `${grid.input.name}: the column ${quote(total)} may be each row's total, or an item. `,
        say`Leave it out by giving its name to ${option("label")}, `,
        say`or take it as an item with ${option("lines")}.`,
      ),
    );
  }
  return { label, text, all };
}

/** Whether the cell in `column` is the sum of the others, perhaps without the first, such as ids. */
function sumsOthers(row: Cell[], column: number): boolean {
  return ([".", ","] as const).some((mark) => {
    const values = row.map((cell) => Number(parseWritten(textOf(cell))?.[mark] ?? 0));
    let sum = 0;
    return values.toSpliced(column, 1).reverse().some((v) => addsUp(values[column], sum += v));
  });
}

/** The cells that name a row. Throws if a column taken for text turns out to hold values. */
export function namesOf(body: Body, names: NameColumns, row: Cell[], line: number): Cell[] {
  const column = names.text.find((column) => isAmountLike(row[column]));
  if (column !== undefined) {
    throw new InputError(
      joined(
        `${placeOf(body.grid, line)}: ${quote(textOf(row[column]))} stands in column `,
        `${columnName(body, column)}, which began with text. If it holds names, `,
        names.label === undefined ? say`give it to ${option("label")}.` : "delete it.",
      ),
    );
  }
  return [...names.all].map((column) => row[column]);
}
