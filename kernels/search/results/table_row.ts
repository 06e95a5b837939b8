// A match as a row of the table that a notebook or the console shows.
import { padDecimal } from "../../support/display.ts";
import { placesOf } from "../model/exact_rows.ts";
import type { Origin } from "../model/hits.ts";
import type { Match } from "../model/types.ts";

/**
 * An item that is used several times stands once, as `8 × C`; one from a file has its line.
 * Amounts have as many decimal places as the finest value of the query, as money is written.
 */
export function tableRow(match: Match, { query, places: decimals }: Origin): object {
  const { row, target, targetLabel, combination, indices, values, labels, sum, ...rest } = match;
  const padded = (amount: string): string => padDecimal(amount, decimals);
  const places = placesOf.get(query.values ?? query.rows!);
  const firsts = [...indices.keys()].filter((k) => indices[k] !== indices[k - 1]);
  const counted = (texts: unknown[]): string[] =>
    firsts.map((k, n) => {
      const uses = (firsts[n + 1] ?? indices.length) - k;
      return uses > 1 ? `${uses} × ${texts[k]}` : `${texts[k]}`;
    });
  const lines = new Set(indices.flatMap((index) => places?.lineOf(row ?? 0, index) ?? []));
  const names = labels ?? (places?.nameOf && indices.map((k) => places.nameOf!(row ?? 0, k)));
  const cells = {
    row,
    target: targetLabel ?? target,
    combination,
    indices: counted(indices),
    lines: lines.size > 0 ? [...lines] : undefined,
    labels: names && counted(names),
    values: counted(values.map(padded)),
    sum: padded(sum),
    ...rest,
    difference: rest.difference && padded(rest.difference),
  };
  return Object.fromEntries(Object.entries(cells).filter(([, cell]) => cell !== undefined));
}
