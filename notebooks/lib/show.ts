import { z } from "zod";
import { publish, throwIfStopped } from "../../kernels/runtime/jupyter.ts";
import { inJupyter } from "../../kernels/runtime/platform.ts";
import { check, isList } from "../../kernels/support/check.ts";
import {
  DISPLAY,
  displayTable,
  escapeHtml,
  formatCount,
  formatCounted,
  shownItems,
  withoutMaths,
} from "../../kernels/support/display.ts";
import { TABLE_ROWS } from "./table.ts";

/** How to show a table. */
export interface ShowOptions {
  /** The most rows, up to 10,000. */
  rows?: number;
}

/** The kernel files an output under whichever cell is running when its turn comes to be sent. */
const SEND_MS = 30;

const optionsSchema = z.strictObject({ rows: z.int().min(1).max(10_000).optional() });

function listTable(list: unknown[], most: number = TABLE_ROWS): Record<string, string> {
  const rows = shownItems(list.slice(0, most)).map((value, index) =>
    Object(value) === value && !isList(value) ? value as object : { index, value }
  );
  const title = formatCounted(list.length, "row");
  return displayTable(title, rows, list.length);
}

async function bundleOf(value: unknown, rows?: number): Promise<Record<string, string>> {
  if (DISPLAY in Object(value)) return await Object(value)[DISPLAY](rows);
  if (isList(value)) return listTable(value as unknown[], rows);
  if (typeof value === "bigint") return { "text/plain": formatCount(value) };
  if (typeof value !== "string") return { "text/plain": Deno.inspect(value) };
  const text = value.replace(/\s+/g, " ").trim();
  return { "text/html": withoutMaths(`<p>${escapeHtml(text)}</p>`), "text/plain": text };
}

/**
 * Shows a value, or that of a promise, under the running cell: a result or a chart, a string as a
 * paragraph, an array as a table. Unlike a cell's last value, it never slips under the next cell.
 * Outside Jupyter it prints the text.
 *
 * @example
 * ```ts
 * import { findSums } from "@sumsift/core";
 * import { show } from "@sumsift/core/notebook";
 *
 * await show(findSums({ values: [1, 2, 3, 4, 5, 6, 7, 8], target: 18 }), { rows: 20 });
 * ```
 */
export async function show(value: unknown, options: ShowOptions = {}): Promise<void> {
  const { rows } = check(optionsSchema, options, "show options");
  const bundle = await bundleOf(await value, rows);
  if (!inJupyter()) return console.log(bundle["text/plain"]);
  throwIfStopped();
  publish(bundle);
  await new Promise((resolve) => setTimeout(resolve, SEND_MS));
}
