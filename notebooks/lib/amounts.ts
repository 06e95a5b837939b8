import { z } from "zod";
import { type Amount, formatDecimal, toDecimal } from "../../kernels/search/model/decimal.ts";
import { check, refuseOptions } from "../../kernels/support/check.ts";
import { padDecimal } from "../../kernels/support/display.ts";

/**
 * An amount with at least so many decimal places, as money is written. It is never rounded.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { formatAmount } from "@sumsift/core/notebook";
 *
 * assert.equal(formatAmount("-12.5", 2), "-12.50");
 * ```
 */
export function formatAmount(amount: Amount, places: number, ...extra: []): string {
  refuseOptions("formatAmount", extra);
  const exact = toDecimal(amount);
  const least = check(z.int().min(0).max(100), places, "places");
  return padDecimal(formatDecimal(exact.units, exact.places), least);
}
