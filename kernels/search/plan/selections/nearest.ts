// Ranking by error, for one row and target: every nearer match narrows the sums that are searched.
import { Best } from "../../../executor/collectors/best.ts";
import { WHOLE } from "../../../support/span.ts";
import { least, most } from "../../../support/bigints.ts";
import { addDecimals, rescale, tenTo } from "../../model/decimal.ts";
import { type Finding, sumOf } from "../../model/hits.ts";
import type { Model } from "../../model/model.ts";
import { presolve } from "../../model/presolve.ts";
import type { Problem } from "../../model/problem.ts";
import type { ErrorRanking } from "../../model/ranking.ts";
import { largestOf } from "../../model/reach.ts";
import { type Bounds, clampRanges, type Range, rangesOf } from "../../model/targets.ts";
import { SELECTED, unpack } from "../../results/selected.ts";
import { planWholeWalk } from "../../solvers/branch/branch.ts";
import { COSTS, WORK } from "../../solvers/costs.ts";
import { findingsOf, type Goal, type Plan } from "../../solvers/solver.ts";
import { hasModels, type Planner } from "../planner.ts";
import { planNothing } from "../row.ts";
import { planCheapest } from "./cheapest.ts";
import { type Bounded, planListing, until } from "./collecting.ts";

/** The searches of a ranking by error report no progress, since their number is not known. */
const UNWEIGHED = { part: WHOLE, weight: 0 };

/** The sums within `radius` of a target. The radius is at the ranking's places. */
export function around({ id, min, max }: Bounds, radius: bigint, { places }: ErrorRanking): Bounds {
  const by = { units: radius, places };
  return { id, min: min && addDecimals(min, by, -1n), max: max && addDecimals(max, by) };
}

/** A lower bound on the error: that of the nearest multiple of a model's step within its extent. */
function errorFloor(
  { shift, step, extent: [min, max], row }: Model,
  target: Bounds,
  ranking: ErrorRanking,
): bigint {
  const { places } = row.problem.rows;
  const ends = [target.min, target.max].flatMap((end) =>
    end ? (rescale(end, places, "down") - shift) / step : []
  );
  const near = [min, max, ...ends.flatMap((sum) => [sum - 1n, sum, sum + 1n])];
  return near.filter((sum) => min <= sum && sum <= max)
    .map((sum) => ranking.errorOf({ units: shift + step * sum, places }, target.id)).reduce((
      a,
      b,
    ) => least(a, b));
}

/** The search for the matches of a problem that are nearest to a target. */
class Nearest {
  readonly #allowed: Range[];
  readonly #model?: Model;
  /** Every match of less error than this has been found, or does not exist. */
  #floor = 0n;

  constructor(
    private readonly planner: Planner,
    private readonly problem: Problem,
    private readonly target: Bounds,
    private readonly ranking: ErrorRanking,
    private readonly best: Bounded,
  ) {
    this.#allowed = rangesOf(problem.bounds, problem.rows.places, problem.reach);
    if (hasModels(problem)) this.#model = presolve(problem, 0, this.#ranges());
    if (this.#model) this.#floor = errorFloor(this.#model, target, ranking);
  }

  #isProven(): boolean {
    return this.best.bound! <= this.#floor;
  }

  /** The sums that would improve on the collector's bound, and are within a `radius` if one is given. */
  #ranges(radius?: bigint): Range[] {
    const { best: { bound }, problem: { rows, reach } } = this, [allowed] = this.#allowed;
    if (!allowed || this.#isProven()) return [];
    if (bound !== undefined) radius = least(bound - 1n, radius ?? bound);
    if (radius === undefined) return [allowed];
    const near = rangesOf([around(this.target, radius, this.ranking)], rows.places, reach);
    return clampRanges(near, allowed.low, allowed.high);
  }

