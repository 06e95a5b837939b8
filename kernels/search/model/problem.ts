// Rows of scaled integers with all that a query asks of them, and the ways to divide them.
import { InputError, LimitError, messageOf } from "../../support/errors.ts";
import { joined, type Option, option, say } from "../../support/message.ts";
import type { Part } from "../../support/span.ts";
import type { Combinations } from "./combinations.ts";
import { type Linear, type Objective, weightsTooWide } from "./constraints.ts";
import { abs, formatDecimal } from "./decimal.ts";
import { evenOffsets, ExactRows, SUM_LIMIT, tooWide, type Units, unitsLike } from "./exact_rows.ts";
import { inMemory, type RowSource } from "./row_source.ts";
import type { Rules } from "./rules.ts";
import { type Bounds, NARROW_TARGET, rangesOf } from "./targets.ts";
import type { Query } from "./types.ts";

export interface Problem {
  query: Query;
  rules: Rules;
  bounds: Bounds[];
  /** Every target of the query, before it is widened. */
  centres: Bounds[];
  constraints: Linear[];
  objective?: Objective;
  /** With `by`: item `k` here is item `items[k]` of the query. */
  items?: number[];
  /** The query's own combinations, less those that break its rules. */
  combinations?: Combinations;
  /** With `closest`, the targets that differences are measured from, by their ids. */
  nearest?: Record<number, Bounds>;
  rows: RowSource;
  /** Row `r` here is row `firstRow + r * rowStep` of the query. */
  firstRow: number;
  rowStep: number;
  /** The most items in a row, and the first row that has them. */
  longest: number;
  longestRow: number;
  /** No sum is larger than this in size. */
  reach: bigint;
  /** Whether values, weights or their sums may pass 63 bits. */
  wide: boolean;
  /** Its share of the query's work; 0 if the rows are streamed, and so of unknown number. */
  weight: number;
  /** The part of the work on each row to do. */
  part: Part;
  /** How many rows, or items, the query has had up to and with this problem, in all its shards. */
  keys(by: "row" | "item"): number;
}

export type Setting = Omit<
  Problem,
  keyof Place | "rows" | "longest" | "longestRow" | "reach" | "wide"
>;
type Place = Pick<Problem, "firstRow" | "rowStep" | "part" | "weight">;

function assertCovers({ query, constraints, objective }: Setting, longest: number): void {
  const lists: [string | Option, number | ArrayLike<unknown> | undefined, string][] = [
    [option("minUses"), query.minUses, "entries"],
    [option("maxUses"), query.maxUses, "entries"],
    ["labels", query.labels, "entries"],
    ["by.items", query.by?.items, "entries"],
    ["rank", objective?.weights, "weights"],
    ...constraints.map(({ name, weights }): [string, Units, string] => [name, weights, "weights"]),
  ];
  for (const [name, list, what] of lists) {
    if (
      typeof list !== "object" || (query.values ? list.length === longest : list.length >= longest)
    ) continue;
    throw new InputError(
      say`${name} has ${list.length} ${what} for ${longest} items. Give one for each.`,
    );
  }
}

/** The problem of some rows, numbered from `firstRow` in steps of `rowStep`. */
export function problemOf(setting: Setting, rows: RowSource, place: Place): Problem {
  const { rules, combinations, items, bounds } = setting;
  const longestRow = rows.longestRow(), longest = rows.length > 0 ? rows.lengthOf(longestRow) : 0;
  if (rows.length > 0 && !items) assertCovers(setting, longest);
  const narrow = !!combinations && bounds.length < 2 ** 8 &&
    rangesOf(bounds, rows.places, SUM_LIMIT).every(({ low, high }) => high - low < NARROW_TARGET);
  const reach = rows.reach(combinations?.longest ?? rules.mostItems(longest), rules, narrow);
  // Many decimal places are mostly the noise of floats, and a search that kept them would find nothing.
  if (reach >= SUM_LIMIT && rows.places > 0) throw tooWide("A sum", rows.places);
  const wide = reach >= SUM_LIMIT || Array.isArray(rows.held?.units) ||
    setting.constraints.some(({ wide }) => wide);
  return { ...setting, rows, longest, longestRow, reach, wide, ...place };
}

/** The error for a wide problem that cannot be searched. */
export function tooWideToSearch({ constraints, rows: { held, places } }: Problem): LimitError {
  const constraint = constraints.find(({ wide }) => wide);
  const value = Array.isArray(held?.units) && held.units.find((unit) => abs(unit) >= SUM_LIMIT);
  const error = constraint
    ? weightsTooWide(constraint.name)
    : tooWide(value ? `The value ${formatDecimal(value, places)}` : "A sum", places);
  return new LimitError(
    joined(
      messageOf(error),
      say` Wider sums need one list of whole numbers, and no ranking.`,
    ),
  );
}

/** Some consecutive rows of a problem, as a problem. */
function someRows(problem: Problem, first: number, end: number): Problem {
  const { rows, firstRow, rowStep, part } = problem;
  const weight = problem.weight * (end - first) / rows.length;
  const place = { firstRow: firstRow + first * rowStep, rowStep, part, weight };
  return problemOf(problem, rows.pick([first, end]), place);
}

/** With `by`, a problem for each run of targets with one key, over the items that have it. */
export function* byKey(whole: Problem): Generator<Problem> {
  const { query: { by }, bounds, rows: { held, places }, constraints, objective } = whole;
  if (!by || whole.rows.length === 0) return yield whole;
  const itemsOf = Map.groupBy(by.items.keys(), (k) => by.items[k]);
  for (let first = 0, end = 1; first < bounds.length; first = end++) {
    while (by.targets[end] === by.targets[first]) end++;
    const items = itemsOf.get(by.targets[first]) ?? [];
    const pick = (all: Units): Units => {
      const some = unitsLike(all, items.length);
      items.forEach((item, k) => some[k] = all[item]);
      return some;
    };
    const setting = {
      ...whole,
      items,
      rules: whole.rules.over(items),
      bounds: bounds.slice(first, end),
      constraints: constraints.map((each) => ({ ...each, weights: pick(each.weights) })),
      objective: objective && { ...objective, weights: pick(objective.weights) },
    };
    const row = new ExactRows(evenOffsets(1, items.length), pick(held!.units), places);
    const place = {
      firstRow: 0,
      rowStep: 1,
      part: whole.part,
      weight: (end - first) / bounds.length,
    };
    yield problemOf(setting, inMemory(row), place);
  }
}

/** One row of a problem, as a problem. */
export function rowOf(problem: Problem, row: number): Problem {
  return problem.rows.length === 1 ? problem : someRows(problem, row, row + 1);
}

/** One target of a problem, as a problem. */
export function targetOf(problem: Problem, target: number): Problem {
  return { ...problem, bounds: [problem.bounds[target]] };
}

/** Which items a row must use depends on which it has, so rows of other lengths are kept apart. */
export function* byLength(problem: Problem): Generator<Problem> {
  const { rows, rules } = problem;
  if (!rules.requires) return yield problem;
  for (let first = 0, end = 1; first < rows.length; first = end++) {
    while (end < rows.length && rows.lengthOf(end) === rows.lengthOf(first)) end++;
    yield someRows(problem, first, end);
  }
}
