import type { Range } from "../../model/targets.ts";

/** Ranges by their low ends, as doubles that are wider by `slack`, for finding those near a sum. */
export class SortedRanges {
  readonly exact: Range[];
  /** They end with Infinity, which stops a loop over them. */
  readonly lows: Float64Array;
  readonly highs: Float64Array;
  /** The highest end of all. */
  readonly top: number;
  /** The highest end of each range and those before it. */
  readonly #reaches: Float64Array;

  constructor(ranges: Range[], slack: number) {
    this.exact = ranges.toSorted((a, b) => a.low < b.low ? -1 : Number(a.low > b.low));
    this.lows = new Float64Array(ranges.length + 1).fill(Infinity);
    this.highs = new Float64Array(ranges.length);
    this.#reaches = new Float64Array(ranges.length);
    let top = -Infinity;
    this.exact.forEach(({ low, high }, t) => {
      this.lows[t] = Number(low) - slack;
      this.#reaches[t] = top = Math.max(top, this.highs[t] = Number(high) + slack);
    });
    this.top = top;
  }

  /** The first range that does not end below `sum`. */
  firstReaching(sum: number): number {
    const reaches = this.#reaches;
    let low = 0;
    for (let high = reaches.length; low < high;) {
      const middle = low + high >>> 1;
      if (reaches[middle] < sum) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
