// How large the sums of some rows can be, which decides how many bits they need.
import { abs, most } from "./decimal.ts";
import { type ExactRows, SUM_LIMIT, tooWide, type Units } from "./exact_rows.ts";
import { ascendingOrder } from "./order.ts";
import { pickRows } from "./pack_rows.ts";
import type { Rules } from "./rules.ts";

/** The bits that any of the units has set, those of a negative one being flipped. */
function bitsIn(units: Int32Array): number {
  let bits = 0;
  let k = 0;
  for (const end = units.length - 3; k < end; k += 4) {
    const a = units[k], b = units[k + 1], c = units[k + 2], d = units[k + 3];
    bits |= a ^ a >> 31 | b ^ b >> 31 | c ^ c >> 31 | d ^ d >> 31;
  }
  for (; k < units.length; k++) bits |= units[k] ^ units[k] >> 31;
  return bits;
}

const remembered = new WeakMap<Units, bigint>();

/** Keeps the size of some units that will never change. */
export function remember(units: Units): void {
  remembered.set(units, largestOf(units));
}

/** A size that none of the units passes; for 64-bit ones, the least such. */
export function largestOf(units: Units): bigint {
  if (remembered.has(units)) return remembered.get(units)!;
  if (units instanceof Int32Array) return BigInt(bitsIn(units) + 1);
  return units.reduce((top, x) => most(top, abs(x)), 0n);
}

/** The largest size of a sum of at most `size` items of one row. */
function rowReach(row: Units, size: number, rules: Rules): bigint {
  const order = ascendingOrder(row);
  const extremes = [-1n, 1n].map((sign) => {
    let [sum, left] = [0n, size];
    for (const k of sign < 0n ? order : order.toReversed()) {
      const uses = Math.min(left, rules.maxUses(k));
      sum += most(sign * BigInt(row[k]), 0n) * BigInt(uses);
      left -= uses;
    }
    return sum;
  });
  return most(extremes[0], extremes[1]);
}

/** Values of this size make sums that a narrow target seldom meets; and so many are looked at for one. */
const LARGE = 2 ** 16;
const GLANCE = 2 ** 12;

/**
 * A size that no sum of at most `size` items passes. Throws if one could pass 63 bits. For `narrow`
 * targets among large values a close one saves nothing, so the values are not all read for it.
 */
export function reachOf(
  rows: ExactRows,
  size: number,
  rules: Rules,
  narrow: boolean = false,
): bigint {
  const { units } = rows;
  const loose = narrow && units instanceof Int32Array && units.length > GLANCE &&
    bitsIn(units.subarray(0, GLANCE)) >= LARGE;
  const rough = (loose ? 2n ** 31n : largestOf(units)) * BigInt(size);
  if (rough < SUM_LIMIT) return rough;
  let reach = 0n;
  for (let r = 0; r < rows.length; r++) {
    reach = most(reach, rowReach(pickRows(rows, [r, r + 1]).units, size, rules));
    if (reach >= SUM_LIMIT) throw tooWide("A sum", rows.places);
  }
  return reach;
}
