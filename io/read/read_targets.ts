import { formatDecimal } from "../../kernels/search/model/decimal.ts";
import type { ExactRows } from "../../kernels/search/model/exact_rows.ts";
import type { Target } from "../../kernels/search/model/types.ts";
import { check } from "../../kernels/support/check.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { type Option, option, say } from "../../kernels/support/message.ts";
import { Amounts } from "./amounts.ts";
import { alignmentCheck, soleColumn, upright } from "./columns.ts";
import { formatOf, gridOf } from "./format.ts";
import { type Cell, isAmountLike, isDate, isMissing, nameKey, placeOf, textOf } from "./grid.ts";
import { type Body, columnName, findBody, findColumn } from "./header.ts";
import { openInput, optionsSchema } from "./input.ts";
import { npyTable } from "./npy.ts";
import { openNpy } from "./npy_file.ts";
import { isTotal } from "./summary_labels.ts";
import type { ReadOptions, Source } from "./types.ts";

const REMEDY = 'Call the one to use "target", or call two of them "min" and "max".';
const NAME_TITLE = /^(id|name|label|ref|reference)$/;

/** The columns of a targets file, each by its name or its position from 1. */
export interface TargetColumns {
  amount?: string;
  label?: string;
  key?: string;
  /** What the items' file calls its amounts and labels, which settles a doubt in this one. */
  like?: { amount?: string; label?: string };
}

/** Targets, with what their file says of each. */
export interface NamedTargets {
  targets: Target[];
  labels?: string[];
  keys?: string[];
}

type TargetOptions = Pick<ReadOptions, "decimal" | "encoding" | "signal" | "onNote">;

/**
 * Reads targets: one number a line, or ranges from columns called `min` and `max`, where an empty
 * side is open. The formats and the rules for numbers are those of {@link readTable}.
 */
export async function readTargets(
  source: Source,
  options: Pick<ReadOptions, "decimal" | "encoding" | "signal" | "onNote"> = {},
): Promise<Target[]> {
  return (await readNamedTargets(source, options)).targets;
}

/** As {@link readTargets}. Given `columns`, even none, it reads names and keys as well. */
export async function readNamedTargets(
  source: Source,
  options: TargetOptions,
  columns?: TargetColumns,
): Promise<NamedTargets> {
  const asks = (columns?.amount ?? columns?.label ?? columns?.key) !== undefined;
  const schema = optionsSchema.pick({ decimal: true, encoding: true, signal: true, onNote: true });
  const input = await openInput(source, check(schema, options, "options for readTargets"));
  const format = await formatOf(input);
  if (format.kind === "npy") {
    if (asks) {
      throw new InputError(`${input.name} is .npy, which has no named columns. Save it as CSV.`);
    }
    const { units, places } = (await npyTable(await openNpy(input))).query.values as ExactRows;
    const plain = (value: number | bigint): Target => formatDecimal(value, places);
    return { targets: await input.pace.map(units, plain) };
  }
  const body = await findBody(await gridOf(input, format));
  // Two numbers on a line may be a range, and "12,5" may be one number.
  const doubtful = body.grid.couldBeOneColumn || body.head[0].length === 2;
  return targetsIn(doubtful || asks ? body : await upright(body), columns);
}

/** The columns of the exact targets and of the ends of ranges. One that is absent is -1. */
async function amountColumns(
  body: Body,
  asked: TargetColumns | undefined,
  taken: (number | undefined)[],
): Promise<number[]> {
  if (asked?.amount !== undefined) {
    return [findColumn(body, asked.amount, option("targetColumn")), -1, -1];
  }
  const { grid, header = [] } = body;
  const named = (name: RegExp) => header.findIndex((title) => name.test(nameKey(title)));
  const [low, high] = [named(/^min(imum)?$/), named(/^max(imum)?$/)];
  const ranged = low >= 0 || high >= 0;
  // JSON may mix ranges with bare numbers, which then make a column "value".
  let exact = named(ranged ? /^(targets?|value)$/ : /^targets?$/);
  if (exact < 0 && !ranged) {
    const like = asked?.like?.amount;
    const claimOf = (column: number): number =>
      taken.includes(column) ? 0 : like && nameKey(header[column]) === nameKey(like) ? 2 : 1;
    const remedy = asked ? say`${REMEDY} Or name it with ${option("targetColumn")}.` : REMEDY;
    exact = await soleColumn(body, remedy, undefined, claimOf);
    if (body.header || body.head[0].length > 1) {
      grid.input.note(`read the targets from column ${columnName(body, exact)}.`);
    }
  }
  return [exact, low, high];
}

