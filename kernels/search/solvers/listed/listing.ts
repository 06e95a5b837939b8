import type { Span } from "../../../support/span.ts";
import type { Combinations } from "../../model/combinations.ts";
import type { Problem } from "../../model/problem.ts";
import type { Range } from "../../model/targets.ts";

/** What a listed search tries. */
export interface Listing {
  problem: Problem;
  ranges: Range[];
  combinations: Combinations;
}

/** The part of a listing that one batch tries. */
export interface Tile {
  rows: Span;
  targets: Span;
  combinations: Span;
}
