// The text of a cell as a number or a list, in the spellings of NumPy, pandas, polars and R.
import { InputError } from "../../kernels/support/errors.ts";
import { quote } from "../../kernels/support/text.ts";
import { type ListColumn, misfit, missingList, type NumberColumn } from "./column.ts";

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
/** A whole number that a double holds exactly. */
const SHORT_WHOLE = /^-?\d{1,15}(?:\.0*)?$/;
const PARTS = /^[+-]?(\d*)\.?(\d*)(?:e(.+))?$/i;
const MISSING = /^(?:|[+-]?nan|na|<na>|#?n\/a|null|none)$/i;
const WORDS = new Map([
  ["true", 1],
  ["false", 0],
  ...["inf", "+inf", "infinity", "+infinity"].map((word) => [word, Infinity] as const),
  ...["-inf", "-infinity"].map((word) => [word, -Infinity] as const),
]);
/** A scalar as NumPy 2 prints it inside a Python list. */
const NUMPY_SCALAR = /np\.(?:u?int|float)\d+\(([^()]*)\)|np\.(True|False)_/g;

export function isDecimal(text: string): boolean {
  return DECIMAL.test(text);
}

/** The exact value of a decimal that must be whole. `rounded` is the nearest double. */
function wholeOf(text: string, rounded: number, { type }: NumberColumn): number | bigint {
  const [, whole, fraction, exponent = "0"] = PARTS.exec(text)!;
  const digits = whole + fraction, point = whole.length + Number(exponent);
  if (/[1-9]/.test(digits.slice(Math.max(point, 0)))) throw misfit(quote(text), type, "fraction");
  if (Number.isSafeInteger(rounded)) return rounded;
  const size = BigInt(digits.slice(0, point).padEnd(point, "0"));
  return rounded < 0 ? -size : size;
}

export function pushNumber(column: NumberColumn, text: string): void {
  if (SHORT_WHOLE.test(text)) return column.push(Number(text));
  if (DECIMAL.test(text)) {
    const rounded = Number(text);
    if (!Number.isFinite(rounded)) throw misfit(quote(text), column.type, "range");
    return column.push(column.float ? rounded : wholeOf(text, rounded, column));
  }
  if (text !== text.trim()) return pushNumber(column, text.trim());
  const value = MISSING.test(text) ? NaN : WORDS.get(text.toLowerCase());
  if (value !== undefined) return column.push(value);
  const remedy = /^[[(]/.test(text)
    ? 'For a list, declare { ragged: "f64" }'
    : DECIMAL.test(text.replace(",", "."))
    ? 'If its comma is a decimal mark, give the option decimal: ","'
    : "Correct the cell";
  throw new InputError(`${quote(text)} is not a number. ${remedy}.`);
}

/** Adds a Python list or tuple, or a printed NumPy array, whose items are parted by spaces. */
export function pushList(column: ListColumn, cell: string): void {
  const text = cell.trim();
  if (!/^\[.*\]$|^\(.*\)$/s.test(text)) {
    if (MISSING.test(text)) throw missingList();
    throw new InputError(`${quote(text)} is not a list. Write one as "[1.0, 2.0]".`);
  }
  const inner = text.slice(1, -1).replace(NUMPY_SCALAR, "$1$2").trim().replace(/,$/, "");
  if (inner.includes("...")) {
    throw new InputError('the list was cut short with "...". Save the table as Parquet.');
  }
  const items = inner === "" ? [] : inner.split(inner.includes(",") ? "," : /\s+/);
  for (const item of items) {
    const number = item.trim();
    if (number === "" || /^[[({]/.test(number)) {
      throw new InputError(`${quote(text)} is not a list of numbers. Write one as "[1.0, 2.0]".`);
    }
    pushNumber(column.fields.value, number);
  }
  column.endRow(items.length);
}
