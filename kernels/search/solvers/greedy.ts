// A good first match for a ranking: a greedy filling, improved by exchanges. It proves nothing.
import { ChoiceList } from "../model/hits.ts";
import { type Model, multiple, rowsOf } from "../model/model.ts";

/** The most weights that the exchanges look at, for one target and for all together. */
const EXCHANGE_WORK = 2 ** 19;
const ALL_EXCHANGE_WORK = 2 ** 24;

class Filling {
  readonly times: Float64Array;
  readonly #rows: { weights: Float64Array; low: number; high: number; scale: number }[];
  readonly #sums: Float64Array;
  work = 0;

  constructor(private readonly model: Model, private readonly costs: number[]) {
    this.times = new Float64Array(costs.length);
    this.#rows = rowsOf(model).map(({ rough, low, high }, r) => ({
      weights: rough,
      // The empty set is no match.
      low: r === 1 && model.admitsEmpty ? 1 : Number(low),
      high: Number(high),
      scale: rough.reduce((most, weight) => Math.max(most, Math.abs(weight)), 1),
    }));
    this.#sums = new Float64Array(this.#rows.length);
  }

  /** How far the rows are from their bounds, with one more use of `added` and one fewer of `dropped`; -1 is none. */
  violation(added: number = -1, dropped: number = -1): number {
    const rows = this.#rows;
    let total = 0;
    for (let r = 0; r < rows.length; r++) {
      const { weights, low, high, scale } = rows[r];
      const sum = this.#sums[r] + (added < 0 ? 0 : weights[added]) -
        (dropped < 0 ? 0 : weights[dropped]);
      total += Math.max(low - sum, sum - high, 0) / scale;
    }
    return this.work += rows.length, total;
  }

  change(item: number, count: number): void {
    if (item < 0) return;
    this.#rows.forEach(({ weights }, r) => this.#sums[r] += count * weights[item]);
    this.times[item] += count;
  }

  /** Takes the items by their cost for what they use: all that fit of a gainful one, and of others what is needed. */
  fill(): void {
    const { costs, model: { uses, sized } } = this, rows = this.#rows;
    const sizes = costs.map((_, k) =>
      rows.reduce(
        (size, { weights, scale }, r) =>
          size + (r === 1 && !sized ? 0 : Math.abs(weights[k]) / scale),
        2 ** -64,
      )
    );
    const ratios = costs.map((cost, k) => Math.fround(cost / sizes[k]));
    for (
      const k of [...costs.keys()].sort((a, b) => ratios[a] - ratios[b] || sizes[b] - sizes[a])
    ) {
      let [fits, needed] = [uses[k], 0];
      rows.forEach(({ weights: { [k]: weight }, low, high }, r) => {
        const [near, far] = weight > 0 ? [low, high] : [high, low];
        if (weight === 0) return;
        fits = Math.min(fits, Math.floor((far - this.#sums[r]) / weight));
        needed = Math.max(needed, Math.ceil((near - this.#sums[r]) / weight));
      });
      const count = costs[k] < 0 ? fits : Math.min(fits, needed);
      if (count > 0) this.change(k, count);
    }
  }

  /** Makes the exchange of one use for another, or for none, that most lowers the violation and then the cost. Says if there is one. */
  exchange(end: number): boolean {
    const { costs, times, model: { uses } } = this;
    let best = { added: -1, dropped: -1, violation: this.violation(), cost: 0 };
    for (let dropped = -1; dropped < costs.length && this.work < end; dropped++) {
      if (times[dropped] === 0) continue;
      for (let added = -1; added < costs.length; added++) {
        const cost = (added < 0 ? 0 : costs[added]) - (dropped < 0 ? 0 : costs[dropped]);
        if (
          added === dropped || added >= 0 && times[added] === uses[added] ||
          best.violation === 0 && cost >= best.cost
        ) continue;
        const violation = this.violation(added, dropped);
        if (violation < best.violation || violation === best.violation && cost < best.cost) {
          best = { added, dropped, violation, cost };
        }
      }
      this.work += costs.length;
    }
    this.change(best.added, 1), this.change(best.dropped, -1);
    return best.added !== best.dropped;
  }
}

/** A match of low cost in a model of one range, if one is found. It is added up exactly. */
export function greedyChoice(model: Model, costs: bigint[]): ChoiceList {
  const filling = new Filling(model, costs.map(Number)), choices = new ChoiceList();
  filling.fill();
  const work = Math.min(EXCHANGE_WORK, ALL_EXCHANGE_WORK / model.row.problem.centres.length);
  for (const end = filling.work + work; filling.exchange(end););
  const used = [...filling.times.entries()].filter(([, times]) => times > 0);
  const holds = rowsOf(model).every(({ weights, low, high }) => {
    const sum = used.reduce((sum, [k, times]) => sum + multiple(weights[k], times), 0n);
    return low <= sum && sum <= high;
  });
  if (holds && (used.length > 0 || !model.admitsEmpty)) {
    choices.push(model.ranges[0].id, used.flat());
  }
  return choices;
}
