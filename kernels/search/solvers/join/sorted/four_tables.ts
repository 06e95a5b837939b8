// A sorted join: four tables, and the ranges that the sum of one entry from each must meet.
import type { Steps } from "../../../../support/steps.ts";
import { least, most } from "../../../../support/bigints.ts";
import { extentOf, type Knapsack, type Model, totalOf } from "../../../model/model.ts";
import { clampRanges, type Range } from "../../../model/targets.ts";
import { type Goal, openRanges } from "../../solver.ts";
import { type Entries, entriesOf, type Table, tableOf, type TableSpec } from "./table.ts";

/** Every batch walks the tables, so it takes at least this many pairs for each of their entries. */
export const LEAST_PAIRS = 32;

export interface Tables {
  tables: Table[];
  /** The least sum in each; keys count from there. */
  bases: bigint[];
  /** The greatest sum of four keys, were sizes not folded in. */
  span: bigint;
  /** The greatest size of four entries. */
  maxSize: number;
  /** Whether each item adds `span + 1` to a key, so that a range picks out one size. */
  folded: boolean;
}

export interface Join {
  model: Model;
  goal: Goal;
  tables: Table[];
  /** On the sum of four keys. */
  ranges: Range[];
  /** The sizes that match, if meeting a range is not enough to make four entries a match. */
  filter?: { minSize: number; maxSize: number };
  /** Whether matches are densest among the middle sums of the first two keys, not the least. */
  centred: boolean;
  /** No match has a greater sum of its first two keys. */
  maxLeft: bigint;
  /** The same join, for the ranges that are open by now; undefined if none is. */
  narrowed(): Join | undefined;
}

/** One way to cover a model with joins. */
export interface Strategy {
  /** The entries of its tables in all, and the most that are held at once. */
  entries: number;
  heldEntries: number;
  /** The steps of joining, for the limit and for all the matches. */
  work: number;
  wholeWork: number;
  /** The most pairs in one join. */
  pairs: number;
  starts: number;
  method: string;
  /** Each join with its share of the work. It gives nothing if it can have no match. */
  joins(): Iterable<{ share: number; build: Steps<Join | undefined> }>;
}

/** Builds the tables, folding sizes into the keys if asked and if they fit. Undefined if one is empty. */
export function* tablesOf(
  knapsack: Knapsack,
  specs: TableSpec[],
  fold: boolean,
): Steps<Tables | undefined> {
  const entries = new Map<TableSpec, Entries>();
  for (const spec of new Set(specs)) {
    const found = yield* entriesOf(knapsack, spec);
    if (!found) return undefined;
    entries.set(spec, found);
  }
  const four = specs.map((spec) => entries.get(spec)!);
  const span = four.reduce((span, { min, max }) => span + max - min, 0n);
  const maxSize = totalOf(four.map(({ maxSize }) => maxSize));
  const folded = fold && (span + 1n) * BigInt(maxSize + 1) <= 2n ** 64n;
  const sorted = new Map<TableSpec, Table>();
  for (const [spec, found] of entries) {
    sorted.set(spec, yield* tableOf(found, folded ? span + 1n : 0n, knapsack.sides));
  }
  const tables = specs.map((spec) => sorted.get(spec)!);
  return { tables, bases: four.map(({ min }) => min), span, maxSize, folded };
}

/** The ranges of a model that are still open, as sums of four keys without their sizes. */
export function keyRanges(model: Model, goal: Goal, { bases, span }: Tables): Range[] {
  return clampRanges(openRanges(model, goal), 0n, span, bases.reduce((a, b) => a + b));
}

/** Whether keys are sure to fit 64 bits, where each of some lists gives at most `size` items. */
export function keysFit(lists: Pick<Knapsack, "values" | "uses">[], size: number): boolean {
  const spans = lists.map((list) => {
    const [min, max] = extentOf(list), times = BigInt(size);
    return least(max, times * most(list.values.at(-1) ?? 0n, 0n)) -
      most(min, times * least(list.values[0] ?? 0n, 0n));
  });
  return spans.reduce((a, b) => a + b) < 2n ** 64n;
}
