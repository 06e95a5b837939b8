// The whole solutions of some equations, as a coset of their integer kernel. Uses are counted from the
// middle of their bounds, and scaled so that the bounds make about a cube. Every match then lies in
// the ball around that cube.
import type { Steps } from "../../../support/steps.ts";
import { most } from "../../../support/bigints.ts";
import { abs } from "../../model/decimal.ts";
import { multiple, type Side } from "../../model/model.ts";
import { Basis, dot } from "./basis.ts";

/** An equation enters so many bits at a time, which keeps all of LLL within doubles. */
const BITS_A_ROUND = 12;

export class Cube {
  readonly scales: Float64Array;
  /** The squared distance of its corners from its middle, with room for rounding. */
  readonly radius2: number;

  constructor(readonly uses: Float64Array) {
    const widest = Math.max(...uses);
    this.scales = uses.map((each) => Math.round(widest / each));
    this.radius2 = 1.001 * uses.reduce((sum, each, k) => sum + (each * this.scales[k] / 2) ** 2, 0);
  }

  /** The uses at a point; or with `middle` 0, the change in them along a vector. */
  usesAt(point: Float64Array, middle: number = 0.5): Float64Array {
    return this.uses.map((each, k) => (point[k] + middle * each * this.scales[k]) / this.scales[k]);
  }
}

/** `value / 2 ** shift`, for a value of any size. */
function scaled(value: bigint, shift: number): number {
  const dropped = Math.max(0, shift - 64);
  return Number(value >> BigInt(dropped)) * 2 ** (dropped - shift);
}

/**
 * Narrows a coset to the points that meet an equation, and says whether any may be left in the ball.
 * A last coordinate holds how far each row misses the equation, at a weight that rises in each round.
 * LLL moves the rows that miss it to the end, where they become too long to be of use.
 */
function* impose(basis: Basis, { weights, low }: Side, cube: Cube): Steps<boolean> {
  const { rows, width } = basis,
    sumOf = (uses: Float64Array): bigint =>
      uses.reduce((sum, times, k) => sum + multiple(weights[k], times), 0n);
  for (;;) {
    for (const row of rows) row[width - 1] = 0;
    const vectors = rows.slice(0, -1), misses = vectors.map((row) => sumOf(cube.usesAt(row, 0)));
    const worst = most(0n, ...misses.map(abs)), left = sumOf(cube.usesAt(rows.at(-1)!)) - low;
    if (worst === 0n) return left === 0n;
    const longest = Math.max(cube.radius2, ...vectors.map((row) => dot(row, row)));
    const shift = worst.toString(2).length - Math.ceil(Math.log2(longest) / 2) - BITS_A_ROUND;
    [...misses, left].forEach((miss, k) => rows[k][width - 1] = scaled(miss, shift));
    basis.orthogonalize();
    yield* basis.lll();
    basis.settle();
    // Only one multiple of so long a vector can reach the ball, and the offset has taken it.
    while (basis.rank > 0 && basis.normOf(basis.rank - 1) > 4 * cube.radius2) basis.dropLast();
    if (!(basis.normOf(basis.rank) <= cube.radius2)) return false;
    yield;
  }
}

/** The coset of some equations, unless it seems to have no point in the cube's ball. */
export function* cosetOf(equations: Side[], cube: Cube): Steps<Basis | undefined> {
  const { uses, scales } = cube, width = uses.length + 1, flat = new Float64Array(width * width);
  scales.forEach((scale, k) => {
    flat[k * width + k] = scale;
    flat[uses.length * width + k] = -uses[k] * scale / 2;
  });
  const basis = new Basis(flat, width);
  for (const equation of equations) if (!(yield* impose(basis, equation, cube))) return undefined;
  return basis;
}
