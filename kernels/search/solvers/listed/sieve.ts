// A GPU's tables of partial sums keep only the low 32 bits of a sum, or the low 16, two rows to a word.
// Those bits decide a candidate where sums are small. Otherwise they reject nearly all non-matches.
import { least } from "../../../support/bigints.ts";
import { NARROW_TARGET, type Range } from "../../model/targets.ts";

export interface Sieve {
  /** Rows in a word. */
  pack: 1 | 2;
  /** Whether a candidate that passes must still be added up exactly. */
  verify: boolean;
  /** Whether a word's low half may carry into its high half, whose test must then be wider. */
  carries: boolean;
  /** For each target, its low end and its width, as the low 32 bits. */
  targets: Uint32Array;
}

/** The sieve for sums no larger in magnitude than `reach`. With `ragged`, some rows are too short. */
export function sieveOf(ranges: Range[], reach: bigint, ragged: boolean): Sieve {
  const small = reach < 2n ** 14n;
  const pack = small || ranges.every(({ low, high }) => high - low < NARROW_TARGET) ? 2 : 1;
  const exact = small || pack === 1 && reach < 2n ** 31n;
  const ends = ranges.flatMap(({ low, high }) => [low, least(high - low, 2n ** 32n - 1n)]);
  return {
    pack,
    verify: ragged || !exact,
    carries: pack === 2 && !small,
    targets: Uint32Array.from(ends, (end) => Number(BigInt.asUintN(32, end))),
  };
}
