// The batches of a hash join: some residue classes, for one range and one choice of the outer items.
import type { Batch, Capacity, EngineBatch } from "../../../../executor/batch.ts";
import type { Cpu } from "../../../../executor/cpu.ts";
import { concat } from "../../../../runtime/element.ts";
import type { Device } from "../../../../runtime/storage.ts";
import { least } from "../../../../support/bigints.ts";
import { DeviceLostError } from "../../../../support/errors.ts";
import { once } from "../../../../support/once.ts";
import { cutSpan, type Part, sizeOf, type Span, WHOLE } from "../../../../support/span.ts";
import { wordsOf, wrappedBounds } from "../../../../support/words.ts";
import { ChoiceList, type Choices, type Finding } from "../../../model/hits.ts";
import { type Model, multiple, rangesMet, type Side } from "../../../model/model.ts";
import { gcd } from "../../../model/presolve.ts";
import type { Range } from "../../../model/targets.ts";
import { COSTS, KERNELS } from "../../costs.ts";
import { findingOf, type Goal, narrows, openRanges } from "../../solver.ts";
import { forgetTables, hashOnCpu } from "./cpu.ts";
import type { DeviceTables } from "./gpu.ts";
import { listOf, primeFor } from "./hashes.ts";
import { layoutOf, type Shape, SHAPES, sizeOfLayout, takeWithin, waysOf } from "./layout.ts";
import { type HalfTile, type Hashed, type HashTask, type LargeTables, PRIME } from "./task.ts";

const gpuForm = once(() => import("./gpu.ts"));

/** The most hits of a batch, and the memory that each takes. */
const MAX_HITS = 2 ** 20;
const HIT_BYTES = 48;

/** A model as equations that hash to one, and the checks that a hit must pass. */
export interface System {
  model: Model;
  /** The hashed ones, but for the sum. */
  equations: Side[];
  /** The hash of each item. */
  hashes: bigint[];
  /** The ranges of the sum to join for in turn, and the hash that a match of each has. */
  turns: Range[];
  targetOf(turn: Range): bigint;
  /** Every constraint but the sum. */
  checks: Side[];
}

/** A system with about how many true hits it has, and the share of them that the goal needs. */
export interface HashSearch {
  system: System;
  goal: Goal;
  hits: number;
  needed: number;
}

/** One join: what its batches share. */
interface Join extends HashSearch {
  task: Omit<HashTask, "classes" | "halves" | "bounds">;
  /** The items of `task.radices`; and the outer ones, with their uses. */
  items: number[];
  outer: [item: number, uses: number][];
  turn: Range;
  onDevice(): Promise<DeviceTables>;
  /** The steps of one residue class. */
  stepsEach: number;
}

/** Gives `choose` the uses of some items that a number stands for. */
function decode(
  uses: Float64Array,
  items: number[],
  number: number,
  choose: (item: number, uses: number) => void,
): void {
  for (const item of items) {
    const times = number % (uses[item] + 1);
    if (times > 0) choose(item, times);
    number = (number - times) / (uses[item] + 1);
  }
}

/** The numbers below `count`, scattered, so that the first few are typical ones. */
function* scattered(count: number): Generator<number> {
  let stride = Math.round(0.618 * count);
  while (gcd(BigInt(stride), BigInt(count)) !== 1n) stride++;
  for (let k = 0, at = stride % count; k < count; k++, at = (at + stride) % count) yield at;
}

/** A small table as `HashTask.smalls` has it, for half `h` of one part. */
function smallsOf(
  list: Uint32Array,
  h: number,
  { parts, classes }: LargeTables,
  index: number,
): Uint32Array {
  const smalls = new Uint32Array(2 * list.length), modulus = parts * classes;
  for (let k = 0; 2 * k < list.length; k++) {
    const lacking = (index + modulus - list[2 * k]) % modulus;
    smalls[4 * k] = h * modulus + lacking % parts * classes;
    smalls[4 * k + 1] = lacking / parts;
    smalls[4 * k + 2] = list[2 * k + 1];
    smalls[4 * k + 3] = k;
  }
  return smalls;
}

