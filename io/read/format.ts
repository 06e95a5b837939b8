import { InputError } from "../../kernels/support/errors.ts";
import { option, say } from "../../kernels/support/message.ts";
import type { WordList } from "../../kernels/support/words.ts";
import { bracketedGrid, mayGroupDigits } from "./bracketed.ts";
import { delimitedGrid } from "./delimited.ts";
import type { Grid } from "./grid.ts";
import type { Input } from "./input.ts";
import { libsvmGrid, looksLikeLibsvm } from "./libsvm.ts";
import { glimpse } from "./text.ts";

/** A file's format and, for text, how it begins. */
export interface Format {
  kind: "npy" | "xlsx" | "json" | "libsvm" | "delimited";
  start: string;
}

/** The first bytes, in hexadecimal, of files that people may bring but that cannot be read. */
const FOREIGN: Record<string, string> = {
  d0cf11e0: "an .xls workbook, or one with a password. Save it as .xlsx without one, or as CSV",
  "1f8b": "compressed. Unpack it first, for example with gunzip -c into standard input",
  "25504446": "a PDF. Export the table as CSV",
  "50415231": "Parquet. Export the table as CSV or .npy",
};

const JSON_START = /^\s*(\{\s*["}]|\[\s*([-\d"[\]{]|null\b))/;

/** A format of bare numbers, which refuses the options that pick among cells. */
function withoutCells({ name, options }: Input, format: Format): Format {
  const idle = (["minus", "sign", "negative", "lines"] as const).find((key) =>
    options[key] !== undefined
  );
  if (!idle) return format;
  throw new InputError(
    say`${name} is not a table of cells. Leave out ${option(idle)}, or save it as CSV.`,
  );
}

/** Tells the format from the content. The extension counts only where that leaves a doubt. */
export async function formatOf(input: Input): Promise<Format> {
  const magic = (await input.read(0, 6)).toHex();
  if (magic.startsWith("504b0304")) return { kind: "xlsx", start: "" };
  if (input.options.sheet !== undefined) {
    throw new InputError(
      say`${input.name} is not an .xlsx workbook. Leave out ${option("sheet")}.`,
    );
  }
  if (magic === "934e554d5059") return withoutCells(input, { kind: "npy", start: "" });
  const foreign = Object.keys(FOREIGN).find((prefix) => magic.startsWith(prefix));
  if (foreign) throw new InputError(`${input.name} is ${FOREIGN[foreign]}.`);

  const start = await glimpse(input);
  if (/^\s*<(\?xml|!doctype|html|table)/i.test(start)) {
    throw new InputError(`${input.name} is HTML or XML. Save the table as .xlsx or CSV.`);
  }
  const { extension } = input;
  if (/^(jsonl?|ndjson)$/.test(extension) || JSON_START.test(start)) return { kind: "json", start };
  const sparse = /^(libsvm|svm|svmlight)$/.test(extension) || looksLikeLibsvm(start);
  return sparse ? withoutCells(input, { kind: "libsvm", start }) : { kind: "delimited", start };
}

/** The cells of a file that is not .npy. `features` gets those of LIBSVM. */
export async function gridOf(input: Input, format: Format, features?: WordList): Promise<Grid> {
  const { kind, start } = format;
  if (kind === "libsvm") return libsvmGrid(input, features);
  if (kind === "xlsx") return (await import("./xlsx/grid.ts")).xlsxGrid(input);
  if (kind === "json") {
    if (/^\s*\[[^[\]{"]*$/.test(start.replace(/\]\s*$/, "")) && mayGroupDigits(start)) {
      input.note(
        "read it as JSON, where every comma parts two items, also one that looks like 1,250.",
      );
    }
    const { jsonGrid } = await import("./json.ts");
    // What a program prints, such as `[1.5 2. ]`, may only look like JSON.
    return jsonGrid(input, start).catch(async (error) =>
      error.cause instanceof SyntaxError && !input.extension.includes("json") &&
        await bracketedGrid(input, start) || Promise.reject(error)
    );
  }
  return await bracketedGrid(input, start) ?? delimitedGrid(input);
}
