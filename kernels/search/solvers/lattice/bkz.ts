// Progressive BKZ, a slice of counted work at a time. A tour shortens each row in turn within the
// block that starts there, and the blocks grow as long as tours stay short beside the work so far.
import { Basis } from "./basis.ts";
import { shorterIn } from "./shortest.ts";
import { type Tree, treeOf } from "./tree.ts";

const FIRST_BLOCK = 10;
const MAX_BLOCK = 60;
/** The blocks grow after a tour that took less than this share of all the work on its basis. */
const TOUR_SHARE = 1 / 6;

/** A basis that is being reduced, as plain data for a worker. */
export interface Reduction {
  rows: Float64Array;
  width: number;
  radius2: number;
  /** The state of its random numbers; and whether it is to be shuffled before it goes on. */
  random: number;
  shuffle: boolean;
  block: number;
  /** The next row of the tour, and whether the tour has changed any. */
  at: number;
  changed: boolean;
  /** The steps of all its slices, and those before this tour. */
  steps: number;
  tourStart: number;
}

export function reductionOf(basis: Basis, radius2: number, random: number): Reduction {
  const tour = { block: FIRST_BLOCK, at: 0, changed: false, steps: 0, tourStart: 0 };
  return { rows: basis.flat(), width: basis.width, radius2, random, shuffle: true, ...tour };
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

function lll(basis: Basis, first?: number, end?: number): void {
  for (const _ of basis.lll(first, end));
}

/** Goes on for about so many `more` steps, and gives the search tree of the basis that it has reached. */
export function reduceOnCpu({ more, ...state }: Reduction & { more: number }): Reduction & Tree {
  const basis = new Basis(state.rows.slice(), state.width), { rank } = basis;
  const random = (): number => {
    const word = state.random = state.random + 0x9e3779b9 | 0;
    const mixed = Math.imul(word ^ word >>> 16, 0x21f0aaad);
    return (Math.imul(mixed ^ mixed >>> 15, 0x735a2d97) >>> 0) / 2 ** 32;
  };
  if (state.shuffle) {
    for (let k = 1; k < rank; k++) {
      for (let j = k, place = Math.floor(random() * (k + 1)); j > place; j--) basis.swap(j);
    }
    lll(basis);
    Object.assign(state, { shuffle: false, block: FIRST_BLOCK, at: 0, changed: false });
  }
  for (const start = basis.steps; basis.steps < start + more && !state.shuffle;) {
    const { at, block } = state, end = Math.min(at + block, rank);
    if (at + 1 < rank) {
      lll(basis, at, end);
      const shorter = shorterIn(basis, at, end);
      if (shorter) insert(basis, at, shorter), state.changed = true;
      basis.sizeReduce(state.at++);
      continue;
    }
    lll(basis);
    const steps = state.steps + basis.steps, widest = Math.min(rank, MAX_BLOCK);
    const grows = !state.changed || block < 3 * FIRST_BLOCK ||
      steps - state.tourStart < TOUR_SHARE * steps;
    Object.assign(state, {
      shuffle: !state.changed && block >= widest,
      block: Math.min(block + (grows ? 2 : 0), widest),
      at: 0,
      changed: false,
      tourStart: steps,
    });
  }
  lll(basis);
  basis.settle();
  const tree = treeOf(basis, state.radius2, random);
  return { ...state, ...tree, rows: basis.flat(), steps: state.steps + basis.steps };
}
