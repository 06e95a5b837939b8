// Join: meet in the middle (Horowitz and Sahni), in the memory of Schroeppel and Shamir. The sums of
// one half of the items are met with those of the other, a small share of them at a time: a residue
// class for equations (hash/), and a window for ranges (sorted/).
// Time: the square root of the combinations. Memory: far less, and it can be traded for time.
import type { Model } from "../../model/model.ts";
import { PLANNING } from "../costs.ts";
import { type BatchPlan, cheapest, type Goal, type Solver, steered, timeOf } from "../solver.ts";
import { planHashed } from "./hash/plan.ts";
import { planSorted } from "./sorted/plan.ts";

/** The cheapest join of a model, unless its tables would be too large. */
export function planJoin(model: Model, goal: Goal): BatchPlan | undefined {
  return cheapest([planHashed(model, goal), planSorted(model, goal)], timeOf);
}

/** About how many matches differ from any one only by swapping items of equal value. */
function multiplicityOf({ values, maxSize }: Model): number {
  const different = values.filter((value, k) => value !== values[k - 1]).length;
  return (values.length / different || 1) ** maxSize;
}

export const join: Solver = {
  algorithm: "join",
  selections: ["all", "nearest"],
  planningWork: PLANNING.join,
  limits: "its tables would be too large",
  planModel(given, goal, rivals) {
    const model = steered(given, goal), plan = planJoin(model, goal);
    // A join that goes by size looks at every match, where a tally counts equal ones together.
    const repeats = model.sized && rivals.some(({ algorithm }) => algorithm === "tally")
      ? multiplicityOf(model)
      : 0;
    return plan && { ...plan, worstWork: plan.worstWork + repeats };
  },
};

/** Equations of any width: the hash join needs only their residues. */
export const wideJoin: Solver = {
  ...join,
  planModel: (model, goal) => model.wide ? planHashed(model, goal) : undefined,
};
