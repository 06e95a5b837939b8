// Totals and balances among the items of a list. Three things tell one from an item: its label,
// the cells that it has beside the label, and how many of the amounts above it add up to its own.
import type { ExactRows } from "../../kernels/search/model/exact_rows.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { joined, option, say } from "../../kernels/support/message.ts";
import { listOf } from "../../kernels/support/text.ts";
import { type Cell, type Grid, isBlank, isDate, isNumber, placeOf, textOf } from "./grid.ts";
import type { Body } from "./header.ts";
import { isAll, type Label, labelOf } from "./summary_labels.ts";

/** A row has a date or an id of its own; or lacks a cell that items have; or does neither. */
type Shape = "full" | "bare" | "plain";

const NEVER = Infinity;
/** How many amounts a row must add up to be in doubt, and to be left out. "blank" has no text. */
const TERMS: Record<Label | "none" | "blank" | "all", Record<Shape, [number, number]>> = {
  none: { full: [NEVER, NEVER], plain: [NEVER, NEVER], bare: [2, NEVER] },
  blank: { full: [2, NEVER], plain: [2, NEVER], bare: [2, 2] },
  all: { full: [2, 3], plain: [1, 2], bare: [1, 2] },
  namesBalance: { full: [2, NEVER], plain: [2, NEVER], bare: [0, NEVER] },
  namesTotal: { full: [2, NEVER], plain: [2, NEVER], bare: [0, 3] },
  alone: { full: [2, 3], plain: [0, 2], bare: [0, 1] },
  certain: { full: [0, 2], plain: [0, 1], bare: [0, 0] },
};

/** A row that is not plainly an item, and what was made of it. */
interface Mark {
  place: number;
  label: keyof typeof TERMS;
  shape: Shape;
  /** Whether a row without an amount stands above it. */
  apart: boolean;
  /** How many amounts it adds up. */
  terms: number;
  verdict?: "doubt" | "out";
}

/** The error for the first of `lines`, which may be an item or a total. The rest look like totals. */
export function doubtError(grid: Grid, [line, ...others]: number[]): InputError {
  const too = others.length > 0 ? ` So may ${grid.unit}s ${listOf(others)}.` : "";
  return new InputError(
    joined(
      `${placeOf(grid, line)} may be a total or a balance, or an item.${too} Choose the items `,
      say`with ${option("lines")}, which takes every row in its ranges.`,
    ),
  );
}

/** Whether `amount` is `sum`, but for the rounding of floats and for `slack`. */
export function addsUp(amount: number, sum: number, slack: number = 0): boolean {
  return Math.abs(amount - sum) <= slack + 1e-13 * Math.abs(amount);
}

export class Summaries {
  readonly #marks = new Map<number, Mark>();
  /** The column of dates, or -1. */
  readonly #dates: number;
  /** The columns that tell items apart: those that nearly all fill, and those of text or ids. */
  readonly #usual: number[];
  readonly #names: number[];