  #problemOf(ranges: Range[]): Problem {
    const { places } = this.problem.rows;
    const bounds = ranges.map(({ id, low, high }) => (
      { id, min: { units: low, places }, max: { units: high, places } }
    ));
    return { ...this.problem, bounds };
  }

  #narrowingGoal(radius?: bigint): Goal {
    return this.planner.goal(true, Infinity, {
      kind: "nearest",
      targets: () => this.#ranges(radius),
    });
  }

  /** The search for as many matches within a radius as the collector keeps. */
  #planFew(radius?: bigint): Plan {
    const { planner, best } = this;
    return planner.plan(this.#problemOf(this.#ranges(radius)), planner.goal(true, best.size));
  }

  /** Searches within a radius until the bound is within it too, or else raises the floor past it. */
  async *#few(radius: bigint): AsyncGenerator<Finding> {
    const findings = findingsOf(this.#planFew(radius), this.planner.executor, UNWEIGHED);
    const ended = yield* until(findings, () => this.best.bound! <= radius);
    if (ended) this.#floor = most(this.#floor, radius + 1n);
  }

  /** A short walk, which settles a short row and gives a long one a bound. It returns if it settled it. */
  async *#dive(model: Model, radius?: bigint): AsyncGenerator<Finding, boolean> {
    const { executor } = this.planner, walk = planWholeWalk(model, this.#narrowingGoal(radius));
    const findings = findingsOf(walk, executor, UNWEIGHED);
    const ended = yield* executor.within(findings, (steps) => steps > WORK.dive);
    if (ended && radius !== undefined) this.#floor = most(this.#floor, radius + 1n);
    return ended && radius === undefined;
  }

  /** Under inequalities, the nearest are knapsack problems: the greatest sums below, and the least above. */
  async *#fromEitherSide(): AsyncGenerator<Finding> {
    const { planner, target, problem: { rows: { held, places } } } = this;
    for (const sign of [-1n, 1n] as const) {
      const [range] = this.#ranges();
      if (!range) return;
      // The sums within the target itself are among those above its start.
      const start = target.min ? rescale(target.min, places, "up") : range.low;
      const [low, high] = sign < 0n ? [range.low, start - 1n] : [start, range.high];
      const objective = { weights: held!.units, places, sign };
      const side = new Best(SELECTED, ({ hit }) => sign * BigInt(sumOf(hit)), this.best.size);
      const problem = { ...this.#problemOf(clampRanges([range], low, high)), objective };
      const plan = planCheapest(planner, problem, side);
      for await (const finding of findingsOf(plan, planner.executor, UNWEIGHED)) {
        await unpack(finding, planner.executor, (match) => side.add(match));
        yield finding;
      }
    }
  }

  /** For a solver that cannot narrow as it goes: doubles the radius, and then bisects it. */
  async *#bisect(radius: bigint): AsyncGenerator<Finding> {
    const [{ low, high }] = this.#allowed;
    for (; this.best.bound === undefined; radius *= 2n) {
      const [range] = this.#ranges(radius);
      yield* this.#few(radius);
      if (range?.low === low && range.high === high && this.best.bound === undefined) return;
    }
    while (!this.#isProven()) yield* this.#few((this.#floor + this.best.bound - 1n) / 2n);
  }

  async *#run(model: Model, narrows: boolean): AsyncGenerator<Finding> {
    const { planner, ranking, problem: { rows } } = this;
    const largest = tenTo(ranking.places - rows.places) * most(largestOf(model.row.units), 1n);
    const near = this.#floor + 2n * largest;
    if (planner.allows("branch")) {
      yield* this.#dive(model, near);
      if (this.best.bound === undefined && (yield* this.#dive(model))) return;
    } else yield* this.#few(near);
    // Where matches are many, those at the floor are found long before the search could be exhausted.
    if (!this.#isProven()) yield* this.#few(this.#floor);
    if (this.#isProven()) return;
    const { sides } = model, inequalities = sides.every(({ low, high }) => low < high);
    if (planner.allows("branch") && sides.length > 0 && inequalities) {
      return yield* this.#fromEitherSide();
    }
    if (!narrows) return yield* this.#bisect(near);
    const plan = planner.plan(this.#problemOf(this.#ranges()), this.#narrowingGoal());
    yield* until(findingsOf(plan, planner.executor, UNWEIGHED), () => this.#isProven());
  }

  plan(): Plan {
    const { planner, planner: { options: { algorithm } } } = this, model = this.#model;
    const whole = this.#problemOf(this.#ranges());
    if (!hasModels(whole) || algorithm === "listed") {
      const listing = planListing(planner, whole);
      return {
        ...listing,
        run: (...how) => until(findingsOf(listing, ...how), () => this.#isProven()),
      };
    }
    if (!model) return planNothing(algorithm);
    const narrowing = planner.offer(whole, this.#narrowingGoal()),
      last = narrowing ?? this.#planFew();
    const [{ low, high }] = this.#allowed;
    const searches = 2 + (narrowing ? 0 : 2 * Math.log2(Number(high - low) + 1));
    const work = Math.min(last.work, COSTS.case);
    return {
      ...last,
      forecast: "none",
      work,
      hostWork: work,
      worstWork: searches * last.worstWork +
        Math.min(WORK.dive, planWholeWalk(model, this.#narrowingGoal()).work),
      method: `${last.method}, within a range that each nearer match narrows`,
      run: () => this.#run(model, !!narrowing),
    };
  }
}

/**
 * The plan whose findings include the matches of a problem that are nearest to `target`. Each finding
 * must be added to `best`, which goes by `ranking`, before the next is asked for.
 */
export function planNearest(...asked: ConstructorParameters<typeof Nearest>): Plan {
  return new Nearest(...asked).plan();
}
