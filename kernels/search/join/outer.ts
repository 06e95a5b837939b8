// Choices for the items that do not fit the four tables, each of which leaves a join to run.
// All are visited, but first those that leave the tables the sums and sizes they have most of.
import { extentOf, type Items } from "../items.ts";
import { hullOf } from "../targets.ts";
import type { Part } from "./part.ts";

/** What the items from some point on can still add. */
interface Rest {
  min: bigint;
  max: bigint;
  size: number;
}

/** The numbers from 0 to `most`, nearest to `best` first. */
function* outward(best: number, most: number): Generator<number> {
  const start = Math.min(Math.max(Math.round(best) || 0, 0), most);
  for (let step = 0; start + step <= most || start - step >= 0; step++) {
    if (start + step <= most) yield start + step;
    if (step > 0 && start - step >= 0) yield start - step;
  }
}

function restsOf({ values, uses }: Items, inner: number[], outer: number[]): Rest[] {
  const restOf = (members: number[], after: Rest): Rest => {
    const [min, max] = extentOf(members.map((k) => values[k]), members.map((k) => uses[k]));
    return {
      min: after.min + min,
      max: after.max + max,
      size: members.reduce((size, k) => size + uses[k], after.size),
    };
  };
  const rests = [restOf(inner, { min: 0n, max: 0n, size: 0 })];
  for (const item of outer.toReversed()) rests.push(restOf([item], rests.at(-1)!));
  return rests.reverse();
}

/** Every choice of uses for the items not in `inner` that the bounds do not rule out; undefined for a dead end. */
export function* outerChoices(items: Items, inner: number[]): Generator<Part["fixed"] | undefined> {
  const { values, uses, ranges, sized, minSize, maxSize } = items;
  const inside = new Set(inner);
  const outer = [...values.keys()].filter((k) => !inside.has(k)).reverse();
  if (!sized) outer.sort((a, b) => Math.abs(Number(values[b])) - Math.abs(Number(values[a])));
  const rests = restsOf(items, inner, outer);
  const tables = rests.at(-1)!;
  const hull = hullOf(ranges);
  const aim = Number(ranges[0].low + ranges[0].high) / 2;
  const mean = Number(rests[0].min + rests[0].max) / rests[0].size;
  const aimSize = Math.min(
    Math.max(Math.round(aim / mean) || rests[0].size >> 1, minSize),
    maxSize,
  );
  const innerSize = sized
    ? Math.max(Math.min(aimSize, tables.size >> 1), aimSize - rests[0].size + tables.size)
    : tables.size / 2;
  const outerAim = aim - Number(tables.min + tables.max) * innerSize / (tables.size || 1);

  /** The uses of the item at `depth` that keep the outer items on course. */
  const best = (depth: number, sum: bigint, size: number): number => {
    const [item, lacking] = [outer[depth], outerAim - Number(sum)];
    if (!sized) {
      const [min, max] = [
        Number(rests[depth].min - tables.min),
        Number(rests[depth].max - tables.max),
      ];
      const share = (lacking - min) / (max - min);
      return uses[item] * (values[item] < 0n ? 1 - share : share);
    }
    // Values descend, so the item is taken once the run that starts with it no longer overshoots.
    const wanted = aimSize - innerSize - size;
    let [run, left] = [0, wanted];
    for (let at = depth; at < outer.length && left > 0; left -= uses[outer[at++]]) {
      run += Number(values[outer[at]]) * Math.min(left, uses[outer[at]]);
    }
    return run <= lacking ? wanted : wanted - rests[depth + 1].size + tables.size;
  };

  const path: { times: number; sum: bigint; size: number; others: Iterator<number> }[] = [];
  for (let [sum, size] = [0n, 0];;) {
    const rest = rests[path.length];
    const open = sum + rest.min <= hull.high && sum + rest.max >= hull.low && size <= maxSize &&
      size + rest.size >= minSize;
    if (open && path.length < outer.length) {
      path.push({
        times: 0,
        sum,
        size,
        others: outward(best(path.length, sum, size), uses[outer[path.length]]),
      });
    } else {
      yield open
        ? path.flatMap(({ times }, depth): Part["fixed"] =>
          times > 0 ? [[outer[depth], times]] : []
        )
        : undefined;
    }
    let next;
    while (path.length > 0 && (next = path.at(-1)!.others.next()).done) path.pop();
    const step = path.at(-1);
    if (!step) return;
    step.times = next!.value;
    [sum, size] = [
      step.sum + values[outer[path.length - 1]] * BigInt(step.times),
      step.size + step.times,
    ];
  }
}
