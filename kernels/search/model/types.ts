import type { Summary } from "../../executor/summary.ts";
import type { Placement, RunOptions } from "../../executor/options.ts";
import type { Ragged } from "../../primitives/ragged.ts";
import type { AcrossRows } from "./across_rows.ts";
import type { Amount } from "./decimal.ts";
import type { ExactRows } from "./exact_rows.ts";

/** One list of numbers: an array of amounts, or any typed array. */
export type List = ArrayLike<Amount>;

/** Independent lists of any lengths. A `Ragged` gives its `value` column. */
export type Rows = readonly List[] | Ragged | ExactRows;

/** A sum to find, or an inclusive range of sums. A missing side is open. */
export type Target = Amount | { min?: Amount; max?: Amount };

/** A further condition on a match: its weighted sum, repeats counted, must meet a target. */
export interface Constraint {
  /** One for each item. They are exact, whatever `decimals` is. */
  weights: List | ExactRows;
  /** `tolerance` and `ppm` do not widen it. */
  target: Target;
  /** What errors call it. */
  name?: string;
}

/** Best first: the fewest items, the least distance from the target, or by a weight for each item. */
export type Rank = "size" | "error" | { maximize: List | ExactRows } | {
  minimize: List | ExactRows;
};

/** What to search for. Give `values` or `rows`, and `target`, `targets` or `constraints`. */
export interface Query {
  /** One list of items. */
  values?: List | ExactRows;
  /** Many lists, each searched on its own; an async iterable gives them a piece at a time. */
  rows?: Rows | AcrossRows | AsyncIterable<Rows>;
  /** The sum to find. */
  target?: Target;
  /** Several targets. A combination is reported once for each target that it meets. */
  targets?: ArrayLike<Target>;
  /** A name for each of `targets`. */
  targetLabels?: readonly string[];
  /** A key for each item and each of `targets`. A target is sought among the items with its key. */
  by?: { items: readonly string[]; targets: readonly string[] };
  /** Widens each target by this much on both sides. */
  tolerance?: Amount;
  /** Widens each target by this many millionths of itself, on top of `tolerance`. */
  ppm?: Amount;
  /** Further conditions, all of which a match must meet. */
  constraints?: readonly Constraint[];
  /** Gives the best matches first, each with a `score`. With a limit, they are the best there are. */
  rank?: Rank;
  /** The index lists to try. Without it, every combination within the size bounds is tried. */
  combinations?: readonly ArrayLike<number>[];
  /** The fewest items in a match, repeats counted. The empty set never matches. */
  minSize?: number;
  /** The most items in a match, repeats counted. */
  maxSize?: number;
  /** How often an item must be used: one number for all, or one for each. Default 0. */
  minUses?: number | ArrayLike<number>;
  /** How often an item may be used: one number for all, or one for each. Default 1. */
  maxUses?: number | ArrayLike<number>;
  /** Treats equal values as interchangeable. By default each position is its own item. */
  distinct?: boolean;
  /** A name for each item. */
  labels?: readonly string[];
  /** Rounds the values and the targets to this many places, halves away from zero. */
  decimals?: number;
}

/** Where and how a search runs. */
export interface SearchOptions extends RunOptions, Placement {
  /** Where nothing meets a target, gives the combinations nearest to it, ties included. */
  closest?: boolean;
  /** The most matches for each row and target. */
  limitEach?: number;
  /** Gives so many different matches, drawn uniformly from all. */
  sample?: number;
  /** Decides the sample. Default 0. */
  seed?: number;
  /** Uses only this algorithm. A query that it cannot run is refused. */
  algorithm?: Algorithm;
  /** Runs a query that would be refused as too slow. */
  force?: boolean;
}

/**
 * `listed` enumerates, `join` meets in the middle, `tally` is dynamic programming over sums,
 * `knapsack` is that over an expanding core, `branch` is depth-first branch and bound, and `lattice`
 * is basis reduction with a beam search.
 */
