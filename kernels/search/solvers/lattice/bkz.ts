// Progressive BKZ from a shuffled basis, for some counted work. A tour shortens each row in turn within
// the block that starts there, and the blocks grow from tour to tour.
import { Basis } from "./basis.ts";
import { shorterIn } from "./shortest.ts";
import { type Tree, treeOf } from "./tree.ts";

/** The blocks of the first tours. After those, they grow by 2 if a tour is short or changes nothing. */
const FIRST_BLOCKS = [10, 16, 20, 24, 26];
const MAX_BLOCK = 60;
/** A tour is short if it takes less than this share of all the work. */
const TOUR_SHARE = 1 / 32;

/** A coset, as plain data for a worker, with how to reduce it. */
export interface Reduction {
  rows: Float64Array;
  columns: number;
  radius2: number;
  seed: number;
  steps: number;
}

/** A reduced basis, and its search tree. */
export interface Reduced extends Tree {
  rows: Float64Array;
}

/** Makes the vector with some coefficients the row `first`, by Euclid's algorithm on neighbouring rows. */
function insert(basis: Basis, first: number, x: Float64Array): void {
  for (let k = x.length - 1; k > 0; k--) {
    while (x[k] !== 0) {
      const times = Math.round(x[k - 1] / x[k]), rest = x[k - 1] - times * x[k];
      if (times !== 0) basis.subtract(first + k, first + k - 1, -times);
      basis.swap(first + k);
      x[k - 1] = x[k], x[k] = rest;
    }
  }
}

/** LLL on a block, whose rows are then made short against all before it, or they would grow past 2^53. */
function lll(basis: Basis, first: number = 0, end: number = basis.rank): void {
  for (const _ of basis.lll(first, end));
  for (let k = first; k < end && first > 0; k++) basis.sizeReduce(k);
}

/** Goes through the basis once, unless its steps pass `steps`. Says whether it has changed any row. */
function tour(basis: Basis, block: number, steps: number): boolean {
  let changed = false;
  for (let at = 0; at + 1 < basis.rank && basis.steps < steps; at++) {
    const end = Math.min(at + block, basis.rank);
    lll(basis, at, end);
    const shorter = shorterIn(basis, at, end);
    if (shorter) insert(basis, at, shorter), basis.sizeReduce(at), changed = true;
  }
  return lll(basis), changed;
}

export function reduceOnCpu({ rows, columns, radius2, seed, steps }: Reduction): Reduced {
  const basis = new Basis(rows.slice(), columns), { rank } = basis;
  const random = (): number => {
    const word = seed = seed + 0x9e3779b9 | 0, mixed = Math.imul(word ^ word >>> 16, 0x21f0aaad);
    return (Math.imul(mixed ^ mixed >>> 15, 0x735a2d97) >>> 0) / 2 ** 32;
  };
  for (let k = 1; k < rank; k++) {
    for (let j = k, place = Math.floor(random() * (k + 1)); j > place; j--) basis.swap(j);
  }
  basis.orthogonalize();
  lll(basis);
  for (let count = 1, block = FIRST_BLOCKS[0]; basis.steps < steps; count++) {
    const before = basis.steps, changed = tour(basis, block, steps);
    if (!changed && block >= Math.min(rank, MAX_BLOCK)) break;
    const grows = block < MAX_BLOCK && (!changed || basis.steps - before < TOUR_SHARE * steps);
    block = FIRST_BLOCKS[count] ?? block + (grows ? 2 : 0);
  }
  basis.settle();
  return { ...treeOf(basis, radius2, random), rows: basis.flat() };
}
