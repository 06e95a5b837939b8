import { InputError } from "../../kernels/support/errors.ts";
import { joined, type Option, option, say } from "../../kernels/support/message.ts";
import { listOf, quote } from "../../kernels/support/text.ts";
import {
  type Block,
  type Cell,
  commonest,
  type Grid,
  isAmountLike,
  isBlank,
  isComment,
  isDate,
  isMissing,
  isPlaceholder,
  nameKey,
  placeOf,
  textOf,
} from "./grid.ts";
import type { Input } from "./input.ts";
import { LeftOut } from "./left_out.ts";
import { HEAD_ROWS } from "./limits.ts";
import { isCurrency } from "./number.ts";

/** A grid parted into its header and the data below it. */
export interface Body {
  grid: Grid;
  header: string[] | undefined;
  /** How many columns at the start name or number the rows, as R and pandas write them. */
  rowNames: number;
  leftOut: LeftOut;
  /** The first rows of data that are not blank. */
  head: Cell[][];
  /** The line of the first of them. */
  headLine: number;
  /** The rows of data, blank ones included. */
  blocks(): AsyncIterable<Block>;
}

const [YEAR, WHOLE] = [/^(19|20)\d\d$/, /^-?\d+$/];

interface Row {
  cells: Cell[];
  line: number;
  /** How many cells are not blank. */
  filled: number;
  hasAmount: boolean;
}

/** Finds the header, if there is one from line `top` on, and leaves out the titles above it. */
export async function findBody(grid: Grid, top: number = 0): Promise<Body> {
  const { input } = grid;
  const ranges = [input.options.lines ?? {}].flat();
  const isChosen = (line: number): boolean =>
    ranges.some(({ first = 0, last = Infinity }) => first <= line && line <= last);
  const from = Math.min(...ranges.map(({ first = Infinity }) => first));
  const last = Math.max(...ranges.map(({ last = Infinity }) => last));
  const rows: Row[] = [];
  for await (const row of filledRows(grid, top)) {
    if (rows.length > 0 && row.line > last || rows.push(row) === HEAD_ROWS) break;
  }
  if (rows.length === 0) throw new InputError(`${input.name} is empty. It has no numbers to read.`);
  const leftOut = new LeftOut(grid);
  let [header, start] = [grid.header ?? undefined, 0];
  if (grid.header === undefined) {
    // The header is not sought below an amount that `lines` asks for.
    const asked = rows.findIndex(({ line, hasAmount }) => hasAmount && line >= from);
    const above = asked < 0 ? rows : rows.slice(0, asked + 1);
    let at = await namedHeader(above, input) ?? likelyHeader(above);
    start = at === undefined ? rows.findIndex(({ cells }) => !isTitle(cells, rows)) : at + 1;
    if (at !== undefined) header = titlesOf(grid, rows[at], rows.slice(start));
    const next = rows[start];
    if (next?.cells.length > (header?.length ?? 0)) {
      const named = input.options.column === "0" || !isChosen(next.line);
      const settled = named || (next.line >= from ? false : undefined);
      if (isNumberedHeader(grid, next, rows.slice(start + 1), settled)) {
        header = titlesOf(grid, next, rows.slice(start + 1));
        at = start++;
      }
    }
    const units = header && rows[start] && isUnits(rows[start].cells) ? [rows[start++]] : [];
    for (const { line } of [...rows.slice(0, at ?? start), ...units]) leftOut.add(line, "title");
  }
  const data = rows.slice(start).filter(({ cells }, k) => k === 0 || !isComment(cells));
  if (start < 0 || data.length === 0) {
    throw new InputError(`${input.name} has no numbers, only a header or text.`);
  }
  if (!top && input.options.lines && grid.header === undefined) {
    const until = Math.max(...ranges.map(({ first = 0 }) => first));
    const later = await laterHeader(grid, header ?? [], data[0].line, until, isChosen);
    if (later) return findBody(grid, later);
  }
  const chosen = data.filter(({ line }) => isChosen(line));
  const head = chosen.length > 0 ? chosen : data;
  const firstLine = grid.header === undefined && !grid.keepsEmptyRows || start ? data[0].line : 0;
  const rowNames = grid.rowNames ||
    Number(/^(Unnamed: 0)?$/.test(header?.[0] ?? "-") && header!.slice(1).every(Boolean));
  // Titles that number the columns are dropped, since `column` takes such a number for a position.
  const zero = header?.indexOf("0") ?? -1;
  if (zero >= 0 && stepOf(header!.slice(zero)) === 1) header!.fill("", zero + 1);
  return {
    grid,
    header,
    rowNames,
    leftOut,
    head: head.map(({ cells }) => cells),
    headLine: head[0].line,
    async *blocks() {
      const isData = (line: number): boolean => line >= firstLine && isChosen(line);
      for await (const block of grid.blocks()) {
        const { rows, lines } = block;
        if (!input.options.lines && lines[0] >= firstLine) yield block;
        else yield { rows: rows.filter((_, k) => isData(lines[k])), lines: lines.filter(isData) };
        if (lines.at(-1)! >= last) return;
      }
    },
  };
}

