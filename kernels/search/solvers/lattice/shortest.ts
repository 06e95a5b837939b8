// Schnorr and Euchner's enumeration with linear pruning: a short vector of one block of a basis.
import { type Basis, DELTA } from "./basis.ts";

/** The steps of a node, and the most nodes to spend on one block. */
const NODE_STEPS = 25;
const MAX_NODES = 2 ** 22;
/** A large block is searched only up to this multiple of the square that the Gaussian heuristic expects. */
const GAUSSIAN_MARGIN = 1.25;
const LARGE_BLOCK = 30;
/** The bound on a node rises evenly with its depth, from this share of the bound on a whole vector. */
const PRUNING_SLACK = 0.12;

/**
 * The coefficients, over the rows from `first` up to `end`, of a vector that would be shorter in the
 * place of the first. Being pruned, the search may miss one.
 */
export function shorterIn(basis: Basis, first: number, end: number): Float64Array | undefined {
  const size = end - first, stride = size + 1, { lower } = basis;
  const [norms, bounds, x, step, turn, centres, above] = Array.from(
    { length: 7 },
    () => new Float64Array(stride),
  );
  // sums[k][j] is the centre of level k, as far as the levels from j on decide it. It is out of date
  // up to the level stale[k + 1].
  const mu = new Float64Array(size * stride), sums = new Float64Array(size * stride);
  const stale = new Int32Array(stride).map((_, k) => k);
  let logVolume = 0;
  for (let k = 0; k < size; k++) {
    const at = first + k;
    logVolume += Math.log(norms[k] = basis.normOf(at));
    for (let j = k + 1; j < size; j++) mu[k * stride + j] = lower[first + j][at] / lower[at][at];
  }
  const prune = (radius2: number): void =>
    bounds.forEach((_, k) => bounds[k] = radius2 * Math.min(1, (size - k) / size + PRUNING_SLACK));
  const expected = size / (2 * Math.PI * Math.E) *
    Math.exp((logVolume + Math.log(Math.PI * size)) / size);
  prune(Math.min(DELTA * norms[0], size < LARGE_BLOCK ? Infinity : GAUSSIAN_MARGIN * expected));

  let best: Float64Array | undefined, nodes = 0;
  x[0] = 1;
  for (let k = 0; nodes < MAX_NODES; nodes++) {
    const off = x[k] - centres[k], distance = above[k + 1] + off * off * norms[k];
    if (distance < bounds[k] && k > 0) {
      above[k] = distance;
      const row = (k - 1) * stride, from = stale[k];
      let centre = sums[row + from + 1];
      for (let j = from; j >= k; j--) sums[row + j] = centre -= x[j] * mu[row + j];
      stale[k] = k;
      if (from > stale[--k]) stale[k] = from;
      const nearest = Math.floor(centre + 0.5);
      centres[k] = centre, x[k] = nearest, step[k] = turn[k] = centre >= nearest ? 1 : -1;
      continue;
    }
    if (distance < bounds[k]) best = x.slice(0, size), prune(distance);
    if (++k === size) break;
    // Of a vector and its negative, only the one whose last coefficient is positive is visited.
    if (above[k + 1] === 0) x[k]++;
    else x[k] += step[k], turn[k] = -turn[k], step[k] = turn[k] - step[k];
  }
  basis.steps += NODE_STEPS * nodes + 4 * size * size + 3000;
  return best;
}
