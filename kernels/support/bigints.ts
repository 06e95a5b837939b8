export function least(...all: bigint[]): bigint {
  return all.reduce((a, b) => b < a ? b : a);
}

export function most(...all: bigint[]): bigint {
  return all.reduce((a, b) => b > a ? b : a);
}
