// Generated knapsacks of the 13 classes of Pisinger (2005), "Where are the hard knapsack problems?".
import { draw } from "./workloads.ts";

type Item = [weight: number, profit: number];
/** Makes an item whose weights run up to `range`. `from` draws a whole number within bounds. */
type Maker = (from: (low: number, high: number) => number, range: number) => Item;

const byWeight =
  (profitOf: (weight: number, ...rest: Parameters<Maker>) => number): Maker => (from, range) => {
    const weight = from(1, range);
    return [weight, profitOf(weight, from, range)];
  };

const MAKERS: Record<string, Maker> = {
  "uncorrelated": byWeight((_, from, r) => from(1, r)),
  "weakly correlated": byWeight((w, from, r) => from(Math.max(1, w - r / 10), w + r / 10)),
  "strongly correlated": byWeight((w, _, r) => w + r / 10),
  "inverse strongly correlated": (from, r) =>
    MAKERS["strongly correlated"](from, r).reverse() as Item,
  "almost strongly correlated": byWeight((w, from, r) =>
    w + r / 10 + from(-Math.ceil(r / 500), Math.ceil(r / 500))
  ),
  "subset sum": byWeight((w) => w),
  "similar weights": (from) => [from(100_000, 100_100), from(1, 1000)],
  "multiple strongly correlated": byWeight((w, _, r) => w + (w % 6 === 0 ? 3 : 2) * r / 10),
  "profit ceiling": byWeight((w) => 3 * Math.ceil(w / 3)),
  "circle": byWeight((w, _, r) => Math.floor(2 / 3 * Math.sqrt(4 * r * r - (w - 2 * r) ** 2))),
};
/** The items of a spanner class are multiples, up to tenfold, of two small ones of another class. */
const SPANNED = ["uncorrelated", "weakly correlated", "strongly correlated"];

export const CLASSES: string[] = [
  ...Object.keys(MAKERS),
  ...SPANNED.map((kind) => `spanner, ${kind}`),
];

/** An instance whose capacity is half of all the weight. `range` is a multiple of 10. */
export function pisinger(
  kind: string,
  length: number,
  range: number = 1000,
): { values: number[]; target: { max: number }; rank: { maximize: number[] } } {
  let drawn = 0;
  const from = (low: number, high: number): number =>
    low + draw(40 + CLASSES.indexOf(kind), drawn++) % (high - low + 1);
  const make = (): Item => MAKERS[kind.replace("spanner, ", "")](from, range);
  const spanners = [make(), make()].map((item) => item.map((x) => Math.ceil(x / 5)));
  const items = Array.from({ length }, () => {
    if (kind in MAKERS) return make();
    const times = from(1, 10);
    return spanners[from(0, 1)].map((x) => times * x);
  });
  const values = items.map(([weight]) => weight),
    max = Math.floor(values.reduce((a, b) => a + b) / 2);
  return { values, target: { max }, rank: { maximize: items.map(([, profit]) => profit) } };
}
