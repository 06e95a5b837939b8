// Counts as signed sums of a table's cells, and the batches that fill the table to read them.
import type { Batch, Capacity } from "../../../executor/batch.ts";
import { once } from "../../../support/once.ts";
import { cutSpan, sizeOf, type Span } from "../../../support/span.ts";
import { WordList } from "../../../support/words.ts";
import type { Finding } from "../../model/hits.ts";
import { BARRIER } from "../solver.ts";
import { type Factor, tallyOnCpu } from "./cpu.ts";
import { tableModule } from "./cpu.wat.ts";
import { isFree, type Layout } from "./layout.ts";
import { moduliFor, remainderTheorem } from "./residues.ts";

const gpuForm = once(() => import("./gpu.ts"));

/** Cells times factors in a batch of several moduli. */
const BATCH_CELLS = { hardware: 2 ** 35, software: 2 ** 25, cpu: 2 ** 25 };

/** The factors of `1 + z + ... + z^uses`, where `z` is a move in the table. */
function seriesOf({ sizes, sums }: Layout, size: number, sum: number, uses: number): Factor[] {
  const fits = (times: number): boolean => size * times < sizes && sum * times < sums;
  const factors: Factor[] = [];
  // (1 + z)(1 + z^2)(1 + z^4)... counts every number of uses once; a last factor cuts it off.
  const whole = Number.isInteger(Math.log2(uses + 1));
  for (let times = 1; fits(times) && (!whole || times <= uses); times *= 2) {
    factors.push([size * times, sum * times, 1]);
  }
  if (!whole && fits(uses + 1)) factors.push([size * (uses + 1), sum * (uses + 1), -1]);
  return factors;
}

/** The polynomial whose coefficients count a model's combinations. */
export class Product {
  /** The factors of each item. */
  readonly items: Factor[][];
  /** Whether each cell takes in all lower sums, so that a window is the difference of two cells. */
  readonly cumulative: boolean;
  readonly factors: Factor[];

  /** No count in it has more than `bits`. */
  constructor(readonly layout: Layout, readonly bits: number) {
    const { model: { uses }, climb, shifts, sums, windows } = layout;
    this.items = shifts.map((shift, k) =>
      isFree(layout, k) ? [] : seriesOf(layout, climb, shift, uses[k])
    );
    this.cumulative = windows.some(({ low, high }) => low < high);
    this.factors = [...this.items, this.cumulative ? seriesOf(layout, 0, 1, sums) : []].flat();
  }

  /** What the items that are in no factor multiply every count by. */
  freeWays(): bigint {
    const { layout, layout: { model: { uses } } } = this;
    return uses.reduce((ways, most, k) => isFree(layout, k) ? ways * BigInt(most + 1) : ways, 1n);
  }

  /** Tells `read` the cells, each with its sign, that count the sums from `low` to `high` in a row. */
  window(
    size: number,
    low: number,
    high: number,
    read: (cell: number, sign: number) => void,
  ): void {
    if (size < 0 || high < 0) return;
    read(size * this.layout.sums + high, 1);
    if (this.cumulative && low > 0) read(size * this.layout.sums + low - 1, -1);
  }
}

/** Some counts to be read from a product. Each is a signed sum of cells. */
export class Readings {
  readonly cells: WordList = new WordList();
  /** For each cell, twice the number of its count, and one more if it is subtracted. */
  readonly terms: WordList = new WordList();
  length = 0;

  constructor(readonly product: Product) {}

  /** Adds to count `number`, or takes from it, what a window holds. */
  add(number: number, sign: number, size: number, low: number, high: number): void {
    this.length = Math.max(this.length, number + 1);
    this.product.window(size, low, high, (cell, own) => {
      this.cells.push(cell), this.terms.push(2 * number + Number(own !== sign));
    });
  }

  /** Batches that fill the table, a few moduli each and within `bytes` together, and then the counts. */
  *batches(capacity: Capacity, bytes: number, weight: number): Generator<Batch<Finding>, bigint[]> {
    const { layout: { sizes, sums }, factors, bits } = this.product;
    const moduli = moduliFor(bits), cells = this.cells.finish(), terms = this.terms.words;
    const residues = moduli.map(() => new Float64Array(this.length));
    const batchOf = (span: Span): Batch<Finding> => {
      const task = { sizes, sums, factors, cells, moduli: moduli.slice(...span) };
      const take = (words: Uint32Array): Finding => {
        for (let m = span[0], at = 0; m < span[1]; m++) {
          for (let k = 0; k < cells.length; k++, at++) {
            const term = terms[k] & 1 ? -words[at] : words[at];
            residues[m][terms[k] >>> 1] = (residues[m][terms[k] >>> 1] + term) % moduli[m];
          }
        }
        return { count: 0n };
      };
      return {
        weight: weight * sizeOf(span) / moduli.length,
        onGpu: async (device, signal) => {
          const { tallyOnGpu } = await gpuForm();
          return take(await tallyOnGpu(device, task, signal));
        },
        onCpu: async (cpu) => {
          const module = await tableModule(sizes * sums, factors.length * moduli.length);
          return take((await cpu.run(tallyOnCpu, { ...task, module })).words);
        },
        split: () =>
          sizeOf(span) > 1 ? cutSpan(span, Math.ceil(sizeOf(span) / 2)).map(batchOf) : undefined,
      };
    };
    const words = sizes * sums + cells.length;
    const together = Math.min(
      BATCH_CELLS[capacity.engine] / (words * (factors.length + 1)),
      capacity.arrayBytes / (8 * words),
    );
    let held = 0;
    for (const span of cutSpan([0, cells.length && moduli.length], Math.floor(together) || 1)) {
      if ((held += 4 * words) > bytes) yield BARRIER, held = 4 * words;
      yield batchOf(span);
    }
    yield BARRIER;
    const numberOf = remainderTheorem(moduli), ways = this.product.freeWays();
    return Array.from({ length: this.length }, (_, k) => ways * numberOf((m) => residues[m][k]));
  }
}
