// Library functions that take floats apart and put them together, and those that need nothing more.
// Only the bits of an f32 can be read, so an f64 is first scaled into that range.

/**
 * A function that users call. Its text sees plain floats, which have no run-time checks, and its
 * result comes from integers if all its arguments do.
 */
export function onFloats(text: string): string {
  return `(...given) => derived((${text})(...given.map((x) => float(x))), ...given)`;
}

export default {
  // `Math.min` and `Math.max` cost more, since they test for NaN.
  clamped: `(x, low, high) => x < low ? low : x > high ? high : x`,
  nearest: `(x) => float(Math.floor(x + 0.5))`,
  // A whole float of a size below 2048, as an integer.
  exponentOf: `(x) => (word(x + 2048) & 4095) - 2048`,
  hasSign: `(x) => bitsOf(x) >= 2 ** 31`,
  signedAs: `(x, size) => hasSign(x) ? -size : size`,
  // A GPU may lose a NaN in a comparison, and the sign of a zero in a sum.
  keepingNaN: `(x, result) => Number.isNaN(x) ? x : result`,
  keepingZero: `(x, result) => x === 0 ? x : keepingNaN(x, result)`,

  // An x below 2^100. The test keeps a GPU's compiler from reordering the sums before and after it.
  settled: `(x) => x > 2 ** 100 ? Infinity : x`,
  // A number in the range of f32, rounded to so many bits. By default a product of two is exact.
  head: `(x, bits = DOUBLE ? 24 : 12) => {
    const unit = 1 << 24 - bits;
    return fromBits(bitsOf(x) + (unit >> 1) & -unit);
  }`,
  // 2^n, for an integer from -126 to 127.
  twoTo: `(n) => fromBits(n + 127 << 23)`,
  // x * 2^n, for an integer of a size up to 252, or 1134 for f64.
  scaled: `(x, n) => {
    if (!DOUBLE) return x * twoTo(n >> 1) * twoTo(n - (n >> 1));
    const sixteenth = Math.max(-63, Math.min(n >> 4, 63));
    return x * twoTo(n - 16 * sixteenth) * (((twoTo(sixteenth) ** 2) ** 2) ** 2) ** 2;
  }`,
  // [m, e], where a positive x is m * 2^e, and m is from sqrt(1/2) to sqrt(2).
  partsOf: `(x) => {
    let e = 0;
    for (const n of DOUBLE ? [720, 240] : [64]) {
      const large = x > 2 ** (n / 2), small = x < 2 ** (-n / 2);
      x *= large ? float(2 ** -n) : small ? float(2 ** n) : float(1);
      e += large ? n : small ? -n : 0;
    }
    const rest = (bitsOf(x) + (bitsOf(1) - bitsOf(Math.SQRT1_2)) >>> 23 & 255) - 127;
    return [x * twoTo(-rest), e + rest];
  }`,

  // Long division of the significands. Each digit is so short that its products are exact.
  remainder: onFloats(`(x, y) => {
    const size = Math.abs(x), divisor = Math.abs(y), most = DOUBLE ? 22 : 10;
    if (isConstant(y) && divisor === 1) {
      return size < Infinity ? signedAs(x, size - float(Math.floor(size))) : NaN;
    }
    const [a, top] = partsOf(size), [b, bottom] = partsOf(divisor);
    const high = head(b), low = b - high, inverse = 1 / b;
    let rest = a, gap = Math.max(top - bottom, 0);
    const step = () => {
      const moved = rest * twoTo(Math.min(gap, most)), digit = nearest(moved * inverse);
      rest = settled(moved - digit * high) - digit * low;
      gap = Math.max(gap - most, 0);
    };
    step();
    if (gap > 0) do step(); while (gap > 0);
    const result = signedAs(x, scaled(rest < 0 ? rest + b : rest, bottom));
    return Number.isNaN(x) || Number.isNaN(y) || size === Infinity ? NaN : size < divisor ? x : result;
  }`),

  // The estimate is rounded to a third of the bits, so that it is the root itself of any cube.
  cbrt: onFloats(`(x) => {
    const size = Math.abs(x), [m, e] = partsOf(size), third = (e + 1200) * 21846 >> 16;
    const cube = m * twoTo(e + 1200 - 3 * third);
    let root = 0.7 + cube * (0.33 - cube * 0.025);
    for (let k = 0; k < (DOUBLE ? 2 : 1); k++) {
      const own = root * root * root;
      root *= (own + 2 * cube) / (2 * own + cube);
    }
    root = head(root, DOUBLE ? 18 : 8);
    const own = root * root * root, d = (cube - own) / own;
    root += root * d * (1 / 3 + d * (-1 / 9 + d * (5 / 81)));
    return size === Infinity ? x : keepingZero(x, signedAs(x, scaled(root, third - 400)));
  }`),

  hypot: onFloats(`(...all) => {
    const unit = DOUBLE ? 80 : 10;
    let large = false, small = true, infinite = false, sum = 0;
    for (const x of all) {
      large ||= Math.abs(x) > 2 ** (5 * unit);
      small &&= Math.abs(x) < 2 ** (-5 * unit);
      infinite ||= Math.abs(x) === Infinity;
    }
    const factor = (sign) =>
      large ? float(2 ** (-7 * unit * sign)) : small ? float(2 ** (9 * unit * sign)) : float(1);
    for (const x of all) sum += (x * factor(1)) ** 2;
    return infinite ? Infinity : Math.sqrt(sum) * factor(-1);
  }`),
} as Record<string, string>;
