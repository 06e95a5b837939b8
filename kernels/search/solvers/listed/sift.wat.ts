// The functions of a `Sifter`. A local whose name ends in 0 or 1 is for that vector of an entry.
// The text is unrolled little, because a first search waits while it is assembled.
import { once } from "../../../support/once.ts";
import { sizeOf } from "../../../support/span.ts";
import { assemble, repaysAssembly } from "../../../support/wasm.ts";
import type { Tile } from "./listing.ts";
import { BOUNDS, COUNTS, END, ENTRY, ITEMS, MASKS, PASSED, STRIP } from "./sift.ts";

const TABLE = 256 * ENTRY;

function repeat(times: number, text: (k: number) => string): string {
  return Array.from({ length: times }, (_, k) => text(k)).join("\n");
}

/** Runs a loop with the vector shape that has `$precision` bits to a lane. */
function byPrecision(loop: (shape: string) => string): string {
  return `(if (i32.eq (local.get $precision) (i32.const 16))
    (then ${loop("i16x8")}) (else ${loop("i32x4")}))`;
}

/** Adds `$item` to the entries from `$at` up to `$end`, and stores each sum `$size` bytes on. */
// deno-fmt-ignore
const extendTable = (shape: string): string => /* wat */ `
(loop $each_entry
  ${repeat(2, (half) => `
  (v128.store offset=${16 * half} (i32.add (local.get $at) (local.get $size))
    (${shape}.add (v128.load offset=${16 * half} (local.get $at)) (local.get $item${half})))`)}
  (br_if $each_entry
    (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const ${ENTRY}))) (local.get $end))))`;

/** One vector of the entry that a byte of the mask picks from its table. */
const lookUp = (byte: number, half: number): string =>
  `(v128.load offset=${TABLE * byte + 16 * half} (local.get $entry_of_byte_${byte}))`;

/** Tries 16 masks, two to a turn, and leaves a one in `$bits` for each sum above its bound. */
// deno-fmt-ignore
const tryMasks = (shape: string): string => /* wat */ `
(loop $each_pair
  ${repeat(2, (mask) => `
  ${repeat(4, (byte) => `
  (local.set $entry_of_byte_${byte}
    (i32.mul (i32.load8_u offset=${MASKS + 4 * mask + byte} (local.get $at)) (i32.const ${ENTRY})))`)}
  ;; A true comparison is all ones, so averaging with it shifts a one in from the top.
  ${repeat(2, (half) => `
  (local.set $bits${half} (i16x8.avgr_u (local.get $bits${half})
    (${shape}.gt_s
      (${shape}.add
        (${shape}.add ${lookUp(0, half)} ${lookUp(1, half)})
        (${shape}.add ${lookUp(2, half)} ${lookUp(3, half)}))
      (local.get $bounds${half}))))`)}`)}
  (br_if $each_pair
    (i32.and (local.tee $at (i32.add (local.get $at) (i32.const 8))) (i32.const 63))))`;

// deno-fmt-ignore
const text = (): string => /* wat */ `
(memory (export "memory") ${Math.ceil(END / 2 ** 16)})

;; Each bit doubles its byte's table: the new entries are the old ones plus the bit's item.
(func (export "build") (param $precision i32)
  (local $bit i32) (local $at i32) (local $size i32) (local $end i32)
  (local $item0 v128) (local $item1 v128)
  (loop $each_bit
    (local.set $at (i32.mul (i32.shr_u (local.get $bit) (i32.const 3)) (i32.const ${TABLE})))
    (local.set $size (i32.shl (i32.const ${ENTRY}) (i32.and (local.get $bit) (i32.const 7))))
    (local.set $end (i32.add (local.get $at) (local.get $size)))
    ${repeat(2, (half) => `
    (local.set $item${half}
      (v128.load offset=${ITEMS + 16 * half} (i32.mul (local.get $bit) (i32.const ${ENTRY}))))`)}
    ${byPrecision(extendTable)}
    (br_if $each_bit
      (i32.lt_u (local.tee $bit (i32.add (local.get $bit) (i32.const 1))) (i32.const 32)))))

;; Each round tries 16 masks, and stores 16 bits for each 16-bit lane.
(func (export "sift") (param $precision i32) (param $bytes i32)
  (local $at i32) (local $out i32)
  ${repeat(4, (byte) => `(local $entry_of_byte_${byte} i32)`)}
  (local $bounds0 v128) (local $bits0 v128) (local $counts0 v128)
  (local $bounds1 v128) (local $bits1 v128) (local $counts1 v128)
  (local.set $bounds0 (v128.load (i32.const ${BOUNDS})))
  (local.set $bounds1 (v128.load (i32.const ${BOUNDS + 16})))
  (loop $each_round
    (local.set $bits0 (local.tee $bits1 (i32x4.splat (i32.const 0))))
    ${byPrecision(tryMasks)}
    ${repeat(2, (half) => `
    (local.set $bits${half} (v128.not (local.get $bits${half})))
    (local.set $counts${half} (i16x8.add (local.get $counts${half})
      (i16x8.extadd_pairwise_i8x16_u (i8x16.popcnt (local.get $bits${half})))))`)}
    ${repeat(16, (lane) => `
    (v128.store16_lane offset=${PASSED + lane * STRIP / 8} ${lane % 8}
      (local.get $out) (local.get $bits${lane >> 3}))`)}
    (br_if $each_round
      (i32.lt_u (local.tee $out (i32.add (local.get $out) (i32.const 2))) (local.get $bytes))))
  (v128.store (i32.const ${COUNTS}) (local.get $counts0))
  (v128.store (i32.const ${COUNTS + 16}) (local.get $counts1)))`;

export const siftModule: () => Promise<WebAssembly.Module> = once(() => assemble(text()));

/** The speed of sums_cpu.ts in a new process. */
const ADDITIONS_A_MS = 8e3;

/** Whether a tile, whose combinations have up to `size` items, repays assembling the module. */
export function repaysSifter({ rows, targets, combinations }: Tile, size: number): boolean {
  const additions = sizeOf(rows) * sizeOf(combinations) * (size + sizeOf(targets));
  return repaysAssembly(additions / ADDITIONS_A_MS);
}
