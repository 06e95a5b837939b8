// How large the sums of some rows can be, which decides how many bits they need.
import { most } from "../../support/bigints.ts";
import { abs } from "./decimal.ts";
import { type ExactRows, SUM_LIMIT, type Units } from "./exact_rows.ts";
import { ascendingOrder } from "./order.ts";
import { pickRows } from "./pack_rows.ts";
import type { Rules } from "./rules.ts";

/** The bitwise OR of the units, with the bits of negative units inverted. */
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

/** An upper bound on the magnitudes of the units. For 64-bit units it is their maximum. */
export function largestOf(units: Units): bigint {
  if (units instanceof Int32Array) return BigInt(bitsIn(units) + 1);
  return (units as bigint[]).reduce((top, x) => most(top, abs(x)), 0n);
}

/** The largest magnitude of a sum of at most `size` items of one row. */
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

/** Sums of values this large seldom meet a narrow target. */
const LARGE = 2 ** 16;
/** So many of the first values are searched for a large one. */
const SAMPLE = 2 ** 12;

/**
 * An upper bound on the magnitude of any sum of at most `size` items. It is below 2^63 if every sum
 * is. With `narrow` targets and large values a tight bound saves no work, so the values are not
 * scanned. Nor are prepared rows, which come with their `largest` magnitude.
 */
export function reachOf(
  rows: ExactRows & { largest?: bigint },
  size: number,
  rules: Rules,
  narrow: boolean = false,
): bigint {
  const { units } = rows;
  const loose = narrow && units instanceof Int32Array && units.length > SAMPLE &&
    bitsIn(units.subarray(0, SAMPLE)) >= LARGE;
  const bound = (loose ? 2n ** 31n : rows.largest ?? largestOf(units)) * BigInt(size);
  if (bound < SUM_LIMIT) return bound;
  let reach = 0n;
  for (let r = 0; r < rows.length; r++) {
    reach = most(reach, rowReach(pickRows(rows, [r, r + 1]).units, size, rules));
    if (reach >= SUM_LIMIT) return bound;
  }
  return reach;
}
