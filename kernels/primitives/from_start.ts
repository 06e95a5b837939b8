import { InputError } from "../runtime/errors.ts";

/** The iterators and streams that are being read, and all that ever were. */
const reading = new WeakSet<object>();
const opened = new WeakSet<object>();

function spent(): InputError {
  return new InputError(
    "This source has been read before, and a generator or a stream can be read only once. " +
      "Give a fresh one.",
  );
}

/** The pieces of a user's source. One that is used up, or in use, must not pass for short input. */
export async function* fromStart<T>(source: AsyncIterable<T> | Iterable<T>): AsyncGenerator<T> {
  if (source instanceof ReadableStream && source.locked) throw spent();
  const iterator = Symbol.asyncIterator in source
    ? source[Symbol.asyncIterator]()
    : source[Symbol.iterator]();
  const key = source instanceof ReadableStream ? source : iterator;
  if (reading.has(key)) throw spent();
  reading.add(key);
  // An iterator may start itself again, so only its giving nothing shows that it is used up.
  let owed = opened.has(key);
  opened.add(key);
  try {
    for (let step; !(step = await iterator.next()).done; owed = false) yield step.value;
  } finally {
    await Promise.try(() => iterator.return?.()).finally(() => reading.delete(key));
  }
  if (owed) throw spent();
}