export type Algorithm = "listed" | "join" | "tally" | "knapsack" | "branch" | "lattice";

/** One combination that meets a target. Numbers are exact decimal strings. */
export interface Match {
  /** The row, where the query has `rows`. */
  row?: number;
  /** The position in `targets`, where the query has them. */
  target?: number;
  /** The target's name, where the query has `targetLabels`. */
  targetLabel?: string;
  /** The position in `combinations`, where the query has them. */
  combination?: number;
  /** The positions of the items, ascending. An item that is used twice appears twice. */
  indices: number[];
  /** The values at `indices`. */
  values: string[];
  /** The labels at `indices`, where the query has `labels`. */
  labels?: string[];
  /** The total of `values`. */
  sum: string;
  /**
   * With `closest`: the sum less the nearest sum that meets the target. Otherwise, with `rank` and a
   * `tolerance` or `ppm`: the same for the target before it was widened.
   */
  difference?: string;
  /** In that second case, the difference in millionths of the target, to three places. */
  ppm?: string;
  /** With `rank`: the size, the error, or the weighted sum. */
  score?: string;
}

/** What {@link countSumsBy} tells the matches apart by. */
export type CountKey = "row" | "target" | "item";

/** Matches held as packed columns, and decoded when they are asked for. */
export interface Matches extends Iterable<Match> {
  /** The number of matches here. */
  readonly length: number;
  /** The match at `index`; a negative one counts from the end. */
  at(index: number): Match | undefined;
  /**
   * The values of every match, zero-padded to `width`, in one array: an `Int32Array` or a
   * `BigInt64Array` where the query's values are whole, else a `Float64Array`.
   */
  records(width: number): Int32Array | BigInt64Array | Float64Array;
  /**
   * The matches as columns of one length, which Apache Arrow's `tableFromArrays` takes: an entry for
   * each match or, with `per: "item"`, for each item of each match. Amounts are exact decimal strings.
   * With `amounts: "f64"` they are doubles, and one that would not read back throws a `LimitError`.
   */
  columns<P extends "match" | "item" = "match", A extends "text" | "f64" = "text">(
    options?: { per?: P; amounts?: A },
  ): MatchColumns<A extends "f64" ? Float64Array : string[]>[P];
}

/** The columns of {@link Matches}, with amounts as `A`. The optional ones are as in a {@link Match}. */
export type MatchColumns<A> = {
  /** An entry for each match. A missing `ppm` is null, or NaN among doubles. */
  match: {
    row?: Uint32Array;
    target?: Uint32Array;
    targetLabel?: string[];
    combination?: Uint32Array;
    size: Uint32Array;
    indices: number[][];
    sum: A;
    difference?: A;
    ppm?: A extends string[] ? (string | null)[] : A;
    score?: A;
  };
  /** An entry for each use of an item; `match` is the position of its match. */
  item: { match: Uint32Array; index: Uint32Array; value: A; label?: string[] };
};

/** The answer of `findSums`. */
export interface Found extends Matches, Summary {}

/** The batches of `streamSums`, to be iterated once. The summary is final when they end. */
export interface SumStream extends AsyncIterable<Matches>, Summary {}

/** What a search would do. */
export interface Explanation {
  /** The algorithm that the planner picked. */
  algorithm: Algorithm;
  /** Estimated steps, each about a nanosecond of one CPU core. */
  work: number;
  /** Estimated milliseconds on the engine that would run it, taking a GPU for a fast one. */
  ms: number;
  /**
   * Present where the time cannot be foreseen: the milliseconds of the worst case. `work` and `ms`
   * are then the likely figures, or where there are none, those of the worst case too.
   */
  worstMs?: number;
  /** Estimated peak of working memory, tables included, in bytes. */
  bytes: number;
  /** The same in a sentence or two. */
  summary: string;
  /** Why the query would be refused without `force`, if it would. */
  refusal?: string;
}
