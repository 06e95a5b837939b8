// Where the rows of a problem come from: memory, or arrays that are read piece by piece.
import type { Span } from "../../support/span.ts";
import { AcrossRows } from "./across_rows.ts";
import { tenTo } from "./decimal.ts";
import { ExactRows, SUM_LIMIT, tooWide } from "./exact_rows.ts";
import { pickRows } from "./pack_rows.ts";
import { largestOf, reachOf } from "./reach.ts";
import type { Rules } from "./rules.ts";

/** The most values to read at once from arrays. */
const READ_VALUES = 2 ** 22;

/** A span of items from each of a span of rows. */
export interface Slab {
  /** A list for each row; or if `across`, for each item. */
  lists: ExactRows;
  across: boolean;
}

export interface RowSource {
  readonly length: number;
  readonly places: number;
  /** All the rows, where they are in memory. */
  readonly held?: ExactRows;
  /** The most items that one call of `read` should ask for. */
  readonly itemsAtOnce: number;
  lengthOf(row: number): number;
  /** The first row that has the most items. */
  longestRow(): number;
  /** Rows `first`, `first + step` and so on below `end`. */
  pick(rows: number[]): RowSource;
  /** A bound on the magnitude of any sum of up to `size` items. It is below 2^63 if every sum is. */
  reach(size: number, rules: Rules, narrow: boolean): bigint;
  /** Reads a slab, for sums of up to `size` items. Give its units to `recycle` after use. */
  read(rows: Span, items: Span, size: number): Promise<Slab>;
}

export function isAcross(rows: unknown): rows is AcrossRows {
  return rows instanceof AcrossRows;
}

function longestRowOf(offsets: Uint32Array): number {
  let row = 0;
  for (let r = 0, longest = 0; r + 1 < offsets.length; r++) {
    if (offsets[r + 1] - offsets[r] > longest) longest = offsets[r + 1] - offsets[r], row = r;
  }
  return row;
}

export function inMemory(held: ExactRows): RowSource {
  const { length, places, offsets } = held;
  return {
    length,
    places,
    held,
    itemsAtOnce: Infinity,
    lengthOf: (row) => offsets[row + 1] - offsets[row],
    longestRow: () => longestRowOf(offsets),
    pick: (rows) =>
      rows[1] - rows[0] === length && rows[2] === 1
        ? inMemory(held)
        : inMemory(pickRows(held, rows)),
    reach: (size, rules, narrow) => reachOf(held, size, rules, narrow),
    read: (rows, items) =>
      Promise.resolve({ lists: pickRows(held, [...rows], [...items]), across: false }),
  };
}

/** Scales arrays to `places` decimals. Throws if a sum of `size` of their values may pass 63 bits. */
function rescaled(arrays: ExactRows, places: number, size: number): ExactRows {
  const factor = tenTo(places - arrays.places);
  if (factor === 1n && arrays.units instanceof Int32Array) return arrays;
  if (largestOf(arrays.units) * factor * BigInt(size) >= SUM_LIMIT) throw tooWide("A sum", places);
  if (factor === 1n) return arrays;
  const units = BigInt64Array.from(
    arrays.units as ArrayLike<number | bigint>,
    (x) => BigInt(x) * factor,
  );
  return new ExactRows(arrays.offsets, units, places);
}

export function readAcross(source: AcrossRows): RowSource {
  const { length, places, arrays } = source;
  return {
    length,
    places,
    // Reading an array reads all of its rows, however few of them are asked for.
    itemsAtOnce: READ_VALUES / length,
    lengthOf: () => arrays,
    longestRow: () => 0,
    pick: (rows) => readAcross(source.pick(rows)),
    // The arrays are checked as they come.
    reach: () => SUM_LIMIT - 1n,
    async read(rows, items, size): Promise<Slab> {
      return {
        lists: rescaled(await source.pick([...rows]).read(...items), places, size),
        across: true,
      };
    },
  };
}
