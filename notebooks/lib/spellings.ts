import { z } from "zod";
import { spellingKey } from "../../io/read/spellings.ts";
import { check, refuseOptions } from "../../kernels/support/check.ts";
import { listOf, quote } from "../../kernels/support/text.ts";

/**
 * Lists of names, with those that differ only in case or spacing all spelt as the first of them is.
 * `note` says what was changed, if anything was.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { spellAlike } from "@sumsift/core/notebook";
 *
 * const { lists, note } = spellAlike([["QB"], ["qb", "RB"]]);
 * assert.deepEqual([lists, note], [[["QB"], ["QB", "RB"]], 'Changed "qb" to "QB".']);
 * ```
 */
export function spellAlike(
  lists: readonly (readonly string[])[],
  ...extra: []
): { lists: string[][]; note?: string } {
  refuseOptions("spellAlike", extra);
  const given = check(z.array(z.array(z.string())), lists, "lists of names");
  const firsts = new Map<string, string>(), changes = new Set<string>();
  const respelt = given.map((list) =>
    list.map((name) => {
      const key = spellingKey(name), first = firsts.get(key) ?? name;
      firsts.set(key, first);
      if (first !== name) changes.add(`${quote(name)} to ${quote(first)}`);
      return first;
    })
  );
  return { lists: respelt, ...changes.size > 0 && { note: `Changed ${listOf([...changes])}.` } };
}
