// The vector loop of a `CountTable`.
import { once } from "../../../support/once.ts";
import { assemble, repaysAssembly } from "../../../support/wasm.ts";

const TEXT = /* wat */ `
(import "table" "memory" (memory 0))

;; Adds $sign times the four cells at $from to those at $into, for $count vectors $stride bytes apart.
(func (export "add")
  (param $into i32) (param $from i32) (param $count i32) (param $stride i32)
  (param $sign i32) (param $modulus i32)
  (local $signs v128) (local $moduli v128) (local $sum v128)
  (local.set $signs (i32x4.splat (local.get $sign)))
  (local.set $moduli (i32x4.splat (i32.mul (local.get $sign) (local.get $modulus))))
  (loop $each_vector
    (local.set $sum (i32x4.add
      (v128.load (local.get $into))
      (i32x4.mul (v128.load (local.get $from)) (local.get $signs))))
    ;; The residue is the sum or the sum minus the signed modulus, whichever is less as unsigned.
    (v128.store (local.get $into)
      (i32x4.min_u (local.get $sum) (i32x4.sub (local.get $sum) (local.get $moduli))))
    (local.set $into (i32.add (local.get $into) (local.get $stride)))
    (local.set $from (i32.add (local.get $from) (local.get $stride)))
    (br_if $each_vector (local.tee $count (i32.sub (local.get $count) (i32.const 1))))))`;

/** A table with fewer cells is filled in less time than the vector loop takes to set up. */
const VECTOR_CELLS = 2 ** 13;
/** The speed of the scalar loop in a new process. */
const CELLS_A_MS = 2e5;

const compiled = once(() => assemble(TEXT));

/** The module for so many passes over a table of so many cells, unless the work is small. */
export async function tableModule(
  cells: number,
  passes: number,
): Promise<WebAssembly.Module | undefined> {
  return cells >= VECTOR_CELLS && repaysAssembly(cells * passes / CELLS_A_MS)
    ? await compiled()
    : undefined;
}