async function targetsIn(body: Body, asked?: TargetColumns): Promise<NamedTargets> {
  const { grid, leftOut } = body;
  const find = (name: string | undefined, asker: Option): number | undefined =>
    name === undefined ? undefined : findColumn(body, name, asker);
  const key = find(asked?.key, option("by"));
  let label = find(asked?.label, option("targetLabel"));
  const [exact, low, high] = await amountColumns(body, asked, [key, label]);
  const columns = [exact, low, high].filter((column) => column >= 0);
  if (asked && label === undefined) {
    label = labelColumn(body, [...columns, key], asked.like?.label) ?? key;
    if (label !== undefined) {
      grid.input.note(`named the targets by column ${columnName(body, label)}.`);
    }
  }
  const amounts = new Amounts(body, (row) => columns.map((column) => row[column]));
  const checkAlignment = alignmentCheck(body, columns.concat(key ?? []), key !== undefined);
  const read = async (cell: Cell | undefined, line: number): Promise<string | undefined> =>
    isMissing(cell) ? undefined : textOf(await amounts.decimalOf(cell!, line));

  const [targets, labels, keys]: [Target[], string[], string[]] = [[], [], []];
  for await (const { rows, lines } of body.blocks()) {
    for (const [i, row] of rows.entries()) {
      const line = lines[i];
      if (leftOut.skips(row, line)) continue;
      checkAlignment(row, line);
      const target = await read(row[exact], line);
      const [min, max] = [await read(row[low], line), await read(row[high], line)];
      if (target && (min || max)) {
        throw new InputError(`${placeOf(grid, line)} has both a target and a range. Keep one.`);
      }
      if (target || min || max) {
        targets.push(target ?? { ...min && { min }, ...max && { max } });
        if (label !== undefined) labels.push(textOf(row[label]).normalize());
        if (key !== undefined) keys.push(textOf(row[key]).normalize());
      } else leftOut.add(line, "empty");
      if (row.some(isTotal)) grid.input.note(`kept ${grid.unit} ${line}, labelled as a total.`);
    }
  }
  if (targets.length === 0) throw new InputError(`${grid.input.name} has no numbers to read.`);
  amounts.finish();
  leftOut.finish();
  return { targets, ...label !== undefined && { labels }, ...key !== undefined && { keys } };
}

/**
 * The column that best names the targets, `taken` aside: one titled `like`, or as names are; or else
 * the first of text, where cells that all differ count for it and dates against it.
 */
function labelColumn(
  { header = [], head }: Body,
  taken: (number | undefined)[],
  like?: string,
): number | undefined {
  function merit(column: number): number {
    const cells = head.map((row) => textOf(row[column])).filter(Boolean);
    if (taken.includes(column) || cells.length === 0) return 0;
    const title = nameKey(header[column]);
    if (like && title === nameKey(like)) return 5;
    if (NAME_TITLE.test(title)) return 4;
    if (cells.every(isAmountLike)) return 0;
    if (cells.every(isDate)) return 1;
    return new Set(cells).size === head.length ? 3 : 2;
  }
  const merits = (header.length > head[0].length ? header : head[0]).map((_, c) => merit(c));
  const most = merits.reduce((a, b) => Math.max(a, b), 0);
  return most > 0 ? merits.indexOf(most) : undefined;
}
