// Exponentials, logarithms, powers and hyperbolic functions, as text for library.ts.
import { onFloats } from "./float_parts.ts";
import { factorial, LN_2, LOG10_2, LOG2_E, pieces, polynomial } from "./series.ts";

export default {
  // (e^z - 1 - z) / z^2. Its weight is doubled, so that `pow` rounds to any exact result.
  expSeries: polynomial((k) => 1 / factorial(k + 2), [-0.35, 0.35], 0.7),
  // [p, n], where e^x is (1 + p) * 2^n.
  expParts: `(x) => {
    const [high, low] = ${pieces(LN_2, 2, [15, 40])}, n = nearest(x * Math.LOG2E);
    const r = settled(x - n * high) - n * low;
    return [r + r * r * expSeries(r), exponentOf(n)];
  }`,
  // e^x * 2^shift.
  shiftedExp: `(x, shift) => {
    const end = DOUBLE ? 750 : 110, [p, n] = expParts(clamped(x, -end, end));
    return keepingNaN(x, scaled(1 + p, n + shift));
  }`,
  exp: onFloats(`(x) => shiftedExp(x, 0)`),
  // Half of the power of two is finite wherever the result is.
  expm1: onFloats(`(x) => {
    const [p, n] = expParts(clamped(x, -50, DOUBLE ? 709.9 : 88.8));
    const half = DOUBLE ? scaled(1, n - 1) : twoTo(n - 1);
    return keepingZero(x, n === 0 ? p : 2 * (half * p + (half - 0.5)));
  }`),

  // (atanh(s) - s) / s^3, of s^2.
  atanhSeries: polynomial((k) => 1 / (2 * k + 3), [0, 0.03], 0.03),
  // log(1 + f), which is 2 atanh(s). The quotient's error is only in the lesser term.
  logNearOne: `(f) => {
    const s = f / (2 + f), z = s * s;
    return f - s * (f - 2 * z * atanhSeries(z));
  }`,
  // A logarithm's result, or what it is where x is not positive and finite.
  logOr:
    `(x, result) => x < 0 ? NaN : x === 0 ? -Infinity : x === Infinity ? x : keepingNaN(x, result)`,
  log: onFloats(`(x) => {
    const [m, e] = partsOf(x);
    return logOr(x, e * Math.LN2 + logNearOne(m - 1));
  }`),
  log2: onFloats(`(x) => {
    const [m, e] = partsOf(x);
    return logOr(x, e + logNearOne(m - 1) * Math.LOG2E);
  }`),
  log10: onFloats(`(x) => {
    const [m, e] = partsOf(x), [high, low] = ${pieces(LOG10_2, 2, [15, 40])};
    return logOr(x, e * high + settled(e * low + logNearOne(m - 1) * Math.LOG10E));
  }`),
  // Where 1 + x has lost bits that matter, the significand less 1 is made from x itself.
  log1p: onFloats(`(x) => {
    const [m, e] = partsOf(1 + x);
    const f = e === 0 ? x : e === 1 ? 0.5 * x - 0.5 : e === -1 ? 2 * x + 1 : m - 1;
    return keepingZero(x, logOr(1 + x, e * Math.LN2 + logNearOne(f)));
  }`),

  // (3 atanh(s) - 3 s - s^3) / s^5, of s^2. A power multiplies its error by up to 750.
  powSeries: polynomial((k) => 3 / (2 * k + 5), [0, 0.03], 0.5),
  // log2(x) as a head and a tail. It is 2 atanh(s) + 2 atanh(d), where s is so short that its cube
  // is exact, and d is so small that two terms give its atanh.
  longLog2: `(x) => {
    const [m, e] = partsOf(x), f = m - 1, s = head(f / (2 + f), DOUBLE ? 17 : 8), z = s * s;
    const high = head(f), missed = settled(settled(f - 2 * s) - s * high) - s * (f - high);
    const d = missed / (2 + f - s * f), small = d * (3 + d * d) + s * z * z * powSeries(z);
    const [a, b] = longSum(3 * s, s * z, small);
    const [c, rest] = ${pieces(LOG2_E * 2n / 3n, 2, [12, 24])};
    return longSum(float(e), a * c, a * rest + b * (c + rest));
  }`,
  // A head and a tail for the sum of a short number, an exact one and a small one.
  longSum: `(short, exact, small) => {
    const high = head(short + exact + small);
    return [high, settled(settled(short - high) + exact) + small];
  }`,
  // x^y for a positive and finite x. Its error before the last rounding is so small that a result
  // that a float can hold is exact.
  positivePower: `(x, exponent) => {
    const y = clamped(exponent, -(2 ** 100), 2 ** 100), [a, b] = longLog2(x), high = head(y);
    const large = high * a, small = (y - high) * a + y * b, end = DOUBLE ? 1100 : 160;
    const n = nearest(clamped(large + small, -end, end)), fraction = settled(large - n);
    const r = head(fraction + small), [c, d] = ${pieces(LN_2, 2, [12, 24])};
    const tail = r * d + (settled(fraction - r) + small) * Math.LN2, t = r * c + tail;
    const p = settled(r * c + settled(tail + t * t * expSeries(t)));
    return scaled(Math.abs(n) < end ? 1 + p : 1, exponentOf(n));
  }`,
  pow: onFloats(`(x, y) => {
    if (isConstant(y) && (y === 1 || y === 3 || y === 4)) return y === 1 ? x : x * x * (y === 3 ? x : x * x);
    const size = Math.abs(x), extreme = size === 0 || size === Infinity;
    const whole = Math.floor(y) === y, odd = whole && Math.floor(y * 0.5) < y * 0.5;
    const usual = positivePower(size, y), grows = size > 1 ? y > 0 : y < 0;
    const result = extreme ? (grows ? float(Infinity) : float(0)) : usual;
    const none = Number.isNaN(x) || Number.isNaN(y) || x < 0 && !extreme && !whole ||
      size === 1 && Math.abs(y) === Infinity;
    return y === 0 ? 1 : none ? NaN : odd ? signedAs(x, result) : result;
  }`),

  // (sinh(x) - x) / x^3, of x^2.
  sinhSeries: polynomial((k) => 1 / factorial(2 * k + 3), [0, 1], 1),
  sinh: onFloats(`(x) => {
    const size = Math.abs(x), half = shiftedExp(size, -1), z = x * x;
    const near = size + size * z * sinhSeries(z);
    return signedAs(x, size < 1 ? near : half - 0.25 / half);
  }`),
  cosh: onFloats(`(x) => {
    const half = shiftedExp(Math.abs(x), -1);
    return half + 0.25 / half;
  }`),
  tanh: onFloats(`(x) => {
    const size = Math.abs(x), [p, n] = expParts(size > 20 ? 40 : 2 * size), far = size > 0.55;
    const t = n === 0 ? p : twoTo(n) * p + (twoTo(n) - 1), q = (far ? 2 : t) / (t + 2);
    return keepingNaN(x, signedAs(x, far ? 1 - q : q));
  }`),
  // log(1 + near), or log(2 x) where the square of x is too large.
  areaOf: `(x, near) => log1p(x > 2 ** 60 ? x : near) + (x > 2 ** 60 ? Math.LN2 : float(0))`,
  asinh: onFloats(`(x) => {
    const size = Math.abs(x);
    return signedAs(x, areaOf(size, size + x * x / (1 + Math.sqrt(1 + x * x))));
  }`),
  acosh: onFloats(`(x) => {
    const t = settled(x - 1), result = areaOf(x, t + Math.sqrt(t * (x + 1)));
    return x < 1 ? NaN : result;
  }`),
  atanh: onFloats(`(x) => {
    const size = Math.abs(x), twice = 2 * size, q = twice / (1 - size);
    return signedAs(x, 0.5 * log1p(size < 0.5 ? twice + size * q : size > 1 ? NaN : q));
  }`),
} as Record<string, string>;