/** The position of the column that `flag` names, by its header or by its number from 1. */
export function findColumn(body: Body, name: string, asker: Option): number {
  const { grid, head, header } = body;
  const where = (same: (title: string) => boolean) =>
    (header ?? []).flatMap((title, column) => same(title) ? [column] : []);
  const exact = where((title) => title === name);
  const found = exact.length > 0 ? exact : where((title) => nameKey(title) === nameKey(name));
  if (found.length === 1) return found[0];
  if (found.length > 1) {
    throw new InputError(
      joined(
        `${grid.input.name}: columns ${listOf(found.map((column) => column + 1))} are each called `,
        say`${quote(name)}. Give ${asker} the number of one.`,
      ),
    );
  }
  const width = Math.max(header?.length ?? 0, ...head.map((row) => row.length));
  if (name === "1" && asker.name === "column" && body.rowNames && header?.[1] === "0") {
    throw new InputError(
      say`${grid.input.name}: column 1 numbers the rows. Give ${option("column")} 2 or more.`,
    );
  }
  if (/^[1-9]\d*$/.test(name) && Number(name) <= width) return Number(name) - 1;
  throw new InputError(
    joined(
      say`${grid.input.name} has no column ${quote(name)}. Give ${asker} `,
      header ? `one of ${listOf(header.filter(Boolean).map(quote))}, or ` : "",
      `a number from 1 to ${width}${header ? "" : ", since there is no header"}.`,
    ),
  );
}

/** What a message calls a column. */
export function columnName({ header }: Body, column: number): string {
  return header?.[column] ? quote(header[column]) : String(column + 1);
}

/** The rows that are not blank, from line `top` on. */
async function* filledRows(grid: Grid, top: number): AsyncGenerator<Row> {
  for await (const { rows, lines } of grid.blocks()) {
    for (const [i, cells] of rows.entries()) {
      const filled = cells.reduce((count: number, cell) => count + Number(!isBlank(cell)), 0);
      if (filled === 0 || lines[i] < top) continue;
      const hasAmount = !isComment(cells) &&
        (isAmountLike(cells.at(-1)) || await grid.input.pace.some(cells, isAmountLike));
      yield { cells, line: lines[i], filled, hasAmount };
    }
  }
}

/**
 * The line of the header that governs the chosen lines, if it is not `header` but one between the
 * lines `top` and `until`. Throws if chosen lines stand under different headers.
 */
