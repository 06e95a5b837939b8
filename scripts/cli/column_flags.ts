// The flags that name further columns of FILE, and what each adds to the query.
import type { Column, ColumnRequest } from "../../io/read/extra_columns.ts";
import { describeRivals, rivalSpellings } from "../../io/read/spellings.ts";
import { formatDecimal, tenTo } from "../../kernels/search/model/decimal.ts";
import { rulesOf } from "../../kernels/search/model/rules.ts";
import type { Constraint, Query } from "../../kernels/search/model/types.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { option } from "../../kernels/support/message.ts";
import { listOf, quote } from "../../kernels/support/text.ts";
import type { Flags } from "./flags.ts";
import { groupColumnNames, groupConstraints } from "./groups.ts";

const MAX_USES = 2 ** 31 - 1;

/** A request for a column, and the keys of the query that the column then sets. */
export interface ColumnFlag extends ColumnRequest {
  keys(column: Column, query: Query, onNote: (note: string) => void): Query;
}

function usesIn({ numbers, placeOf }: Column, flag: string): number[] {
  const { units, places } = numbers!;
  const one = tenTo(places);
  return Array.from<number | bigint, number>(units, (value, index) => {
    const uses = Number(BigInt(value) / one);
    if (BigInt(value) % one === 0n && uses >= 0 && uses <= MAX_USES) return uses;
    throw new InputError(
      `${placeOf(index)}: ${flag} takes whole numbers from 0 to ${MAX_USES}, ` +
        `not ${formatDecimal(value, places)}. Correct the cell.`,
    );
  });
}

function adding({ constraints = [] }: Query, more: Constraint[]): Query {
  return { constraints: [...constraints, ...more] };
}

/** Notes the spellings of a key that some target has, which part it from items that may be its own. */
function noteRivalKeys(
  { name, texts = [] }: Column,
  keys: string[],
  onNote: (note: string) => void,
): void {
  const wanted = new Set(keys);
  const rivals = rivalSpellings([...texts, ...keys])
    .filter((spellings) => spellings.some((key) => wanted.has(key)));
  if (rivals.length === 0) return;
  onNote(
    `In column ${quote(name)}, ${describeRivals(rivals)}, and --by keeps them apart. ` +
      "If they are one, spell them alike.",
  );
}

function noteStrayKeys(
  { name, texts }: Column,
  keys: string[],
  onNote: (note: string) => void,
): void {
  const present = new Set(texts);
  const stray = [...new Set(keys)].filter((key) => !present.has(key));
  if (stray.length === 0) return;
  onNote(
    `No item has ${listOf(stray.map(quote))} in column ${quote(name)}, ` +
      `so the targets with ${stray.length > 1 ? "those keys" : "that key"} have no match.`,
  );
}

/**
 * The columns that the flags ask for, in the order in which their keys must be set. Where the
 * amounts are not `targeted` they only get shown, so the first required column may stand in.
 */
export function columnFlags(
  flags: Flags,
  targeted: boolean = true,
  targetKeys: string[] = [],
): ColumnFlag[] {
  const uses = ([["min-uses", "minUses"], ["max-uses", "maxUses"]] as const)
    .filter(([name]) => typeof flags[name] === "string")
    .map(([name, key]): ColumnFlag => ({
      asker: option(key),
      names: [flags[name] as string],
      as: "numbers",
      keys: (column) => ({ [key]: usesIn(column, `--${name}`) }),
    }));
  const sums = (flags.require ?? []).map(({ subject, bounds, min, max }, k): ColumnFlag => ({
    asker: option("require"),
    names: [subject],
    as: "numbers",
    claim: k === 0 && !targeted ? 2 : 1,
    keys: ({ numbers }, query) =>
      adding(query, [{ name: subject + bounds, weights: numbers!, target: { min, max } }]),
  }));
  const groups = (flags.group ?? []).map((condition): ColumnFlag => ({
    asker: option("group"),
    names: groupColumnNames(condition),
    as: "text",
    keys: (column, query, onNote) =>
      adding(query, groupConstraints(condition, column, rulesOf(query), onNote)),
  }));
  const objective = (["maximize", "minimize"] as const).filter((sense) => flags[sense])
    .map((sense): ColumnFlag => ({
      asker: option(sense),
      names: [flags[sense]!],
      as: "numbers",
      claim: 1,
      keys: ({ numbers }) => ({
        rank: sense === "maximize" ? { maximize: numbers! } : { minimize: numbers! },
      }),
    }));
  const by = (flags.by ? [flags.by] : []).map((name): ColumnFlag => ({
    asker: option("by"),
    names: [name],
    as: "text",
    keys(column, _, onNote): Query {
      noteRivalKeys(column, targetKeys, onNote);
      noteStrayKeys(column, targetKeys, onNote);
      return { by: { items: column.texts!, targets: targetKeys } };
    },
  }));
  return [...uses, ...sums, ...groups, ...objective, ...by];
}
