// The values that listed matches have picked.
import { OutOfMemoryError } from "../../../support/errors.ts";
import type { Span } from "../../../support/span.ts";
import { countUpTo } from "../../../support/words.ts";
import type { Combinations } from "../../model/combinations.ts";
import { narrow, type Units, unitsLike } from "../../model/exact_rows.ts";
import { pickRows } from "../../model/pack_rows.ts";
import { isStream } from "../../model/query.ts";
import type { RowSource } from "../../model/row_source.ts";
import { recycle } from "../../model/spares.ts";
import { eachChunk } from "./chunks.ts";
import type { Listing } from "./listing.ts";

/** The most values to gather for the matches of one batch. */
const FETCHED_VALUES = 2 ** 24;

export interface Values {
  /** Where each row of the batch, or each match, starts in `units`. */
  starts: Uint32Array;
  units: Units;
  /** Whether `units` holds whole rows, or only the items of each match. */
  of: "rows" | "matches";
  /** The memory that was copied for them. */
  bytes: number;
}

/** Some matches: how many, and the row and the combination of each. */
export interface MatchPlaces {
  length: number;
  placeOf(index: number): [row: number, target: number, combination: number];
}

/** For each match: its row, its first place in the combinations' `indices`, and in `units`. */
interface GatherPlan {
  rows: Uint32Array;
  firsts: Uint32Array;
  starts: Uint32Array;
}

function planGather(matches: MatchPlaces, { offsets }: Combinations): GatherPlan {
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

/**
 * The values of matches in rows that are in memory. A result holds its query, and so the query's
 * copy of the rows, which the matches share. A piece of a stream must not be held, so values are
 * copied from it: the matches' own if they are few, or else the batch's rows.
 */
export function heldValues(
  { problem: { query, rows: source }, combinations: all }: Listing,
  span: Span,
  matches: MatchPlaces,
): Values {
  const rows = source.held!;
  if (!isStream(query.rows)) {
    return { starts: rows.offsets.subarray(span[0]), units: rows.units, of: "rows", bytes: 0 };
  }
  const held = rows.offsets[span[1]] - rows.offsets[span[0]];
  if (8 * matches.length * all.longest > Math.min(held, FETCHED_VALUES)) {
    const { offsets, units } = pickRows(rows, [...span], [0, all.width]);
    return { starts: offsets, units: units.slice(), of: "rows", bytes: narrow(units).byteLength };
  }
  const plan = planGather(matches, all);
  const { firsts, starts } = plan;
  const units = unitsLike(rows.units, starts[matches.length]);
  for (let index = 0; index < matches.length; index++) {
    const base = rows.offsets[plan.rows[index]];
    for (let at = starts[index], k = firsts[index]; at < starts[index + 1]; at++, k++) {
      units[at] = rows.units[base + all.indices[k]];
    }
  }
  return { starts, units, of: "matches", bytes: narrow(units).byteLength };
}

function widened(units: Units): BigInt64Array {
  return units instanceof BigInt64Array ? units : BigInt64Array.from(units as Int32Array, BigInt);
}

/** The values of matches in rows that are not in memory. It reads the arrays a second time. */
export async function fetchValues(
  rows: RowSource,
  matches: MatchPlaces,
  all: Combinations,
  signal?: AbortSignal,
): Promise<Values> {
  const plan = planGather(matches, all);
  const { firsts, starts } = plan;
  const { indices } = all;
  let units: Units = new Int32Array(starts[matches.length]);
  for await (const [first, end, chunk] of eachChunk(rows, all)) {
    signal?.throwIfAborted();
    if (chunk.units instanceof BigInt64Array) units = widened(units);
    const [from, into] = [units instanceof Int32Array ? chunk.units : widened(chunk.units), units];
    plan.rows.forEach((row, index) => {
      const [stride, shift] = [rows.length, starts[index] - firsts[index]];
      const last = starts[index + 1] - shift;
      const stop = countUpTo(indices, end - 1, firsts[index], last);
      for (let k = countUpTo(indices, first - 1, firsts[index], stop); k < stop; k++) {
        into[k + shift] = from[(indices[k] - first) * stride + row];
      }
    });
    recycle(narrow(chunk.units));
  }
  return { starts, units, of: "matches", bytes: narrow(units).byteLength };
}
