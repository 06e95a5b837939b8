// Branch and bound for an objective, by Lagrangian relaxation. With a multiplier for each constraint,
// a match costs the relaxation's bound, plus the reduced cost of each use in which it differs from
// the relaxation's own choice, plus the price of each constraint's slack. So the matches within some
// gap of the bound are found by a walk over those changes. The gap grows until the best are known.
import { type Batch, inBatches } from "../../../executor/batch.ts";
import { formatCount } from "../../../support/display.ts";
import { WHOLE } from "../../../support/span.ts";
import { finish, type Steps } from "../../../support/steps.ts";
import { least, most } from "../../../support/bigints.ts";
import { abs, ascending } from "../../model/decimal.ts";
import { ChoiceList, type Finding } from "../../model/hits.ts";
import { extentOf, type Model, multiple, rowsOf, type Side, totalOf } from "../../model/model.ts";
import { costsOf, gcd } from "../../model/presolve.ts";
import { COSTS } from "../costs.ts";
import { findingOf, type Goal, onHost, type Solver } from "../solver.ts";
import { BATCH_NODES, BRANCH, enumerationWork, type Search, searchOf } from "./branch.ts";
import { dualsOf } from "./duals.ts";

/** Multipliers are whole numbers of this many parts of a cost. */
const PARTS = 2n ** 80n;
/** The items that the first dive may change, and its nodes. */
const DIVE_ITEMS = 24;
const DIVE_NODES = 2 ** 16;
/** A pass of fewer nodes than this is so short that the next may have twice its gap. */
const SHORT_PASS = 2 ** 12;
/** The matches after which the collector is asked for its bound again. */
const MATCHES_A_BATCH = 16;

/**
 * A relaxation is solved just to learn whether anything can match if the model has at least so many
 * items, and if its items times the square of its constraints are at most so many.
 */
const RELAXED_ITEMS = 24;
const RELAXED_WORK = 2 ** 18;

interface Relaxation {
  model: Model;
  /** The objective and then the constraints, each with its multiplier. */
  rows: (Side & { price: bigint })[];
  reduced: bigint[];
  /** No match costs less than this many parts. */
  floor: bigint;
  /** The items by the size of their reduced costs. */
  order: number[];
}

function* relaxed(model: Model, costs: bigint[]): Steps<Relaxation> {
  const { uses } = model, rough = Float64Array.from(costs, Number), sides = rowsOf(model);
  // The empty set is no match, whatever it costs.
  if (model.admitsEmpty) sides[1].low = 1n;
  const duals = yield* dualsOf(rough, uses, sides);
  const rows = sides.map((side, r) => ({
    ...side,
    price: BigInt(Math.round(duals[r] * Number(PARTS))),
  }));
  let reduced = costs.map((cost) => PARTS * cost), floor = 0n;
  for (const { weights, price, low, high } of rows.filter(({ price }) => price !== 0n)) {
    reduced = reduced.map((cost, k) => cost - price * weights[k]);
    floor += price * (price > 0n ? low : high);
    yield;
  }
  floor += extentOf({ values: reduced, uses })[0];
  const [low, high] = extentOf({ values: costs, uses });
  const sizes = Float64Array.from(reduced, (cost) => Math.abs(Number(cost)));
  const order = [...uses.keys()].sort((a, b) =>
    sizes[a] - sizes[b] || ascending(abs(reduced[a]), abs(reduced[b]))
  );
  return {
    model,
    rows: [{ weights: costs, rough, low, high, price: 0n }, ...rows],
    reduced,
    floor,
    order,
  };
}

/** Whether the linear relaxation shows that nothing matches. It is tried only where that may pay. */
export function isInfeasible(model: Model): boolean {
  const { values, sides: { length } } = model;
  if (length === 0 || values.length < RELAXED_ITEMS || values.length * length ** 2 > RELAXED_WORK) {
    return false;
  }
  return finish(relaxed(model, values.map(() => 0n))).floor > 0n;
}

/** A cost that no match of a model is below. */
export function leastCostOf(model: Model, costs: bigint[]): bigint {
  const { floor, rows: [{ low }] } = finish(relaxed(model, costs));
  return most(low, floor / PARTS + BigInt(floor % PARTS > 0n));
}

/** A walk over the changes of some `items`, to the matches whose cost is from `low` to `high`. */
class Pass {
  readonly walk: Search;
  readonly #items: number[];
  /** The objective over the changes, and its sum without any. */
  readonly #objective: Side;
  readonly #base: bigint;
  /** Reduced costs are rounded down to whole numbers of this. */
  readonly #unit: bigint;
  readonly #taken: number[];

