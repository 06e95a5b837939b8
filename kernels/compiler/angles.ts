// The trigonometric functions and their inverses, as text for library.ts.
import { onFloats } from "./float_parts.ts";
import { factorial, HALF_PI, pieces, polynomial, wordsOfTwoOverPi } from "./series.ts";

export default {
  // The words of the fraction of 2^(place - 32) * 2 / pi, highest first. They are selected, since a
  // GPU may copy a table for each thread.
  windowAt: `(place, length) => {
    const narrowed = (words, step) => {
      if (step < 1) return words;
      const kept = length + step;
      return narrowed(place & 32 * step ? words.slice(step, step + kept) : words.slice(0, kept), step / 2);
    };
    const words = DOUBLE ? narrowed(${wordsOfTwoOverPi(38)}, 16) : narrowed(${
    wordsOfTwoOverPi(11)
  }, 4);
    return words.slice(1).map((next, k) => (words[k] << place | next >>> 1 >>> ~place) >>> 0);
  }`,
  // Payne and Hanek's reduction: the significand times just those bits of 2 / pi that give neither
  // whole turns nor too little to matter.
  farQuarters: `(x) => {
    const [m, e] = partsOf(x), length = DOUBLE ? 6 : 3, bits = DOUBLE ? 53 : 24;
    const factor = windowAt(e - bits + 30, length), turn = factor.map(() => 0);
    const whole = m * 2 ** bits, high = float(Math.floor(whole * 2 ** -32));
    (DOUBLE ? [whole - high * 2 ** 32, high] : [whole]).forEach((digit, shift) => {
      let carry = 0n;
      for (let k = length - 1; k >= shift; k--) {
        const sum = BigInt(word(digit)) * BigInt(factor[k]) + BigInt(turn[k - shift]) + carry;
        turn[k - shift] = Number(sum & 0xffffffffn);
        carry = sum >> 32n;
      }
    });
    // Past half of a quarter, the complement is the distance to the next one.
    const flip = turn[0] << 2 >> 31;
    let rest = float(0);
    for (let k = length - 1; k > 0; k--) rest = (rest + float((turn[k] ^ flip) >>> 0)) * 2 ** -32;
    const top = (turn[0] ^ flip) & 2 ** 29 - 1, low = DOUBLE ? 0 : top & 31;
    const [a, b] = longSum(float(top - low), float(low), rest), [c, d] = ${
    pieces(HALF_PI, 2, [12, 24])
  };
    const r = (a * c + settled(a * d + b * (Math.PI / 2))) * 2 ** -30;
    return [x === Infinity ? NaN : flip ? -r : r, (turn[0] >>> 30) - flip & 3];
  }`,
  // [r, n], where |x| is r + n * pi / 2 and some whole turns, and r is within about pi / 4 of 0.
  quartersOf: `(x) => {
    const size = Math.abs(x);
    if (size > (DOUBLE ? 1e8 : 6400)) return farQuarters(size);
    const n = nearest(size * (2 / Math.PI));
    let r = size;
    for (const piece of ${pieces(HALF_PI, 4, [12, 27])}) r = settled(r - n * piece);
    return [r, word(n) & 3];
  }`,
  // (sin(r) - r) / r^3 and (cos(r) - 1 + r^2 / 2) / r^4, of r^2.
  sinSeries: polynomial((k) => (k % 2 ? 1 : -1) / factorial(2 * k + 3), [0, 0.62], 0.7),
  cosSeries: polynomial((k) => (k % 2 ? -1 : 1) / factorial(2 * k + 4), [0, 0.62], 0.55),
  // sin(r + n * pi / 2).
  sineAt: `(r, n) => {
    const z = r * r, sine = r + r * z * sinSeries(z), cosine = 1 + z * (z * cosSeries(z) - 0.5);
    const size = n & 1 ? cosine : sine;
    return n & 2 ? -size : size;
  }`,
  sin: onFloats(`(x) => keepingNaN(x, signedAs(x, sineAt(...quartersOf(x))))`),
  cos: onFloats(`(x) => {
    const [r, n] = quartersOf(x);
    return keepingNaN(x, sineAt(r, n + 1));
  }`),
  tan: onFloats(`(x) => {
    const [r, n] = quartersOf(x), sine = sineAt(r, 0), cosine = sineAt(r, 1);
    return keepingNaN(x, signedAs(x, (n & 1 ? -cosine : sine) / (n & 1 ? sine : cosine)));
  }`),

  // angle + n * pi / 4.
  plusEighths: `(angle, n) => {
    const [high, low] = ${pieces(HALF_PI / 2n, 2, [20, 48])};
    return n * high + settled(n * low + angle);
  }`,
  // (asin(s) - s) / s^3, of s^2.
  asinSeries: polynomial(
    (k) => factorial(2 * k + 2) / factorial(k + 1) ** 2 / 4 ** (k + 1) / (2 * k + 3),
    [0, 0.25],
    0.5,
  ),
  // asin(size) up to 1/2, and acos(size) from there on.
  nearerArc: `(size) => {
    const far = size > 0.5, z = far ? 0.5 - 0.5 * size : size * size, s = far ? Math.sqrt(z) : size;
    const arc = s + s * z * asinSeries(z);
    return size > 1 ? NaN : far ? 2 * arc : arc;
  }`,
  asin: onFloats(`(x) => {
    const size = Math.abs(x), arc = nearerArc(size);
    return signedAs(x, size > 0.5 ? plusEighths(-arc, 2) : arc);
  }`),
  acos: onFloats(`(x) => {
    const size = Math.abs(x), arc = signedAs(x, nearerArc(size));
    return size > 0.5 ? plusEighths(arc, x < 0 ? 4 : 0) : plusEighths(-arc, 2);
  }`),
  // (atan(t) - t) / t^3, of t^2.
  atanSeries: polynomial((k) => (k % 2 ? 1 : -1) / (2 * k + 3), [0, 0.25], 0.27),
  atan: `(x) => atan2(x, 1)`,
  // The angle is measured from the nearest axis or diagonal. Large arguments are scaled down, so that
  // their sum is finite and a GPU can divide by it.
  atan2: onFloats(`(y, x) => {
    const rise = Math.abs(y), run = Math.abs(x), steep = rise > run;
    let low = steep ? run : rise, high = steep ? rise : run;
    if (high > 2 ** 100) low *= 0.125, high *= 0.125;
    const diagonal = 2 * low > high || low === Infinity;
    const t = low === high ? 0 : (diagonal ? low - high : low) / (diagonal ? low + high : high);
    let angle = t + t * (t * t) * atanSeries(t * t), n = diagonal ? 1 : 0;
    if (steep) angle = -angle, n = 2 - n;
    if (hasSign(x)) angle = -angle, n = 4 - n;
    return keepingNaN(x, keepingNaN(y, signedAs(y, plusEighths(angle, n))));
  }`),
} as Record<string, string>;
