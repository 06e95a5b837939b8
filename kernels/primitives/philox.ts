/**
 * Philox4x32-10: four random words from a counter of four words and a key of two, with no state.
 * They are the words of `fillRandom` and of the WGSL in `PHILOX`. It runs as ordinary JavaScript,
 * and in a function that is declared with `helpers: { philox }`.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { defineSearch, philox } from "@sumsift/core";
 *
 * const draws = defineSearch({
 *   helpers: { philox },
 *   match: () => true,
 *   record: "u32",
 *   body: ({ i }) => philox([i, 0, 0, 0], [42, 0])[0],
 * });
 * const { columns } = await draws.find("cpu", { rows: 8 });
 * assert.equal(columns.value[7], philox([7, 0, 0, 0], [42, 0])[0]);
 * ```
 */
export function philox(
  counter: ArrayLike<number>,
  key: ArrayLike<number>,
): [number, number, number, number] {
  // The high word of a product, from halves whose products fit a word.
  const high = (x: number, y: number): number => {
    const first = (x >>> 16) * (y & 0xffff) + ((x & 0xffff) * (y & 0xffff) >>> 16);
    const second = (x & 0xffff) * (y >>> 16) + (first & 0xffff);
    return (x >>> 16) * (y >>> 16) + (first >>> 16) + (second >>> 16);
  };
  let a = counter[0] | 0, b = counter[1] | 0, c = counter[2] | 0, d = counter[3] | 0;
  for (let turn = 0; turn < 10; turn++) {
    const first = high(c, 0xcd9e8d57) ^ b ^ (key[0] | 0) + turn * 0x9e3779b9;
    const third = high(a, 0xd2511f53) ^ d ^ (key[1] | 0) + turn * 0xbb67ae85;
    b = Math.imul(c, 0xcd9e8d57);
    d = Math.imul(a, 0xd2511f53);
    a = first;
    c = third;
  }
  return [a >>> 0, b >>> 0, c >>> 0, d >>> 0];
}
