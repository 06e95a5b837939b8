// Schemas that turn the text of a flag into its value. Each message completes "--flag takes ...".
import { z } from "zod";
import type { LineRange } from "../../io/read/types.ts";
import { MAX_SHARDS } from "../../kernels/executor/options.ts";
import { MAX_DIGITS, toDecimal } from "../../kernels/search/model/decimal.ts";
import type { Part } from "../../kernels/support/span.ts";
import { isEncoding } from "../../kernels/support/text.ts";

const UNITS = "bkmgt";
const BYTES = /^(\d+(?:\.\d+)?) ?(?:([kmgt])(ib|b|i)?|b)?$/i;

/** A schema from a function that gives `undefined` for text that is not `wanted`. */
export function parsed<T>(wanted: string, parse: (text: string) => T | undefined): z.ZodType<T> {
  return z.string().transform((text, context) => {
    const value = parse(text);
    if (value === undefined) context.addIssue({ code: "custom", message: wanted });
    return value as T;
  });
}

export function toWhole(text: string): number | undefined {
  const plain = /^\d+(e\d+)?$/i.test(text.trim());
  return plain && Number.isSafeInteger(Number(text)) ? Number(text) : undefined;
}

export function isAmount(text: string): boolean {
  try {
    toDecimal(text);
    return true;
  } catch {
    return false;
  }
}

export const present: z.ZodType<boolean> = z.boolean();

export const name: z.ZodType<string> = parsed("a name", (text) => text || undefined);

export const encoding: z.ZodType<string> = parsed(
  "a TextDecoder label, such as gbk or windows-1250",
  (text) => isEncoding(text) ? text : undefined,
);

/** Stays text, so that it never passes through a float. */
export const amount: z.ZodType<string> = parsed(
  `a plain number such as 1234.5 or -7 (no grouping, at most ${MAX_DIGITS} digits)`,
  (text) => isAmount(text) ? text : undefined,
);

export const margin: z.ZodType<string> = parsed(
  "a plain number that is not negative, such as 0.05",
  (text) => isAmount(text) && toDecimal(text).units >= 0n ? text : undefined,
);

export function wholeFrom(least: number, most: number = Infinity): z.ZodType<number> {
  return parsed(`a whole number from ${least}${most < Infinity ? ` to ${most}` : ""}`, (text) => {
    const value = toWhole(text);
    return value !== undefined && value >= least && value <= most ? value : undefined;
  });
}

/** A string is the name of a column. Text that can only be a slip for numbers is none. */
export const uses: z.ZodType<number | number[] | string> = parsed(
  "a whole number or inf, one for each item such as 1,0,3, or the name of a column",
  (text) => {
    const each = text.split(",").map((each) =>
      /^\s*inf(inity)?\s*$/i.test(each) ? Infinity : toWhole(each)
    );
    if (each.every((value) => value !== undefined)) return each.length > 1 ? each : each[0];
    return /^[-+\d.,\s]*$/.test(text) ? undefined : text;
  },
);

/** `MB` is a million bytes. `MiB` is 2^20, and so is a bare `M`, as it is to Slurm. */
export const bytes: z.ZodType<number> = parsed("a size such as 256MiB or 2GiB", (text) => {
  const [, digits, unit = "b", ending = ""] = BYTES.exec(text.toLowerCase()) ?? [];
  const size = Math.floor(Number(digits) * (ending === "b" ? 1000 : 1024) ** UNITS.indexOf(unit));
  return size > 0 && Number.isSafeInteger(size) ? size : undefined;
});

const UNIT_MS: Record<string, number> = { ms: 1, s: 1e3, m: 6e4, min: 6e4, h: 36e5 };

/** In milliseconds. A bare number is seconds. */
export const duration: z.ZodType<number> = parsed("a time such as 500ms, 10s, 5m or 2h", (text) => {
  const [, digits, unit = "s"] = /^(\d+(?:\.\d+)?) ?(ms|s|m|min|h)?$/.exec(text) ?? [];
  return Number(digits) * UNIT_MS[unit] || undefined;
});

export const share: z.ZodType<Part> = parsed(
  `I/N such as 0/8, with I from 0 to N-1 and N up to ${MAX_SHARDS}`,
  (text) => {
    const [index, count, ...rest] = text.split("/").map(toWhole);
    if (index === undefined || count === undefined || rest.length > 0) return undefined;
    return index < count && count <= MAX_SHARDS ? { index, count } : undefined;
  },
);

export function oneOf<const T extends readonly string[]>(choices: T): z.ZodType<T[number]> {
  const quoted = choices.map((choice) => `"${choice}"`);
  return parsed(
    `${quoted.slice(0, -1).join(", ")} or ${quoted.at(-1)}`,
    (text) => choices.find((choice) => choice === text),
  );
}

function toRange(text: string): LineRange | undefined {
  const [, from, dots, to] = /^([1-9]\d{0,14})?(\.\.([1-9]\d{0,14})?)?$/.exec(text.trim()) ?? [];
  const [first, last] = [from, dots ? to : from].map((end) => end ? Number(end) : undefined);
  return (first ?? last) && !(first! > last!) ? { first, last } : undefined;
}

export const lines: z.ZodType<LineRange[]> = parsed(
  "lines from 1 and ranges of them, such as 2..40, 5.. or ..40,45,50..60",
  (text) => {
    const ranges = text.split(",").map(toRange);
    return ranges.every((range) => range !== undefined) ? ranges : undefined;
  },
);
