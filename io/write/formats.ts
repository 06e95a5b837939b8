import { csvLayout } from "./csv.ts";
import { jsonLayout, jsonLinesLayout } from "./json.ts";
import type { Layout, Result } from "./result.ts";
import { tableLayout } from "./table.ts";

export const FORMATS = ["table", "json", "jsonl", "csv"] as const;

export type Format = typeof FORMATS[number];

/** The layout of `result` in a format. Only a table heeds `mostItems`. */
export function layoutOf(format: Format, result: Result, mostItems?: number): Layout {
  if (format === "table") return tableLayout(result, mostItems);
  return { json: jsonLayout, jsonl: jsonLinesLayout, csv: csvLayout }[format](result);
}

/** The format that the name of an output file suggests. */
export function formatOfName(path: string = ""): Format {
  if (/\.(jsonl|ndjson)$/i.test(path)) return "jsonl";
  if (/\.json$/i.test(path)) return "json";
  return /\.csv$/i.test(path) ? "csv" : "table";
}
