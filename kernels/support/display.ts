import { shortestFloat32 } from "./floats.ts";

/** The method that the Deno kernel calls to show a value in a notebook. */
export const DISPLAY: unique symbol = Symbol.for("Jupyter.display");

/** The most rows that a display shows, unless it is asked for more. */
export const SHOWN_ROWS = 10;
const SHOWN_CHARACTERS = 300;

export type Bundle = Record<"text/html" | "text/plain", string>;

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Keeps MathJax 2 and 3, which notebooks run over HTML, from taking `$5 and $6` for a formula. */
export function withoutMaths(html: string): string {
  return `<div class="tex2jax_ignore mathjax_ignore">${html}</div>`;
}

/** The items of an array as they should be shown: a 32-bit 0.1 is not 0.10000000149011612. */
export function shownItems<T>(array: Iterable<T>): (T | number)[] {
  return array instanceof Float32Array ? Array.from(array, shortestFloat32) : [...array];
}

/** Made once, and not for everyday counts: making one takes as long as a small search. */
let grouped: Intl.NumberFormat | undefined;

/** A count with its thousands marked. */
export function formatCount(count: number | bigint): string {
  const digits = String(count);
  if (/^\d{1,99}$/.test(digits)) return digits.replace(/\B(?=(\d{3})+$)/g, ",");
  return (grouped ??= new Intl.NumberFormat("en-US")).format(count);
}

/** Such as "1 row" or "65,535 rows". */
export function formatCounted(count: number, one: string, many: string = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** The digits after the point of a plain decimal. */
export function placesIn(decimal: string): number {
  const point = decimal.indexOf(".");
  return point < 0 ? 0 : decimal.length - point - 1;
}

/** A plain decimal, with zeros added to give it at least so many places. */
export function padDecimal(decimal: string, places: number): string {
  const own = placesIn(decimal);
  return own >= places ? decimal : decimal + (own === 0 ? "." : "") + "0".repeat(places - own);
}

function cellText(cell: unknown): string {
  const isList = Array.isArray(cell) || ArrayBuffer.isView(cell) && "slice" in cell;
  const items = isList ? shownItems((cell as unknown[]).slice(0, SHOWN_CHARACTERS)) : [cell];
  const text = items.join(", ").replace(/\p{Cc}/gu, " ");
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
}

/** A table of the first `rows` of `total`, as HTML and as plain text. Cells stay text. */
export function displayTable(
  title: string,
  rows: object[],
  total: number = rows.length,
): Bundle {
  const caption = total > rows.length
    ? `${title}; the first ${formatCount(rows.length)} shown. For more, use ` +
      `show(value, { rows: ${Math.min(total, 10 * rows.length)} }) from @sumsift/core/notebook.`
    : title;
  const keys = [...new Set(rows.flatMap(Object.keys))];
  const head = keys.map(cellText);
  const lines = [head, ...rows.map((row) => keys.map((key) => cellText(Object(row)[key])))];
  const widths = head.map((_, k) => Math.max(...lines.map((line) => line[k].length)));
  const html = lines.map((line, n) => {
    const tag = n === 0 ? "th" : "td";
    return `<tr>${line.map((cell) => `<${tag}>${escapeHtml(cell)}</${tag}>`).join("")}</tr>`;
  });
  const plain = lines.map((line) => line.map((cell, k) => cell.padEnd(widths[k])).join("  "));
  return {
    "text/html": withoutMaths(
      `<p>${escapeHtml(caption)}</p><table><thead>${html[0]}</thead>` +
        `<tbody>${html.slice(1).join("")}</tbody></table>`,
    ),
    "text/plain": [caption, ...plain.map((line) => line.trimEnd())].join("\n").trimEnd(),
  };
}

/** Gives a plain object a display, without changing how it compares or serialises. */
export function withDisplay<T extends object>(
  value: T,
  show: (rows?: number) => Record<string, string>,
): T {
  return Object.defineProperty(value, DISPLAY, { value: show });
}
