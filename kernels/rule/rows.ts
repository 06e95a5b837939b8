// The rows of an author's search, wherever they are, as pieces that a shard takes its rows of.
import { z } from "zod";
import { assertWhole } from "../runtime/declaration.ts";
import { elementOf, type HostArray, hostArray, type Numeric } from "../runtime/element.ts";
import type { FieldType } from "../runtime/layout.ts";
import { Storage } from "../runtime/storage.ts";
import { evenPieces } from "../support/even_pieces.ts";
import { check } from "../support/check.ts";
import { InputError, LimitError } from "../support/errors.ts";
import { readAhead } from "../support/read_ahead.ts";
import { columnOf } from "./rule.ts";

/** Streamed rows are gathered into pieces of about this many values. */
const PIECE_VALUES = 2 ** 21;
/** Rows and variants are numbered by a u32. */
export const MAX_COUNT = 2 ** 32 - 1;

/** Consecutive rows, the first of which is row `origin` of the search. */
export interface Piece {
  length: number;
  /** Absent if the rule has no `row`. */
  values?: HostArray<Numeric> | Storage<Numeric>;
  /** Present only if the rows are streamed. */
  origin?: number;
}

/** The pieces of the `rows` of a job: one, unless they are streamed. */
export async function* piecesOf(rows: unknown, row: FieldType | undefined): AsyncGenerator<Piece> {
  if (!row) {
    const count = z.int("expected their number, since the search declares no `row`").min(0).max(
      MAX_COUNT,
    );
    return yield { length: check(count, rows, "rows") };
  }
  const [, type, width] = columnOf("row", row);
  const assertFits = (given: unknown): void => {
    if (ArrayBuffer.isView(given) && elementOf(given) === type) return;
    throw new InputError(
      `The rows are declared as ${type}, so give them flat in a ${
        hostArray(type, 0).constructor.name
      }, ` +
        "in a DeviceArray, or in an iterable of such typed arrays.",
    );
  };
  const pieceOf = (values: HostArray<Numeric> | Storage<Numeric>, start?: number): Piece => {
    const total = (start ?? 0) + values.length;
    assertWhole(total, width, "`rows`");
    if (total / width > MAX_COUNT) {
      throw new LimitError("A search takes fewer than 2^32 rows. Split the input.");
    }
    return { length: values.length / width, values, origin: start && start / width };
  };
  if (rows instanceof Storage) return yield pieceOf(Storage.of(rows, "`rows`", [type]));
  const iterable = Symbol.iterator in Object(rows) || Symbol.asyncIterator in Object(rows);
  if (ArrayBuffer.isView(rows) || !iterable) {
    return yield (assertFits(rows), pieceOf(rows as HostArray<Numeric>));
  }
  const size = width * Math.ceil(PIECE_VALUES / width);
  for await (
    const { start, data } of readAhead(
      evenPieces(rows as Iterable<HostArray<Numeric>>, size, assertFits),
    )
  ) {
    yield pieceOf(data, start);
  }
}

/** `count` rows of `width` values, every `step`-th from `first`, end to end. */
export function everyNth(
  values: HostArray,
  width: number,
  [first, count, step]: number[],
): HostArray {
  if (step === 1) return values.subarray(first * width, (first + count) * width);
  const picked = hostArray(elementOf(values), count * width);
  for (let k = 0, at = first * width; k < count; k++, at += step * width) {
    picked.set(values.subarray(at, at + width) as never, k * width);
  }
  return picked;
}
