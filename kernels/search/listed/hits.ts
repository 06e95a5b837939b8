import { OutOfMemoryError } from "../../runtime/errors.ts";
import { AcrossRows } from "../across_rows.ts";
import { type Hit, type Hits, sizeOf, type Span } from "../batch.ts";
import type { Problem } from "../problem.ts";
import type { Range } from "../targets.ts";
import { countUpTo } from "../words.ts";
import { eachBlock } from "./chunks.ts";
import type { Combinations } from "./combinations.ts";
import { idAt, type PackedIds } from "./ids.ts";

/** The most values to fetch for the matches of one batch of partners. */
const FETCHED_VALUES = 2 ** 24;

/** What a listed search tries. */
export interface Listing {
  problem: Problem;
  ranges: Range[];
  combinations: Combinations;
}

/** The part of it in one batch. */
export interface Box {
  rows: Span;
  targets: Span;
  combinations: Span;
}

/** Listed matches, in order. Candidate `(row * targets + target) * stride + combination` of a box. */
export class ListedHits implements Hits {
  readonly problem: Problem;
  readonly length: number;
  /** For partners, which are not in memory: the values of each match. */
  #fetched?: { starts: Uint32Array; units: Int32Array | BigInt64Array };

  constructor(
    private readonly listing: Listing,
    private readonly box: Box,
    private readonly stride: number,
    private readonly ids: PackedIds,
  ) {
    this.problem = listing.problem;
    this.length = ids.lows.length;
  }

  get bytes(): number {
    return this.ids.lows.byteLength + this.ids.starts.byteLength +
      (this.#fetched?.units.byteLength ?? 0);
  }

  placeOf(index: number): [row: number, target: number, combination: number] {
    const { box, stride } = this;
    const id = idAt(this.ids, index);
    const [line, targets] = [Math.floor(id / stride), sizeOf(box.targets)];
    return [
      box.rows[0] + Math.floor(line / targets),
      box.targets[0] + line % targets,
      box.combinations[0] + id % stride,
    ];
  }

  at(index: number): Hit {
    const { ranges, combinations: all, problem: { rows } } = this.listing;
    const [row, t, c] = this.placeOf(index);
    const hit: Hit = {
      row,
      target: ranges[t].id,
      combination: all.ids?.[c] ?? c,
      indices: [],
      units: [],
    };
    for (let at = all.offsets[c], k = 0; at < all.offsets[c + 1]; at++, k++) {
      hit.indices.push(all.indices[at]);
      hit.units.push(
        rows instanceof AcrossRows
          ? this.#fetched!.units[this.#fetched!.starts[index] + k]
          : rows.units[rows.offsets[row] + all.indices[at]],
      );
    }
    return hit;
  }

  /** Reads the arrays of partners again, for the values of the matches. */
  async fetch(rows: AcrossRows, signal?: AbortSignal): Promise<void> {
    const all = this.listing.combinations;
    const starts = new Uint32Array(Math.min(this.length, FETCHED_VALUES) + 1);
    const places = Array.from(starts.subarray(1), (_, index) => {
      const place = this.placeOf(index);
      starts[index + 1] = starts[index] + all.at(place[2]).length;
      if (starts[index + 1] < FETCHED_VALUES) return place;
      throw new OutOfMemoryError("The values of a batch's matches do not fit in memory.");
    });
    let units: Int32Array | BigInt64Array = new Int32Array(starts[this.length]);
    for await (const [first, end, { units: read }] of eachBlock(rows, all)) {
      signal?.throwIfAborted();
      if (read instanceof BigInt64Array && units instanceof Int32Array) {
        units = BigInt64Array.from(units, BigInt);
      }
      const convert = units instanceof Int32Array ? Number : BigInt;
      places.forEach(([row, , c], index) => {
        const list = all.at(c);
        for (let k = countUpTo(list, first - 1); k < list.length && list[k] < end; k++) {
          units[starts[index] + k] = convert(read[(list[k] - first) * rows.length + row]);
        }
      });
    }
    this.#fetched = { starts, units };
  }
}
