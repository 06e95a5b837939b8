// Counts as signed sums of a table's cells, and the batches that fill the table to read them.
import type { Batch } from "../../../executor/batch.ts";
import type { Executor } from "../../../executor/executor.ts";
import { once } from "../../../support/once.ts";
import { cutSpan, sizeOf, type Span } from "../../../support/span.ts";
import { WordList } from "../../../support/words.ts";
import { COSTS, KERNELS } from "../costs.ts";
import { type Factor, tallyOnCpu } from "./cpu.ts";
import { tableModule } from "./cpu.wat.ts";
import { isFree, type Layout } from "./layout.ts";
import { moduliFor, remainderTheorem } from "./residues.ts";

const gpuForm = once(() => import("./gpu.ts"));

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

/** About how many factors the product of a layout has. */
export function factorsIn({ model: { uses }, sums, windows }: Layout): number {
  const series = uses.reduce((all, most) => all + (most > 1 ? Math.log2(most + 1) + 1 : 1), 0);
  return series + (windows.some(({ low, high }) => low < high) ? Math.log2(sums) : 0);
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

  /** Fills the table for each modulus, and gives the counts. Tables held at once keep within `bytes`. */
  async read(executor: Executor, bytes: number, weight: number): Promise<bigint[]> {
    const { layout: { sizes, sums }, factors, bits } = this.product;
    const { engine, arrayBytes, pace } = executor.engine.capacity;
    const moduli = moduliFor(bits), cells = this.cells.finish(), terms = this.terms.words;
    const batchOf = (span: Span): Batch<[Span, Uint32Array]> => {
      const task = { sizes, sums, factors, cells, moduli: moduli.slice(...span) };
      return {
        weight: weight * sizeOf(span) / moduli.length,
        onGpu: async (device) => [span, await (await gpuForm()).tallyOnGpu(device, task, pace)],
        onCpu: async (cpu) => {
          const module = await tableModule(sizes * sums, factors.length * moduli.length);
          return [span, (await cpu.run(tallyOnCpu, { ...task, module })).words];
        },
        split: () =>
          sizeOf(span) > 1 ? cutSpan(span, Math.ceil(sizeOf(span) / 2)).map(batchOf) : undefined,
      };
    };
    const words = sizes * sums + cells.length;
    const perBatch = Math.floor(Math.min(
      pace.fixedSteps(KERNELS.tally) / (COSTS.cell * words * (factors.length + 1)),
      arrayBytes / (8 * words),
    )) || 1;
    // A worker holds one table at a time, and a GPU runs one batch at a time.
    const atOnce = engine === "cpu"
      ? perBatch * Math.max(1, Math.floor(bytes / (4 * words)))
      : moduli.length;
    const residues = moduli.map(() => new Float64Array(this.length));
    for (const group of cutSpan([0, cells.length && moduli.length], atOnce)) {
      for await (const [span, read] of executor.run(cutSpan(group, perBatch).map(batchOf))) {
        for (let m = span[0], at = 0; m < span[1]; m++) {
          for (let k = 0; k < cells.length; k++, at++) {
            const term = terms[k] & 1 ? -read[at] : read[at];
            residues[m][terms[k] >>> 1] = (residues[m][terms[k] >>> 1] + term) % moduli[m];
          }
        }
      }
    }
    const numberOf = remainderTheorem(moduli), ways = this.product.freeWays();
    return Array.from({ length: this.length }, (_, k) => ways * numberOf((m) => residues[m][k]));
  }
}