  /** `amounts` are the columns that make an amount. */
  constructor(private readonly body: Body, private readonly amounts: number[]) {
    const isText = (cell: Cell): boolean => !isBlank(cell) && !isNumber(cell);
    const rows = body.head.map((row) => row.slice(0, 64));
    const items = rows.filter((row) =>
      row.some(isText) && !row.some(labelOf) && amounts.some((column) => !isBlank(row[column]))
    );
    const columns = [...(items[0] ?? rows[0]).keys()].filter((c) => !amounts.includes(c));
    const share = (column: number, test: (cell: Cell) => boolean): number =>
      items.filter((row) => test(row[column])).length / items.length;
    this.#dates = columns.find((c) => share(c, isDate) > 1 / 3) ?? -1;
    this.#usual = columns.filter((c) =>
      c === this.#dates || c === 0
        ? share(c, isBlank) <= Math.max(0.1, 1 / items.length)
        : c < amounts[0] && share(c, isBlank) <= 0.1
    );
    this.#names = columns.filter((c) =>
      (c === 0 || share(c, isText) > 0) && new Set(rows.map((row) => textOf(row[c]))).size > 1
    );
  }

  /** Notes the row of the amount at `place`. It is `apart` if a row without one stands above it. */
  add(row: Cell[], place: number, apart: boolean): void {
    let labelled = row.findIndex((cell, c) => !this.amounts.includes(c) && labelOf(cell));
    if (labelled < 0) labelled = this.#names.find((c) => isAll(row[c])) ?? -1;
    const dated = isDate(row[this.#dates]);
    const lacks = !dated && this.#usual.some((c) => c === this.#dates || isBlank(row[c]));
    if (labelled < 0 && !lacks && !apart) return;
    const named = this.#names.filter((column) => column !== labelled && !isBlank(row[column]));
    const own = this.#dates < 0 && labelled >= 0 && named.some((c) => !lacks || !isNumber(row[c]));
    const blank = lacks && named.length === 0 && this.#dates >= 0;
    const label = labelOf(row[labelled]) ?? (labelled >= 0 ? "all" : blank ? "blank" : "none");
    const shape = dated || own ? "full" : lacks ? "bare" : "plain";
    this.#marks.set(place, { place, label, shape, apart, terms: 0 });
  }

  /** Judges each marked row. With `grouped`, any that could be a subtotal and adds up is one. */
  async #judge({ units }: ExactRows, grouped: boolean): Promise<void> {
    const { options: { decimals }, pace } = this.body.grid.input;
    // The sum of the items so far and how many are not zero; and the same where each run began.
    let [sum, count, runSum, runCount] = [0, 0, 0, 0];
    const starts = new Map([[sum, count]]);
    const startRun = (): void => {
      [runSum, runCount] = [sum, count];
      if (!starts.has(sum)) starts.set(sum, count);
    };
    await pace.ranges(units.length, (first, end) => {
      for (let place = first; place < end; place++) {
        const [amount, mark] = [Number(units[place]), this.#marks.get(place)];
        if (mark) {
          if (mark.apart) startRun();
          // Rounding may have moved each item by half a unit.
          const termsIf = (total: number, terms: number): number =>
            addsUp(amount, total, decimals === undefined ? 0 : terms / 2) ? terms : 0;
          // A total may also stand above all its items.
          const below = Array.from<number | bigint, number>(place ? [] : units.slice(1), Number);
          mark.terms = Math.max(
            termsIf(below.reduce((a, b) => a + b, 0), below.length),
            termsIf(sum, count),
            termsIf(sum - runSum, count - runCount),
            count - (starts.get(sum - amount) ?? count),
          );
          mark.verdict = this.#verdictOf(mark, place === 0 || place === units.length - 1, grouped);
        }
        if (mark?.verdict !== "out") sum += amount, count += Number(amount !== 0);
        if (mark && mark.label !== "none") startRun();
      }
    });
  }

  #verdictOf(
    { label, shape, apart, terms }: Mark,
    atEnd: boolean,
    grouped: boolean,
  ): Mark["verdict"] {
    // A statement has its balances on its first and last lines.
    const balance = label === "alone" && atEnd && (shape === "bare" || this.#dates >= 0);
    const [doubt, out] = TERMS[balance ? "certain" : label][shape];
    const subtotal = label === "alone" || label === "certain" ||
      label === "namesTotal" && shape !== "full" || label === "blank";
    if (terms >= out || grouped && subtotal && terms > 0) return "out";
    // Figures below a statement, such as a credit limit, are set apart and have no date.
    return terms >= doubt || apart && shape === "bare" && this.#dates >= 0 ? "doubt" : undefined;
  }

  /** The places of the rows to leave out. Throws if one is in doubt. `lines` has the line of each. */
  async find(values: ExactRows, lines: number[]): Promise<Set<number>> {
    if (this.#marks.size === 0) return new Set();
    const suspects = (): Mark[] => [...this.#marks.values()].filter(({ verdict }) => verdict);
    // Subtotals bear one another out, if all of them add up and no item is left below the last.
    await this.#judge(values, true);
    const totals = suspects().filter(({ terms }) => terms > 0);
    const grouped = totals.length > 1 && totals.at(-1)!.place === lines.length - 1 &&
      totals.some(({ terms }) => terms > 1) && suspects().every(({ verdict }) => verdict === "out");
    if (!grouped) await this.#judge(values, false);
    // A closing balance that adds up bears out the opening one.
    const closed = suspects().some(({ label, terms }) => label === "certain" && terms > 1);
    const doubted = suspects().find(({ verdict, label }) =>
      verdict === "doubt" && !(closed && label === "certain")
    );
    const places = new Set([doubted ?? [], suspects()].flat().map(({ place }) => place));
    if (doubted) throw doubtError(this.body.grid, [...places].map((place) => lines[place]));
    return places;
  }
}
