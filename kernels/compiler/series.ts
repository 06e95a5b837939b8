// The constants and the polynomials of the elementary functions, as text for library.ts. All are
// derived here from series.

/** The bits after the point of the constants below. The largest f64 angle needs 1,184 of 2 / pi. */
const POINT = 1280n;
const ONE = 1n << POINT;

/** atan(1 / n) if `sign` is -1, and atanh(1 / n) if it is 1. */
function arcOfInverse(n: bigint, sign: bigint): bigint {
  let sum = 0n;
  for (let power = ONE / n, k = 1n; power !== 0n; power /= sign * n * n, k += 2n) sum += power / k;
  return sum;
}

export const HALF_PI = 8n * arcOfInverse(5n, -1n) - 2n * arcOfInverse(239n, -1n);
export const LN_2 = 2n * arcOfInverse(3n, 1n);
export const LOG2_E = ONE * ONE / LN_2;
export const LOG10_2 = ONE * LN_2 / (3n * LN_2 + 2n * arcOfInverse(9n, 1n));

/** The first words of 2 / pi, starting with the zero before its point. */
export function wordsOfTwoOverPi(length: number): string {
  const all = ONE * ONE / HALF_PI;
  return `[${Array.from({ length }, (_, k) => BigInt.asUintN(32, all >> POINT - BigInt(32 * k)))}]`;
}

/**
 * An array of floats whose sum is a constant. All but the last have so few bits, for f32 and for
 * f64, that their products with other short numbers are exact.
 */
export function pieces(constant: bigint, count: number, bits: [number, number]): string {
  const [single, double] = bits.map((kept) => {
    let rest = constant;
    return Array.from({ length: count }, (_, k) => {
      const length = (rest < 0n ? -rest : rest).toString(2).length;
      const dropped = BigInt(length - (k + 1 < count ? kept : 53));
      const piece = (rest >> dropped - 1n) + 1n >> 1n;
      rest -= piece << dropped;
      return Number(piece) * 2 ** Number(dropped - POINT);
    });
  });
  return `(DOUBLE ? [${double}] : [${single}])`;
}

export function factorial(n: number): number {
  return n > 1 ? n * factorial(n - 1) : 1;
}

const TAYLOR_TERMS = 32;

/** The coefficients of Chebyshev's polynomials, moved to an interval. */
function chebyshevOn([low, high]: [number, number]): number[][] {
  const [offset, slope] = [(low + high) / (low - high), 2 / (high - low)];
  const all = [[1], [offset, slope]];
  while (all.length < TAYLOR_TERMS) {
    const [before, last] = all.slice(-2);
    all.push(
      [...last, 0].map((c, k) => 2 * (offset * c + slope * (last[k - 1] ?? 0)) - (before[k] ?? 0)),
    );
  }
  return all;
}

/**
 * The function with a power series, on an interval. Chebyshev's economization removes terms while
 * the error, times the greatest `weight` that the value has in a result, stays below 1/4 ULP.
 */
export function polynomial(
  coefficient: (k: number) => number,
  interval: [number, number],
  weight: number,
): string {
  const chebyshev = chebyshevOn(interval);
  const [single, double] = [24, 53].map((bits) => {
    let terms = Array.from({ length: TAYLOR_TERMS }, (_, k) => coefficient(k));
    for (let error = 0;;) {
      const last = terms.length - 1, multiple = terms[last] / chebyshev[last][last];
      error += Math.abs(multiple) * weight;
      if (error > 2 ** -(bits + 2)) {
        return terms.map(String).reduceRight((p, c) => `${c} + z * (${p})`);
      }
      terms = terms.slice(0, last).map((c, k) => c - multiple * chebyshev[last][k]);
    }
  });
  return `(z) => DOUBLE ? ${double} : ${single}`;
}
