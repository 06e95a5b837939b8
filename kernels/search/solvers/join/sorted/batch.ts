import type { Batch, Capacity, EngineBatch } from "../../../../executor/batch.ts";
import type { Cpu } from "../../../../executor/cpu.ts";
import type { Device } from "../../../../runtime/storage.ts";
import { once } from "../../../../support/once.ts";
import { wordsOf, wrappedBounds } from "../../../../support/words.ts";
import type { Finding } from "../../../model/hits.ts";
import { COSTS, KERNELS } from "../../costs.ts";
import { findingOf, narrows } from "../../solver.ts";
import { CPU_SPAN, type Joined, joinOnCpu, type JoinTask } from "./cpu.ts";
import { LEAST_PAIRS } from "./four_tables.ts";
import { choicesOf, merged, withoutEmpties } from "./hits.ts";
import { tagWords } from "./table.ts";
import {
  cut,
  emptiesIn,
  loadsOf,
  measure,
  type Measured,
  RANGES,
  rightsOf,
  type Room,
  type Tile,
  windowOf,
  wordsIn,
} from "./tile.ts";

const gpuForm = once(() => import("./gpu.ts"));

/** Memory for each left and each right pair of a batch. */
export const PAIR_BYTES = { left: 48, right: 16 };
/** The most pairs in a batch. The left ones of a CPU core fit its cache. */
const LEFT_PAIRS = { hardware: 2 ** 26, software: 2 ** 19, cpu: 2 ** 16 };
const RIGHT_PAIRS = { hardware: 2 ** 27, software: 2 ** 20, cpu: 2 ** 23 };

function roomOf({ join }: Tile, { engine, bytes, arrayBytes }: Capacity): Room {
  const walk = LEAST_PAIRS *
    Math.max(join.tables[0].keys.length, join.ranges.length * join.tables[2].keys.length);
  const floor = engine === "cpu" ? Math.min(walk, 2 ** 22) : 0;
  const fit = (side: "left" | "right", share: number): number =>
    Math.max(8, Math.min(share * bytes / PAIR_BYTES[side], arrayBytes / 16));
  return {
    left: Math.min(Math.max(LEFT_PAIRS[engine], floor), fit("left", 0.6)),
    right: Math.min(RIGHT_PAIRS[engine], fit("right", 0.3)),
    span: engine === "cpu" ? CPU_SPAN : 2n ** 64n,
  };
}

/** The batches of some tiles that share `weight`, cut as they are needed. */
function* fitted(
  tiles: Tile[],
  room: Room,
  capacity: Capacity,
  weight: number,
): Generator<Batch<Finding>> {
  // A limit is met soonest where matches are densest.
  const offset = (k: number): number => Math.abs(2 * k + 0.5 - tiles.length);
  const order = [...tiles.keys()];
  const [{ join: { centred, goal } }] = tiles;
  if (centred && goal.limit < Infinity) order.sort((a, b) => offset(a) - offset(b));
  for (const tile of order.map((k) => tiles[k])) {
    const join = narrows(tile.join.goal) ? tile.join.narrowed() : tile.join;
    const measured = join && measure({ ...tile, join });
    const pieces = measured && cut(measured, room), share = weight / tiles.length;
    if (pieces) yield* fitted(pieces, room, capacity, share);
    else if (measured) yield new JoinBatch(measured, room, capacity, share);
    // Finding that a tile has no pairs was all of its work.
    else yield { weight: share, onHost: () => undefined };
  }
}

export function batchesOfTile(
  tile: Measured,
  capacity: Capacity,
  weight: number,
): Iterable<Batch<Finding>> {
  const room = roomOf(tile, capacity);
  const pieces = cut(tile, room), roomy = roomOf(tile, { ...capacity, bytes: Infinity });
  if (pieces && (room.left < roomy.left || room.right < roomy.right)) {
    capacity.pace.splitFor.add("memory");
  }
  return pieces
    ? fitted(pieces, room, capacity, weight)
    : [new JoinBatch(tile, room, capacity, weight)];
}

