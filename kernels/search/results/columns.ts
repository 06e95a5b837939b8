// Matches as plain columns of one length, for data-frame libraries.
import { z } from "zod";
import { check } from "../../support/check.ts";
import { formatCount } from "../../support/display.ts";
import { LimitError } from "../../support/errors.ts";
import { joined, option, say } from "../../support/message.ts";
import type { Match, Matches } from "../model/types.ts";

/** Entries are gathered as JavaScript values, so many more than this would exhaust the heap. */
const MAX_ITEMS = 2 ** 25;

const AMOUNTS = ["value", "sum", "difference", "ppm", "score"];
const POSITIONS = ["row", "target", "combination", "size", "match", "index"];

const optionsSchema = z.strictObject({
  per: z.enum(["match", "item"]).default("match"),
  amounts: z.enum(["text", "f64"]).default("text"),
});

/** A decimal as the double that reads back as it, which one of more than 15 digits may not have. */
export function exactDouble(text: string, remedy: string): number {
  if (text.replace(/^[-0.]+|\.|0+$/g, "").length <= 15 || String(Number(text)) === text) {
    return Number(text);
  }
  throw new LimitError(`${text} has too many digits for a Float64Array. ${remedy}`);
}

/** Arrow cannot infer the type of a list of strings, so values and labels are entries of their own. */
function entriesOf(match: Match, position: number, per: "match" | "item"): object[] {
  const { values, labels, ...rest } = match;
  if (per === "match") return [{ ...rest, size: values.length }];
  return match.indices.map((index, k) => (
    { match: position, index, value: values[k], ...labels && { label: labels[k] } }
  ));
}

function doubles(texts: (string | null)[]): Float64Array {
  const remedy = 'Leave out `amounts: "f64"` to get exact strings.';
  return Float64Array.from(texts, (text) => text === null ? NaN : exactDouble(text, remedy));
}

function words(positions: number[], name: string): Uint32Array {
  if (positions.every((position) => position < 2 ** 32)) return Uint32Array.from(positions);
  throw new LimitError(`A ${name} is past 2^32. Read it from each match.`);
}

/** Does the work of {@link Matches.columns}. */
export function columnsOf(matches: Matches, options: unknown = {}): Record<string, unknown> {
  const { per, amounts } = check(optionsSchema, options, "options for columns");
  const lists: Record<string, unknown[]> = per === "match"
    ? { size: [], indices: [], sum: [] }
    : { match: [], index: [], value: [] };
  let [position, length, items] = [0, 0, 0];
  for (const match of matches) {
    if ((items += match.indices.length) > MAX_ITEMS) {
      throw new LimitError(
        joined(
          `${formatCount(matches.length)} matches have more than 2^25 items. Take the columns of `,
          say`each batch of ${option("streamSums")}, with a ${option("memoryLimit")}.`,
        ),
      );
    }
    for (const entry of entriesOf(match, position++, per)) {
      for (const [name, value] of Object.entries(entry)) (lists[name] ??= [])[length] = value;
      length++;
    }
  }
  return Object.fromEntries(
    Object.entries(lists).map(([name, list]) => {
      const full = Array.from({ length }, (_, k) => list[k] ?? null);
      if (POSITIONS.includes(name)) return [name, words(full as number[], name)];
      const numeric = amounts === "f64" && AMOUNTS.includes(name);
      return [name, numeric ? doubles(full as (string | null)[]) : full];
    }),
  );
}
