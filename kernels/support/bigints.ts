export function least(...all: bigint[]): bigint {
  return all.reduce((a, b) => b < a ? b : a);
}

export function most(...all: bigint[]): bigint {
  return all.reduce((a, b) => b > a ? b : a);
}

/** The number of ways to choose `k` of `n`. */
export function binomial(n: number, k: number): bigint {
  let ways = BigInt(k <= n);
  for (let j = 0; j < Math.min(k, n - k); j++) ways = ways * BigInt(n - j) / BigInt(j + 1);
  return ways;
}
