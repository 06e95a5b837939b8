// Tells the header and the separator of a text table from its first lines.
import { InputError } from "../../kernels/support/errors.ts";
import { quote } from "../../kernels/support/text.ts";
import { splitCells } from "../read/cells.ts";
import type { Input } from "../read/input.ts";
import { MARKS, prepare, type Separator, SPACES } from "../read/separator.ts";
import { linePieces } from "../read/text.ts";
import { isDecimal } from "./cell.ts";

/** How the rows of a text table are written. */
export interface Head {
  /** A name for each cell of a row. Row names that have no header cell are named "". */
  names: string[];
  separator: Separator;
  /** The number of lines above the rows. */
  above: number;
  /** The lines among the rows that are comments. Only a file that begins with one has any. */
  comments?: RegExp;
  /** Whether it is as R's `write.csv2` writes, so that a comma in a number is a decimal mark. */
  decimalCommas: boolean;
}

const SEPARATORS = [...MARKS, SPACES];
const SAMPLE_LINES = 20;

/** The comments at the top, and the first lines after them with the number of those before. */
async function topOf(input: Input): Promise<{ notes: string[]; lines: string[]; above: number }> {
  const notes: string[] = [], lines: string[] = [];
  let above = 0;
  for await (const [piece] of linePieces(input)) {
    for (const line of piece) {
      if (lines.length > 0 || !/^(#|\s*$|sep=.$)/.test(line)) lines.push(line);
      else if (above++, line[0] === "#") notes.push(line);
      if (lines.length === SAMPLE_LINES) return { notes, lines, above };
    }
  }
  return { notes, lines, above };
}

/** The whole rows in some lines, or none if their quotes do not suit the separator. */
async function rowsOf(lines: string[], separator: Separator): Promise<string[][]> {
  const text = prepare(`${lines.join("\n")}\n`, separator);
  const { rows, faults } = await splitCells(text, separator.delimiter, true);
  return rows.slice(0, faults[0]).filter((row) => row.length > 1 || row[0].trim() !== "");
}

/**
 * Whether each row begins with a name that has no header cell, as R's `write.table` writes it. Such
 * names are quoted if the header is. Otherwise they are text, or count the rows.
 */
function hasRowNames(names: string[], rows: string[][], [header, first]: string[]): boolean {
  if (rows.length === 0 || rows.some((row) => row.length !== names.length + 1)) return false;
  if (header[0] === '"') return first[0] === '"';
  if (names.length === 1 || rows.every((row) => row.at(-1)!.trim() === "")) return false;
  const counting = (from: number): boolean => rows.every(([name], k) => name === `${from + k}`);
  return rows.length > 1 && (counting(0) || counting(1)) ||
    rows.every(([name]) => /^\p{L}/u.test(name));
}

function hasNumber(line: string): boolean {
  return line.split(/[\s,;|]+/).some(isDecimal);
}

/**
 * The header is the first line that is no comment or, as NumPy writes it, a comment above that
 * line. The reading that has the `wanted` names wins, and then the one that the rows fit.
 */
export async function headOf(input: Input, wanted: string[]): Promise<Head> {
  const { notes, lines, above } = await topOf(input);
  let best: Head | undefined, most = -1;
  const consider = (line: string, head: Head, rows: string[][]): void => {
    const { names } = head, known = new Set(names), has = (name: string) => known.has(name);
    const fits = rows.some((row) => row.length === names.length);
    const score = [wanted.every(has), !hasNumber(line), fits, names.length > 1, wanted.some(has)]
      .reduce((sum, met) => 2 * sum + Number(met), 0);
    if (score > most) [best, most] = [head, score];
  };
  const trimmed = (cells: string[]): string[] => cells.map((cell) => cell.trim());
  const uncommented = lines.filter((line) => notes.length === 0 || !/^#( |$)/.test(line));

  const samples = await Promise.all(SEPARATORS.map((each) => rowsOf(uncommented, each)));
  for (const [s, separator] of SEPARATORS.entries()) {
    const [header, ...rows] = samples[s];
    if (!header) continue;
    const height = header.join("").split("\n").length;
    const named = hasRowNames(header, rows, [lines[0], lines[height]]);
    const names = trimmed(named ? ["", ...header] : header);
    consider(lines[0], {
      names,
      separator,
      above: above + height,
      comments: notes.length > 0 ? /^#( .*)?$/gm : undefined,
      decimalCommas: separator.delimiter === ";" || names.length === 1 && lines[0][0] === '"',
    }, rows);
  }
  // NumPy writes the header as it is given, so its separator may differ from that of the rows.
  const bare = notes.slice(-SAMPLE_LINES).reverse().map((note) => note.replace(/^#+ */, ""));
  for (const line of [...bare, ...notes.slice(-1)]) {
    for (const between of SEPARATORS) {
      const [header] = await rowsOf([line], between);
      if (!header || between === SPACES && header[0] === "#") continue;
      const names = trimmed(header), comments = /^#.*/gm;
      for (const separator of new Set([between, ...SEPARATORS])) {
        const decimalCommas = separator.delimiter === ";";
        const rows = samples[SEPARATORS.indexOf(separator)];
        consider(line, { names, separator, above, comments, decimalCommas }, rows);
      }
    }
  }

  if (best && (wanted.some((name) => best!.names.includes(name)) || !best.names.every(isDecimal))) {
    return best;
  }
  throw new InputError(
    lines.length === 0
      ? `${input.name} is empty. It needs a header that names its columns.`
      : `${input.name} has no column ${quote(wanted[0])}, and line ${above + 1} is no header: ` +
        `${quote(lines[0])}. Name the columns there, as numpy.savetxt does with header="x y".`,
  );
}
