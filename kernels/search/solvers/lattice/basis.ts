// A coset of a lattice: an offset, plus whole multiples of some basis vectors. The vectors are held
// exactly in doubles. Their triangular form follows each change by Givens rotations, and is worked out
// afresh now and then, since LLL cycles once its rounding errors have grown.

/** Lovász's condition: neighbours are swapped if that shortens the first to this share of its square. */
export const DELTA = 0.99;

/** Subtracts `times` the first `length` numbers of `from`. */
function subtract(into: Float64Array, from: Float64Array, times: number, length: number): void {
  let k = 0;
  for (; k + 3 < length; k += 4) {
    into[k] -= times * from[k], into[k + 1] -= times * from[k + 1];
    into[k + 2] -= times * from[k + 2], into[k + 3] -= times * from[k + 3];
  }
  for (; k < length; k++) into[k] -= times * from[k];
}

export function dot(a: Float64Array, b: Float64Array): number {
  let even = 0, odd = 0, k = 0;
  for (; k + 1 < a.length; k += 2) even += a[k] * b[k], odd += a[k + 1] * b[k + 1];
  return even + odd + (k < a.length ? a[k] * b[k] : 0);
}

export class Basis {
  /** The work so far, in steps of about a nanosecond. */
  steps = 0;
  /** The basis vectors, and last the offset. */
  readonly rows: Float64Array[];
  /** The same in the Gram-Schmidt directions. That of the offset holds only after `settle`. */
  readonly lower: Float64Array[];
  #swaps = 0;

  /** `flat` has the rows one after another, and is changed in place. */
  constructor(flat: Float64Array, readonly width: number) {
    const length = flat.length / width;
    this.rows = Array.from({ length }, (_, k) => flat.subarray(k * width, (k + 1) * width));
    this.lower = this.rows.map(() => new Float64Array(length));
    this.orthogonalize();
  }

  get rank(): number {
    return this.rows.length - 1;
  }

  flat(): Float64Array {
    const flat = new Float64Array(this.rows.length * this.width);
    return this.rows.forEach((row, k) => flat.set(row, k * this.width)), flat;
  }

  /** The squared length of the part of row `k` that is orthogonal to those before it. */
  normOf(k: number): number {
    return this.lower[k][k] ** 2;
  }

  /** Modified Gram-Schmidt. */
  orthogonalize(): void {
    const { rows, lower, width } = this, units = rows.map((row) => row.slice());
    units.forEach((unit, k) => {
      for (let j = 0; j < k; j++) {
        subtract(unit, units[j], lower[k][j] = dot(unit, units[j]), width);
      }
      const length = lower[k][k] = Math.sqrt(dot(unit, unit));
      for (let at = 0; at < width; at++) unit[at] /= length;
    });
    this.#swaps = 0;
    this.steps += rows.length ** 2 * width;
  }

  /** Subtracts a multiple of row `j` from the later row `k`. */
  subtract(k: number, j: number, times: number): void {
    subtract(this.rows[k], this.rows[j], times, this.width);
    subtract(this.lower[k], this.lower[j], times, j + 1);
    this.steps += this.width + j;
  }

  /** Swaps row `k` with the one before it. */
  swap(k: number): void {
    const { rows, lower, rank } = this, row = rows[k], low = lower[k];
    rows[k] = rows[k - 1], rows[k - 1] = row, lower[k] = lower[k - 1], lower[k - 1] = low;
    const length = Math.sqrt(low[k - 1] ** 2 + low[k] ** 2);
    const cosine = low[k - 1] / length, sine = low[k] / length;
    for (let i = k; i < rank; i++) {
      const each = lower[i], x = each[k - 1], y = each[k];
      each[k - 1] = cosine * x + sine * y, each[k] = sine * x - cosine * y;
    }
    low[k - 1] = length, low[k] = 0;
    this.#swaps++;
    this.steps += 20 + 3 * (rank - k);
  }

  /** Makes row `k` as short as the rows from `first` up to it allow. */
  sizeReduce(k: number, first: number = 0): void {
    const { lower } = this, row = lower[k];
    for (let j = k - 1; j >= first; j--) {
      const length = lower[j][j];
      if (Math.abs(row[j]) > 0.501 * length) this.subtract(k, j, Math.round(row[j] / length));
    }
    this.steps += 3 * (k - first);
  }

  /** LLL on the rows from `first` up to `end`. It pauses whenever it has orthogonalized them afresh. */
  *lll(first: number = 0, end: number = this.rank): Generator<void> {
    for (let k = first + 1; (k = this.#reduceFrom(k, first, end)) < end;) {
      yield this.orthogonalize();
    }
  }

  #reduceFrom(k: number, first: number, end: number): number {
    const { lower } = this, most = this.rank ** 2;
    while (k < end && this.#swaps <= most) {
      this.sizeReduce(k, k - 1);
      if (lower[k][k] ** 2 + lower[k][k - 1] ** 2 < DELTA * lower[k - 1][k - 1] ** 2) {
        this.swap(k);
        k = Math.max(k - 1, first + 1);
      } else this.sizeReduce(k++, first);
    }
    return k;
  }

  /** Size-reduces every row. That moves the offset to Babai's point, near the origin. */
  settle(): void {
    for (let k = 1; k < this.rank; k++) this.sizeReduce(k);
    this.orthogonalize();
    this.sizeReduce(this.rank);
  }

  /** Leaves the last basis vector out. */
  dropLast(): void {
    const { rows, lower, rank } = this, offset = lower[rank];
    offset[rank - 1] = Math.hypot(offset[rank - 1], offset[rank]);
    rows.splice(rank - 1, 1), lower.splice(rank - 1, 1);
  }
}
