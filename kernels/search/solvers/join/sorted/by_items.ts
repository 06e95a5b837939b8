// Any sizes: each table lists the combinations of a quarter of the items.
import type { Steps } from "../../../../support/steps.ts";
import { ascending } from "../../../model/decimal.ts";
import {
  bitsOf,
  estimateCount,
  expectedCandidates,
  jointSelectivity,
} from "../../../model/estimate.ts";
import { extentOf, type Knapsack, type Model, subsetOf, totalOf } from "../../../model/model.ts";
import { hullOf } from "../../../model/targets.ts";
import { COSTS } from "../../costs.ts";
import { type Goal, narrows, neededShare } from "../../solver.ts";
import {
  type Join,
  keyRanges,
  keysFit,
  LEAST_PAIRS,
  type Strategy,
  type Tables,
  tablesOf,
} from "./four_tables.ts";

/** The most items, and the most entries in a table. */
const MAX_ITEMS = 2 ** 12;
const MAX_ENTRIES = 2 ** 21;
/** A range of more sizes than this is filtered, unless that would drop most of what is joined. */
const FOLDED_SIZES = 4;

/** Gives each item to the lightest quarter so far. The ranges weigh on the third. */
function quartersOf({ uses, ranges }: Knapsack): number[][] {
  const quarters: number[][] = [[], [], [], []];
  const loads = [0, 0, Math.log2(ranges.length), 0];
  for (const item of [...uses.keys()].sort((a, b) => uses[b] - uses[a])) {
    const q = [1, 3, 0, 2].reduce((a, b) => loads[b] < loads[a] ? b : a);
    quarters[q].push(item);
    loads[q] += Math.log2(uses[item] + 1);
  }
  return quarters.map((quarter) => quarter.sort(ascending));
}

function shouldFold(
  { sized, minSize, maxSize, uses, ranges }: Knapsack,
  goal: Goal,
  expected: number,
): boolean {
  const sizes = maxSize - minSize + 1;
  if (!sized || sizes * ranges.length > 2 ** 20 || maxSize > 2 ** 20) return false;
  const middle = totalOf(uses) / 2;
  const typical = minSize <= middle && middle <= maxSize;
  return sizes <= FOLDED_SIZES || !typical || !goal.list && expected > 2 ** (bitsOf(uses) / 2);
}

function joinOf(model: Model, goal: Goal, built: Tables): Join | undefined {
  const { tables, span, folded } = built;
  const [minSize, maxSize] = [model.minSize, Math.min(built.maxSize, model.maxSize)];
  let ranges = keyRanges(model, goal, built);
  if (ranges.length === 0 || minSize > maxSize) return undefined;
  if (folded) {
    const lifts = Array.from(
      { length: maxSize - minSize + 1 },
      (_, k) => BigInt(minSize + k) * (span + 1n),
    );
    ranges = ranges.flatMap(({ id, low, high }) =>
      lifts.map((lift) => ({ id, low: low + lift, high: high + lift }))
    );
  }
  const filter = model.sized && !folded || model.sides.length > 0
    ? { minSize, maxSize }
    : undefined;
  const narrowed = (): Join | undefined => joinOf(model, goal, built);
  return {
    model,
    goal,
    tables,
    ranges,
    filter,
    centred: true,
    maxLeft: hullOf(ranges).high,
    narrowed,
  };
}

/** The join of all the items at once, unless its tables would be too large. */
export function byItems(model: Model, goal: Goal): Strategy | undefined {
  const { values, ranges, minSize, maxSize, extent: [min, max] } = model;
  if (values.length > MAX_ITEMS) return undefined;
  const quarters = quartersOf(model);
  if (!keysFit(quarters.map((members) => subsetOf(model, members)), maxSize)) return undefined;
  const { low, high } = hullOf(ranges);
  /** About how many combinations of at most `size` of some items the others can bring in range. */
  const countOf = (members: number[], size: number, floor: bigint): number => {
    const items = subsetOf(model, members), own = extentOf(items);
    const sums = [Number(floor - max + own[1]), Number(high - min + own[0])] as const;
    return Math.max(1, Math.min(2 ** bitsOf(items.uses), estimateCount(items, sums, [0, size])));
  };
  const lengths = quarters.map((members) => countOf(members, maxSize, min));
  if (Math.max(...lengths) > 1.01 * MAX_ENTRIES) return undefined;

  const candidates = expectedCandidates(model),
    expected = model.count ?? candidates * jointSelectivity(model);
  const fold = shouldFold(model, goal, candidates);
  const filtered = model.sides.length > 0 && !narrows(goal) ? candidates : 0;
  const [left, right] = [0, 2].map((q) =>
    countOf([...quarters[q], ...quarters[q + 1]].sort(ascending), fold ? maxSize : 2 * maxSize, low)
  );
  const rights = right * ranges.length * (fold ? maxSize - minSize + 1 : 1);
  // The right pairs of a wide range are met again by each window of left ones.
  const wide = narrows(goal) ? 0 : Number(ranges[0].high - ranges[0].low) / Number(max - min + 1n);
  const wholeWork = COSTS.pair * (filtered + left + rights * (1 + wide * left / 2 ** 20));
  function* build(): Steps<Join | undefined> {
    const specs = quarters.map((members) => {
      const maxSum = high - min + extentOf(subsetOf(model, members))[0];
      return { members, minSize: 0, maxSize, maxSum };
    });
    const tables = yield* tablesOf(model, specs, fold);
    return tables && joinOf(model, goal, tables);
  }
  return {
    entries: totalOf(lengths),
    heldEntries: totalOf(lengths),
    work: Math.min(
      wholeWork,
      wholeWork * neededShare(goal, expected) + COSTS.pair * LEAST_PAIRS * totalOf(lengths),
    ),
    wholeWork,
    pairs: left + rights,
    starts: 1,
    method: `meets in the middle of ${values.length} items`,
    joins: () => [{ share: 1, build: build() }],
  };
}
