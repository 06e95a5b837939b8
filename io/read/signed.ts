// An amount whose sign is not a plain minus: debits in a column of their own, or a mark such as DR
// beside the number or in another column.
import { abs, addDecimals, type Decimal } from "../../kernels/search/model/decimal.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { joined, option, say } from "../../kernels/support/message.ts";
import { quote } from "../../kernels/support/text.ts";
import { Amounts, type Sink } from "./amounts.ts";
import { type Cell, isMissing, isNumber, placeOf, textOf } from "./grid.ts";
import { type Body, columnName, findColumn } from "./header.ts";
import { isSameSide, isSignMark, markKey, splitMark } from "./sign_marks.ts";

/** The amounts of one column, with their signs. */
export class SignedAmounts {
  readonly #amounts: Amounts;
  readonly #minus?: number;
  readonly sign?: number;
  readonly #negative?: string;
  /** The columns whose numbers make an amount. */
  readonly columns: number[];
  #sawNegative = false;

  constructor(private readonly body: Body, private readonly column: number) {
    const { minus, sign, negative } = body.grid.input.options;
    if (sign !== undefined && negative === undefined) {
      throw new InputError(
        joined(
          say`${option("sign")} needs ${option("negative")}, `,
          "to say which mark in that column makes an amount negative.",
        ),
      );
    }
    this.#minus = minus === undefined ? undefined : findColumn(body, minus, option("minus"));
    this.sign = sign === undefined ? undefined : findColumn(body, sign, option("sign"));
    this.#negative = negative && markKey(negative);
    if (column === this.#minus || column === this.sign) {
      throw new InputError(
        joined(
          `Column ${columnName(body, column)} holds the amounts. `,
          say`Give ${option("minus")} or ${option("sign")} another.`,
        ),
      );
    }
    this.columns = [column, this.#minus ?? []].flat();
    this.#amounts = new Amounts(body, (row) => this.columns.map((c) => this.#unmarked(row[c])[0]));
  }

  #unmarked(cell: Cell): [Cell, mark?: string] {
    return this.#negative && typeof cell === "string" ? splitMark(cell, this.#negative) : [cell];
  }

  isMissing(row: Cell[]): boolean {
    return this.columns.every((column) => isMissing(row[column]));
  }

  /** Adds the amount of a row at once, if it is plain. Otherwise it returns false: use `addLater`. */
  add(sink: Sink, row: Cell[], line: number): boolean {
    return this.#minus === undefined && this.#negative === undefined &&
      this.#amounts.add(sink, row[this.column], line);
  }

  /** Gives the row as further columns should see it: with signs for its marks, and 0 for no amount. */
  async addLater(sink: Sink, row: Cell[], line: number): Promise<Cell[]> {
    const { grid } = this.body, plain = [...row];
    const sign = this.sign === undefined ? undefined : markKey(textOf(row[this.sign]));
    let amount = plain[this.column] = await this.#decimalOf(row[this.column], line, sign);
    if (this.#minus !== undefined) {
      const debit = plain[this.#minus] = await this.#decimalOf(row[this.#minus], line);
      if (debit.units < 0n) {
        grid.input.note(
          say`the column of ${option("minus")} has negative numbers, which are therefore added.`,
        );
      }
      amount = addDecimals(amount, debit, -1n);
    }
    this.#amounts.add(sink, amount, line);
    return this.#minus === undefined && this.#negative === undefined ? row : plain;
  }

  async #decimalOf(given: Cell | undefined, line: number, sign?: string): Promise<Decimal> {
    if (isMissing(given)) return { units: 0n, places: 0 };
    const [cell, mark = sign] = this.#unmarked(given!);
    const decimal = await this.#amounts.decimalOf(cell, line);
    if (mark === undefined) return decimal;
    if (mark !== this.#negative && sign !== this.#negative) {
      if (!isSameSide(mark, this.#negative!)) return decimal;
      throw new InputError(
        joined(
          `${placeOf(this.body.grid, line)}: `,
          `the mark ${quote(mark)} may mean the same as ${quote(this.#negative!)} of `,
          say`${option("negative")}. Write all the negative amounts with one mark.`,
        ),
      );
    }
    this.#sawNegative = true;
    if (decimal.units < 0n) {
      this.body.grid.input.note(
        joined(
          say`some amounts with the mark of ${option("negative")} are negative already, `,
          "and were left so. If they are reversals, correct them.",
        ),
      );
    }
    return { units: -abs(decimal.units), places: decimal.places };
  }

  /** Reports what only all the rows together show. */
  finish(): void {
    const { input } = this.body.grid;
    this.#amounts.finish();
    if (this.#negative !== undefined && !this.#sawNegative) {
      input.note(
        joined(
          say`no amount has the mark ${quote(input.options.negative!)} of ${option("negative")}. `,
          say`If it stands in another column, give that to ${option("sign")}.`,
        ),
      );
    }
    this.#noteUnused();
  }

  /** Points out columns whose signs the amounts may lack. */
  #noteUnused(): void {
    const { body, body: { head, grid: { input } }, column } = this;
    const lacks = (cell?: Cell): boolean => isMissing(cell) || /^0([.,]0+)?$/.test(textOf(cell));
    for (const other of head[0].slice(0, 64).keys()) {
      const unused = `column ${columnName(body, other)} was not used, but`;
      const marks = [...new Set(head.map((row) => markKey(textOf(row[other]))))];
      const known = marks.filter(isSignMark), words = marks.filter(Boolean).length;
      // A single letter may as well be a name, so it needs a second mark beside it.
      const marking = known.join("").length > 1 && 2 * known.length > words;
      if (this.sign === undefined && marks.length > 1 && marking) {
        input.note(
          joined(
            `${unused} seems to mark debits and credits. `,
            say`Give ${option("sign")} and ${option("negative")}.`,
          ),
        );
      }
      const filled = head.filter((row) => !lacks(row[other]));
      const alone = filled.filter((row) => lacks(row[column]) && isNumber(row[other])).length;
      if (this.#minus === undefined && alone > 0 && filled.length - alone <= +(head.length > 3)) {
        input.note(
          joined(
            `${unused} has amounts where this one has none. `,
            say`To subtract it, give ${option("minus")}.`,
          ),
        );
      }
    }
  }
}
