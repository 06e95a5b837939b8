import { type Decimal, formatDecimal, toDecimal } from "../../kernels/search/model/decimal.ts";
import { shortestFloat32 } from "../../kernels/support/floats.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { joined, type Message, option, say } from "../../kernels/support/message.ts";
import { listOf, placed, quote } from "../../kernels/support/text.ts";
import { type Cell, placeOf, textOf } from "./grid.ts";
import type { Body } from "./header.ts";
import { type Mark, parseWritten, type Written } from "./number.ts";
import { STEP } from "./pace.ts";
import { splitMark } from "./sign_marks.ts";
import type { ReadOptions } from "./types.ts";

/** Where numbers go. A `RowsBuilder` is one. */
export interface Sink {
  push(amount: string | number): void;
  pushUnits(units: number, places: number): void;
}

const MARK_NAMES = { ".": "point", ",": "comma" };
export const POWERS = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

/**
 * Adds a number of up to 15 digits that has nothing but a minus sign and the decimal mark with
 * the character code `mark`. Returns false, having added nothing, for any other text.
 */
export function pushPlain(sink: Sink, text: string, mark: number): boolean {
  const { length } = text;
  let at = text.charCodeAt(0) === 32 ? 1 : 0;
  const negative = text.charCodeAt(at) === 45;
  if (negative) at++;
  const first = at;
  let units = 0;
  let places = 0;
  for (; at < length; at++) {
    const code = text.charCodeAt(at);
    if (code >= 48 && code <= 57) units = units * 10 + (code - 48);
    else if (code === mark && places === 0 && at > first && at < length - 1) {
      places = length - at - 1;
    } else return false;
  }
  if (length === first || length - first > 15) return false;
  sink.pushUnits(negative ? 0 - units : units, places);
  return true;
}

/**
 * Adds a float if its shortest decimal can be settled without making text of it, as most can: below
 * `bound`, two decimals with the same places never round to the same float.
 */
function pushShort(sink: Sink, value: number, single: boolean, decimals: number): boolean {
  const bound = single ? 2 ** 23 : 1e15;
  const size = Math.abs(value);
  for (let places = 0; places < POWERS.length; places++) {
    const scaled = size * POWERS[places];
    if (!(scaled < bound)) break;
    const units = Math.round(scaled);
    const back = units / POWERS[places];
    // Well away from a half, the float and its shortest decimal round the same way.
    const settled = (single ? Math.fround(back) : back) === size ||
      (places === decimals && 0.5 - Math.abs(scaled - units) > scaled / bound);
    if (settled) return sink.pushUnits(value < 0 ? 0 - units : units, places), true;
  }
  return false;
}

/** Adds a binary float as a query reads one. */
export function pushFloat(sink: Sink, value: number, single: boolean, decimals = Infinity): void {
  if (pushShort(sink, value, single, decimals)) return;
  if (!Number.isFinite(value)) {
    throw new InputError(
      `${value} is not an amount. Replace it, for example with numpy.nan_to_num.`,
    );
  }
  sink.push(single ? shortestFloat32(value) : value);
}

/** Reads cells as numbers under one decimal mark, which the first cell that can tell decides. */
export class Amounts {
  #mark: Mark | undefined;
  #markCode = -1;
  /** Why the mark is what it is, to end a sentence with. */
  #reason: Message = "";
  readonly #currencies = new Set<string>();

  /** `cellsOf` gives the cells of a row that will be added, for when the mark is sought ahead. */
  constructor(private readonly body: Body, private readonly cellsOf: (row: Cell[]) => Cell[]) {
    const { decimal } = body.grid.input.options;
    if (decimal) this.#decide(decimal, say`${option("decimal")} says so`);
  }

