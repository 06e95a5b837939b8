import { InputError, LimitError } from "../../support/errors.ts";
import { beneathNoise } from "../../support/floats.ts";
import { joined, option, say } from "../../support/message.ts";
import { quote } from "../../support/text.ts";

/** An exact number: a bigint, a decimal string, or a JS number: a whole one, or else its shortest decimal. */
export type Amount = number | bigint | string;

/** The number `units / 10 ** places`, with `places` at least 0. */
export interface Decimal {
  units: bigint;
  places: number;
}

/** The most digits, and the largest exponent, that one number may be written with. */
export const MAX_DIGITS = 1250;

const NUMBER = /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;

/** Reads an amount exactly. Zeros that end a fraction do not count as places. */
export function toDecimal(amount: unknown): Decimal {
  if (typeof amount === "bigint") return { units: amount, places: 0 };
  if (Number.isInteger(amount)) return { units: BigInt(amount as number), places: 0 };
  const text = String(amount).trim();
  const parts = typeof amount === "object" ? null : NUMBER.exec(text);
  if (!parts || !(parts[2] || parts[3])) {
    throw new InputError(`${quote(text)} is not a number. Write it like 1234.5, -7 or 1.5e3.`);
  }
  const [, sign, whole, fraction = "", exponent = "0"] = parts;
  if (whole.length + fraction.length > MAX_DIGITS || Math.abs(Number(exponent)) > MAX_DIGITS) {
    throw new LimitError(
      `${quote(text)} is too long: a number may have ${MAX_DIGITS} digits and an exponent within ` +
        `±${MAX_DIGITS}. Round it, or use another unit.`,
    );
  }
  let units = BigInt(sign + whole + fraction);
  let places = fraction.length - Number(exponent);
  for (; places > 0 && units % 10n === 0n; places--) units /= 10n;
  return places < 0 ? { units: units * tenTo(-places), places: 0 } : { units, places };
}

/**
 * An amount, unless it is a JS number with the noise of float arithmetic in its last digits. That is
 * refused; or if the query has `decimals`, the noise is dropped.
 */
export function withoutNoise<T>(amount: T, decimals: number = Infinity): T | number {
  const meant = typeof amount === "number" ? beneathNoise(amount) : undefined;
  if (meant === undefined || decimals < Infinity) return meant ?? amount;
  throw new LimitError(
    joined(
      `${amount} looks like ${meant} with the noise of float arithmetic, `,
      "which an exact search would not pass over. ",
      say`Round it with ${option("decimals")}, or give it as a string if every digit counts.`,
    ),
  );
}

const powersOfTen: bigint[] = [];

export function tenTo(power: number): bigint {
  return powersOfTen[power] ??= 10n ** BigInt(power);
}

export function abs(value: bigint): bigint {
  return value < 0n ? -value : value;
}

/** For sorting in ascending order. */
export function ascending(a: number | bigint, b: number | bigint): number {
  return a < b ? -1 : Number(a > b);
}

/** The units of `decimal` at `places`, rounded down, up, or to the nearest with halves outward. */
export function rescale(decimal: Decimal, places: number, mode: "down" | "up" | "nearest"): bigint {
  const { units } = decimal;
  if (places === decimal.places) return units;
  if (places > decimal.places) return units * tenTo(places - decimal.places);
  const step = tenTo(decimal.places - places);
  const [toward0, rest] = [units / step, units % step];
  if (mode === "down") return rest < 0n ? toward0 - 1n : toward0;
  if (mode === "up") return rest > 0n ? toward0 + 1n : toward0;
  return toward0 + 2n * rest / step;
}

/** `a + sign * b`, exactly. */
export function addDecimals(a: Decimal, b: Decimal, sign: 1n | -1n = 1n): Decimal {
  const places = Math.max(a.places, b.places);
  return { units: rescale(a, places, "down") + sign * rescale(b, places, "down"), places };
}

/** The shortest plain decimal text of `units / 10 ** places`. */
export function formatDecimal(units: bigint | number, places: number): string {
  if (places === 0) return String(units);
  const digits = String(units < 0 ? -units : units).padStart(places + 1, "0");
  const fraction = digits.slice(-places).replace(/0+$/, "");
  return `${units < 0 ? "-" : ""}${digits.slice(0, -places)}${fraction && "."}${fraction}`;
}
