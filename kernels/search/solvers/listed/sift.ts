// The inner loop of tables_cpu.ts, which tries combinations on many lines at once. It is in
// WebAssembly, because JavaScript has no vector instructions. sift.wat.ts has its text.

/** The most combinations in one call. */
export const STRIP = 2 ** 13;

/** How many low bits of a sum are kept. */
export type Precision = 16 | 32;
type Lanes = Int16Array | Int32Array;

/** A mask passes a line if the line's base plus the items picked is at most its bound, as signed. */
export interface Sifter {
  precision: Precision;
  /** Lines that are tried together. The next three arrays have a lane for each of them in turn. */
  lines: number;
  bases: Lanes;
  bounds: Lanes;
  /** For each of the 32 bits of a mask, the item that it picks. */
  items: Lanes;
  /** Makes the tables: for each byte of a mask, the sum that each of its 256 values picks. */
  build(): void;
  masks: Uint32Array;
  /**
   * For each 16-bit lane, `STRIP` bits: a word for each 32 masks, the first in its lowest bit.
   * With a precision of 32, each line has two such lanes, which are equal.
   */
  passed: Int32Array;
  /** For each 16-bit lane, how many masks passed. */
  counts: Uint16Array;
  /** Fills `words` of `passed` for each lane. `words` is at least 1. */
  sift(words: number): void;
}

/** The bytes of a table entry, which has a lane for each line: two vectors. */
export const ENTRY = 32;
/** Where each array starts, in bytes. The tables start at 0, and their first entry is `bases`. */
export const ITEMS = 4 * 256 * ENTRY;
export const BOUNDS = ITEMS + 32 * ENTRY;
export const COUNTS = BOUNDS + ENTRY;
export const MASKS = COUNTS + ENTRY;
export const PASSED = MASKS + 4 * STRIP;
export const END = PASSED + 16 * STRIP / 8;

const sifters: Partial<Record<Precision, Sifter>> = {};

/** This thread's sifter. `module` is from sift.wat.ts. */
export function sifter(module: WebAssembly.Module, precision: Precision): Sifter {
  if (sifters[precision]) return sifters[precision];
  const { exports } = new WebAssembly.Instance(module);
  const { buffer } = exports.memory as { buffer: ArrayBuffer };
  const { build, sift } = exports as Record<string, (...args: number[]) => void>;
  const [lines, Lanes] = [8 * ENTRY / precision, precision === 16 ? Int16Array : Int32Array];
  return sifters[precision] = {
    precision,
    lines,
    bases: new Lanes(buffer, 0, lines),
    bounds: new Lanes(buffer, BOUNDS, lines),
    items: new Lanes(buffer, ITEMS, 32 * lines),
    masks: new Uint32Array(buffer, MASKS, STRIP),
    passed: new Int32Array(buffer, PASSED, 16 * STRIP / 32),
    counts: new Uint16Array(buffer, COUNTS, 16),
    build: () => build(precision),
    sift: (words) => sift(precision, 4 * words),
  };
}
