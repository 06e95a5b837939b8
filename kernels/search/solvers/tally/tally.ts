// Tally: dynamic programming over sums, the pseudo-polynomial method for subset sum. The number of
// combinations of each size and sum is a coefficient of a product of polynomials, one for each item,
// which is multiplied out in a table. Walking back through it gives any match by its rank.
// Time: items × sums × sizes × the words of a count. Memory: sums × sizes.
import { formatCount } from "../../../support/display.ts";
import type { Part } from "../../../support/span.ts";
import { least } from "../../../support/bigints.ts";
import { bitsOf, expectedMatches } from "../../model/estimate.ts";
import type { Finding } from "../../model/hits.ts";
import type { Model } from "../../model/model.ts";
import { COSTS, KERNELS, PLANNING } from "../costs.ts";
import { findingOf, type Goal, type Plan, type Solver, steered } from "../solver.ts";
import { itemReadings, readItems } from "./by_item.ts";
import { factorsIn, Product, Readings } from "./count.ts";
import { smallestLayout } from "./layout.ts";
import { MODULUS_BITS } from "./residues.ts";
import { unrank } from "./unrank.ts";

const MAX_MODULI = 2 ** 14;
/** The most cells to read, for the counts by item. */
const MAX_READINGS = 2 ** 23;
/** The matches of one walk back. */
const PATHS = 2 ** 16;

/** The ranks of the matches that fall to a part of the search. */
function shareOf(total: bigint, { index, count }: Part): bigint[] {
  return [index, index + 1].map((end) => total * BigInt(end) / BigInt(count));
}

/** The ranks to list, a walk's worth at a time. */
async function* ranksOf(
  total: bigint,
  part: Part,
  { selection, limit }: Goal,
): AsyncGenerator<bigint[]> {
  const drawn = selection.kind === "sample" ? await selection.draw(total) : undefined;
  let [first, end] = drawn ? [0n, BigInt(drawn.length)] : shareOf(total, part);
  if (limit < Infinity) end = least(end, first + BigInt(limit + 1));
  for (; first < end; first += BigInt(PATHS)) {
    const length = Math.min(Number(end - first), PATHS);
    yield Array.from({ length }, (_, k) => drawn ? drawn[Number(first) + k] : first + BigInt(k));
  }
}

/** The tally plan, unless its table would not fit. */
function planTally(model: Model, goal: Goal): Plan | undefined {
  const { uses, maxSize } = model, { selection, list, limit, memory } = goal;
  const by = selection.kind === "counts" ? selection.by : undefined;
  const layout = smallestLayout(model);
  if (!layout) return undefined;
  const { sizes, sums, windows } = layout, cells = sizes * sums;
  const bits = Math.min(bitsOf(uses), maxSize * Math.log2(uses.length + 1)) +
    Math.log2(model.ranges.length);
  const moduli = Math.ceil((bits + 1) / MODULUS_BITS);
  const read = 2 * windows.length + (by === "item" ? itemReadings(layout) : 0);
  const bytes = 8 * (cells + read);
  if (bytes > memory.table || moduli > MAX_MODULI || read > MAX_READINGS) return undefined;

  const pass = COSTS.cell * factorsIn(layout) * cells;
  const expected = list ? expectedMatches(model) : 0,
    listed = Math.min(expected, limit + 1);
  // The walk back needs only as many moduli as the count turns out to have.
  const needed = Math.min(moduli, Math.ceil(Math.log2(expected + 2) / MODULUS_BITS));
  if (list && limit < Infinity && 4 * cells * needed > memory.table) return undefined;
  const hostWork = needed *
    (2 * pass * Math.ceil(listed / PATHS) + COSTS.path * uses.length * listed);
  const work = moduli * (pass + COSTS.addition * read) + COSTS.table + hostWork;
  return {
    algorithm: "tally",
    forecast: "firm",
    work,
    hostWork,
    worstWork: work,
    tableBytes: Math.max(bytes, list ? 4 * cells * needed : 0),
    batchBytes: 0,
    speedup: KERNELS.tally.speedup,
    starts: 1,
    method: `counts in a table of ${formatCount(cells)} sizes and sums, ` +
      (list ? "and walks back through it to each match" : "without listing"),
    async *run(executor, { part, weight }): AsyncGenerator<Finding> {
      const product = new Product(layout, bits), readings = new Readings(product);
      const ids = [...new Set(windows.map(({ id }) => id))],
        numbers = new Map(ids.map((id, k) => [id, k]));
      for (const { id, size, low, high } of windows) {
        readings.add(numbers.get(id)!, 1, size, low, high);
      }
      const byItem = by === "item" ? readItems(readings) : undefined;
      const counts = await readings.read(executor, memory.table, list ? weight / 2 : weight);
      const sum = (): bigint => ids.reduce((all, _, k) => all + counts[k], 0n), gross = sum();
      for (const { id, holdsEmpty } of windows) counts[numbers.get(id)!] -= BigInt(holdsEmpty);
      const total = sum(), [first, end] = shareOf(total, part);
      if (!list) {
        const own = ([key, count]: [number, bigint]): [number, bigint] => {
          const [first, end] = shareOf(count, part);
          return [key, end - first];
        };
        const shares = ids.map((id, k) => own([id, counts[k]]));
        const count = by ? shares.reduce((all, [, share]) => all + share, 0n) : end - first;
        const each = by && (byItem?.(counts, gross, total).map(own) ?? shares);
        return yield { ...findingOf(model, goal, count), each };
      }
      for await (const ranks of ranksOf(total, part, goal)) {
        const choices = await executor.finish(await unrank(product, gross, ranks));
        yield* executor.run([{
          weight: weight / 2 * ranks.length / Math.min(Number(end - first), limit + 1),
          onHost: () => findingOf(model, goal, BigInt(ranks.length), choices),
        }]);
      }
    },
  };
}

export const tally: Solver = {
  algorithm: "tally",
  selections: ["all", "counts", "sample"],
  planningWork: PLANNING.tally,
  limits: "its table of sums would not fit",
  planModel: (model, goal) => planTally(steered(model, goal), goal),
};
