import { type Decimal, toDecimal } from "../../kernels/search/model/decimal.ts";
import { InputError, LimitError } from "../../kernels/support/errors.ts";
import { joined, option, say } from "../../kernels/support/message.ts";
import { listOf, quote } from "../../kernels/support/text.ts";
import { parseJson } from "./exact_json.ts";
import { type Block, type Cell, type Grid, heldBlocks, nameKey } from "./grid.ts";
import type { Input } from "./input.ts";
import { MAX_CELLS } from "./limits.ts";
import { CHARACTERS, type Pace } from "./pace.ts";
import { linePieces, wholeText } from "./text.ts";

/** One value that ends a line and another that begins the next, with no comma between them. */
const NEXT_LINE = /[\]}"\d][ \t]*\n\s*[-[{"\d]/;

type Members = Record<string, unknown>;

/** The cells of JSON or JSON Lines. `start` is how the text begins. */
export async function jsonGrid(input: Input, start: string): Promise<Grid> {
  const common = { input, pointBecause: "the file is JSON", keepsEmptyRows: true };
  if (/^\s*\[[^[\]{}\n]*\][ \t]*\n\s*\[/.test(start)) {
    // Lines of arrays have no keys to gather, and so are never all in memory.
    const blocks = async function* (): AsyncGenerator<Block> {
      for await (const [texts, first] of linePieces(input)) {
        const { items, lines } = await parseLines(input, texts, first);
        yield { rows: items.map(arrayRow), lines };
      }
    };
    return { ...common, unit: "line", blocks };
  }
  const text = await wholeText(input);
  if (/^(jsonl|ndjson)$/.test(input.extension) || isJsonLines(input, text)) {
    const texts = text.matchAll(/([^\n]*)\n?/g).map(([, line]) => line);
    const { items, lines } = await parseLines(input, texts, 1);
    return { ...common, unit: "line", ...await tabulate(input, items, (i) => lines[i]) };
  }
  const value = parseJson(text, input.name, toDecimal), items = await itemsOf(input, value);
  const names = isRecord(value) && isRecord(items[0]) ? nameKeys(value, items[0]) : [];
  return { ...common, unit: "item", ...await tabulate(input, items, (i) => i + 1, names) };
}

/** The keys of `item` that name it: its own key in `document`, or an unnamed index of pandas. */
function nameKeys(document: Members, item: Members): string[] {
  const { schema, index, data } = document;
  const keys = isRecord(schema) ? [schema.primaryKey].flat() : index && data ? ["index"] : [];
  const unnamed = keys.map(String).filter((key) => /^(index|level_\d+)$/.test(key) && key in item);
  return `${item.name}` in document ? ["name"] : unnamed;
}

function isJsonLines(input: Input, text: string): boolean {
  const trimmed = text.trim();
  const end = trimmed.indexOf("\n");
  if (end < 0) return false;
  try {
    parseJson(trimmed.slice(0, end), input.name, toDecimal);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (error.cause instanceof SyntaxError) return false;
  }
  return NEXT_LINE.test(text);
}

/** The value of each of `texts` that is not blank, and its line. They begin on line `first`. */
async function parseLines(
  input: Input,
  texts: Iterable<string>,
  first: number,
): Promise<{ items: unknown[]; lines: number[] }> {
  const [items, lines]: [unknown[], number[]] = [[], []];
  let line = first;
  for (const text of texts) {
    if (text.trim()) {
      items.push(parseJson(text, `${input.name}, line ${line}`, toDecimal));
      lines.push(line);
    }
    line++;
    if (input.pace.due(1 + text.length / CHARACTERS)) await input.pace.turn();
  }
  return { items, lines };
}

/** The items of a document: an array, one wrapped in an object, columns, or amounts by name. */
async function itemsOf(input: Input, value: unknown): Promise<unknown[]> {
  if (Array.isArray(value)) return value;
  if (!isRecord(value)) return [value];
  const { pace } = input;
  const keys = Object.keys(value);
  if (pace.due(keys.length)) await pace.turn();
  const arrays = (await pace.where(keys.length, (i) => Array.isArray(value[keys[i]])))
    .map((i): [string, unknown[]] => [keys[i], value[keys[i]] as unknown[]]);
  let [flat, length] = [arrays.length > 0, 0];
  for (const [, items] of arrays) {
    flat &&= !await pace.some(items, (item) => isRecord(item) || Array.isArray(item));
    length = Math.max(length, items.length);
  }
  if (flat) return await pace.map({ length }, (_, row) => recordAt(arrays, row), arrays.length);
  if (arrays.length === 1) {
    input.note(`read the array ${quote(arrays[0][0])}.`);
    return arrays[0][1];
  }
  if (arrays.length > 1) {
    const names = listOf(arrays.map(([key]) => quote(key)));
    throw new InputError(
      joined(
        `${input.name} has several arrays (${names}). `,
        say`Keep one, or if it is a whole query, give this file to ${option("readQuery")}.`,
      ),
    );
  }
  const asked = [input.options.column, "min", "max"].map(nameKey);
  const named = await pace.some(keys, (key) => asked.includes(nameKey(key)));
  const isColumn = (member: unknown): boolean => isRecord(member) && (named || "0" in member);
  if (!await pace.some(keys, (key) => !isColumn(value[key]))) {
    return await keyedByRow(pace, keys.map((key) => [key, value[key] as Members]));
  }
  if (named) return [value];
  return await pace.map(keys, (name) => {
    const item = value[name];
    return isRecord(item) ? { name, ...item } : { name, value: item };
  });
}

/** Records from columns that are each keyed by row, which is how pandas writes a table. */
async function keyedByRow(pace: Pace, columns: [string, Members][]): Promise<Members[]> {
  const first = columns[0]?.[1] ?? {};
  const rows = Object.keys(first);
  // A Set is slow with a million numbers as text, so it has only those that the first column lacks.
  const others = new Set<string>();
  for (const [, cells] of columns.slice(1)) {
    const keys = Object.keys(cells);
    for (const i of await pace.where(keys.length, (i) => !Object.hasOwn(first, keys[i]))) {
      others.add(keys[i]);
    }
  }
  for (const key of others) rows.push(key);
  return await pace.map(rows, (row) => recordAt(columns, row), columns.length);
}

/** The record of the cells that the columns hold under `row`. */
function recordAt(columns: [string, object][], row: string | number): Members {
  return Object.fromEntries(columns.map(([name, cells]) => [name, (cells as Members)[row]]));
}

async function tabulate(
  input: Input,
  items: unknown[],
  lineOf: (index: number) => number,
  names: string[] = [],
): Promise<Pick<Grid, "header" | "rowNames" | "blocks">> {
  const { pace } = input;
  if (!await pace.some(items, isRecord)) {
    return {
      header: await pace.some(items, Array.isArray) ? undefined : null,
      blocks: () => heldBlocks(pace, items, arrayRow, lineOf),
    };
  }
  const columns = new Map(names.map((name, column) => [name, column]));
  const enter = (row: Cell[], record: Members, prefix: string, depth: number): void => {
    for (const key of Object.keys(record)) {
      const [name, value] = [prefix + key, record[key]];
      if (isRecord(value) && depth < 8) enter(row, value, `${name}.`, depth + 1);
      else {
        let column = columns.get(name);
        if (column === undefined) columns.set(name, column = columns.size);
        while (row.length < column) row.push("");
        row[column] = cellOf(value);
      }
    }
  };
  const rows: Cell[][] = [];
  for (const item of items) {
    const row: Cell[] = [];
    enter(row, isRecord(item) ? item : { value: item }, "", 0);
    if (columns.size * items.length > MAX_CELLS) {
      throw new LimitError(`${input.name} makes a table of over ${MAX_CELLS} cells. Use CSV.`);
    }
    // An array that was pushed to has spare room, which its copy does not.
    rows.push(row.slice());
    if (pace.due(row.length + 1)) await pace.turn();
  }
  const blocks = (): AsyncIterable<Block> => heldBlocks(pace, rows, (row) => row, lineOf);
  return { header: [...columns.keys()], rowNames: names.length, blocks };
}

function arrayRow(item: unknown): Cell[] {
  return Array.isArray(item) ? item.map(cellOf) : [cellOf(item)];
}

function cellOf(value: unknown): Cell {
  if (typeof value === "number" || typeof value === "string") return value;
  if (isDecimal(value)) return value;
  return Array.isArray(value) ? "[...]" : isRecord(value) ? "{...}" : String(value ?? "");
}

function isRecord(value: unknown): value is Members {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isDecimal(value);
}

/** Whether a value came from a literal that no double holds. JSON itself has no bigints. */
function isDecimal(value: unknown): value is Decimal {
  return typeof (value as Decimal | null)?.units === "bigint";
}
