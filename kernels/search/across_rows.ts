import type { ExactRows } from "./exact_rows.ts";

/**
 * Rows given sideways: row `r` of the search is element `r` of each of many equally long arrays.
 * The arrays are read piece by piece, perhaps more than once, so they need not fit in memory.
 */
export class AcrossRows {
  /**
   * There are `arrays` arrays of `length` elements. `read(first, end)` gives the arrays from
   * `first` up to `end`, one to a row, at no more than `places` decimal places.
   */
  constructor(
    readonly arrays: number,
    readonly length: number,
    readonly places: number,
    readonly read: (first: number, end: number) => ExactRows | Promise<ExactRows>,
  ) {}
}
