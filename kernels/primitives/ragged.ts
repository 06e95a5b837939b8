import { z } from "zod";
import {
  type Columns,
  type Fields,
  type FieldsOf,
  fieldsOf,
  namedSchema,
  recordSchema,
  scalarSchemas,
} from "../runtime/declaration.ts";
import { deviceOf } from "../runtime/device_of.ts";
import {
  type HostArray,
  hostArray,
  type ItemTypeOf,
  type Numeric,
  UNPACKED,
} from "../runtime/element.ts";
import type { ValueOf } from "../runtime/function_types.ts";
import type { DeviceArray, Gpu } from "../runtime/gpu.ts";
import { readBack } from "../runtime/read_back.ts";
import type { Storage } from "../runtime/storage.ts";
import { check, isList, refuseOptions } from "../support/check.ts";
import {
  type Bundle,
  DISPLAY,
  displayTable,
  formatCounted,
  SHOWN_ROWS,
  shownItems,
} from "../support/display.ts";
import { InputError } from "../support/errors.ts";
import { mark } from "../support/marks.ts";
import { shapeOf, withShape } from "../support/shapes.ts";
import { mapValues, type Storages } from "./columns.ts";

const SHOWN_ITEMS = 40;

/** A typed array for each of the `Fields`. */
export type HostColumns<F extends Fields> = { readonly [K in keyof F]: HostArray<F[K]> };

/** One item of the record type `R`: a number, or an object of numbers. */
export type Item<R extends Numeric | Fields> = R extends Numeric ? ValueOf<R>
  : { readonly [K in keyof R]: ValueOf<R[K]> };

/** Rows of any lengths in device memory. Disposing of them frees the offsets and every column. */
export interface DeviceRagged<F extends Fields = Fields> extends Disposable {
  /** The number of rows. */
  readonly length: number;
  /** Row `r` lies from `offsets[r]` up to `offsets[r + 1]` in each column. */
  readonly offsets: DeviceArray<"u32">;
  /** The items of all rows, a column to a field. */
  readonly columns: Columns<F>;
  /** Copies it to the host: one read-back. */
  read(): Promise<Ragged<F>>;
}

/** Columns that free their `owner` on disposal. */
export function disposingAll(
  columns: Storages<Numeric>,
  owner: DisposableStack,
): Storages<Numeric> & Disposable {
  const dispose = { value: (): void => owner.dispose() };
  return Object.defineProperty(columns, Symbol.dispose, dispose) as Storages<Numeric> & Disposable;
}

type Widths = Record<string, number>;

/** The widths of the columns of each `Ragged` and `RaggedStorage`. */
const widthsIn = new WeakMap<object, Widths>();

/** The numbers that a column of some ragged rows has for each item. */
export function columnWidth(rows: object, key: string): number {
  const widths = widthsIn.get(rows)!;
  return Object.hasOwn(widths, key) ? widths[key] : 1;
}

/** The numbers of each column from item `start` up to `end`. */
function spansOf<C>(
  rows: { columns: Record<string, C> },
  start: number,
  end: number,
): { array: C; start: number; end: number }[] {
  return Object.entries(rows.columns).map(([key, array]) => (
    { array, start: start * columnWidth(rows, key), end: end * columnWidth(rows, key) }
  ));
}

const columnsSchema = namedSchema(z.custom<HostArray<Numeric>>(
  (column) => UNPACKED.some((type) => column instanceof hostArray(type, 0).constructor),
  "expected a typed array of 32 or 64 bits",
)).refine((columns) => Object.keys(columns).length > 0, "expected at least one column");

const OFFSET_ARRAYS = [Uint32Array, Int32Array, BigInt64Array, BigUint64Array];

/** Checks offsets. Those of another type than `Uint32Array` are copied. */
function checkedOffsets(given: unknown): Uint32Array {
  if (!OFFSET_ARRAYS.some((Kind) => given instanceof Kind)) {
    const kinds = OFFSET_ARRAYS.map(({ name }) => name).join(", ");
    throw new InputError(`The offsets of a Ragged must be one of ${kinds}. Convert them.`);
  }
  const source = given as ArrayLike<number | bigint>, { length } = source;
  const offsets = given instanceof Uint32Array ? given : new Uint32Array(length);
  for (let r = 0; r === 0 || r < length; r++) {
    const offset = Number(source[r]);
    if (r === 0 ? offset !== 0 : offset < offsets[r - 1] || offset >= 2 ** 32) {
      throw new InputError(
        "The offsets of a Ragged must start at 0, never fall, and stay below 2^32, but " +
          `${length > 0 ? `offsets[${r}] is ${source[r]}` : "there are none"}. ` +
          "Give the start of each row, and then the end of the last.",
      );
    }
    if (offsets !== given) offsets[r] = offset;
  }
  return offsets;
}

