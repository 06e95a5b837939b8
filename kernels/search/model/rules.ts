import { InputError } from "../../support/errors.ts";
import { joined, option, say } from "../../support/message.ts";
import type { Query } from "./types.ts";

/** The most items in a match, repeats counted. */
export const MAX_SIZE = 2 ** 31 - 1;

/** Which combinations count, whatever their sums. */
export interface Rules {
  /** At least 1. */
  minSize: number;
  maxSize: number;
  minUses(index: number): number;
  maxUses(index: number): number;
  /** The largest size of a combination from a row of `length` items. */
  mostItems(length: number): number;
  /** The largest of all `maxUses`. */
  mostUses: number;
  /** Whether some item must be used. */
  requires: boolean;
  /** Whether the query leaves `maxUses` at 1. */
  defaultUses: boolean;
  distinct: boolean;
  /** These rules for matches of just one size; with other uses; and for some of the items. */
  ofSize(size: number): Rules;
  withUses(minUses: number[], maxUses: number[]): Rules;
  over(items: number[]): Rules;
}

function perItem(uses: number | ArrayLike<number>): (index: number) => number {
  return typeof uses === "number" ? () => uses : (index) => uses[index] ?? 0;
}

export function rulesOf(query: Query): Rules {
  const { minSize = 1, maxSize = MAX_SIZE, minUses: floor = 0, maxUses: ceiling = 1 } = query;
  const [minUses, maxUses] = [perItem(floor), perItem(ceiling)];
  const lengths = [floor, ceiling].flatMap((uses) => typeof uses === "number" ? [] : uses.length);
  let requires = false;
  for (let k = 0; k < (lengths.length > 0 ? Math.min(...lengths) : 1); k++) {
    requires ||= minUses(k) > 0;
    if (minUses(k) <= maxUses(k)) continue;
    throw new InputError(
      joined(
        say`${option("minUses")} ${minUses(k)} is above ${option("maxUses")} `,
        `${maxUses(k)}${lengths.length > 0 ? ` for item ${k}` : ""}. `,
        say`Raise ${option("maxUses")}, which is 1 by default.`,
      ),
    );
  }
  const mostItems = (length: number): number => {
    let total = 0;
    for (let k = 0; k < length && total < maxSize; k++) total += maxUses(k);
    return Math.min(total, maxSize);
  };
  const mostUses = typeof ceiling === "number"
    ? ceiling
    : Array.from(ceiling).reduce((a, b) => Math.max(a, b), 0);
  const defaultUses = ceiling === 1;
  return {
    minSize: Math.max(minSize, 1),
    maxSize,
    minUses,
    maxUses,
    mostItems,
    mostUses,
    requires,
    defaultUses,
    distinct: query.distinct ?? false,
    ofSize: (size) => rulesOf({ ...query, minSize: size, maxSize: size }),
    withUses: (minUses, maxUses) => rulesOf({ ...query, minUses, maxUses }),
    over(items): Rules {
      const [minUses, maxUses] = [query.minUses, query.maxUses].map((uses) =>
        typeof uses === "object" ? items.map((k) => uses[k]) : uses
      );
      return rulesOf({ ...query, minUses, maxUses });
    },
  };
}
