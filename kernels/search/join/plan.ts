// Meeting in the middle: a match is one entry from each of four sorted tables. The sums of the
// first two are sorted a window at a time, and those of the other two look their partners up.
import { type Batch, type Capacity, type Goal, knownBatch, type RowPlan } from "../batch.ts";
import type { Items } from "../items.ts";
import { batchesOfBox, PAIR_BYTES } from "./batch.ts";
import { shareOfBox, wholeOf } from "./box.ts";
import { byAllItems } from "./by_items.ts";
import { bySize } from "./by_size.ts";
import { bySomeItems } from "./by_some_items.ts";
import type { Strategy } from "./estimate.ts";

/** After this many joins with nothing to run, the loop gets a turn, so that it can be cancelled. */
const IDLE_PARTS = 256;
/** A row of less work is searched whole even under a limit, so that its first matches are known. */
const SORTED_WORK = 2e8;

/** The batches of a strategy. */
export function* batchesOf(
  strategy: Strategy,
  capacity: Capacity,
  weight: number,
): Generator<Batch> {
  let idle = 0;
  for (const [part, share] of strategy.parts()) {
    const whole = part && wholeOf(part);
    const box = whole && shareOfBox(whole, part.items.problem.shard);
    if (box) yield* batchesOfBox(box, capacity, weight * share);
    else if (++idle % IDLE_PARTS === 0) yield knownBatch(0n, 0);
  }
}

/** The cheapest strategy. It spends little on planning if a `rival` plan takes little work. */
function cheapest(items: Items, goal: Goal, rival: number): Strategy {
  const cheaper = (a: Strategy, b?: Strategy): Strategy => b && b.work <= a.work ? b : a;
  const estimated = cheaper(bySomeItems(items, goal), bySize(items, goal));
  return cheaper(estimated, byAllItems(items, goal, Math.min(estimated.work, rival)));
}

export function planJoin(items: Items, goal: Goal, rival: number): RowPlan {
  const whole = cheapest(
    items,
    { ...goal, limit: Infinity },
    goal.limit < Infinity ? Math.min(rival, SORTED_WORK) : rival,
  );
  const sortable = whole.work < SORTED_WORK;
  const best = sortable || goal.limit === Infinity ? whole : cheapest(items, goal, rival);
  return {
    ...best,
    algorithm: "join",
    sortable,
    bytes: best.pairs * (PAIR_BYTES.left + PAIR_BYTES.right) / 2,
    batches: (capacity, weight) => batchesOf(best, capacity, weight),
  };
}
