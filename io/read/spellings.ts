// Values of a text column that look like one value, spelt in several ways.
import { listOf, quote } from "../../kernels/support/text.ts";

/** What is left of a text without its case, its spaces and its unseen characters. */
export function spellingKey(text: string): string {
  return text.normalize("NFKC").toUpperCase().toLowerCase().replace(/[\s\p{Cf}]/gu, "");
}

/** Each set of distinct texts that differ only in case or spacing, in the order of first sight. */
export function rivalSpellings(texts: Iterable<string>): string[][] {
  return [...Map.groupBy(new Set(texts), spellingKey).values()].filter(({ length }) => length > 1);
}

/** Such as `"QB" and "qb" differ only in case or spacing`. */
export function describeRivals(rivals: string[][]): string {
  const sets = rivals.map((spellings) => spellings.slice(0, 4).map(quote).join(" and "));
  return `${listOf(sets)} differ only in case or spacing`;
}
