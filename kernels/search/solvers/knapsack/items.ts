// A model with one capacity, in the textbook's form: items of positive weight, by profit for weight.
import { extentOfSide, type Model, rowsOf, type Side, totalOf } from "../../model/model.ts";

/** Doubles hold every sum exactly if the sizes of all terms together stay below this. */
const EXACT = 2 ** 52;

export interface Item {
  /** Its place in the model. If it is `mirrored`, a use here is one that the model does not make. */
  place: number;
  mirrored: boolean;
  weight: number;
  profit: number;
  uses: number;
  /** Its profit for weight, which is infinite if it has no weight. */
  ratio: number;
}

export interface Items {
  items: Item[];
  capacity: number;
  /** The cost of a match is this less its profit. */
  baseCost: number;
  /** The most that rounding can move a bound. */
  margin: number;
}

/** The one bound that some choice of a model breaks, as an upper one; or nothing if there are several. */
function capacityOf(model: Model): { weights: Float64Array; high: number } | undefined {
  const { uses, sized } = model, rows = rowsOf(model).filter((_, r) => r !== 1 || sized);
  const bounds = rows.flatMap((row: Side) => {
    const [min, max] = extentOfSide(row, uses);
    return [
      ...row.high < max ? [{ weights: row.rough, high: Number(row.high) }] : [],
      ...row.low > min
        ? [{ weights: row.rough.map((weight) => -weight), high: -Number(row.low) }]
        : [],
    ];
  });
  return bounds.length > 1 ? undefined : bounds[0] ?? { weights: uses.map(() => 0), high: 0 };
}

/** The items of a model with some `costs`, if it has one capacity and doubles can hold its sums. */
export function itemsOf(model: Model, costs: number[]): Items | undefined {
  const bound = capacityOf(model), { uses } = model;
  if (!bound) return undefined;
  const [weight, cost] = [bound.weights, costs].map((all) =>
    totalOf(uses.map((times, k) => times * Math.abs(all[k])))
  );
  if (Math.max(weight, cost) >= EXACT) return undefined;
  let [capacity, baseCost] = [bound.high, 0];
  const items = Array.from(uses, (uses, place): Item => {
    const mirrored = bound.weights[place] < 0, sign = mirrored ? -1 : 1;
    if (mirrored) capacity -= uses * bound.weights[place], baseCost += uses * costs[place];
    const [weight, profit] = [Math.abs(bound.weights[place]), -sign * costs[place]];
    return {
      place,
      mirrored,
      weight,
      profit,
      uses,
      ratio: weight > 0 ? profit / weight : profit > 0 ? Infinity : -Infinity,
    };
  });
  items.sort((a, b) => b.ratio - a.ratio || b.weight - a.weight);
  return { items, capacity, baseCost, margin: cost * 2 ** -48 };
}

/** The greedy filling: the items before `next` whole, and so many `times` that one. */
export function greedyOf(
  { items, capacity }: Pick<Items, "items" | "capacity">,
): { next: number; times: number; weight: number; profit: number } {
  let [next, weight, profit] = [0, 0, 0];
  for (; next < items.length && items[next].profit > 0; next++) {
    const item = items[next],
      times = Math.min(
        item.uses,
        Math.floor((capacity - weight) / item.weight) || (item.weight ? 0 : Infinity),
      );
    weight += times * item.weight, profit += times * item.profit;
    if (times < item.uses) return { next, times, weight, profit };
  }
  return { next, times: 0, weight, profit };
}
