// A bound on the profit from the number of items (Martello and Toth). Where profits follow weights, the
// linear relaxation uses a fraction of one more item than fits, or of one fewer than is needed.
import type { Steps } from "../../../support/steps.ts";
import { greedyOf, type Item, type Items } from "./items.ts";

/** The steps of the search for a multiplier. Any multiplier gives a true bound. */
const ROUNDS = 40;

/** The linear relaxation when each use pays a `price`: its profit, and its number of uses. */
function relaxed({ items, capacity }: Items, price: number): { profit: number; size: number } {
  const priced = items.map((item) => ({
    ...item,
    profit: item.profit - price,
    ratio: (item.profit - price) / item.weight,
  }))
    .filter(({ profit }) => profit > 0).sort((a, b) => b.ratio - a.ratio);
  const { next, times, weight, profit } = greedyOf({ items: priced, capacity });
  const part = next < priced.length ? (capacity - weight) / priced[next].weight : 0;
  const size = priced.slice(0, next).reduce((sum, { uses }) => sum + uses, times + part);
  return { profit: profit + (part && part * priced[next].profit), size };
}

/** How many uses, of items in some order, add up to at most `total` by a key. */
function usesWithin(items: Item[], key: "weight" | "profit", total: number): number {
  let size = 0;
  for (const { [key]: each, uses } of items) {
    const times = each > 0 ? Math.min(uses, Math.floor(total / each)) : uses;
    size += times, total -= times * each;
    if (times < uses) break;
  }
  return size;
}

/** A profit that no match passes unless it has at most `floor`. */
export function* cardinalityBound(problem: Items, floor: number): Steps<number> {
  const { items, capacity, margin } = problem, { profit, size } = relaxed(problem, 0);
  const most = usesWithin(items.toSorted((a, b) => a.weight - b.weight), "weight", capacity);
  const gainful = items.filter(({ profit }) => profit > 0).sort((a, b) => b.profit - a.profit);
  const fewest = floor >= 0 ? usesWithin(gainful, "profit", floor) + 1 : 0;
  const wanted = Math.min(Math.max(size, fewest), most), top = gainful[0]?.profit ?? 0;
  if (fewest > most) return floor;
  let best = profit, [low, high] = wanted < size ? [0, top] : [-top, 0];
  for (let round = 0; round < ROUNDS && wanted !== size; round++) {
    const price = (low + high) / 2, each = relaxed(problem, price);
    best = Math.min(best, each.profit + price * wanted + Math.abs(price) * most * 2 ** -40);
    if (each.size > wanted) low = price;
    else high = price;
    yield;
  }
  return Math.floor(best + 2 ** 8 * margin);
}