  constructor(private readonly relaxation: Relaxation, items: number[], low: bigint, high: bigint) {
    const { model, rows, reduced, floor, order } = relaxation, gap = PARTS * high - floor;
    this.#items = items = items.filter((k) => abs(reduced[k]) <= gap);
    this.#taken = order.filter((k) => reduced[k] < 0n);
    this.#unit = (gap >> 24n) + 1n;
    const sides = rows.map((row, r): Side => {
      const base = this.#taken.reduce(
        (sum, k) => sum + multiple(row.weights[k], model.uses[k]),
        0n,
      );
      const weights = items.map((k) => reduced[k] < 0n ? -row.weights[k] : row.weights[k]);
      const bounds = r === 0 ? { low, high } : row;
      return {
        weights,
        rough: Float64Array.from(weights, Number),
        low: (row.price < 0n ? most(bounds.low, bounds.high + gap / row.price) : bounds.low) - base,
        high: (row.price > 0n ? least(bounds.high, bounds.low + gap / row.price) : bounds.high) -
          base,
      };
    });
    [this.#objective, this.#base] = [sides[0], high - sides[0].high];
    const values = items.map((k) => abs(reduced[k]) / this.#unit);
    const uses = Float64Array.from(items, (k) => model.uses[k]);
    this.walk = searchOf({
      values,
      rough: Float64Array.from(values, Number),
      uses,
      ranges: [{ id: 0, low: 0n, high: gap / this.#unit }],
      minSize: 0,
      maxSize: totalOf(uses),
      sized: false,
      sides,
    }, WHOLE);
  }

  /** Wants only the matches that cost less than `bound`. */
  #narrow(bound: bigint): void {
    const gap = PARTS * (bound - 1n) - this.relaxation.floor, objective = this.#objective;
    if (bound - 1n - this.#base >= objective.high) return;
    objective.high = bound - 1n - this.#base;
    this.walk.tighten();
    this.walk.aim(
      gap < 0n || objective.high < objective.low
        ? []
        : [{ id: 0, low: 0n, high: gap / this.#unit }],
    );
  }

  /** Walks on for one batch. */
  advance(bound: bigint | undefined): ChoiceList {
    const { walk, relaxation: { model } } = this, choices = new ChoiceList();
    const visit = (): void => {
      const times = new Map(this.#taken.map((k) => [k, model.uses[k]])), path = walk.path();
      for (let at = 0; at < path.length; at += 2) {
        const k = this.#items[path[at]];
        times.set(k, Math.abs((times.get(k) ?? 0) - path[at + 1]));
      }
      choices.push(model.ranges[0].id, [...times].filter(([, uses]) => uses > 0).flat());
    };
    if (walk.steps === 0) walk.visitRoot(visit);
    if (bound !== undefined) this.#narrow(bound);
    const end = walk.steps + Math.ceil(BATCH_NODES * 8 / this.relaxation.rows.length);
    while (walk.run(end, visit) && choices.length < MATCHES_A_BATCH);
    return choices;
  }
}

/** The batches whose findings include the matches that cost less than `boundOf` by some `weights`. */
function* batchesOf(
  model: Model,
  weights: bigint[],
  boundOf: () => bigint | undefined,
  goal: Goal,
): Generator<Batch<Finding>> {
  // Costs with a common factor cannot improve by less than that factor.
  const step = weights.reduce(gcd, 0n) || 1n;
  const bound = (cost = boundOf()): bigint | undefined =>
    cost === undefined ? cost : cost / step + BigInt(cost % step > 0n);
  const relaxation = yield* inBatches(relaxed(model, weights.map((weight) => weight / step)));
  const { order, floor, rows: [costs] } = relaxation;
  function* run(pass: Pass, nodes: number = Infinity): Generator<Batch<Finding>> {
    const batch = {
      weight: 0,
      steps: 0,
      onHost(): Finding {
        const before = pass.walk.steps, choices = pass.advance(bound());
        batch.steps = COSTS.node * (2 + model.sides.length / 2) * (pass.walk.steps - before);
        return findingOf(model, goal, BigInt(choices.length), choices);
      },
    };
    do yield batch; while (!pass.walk.done && pass.walk.steps < nodes);
  }
  const first = most(costs.low, floor / PARTS + BigInt(floor % PARTS > 0n));
  const last = (): bigint => least(costs.high, (bound() ?? costs.high + 1n) - 1n);
  if (first > last()) return;
  // A dive gives early matches, in case time runs out.
  yield* run(new Pass(relaxation, order.slice(0, DIVE_ITEMS), first, last()), DIVE_NODES);
  for (let low = first, gap = 0n; low <= last();) {
    const high = least(first + gap, last()), pass = new Pass(relaxation, order, low, high);
    yield* run(pass);
    [low, gap] = [high + 1n, gap + 1n + (pass.walk.steps < SHORT_PASS ? gap : gap / 4n)];
  }
}

/** For the best matches by an objective, in a model of one range. */
export const gapWalk: Solver = {
  ...BRANCH,
  selections: ["cheapest"],
  planningWork: 0,
  planModel(model, goal) {
    const { selection } = goal, { length } = model.values;
    if (selection.kind !== "cheapest" || !selection.objective) return undefined;
    const { weights, shift } = costsOf(model, selection.objective);
    const bound = (cost = selection.bound()) => cost === undefined ? cost : cost - shift;
    return {
      ...onHost({
        algorithm: "branch",
        forecast: "none",
        work: COSTS.node * length,
        worstWork: COSTS.case + enumerationWork(model) * (2 + model.sides.length / 2),
        tableBytes: 256 * length * (3 + model.sides.length),
        method: `walks through changes to the linear relaxation of ${formatCount(length)} items`,
      }),
      batches: () => batchesOf(model, weights, bound, goal),
    };
  },
};
