// The sorted join, for ranges. A match is one entry from each of four sorted tables. The sums of the
// first two are sorted a window at a time, and those of the other two look their partners up.
import { type Batch, inBatches } from "../../../../executor/batch.ts";
import type { Finding } from "../../../model/hits.ts";
import type { Model } from "../../../model/model.ts";
import { COSTS, KERNELS } from "../../costs.ts";
import { type BatchPlan, cheapest, type Goal } from "../../solver.ts";
import { batchesOfTile, PAIR_BYTES } from "./batch.ts";
import { byItems } from "./by_items.ts";
import { bySize } from "./by_size.ts";
import type { Strategy } from "./four_tables.ts";
import { ENTRY_BYTES } from "./table.ts";
import { partOfTile, wholeOf } from "./tile.ts";

/** A strategy as a plan. */
export function planOfStrategy(strategy: Strategy): BatchPlan {
  const { entries, heldEntries, pairs, starts, method } = strategy;
  const hostWork = COSTS.entry * entries + COSTS.join * starts;
  return {
    algorithm: "join",
    forecast: strategy.work < strategy.wholeWork ? "rough" : "firm",
    work: hostWork + strategy.work,
    hostWork,
    worstWork: hostWork + strategy.wholeWork,
    tableBytes: ENTRY_BYTES * heldEntries,
    batchBytes: pairs * (PAIR_BYTES.left + PAIR_BYTES.right) / 2,
    speedup: KERNELS.sorted.speedup,
    starts,
    method,
    *batches(capacity, part, weight): Generator<Batch<Finding>> {
      for (const { share, build } of strategy.joins()) {
        const join = yield* inBatches(build);
        const whole = join && wholeOf(join);
        const tile = whole && partOfTile(whole, part);
        if (tile) yield* batchesOfTile(tile, capacity, weight * share);
      }
    },
  };
}

/** The cheapest sorted join of a model, unless its tables would be too large. */
export function planSorted(model: Model, goal: Goal): BatchPlan | undefined {
  const quarters = byItems(model, goal);
  const small = !quarters || 4 * model.maxSize < model.values.length;
  const strategies = [quarters, small ? bySize(model, goal) : undefined];
  return cheapest(strategies.map((strategy) => strategy && planOfStrategy(strategy)));
}
