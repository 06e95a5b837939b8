// JSON.parse, with exact numbers and with errors that have a place.
import { toDecimal } from "../../kernels/search/model/decimal.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { placed, printable } from "../../kernels/support/text.ts";

/** A double holds any literal of up to 15 digits whose exponent has up to two. */
const LONG_LITERAL = /\d[\d.]{15}|\d[eE][+-]?\d{3}/;

/** Every long number, and any text in a string that looks like one after `:`, `,` or `[`. */
const LONG_NUMBERS = /(?:^|[:,[])\s*(-?(?:[\d.]{16}|[\d.]{1,15}[eE][+-]?\d{3})[-+\d.eE]*)/g;

/**
 * Parses JSON. A number that a double would change comes as `keep` of its literal. The error for
 * text that is not JSON has a `SyntaxError` for its cause.
 */
export function parseJson(
  text: string,
  place: string,
  keep: (literal: string) => unknown,
): unknown {
  const revive = (_key: string, value: unknown, context?: { source?: string }): unknown => {
    const literal = context?.source;
    if (typeof value !== "number" || !literal || !LONG_LITERAL.test(literal)) return value;
    const exact = toDecimal(literal);
    const held = Number.isFinite(value) ? toDecimal(String(value)) : undefined;
    return held?.units === exact.units && held.places === exact.places ? value : keep(literal);
  };
  // A reviver takes 25 times as long, and a number that was printed from a double needs none.
  const mayRound = text.matchAll(LONG_NUMBERS).some(([, literal]) => `${+literal}` !== literal);
  try {
    return JSON.parse(text, mayRound ? revive : undefined);
  } catch (error) {
    throw error instanceof SyntaxError ? notJson(text, place, error) : placed(error, place);
  }
}

/** V8 gives the line of a fault, or ten characters on each side of it, which then tell the line. */
function notJson(text: string, place: string, cause: SyntaxError): InputError {
  if (text.trim() === "") return new InputError(`${place} is empty.`);
  const [, fault = cause.message, cut, excerpt] =
    /^(.*?), (\.\.\.)?"(.*)"\.* is not valid JSON$/s.exec(cause.message) ?? [];
  const at = cut ? text.indexOf(excerpt) + 10 : text.indexOf(/'(.)'/s.exec(fault)?.[1] ?? "");
  const near = excerpt && text.trim().includes("\n") && text.slice(0, at).split("\n").length;
  return new InputError(
    `${place} is not valid JSON: ${printable(fault)}${near ? ` near line ${near}` : ""}. ` +
      "JSON has no comments, NaN, single quotes or commas after a last item.",
    { cause },
  );
}
