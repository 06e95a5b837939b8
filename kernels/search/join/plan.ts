// Meeting in the middle: a match is one entry from each of four sorted tables. The sums of the
// first two are sorted a window at a time, and those of the other two look their partners up.
import {
  type Batch,
  type Capacity,
  type Goal,
  knownBatch,
  type RowPlan,
  SORTED_MATCHES,
} from "../batch.ts";
import type { Items } from "../items.ts";
import { batchesOfBox, PAIR_BYTES } from "./batch.ts";
import { shareOfBox, wholeOf } from "./box.ts";
import { byAllItems } from "./by_items.ts";
import { bySize } from "./by_size.ts";
import { bySomeItems } from "./by_some_items.ts";
import { JOIN_WORK, PAIR_WORK, type Strategy } from "./estimate.ts";

/** After this many joins with nothing to run, the loop gets a turn, so that it can be cancelled. */
const IDLE_PARTS = 256;
const DEAD_END_WORK = 1e3;
/** A row of less work is searched whole even under a limit, so that its first matches are known. */
const SORTED_WORK = 2e8;
const SAFE_WORK = 1e10;

/** The batches of a strategy. It stops short, and returns false, after about `budget` steps. */
export function* batchesOf(
  strategy: Strategy,
  capacity: Capacity,
  weight: number,
  budget: number = Infinity,
): Generator<Batch, boolean> {
  let [idle, spent] = [0, 0];
  for (const [part, share] of strategy.parts()) {
    if (spent > budget) return false;
    const whole = part && wholeOf(part);
    const box = whole && shareOfBox(whole, part.items.problem.shard);
    spent += part ? JOIN_WORK + PAIR_WORK * (whole ? whole.left + whole.right : 0) : DEAD_END_WORK;
    if (box) yield* batchesOfBox(box, capacity, weight * share);
    else if (++idle % IDLE_PARTS === 0) yield knownBatch({ count: 0n });
  }
  return true;
}

/** The cheapest strategy. It spends little on planning if a `rival` plan takes little work. */
function cheapest(items: Items, goal: Goal, rival: number): Strategy {
  const cheaper = (a: Strategy, b?: Strategy): Strategy => b && b.work <= a.work ? b : a;
  const estimated = cheaper(bySomeItems(items, goal), bySize(items, goal));
  return cheaper(estimated, byAllItems(items, goal, Math.min(estimated.work, rival)));
}

export function planJoin(items: Items, goal: Goal, rival: number): RowPlan {
  const whole = cheapest(items, { ...goal, limit: Infinity }, rival);
  const sortable = whole.work < SORTED_WORK;
  // A search that counts on finding matches early may be wrong about that. It may start again as the
  // whole search only while its matches are being held; without that way out it is a last resort.
  const retractable = goal.list && goal.limit <= SORTED_MATCHES;
  const hopeful = !sortable && goal.limit < Infinity && (retractable || whole.work > SAFE_WORK);
  const best = hopeful ? cheapest(items, goal, rival) : whole;
  return {
    ...best,
    algorithm: "join",
    sortable,
    bytes: best.pairs * (PAIR_BYTES.left + PAIR_BYTES.right) / 2,
    *batches(capacity: Capacity, weight: number): Generator<Batch> {
      const budget = hopeful && retractable ? whole.work : Infinity;
      if (yield* batchesOf(best, capacity, weight, budget)) return;
      yield knownBatch({ count: 0n, restarts: items.row });
      yield* batchesOf(whole, capacity, weight);
    },
  };
}