/** The numbers for each item in a column whose shape has a row for each of `items`, or else 1. */
function shapedWidth(column: object, items: number): number {
  const [rows, ...sides] = shapeOf(column) ?? [];
  return rows === items && sides.reduce((a, b) => a * b, 1) || 1;
}

/** Gives a column of vectors its shape, so that it keeps that when it is saved by itself. */
function shaped<A extends { length: number }>(column: A, width: number): A {
  return width > 1 ? withShape(column, [column.length / width, width]) : column;
}

/** Rows of any lengths on the host, as offsets into flat columns. */
export interface Ragged<F extends Fields = Fields> {
  /** The number of rows. */
  readonly length: number;
  /** Row `r` lies from `offsets[r]` up to `offsets[r + 1]` in each column. */
  readonly offsets: Uint32Array;
  /** The items of all rows, a column to a field. */
  readonly columns: HostColumns<F>;
  /** Views of the columns of one row. */
  row(index: number): HostColumns<F>;
  /** Copies it to a GPU, in one transfer for the offsets and one for each column. */
  upload(gpu: Gpu, ...extra: []): DeviceRagged<F>;
}

/** The class {@link Ragged}. A class declaration could not infer the fields from the typed arrays. */
export interface RaggedConstructor {
  /**
   * Wraps the columns without copying them. Offsets are copied unless they are a `Uint32Array`. A
   * column of vectors or fixed-size arrays lies flat, and `widths` gives its numbers for each item.
   * One from a NumPy file, a rule or another `Ragged` brings its width along.
   */
  new <C extends HostColumns<Fields>>(
    offsets: Uint32Array | Int32Array | BigUint64Array | BigInt64Array,
    columns: C,
    widths?: Record<string, number>,
  ): Ragged<{ -readonly [K in keyof C]: ItemTypeOf<C[K]> & Numeric }>;
  /** The same, with the fields stated. */
  new <F extends Fields>(
    offsets: Uint32Array | Int32Array | BigUint64Array | BigInt64Array,
    columns: HostColumns<F>,
    widths?: Record<string, number>,
  ): Ragged<F>;
  /** Packs nested arrays of numbers, which become the column `value`, or of records. */
  from<const R extends Numeric | Fields>(
    rows: readonly ArrayLike<Item<R>>[],
    record: R,
    ...extra: []
  ): Ragged<FieldsOf<R>>;
  /** What `instanceof` tests for. */
  readonly prototype: Ragged;
}

const implementation = class Ragged<F extends Fields> {
  readonly offsets: Uint32Array;
  readonly columns: HostColumns<F>;

  constructor(offsets: unknown, columns: HostColumns<F>, widths: Widths = {}) {
    const stated = check(z.record(z.string(), z.int().min(1)), widths, "widths");
    const arrays = check(columnsSchema, columns, "columns");
    this.offsets = checkedOffsets(offsets);
    this.columns = columns;
    const items = this.offsets.at(-1)!;
    widthsIn.set(this, { ...mapValues(arrays, (array) => shapedWidth(array, items)), ...stated });
    const lengths = Object.entries(arrays).map(([key, { length }]) =>
      length / columnWidth(this, key)
    );
    if (lengths.some((length) => length !== items)) {
      throw new InputError(
        `The offsets of a Ragged must end at the length of every column (${lengths.join(", ")}), ` +
          `but end at ${items}. For a flat column of vectors, give its width, as in { x: 3 }.`,
      );
    }
    for (const [key, array] of Object.entries(arrays)) shaped(array, columnWidth(this, key));
    mark(this, "ragged");
  }

  static from<const R extends Numeric | Fields>(
    rows: readonly ArrayLike<Item<R>>[],
    record: R,
    ...extra: []
  ): Ragged<FieldsOf<R>> {
    refuseOptions("Ragged.from", extra);
    const fields = fieldsOf(check(recordSchema, record, "record type")) as Fields;
    check(
      z.record(
        z.string(),
        z.enum(UNPACKED, "expected a scalar; give wider fields to `new Ragged`"),
      ),
      fields,
      "record type",
    );
    const nested = check(
      z.array(z.custom<ArrayLike<unknown>>(isList, "expected an array")),
      rows,
      "rows",
    );
    const offsets = new Uint32Array(nested.length + 1);
    nested.forEach((row, r) => offsets[r + 1] = offsets[r] + row.length);
    const columns = mapValues(fields, (type, key) => {
      const column = hostArray(type, offsets[nested.length]);
      nested.forEach((row, r) => {
        for (let k = 0; k < row.length; k++) {
          const value = typeof record === "string" ? row[k] : Object(row[k])[key];
          const at = offsets[r] + k;
          column[at] = typeof value === typeof column[at] ? value : column[at];
          if (column[at] !== value) check(scalarSchemas[type], value, `${key} ${k} of row ${r}`);
        }
      });
      return column;
    });
    return new Ragged(offsets, columns as HostColumns<FieldsOf<R>>);
  }

  get length(): number {
    return this.offsets.length - 1;
  }

  row(index: number): HostColumns<F> {
    const [start, end] = [this.offsets[index], this.offsets[index + 1]];
    if (start === undefined || end === undefined) {
      throw new InputError(`There is no row ${index} among ${this.length}.`);
    }
    const columns = this.columns as HostColumns<Fields>;
    return mapValues(columns, (column, key) => {
      const width = columnWidth(this, key);
      return shaped(column.subarray(start * width, end * width), width);
    }) as HostColumns<F>;
  }

  upload(gpu: Gpu, ...extra: []): DeviceRagged<F> {
    refuseOptions("upload", extra);
    const device = deviceOf(gpu);
    using held = new DisposableStack();
    const offsets = held.use(device.upload(this.offsets));
    using own = new DisposableStack();
    const uploaded = mapValues(
      this.columns as HostColumns<Fields>,
      (column) => own.use(device.upload(column)),
    );
    held.move();
    return new RaggedStorage(
      offsets,
      disposingAll(uploaded, own.move()),
      widthsIn.get(this),
    ) as unknown as DeviceRagged<F>;
  }

  /** Its first rows, as a table for the Deno kernel. */
  [Symbol.for("Jupyter.display")](rows: number = SHOWN_ROWS): Promise<Record<string, string>> {
    return display(
      this,
      this.offsets.subarray(0, rows + 1),
      (start, end) =>
        Promise.resolve(
          spansOf<HostArray>(this, start, end).map(({ array, start, end }) =>
            array.subarray(start, end)
          ),
        ),
    );
  }
};

