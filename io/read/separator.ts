import { InputError } from "../../kernels/support/errors.ts";
import { joined, option, say } from "../../kernels/support/message.ts";
import { splitCells } from "./cells.ts";
import { commonest, isBlank, isComment, isMarked, nameKey } from "./grid.ts";
import type { Input } from "./input.ts";
import { HEAD_ROWS } from "./limits.ts";
import { parseWritten } from "./number.ts";

/** One way to part the cells of a line. */
export interface Separator {
  name: string;
  /** The character that papaparse splits at. */
  delimiter: string;
  /** The runs of white space that become that character first. */
  runs?: RegExp;
}

/** The most characters from which the separator is told. */
const SAMPLE_LENGTH = 2 ** 20;

/** A control character that text does not use. */
const UNIT = "\x1f";

export const COMMAS: Separator = { name: "commas", delimiter: "," };
export const ONE_COLUMN: Separator = { name: "nothing", delimiter: UNIT };
export const SPACES: Separator = { name: "spaces", delimiter: UNIT, runs: /("[^"\n]*")|[ \t]+/g };
const GAPS: Separator = { name: "wide gaps", delimiter: UNIT, runs: /("[^"\n]*")|[ \t]{2,}|\t/g };

/** Of two that fit as well, the earlier wins: it is the less likely to stand inside a cell. */
export const MARKS: Separator[] = [
  { name: "tabs", delimiter: "\t" },
  { name: "semicolons", delimiter: ";" },
  { name: "bars", delimiter: "|" },
  COMMAS,
];

/** Readies whole lines for papaparse, which knows neither runs of spaces nor padded quotes. */
export function prepare(text: string, { delimiter, runs }: Separator): string {
  if (runs) {
    const parted = text.includes('"')
      ? text.replace(runs, (_, quoted) => quoted ?? UNIT)
      : text.replace(runs, UNIT);
    return parted.replace(new RegExp(`^ ?${UNIT}|^ |${UNIT}$`, "gm"), "");
  }
  return text.includes(' "')
    ? text.replace(new RegExp(`(^|[${delimiter}]) +"(?!")`, "gm"), '$1"')
    : text;
}

/**
 * Picks the separator under which the first lines look most like a table of numbers. The guess
 * that papaparse offers goes by the count of cells alone, and so splits at decimal commas.
 */
export async function chooseSeparator(
  input: Input,
  text: string,
): Promise<{ separator: Separator; couldBeOneColumn?: boolean }> {
  const stated = MARKS.find(({ delimiter }) => text.startsWith(`sep=${delimiter}\n`));
  if (stated) return { separator: stated };
  const { layout = "list", decimal, column, label } = input.options;
  const sample = shortened(text).split("\n", HEAD_ROWS).join("\n");
  const fit = (separator: Separator) => fitOf(sample, separator, input);
  const fits = new Map<Separator, number>();
  for (const separator of [...MARKS, SPACES, ...layout === "list" ? [GAPS] : []]) {
    fits.set(separator, await fit(separator));
  }
  const best = Math.max(...fits.values());
  const [separator] = [...fits].find(([, score]) => score === best)!;

  const needsColumns = label !== undefined || Number(column) > 1;
  const whole = (layout === "list" || decimal === ",") && !needsColumns ? await fit(ONE_COLUMN) : 0;
  if (whole > best) return { separator: ONE_COLUMN };
  if (best === 0) {
    // No cell reads as a number, so all that is left to get right is the error.
    return { separator: MARKS.find(({ delimiter }) => sample.includes(delimiter)) ?? COMMAS };
  }
  if (whole === best) {
    // "2,05", "$1,200" and "EUR 5" are hardly two cells, but "2,5" may be.
    const telling = /\d[, ]0\d|^\p{Sc}/mu.test(sample) ||
      (separator.runs !== undefined && /[^\d\s.,] +\d|\d +(?!-?\d)\S/.test(sample));
    const settled = decimal === "," || (decimal === "." && column === undefined);
    return telling || settled ? { separator: ONE_COLUMN } : { separator, couldBeOneColumn: true };
  }
  const spacesFit = fits.get(SPACES) === best || (layout === "list" && fits.get(SPACES)! > 0);
  // Every word with a comma in it may be a number, as in "tea 3,20".
  const inNumber = (word: string): boolean => !word.includes(",") || !!parseWritten(word);
  if (separator === COMMAS && spacesFit && sample.split(/\s+/).every(inNumber)) {
    if (decimal === ",") return { separator: SPACES };
    if (decimal === undefined) {
      throw new InputError(
        joined(
          `${input.name}: commas may part the columns, or spaces may, `,
          say`with the commas inside numbers. Give ${option("decimal", ".")} for the first or `,
          say`${option("decimal", ",")} for the second, or add a header.`,
        ),
      );
    }
  }
  return { separator };
}

/** The start of very long lines, which tells as much as the whole. No word is cut if it has words. */
function shortened(text: string): string {
  if (text.length <= SAMPLE_LENGTH) return text;
  const space = text.lastIndexOf(" ", SAMPLE_LENGTH);
  return text.slice(0, space > SAMPLE_LENGTH / 2 ? space : SAMPLE_LENGTH);
}

/** About one point for each line that yields a number, and one for a header that fits them. */
async function fitOf(sample: string, separator: Separator, { options }: Input): Promise<number> {
  const { delimiter } = separator;
  const one = separator === ONE_COLUMN;
  if (!one && !separator.runs && !sample.includes(delimiter)) return 0;
  const readable = (cell: string) => {
    const written = /^-?\d+$/.test(cell) || (parseWritten(cell) ?? isMarked(cell));
    return written === true || Boolean(written && (!options.decimal || written[options.decimal]));
  };
  const rows = (await splitCells(prepare(sample, separator), delimiter, false)).rows
    .filter((row) => !row.every(isBlank))
    .map((row) => {
      const cells = isComment(row) ? [] : row.slice(0, 64).filter((cell) => !isBlank(cell));
      return { row, share: cells.filter(readable).length / Math.max(cells.length, 1) };
    });
  const data = rows.filter(({ row, share }) => share > 0 && (one || row.length > 1));
  if (data.length === 0) return 0;
  if ((options.layout ?? "list") !== "list") return data.reduce((sum, { share }) => sum + share, 0);

  const width = commonest(data.map(({ row }) => row.length));
  const fitting = data.filter(({ row }) => row.length === width);
  const above = rows.slice(0, rows.indexOf(fitting[0])).map(({ row }) => row);
  const header = above.at(-1);
  const headed = header?.length === width && !(one && /[,;\t|]/.test(header[0]));
  const key = options.column === undefined ? undefined : nameKey(options.column);
  const named = above.some((row) => row.length === width && row.map(nameKey).includes(key!));
  return (data.length + fitting.length) / 2 + Number(headed) + Number(named);
}