  /** Adds a cell. If its value hangs on a mark not yet known, returns false: use `addLater`. */
  add(sink: Sink, cell: Cell, line: number): boolean {
    try {
      if (typeof cell === "string") {
        return pushPlain(sink, cell, this.#markCode) || this.#addWritten(sink, cell, line);
      }
      if (typeof cell === "object") sink.push(formatDecimal(cell.units, cell.places));
      else if (Number.isSafeInteger(cell)) sink.push(cell);
      // The number of a cell was written as a decimal, all of whose digits count.
      else if (!pushShort(sink, cell, false, Infinity)) sink.push(String(cell));
      return true;
    } catch (error) {
      throw placed(error, placeOf(this.body.grid, line));
    }
  }

  /** Adds the plain numbers that begin a row, up to a step of them, and counts them. */
  addPlain(sink: Sink, cells: readonly Cell[], line: number): number {
    const mark = this.#markCode;
    const end = Math.min(cells.length, STEP);
    let at = 0;
    try {
      for (; at < end; at++) {
        const cell = cells[at];
        if (typeof cell !== "string" || !pushPlain(sink, cell, mark)) break;
      }
    } catch (error) {
      throw placed(error, placeOf(this.body.grid, line));
    }
    return at;
  }

  /** Looks through all the cells for the decimal mark, and then adds this one. */
  async addLater(sink: Sink, cell: Cell, line: number): Promise<void> {
    await this.#seekMark(textOf(cell), line);
    this.add(sink, cell, line);
  }

  /** The value of one cell. */
  async decimalOf(cell: Cell, line: number): Promise<Decimal> {
    let decimal!: Decimal;
    const sink: Sink = {
      push: (amount) => decimal = toDecimal(amount),
      pushUnits: (units, places) => decimal = { units: BigInt(units), places },
    };
    if (!this.add(sink, cell, line)) await this.addLater(sink, cell, line);
    return decimal;
  }

  /** Reports what only all the cells together show. */
  finish(): void {
    if (this.#currencies.size < 2) return;
    const names = listOf([...this.#currencies].map(quote));
    const { note } = this.body.grid.input;
    note(`the amounts name several currencies (${names}); none was converted.`);
  }

  #addWritten(sink: Sink, cell: string, line: number): boolean {
    const written = parseWritten(cell);
    const { options } = this.body.grid.input;
    if (!written) {
      const marked = /\d/.test(cell) && splitMark(cell)[1] !== undefined;
      const remedy = marked && options.negative === undefined
        ? joined(
          "If its letters give its sign, ",
          say`give ${option("negative")} the mark of a negative amount.`,
        )
        : remedyOf(options);
      throw new InputError(say`${quote(cell.trim())} is not a number. ${remedy}`);
    }
    if (!this.#mark && written["."] !== written[","] && !this.#tells(written, cell, line)) {
      return false;
    }
    const mark = this.#mark ?? ".";
    const plain = written[mark];
    if (plain === undefined) {
      throw new InputError(
        joined(
          `${quote(cell.trim())} is not a number with a decimal ${MARK_NAMES[mark]}, `,
          say`which is the mark because ${this.#reason}. Write all the numbers one way`,
          options.decimal ? "." : say`; ${option("decimal")} names the mark.`,
        ),
      );
    }
    if (written.currency) this.#currencies.add(written.currency);
    if (!pushPlain(sink, plain, 46)) sink.push(plain);
    return true;
  }

  /** Decides the mark if only one of the two makes sense of this cell, perhaps one `ahead`. */
  #tells(written: Written, cell: string, line: number, ahead: boolean = false): boolean {
    if (written["."] !== undefined && written[","] !== undefined) return false;
    const mark = written["."] === undefined ? "," : ".";
    const reason = `${this.body.grid.unit} ${line} has ${quote(cell.trim())}`;
    this.#decide(mark, reason, ahead || mark === ",");
    return true;
  }

  async #seekMark(doubtful: string, doubtfulLine: number): Promise<void> {
    const { pace } = this.body.grid.input;
    const marksSeen = new Set<boolean>();
    for await (const { rows, lines } of this.body.blocks()) {
      for (const [i, row] of rows.entries()) {
        for (const cell of this.cellsOf(row)) {
          if (pace.due()) await pace.turn();
          if (typeof cell !== "string" || !/[.,．，]/.test(cell)) continue;
          const written = parseWritten(cell);
          if (!written || written["."] === written[","]) continue;
          if (this.#tells(written, cell, lines[i], true)) return;
          marksSeen.add(written["."]!.includes("."));
        }
      }
    }
    const { pointBecause } = this.body.grid;
    if (pointBecause && marksSeen.size === 1) return this.#decide(".", pointBecause, true);
    const { ".": point, ",": comma } = parseWritten(doubtful)!;
    throw new InputError(
      joined(
        `${placeOf(this.body.grid, doubtfulLine)}: ${quote(doubtful)} is ${point} with a decimal `,
        `point but ${comma} with a decimal comma, and no other cell tells which. `,
        say`Give ${option("decimal", ".")} or ${option("decimal", ",")} to settle it.`,
      ),
    );
  }

  #decide(mark: Mark, reason: Message, noted: boolean = false): void {
    this.#mark = mark;
    this.#markCode = mark.charCodeAt(0);
    this.#reason = reason;
    const { input } = this.body.grid;
    if (noted) {
      input.note(say`took the decimal mark to be a ${MARK_NAMES[mark]}, because ${reason}.`);
    }
  }
}

/** What to do about a cell that is no number. */
function remedyOf({ layout = "list", column, label }: ReadOptions): Message {
  if (layout !== "list") {
    return label === undefined
      ? say`Correct it, or give ${option("label")} if its column holds names.`
      : "Correct it, or delete its column if that holds names.";
  }
  return joined(
    say`Correct it, or empty the cell to have it skipped, or leave it outside ${option("lines")}`,
    column === undefined ? say`; if it heads the amounts, give it to ${option("column")}.` : ".",
  );
}
