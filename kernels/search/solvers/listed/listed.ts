// Listed: enumeration. Every combination of a table, given or enumerated, is tried on every row,
// through tables of partial sums where the combinations lie within 32 items.
// Time: rows × targets × combinations. Memory: a batch of rows, and its matches.
import { type Batch, inBatches } from "../../../executor/batch.ts";
import { formatCount } from "../../../support/display.ts";
import { partOf, sizeOf } from "../../../support/span.ts";
import type { Steps } from "../../../support/steps.ts";
import { countUpTo } from "../../../support/words.ts";
import { type Combinations, filtered } from "../../model/combinations.ts";
import { meetsLinear } from "../../model/constraints.ts";
import { enumerable, enumerate, type Extent } from "../../model/enumerate.ts";
import { narrow } from "../../model/exact_rows.ts";
import type { Finding } from "../../model/hits.ts";
import type { Problem } from "../../model/problem.ts";
import { rangesOf } from "../../model/targets.ts";
import { COSTS, KERNELS } from "../costs.ts";
import type { Goal, Plan, Solver } from "../solver.ts";
import { batchesOf, TABLE_COMBINATIONS } from "./batch.ts";
import type { Tile } from "./listing.ts";

/** The tables enumerated for a query's rules, which serve each piece of its rows again. */
const enumerated = new WeakMap<object, { length: number; table: Combinations }>();

/** The combinations to try. Constraints go by position, so they are settled here for every row. */
function* tableOf({ rules, longest, constraints, combinations }: Problem): Steps<Combinations> {
  if (enumerated.get(rules)?.length !== longest) {
    const required = combinations && rules.requires
      ? Array.from({ length: longest }, (_, k) => k).filter((k) => rules.minUses(k) > 0)
      : [];
    const uses = (list: Uint32Array, k: number): number =>
      countUpTo(list, k) - countUpTo(list, k - 1);
    const test = (list: Uint32Array): boolean =>
      required.every((k) => uses(list, k) >= rules.minUses(k)) &&
      constraints.every((each) => meetsLinear(each, list));
    const all = combinations ?? enumerate(longest, rules);
    const table = required.length + constraints.length > 0 ? yield* filtered(all, test) : all;
    enumerated.set(rules, { length: longest, table });
  }
  return enumerated.get(rules)!.table;
}

/** What the table would hold, unless it cannot be made. Without rows, none is needed. */
function tableExtent({ rows, rules, longest, combinations }: Problem): Extent | undefined {
  if (rows.length === 0) return { count: 0, size: 0, repeats: 0 };
  return combinations
    ? { count: combinations.length, size: combinations.longest, repeats: combinations.repeats }
    : enumerable(longest, rules);
}

/** The listed plan, unless the combinations are too many to list. */
function planListed(problem: Problem, goal: Goal): Plan | undefined {
  const { rows, longest, combinations } = problem;
  const extent = tableExtent(problem);
  if (!extent || problem.wide) return undefined;
  const { count, size, repeats } = extent;
  const ranges = rangesOf(problem.bounds, rows.places, problem.reach);
  const candidates = rows.length * ranges.length * count;
  const masked = (combinations?.width ?? longest) <= 32 && repeats <= 1 &&
    count >= TABLE_COMBINATIONS;
  const { candidate, addition, index } = COSTS;
  const hostWork = index * count * size * (1 + problem.constraints.length);
  const work = hostWork +
    (masked ? candidate * candidates : addition * (candidates + rows.length * count * size));
  return {
    algorithm: "listed",
    forecast: "firm",
    work,
    hostWork,
    worstWork: work,
    tableBytes: 4 * count * (combinations ? size : 3 * size),
    batchBytes: (rows.held ? narrow(rows.held.units).byteLength : 2 ** 25) +
      (masked ? candidates / 128 : 8 * rows.length * count),
    speedup: KERNELS.tables.speedup,
    starts: 1,
    method: `tries each of ${formatCount(count)} combinations on each of ${
      formatCount(rows.length)
    } rows`,
    *batches(capacity, part, weight): Generator<Batch<Finding>> {
      if (candidates === 0) return;
      const combinations = yield* inBatches(tableOf(problem));
      const span = partOf([0, combinations.length], part);
      const unit = weight / (rows.length * ranges.length * sizeOf(span));
      const tile: Tile = {
        rows: [0, rows.length],
        targets: [0, ranges.length],
        combinations: span,
      };
      if (sizeOf(span) > 0) {
        yield* batchesOf({ problem, ranges, combinations, goal, unit }, tile, capacity);
      }
    },
  };
}

export const listed: Solver = {
  algorithm: "listed",
  selections: ["all"],
  planningWork: 0,
  limits: "it has too many combinations, or takes equal values as one",
  planProblem: planListed,
};
