// The enumeration tree of a coset, in the form that both engines' beams take.
//
// Level t chooses the coefficient of the t-th basis vector from the end. A node is a record of bytes: its
// squared distance from the origin so far and the best real coefficient for the next level, its centre, as
// two f32; then a signed byte for each level above it. Its children are the four whole numbers around
// the centre. Distances are in bins of a histogram, by which each level is cut to the beam's width.
import type { Basis } from "./basis.ts";

export const BINS = 1024;
/** A child goes in the bin of its distance plus up to this, by its parent's last bits, to part ties. */
export const DITHER = 4;
export const HEAD_BYTES = 8;
/** The most nodes of the last level. */
export const MAX_LEAVES = 2 ** 10;
/** Centres move by up to this at random, so that nodes of equal distance differ in their last bits. */
const NOISE = 2 ** -12;

/** Each array has an entry for every level, and zeros for one more. */
export interface Tree {
  /** The distance that is added by missing the centre by 1. */
  norms: Float32Array;
  /** A centre is its level's entry here, plus a row of `weights` times the bytes of the record. */
  centres: Float32Array;
  weights: Float32Array;
  /** The weight of the level just above, which is left out of that row. */
  lastWeights: Float32Array;
}

export interface Beam {
  /** The number of nodes at each level. */
  counts: Uint32Array;
  /** The records of the last level, in no fixed order. */
  leaves: Int8Array;
}

/** The size of a record that has so many levels: a whole number of vectors. */
export function recordBytes(levels: number): number {
  return 16 * Math.ceil((HEAD_BYTES + levels) / 16);
}

/** The tree of the points within a ball. The basis must have been settled. */
export function treeOf(basis: Basis, radius2: number, random: () => number): Tree {
  const { rank, lower } = basis, stride = recordBytes(rank);
  const [norms, centres, lastWeights] = [0, 0, 0].map(() => new Float32Array(rank + 1));
  const weights = new Float32Array((rank + 1) * stride);
  const scale = (BINS - 2 * DITHER) / Math.max(radius2 - basis.normOf(rank), radius2 / BINS);
  for (let level = 0, k = rank - 1; k >= 0; level++, k--) {
    const weightOf = (row: number): number => -lower[row][k] / lower[k][k];
    norms[level] = scale * basis.normOf(k);
    centres[level] = weightOf(rank) + NOISE * random();
    if (level > 0) lastWeights[level] = weightOf(k + 1);
    for (let above = 0; above + 1 < level; above++) {
      weights[level * stride + HEAD_BYTES + above] = weightOf(rank - 1 - above);
    }
  }
  return { norms, centres, weights, lastWeights };
}

/** The point of a leaf, among the `rows` of the tree's basis. */
export function pointOf(leaf: Int8Array, rows: Float64Array, width: number): Float64Array {
  const rank = rows.length / width - 1, point = rows.slice(rank * width);
  for (let level = 0; level < rank; level++) {
    const times = leaf[HEAD_BYTES + level], start = (rank - 1 - level) * width;
    for (let k = 0; k < width && times !== 0; k++) point[k] += times * rows[start + k];
  }
  return point;
}