/** A part takes the matches whose left half has a hash with that remainder, whatever the layout. */
export function* batchesOf(
  job: HashSearch,
  shape: Shape,
  capacity: Capacity,
  part: Part,
  weight: number,
): Generator<Batch<Finding>> {
  const { model: { uses, values }, hashes, turns, targetOf, checks } = job.system;
  const layout = layoutOf(uses, shape, capacity, part.count), { halves } = layout;
  const classes = primeFor(hashes, layout.classes);
  const signed = [hashes, hashes.map((hash) => -hash)], modulus = part.count * classes;
  const lists = halves.flatMap(({ large }, h) => {
    const [first] = takeWithin(uses, large, Math.sqrt(waysOf(uses, large)));
    return [large.slice(0, first.length), large.slice(first.length)].map((items) =>
      listOf(signed[h], uses, items, modulus)
    );
  });
  const tables = { key: crypto.randomUUID(), parts: part.count, classes, lists };
  const runs = halves.flatMap(({ small, large }) => [small, large]), items = runs.flat();
  const common = {
    tables,
    radices: Uint32Array.from(items, (k) => uses[k] + 1),
    ends: runs.map((_, r) => runs.slice(0, r + 1).flat().length),
    weights: wordsOf(
      BigInt64Array.from(
        [{ weights: values }, ...checks].flatMap(({ weights }) => items.map((k) => weights[k])),
      ),
    ),
    list: job.goal.list || job.system.model.wide,
    room: Math.max(
      1,
      Math.floor(Math.min(MAX_HITS, capacity.bytes / 16 / HIT_BYTES, capacity.arrayBytes / 32)),
    ),
  };

  const { left, right, joins } = sizeOfLayout(uses, layout);
  const all = turns.length * joins * modulus;
  const hitsInClass = job.hits / all + left * right / modulus ** 2 / PRIME;
  const { pace } = capacity, stepsEach = COSTS.halfSum * (left + right) / modulus;
  const size = Math.min(pace.fixedSteps(KERNELS.hashed) / stepsEach, common.room / 2 / hitsInClass);
  const roomy = layoutOf(uses, shape, { ...capacity, bytes: Infinity }, part.count);
  if (joins > sizeOfLayout(uses, roomy).joins) pace.splitFor.add("memory");
  using held = new DisposableStack();
  const onDevice = once(async () =>
    held.use(new (await gpuForm()).DeviceTables(tables, left / modulus, pace))
  );
  using _ = { [Symbol.dispose]: forgetTables };
  for (const turn of turns) {
    for (const number of scattered(joins)) {
      const outer: Join["outer"] = [];
      decode(uses, halves.flatMap((half) => half.outer), number, (...choice) => outer.push(choice));
      const smalls = halves.map((half, h) => {
        const own = outer.filter(([item]) => half.outer.includes(item));
        const base = own.reduce(
          (sum, [item, times]) => sum + multiple(signed[h][item], times),
          h > 0 ? targetOf(turn) : 0n,
        );
        return smallsOf(listOf(signed[h], uses, half.small, modulus, base), h, tables, part.index);
      });
      const task = { ...common, smalls: concat("u32", smalls) };
      const join = { ...job, task, items, outer, turn, onDevice, stepsEach };
      const [lefts, rights] = smalls.map(({ length }) => length / 4);
      const whole = [[0, lefts] as const, [lefts, lefts + rights] as const].map((smalls) => ({
        smalls,
        slice: WHOLE,
      }));
      // Under a limit, a batch is no larger than should be needed, unless that is very small.
      for (
        const span of cutSpan([0, classes], Math.min(size, Math.max(job.needed * all, size / 64)))
      ) {
        yield new HashBatch(join, span, whole, weight * sizeOf(span) * part.count / all);
      }
    }
  }
}

/** Two tiles for one: half of its small entries each, or where it has one, half of its slice. */
function halved({ smalls, slice: { index, count } }: HalfTile): HalfTile[] {
  if (sizeOf(smalls) > 1) {
    return [...cutSpan(smalls, Math.ceil(sizeOf(smalls) / 2))].map((smalls) => ({
      smalls,
      slice: WHOLE,
    }));
  }
  return [0, 1].map((k) => ({ smalls, slice: { index: index + k * count, count: 2 * count } }));
}

class HashBatch implements EngineBatch<Finding> {
  constructor(
    private readonly join: Join,
    private readonly classes: Span,
    private readonly halves: HalfTile[],
    readonly weight: number,
  ) {}

