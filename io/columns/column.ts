// Columns that grow as a file is read, and refuse what does not fit their type.
import { rangeOf } from "../../kernels/primitives/bits.ts";
import { mapValues } from "../../kernels/primitives/columns.ts";
import { Ragged } from "../../kernels/primitives/ragged.ts";
import type { Fields } from "../../kernels/runtime/declaration.ts";
import {
  bytesOf,
  type HostArray,
  hostArray,
  type ItemType,
  type Numeric,
} from "../../kernels/runtime/element.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { listOf, quote } from "../../kernels/support/text.ts";

export type Column = NumberColumn | ListColumn;

/** The error for a value that its column cannot hold. The reader puts the place in front. */
export function misfit(value: string, type: ItemType, fault: "fraction" | "range"): InputError {
  if (fault === "fraction") {
    return new InputError(`${value} is not a whole number, as ${type} needs. Read it as f64.`);
  }
  const range = type[0] === "f" ? "" : `, ${rangeOf(type).join(" to ")}`;
  const remedy = type === "f64" ? "Scale it down" : "Declare a type that holds it";
  return new InputError(`${value} is outside the range of ${type}${range}. ${remedy}.`);
}

/** Where `name` is among the `names` of the columns or fields that `owner` has. */
export function placeOf(name: string, names: string[], owner: string, kind = "column"): number {
  const place = names.indexOf(name);
  if (place >= 0 && place === names.lastIndexOf(name)) return place;
  throw new InputError(
    place < 0
      ? `${owner} has no ${kind} ${quote(name)}. Its ${kind}s are ${listOf(names.map(quote))}.`
      : `${owner} has several ${kind}s named ${quote(name)}. Rename all but one.`,
  );
}

export class NumberColumn {
  length = 0;
  readonly float: boolean;
  readonly #bigints: boolean;
  #items: HostArray;

  constructor(readonly type: ItemType) {
    this.float = type[0] === "f";
    this.#bigints = !this.float && bytesOf(type) === 8;
    this.#items = hostArray(type, 256);
  }

  /** Adds a value. NaN stands for a missing one. */
  push(value: number | bigint): void {
    if (this.length === this.#items.length) this.#resize(2 * this.length);
    const items = this.#items, at = this.length++;
    if (this.float) {
      const number = items[at] = Number(value);
      if (Number.isFinite(items[at]) || !Number.isFinite(number)) return;
    } else if (typeof value === "bigint" || Number.isInteger(value)) {
      // A typed array wraps an integer that is out of range.
      const whole = items[at] = this.#bigints ? BigInt(value) : Number(value);
      if (items[at] === whole) return;
    } else if (Number.isNaN(value)) {
      throw new InputError(
        `a value is missing, which ${this.type} cannot hold. Fill it in, or read it as f64 for NaN.`,
      );
    } else if (Number.isFinite(value)) throw misfit(String(value), this.type, "fraction");
    throw misfit(String(value), this.type, "range");
  }

  finish(): HostArray {
    this.#resize(this.length);
    return this.#items;
  }

  #resize(length: number): void {
    const buffer = this.#items.buffer as ArrayBuffer;
    this.#items = hostArray(this.type, buffer.transfer(length * bytesOf(this.type)));
  }
}

export class ListColumn {
  /** Whether the items are records. If not, the one field is `value`. */
  readonly records: boolean;
  readonly fields: Record<string, NumberColumn>;
  readonly #offsets = new NumberColumn("u32");
  #items = 0;

  constructor(item: Numeric | Fields) {
    this.records = typeof item !== "string";
    const fields = typeof item === "string" ? { value: item } : item;
    this.fields = mapValues(fields, (type) => new NumberColumn(type));
    this.#offsets.push(0);
  }

  /** Ends a row, whose `length` items have been added to each field. */
  endRow(length: number): void {
    this.#offsets.push(this.#items += length);
  }

  finish(): Ragged {
    const columns = mapValues(this.fields, (field) => field.finish() as HostArray<Numeric>);
    return new Ragged(this.#offsets.finish() as Uint32Array, columns);
  }
}

export function missingList(): InputError {
  return new InputError("a list is missing. Fill in an empty list, or drop the row.");
}
