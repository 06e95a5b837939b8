import { fromStart } from "./from_start.ts";

/** The typed arrays that a source may give. */
interface TypedArray {
  readonly length: number;
  set(array: never, offset: number): void;
  subarray(start: number, end: number): TypedArray;
}

/** One being worked on, one being uploaded, and one being read. */
const PIECES_ALIVE = 3;

/**
 * Copies pieces, whose source may reuse their memory, into ones of `size` items and a last one of
 * the rest. Each comes with the place of its first item, and lasts until two more have been given.
 * The size may be a function of the first piece.
 */
export async function* evenPieces<A extends TypedArray>(
  pieces: AsyncIterable<A> | Iterable<A>,
  size: number | ((first: A) => number),
  assertFits: (piece: unknown, before?: A) => void,
): AsyncGenerator<{ start: number; data: A }> {
  const buffers: A[] = [];
  let [start, length] = [0, 0];
  for await (const piece of fromStart(pieces)) {
    assertFits(piece, buffers[0]);
    if (typeof size === "function") size = size(piece);
    const Kind = piece.constructor as new (length: number) => A;
    while (buffers.length < PIECES_ALIVE) buffers.push(new Kind(size));
    for (let at = 0; at < piece.length;) {
      if (length === size) {
        yield { start, data: buffers[0] };
        buffers.push(buffers.shift()!);
        [start, length] = [start + size, 0];
      }
      const view = piece.subarray(at, at + size - length);
      buffers[0].set(view as never, length);
      [at, length] = [at + view.length, length + view.length];
    }
  }
  if (buffers.length > 0) yield { start, data: buffers[0].subarray(0, length) as A };
}