async function laterHeader(
  grid: Grid,
  header: Cell[],
  top: number,
  until: number,
  isChosen: (line: number) => boolean,
): Promise<number | undefined> {
  const keysOf = (cells: Cell[]): string[] => cells.slice(0, 64).map(nameKey).filter(Boolean);
  const names = new Set(keysOf(header));
  const shared = ({ cells }: Row): number => names.intersection(new Set(keysOf(cells))).size;
  let [texts, previous, taken, found]: [Row[], number, boolean, number?] = [[], top, false];
  for await (const row of filledRows(grid, top)) {
    if (!row.hasAmount || names.has(nameKey(row.cells[0])) && shared(row) > 1) texts.push(row);
    else {
      // A header has two names of the first, or fills its row and has one or stands near a blank line.
      const apart = row.line - previous > texts.length + 1;
      const title = texts.find((text) =>
        shared(text) > 1 || (apart || shared(text) > 0) && text.filled >= row.filled &&
          !text.cells.some(isPlaceholder) && !isComment(text.cells) && !isUnits(text.cells)
      );
      if (title && keysOf(title.cells).join() !== keysOf(header).join()) {
        const fault = `${placeOf(grid, title.line)} is the header of another table.`;
        if (taken) {
          throw new InputError(say`${fault} Give ${option("lines")} the lines of one table.`);
        }
        [header, found] = [title.cells, title.line];
      }
      [texts, previous, taken] = [[], row.line, taken || isChosen(row.line)];
      if (row.line >= until) break;
    }
  }
  return found;
}

/** The row that has the column asked for. A small number is taken as a position, not a name. */
async function namedHeader(rows: Row[], input: Input): Promise<number | undefined> {
  const { column } = input.options;
  if (column === undefined || rows.some(({ cells }) => Number(column) <= cells.length)) return;
  const key = nameKey(column);
  const named: Row[] = [];
  for (const row of rows) {
    if (await input.pace.some(row.cells, (cell) => nameKey(cell) === key)) named.push(row);
  }
  // A title may repeat the name, but then it is narrower than the header or holds a figure.
  const texts = named.filter(({ hasAmount }) => !hasAmount);
  const widest = (texts.length > 0 ? texts : named.slice(0, 1)).sort((a, b) => b.filled - a.filled);
  return widest.length > 0 ? rows.indexOf(widest[0]) : undefined;
}

/** The difference between each of some whole numbers and the next, or NaN if it varies. */
function stepOf(texts: string[]): number {
  const step = texts.length > 1 ? +texts[1] - +texts[0] : 1;
  return texts.every((text, k) => text === String(+texts[0] + k * step)) ? step : NaN;
}

/** The titles of a header, with an empty one put first where R or pandas gave its row names none. */
function titlesOf(grid: Grid, { cells }: Row, below: Row[]): string[] {
  const titles = cells.map(textOf);
  if (grid.separator === "spaces" && titles[0] === "#") return titles.slice(1);
  const rows = below.filter(({ hasAmount }) => hasAmount).map(({ cells }) => cells);
  const names = rows.map(([name]) => textOf(name));
  // An unquoted comma in every amount makes the rows of a list one cell longer too.
  const split = grid.separator === "commas" && (grid.input.options.layout ?? "list") === "list" &&
    rows.every((row) => /,\D*\d+,\d/.test(row.join()));
  const longer = !split && rows.every((row) => row.length === titles.length + 1) &&
    rows.some((row) => !isBlank(row.at(-1))) && new Set(names).size === names.length;
  const counted = names.length > 1 && /^[01]$/.test(names[0]) && stepOf(names) === 1;
  const tabbed = grid.separator === "tabs" && titles.length > 1 && !names.some(isDate);
  const named = grid.mayNameRows || grid.rowNames || counted || tabbed;
  return longer && named ? ["", ...titles] : titles;
}

/**
 * Whether a row is a header of years, or of the numbers from 0 that pandas gives to columns without
 * names. `settled` is what `lines` or `column` says. Throws if the row could as well be data.
 */