/**
 * Rows of any lengths on the host, as offsets into flat columns.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { Ragged } from "@sumsift/core";
 *
 * const rows = Ragged.from([[1, 2], [], [3]], "i32");
 * assert.deepEqual(rows.offsets, new Uint32Array([0, 2, 2, 3]));
 * assert.deepEqual(rows.row(0).value, new Int32Array([1, 2]));
 * ```
 */
export const Ragged: RaggedConstructor = implementation;

/** A table of as many rows as `offsets` covers. */
async function display(
  { length, columns }: { length: number; columns: object },
  offsets: Uint32Array,
  items: (start: number, end: number) => Promise<HostArray[]>,
): Promise<Bundle> {
  const rows = Array.from({ length: offsets.length - 1 }, async (_, row) => {
    const size = offsets[row + 1] - offsets[row];
    const data = await items(offsets[row], offsets[row] + Math.min(size, SHOWN_ITEMS));
    const more = size > SHOWN_ITEMS ? ["…"] : [];
    const cells = Object.keys(columns).map((
      key,
      c,
    ) => [`${key} `, [...shownItems<unknown>(data[c]), ...more]]);
    return { row, length: size, ...Object.fromEntries(cells) };
  });
  return displayTable(formatCounted(length, "ragged row"), await Promise.all(rows), length);
}

/** How many items lie under each array of offsets that the library has made. */
export const itemsUnder: WeakMap<object, number> = new WeakMap();

/** A {@link DeviceRagged} as the library sees it from inside. */
export class RaggedStorage implements DeviceRagged {
  constructor(
    readonly offsets: Storage<"u32">,
    readonly columns: Storages<Numeric> & Disposable,
    widths: Widths = {},
  ) {
    const [[key, { length }]] = Object.entries(columns);
    widthsIn.set(this, widths);
    for (const [key, column] of Object.entries(columns)) shaped(column, columnWidth(this, key));
    itemsUnder.set(offsets, length / columnWidth(this, key));
  }

  get length(): number {
    return this.offsets.length - 1;
  }

  async read(...extra: unknown[]): Promise<Ragged> {
    refuseOptions("read", extra);
    const arrays = [this.offsets, ...Object.values(this.columns)];
    const [offsets, ...data] = await readBack(...arrays.map((array) => ({ array })));
    const columns = mapValues(this.columns, () => data.shift() as HostArray<Numeric>);
    return new Ragged(offsets as Uint32Array, columns, widthsIn.get(this));
  }

  [Symbol.dispose](): void {
    this.offsets[Symbol.dispose]();
    this.columns[Symbol.dispose]();
  }

  async [DISPLAY](rows: number = SHOWN_ROWS): Promise<Bundle> {
    const offsets = await this.offsets.read(0, Math.min(this.length, rows) + 1);
    return await display(
      this,
      offsets,
      (start, end) => readBack(...spansOf(this, start, end)),
    );
  }
}
