// The numbers that floats stand for.

/** The shortest decimal, as a double, that `round` turns into `value`. */
function shortest(value: number, round: (x: number) => number): number {
  for (let digits = 1; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (round(short) === value) return short;
  }
  return value;
}

/** A 32-bit float as a double whose decimal form is the shortest for that float. A whole one is kept. */
export function shortestFloat32(value: number): number {
  return Number.isInteger(value) ? value : shortest(value, Math.fround);
}

/** An item of a list. That of a `Float32Array` or a `Float16Array` is as from {@link shortestFloat32}. */
export function itemOf<T>(list: ArrayLike<T>, index: number): T | number {
  const item = list[index];
  if (list instanceof Float32Array) return shortestFloat32(item as number);
  const isHalf = list instanceof Float16Array && !Number.isInteger(item);
  return isHalf ? shortest(item as number, Math.f16round) : item;
}

/** The value of the lowest bit that is set in a double other than zero. */
function lowestBitOf(value: number): number {
  let bit = 2 ** Math.floor(Math.log2(Math.abs(value)));
  while (value % bit !== 0) bit /= 2;
  return bit;
}

/** The short decimal that a double plainly is, but for the rounding errors of float arithmetic. */
export function beneathNoise(value: number): number | undefined {
  // Most amounts are seen to have at most 12 digits without being written out.
  if (Math.abs(value) < 1e6 && Math.round(value * 1e6) / 1e6 === value) return undefined;
  const [mantissa, exponent] = Math.abs(value).toExponential().split("e");
  const digits = mantissa.replace(".", ""), whole = Math.max(0, Number(exponent) + 1);
  if (digits.length < 13 || Number.isInteger(value)) return undefined;
  // Errors add up in a long sum, and grow in a difference, but they leave a run of zeros or nines.
  const run = (digits.length < 15 ? /0{9}|9{9}/ : /0{6}|9{6}/).exec(digits.slice(whole));
  if (run) return Number(value.toPrecision(whole + run.index + 5));
  // A double holds any 15 digits, so only a longer number cannot have been written that way.
  if (digits.length < 16) return undefined;
  // A 32-bit float that was copied into a double.
  const single = Number(value.toPrecision(6));
  if (Math.fround(single) === value) return single;
  // An error is a few of the number's own last bits or, after a difference, of its operands'.
  for (const bit of [Number.EPSILON * Math.abs(value), lowestBitOf(value)]) {
    const places = Math.floor(-Math.log10(1e4 * bit));
    const short = places >= 0 && places <= 15 ? Number(value.toFixed(places)) + 0 : NaN;
    if (Math.abs(value - short) <= 2 * bit && (short !== 0 || bit < 1e-13)) return short;
  }
}
