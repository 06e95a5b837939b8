// One level of a beam on the CPU. See tree.ts for the records. The histogram is at address 0, with four
// more bins for what lies outside the ball. Weights are 16-bit fractions of 2^15.
import { once } from "../../../support/once.ts";
import { assemble } from "../../../support/wasm.ts";
import { BINS, DITHER, HEAD_BYTES } from "./tree.ts";

/** Sets $xs and $distances to those of the four children of a node, and gives their bins as floats. */
const children = (distance: string, centre: string, norm: string): string => `
  (local.set $xs (f32x4.add (f32x4.splat (f32.floor ${centre})) (v128.const f32x4 -1 0 1 2)))
  (local.set $offs (f32x4.sub (local.get $xs) (f32x4.splat ${centre})))
  (local.set $distances (f32x4.add (f32x4.splat ${distance})
    (f32x4.mul (f32x4.mul (local.get $offs) (local.get $offs)) (f32x4.splat ${norm}))))
  (f32x4.add (local.get $distances) (f32x4.splat (f32.mul (f32.const ${DITHER / 256})
    (f32.convert_i32_s (i32.and (i32.reinterpret_f32 ${distance}) (i32.const 255))))))`;

const count = (lane: number): string => `
  (local.set $bin (i32x4.extract_lane ${lane} (local.get $bins)))
  (i32.store (local.get $bin) (i32.add (i32.load (local.get $bin)) (i32.const 1)))`;

const half = (which: string, offset: number): string =>
  `(i32x4.dot_i16x8_s (i16x8.extend_${which}_i8x16_s (local.get $bytes))
    (v128.load offset=${offset} (local.get $weight)))`;

/** Where the four coefficients and distances of a node's children are kept, to be picked by number. */
const SCRATCH = 4 * BINS + 64;

const TEXT = /* wat */ `
(import "beam" "memory" (memory 0))

;; Appends the children whose bins are below $cut, counts their own children, and gives their end.
(func (export "level")
  (param $parent i32) (param $parents_end i32) (param $parent_size i32)
  (param $child i32) (param $children_end i32) (param $child_size i32)
  (param $level i32) (param $weights i32) (param $cut f32) (param $norm f32)
  (param $next_norm f32) (param $next_centre f32) (param $last_weight f32) (result i32)
  (local $kept i32) (local $at i32) (local $weight i32) (local $bin i32) (local $lane i32)
  (local $distance f32) (local $centre f32) (local $shared f32) (local $x f32)
  (local $xs v128) (local $offs v128) (local $distances v128) (local $bytes v128)
  (local $sums v128) (local $bins v128)
  (loop $each_parent
    (local.set $distance (f32.load (local.get $parent)))
    (local.set $centre (f32.load offset=4 (local.get $parent)))
    (local.set $bins (block (result v128)
      ${children("(local.get $distance)", "(local.get $centre)", "(local.get $norm)")}))
    (local.set $kept (i32x4.bitmask (v128.and
      (f32x4.lt (local.get $bins) (f32x4.splat (local.get $cut)))
      (f32x4.lt (f32x4.abs (local.get $xs)) (v128.const f32x4 128 128 128 128)))))
    (if (local.get $kept) (then
      (v128.store (i32.const ${SCRATCH}) (local.get $xs))
      (v128.store (i32.const ${SCRATCH + 16}) (local.get $distances))
      (loop $each_child
        (if (i32.eq (local.get $child) (local.get $children_end)) (then (return (local.get $child))))
        (local.set $sums (v128.const i32x4 0 0 0 0))
        (local.set $at (i32.const 0))
        (local.set $weight (local.get $weights))
        (loop $each_vector
          (local.set $bytes (v128.load (i32.add (local.get $parent) (local.get $at))))
          (v128.store (i32.add (local.get $child) (local.get $at)) (local.get $bytes))
          (local.set $sums (i32x4.add (local.get $sums) (i32x4.add ${half("low", 0)} ${
  half("high", 16)
})))
          (local.set $weight (i32.add (local.get $weight) (i32.const 32)))
          (br_if $each_vector (i32.lt_u
            (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $child_size))))
        (local.set $shared (f32.add (local.get $next_centre) (f32.mul (f32.const ${2 ** -15})
          (f32.convert_i32_s (i32.add
            (i32.add (i32x4.extract_lane 0 (local.get $sums)) (i32x4.extract_lane 1 (local.get $sums)))
            (i32.add (i32x4.extract_lane 2 (local.get $sums)) (i32x4.extract_lane 3 (local.get $sums))))))))
        (local.set $lane (i32.shl (i32.ctz (local.get $kept)) (i32.const 2)))
        (local.set $x (f32.load offset=${SCRATCH} (local.get $lane)))
        (local.set $distance (f32.load offset=${SCRATCH + 16} (local.get $lane)))
        (local.set $centre (f32.add (local.get $shared) (f32.mul (local.get $x) (local.get $last_weight))))
        (f32.store (local.get $child) (local.get $distance))
        (f32.store offset=4 (local.get $child) (local.get $centre))
        ;; Adding 1.5 * 2^23 to a small whole float leaves it in the low bits.
        (i32.store8 offset=${HEAD_BYTES} (i32.add (local.get $child) (local.get $level))
          (i32.reinterpret_f32 (f32.add (local.get $x) (f32.const 12582912))))
        (local.set $bins (i32x4.shl (f32x4.add (v128.const f32x4 8388608 8388608 8388608 8388608)
          (f32x4.floor (f32x4.pmin (v128.const f32x4 ${BINS} ${BINS + 1} ${BINS + 2} ${
  BINS + 3
}) (block (result v128)
            ${
  children("(local.get $distance)", "(local.get $centre)", "(local.get $next_norm)")
}))))
          (i32.const 2)))
        (local.set $bins (v128.and (local.get $bins) (v128.const i32x4 65535 65535 65535 65535)))
        ${[0, 1, 2, 3].map(count).join("")}
        (local.set $child (i32.add (local.get $child) (local.get $child_size)))
        (br_if $each_child
          (local.tee $kept (i32.and (local.get $kept) (i32.sub (local.get $kept) (i32.const 1))))))))
    (br_if $each_parent (i32.lt_u
      (local.tee $parent (i32.add (local.get $parent) (local.get $parent_size))) (local.get $parents_end))))
  (local.get $child))`;

export const beamModule: () => Promise<WebAssembly.Module> = once(() => assemble(TEXT));
