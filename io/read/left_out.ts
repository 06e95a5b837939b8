import { InputError } from "../../kernels/support/errors.ts";
import { joined, type Message, option, say } from "../../kernels/support/message.ts";
import { LISTED_ITEMS, listOf } from "../../kernels/support/text.ts";
import { type Cell, type Grid, isBlank, isComment, isNumber, placeOf } from "./grid.ts";
import type { LeftOutLine } from "./types.ts";

type Reason = LeftOutLine["reason"];

/** The note for each reason. */
const NOTES: Record<Reason, (lines: string) => Message> = {
  "title": (lines) => `skipped ${lines}, above the data.`,
  "header": (lines) => `skipped the header again on ${lines}.`,
  "empty": (lines) => `skipped ${lines}, with no amount.`,
  "text": (lines) => `skipped ${lines}, as notes or comments.`,
  "total": (lines) =>
    joined(
      `left out ${lines}, as a total or a balance. `,
      say`If one is an item, choose the items with ${option("lines")}.`,
    ),
};

/** The lines of a table that give no item, each with its reason. */
export class LeftOut {
  readonly #tallies = new Map<Reason, { count: number; lines: number[] }>();
  /** Blank lines, which count only if a row follows them. */
  readonly #blanks: number[] = [];
  /** The most lines that are kept for each reason. */
  #room = Infinity;

  constructor(private readonly grid: Grid) {}

  add(line: number, reason: Reason): void {
    const tally = this.#tallies.get(reason) ?? { count: 0, lines: [] };
    if (tally.count++ < this.#room) tally.lines.push(line);
    this.#tallies.set(reason, tally);
  }

  /** Whether a row is blank or a comment, and so has been left out. */
  skips(row: Cell[], line: number): boolean {
    const { keepsEmptyRows, separator, input } = this.grid;
    if (!keepsEmptyRows && row.every(isBlank)) return this.#blanks.push(line) > 0;
    while (this.#blanks.length > 0) this.add(this.#blanks.shift()!, "empty");
    if (!separator || !isComment(row)) return false;
    if (separator !== "spaces" && row.some(isNumber)) {
      if (input.options.lines) return false;
      throw new InputError(
        joined(
          `${placeOf(this.grid, line)} may be a comment or an item. `,
          say`Delete it, or choose the items with ${option("lines")}.`,
        ),
      );
    }
    this.add(line, "text");
    return true;
  }

  /** Keeps from now on only the lines that a note names, so that a stream's memory is constant. */
  forget(): void {
    this.#room = LISTED_ITEMS;
  }

  /** Gives a note for each reason, and returns the lines in ascending order. */
  finish(): LeftOutLine[] {
    const { input, unit } = this.grid;
    return [...this.#tallies].flatMap(([reason, { count, lines }]) => {
      const named = `${unit}${count > 1 ? "s" : ""} ${listOf(lines.slice(0, LISTED_ITEMS), count)}`;
      input.note(NOTES[reason](named));
      return lines.map((line) => ({ line, reason }));
    }).sort((a, b) => a.line - b.line);
  }
}
