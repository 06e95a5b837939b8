// The functions of a `Sifter`, for each precision. A name that ends in 0 or 1 holds the first or
// the second vector of an entry.
import { once } from "../../../support/once.ts";
import { assemble } from "../../../support/wasm.ts";
import { BOUNDS, COUNTS, END, ENTRY, ITEMS, MASKS, PASSED, type Precision, STRIP } from "./sift.ts";

/** Masks in one turn of the inner loop. More take longer to assemble. */
const UNROLL = 2;

function repeat(times: number, text: (k: number) => string): string {
  return Array.from({ length: times }, (_, k) => text(k)).join("\n");
}

function functions(precision: Precision): string {
  const lanes = 128 / precision, shape = `i${precision}x${lanes}`;
  /** Stores the low 16 bits of each line's lane, `stride` bytes apart. */
  const scatter = (vectors: string, address: string, offset: number, stride: number): string =>
    repeat(
      2 * lanes,
      (line) =>
        `(v128.store16_lane offset=${offset + stride * line} ${line % lanes * precision / 16}
        ${address} (local.get ${vectors}${Math.floor(line / lanes)}))`,
    );
  /** Loads a vector of the entry that a byte of the mask picks from its table. */
  const lookUp = (byte: number, half: number): string =>
    `(v128.load offset=${256 * ENTRY * byte + 16 * half} (local.get $entry_${byte}))`;
  // deno-fmt-ignore
  const tryMask = (k: number): string => /* wat */ `
    ${repeat(4, (byte) => `
    (local.set $entry_${byte}
      (i32.mul (i32.load8_u offset=${MASKS + 4 * k + byte} (local.get $at)) (i32.const ${ENTRY})))`)}
    ;; A sum above its bound compares as all ones, and averaging shifts a one in from the top.
    ${repeat(2, (half) => `
    (local.set $bits${half} (i16x8.avgr_u (local.get $bits${half})
      (${shape}.gt_s
        (${shape}.add
          (${shape}.add ${lookUp(0, half)} ${lookUp(1, half)})
          (${shape}.add ${lookUp(2, half)} ${lookUp(3, half)}))
        (local.get $bounds${half}))))`)}`;
  // deno-fmt-ignore
  return /* wat */ `
  ;; Each bit doubles its byte's table: the new entries are the old ones plus the bit's item.
  (func (export "build${precision}")
    (local $bit i32) (local $at i32) (local $size i32) (local $end i32)
    (loop $each_bit
      (local.set $at (i32.mul (i32.shr_u (local.get $bit) (i32.const 3)) (i32.const ${256 * ENTRY})))
      (local.set $size (i32.shl (i32.const ${ENTRY}) (i32.and (local.get $bit) (i32.const 7))))
      (local.set $end (i32.add (local.get $at) (local.get $size)))
      (loop $each_entry
        ${repeat(2, (half) => `
        (v128.store offset=${16 * half} (i32.add (local.get $at) (local.get $size))
          (${shape}.add
            (v128.load offset=${16 * half} (local.get $at))
            (v128.load offset=${ITEMS + 16 * half} (i32.mul (local.get $bit) (i32.const ${ENTRY})))))`)}
        (local.set $at (i32.add (local.get $at) (i32.const ${ENTRY})))
        (br_if $each_entry (i32.lt_u (local.get $at) (local.get $end))))
      (local.set $bit (i32.add (local.get $bit) (i32.const 1)))
      (br_if $each_bit (i32.lt_u (local.get $bit) (i32.const 32)))))

  ;; Each round tries 16 masks, and gives each line 16 bits.
  (func (export "sift${precision}") (param $words i32)
    (local $at i32) (local $out i32)
    (local $entry_0 i32) (local $entry_1 i32) (local $entry_2 i32) (local $entry_3 i32)
    (local $bounds0 v128) (local $bits0 v128) (local $counts0 v128)
    (local $bounds1 v128) (local $bits1 v128) (local $counts1 v128)
    (local.set $bounds0 (v128.load (i32.const ${BOUNDS})))
    (local.set $bounds1 (v128.load (i32.const ${BOUNDS + 16})))
    (loop $each_round
      (local.set $bits0 (local.tee $bits1 (v128.const i64x2 0 0)))
      (loop $each_turn
        ${repeat(UNROLL, tryMask)}
        (local.set $at (i32.add (local.get $at) (i32.const ${4 * UNROLL})))
        (br_if $each_turn (i32.and (local.get $at) (i32.const 63))))
      ${repeat(2, (half) => `
      (local.set $bits${half} (v128.not (local.get $bits${half})))
      (local.set $counts${half} (i16x8.add (local.get $counts${half})
        (i16x8.extadd_pairwise_i8x16_u (i8x16.popcnt (local.get $bits${half})))))`)}
      ${scatter("$bits", "(local.get $out)", PASSED, STRIP / 8)}
      (local.set $out (i32.add (local.get $out) (i32.const 2)))
      (br_if $each_round (i32.lt_u (local.get $out) (i32.mul (local.get $words) (i32.const 4)))))
    ${scatter("$counts", "(i32.const 0)", COUNTS, 2)})`;
}

export const siftModule: () => Promise<WebAssembly.Module> = once(() =>
  assemble(
    `(memory (export "memory") ${Math.ceil(END / 2 ** 16)}) ${functions(16)} ${functions(32)}`,
  )
);
