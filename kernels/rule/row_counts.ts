// The collector of `countByRow`.
import type { Finding } from "./wanted.ts";

export class RowCounts {
  #counts = new Float64Array(0);
  #rows = 0;

  /** Gives each of so many rows a count. */
  cover(rows: number): void {
    this.#rows = rows;
    if (rows <= this.#counts.length) return;
    const longer = new Float64Array(Math.max(rows, 2 * this.#counts.length));
    longer.set(this.#counts);
    this.#counts = longer;
  }

  add({ first, step, each }: NonNullable<Finding["counts"]>): void {
    for (let line = 0; line < each.length; line++) this.#counts[first + line * step] += each[line];
  }

  all(): BigUint64Array {
    const words = new Uint32Array(2 * this.#rows);
    for (let row = 0; row < this.#rows; row++) {
      words[2 * row] = this.#counts[row], words[2 * row + 1] = this.#counts[row] / 2 ** 32;
    }
    return new BigUint64Array(words.buffer);
  }
}