  split(): Iterable<Batch<Finding>> | undefined {
    const { join, classes, halves, weight } = this;
    if (sizeOf(classes) > 1) {
      return cutSpan(classes, Math.ceil(sizeOf(classes) / 4)).map((span) =>
        new HashBatch(join, span, halves, weight * sizeOf(span) / sizeOf(classes))
      );
    }
    const [left, right] = halves.map(({ smalls, slice }) => sizeOf(smalls) / slice.count),
      h = Number(right >= left);
    if (halves[h].slice.count > SHAPES.hardware.maxEntries) return undefined;
    return halved(halves[h]).map((half) =>
      new HashBatch(join, classes, halves.with(h, half), weight / 2)
    );
  }

  get steps(): number {
    return this.join.stepsEach * sizeOf(this.classes);
  }

  fit({ pace }: Capacity): Iterable<Batch<Finding>> {
    const { join, classes, halves, weight } = this;
    // The engines order a bucket differently, so its slices would not fit together.
    if (halves.some(({ slice }) => slice.count > 1)) {
      throw new DeviceLostError("The GPU failed within a crowded residue class. Search again.");
    }
    const size = pace.fixedSteps(KERNELS.hashed) / join.stepsEach;
    return cutSpan(classes, size).map((span) =>
      new HashBatch(join, span, halves, weight * sizeOf(span) / sizeOf(classes))
    );
  }

  async onGpu(device: Device): Promise<Finding> {
    const task = this.#task(), { onDevice, stepsEach } = this.join;
    return this.#finding(task && await (await onDevice()).run(device, task, stepsEach));
  }

  async onCpu(cpu: Cpu): Promise<Finding> {
    const task = this.#task();
    return this.#finding(task && await cpu.run(hashOnCpu, task));
  }

  /** Undefined if the targets have narrowed to nothing. */
  #task(): HashTask | undefined {
    const { join: { system: { model, checks }, goal, task, outer, turn }, classes, halves } = this;
    const range = narrows(goal) ? openRanges(model, goal)[0] : turn;
    if (!range) return undefined;
    const bounds = [{ weights: model.values, ...range }, ...checks].map(
      ({ weights, low, high }) => {
        const taken = outer.reduce(
          (sum, [item, times]) => sum + multiple(weights[item], times),
          0n,
        );
        return { low: low - taken, high: least(high, low + 2n ** 64n - 1n) - taken };
      },
    );
    return { ...task, classes, halves, bounds: wrappedBounds(bounds) };
  }

  #finding({ count, tuples }: Hashed = { count: 0, tuples: new Uint32Array() }): Finding {
    const { system: { model }, goal, task: { ends }, items, outer, turn } = this.join;
    if (!goal.list && !model.wide) return findingOf(model, goal, BigInt(count));
    const runs = ends.map((end, r) => items.slice(ends[r - 1] ?? 0, end));
    // A GPU gives them in any order, and a search must repeat.
    const order = new Uint32Array(count).map((_, k) => 4 * k).sort((a, b) =>
      tuples[a + 1] - tuples[b + 1] || tuples[a + 3] - tuples[b + 3] || tuples[a] - tuples[b] ||
      tuples[a + 2] - tuples[b + 2]
    );
    const hits: Choices = {
      length: count,
      targetAt: () => turn.id,
      read(index, into): void {
        const choose = (item: number, times: number): void => into.choose(item, times);
        for (const [item, times] of outer) choose(item, times);
        runs.forEach((run, r) => decode(model.uses, run, tuples[order[index] + r], choose));
      },
    };
    const matches = model.wide ? exactly(model, hits) : hits;
    return findingOf(model, goal, BigInt(matches.length), goal.list ? matches : undefined);
  }
}

/** The hits that are matches. The engines have added them up only modulo 2^64. */
function exactly(model: Model, hits: Choices): Choices {
  const matches = new ChoiceList();
  for (let index = 0; index < hits.length; index++) {
    const chosen: number[] = [], target = hits.targetAt(index);
    hits.read(index, { choose: (item, times) => chosen.push(item, times) });
    if (rangesMet(model, chosen).some(({ id }) => id === target)) matches.push(target, chosen);
  }
  return matches;
}
