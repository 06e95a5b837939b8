// Cuts the items of a listed batch into chunks, from rows in memory or from arrays being read.
import { cutSpan, sizeOf, type Span } from "../../../support/span.ts";
import { countUpTo, WordList, wordsOf } from "../../../support/words.ts";
import { type Combinations, MAX_REPEATS } from "../../model/combinations.ts";
import { type ExactRows, narrow } from "../../model/exact_rows.ts";
import type { RowSource } from "../../model/row_source.ts";
import { recycle } from "../../model/spares.ts";
import type { Listing, Tile } from "./listing.ts";
import type { Chunk } from "./sums_cpu.ts";
import type { PlainRows } from "./task.ts";

const CHUNK_BYTES = 2 ** 25;
const READS_AHEAD = 3;

export function plainRows({ offsets, units }: ExactRows): PlainRows {
  return { offsets, words: wordsOf(narrow(units)), wide: units instanceof BigInt64Array };
}

/** Yields `make` of each span in order, with a few calls started early so that reads overlap. */
async function* prefetched<T>(
  spans: Iterable<Span>,
  make: (span: Span) => Promise<T>,
): AsyncGenerator<T> {
  const pending: Promise<T>[] = [];
  for (const span of spans) {
    pending.push(make(span));
    pending.at(-1)!.catch(() => {});
    if (pending.length > READS_AHEAD) yield await pending.shift()!;
  }
  while (pending.length > 0) yield await pending.shift()!;
}

/** The arrays that the combinations index, in chunks, each after its span's first and end index. */
export function eachChunk(
  rows: RowSource,
  { width, longest }: Combinations,
): AsyncIterable<[number, number, ExactRows]> {
  const spans = cutSpan([0, Math.min(width, rows.lengthOf(0))], rows.itemsAtOnce);
  return prefetched(
    spans,
    async (span) => [...span, (await rows.read([0, rows.length], span, longest)).lists],
  );
}

/** The indices of a span of combinations that lie from `from` up to `to`, counted from `from`. */
function clip(
  all: Combinations,
  span: Span,
  [from, to]: Span,
): Pick<Chunk, "listOffsets" | "indices"> {
  const listOffsets = new Uint32Array(sizeOf(span) + 1);
  const indices = new WordList();
  for (let c = span[0]; c < span[1]; c++) {
    const end = all.offsets[c + 1];
    let at = from === 0 ? all.offsets[c] : countUpTo(all.indices, from - 1, all.offsets[c], end);
    for (; at < end && all.indices[at] < to; at++) indices.push(all.indices[at] - from);
    listOffsets[c - span[0] + 1] = indices.length;
  }
  return { listOffsets, indices: indices.finish() };
}

/**
 * The chunks of a tile's first `width` items, each with at most about `bytes` of values. A chunk
 * is valid only until the next is asked for, unless its rows are in memory.
 */
export async function* chunksOf(
  { problem: { rows: source }, combinations: all }: Listing,
  { rows, combinations }: Tile,
  width: number,
  bytes: number,
  signal: AbortSignal,
): AsyncGenerator<Chunk> {
  const fit = Math.min(Math.min(bytes, CHUNK_BYTES) / sizeOf(rows) / 8, source.itemsAtOnce);
  const spans = cutSpan([0, width], Math.min(fit, MAX_REPEATS) / all.repeats);
  const chunks = prefetched(spans, async (items): Promise<Chunk | undefined> => {
    const clipped = clip(all, combinations, items);
    if (clipped.indices.length === 0) return undefined;
    const { lists, across } = await source.read(rows, items, all.longest);
    return { ...plainRows(lists), across, ...clipped };
  });
  for await (const chunk of chunks) {
    signal.throwIfAborted();
    if (!chunk) continue;
    yield chunk;
    if (chunk.across) recycle(chunk.words);
  }
}
