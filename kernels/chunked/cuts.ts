// Where host data is cut for the device. Without a halo, a cut's length is a power of two and divides
// its start, the last apart, so the seams fall on those of the float-adding tree.
import type { Capacity } from "../executor/batch.ts";
import {
  bytesOf,
  elementOf,
  type HostArray,
  hostArray,
  type ItemType,
} from "../runtime/element.ts";
import { formatBytes } from "../support/bytes.ts";
import { InputError, OutOfMemoryError } from "../support/errors.ts";
import { evenPieces } from "../support/even_pieces.ts";
import { fromStart } from "../support/from_start.ts";
import { readAhead } from "../support/read_ahead.ts";

/** Larger chunks save no more time: the round trip of each is already small beside its upload. */
const MAX_ITEMS = 2 ** 25;
/** Room for two chunks, an output as large, and its staging. */
const CHUNKS_IN_MEMORY = 5;
/** The largest share of the memory for a halo. The rest is for its chunk and the output. */
const HALO_SHARE = 7 / 8;

export type HostSource = HostArray | AsyncIterable<HostArray> | Iterable<HostArray>;

/** Some consecutive items or threads. */
export interface Span {
  start: number;
  length: number;
}

/** A span, with its items and those of its halo. `first` is the place of the first among all. */
export interface Cut extends Span {
  first: number;
  data: HostArray;
}

/** What decides the cuts. */
export interface Cutting {
  capacity: Capacity;
  /** The items on each side of a span that come with it. */
  halo: number;
  /** The most items in a span. */
  most?: number;
}

function assertSameType(piece: unknown, before?: HostArray): void {
  const type = elementOf(piece);
  if (type === elementOf(before ?? piece)) return;
  throw new InputError(
    `Chunks hold one type throughout, here ${elementOf(before)}, but a piece holds ${type}.`,
  );
}

/** Whether there is room to upload a cut while the one before it is in use. */
export function hasRoomForTwo({ capacity, halo }: Cutting, type: ItemType): boolean {
  return 2 * halo * bytesOf(type) <= capacity.bytes / 4;
}

/** The length of the spans of an array of `length` items: a power of two. */
export function spanLength(cutting: Cutting, type: ItemType, length: number = Infinity): number {
  const { capacity: { bytes, arrayBytes }, halo, most = MAX_ITEMS } = cutting, size = bytesOf(type);
  const haloBytes = size * Math.min(2 * halo, length) * (hasRoomForTwo(cutting, type) ? 2 : 1);
  // An index or a count takes a word for each item, however small the items are.
  const fit = Math.min(
    Math.min(arrayBytes, (bytes - haloBytes) / CHUNKS_IN_MEMORY) / Math.max(size, 4),
    length * size <= arrayBytes ? Infinity : arrayBytes / size - 2 * halo,
    most,
  );
  return 2 ** Math.floor(Math.log2(Math.max(fit, 1)));
}

/** The most items that the halo of one item, with that item, may come to. */
function haloRoom({ capacity: { bytes, arrayBytes } }: Cutting, type: ItemType): number {
  return Math.max(1, Math.floor(Math.min(arrayBytes, HALO_SHARE * bytes) / bytesOf(type)));
}

/** Refuses a halo that does not fit, in an array that has at least `length` items. */
function assertHaloFits(cutting: Cutting, type: ItemType, length: number): void {
  const { halo } = cutting, room = haloRoom(cutting, type), size = bytesOf(type);
  if (Math.min(2 * halo + 1, length) <= room) return;
  throw new OutOfMemoryError(
    `A halo of ${halo} needs ${formatBytes((2 * halo + 1) * size)} of ${type} on the device at ` +
      `once, but the memory limit and the binding limit leave ${
        formatBytes(room * size)
      } for it. ` +
      "Use a smaller halo, or raise the limits.",
  );
}

/** Parts of `size` items, and a last one of the rest. An empty span gives one. */
export function* spansOf({ start, length }: Span, size: number): Generator<Span> {
  for (let at = 0; at === 0 || at < length; at += size) {
    yield { start: start + at, length: Math.min(size, length - at) };
  }
}

/** The view of a cut that a part of its span needs. */
export function partOf(cut: Cut, { start, length }: Span, halo: number): Cut {
  const first = Math.max(cut.first, start - halo);
  const data = cut.data.subarray(first - cut.first, start + length + halo - cut.first);
  return { start, length, first, data };
}

function* partsOf(cut: Cut, cutting: Cutting): Generator<Cut> {
  const size = spanLength(cutting, elementOf(cut.data), cut.data.length);
  for (const span of spansOf(cut, size)) yield partOf(cut, span, cutting.halo);
}

/** Copies pieces, whose source may reuse their memory, into cuts whose items overlap by two halos. */
async function* overlapping(
  pieces: AsyncIterable<HostArray> | Iterable<HostArray>,
  cutting: Cutting,
): AsyncGenerator<Cut> {
  const { halo } = cutting;
  let data: HostArray | undefined, [start, first, held] = [0, 0, 0];
  for await (const piece of fromStart(pieces)) {
    assertSameType(piece, data);
    const type = elementOf(piece);
    data ??= hostArray(
      type,
      Math.min(spanLength(cutting, type) + 2 * halo, haloRoom(cutting, type)),
    );
    for (let at = 0; at < piece.length;) {
      if (held === data.length) {
        assertHaloFits(cutting, type, held + 1);
        const end = first + held - halo, shared = data.subarray(held - 2 * halo);
        yield* partsOf({ start, length: end - start, first, data }, cutting);
        data = hostArray(type, held);
        data.set(shared as never);
        [start, first, held] = [end, end - halo, 2 * halo];
      }
      const view = piece.subarray(at, at + data.length - held);
      data.set(view as never, held);
      at += view.length, held += view.length;
    }
  }
  if (!data) return;
  const length = first + held - start;
  yield* partsOf({ start, length, first, data: data.subarray(0, held) }, cutting);
}

/** The cuts of a source, in order. The next is read while one is in use. */
export async function* cutsOf(source: HostSource, cutting: Cutting): AsyncGenerator<Cut> {
  if (ArrayBuffer.isView(source)) {
    assertHaloFits(cutting, elementOf(source), source.length);
    return yield* partsOf({ start: 0, length: source.length, first: 0, data: source }, cutting);
  }
  if (cutting.halo > 0) return yield* readAhead(overlapping(source, cutting));
  const sizeOf = (piece: HostArray): number => spanLength(cutting, elementOf(piece));
  for await (const { start, data } of readAhead(evenPieces(source, sizeOf, assertSameType))) {
    yield { start, length: data.length, first: start, data };
  }
}
