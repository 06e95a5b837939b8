// A pool of host buffers for the reads of an `AcrossRows`. Reading into a reused buffer is twice as
// fast as into a new one, whose pages are not yet mapped.

const lent = new WeakSet<ArrayBufferLike>();
/** Held weakly, so that they cost nothing once a search has ended. */
const spares: WeakRef<ArrayBuffer>[] = [];

/** `length` bytes with stale contents, which may be given to {@link recycle} later. */
export function borrowBytes(length: number): Uint8Array<ArrayBuffer> {
  let buffer: ArrayBuffer | undefined;
  while (!buffer && spares.length > 0) {
    const spare = spares.pop()!.deref();
    if (spare && spare.byteLength >= length) buffer = spare;
  }
  buffer ??= new ArrayBuffer(length);
  lent.add(buffer);
  return new Uint8Array(buffer, 0, length);
}

/** Returns a borrowed buffer to the pool; it must not be read again. Other buffers are ignored. */
export function recycle({ buffer }: ArrayBufferView): void {
  if (lent.delete(buffer)) spares.push(new WeakRef(buffer as ArrayBuffer));
}
