// 64-bit integers as pairs of words, low first, which loops read far faster than bigints.

export const WORD = 2 ** 32;

/** The words of an array of 32- or 64-bit numbers. */
export function wordsOf(array: ArrayBufferView): Uint32Array {
  return new Uint32Array(array.buffer, array.byteOffset, array.byteLength / 4);
}

export function bitCount(word: number): number {
  word -= word >>> 1 & 0x55555555;
  word = (word & 0x33333333) + (word >>> 2 & 0x33333333);
  return Math.imul(word + (word >>> 4) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The place of the lowest bit that is set. */
export function lowestBit(word: number): number {
  return 31 - Math.clz32(word & -word);
}

/** A list of words that grows, up to `room` of them. */
export class WordList {
  length = 0;
  words: Uint32Array = new Uint32Array(256);

  constructor(private readonly room: number = Infinity) {}

  /** Makes room for `more` words, unless that would pass the limit. */
  reserve(more: number): boolean {
    if (this.length + more > this.room) return false;
    if (this.length + more > this.words.length) {
      const grown = new Uint32Array(Math.min(2 * (this.length + more), this.room));
      grown.set(this.words.subarray(0, this.length));
      this.words = grown;
    }
    return true;
  }

  push(word: number): boolean {
    if (!this.reserve(1)) return false;
    this.words[this.length++] = word;
    return true;
  }

  append(words: ArrayLike<number>): boolean {
    if (!this.reserve(words.length)) return false;
    this.words.set(words, this.length);
    this.length += words.length;
    return true;
  }

  finish(): Uint32Array {
    return this.words.slice(0, this.length);
  }
}

/** How many of the ascending `items` from `low` up to `high` are at most `value`, plus `low`. */
export function countUpTo(
  items: ArrayLike<number | bigint>,
  value: number | bigint,
  low: number = 0,
  high: number = items.length,
): number {
  while (low < high) {
    const middle = low + high >>> 1;
    if (items[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Bounds as pairs of words: the low end, and how far the high end lies above it. Both wrap. */
export function wrappedBounds(bounds: { low: bigint; high: bigint }[]): Uint32Array {
  return wordsOf(new BigUint64Array(bounds.flatMap(({ low, high }) => [low, high - low])));
}

/** Whether `high * 2^32 + low`, wrapped to 64 bits, lies within those of {@link wrappedBounds} at `k`. */
export function isWithin(bounds: Uint32Array, k: number, high: number, low: number): boolean {
  low -= bounds[4 * k];
  high = high - bounds[4 * k + 1] + Math.floor(low / WORD) >>> 0;
  return high < bounds[4 * k + 3] || high === bounds[4 * k + 3] && low >>> 0 <= bounds[4 * k + 2];
}
