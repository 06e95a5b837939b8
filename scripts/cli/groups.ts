// The constraints of --group.
import type { Column } from "../../io/read/extra_columns.ts";
import { isPlaceholder } from "../../io/read/grid.ts";
import { describeRivals, rivalSpellings } from "../../io/read/spellings.ts";
import type { Rules } from "../../kernels/search/model/rules.ts";
import type { Constraint } from "../../kernels/search/model/types.ts";
import { InputError, LimitError } from "../../kernels/support/errors.ts";
import { counted, LISTED_ITEMS, listOf, quote } from "../../kernels/support/text.ts";
import type { Condition } from "./conditions.ts";

/** The most constraints that one flag may make, and the most weights in all of them. */
const MAX_GROUPS = 1000;
const MAX_WEIGHTS = 2 ** 22;

/** The column names that `COLUMN` or `COLUMN:VALUE` may begin with, the longest first. */
export function groupColumnNames({ subject }: Condition): string[] {
  const colons = [...subject.matchAll(/(?!^):/g)].map(({ index }) => index);
  return [subject, ...colons.reverse().map((at) => subject.slice(0, at))];
}

/** The one of `values` that is meant: the same, or else the same but for its case. */
function valueNamed(typed: string, values: string[], column: string): string {
  if (values.includes(typed)) return typed;
  const alike = values.filter((value) => value.toLowerCase() === typed.toLowerCase());
  if (alike.length === 1) return alike[0];
  const choices = alike.length > 0 ? alike : values;
  throw new InputError(
    `No item has ${quote(typed)} in column ${quote(column)}. Give --group one of ` +
      `${listOf(choices.slice(0, LISTED_ITEMS).map(quote), choices.length)}.`,
  );
}

/**
 * The values that a cell may be a list of, such as PF and C for "PF/C". Dashes and spaces also stand
 * inside names, so they part only what `isValue`.
 */
function partsOf(cell: string, isValue: (text: string) => boolean): string[] {
  const listed = cell.split(/[/,;|+&]/).map((part) => part.trim()).filter(Boolean);
  if (listed.length > 1) return isPlaceholder(cell) ? [] : listed;
  const words = cell.split(/[-\s]+/);
  return words.length > 1 && words.every(isValue) ? words : [];
}

/** Refuses a cell that lists one of the `bounded` values among others, since it may count or not. */
function refuseLists(
  bounded: string[],
  members: Map<string, number[]>,
  bounds: string,
  { name, placeOf }: Column,
): void {
  const keyOf = (text: string): string => text.toLowerCase();
  const [wanted, known] = [bounded, [...members.keys()]].map((some) => new Set(some.map(keyOf)));
  const parts = (cell: string): string[] => partsOf(cell, (word) => known.has(keyOf(word)));
  for (const [cell, [index]] of members) {
    const value = parts(cell).find((part) => wanted.has(keyOf(part)));
    if (value === undefined) continue;
    const all = [...members.keys()].filter((other) => [other, ...parts(other)].includes(value));
    throw new InputError(
      `${placeOf(index)}: ${quote(cell)} may or may not count as ${quote(value)}. Give --group ` +
        `the values that count, with bars between them: ` +
        `${quote(`${name}:${all.join("|")}${bounds}`)}.`,
    );
  }
}

/** The values that `typed` lists with bars between them. The longest value that fits is taken. */
function valuesListed(typed: string, values: string[], column: string): string[] {
  const pieces = typed.split("|").map((piece) => piece.trim()).filter(Boolean);
  const listed: string[] = [];
  while (pieces.length > 0) {
    const end = pieces.findLastIndex((_, k) => values.includes(pieces.slice(0, k + 1).join("|")));
    listed.push(valueNamed(pieces.splice(0, Math.max(end, 0) + 1).join("|"), values, column));
  }
  return listed;
}

/** Notes each value that one of the `groups` counts, while it leaves another spelling of it out. */
function noteRivals(
  groups: number[][],
  { name, texts = [] }: Column,
  onNote: (note: string) => void,
): void {
  const groupOf = new Map(groups.flatMap((group, g) => group.map((index) => [texts[index], g])));
  const rivals = rivalSpellings(texts).filter(([first, ...others]) =>
    others.some((other) => groupOf.get(other) !== groupOf.get(first))
  );
  if (rivals.length === 0) return;
  onNote(
    `In column ${quote(name)}, ${describeRivals(rivals)}, and --group counts them apart. If they ` +
      `are one, spell them alike, or name them with bars: ${
        quote(`${name}:${rivals[0].join("|")}`)
      }.`,
  );
}

/** A constraint for the values that are named, or else for each value, less those always met. */
export function groupConstraints(
  { subject, bounds, min, max }: Condition,
  column: Column,
  rules: Rules,
  onNote: (note: string) => void,
): Constraint[] {
  const { name, texts = [], placeOf } = column;
  const members = Map.groupBy(texts.keys(), (index) => texts[index]);
  let values = [...members.keys()];
  const typed = subject.slice(name.length + 1).trim().normalize();
  if (typed.includes("|") && !members.has(typed)) {
    members.set(
      typed,
      [...new Set(valuesListed(typed, values, name))].flatMap((v) => members.get(v)!),
    );
    values = [typed];
  } else if (subject !== name) {
    refuseLists([typed], members, bounds, column);
    values = [valueNamed(typed, values, name)];
  } else refuseLists(values, members, bounds, column);
  if (subject === name && members.has("")) {
    const empty = members.get("")!;
    onNote(
      `${placeOf(empty[0])}: the cell is empty. ` +
        `--group leaves ${counted(empty.length, "item")} without a value in no group.`,
    );
    values = values.filter(Boolean);
  }
  noteRivals(values.map((value) => members.get(value)!), column, onNote);
  const binding = values.filter((value) => {
    const uses = members.get(value)!.reduce((sum, index) => sum + rules.maxUses(index), 0);
    // Even a bound that always holds tells the items of its group from equal ones outside it.
    return rules.distinct || Number(min) > 0 || Math.min(uses, rules.maxSize) > Number(max);
  });
  const room = Math.max(1, Math.min(MAX_GROUPS, Math.floor(MAX_WEIGHTS / texts.length)));
  if (binding.length > room) {
    throw new LimitError(
      `--group ${quote(subject + bounds)} would bound ${binding.length} values, and the most ` +
        `for ${texts.length} items is ${room}. Name the values that matter, as in ` +
        `${quote(`${name}:${binding[0]}${bounds}`)}, or use a column with fewer values.`,
    );
  }
  return binding.map((value) => {
    const weights = new Int32Array(texts.length);
    for (const index of members.get(value)!) weights[index] = 1;
    return { name: `${name}:${value}${bounds}`, weights, target: { min, max } };
  });
}
