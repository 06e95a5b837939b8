// The candidates of a rule with `choose`. They are numbered row by row, and within a row in the
// lexicographic order of their picks, so a tile is a span of those numbers and may start anywhere.
import type { Arguments } from "../runtime/launch.ts";
import type { Device } from "../runtime/storage.ts";
import { binomial } from "../support/bigints.ts";
import { lastWhere } from "../support/bisect.ts";
import { LimitError } from "../support/errors.ts";
import { sizeOf, type Span } from "../support/span.ts";
import type { Lay } from "./shaders.ts";
import type { Enumeration } from "./task.ts";
import type { Cutter, Tile } from "./tile.ts";

/** The subsets of some rows, which all have the same number of `items` or each have their own. */
export class Subsets {
  readonly total: number;
  /** The most items in a row. */
  readonly longest: number = 0;
  readonly #starts?: Float64Array;
  readonly #each: number = 0;

  constructor(
    readonly choose: number,
    readonly rows: number,
    private readonly items: number | Uint32Array,
  ) {
    if (typeof items === "number") {
      [this.#each, this.longest] = [Number(binomial(items, choose)), items];
    } else {
      const starts = this.#starts = new Float64Array(rows + 1), counts: number[] = [];
      for (let row = 0; row < rows; row++) {
        starts[row + 1] = starts[row] +
          (counts[items[row]] ??= Number(binomial(items[row], choose)));
        this.longest = Math.max(this.longest, items[row]);
      }
    }
    this.total = rows && this.startOf(rows);
    if (this.total < 2 ** 53) return;
    throw new LimitError(
      "The rows have 2^53 subsets or more, which no machine could try. Use fewer items, or choose fewer.",
    );
  }

  itemsOf(row: number): number {
    return typeof this.items === "number" ? this.items : this.items[row];
  }

  /** The number of the first candidate of a row, or of the end. */
  startOf(row: number): number {
    return this.#starts
      ? this.#starts[Math.min(row, this.rows)]
      : Math.min(row, this.rows) * this.#each;
  }

  rowOf(candidate: number): number {
    return lastWhere(this.rows, (row) => this.startOf(row) <= candidate);
  }

  /** The picks of a candidate, found as subsets.wgsl.ts finds them. */
  picksOf(candidate: number): Uint32Array {
    const { choose } = this, row = this.rowOf(candidate), items = this.itemsOf(row);
    let rank = this.startOf(row + 1) - 1 - candidate;
    return Uint32Array.from({ length: choose }, (_, d) => {
      const far = lastWhere(items, (at) => Number(binomial(at, choose - d)) <= rank);
      rank -= Number(binomial(far, choose - d));
      return items - 1 - far;
    });
  }
}

/** The table of subsets.wgsl.ts, by Pascal's rule. An entry past 2^53 need only stay above every rank. */
function binomialsOf(longest: number, choose: number): Uint32Array {
  const table = new Uint32Array(2 * (choose - 1) * (longest + 1)),
    counts = new Float64Array(choose + 1);
  counts[0] = 1;
  for (let at = 0; at < table.length;) {
    for (let size = 2; size <= choose; size++) {
      table[at++] = counts[size], table[at++] = counts[size] / 2 ** 32;
    }
    for (let size = choose; size > 0; size--) {
      counts[size] = Math.min(counts[size] + counts[size - 1], 2 ** 60);
    }
  }
  return table;
}

export class SubsetTile implements Tile {
  readonly lines: Span;
  readonly size: number;
  readonly padded: number;

  constructor(private readonly subsets: Subsets, readonly axis: Span) {
    this.lines = [subsets.rowOf(axis[0]), subsets.rowOf(axis[1] - 1) + 1];
    this.size = this.padded = sizeOf(axis);
  }

  part(span: Span): Tile {
    return new SubsetTile(this.subsets, span);
  }

  *cut(cutter: Cutter, lines: number): Generator<Tile> {
    const { subsets } = this;
    for (let [start, end] of cutter(this.axis, 1, 0)) {
      while (start < end) {
        yield this.part([
          start,
          start = Math.min(end, subsets.startOf(subsets.rowOf(start) + lines)),
        ]);
      }
    }
  }

  /** Where a line's candidates start among the tile's. */
  #startOf(line: number): number {
    const { subsets, axis: [start, end], lines: [first] } = this;
    return Math.min(Math.max(subsets.startOf(first + line), start), end) - start;
  }

  onGpu(device: Device, held: DisposableStack): { lay: Lay; args: Arguments } {
    const { subsets, subsets: { choose }, lines, axis } = this,
      table = new Uint32Array(2 * sizeOf(lines));
    let longest = 0;
    for (let line = 0; line < sizeOf(lines); line++) {
      table[2 * line] = this.#startOf(line);
      longest = Math.max(longest, table[2 * line + 1] = subsets.itemsOf(lines[0] + line));
    }
    // They share one array, since a GPU may bind as few as eight.
    const binomials = binomialsOf(longest, choose),
      both = new Uint32Array(table.length + binomials.length);
    both.set(table), both.set(binomials, table.length);
    const args = {
      sumsift_lines: held.use(device.upload(both)),
      candidates: this.size,
      skipped: BigInt(axis[0] - subsets.startOf(lines[0])),
    };
    return { lay: { BITS: 32, CHOOSE: choose }, args };
  }

  onCpu(): Enumeration {
    const { subsets, lines, axis } = this,
      [ends, counts] = [0, 1].map(() => new Uint32Array(sizeOf(lines)));
    for (let line = 0; line < ends.length; line++) {
      ends[line] = subsets.itemsOf(lines[0] + line);
      counts[line] = this.#startOf(line + 1) - this.#startOf(line);
    }
    const next = Uint32Array.from({ length: subsets.choose }, (_, d) => d);
    return {
      lines: ends.length,
      across: false,
      first: subsets.picksOf(axis[0]),
      next,
      ends,
      counts,
    };
  }
}
