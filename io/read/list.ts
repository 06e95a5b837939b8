import { ExactRows, RowsBuilder } from "../../kernels/search/model/exact_rows.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { joined, option, say } from "../../kernels/support/message.ts";
import { alignmentCheck, soleColumn, upright } from "./columns.ts";
import { type ColumnRequest, ExtraColumns, type TableWithColumns } from "./extra_columns.ts";
import { type Cell, isBlank, isDate, isPlaceholder, placeOf, textOf } from "./grid.ts";
import { type Body, columnName, findColumn } from "./header.ts";
import { SignedAmounts } from "./signed.ts";
import { Summaries } from "./summaries.ts";

/** Reads one column as one list, and the columns of `requests` beside it. */
export async function readList(
  whole: Body,
  requests: readonly ColumnRequest[],
): Promise<TableWithColumns> {
  const { grid, grid: { input, unit }, leftOut } = whole;
  const { options } = input;
  const body = options.column === undefined && options.label === undefined && requests.length === 0
    ? await upright(whole)
    : whole;
  const [label, minus] = (["label", "minus"] as const).map((key) =>
    options[key] === undefined ? undefined : findColumn(body, options[key], option(key))
  );
  const extras = new ExtraColumns(body, requests);
  const column = options.column === undefined
    ? await soleColumn(
      body,
      joined(
        say`Choose one with ${option("column")}, and a column of debits with ${option("minus")}; `,
        say`or give ${option("layout", "rows")} if each line is a list.`,
      ),
      label,
      (column) => column === minus ? -1 : extras.claimOf(column),
    )
    : findColumn(body, options.column, option("column"));
  if (options.column === undefined && (body.header || body.head[0].length > 1)) {
    input.note(`read the amounts from column ${columnName(body, column)}.`);
  }

  const builder = new RowsBuilder(options.decimals, true);
  const amounts = new SignedAmounts(body, column);
  const summaries = options.lines ? undefined : new Summaries(body, amounts.columns);
  const checkAlignment = alignmentCheck(body, [amounts.columns, amounts.sign ?? []].flat());
  const [lines, labels]: [number[], string[]] = [[], []];
  /** Why the first of the notes below the table is no item. It is thrown if an item follows. */
  let fault: InputError | undefined;
  // Since the last item: whether any line was skipped, and whether one was blank or had one cell.
  let [skipped, apart] = [false, false];
  for await (const block of body.blocks()) {
    for (let i = 0; i < block.rows.length; i++) {
      const row = block.rows[i], line = block.lines[i];
      if (leftOut.skips(row, line)) {
        apart = skipped = true;
        continue;
      }
      let plain = row;
      try {
        checkAlignment(row, line);
        if (amounts.isMissing(row) || repeatsHeader(body, row, column)) {
          leftOut.add(line, amounts.isMissing(row) ? "empty" : "header");
          apart ||= standsAlone(body, row), skipped = true;
          continue;
        }
        if (apart && endsDate(row, column)) {
          throw new InputError(`${placeOf(grid, line)} has a year in the column of amounts.`);
        }
        if (!amounts.add(builder, row, line)) plain = await amounts.addLater(builder, row, line);
      } catch (error) {
        apart ||= standsAlone(body, row);
        if (!(error instanceof InputError && lines.length > 0 && apart && isNote(row, column))) {
          throw fault ?? error;
        }
        fault ??= error, leftOut.add(line, "text");
        continue;
      }
      if (fault) throw fault;
      summaries?.add(row, lines.length, skipped), lines.push(line), extras.add(plain, line);
      apart = skipped = false;
      if (label !== undefined) labels.push(textOf(row[label]).normalize());
    }
  }
  if (lines.length === 0) {
    const within = options.lines ? say` within ${option("lines")}` : "";
    throw new InputError(
      say`${input.name} has no numbers in column ${columnName(body, column)}${within}.`,
    );
  }
  amounts.finish();
  builder.endRow();
  const all = builder.finish(), dropped = await summaries?.find(all, lines) ?? new Set<number>();
  for (const place of dropped) leftOut.add(lines[place], "total");
  const isItem = (_: unknown, k: number): boolean => !dropped.has(k);
  const units = dropped.size > 0 ? all.units.filter(isItem) : all.units;
  const values = new ExactRows(Uint32Array.of(0, units.length), units, all.places);
  const kept = dropped.size > 0 ? lines.filter(isItem) : lines;
  return {
    table: {
      query: label === undefined ? { values } : { values, labels: labels.filter(isItem) },
      leftOut: leftOut.finish(),
      lineOf: (_, index) => unit === "item" ? undefined : kept[index],
    },
    columns: await extras.finish(kept, isItem),
  };
}

/** Whether a row fills just one cell of a wider table, or has fewer cells and reads as a sentence. */
function standsAlone({ head }: Body, row: Cell[]): boolean {
  if (row.length < head[0].length && /^ \p{L}/u.test(String(row[1] ?? ""))) return true;
  return head[0].length > 1 && row.filter((cell) => !isBlank(cell)).length === 1;
}

/** Whether the cell in `column` is the year of a date that its comma split, as in "June 5, 2025". */
function endsDate(row: Cell[], column: number): boolean {
  return /^ (19|20)\d\d\b/.test(String(row[column])) &&
    isDate(/\p{L}+\.? \d\d?$/u.exec(textOf(row[column - 1]))?.[0]);
}

/** Whether a row has words in `column`, and neither a damaged amount nor what stands in for one. */
function isNote(row: Cell[], column: number): boolean {
  const text = textOf(row[column]);
  const words = /\p{L}{4}|\p{L}\s+\p{L}/u.test(text) || /^ \p{L}+\.?$/u.test(String(row[column]));
  return endsDate(row, column) || words && !/^[-+(\p{Sc}]*\d/u.test(text) && !isPlaceholder(text);
}

/** Whether a row is the header once more, as where exports were joined or paged. */
function repeatsHeader({ header }: Body, row: Cell[], column: number): boolean {
  return header !== undefined && typeof row[column] === "string" &&
    textOf(row[column]) === header[column] && !/\d$/.test(header[column]) &&
    header.every((name, i) => name === textOf(row[i]));
}
