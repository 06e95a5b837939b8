// The best filling of Pisinger's classes, beside the textbook table in C.
import assert from "node:assert/strict";
import { findSums } from "../../mod.ts";
import { type Figure, wallTime } from "./measure.ts";
import { knapsackPeer } from "./peers.ts";
import { CLASSES, pisinger } from "./pisinger.ts";

/** A table of more cells than this, for all items together, would take minutes and is left out. */
const MOST_CELLS = 1e11;

export async function* benchKnapsack(): AsyncGenerator<Figure> {
  for (const length of [1000, 10_000]) {
    for (const kind of CLASSES) {
      const query = pisinger(kind, length), { values, target: { max }, rank: { maximize } } = query;
      const { ms, result } = await wallTime(3, () => findSums(query, { limit: 1, device: "cpu" }));
      const { indices, score } = result.at(0)!;
      const [weight, profit] = [values, maximize].map((all) =>
        indices.reduce((sum, k) => sum + all[k], 0)
      );
      assert.ok(result.proven && weight <= max && profit === Number(score));
      const text = [[length, max], ...values.map((x, k) => [x, maximize[k]])].flat().join(" ");
      const [peer] = length * max < MOST_CELLS ? await knapsackPeer(text) : [];
      assert.equal(profit, peer?.best ?? profit);
      const name = `knapsack of ${length}, ${kind}: wall time`;
      yield { name, unit: "ms", ours: ms, peer: "C, table", peers: peer?.ms };
    }
  }
}
