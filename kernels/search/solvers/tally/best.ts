// The best matches by dynamic programming: a cell holds the least cost at which the items so far
// make its size and sum. The walk back keeps the best few paths. The table gives each its exact
// best completion, so no path that is dropped could have been among the best.
// Only every √n-th table is kept as a checkpoint; those between are made again on the way back.
import { inBatches } from "../../../executor/batch.ts";
import { formatCount } from "../../../support/display.ts";
import type { Steps } from "../../../support/steps.ts";
import { bitsOf } from "../../model/estimate.ts";
import { ChoiceList } from "../../model/hits.ts";
import type { Model } from "../../model/model.ts";
import { costsOf } from "../../model/presolve.ts";
import { COSTS } from "../costs.ts";
import { findingOf, type Goal, onHost, type Plan, type Solver } from "../solver.ts";
import { type Layout, smallestLayout } from "./layout.ts";

const CELLS_A_PAUSE = 2 ** 19;

/** The last choice of a match on its way back, and where that leaves it in the table. */
interface Path {
  id: number;
  size: number;
  cell: number;
  /** The cost of its choices so far, and that with the best completion. */
  cost: number;
  total: number;
  choice?: { item: number; times: number; earlier: Path["choice"] };
}

/** A layout in which a cell stands for its own sum and the `width` below, as a window does. */
interface Widened extends Layout {
  width: number;
  /** The cost of a move of each item. */
  costs: number[];
}

function widened(layout: Layout, costs: Float64Array): Widened {
  const width = layout.windows.reduce((most, { low, high }) => Math.max(most, high - low), 0);
  // A window is narrower only where it was cut off at an end of the sums.
  const windows = layout.windows.map((each) =>
    each.low > 0 ? { ...each, high: each.low + width } : each
  );
  return {
    ...layout,
    width,
    windows,
    sums: windows.reduce((sums, { high }) => Math.max(sums, high + 1), 1),
    costs: Array.from(costs, (cost, k) => layout.mirrored[k] ? -cost : cost),
  };
}

function relax(table: Float64Array, start: number, end: number, back: number, cost: number): void {
  for (let at = end - 1; at >= start; at--) {
    const other = table[at - back] + cost;
    if (other < table[at]) table[at] = other;
  }
}

/** Adds an item to a table. Lots of 1, 2, 4 and so on, and what is left, make every number of uses. */
function* addItem(layout: Widened, table: Float64Array, k: number): Steps {
  const { model: { uses }, sizes, sums, climb, shifts, costs } = layout;
  for (let lot = 1, left = uses[k]; left > 0; left -= lot, lot = Math.min(2 * lot, left)) {
    const [rise, shift] = [lot * climb, lot * shifts[k]];
    for (let row = sizes - 1; row >= rise; row--) {
      for (let end = sums; end > shift; end -= CELLS_A_PAUSE) {
        const start = Math.max(shift, end - CELLS_A_PAUSE);
        relax(table, row * sums + start, row * sums + end, rise * sums + shift, lot * costs[k]);
        if (row % Math.ceil(CELLS_A_PAUSE / sums) === 0) yield;
      }
    }
  }
}

function bestOf(paths: Path[], wanted: number): Path[] {
  return paths.sort((a, b) => a.total - b.total).slice(0, wanted);
}

/** The best paths after a choice of item `k`, where `table` has the items before it. */
function* extend(
  layout: Widened,
  table: Float64Array,
  k: number,
  paths: Path[],
  wanted: number,
): Steps<Path[]> {
  const { model: { uses }, sums, climb, shifts, costs, mirrored } = layout;
  let next: Path[] = [], tried = 0;
  for (const path of paths) {
    let { size, cell, cost } = path;
    for (let moves = 0; moves <= uses[k] && size >= 0 && cell >= 0; moves++) {
      const total = cost + table[size * sums + cell], times = mirrored[k] ? uses[k] - moves : moves;
      const choice = times > 0 ? { item: k, times, earlier: path.choice } : path.choice;
      if (total < Infinity) next.push({ id: path.id, size, cell, cost, total, choice });
      if (next.length > 4 * wanted) next = bestOf(next, wanted);
      size -= climb, cell -= shifts[k], cost += costs[k];
      if (++tried % 2 ** 12 === 0) yield;
    }
  }
  return bestOf(next, wanted);
}

function* walkBack(layout: Widened, stride: number, wanted: number): Steps<ChoiceList> {
  const { model: { uses: { length }, admitsEmpty }, sizes, sums, width, windows } = layout;
  const last = new Float64Array(sizes * sums).fill(Infinity).fill(0, 0, Math.min(width + 1, sums));
  const checkpoints: Float64Array[] = [];
  for (let k = 0; k < length; k++) {
    if (k % stride === 0) checkpoints.push(last.slice());
    yield* addItem(layout, last, k);
  }
  const kept = wanted + Number(admitsEmpty);
  let paths = windows.map(({ id, size, high }): Path => (
    { id, size, cell: high, cost: 0, total: last[size * sums + high] }
  ));
  paths = bestOf(paths.filter(({ total }) => total < Infinity), kept);
  const tables: Float64Array[] = [last];
  while (checkpoints.length > 0 && paths.length > 0) {
    tables[0] = checkpoints.pop()!;
    const first = stride * checkpoints.length, count = Math.min(stride, length - first);
    for (let n = 1; n < count; n++) {
      (tables[n] ??= new Float64Array(last.length)).set(tables[n - 1]);
      yield* addItem(layout, tables[n], first + n - 1);
    }
    for (let n = count - 1; n >= 0; n--) {
      paths = yield* extend(layout, tables[n], first + n, paths, kept);
    }
  }
  const choices = new ChoiceList();
  for (let { id, choice } of paths) {
    const chosen: number[] = [];
    for (; choice; choice = choice.earlier) chosen.push(choice.item, choice.times);
    if (chosen.length > 0 || !admitsEmpty) choices.push(id, chosen);
  }
  return choices;
}

/** The plan for the `goal.limit` matches of least cost, of a model of one range, if its tables fit. */
function planBestTally(model: Model, goal: Goal): Plan | undefined {
  const { uses } = model, plain = smallestLayout(model), { selection } = goal;
  const objective = selection.kind === "cheapest" ? selection.objective : undefined;
  const costs = Float64Array.from(costsOf(model, objective).weights, Number);
  if (!plain || costs.reduce((sum, cost, k) => sum + Math.abs(cost) * uses[k], 0) >= 2 ** 53) {
    return undefined;
  }
  const layout = widened(plain, costs), cells = layout.sizes * layout.sums;
  const stride = Math.ceil(Math.sqrt(uses.length)), bytes = 8 * cells * (2 * stride + 1);
  if (bytes > goal.memory.table) return undefined;
  const moves = uses.reduce(
    (all, most, k) => all + 1 + Math.min(most, cells / (layout.shifts[k] || 1)),
    0,
  );
  const work = 2 * COSTS.score * cells * bitsOf(uses) + COSTS.path * goal.limit * moves;
  return {
    ...onHost({
      algorithm: "tally",
      work,
      tableBytes: bytes,
      method: `finds the best in a table of ${formatCount(cells)} sizes and sums`,
    }),
    *batches(_, __, weight) {
      const choices = yield* inBatches(walkBack(layout, stride, goal.limit));
      yield { weight, onHost: () => findingOf(model, goal, BigInt(choices.length), choices) };
    },
  };
}

export const bestTally: Solver = {
  algorithm: "tally",
  selections: ["cheapest"],
  planningWork: 0,
  limits: "its table of sums would not fit",
  planModel: planBestTally,
};
