// A score that no match of a ranking can beat, for when its time runs out.
import { finish } from "../../../support/steps.ts";
import { objectiveOf } from "../../model/constraints.ts";
import type { Decimal } from "../../model/decimal.ts";
import { multiple } from "../../model/model.ts";
import { costsOf, presolve } from "../../model/presolve.ts";
import type { Problem } from "../../model/problem.ts";
import { rulesOf } from "../../model/rules.ts";
import { rangesOf } from "../../model/targets.ts";
import type { Query } from "../../model/types.ts";
import { leastCostOf } from "../../solvers/branch/optimise.ts";
import { hasModels } from "../planner.ts";

/** For one list, that is the linear relaxation's. Otherwise it is the score of all that is gainful. */
export function leastScoreOf(query: Query, first?: Problem): Decimal {
  if (query.rank === "error") return { units: 0n, places: 0 };
  const objective = finish(objectiveOf(query)), { sign = 1n, places = 0 } = objective ?? {};
  const model = first && query.values && !query.by && hasModels(first) &&
    presolve(first, 0, rangesOf(first.bounds, first.rows.places, first.reach));
  if (model) {
    const { weights, shift } = costsOf(model, objective);
    return { units: sign * (shift + leastCostOf(model, weights)), places };
  }
  const rules = rulesOf(query);
  if (!objective) return { units: BigInt(rules.minSize), places };
  const gains = Array.from<number | bigint, bigint>(
    objective.weights,
    (weight, k) => sign * BigInt(weight) < 0n ? multiple(BigInt(weight), rules.maxUses(k)) : 0n,
  );
  return { units: gains.reduce((a, b) => a + b, 0n), places };
}
