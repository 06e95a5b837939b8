import { InputError, LimitError } from "../../kernels/runtime/errors.ts";

/** `text` with its control and formatting characters escaped, so that a terminal may show it. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u${character.codePointAt(0)!.toString(16).padStart(4, "0")}`,
  );
}

/** A cell or a name as a message shows it: in quotes, cut short, and printable. */
export function quote(text: string): string {
  return printable(JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}...` : text));
}

/** The first few of `items`, and how many more there are. */
export function listOf(items: readonly (string | number)[], count = items.length): string {
  const shown = items.slice(0, 12);
  return shown.join(", ") + (count > shown.length ? ` and ${count - shown.length} more` : "");
}

/** `error` with `place` in front of its message, if the input caused it. */
export function placed(error: unknown, place: string): unknown {
  if (!(error instanceof InputError)) return error;
  const Kind = error instanceof LimitError ? LimitError : InputError;
  return new Kind(`${place}: ${printable(error.message)}`, { cause: error });
}

/** Counts the lines that were treated in one way, so that one note can name them. */
export class LineTally {
  count = 0;
  readonly #first: number[] = [];
  readonly #held: number[] = [];

  add(line: number): void {
    if (this.count++ < 12) this.#first.push(line);
  }

  /** Notes a line that counts only if more follows: a blank line at the end is no missing amount. */
  hold(line: number): void {
    this.#held.push(line);
  }

  /** Counts the lines that are being held. */
  release(): void {
    if (this.#held.length > 0) { for (const line of this.#held.splice(0)) this.add(line); }
  }

  /** For example "line 3" or "rows 3, 8". */
  describe(unit: string): string {
    return `${unit}${this.count > 1 ? "s" : ""} ${listOf(this.#first, this.count)}`;
  }
}
