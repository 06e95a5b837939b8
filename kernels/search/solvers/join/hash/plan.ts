// The hash join, for equations: modular Schroeppel and Shamir. Each half of the items has a small
// table, and a large one in buckets by residue. In the residue class r, a small entry a meets just the
// bucket r - a, so the half sums of a class are made with no sort and no search. The right half holds
// the target less its sums. The two are joined on a fingerprint, and every hit is added up exactly.
import type { Capacity } from "../../../../executor/batch.ts";
import { counted } from "../../../../support/text.ts";
import {
  bitsOf,
  expectedCandidates,
  expectedMatches,
  jointSelectivity,
  widthOf,
} from "../../../model/estimate.ts";
import type { Model } from "../../../model/model.ts";
import type { Range } from "../../../model/targets.ts";
import { COSTS, KERNELS } from "../../costs.ts";
import { type BatchPlan, cheapest, type Goal, narrows, neededShare } from "../../solver.ts";
import { batchesOf, type System } from "./batch.ts";
import { collisionsOf, combined, multiplicityOf } from "./hashes.ts";
import { ENTRY_BYTES, halvesOf, layoutOf, type Shape, SHAPES, sizeOfLayout } from "./layout.ts";

/** The most items, uses of one, and weights in all; these keep the exact sums short. */
const MAX_ITEMS = 128;
const MAX_USES = 2 ** 12 - 1;
const MAX_WEIGHTS = 2 ** 14;
/** Fewer bits of choice than this are sorted sooner than their hashes could be planned. */
const MIN_BITS = 30;
/** The most sums of the ranges to take as an equation each, and the most joins for outer items. */
const MAX_POINTS = 2 ** 12;
const MAX_JOINS = 2 ** 24;

const TABLE_SHARES = [1, 2 ** -3, 2 ** -6];

/** A shape of tables, with the work of the whole join and of what the goal needs of it. */
interface Costed {
  shape: Shape;
  joins: number;
  entries: number;
  whole: number;
  work: number;
}

/** The equations of a model, with the sum among them if it is `hashed`, and a range for each turn. */
export function systemOf(model: Model, hashed: boolean): System {
  const { values, rough, ranges, minSize, maxSize, sized, sides } = model;
  const ones = { weights: values.map(() => 1n), rough: rough.map(() => 1) };
  const size = {
    ...ones,
    low: BigInt(Math.max(minSize, Number(model.admitsEmpty))),
    high: BigInt(maxSize),
  };
  const equations = [...sized ? [size] : [], ...sides].filter(({ low, high }) => low === high);
  const hashes = values.map((value, k) =>
    combined([hashed ? value : 0n, ...equations.map(({ weights }) => weights[k])])
  );
  const turns = !hashed ? ranges : ranges.flatMap(({ id, low, high }) =>
    Array.from(
      { length: Number(high - low) + 1 },
      (_, k) => ({ id, low: low + BigInt(k), high: low + BigInt(k) }),
    )
  );
  const targetOf = ({ low }: Range): bigint =>
    combined([hashed ? low : 0n, ...equations.map(({ low }) => low)]);
  return {
    model,
    equations,
    hashes,
    turns: size.low > size.high ? [] : turns,
    targetOf,
    checks: [size, ...sides],
  };
}

/** A system as a plan, which meets about so many true `hits`. */
export function planOfSystem(
  system: System,
  goal: Goal,
  hits: number,
  shapes: typeof SHAPES = SHAPES,
): BatchPlan | undefined {
  const { model, model: { uses }, equations, turns } = system;
  const needed = neededShare(goal, expectedMatches(model));
  /** The cheapest size of tables for an engine. Smaller ones are built sooner, which suits a limit. */
  const bestFor = (engine: Capacity["engine"]): Costed =>
    TABLE_SHARES.map((share): Costed => {
      const shape = { ...shapes[engine], maxEntries: share * shapes[engine].maxEntries };
      const { left, right, joins, entries } = sizeOfLayout(
        uses,
        layoutOf(uses, shape, {
          bytes: goal.memory.total,
          arrayBytes: 2 ** 31,
          workgroupBytes: Infinity,
        }),
      );
      const whole = turns.length * joins * (COSTS.halfSum * (2 * left + right) + COSTS.join) +
        COSTS.hit * hits;
      return { shape, joins, entries, whole, work: COSTS.hashEntry * entries + needed * whole };
    }).reduce((best, each) => each.work < best.work / 2 ? each : best);
  const [cpu, gpu] = [bestFor("cpu"), bestFor("hardware")];
  if (gpu.joins > MAX_JOINS) return undefined;
  const count = equations.length + Number(turns[0]?.low === turns[0]?.high);
  return {
    algorithm: "join",
    forecast: needed < 1 ? "rough" : "firm",
    work: COSTS.join + cpu.work,
    hostWork: COSTS.join,
    worstWork: COSTS.join + cpu.work + (1 - needed) * cpu.whole,
    tableBytes: 0,
    // Its tables shrink to fit a memory limit.
    batchBytes: ENTRY_BYTES * gpu.entries,
    speedup: KERNELS.hashed.speedup * cpu.work / gpu.work,
    starts: 1,
    method: `meets in the middle of ${uses.length} items, by a hash of ${
      counted(count, "equation")
    }`,
    batches: (capacity, part, weight) =>
      batchesOf(
        { system, goal, hits, needed },
        bestFor(capacity.engine).shape,
        capacity,
        part,
        weight,
      ),
  };
}

/** The cheapest hash join of a model, if it has an equation and its half sums seldom collide. */
export function planHashed(model: Model, goal: Goal): BatchPlan | undefined {
  const { uses, ranges, sides } = model;
  const bits = bitsOf(uses), hasEquation = sides.some(({ low, high }) => low === high);
  if (uses.length > MAX_ITEMS || uses.length * sides.length > MAX_WEIGHTS) return undefined;
  if (uses.some((most) => most > MAX_USES) || bits < MIN_BITS && !hasEquation && !model.wide) {
    return undefined;
  }
  const ways = [true, false].filter((hashed) =>
    hashed ? !narrows(goal) && widthOf(ranges) <= MAX_POINTS : hasEquation
  );
  return cheapest(
    ways.slice(0, model.wide ? 1 : 2).map((hashed) => {
      const system = systemOf(model, hashed);
      // No other join takes wide sums, and doubles cannot estimate them.
      if (model.wide) return planOfSystem(system, goal, multiplicityOf(system.hashes, uses));
      // Where one hash has more sums than a class, sorting them counts their matches far sooner.
      const crowded = halvesOf(uses).some((half) =>
        collisionsOf(system.hashes, uses, half) > SHAPES.cpu.sums
      );
      if (crowded) return undefined;
      const all = hashed
        ? expectedCandidates({ ...model, sized: false })
        : 2 ** bits * ranges.length;
      // A count must look at every hit, where a sorted join would count them by the span.
      const repeats = goal.list ? 0 : multiplicityOf(system.hashes, uses);
      return planOfSystem(
        system,
        goal,
        Math.max(all * jointSelectivity(model, system.equations), repeats),
      );
    }),
  );
}
