// Further columns of a list, read so that each has one cell for each item.
import { type ExactRows, RowsBuilder } from "../../kernels/search/model/exact_rows.ts";
import { InputError, LimitError } from "../../kernels/support/errors.ts";
import { joined, type Message, type Option, say } from "../../kernels/support/message.ts";
import { quote } from "../../kernels/support/text.ts";
import { Amounts } from "./amounts.ts";
import { alignmentCheck } from "./columns.ts";
import { type Cell, type Grid, isNumber, nameKey, placeOf, textOf } from "./grid.ts";
import { type Body, columnName, findColumn } from "./header.ts";
import type { Table } from "./types.ts";

/** Asks for a further column. */
export interface ColumnRequest {
  /** The option that asked for it, which errors name. */
  asker: Option;
  /** Its name or position. Of several, the first that the header has, or else the last. */
  names: string[];
  as: "numbers" | "text";
  /**
   * Its claim to hold the amounts too, where `column` is not given and every column of numbers is
   * asked for. The highest claim wins; the default is 0.
   */
  claim?: number;
}

/** The answer to a request. It has `numbers` or `texts`, as was asked. */
export interface Column {
  /** The one of the request's names that found it. */
  name: string;
  numbers?: ExactRows;
  texts?: string[];
  /** Where an item's cell is, to begin a message with. */
  placeOf(index: number): string;
}

/** A table, and a column for each request. */
export interface TableWithColumns {
  table: Table;
  columns: Column[];
  /** Whether `nameOf` gives an index the same name in every row. */
  namesColumns?: boolean;
}

interface Gathered extends ColumnRequest {
  name: string;
  position: number;
  cells: Cell[];
}

/** Keeps the cells of each item's row, and reads them once it is known which rows are items. */
export class ExtraColumns {
  readonly #gathered: Gathered[];
  readonly #checkAlignment: (row: Cell[], line: number) => void;

  constructor(private readonly body: Body, requests: readonly ColumnRequest[]) {
    const inHeader = (name: string): boolean | undefined =>
      body.header?.some((title) => nameKey(title) === nameKey(name));
    this.#gathered = requests.map((request) => {
      const name = request.names.find(inHeader) ?? request.names.at(-1)!;
      return { ...request, name, position: findColumn(body, name, request.asker), cells: [] };
    });
    const positions = this.#gathered.map(({ position }) => position);
    this.#checkAlignment = alignmentCheck(body, positions, true);
  }

  /** A column's claim to hold the amounts. One that nothing asks for has the highest. */
  claimOf(column: number): number {
    const asking = this.#gathered.filter(({ position }) => position === column);
    return asking.length === 0 ? Infinity : Math.max(...asking.map(({ claim = 0 }) => claim));
  }

  add(row: Cell[], line: number): void {
    if (this.#gathered.length === 0) return;
    this.#checkAlignment(row, line);
    for (const { position, cells } of this.#gathered) cells.push(row[position] ?? "");
  }

  /** Reads the cells of the items, which are on `lines`. The rows that were added and fail `isItem` are left out. */
  async finish(lines: number[], isItem: (cell: Cell, place: number) => boolean): Promise<Column[]> {
    const columns: Column[] = [];
    for (const gathered of this.#gathered) {
      const { name, as, position } = gathered, grid = columnGrid(this.body, position);
      gathered.cells = gathered.cells.filter(isItem);
      const read = as === "text"
        ? { texts: await grid.input.pace.map(gathered.cells, (cell) => textOf(cell).normalize()) }
        : { numbers: await this.#numbersOf(gathered, grid, lines) };
      columns.push({ name, ...read, placeOf: (index) => placeOf(grid, lines[index]) });
    }
    return columns;
  }

  /** Reads a column exactly. Only one that would pass 63 bits is rounded, to `places`. */
  async #numbersOf(
    gathered: Gathered,
    grid: Grid,
    lines: number[],
    places?: number,
  ): Promise<ExactRows> {
    const { asker, position, cells } = gathered;
    const { pace, options: { decimals } } = grid.input;
    const builder = new RowsBuilder(places, true);
    const amounts = new Amounts({ ...this.body, grid }, (row) => [row[position]]);
    for (const [i, cell] of cells.entries()) {
      const line = lines[i];
      if (!isNumber(cell)) {
        const text = textOf(cell);
        const fault = text ? `${quote(text)} is not a number` : "the cell is empty";
        throw new InputError(
          joined(
            say`${placeOf(grid, line)}: ${fault}. ${asker} needs a number for each item: `,
            "write one, such as 0, or delete the item.",
          ),
        );
      }
      try {
        if (!amounts.add(builder, cell, line)) await amounts.addLater(builder, cell, line);
      } catch (error) {
        if (!(error instanceof LimitError) || places === decimals) throw error;
        grid.input.note(`rounded to ${decimals} places, since the numbers would pass 63 bits.`);
        return this.#numbersOf(gathered, grid, lines, decimals);
      }
      if (pace.due()) await pace.turn();
    }
    amounts.finish();
    builder.endRow();
    return builder.finish();
  }
}

/** The grid of a body, with errors and notes that name one of its columns. */
function columnGrid(body: Body, position: number): Grid {
  const { input } = body.grid;
  const column = `column ${columnName(body, position)}`;
  const note = (text: Message): void => input.note(say`in ${column}, ${text}`);
  return { ...body.grid, input: { ...input, name: `${input.name}, ${column}`, note } };
}