function stepsOf({ left, right }: Measured): number {
  return COSTS.pair * (left + right);
}

/** The most matches to take of a tile: one past the limit, besides any that are the empty set. */
function mostIn(tile: Tile): number {
  return tile.join.goal.limit + 1 + emptiesIn(tile);
}

/** A tile cut in about two, unless it cannot be cut. */
function halvesOf(tile: Measured, room: Room): Tile[] | undefined {
  const { left, right } = loadsOf(tile);
  const halved = left >= right / 2 ? { left: left * 0.6, right } : { left, right: right * 0.6 };
  return cut(tile, { ...room, ...halved });
}

class JoinBatch implements EngineBatch<Finding> {
  constructor(
    private readonly tile: Measured,
    private readonly room: Room,
    private readonly capacity: Capacity,
    readonly weight: number,
  ) {}

  get steps(): number {
    return stepsOf(this.tile);
  }

  fit(capacity: Capacity): Iterable<Batch<Finding>> {
    return batchesOfTile(this.tile, capacity, this.weight);
  }

  split(): Iterable<Batch<Finding>> | undefined {
    const pieces = halvesOf(this.tile, this.room);
    return pieces && fitted(pieces, this.room, this.capacity, this.weight);
  }

  /** A tile that would take too long is run in slices, which are merged into the same result. */
  async onGpu(device: Device): Promise<Finding> {
    const { joinOnGpu } = await gpuForm(), { pace } = this.capacity;
    const slices: [Tile, Joined][] = [];
    for (const pending = [this.tile]; pending.length > 0;) {
      const tile = pending.pop()!, steps = stepsOf(tile);
      const halves = steps > pace.steps(KERNELS.sorted) ? halvesOf(tile, this.room) : undefined;
      if (halves) {
        pace.splitFor.add("time");
        pending.push(...halves.flatMap((half) => measure(half) ?? []));
        continue;
      }
      const bits = (tile.high - tile.low).toString(2).length;
      const run = (): Promise<Joined> => joinOnGpu(device, this.#task(tile), bits);
      slices.push([tile, await pace.timed(KERNELS.sorted, steps, run)]);
    }
    const whole = slices[0]?.[0] === this.tile;
    return this.#finding(whole ? slices[0][1] : merged(this.tile, slices, mostIn(this.tile)));
  }

  async onCpu(cpu: Cpu): Promise<Finding> {
    return this.#finding(await cpu.run(joinOnCpu, this.#task(this.tile)));
  }

  #task(tile: Tile): JoinTask {
    const { join, spans } = tile;
    const ends = join.ranges.slice(...spans[RANGES]).flatMap(({ low, high }) => [low, high]);
    const { sides } = join.model, stride = tagWords(sides);
    const tags = (): Uint32Array[] =>
      join.tables.map(({ tags }, q) => tags.slice(stride * spans[q][0], stride * spans[q][1]));
    return {
      sums: join.tables.map((_, q) => wordsIn(tile, q).slice()),
      window: windowOf(tile),
      ends: wordsOf(new BigUint64Array(ends)),
      rights: rightsOf(tile),
      filter: join.filter && { ...join.filter, tags: tags(), stride, bounds: wrappedBounds(sides) },
      list: join.goal.list,
      most: mostIn(tile),
      room: Math.max(1, Math.min(Math.floor(this.capacity.bytes / 64), 2 ** 20)),
    };
  }

  #finding({ count, tuples }: Joined): Finding {
    const { tile, tile: { join: { model, goal } } } = this;
    const empties = emptiesIn(tile);
    if (!goal.list) return findingOf(model, goal, count - BigInt(empties));
    const choices = choicesOf(tile, empties > 0 ? withoutEmpties(tile, tuples) : tuples);
    return findingOf(model, goal, BigInt(choices.length), choices);
  }
}
