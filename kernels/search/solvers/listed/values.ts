// The values of listed matches. Matches keep their own copy, and so neither keep the whole input
// alive nor change when its owner writes to it.
import { OutOfMemoryError } from "../../../support/errors.ts";
import { sizeOf, type Span } from "../../../support/span.ts";
import { countUpTo } from "../../../support/words.ts";
import type { Combinations } from "../../model/combinations.ts";
import { type ExactRows, type Units, unitsLike } from "../../model/exact_rows.ts";
import { pickRows } from "../../model/pack_rows.ts";
import { isRemembered } from "../../model/reach.ts";
import type { RowSource } from "../../model/row_source.ts";
import { recycle } from "../../model/spares.ts";
import { eachChunk } from "./chunks.ts";

/** The most values to fetch for the matches of one batch of an `AcrossRows`. */
const FETCHED_VALUES = 2 ** 24;

/** Values, and where those of each row of the batch start, or those of each match. */
export interface Values {
  starts: Uint32Array;
  units: Units;
  /** What is held: every row, the row of each match, or just the items of each match. */
  of: "rows" | "matched rows" | "matched items";
}

/** Some matches: how many, and the row and the combination of each. */
export interface Places {
  length: number;
  placeOf(index: number): [row: number, target: number, combination: number];
}

/** For each match, its row, and where its indices start in the combinations and its values here. */
interface Layout {
  rows: Uint32Array;
  firsts: Uint32Array;
  starts: Uint32Array;
}

function layoutOf(matches: Places, { offsets }: Combinations): Layout {
  const length = Math.min(matches.length, FETCHED_VALUES);
  const [rows, firsts, starts] = [length, length, length + 1].map((size) => new Uint32Array(size));
  for (let index = 0; index < length; index++) {
    const place = matches.placeOf(index);
    rows[index] = place[0];
    firsts[index] = offsets[place[2]];
    starts[index + 1] = starts[index] + offsets[place[2] + 1] - firsts[index];
    if (starts[index + 1] < FETCHED_VALUES) continue;
    throw new OutOfMemoryError("The values of a batch's matches do not fit in memory.");
  }
  return { rows, firsts, starts };
}

/** Matches whose rows are copied together, a column at a time, so that their cache misses overlap. */
const TOGETHER = 128;

function copyColumns(
  from: Units,
  firsts: Uint32Array,
  to: Units,
  start: number,
  width: number,
): void {
  for (let k = 0, last = from.length - 1; k < width; k++) {
    for (let m = 0, at = start + k; m < firsts.length; m++, at += width) {
      to[at] = from[Math.min(firsts[m] + k, last)];
    }
  }
}

/** `width` values from the start of each match's row. No match has those past the row's end. */
function matchedRows(rows: ExactRows, matches: Places, width: number): Values {
  const { length } = matches, units = unitsLike(rows.units, length * width);
  const [firsts, starts] = [new Uint32Array(length), new Uint32Array(length)];
  for (let index = 0; index < length; index++) {
    firsts[index] = rows.offsets[matches.placeOf(index)[0]];
    starts[index] = index * width;
  }
  for (let index = 0; index < length; index += TOGETHER) {
    copyColumns(rows.units, firsts.subarray(index, index + TOGETHER), units, starts[index], width);
  }
  return { starts, units, of: "matched rows" };
}

/** From rows in memory: the matches' values if they are few, else the batch's rows whole. */
export function copyValues(
  rows: ExactRows,
  span: Span,
  matches: Places,
  all: Combinations,
): Values {
  // Prepared rows never change, and their owner means to keep them.
  if (isRemembered(rows.units)) {
    const { offsets, units } = sizeOf(span) === rows.length ? rows : pickRows(rows, [...span]);
    return { starts: offsets, units, of: "rows" };
  }
  const held = rows.offsets[span[1]] - rows.offsets[span[0]];
  const each = all.masks ? all.width : all.longest;
  if (8 * matches.length * each > Math.min(held, FETCHED_VALUES)) {
    const { offsets, units } = pickRows(rows, [...span], [0, all.width]);
    return { starts: offsets, units: units.slice(), of: "rows" };
  }
  // Short rows are copied sooner than their items are picked out.
  if (all.masks) return matchedRows(rows, matches, all.width);
  const layout = layoutOf(matches, all);
  const { firsts, starts } = layout;
  const units = unitsLike(rows.units, starts[matches.length]);
  for (let index = 0; index < matches.length; index++) {
    const base = rows.offsets[layout.rows[index]];
    for (let at = starts[index], k = firsts[index]; at < starts[index + 1]; at++, k++) {
      units[at] = rows.units[base + all.indices[k]];
    }
  }
  return { starts, units, of: "matched items" };
}

function widened(units: Units): BigInt64Array {
  return units instanceof Int32Array ? BigInt64Array.from(units, BigInt) : units;
}

/** From rows that are not in memory, whose arrays are read again for it. */
export async function fetchValues(
  rows: RowSource,
  matches: Places,
  all: Combinations,
  signal?: AbortSignal,
): Promise<Values> {
  const layout = layoutOf(matches, all);
  const { firsts, starts } = layout;
  const { indices } = all;
  let units: Units = new Int32Array(starts[matches.length]);
  for await (const [first, end, chunk] of eachChunk(rows, all)) {
    signal?.throwIfAborted();
    if (chunk.units instanceof BigInt64Array) units = widened(units);
    const [from, into] = [units instanceof Int32Array ? chunk.units : widened(chunk.units), units];
    layout.rows.forEach((row, index) => {
      const [stride, shift] = [rows.length, starts[index] - firsts[index]];
      const last = starts[index + 1] - shift;
      const stop = countUpTo(indices, end - 1, firsts[index], last);
      for (let k = countUpTo(indices, first - 1, firsts[index], stop); k < stop; k++) {
        into[k + shift] = from[(indices[k] - first) * stride + row];
      }
    });
    recycle(chunk.units);
  }
  return { starts, units, of: "matched items" };
}
