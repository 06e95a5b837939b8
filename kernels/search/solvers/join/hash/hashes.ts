// Any number of equations hash to one: a fixed, irregular combination of them all. Taken modulo some
// number it is still linear, so the hash of a sum of items is the sum of their hashes.
import { waysOf } from "./layout.ts";
import { PRIME } from "./task.ts";

const MULTIPLIER = 0x9e3779b97f4a7c15n;
/** The number of random half sums that are compared, to see how often their hashes collide. */
const DRAWS = 2 ** 11;
const PRIME_TRIES = 32;

/** One number for a value of each equation. */
export function combined(values: bigint[]): bigint {
  return values.reduce((hash, value) => (hash + value) * MULTIPLIER, 0n);
}

export function modulo(value: bigint, modulus: number): number {
  return (Number(value % BigInt(modulus)) + modulus) % modulus;
}

/**
 * The residue and the fingerprint of every way to use some items, plus `base`, in the order of their
 * numbers: the first item is the lowest digit.
 */
export function listOf(
  hashes: bigint[],
  uses: Float64Array,
  items: number[],
  modulus: number,
  base: bigint = 0n,
): Uint32Array {
  const list = new Uint32Array(2 * waysOf(uses, items));
  list.set([modulo(base, modulus), modulo(base, PRIME)]);
  let end = 2;
  for (const item of items) {
    const [residue, fingerprint] = [modulo(hashes[item], modulus), modulo(hashes[item], PRIME)];
    const step = end;
    for (const last = end * (uses[item] + 1); end < last; end += 2) {
      list[end] = (list[end - step] + residue) % modulus;
      list[end + 1] = (list[end - step + 1] + fingerprint) % PRIME;
    }
  }
  return list;
}

/** About how many ways to use some items have the same hash as a random one, where that is many. */
export function collisionsOf(hashes: bigint[], uses: Float64Array, items: number[]): number {
  const sums = new Float64Array(DRAWS);
  let seed = 1;
  for (const item of items) {
    const fingerprint = modulo(hashes[item], PRIME), ways = uses[item] + 1;
    for (let k = 0; k < DRAWS; k++) {
      seed = Math.imul(seed, 0x2c9277b5) + 1 | 0;
      sums[k] += fingerprint * ((Math.imul(seed ^ seed >>> 15, 0x2545f491) >>> 16) * ways >>> 16);
    }
  }
  const sorted = new Uint32Array(DRAWS);
  for (let k = 0; k < DRAWS; k++) sorted[k] = sums[k] - PRIME * Math.floor(sums[k] / PRIME);
  sorted.sort();
  let pairs = 0;
  for (let k = 1, run = 0; k < DRAWS; k++) pairs += run = sorted[k] === sorted[k - 1] ? run + 1 : 0;
  // One or two equal pairs may be chance.
  return pairs > 2 ? waysOf(uses, items) * pairs / (DRAWS * DRAWS / 2) : 1;
}

/** A prime near `near` that spreads the hashes, which one that divides many of their differences would not. */
export function primeFor(hashes: bigint[], near: number): number {
  const different = [...new Set(hashes)];
  for (let n = Math.max(near, 3), tries = 0;; n++) {
    let divisor = 2;
    while (divisor * divisor <= n && n % divisor !== 0) divisor++;
    if (divisor * divisor <= n) continue;
    const residues = new Set(different.map((hash) => modulo(hash, n)));
    if (2 * residues.size >= Math.min(different.length, n) || ++tries === PRIME_TRIES) return n;
  }
}

/** The most hits that differ from any one only in items whose hashes are equal or zero. */
export function multiplicityOf(hashes: bigint[], uses: Float64Array): number {
  const groups = Map.groupBy(hashes.keys(), (k) => hashes[k]);
  return [...groups].reduce((product, [hash, items]) => {
    const ways = waysOf(uses, items);
    return product *
      (hash === 0n ? ways : items.length > 1 ? ways / Math.sqrt(2 * items.length + 1) : 1);
  }, 1);
}