function isNumberedHeader(grid: Grid, row: Row, below: Row[], settled?: boolean): boolean {
  const corner = Number(!isAmountLike(row.cells[0]));
  const titles = row.cells.slice(corner, 2 ** 16).map(textOf), step = Math.abs(stepOf(titles));
  const years = titles.length > 1 && titles.every((title) => YEAR.test(title)) && step <= 10;
  if (!(years ? step > 0 : titles[0] === "0" && step === 1) || below.length === 0) return false;
  const unnamed = isBlank(row.cells[0]) && !isBlank(below[0].cells[0]);
  if (unnamed || grid.mayNameRows && titlesOf(grid, row, below)[0] === "") return true;
  // pandas writes lines of one length, and a column as all integers or all floats.
  const forms = below.map(({ cells }) => `${cells.length} ${WHOLE.test(textOf(cells.at(-1)))}`);
  const uneven = grid.separator && new Set(forms).size > 1 ||
    below[0].cells.length !== row.cells.length;
  if (grid.keepsEmptyRows || !years && (uneven || grid.separator === "spaces")) return false;
  if (settled !== undefined) return settled;
  const alike = below[0].cells.slice(corner).some((c) => (years ? YEAR : WHOLE).test(textOf(c)));
  if (titles.length > 1 && !alike && (corner || !years)) return true;
  throw new InputError(
    joined(
      `${placeOf(grid, row.line)} may be values, or a header of ${years ? "years" : "numbers"}. `,
      say`Put names in a header, or give ${option("lines")} `,
      `"${row.line + 1}.." to leave it out or "${row.line}.." to keep it.`,
    ),
  );
}

/**
 * The widest row of text above the data. Rows with figures may stand above it, as an account
 * number does on a bank statement, if they are narrower than both it and the data; or if they
 * have no header of their own, and their length or a blank line below just one sets them apart.
 */
function likelyHeader(rows: Row[]): number | undefined {
  let best: number | undefined;
  const figures: Row[] = [];
  for (const [i, row] of rows.entries()) {
    if (row.hasAmount) figures.push(row);
    else if (figures.length > 0) {
      const next = rows[i + 1];
      if (!next?.hasAmount || row.cells.some(isPlaceholder) || isComment(row.cells)) continue;
      const wide = figures.filter(({ filled }) => filled >= Math.min(row.filled, next.filled));
      const apart = row.filled >= Math.max(2, next.filled) &&
        row.cells.length === next.cells.length &&
        (wide.length === 1 && row.line > rows[i - 1].line + 1 ||
          wide.every(({ cells }) => cells.length !== row.cells.length));
      const rival = best === undefined ? 0 : rows[best].filled;
      if (row.filled > rival && (wide.length === 0 || apart && rival < wide[0].filled)) best = i;
    } else if (!row.cells.some(isPlaceholder) && !isTitle(row.cells, rows)) {
      const earlier = best === undefined ? undefined : rows[best];
      // Right below a header, a row of text that is as wide is data with a word for its amount.
      const name = row.filled === 1 && !/\d/.test(row.cells.map(textOf).join());
      const apart = earlier &&
        (name || row.line > earlier.line + 1 || isComment(earlier.cells));
      const wins = !earlier || row.filled > earlier.filled ||
        (apart && row.filled === earlier.filled && !isUnits(row.cells));
      if (wins) best = i;
    }
  }
  return best;
}

/** Whether a row is a comment that does not have a name for each column. */
function isTitle(cells: Cell[], rows: Row[]): boolean {
  if (!isComment(cells)) return false;
  const width = commonest(rows.filter((row) => row.hasAmount).map((row) => row.cells.length));
  return cells.length !== width && !(cells[0] === "#" && cells.length === width + 1);
}

/** Whether a row has units and no amounts: a sign such as "$" or "(kg)", or only "EUR" and "kg". */
function isUnits(cells: Cell[]): boolean {
  const texts = cells.map(textOf).filter((text) => !isMissing(text));
  if (texts.some((text) => /\d/.test(text) || isPlaceholder(text))) return false;
  return texts.some((text) => /^([([].+[)\]]|%|\p{Sc})$/u.test(text)) ||
    texts.every((text) =>
      isCurrency(text) || isMissing(cells[0]) && /^[^/]{1,3}(\/.+)?$/.test(text)
    );
}
