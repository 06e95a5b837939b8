// Sums past 63 bits, for the solvers whose sums have 64. They search the top bits of each value, within
// bounds that allow for what is cut off, and what they find is then added up exactly.
import { most } from "../../support/bigints.ts";
import { meetsLinear } from "../model/constraints.ts";
import { expectedMatches } from "../model/estimate.ts";
import { type Finding, type Hit, type ModelHits, sumOf } from "../model/hits.ts";
import { extentOf, type Model, type Side, totalOf } from "../model/model.ts";
import { COSTS } from "../solvers/costs.ts";
import { findingsOf, type Plan, type Solver, withHostWork } from "../solvers/solver.ts";

/** The bits that are kept of a sum. */
const TOP_BITS = 60;

/** A relaxation of a wide model. */
function coarse(model: Model): Model {
  const { uses, minSize, maxSize } = model;
  const cut = <B extends Pick<Side, "low" | "high">>(all: bigint[], bounds: B[]) => {
    const [min, max] = extentOf({ values: all, uses });
    const shift = BigInt(Math.max(0, (max - min).toString(2).length - TOP_BITS));
    const values = all.map((value) => value >> shift), extent = extentOf({ values, uses });
    const lost = shift > 0n ? BigInt(maxSize) : 0n;
    const ranges = bounds.map((each) => (
      { ...each, low: most((each.low >> shift) - lost, extent[0]), high: each.high >> shift }
    ));
    return { values, rough: Float64Array.from(values, Number), extent, ranges };
  };
  return {
    ...model,
    ...cut(model.values, model.ranges),
    sides: model.sides.map((side) => {
      const { values: weights, rough, ranges: [bounds] } = cut(side.weights, [side]);
      return { ...bounds, weights, rough };
    }),
    sized: minSize > 0 || maxSize < totalOf(uses),
    wide: false,
    count: undefined,
  };
}

/** A solver that takes a wide model by its top bits. */
export function byTopBits(solver: Solver): Solver {
  return {
    ...solver,
    planModel(model, goal, rivals): Plan | undefined {
      if (!model.wide) return solver.planModel!(model, goal, rivals);
      if (goal.selection.kind !== "all") return undefined;
      const relaxed = coarse(model),
        { domain: { targets }, row: { problem: { constraints } } } = model;
      const plan = solver.planModel!(relaxed, { ...goal, list: true, limit: Infinity }, []);
      const byId = new Map(targets.map((target) => [target.id, target]));
      const holds = (hit: Hit): boolean => {
        const sum = sumOf(hit), { low, high } = byId.get(hit.target)!;
        return low <= sum && sum <= high &&
          constraints.every((each) => meetsLinear(each, Uint32Array.from(hit.indices)));
      };
      return plan && {
        ...withHostWork(plan, COSTS.match * expectedMatches(relaxed)),
        method: `takes the top ${TOP_BITS} bits of the sums, and ${plan.method}`,
        async *run(executor, share): AsyncGenerator<Finding> {
          for await (const { row, matches: all } of findingsOf(plan, executor, share)) {
            const matches = (all as ModelHits | undefined)?.filter(holds);
            if (matches?.length) {
              yield { row, count: BigInt(matches.length), ...goal.list && { matches } };
            }
          }
        },
      };
    },
  };
}

/** A solver that offers nothing for a wide model. */
export function narrowOnly(solver: Solver): Solver {
  return {
    ...solver,
    planModel: (model, ...rest) => model.wide ? undefined : solver.planModel!(model, ...rest),
  };
}
