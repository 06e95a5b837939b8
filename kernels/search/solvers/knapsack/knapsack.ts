// Knapsack: the best matches under one capacity, whatever its size. See core.ts for the method.
// Time: mostly a few passes over the items, but up to the items times the capacity. Memory: any limit.
import { formatCount } from "../../../support/display.ts";
import { bitsOf } from "../../model/estimate.ts";
import { ChoiceList, type Finding } from "../../model/hits.ts";
import type { Model } from "../../model/model.ts";
import { costsOf, gcd } from "../../model/presolve.ts";
import { COSTS } from "../costs.ts";
import { findingOf, type Goal, onHost, type Plan, type Solver } from "../solver.ts";
import { Core } from "./core.ts";
import { itemsOf } from "./items.ts";

function planKnapsack(model: Model, goal: Goal): Plan | undefined {
  const { selection, limit, memory } = goal,
    { uses, uses: { length }, admitsEmpty, ranges } = model;
  if (selection.kind !== "cheapest" || ranges.length > 1 || limit === Infinity) return undefined;
  // Costs with a common factor cannot improve by less than that factor.
  const { weights, shift } = costsOf(model, selection.objective),
    step = weights.reduce(gcd, 0n) || 1n;
  const problem = itemsOf(model, weights.map((weight) => Number(weight / step)));
  if (!problem) return undefined;
  const { items, capacity, baseCost } = problem;
  /** The profit that a match must pass, by the collector's bound. */
  const floor = (bound = selection.bound()): number =>
    bound === undefined
      ? -Infinity
      : baseCost - Number((bound - shift) / step + BigInt((bound - shift) % step > 0n));
  const states = Math.min(2 ** bitsOf(uses), 2 * limit * (capacity + 1));
  return {
    ...onHost({
      algorithm: "knapsack",
      forecast: "none",
      work: COSTS.item * length,
      worstWork: COSTS.case + COSTS.item * length + COSTS.state * states * bitsOf(uses),
      tableBytes: Math.min(memory.table, 256 * (length + states)),
      method: `merges lists of weights and profits over an expanding core of ${
        formatCount(length)
      } items`,
    }),
    *batches() {
      // The empty set is no match, so one more is needed unless that cannot be among the best.
      const core = new Core(
          problem,
          limit + Number(admitsEmpty && floor() < baseCost),
          memory.table,
        ),
        steps = core.run();
      let done = false;
      const batch = {
        weight: 0,
        steps: 0,
        onHost(): Finding {
          const before = core.steps, choices = new ChoiceList();
          core.floor = Math.max(core.floor, floor());
          done = !!steps.next().done;
          batch.steps = COSTS.state * (core.steps - before);
          for (const times of core.take()) {
            const chosen = items.flatMap(({ place, mirrored, uses }, at) => {
              const used = mirrored ? uses - times[at] : times[at];
              return used > 0 ? [place, used] : [];
            });
            if (chosen.length > 0 || !admitsEmpty) choices.push(ranges[0].id, chosen);
          }
          return findingOf(model, goal, BigInt(choices.length), choices);
        },
      };
      while (!done) yield batch;
    },
  };
}

export const knapsack: Solver = {
  algorithm: "knapsack",
  selections: ["cheapest"],
  planningWork: 0,
  limits:
    "it finds only the best few by a rank, under one bound on one sum, whose terms add up to less than 2^52",
  planModel: planKnapsack,
};
