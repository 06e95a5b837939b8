// Brings an emitter's rows to the host in pieces of bounded size, for `stream` and for `inChunks`.
import type { Threads, TwoPassEmitter } from "../primitives/emit.ts";
import type { Ragged } from "../primitives/ragged.ts";
import type { Arguments } from "../runtime/launch.ts";
import type { Device } from "../runtime/storage.ts";
import { Oversized } from "./chunker.ts";

/** The most bytes of records in a piece of several rows, and their largest share of the free memory. */
const PIECE_BYTES = 2 ** 25;
const PIECE_SHARE = 1 / 4;
const PIECE_ROWS = 2 ** 22;

/** The most rows in a piece. A larger halo raises it, since each chunk uploads its halo again. */
export function mostRows(device: Device, halo: number = 0): number {
  return Math.min(Math.max(PIECE_ROWS, 2 * halo), device.info.bindingBytes / 4 - 1);
}

/** The lengths of the runs of rows that have at most `most` records each, or else are one row. */
function runsOf(counts: Uint32Array, most: number): number[] {
  const lengths: number[] = [];
  let first = 0;
  for (let k = 0, records = 0; k < counts.length; k++) {
    if ((records += counts[k]) <= most || k === first) continue;
    lengths.push(k - first);
    first = k, records = counts[k];
  }
  lengths.push(counts.length - first);
  return lengths;
}

/**
 * The work on each batch of one run, whose batches come in order. A batch with too many records
 * throws `Oversized`. Its counts are kept, so its parts are not counted again.
 */
export function rowsInPieces(
  emitter: TwoPassEmitter,
): (device: Device, threads: Threads, args: Arguments) => Promise<Ragged> {
  let most: number | undefined, counted: { start: number; counts: Uint32Array } | undefined;
  return async (device, threads, args) => {
    const { start, length } = threads;
    most ??= emitter.recordsIn(device, Math.min(PIECE_BYTES, PIECE_SHARE * device.allocator.room));
    if (!counted || start + length > counted.start + counted.counts.length) {
      counted = { start, counts: await emitter.countsOf(device, threads, args) };
    }
    const counts = counted.counts.subarray(start - counted.start, start - counted.start + length);
    const lengths = runsOf(counts, most);
    if (lengths.length > 1) throw new Oversized(lengths);
    return await emitter.rowsOf(device, threads, args, counts);
  };
}
