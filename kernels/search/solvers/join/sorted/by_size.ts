// Small sizes among many items: k-SUM. Every table draws on all the items, and a match of size k is its
// k slots, in order, cut into four runs; so each is found once.
import { LimitError } from "../../../../support/errors.ts";
import { option, say } from "../../../../support/message.ts";
import type { Steps } from "../../../../support/steps.ts";
import { least } from "../../../../support/bigints.ts";
import { expectedCandidates, jointSelectivity, logChoose } from "../../../model/estimate.ts";
import { type Knapsack, type Model, totalOf } from "../../../model/model.ts";
import { hullOf } from "../../../model/targets.ts";
import { COSTS, LIMIT_MARGIN } from "../../costs.ts";
import { type Goal, narrows, neededShare } from "../../solver.ts";
import {
  type Join,
  keyRanges,
  LEAST_PAIRS,
  type Strategy,
  type Tables,
  tablesOf,
} from "./four_tables.ts";
import type { TableSpec } from "./table.ts";

const MAX_ENTRIES = 2 ** 24;

/** How the slots of one size are shared out among the tables. */
interface Split {
  /** The size of the entries of each table. */
  sizes: number[];
  entries: number;
  pairs: number;
}

/** The cheapest way to share out `size` slots; undefined if its tables are too large. */
function splitOf(
  { uses, ranges }: Knapsack,
  size: number,
): Split | undefined {
  const slots = uses.reduce((sum, most) => sum + Math.min(most, size), 0);
  const count = (k: number): number =>
    k === 0
      ? 1
      : Math.exp(Math.min(logChoose(slots, k), logChoose(uses.length + k - 1, k) + Math.log(size)));
  const cost = ({ entries, pairs }: Split): number => COSTS.entry * entries + COSTS.pair * pairs;
  return [-1, 0, 1, 2].flatMap((more): Split[] => {
    const left = Math.min(Math.max((size >> 1) + more, 1), size);
    const sizes = [left >> 1, left + 1 >> 1, size - left >> 1, size - left + 1 >> 1];
    const [a, b, c, d] = sizes.map(count);
    const entries = totalOf([...new Set(sizes)].map(count));
    return Math.max(b, d) > MAX_ENTRIES
      ? []
      : [{ sizes, entries, pairs: a * b + ranges.length * c * (d + 1) / 2 }];
  }).sort((a, b) => cost(a) - cost(b))[0];
}

function joinOf(model: Model, goal: Goal, built: Tables, sizes: number[]): Join | undefined {
  const ranges = keyRanges(model, goal, built);
  if (ranges.length === 0) return undefined;
  const size = totalOf(sizes);
  // The left slots hold the smallest values, so they make at most their share of the sum.
  const share = hullOf(model.ranges).high * BigInt(sizes[0] + sizes[1]) / BigInt(size || 1);
  return {
    model,
    goal,
    tables: built.tables,
    ranges,
    filter: { minSize: size, maxSize: size },
    centred: false,
    maxLeft: least(share - built.bases[0] - built.bases[1], hullOf(ranges).high),
    narrowed: () => joinOf(model, goal, built, sizes),
  };
}

function* build(model: Model, goal: Goal, size: number): Steps<Join | undefined> {
  const { values, uses, ranges } = model;
  const split = splitOf(model, size);
  if (!split) {
    throw new LimitError(
      say`Matches of ${size} items among ${values.length} are too many to search. Lower ${
        option("maxSize")
      }.`,
    );
  }
  const slots = [0];
  for (const most of uses) slots.push(slots.at(-1)! + Math.min(most, size));
  const members = [...values.keys()];
  const specs = new Map(split.sizes.map((k): [number, TableSpec] => {
    const maxSum = hullOf(ranges).high - BigInt(size - k) * (values[0] ?? 0n);
    return [k, { members, minSize: k, maxSize: k, maxSum, slots }];
  }));
  const tables = yield* tablesOf(model, split.sizes.map((k) => specs.get(k)!), false);
  return tables && joinOf(model, goal, tables, split.sizes);
}

/** The join of each size in turn, smallest first, unless the tables that it needs are too large. */
export function bySize(model: Model, goal: Goal): Strategy | undefined {
  const { values, minSize, maxSize } = model;
  if (((values.at(-1) ?? 0n) - (values[0] ?? 0n)) * BigInt(maxSize) >= 2n ** 64n) return undefined;
  // A limit may be met by the smaller sizes, but if it is not, the search must go on to the largest.
  if (maxSize > 4 * Math.log2(MAX_ENTRIES) || !splitOf(model, maxSize)) {
    return undefined;
  }
  const total = { entries: 0, heldEntries: 0, work: 0, wholeWork: 0, pairs: 0 };
  const works: number[] = [], selectivity = jointSelectivity(model);
  for (let size = minSize, found = 0; size <= maxSize; size++) {
    const split = splitOf(model, size);
    if (!split) return undefined;
    const { sizes, entries, pairs } = split;
    const candidates = expectedCandidates(model, [size, size]),
      expected = model.count ?? candidates * selectivity;
    // The tables join in every order, and all but one of those are filtered out.
    const orders = Math.exp(
      totalOf(sizes.map((k, q) => logChoose(totalOf(sizes.slice(0, q + 1)), k))),
    );
    works.push(COSTS.pair * (pairs + (narrows(goal) ? 0 : candidates * orders / 3)));
    total.wholeWork += works.at(-1)!;
    if (found >= LIMIT_MARGIN * (goal.limit + 1)) continue;
    // The windows come in ascending order, and the first have few matches for their pairs.
    const share = Math.sqrt(neededShare(goal, expected));
    total.entries += entries;
    total.heldEntries = Math.max(total.heldEntries, entries);
    total.pairs = Math.max(total.pairs, pairs);
    total.work += Math.min(
      works.at(-1)!,
      works.at(-1)! * share + COSTS.pair * LEAST_PAIRS * entries,
    );
    found += expected;
  }
  return {
    ...total,
    starts: works.length,
    method:
      `meets in the middle for each size from ${minSize} to ${maxSize} among ${values.length} items`,
    joins: () =>
      works.values().map((work, k) => ({
        share: work / total.wholeWork,
        build: build(model, goal, minSize + k),
      })),
  };
}
