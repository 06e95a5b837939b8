// A table of counts modulo a prime, as the coefficients of a polynomial in size and sum.

/** The polynomial `1 + sign * y^size * x^sum`. */
export type Factor = [size: number, sum: number, sign: number];

export interface TallyTask {
  sizes: number;
  sums: number;
  moduli: number[];
  factors: Factor[];
  /** The cells of the factors' product to return, for each modulus in turn. */
  cells: Uint32Array;
}

/** A table starts as the polynomial 1. */
export class CountTable {
  readonly cells: Uint32Array;
  readonly #addVectors?: (...args: number[]) => void;
  /** The cells of all higher sums are still zero, and are skipped. */
  #reached = 0;

  /** `module` is from cpu.wat.ts. */
  constructor(
    readonly sizes: number,
    readonly sums: number,
    readonly modulus: number,
    module?: WebAssembly.Module,
  ) {
    const length = sizes * sums;
    if (module) {
      const memory = new WebAssembly.Memory({ initial: Math.ceil(4 * length / 2 ** 16) });
      const { exports } = new WebAssembly.Instance(module, { table: { memory } });
      this.#addVectors = exports.add as () => void;
      this.cells = new Uint32Array(memory.buffer, 0, length);
    } else this.cells = new Uint32Array(length);
    this.cells[0] = 1;
  }

  /** Goes downward, so that each cell is read before it changes. */
  multiply([size, sum, sign]: Factor): void {
    this.#reached = Math.min(this.#reached + sum, this.sums - 1);
    for (let row = this.sizes - 1; row >= size; row--) this.#add(row, size, sum, sign, -1);
  }

  /** Undoes `multiply`. It goes upward, so that each cell is read after it has changed. */
  divide([size, sum, sign]: Factor): void {
    for (let row = size; row < this.sizes; row++) this.#add(row, size, sum, -sign, 1);
  }

  /**
   * Adds to each cell of a row `sign` times the cell that is `size` and `sum` before it. The scalar
   * loop takes what vectors cannot: the last few cells, and any that depend on a near neighbour.
   */
  #add(row: number, size: number, sum: number, sign: number, direction: 1 | -1): void {
    const { cells, sums, modulus } = this, back = size * sums + sum;
    let left = this.#reached + 1 - sum, at = row * sums + (direction > 0 ? sum : this.#reached);
    if (this.#addVectors && left >= 4 && (direction < 0 || back >= 4)) {
      const first = direction > 0 ? at : at - 3;
      this.#addVectors(4 * first, 4 * (first - back), left >> 2, 16 * direction, sign, modulus);
      at += direction * (left & ~3), left &= 3;
    }
    for (; left > 0; left--, at += direction) {
      const total = cells[at] + sign * cells[at - back];
      cells[at] = total < 0 ? total + modulus : total < modulus ? total : total - modulus;
    }
  }
}

export function tallyOnCpu(
  { sizes, sums, moduli, factors, cells, module }: TallyTask & { module?: WebAssembly.Module },
): { words: Uint32Array } {
  const words = new Uint32Array(moduli.length * cells.length);
  for (const [m, modulus] of moduli.entries()) {
    const table = new CountTable(sizes, sums, modulus, module);
    for (const factor of factors) table.multiply(factor);
    words.set(cells.map((cell) => table.cells[cell]), m * cells.length);
  }
  return { words };
}
