import type { Batch, Capacity, EngineBatch } from "../../../executor/batch.ts";
import { type Cpu, fitting } from "../../../executor/cpu.ts";
import type { Work } from "../../../executor/pace.ts";
import type { Device, Storage } from "../../../runtime/storage.ts";
import { once } from "../../../support/once.ts";
import { cutSpan, sizeOf, type Span } from "../../../support/span.ts";
import { narrow } from "../../model/exact_rows.ts";
import type { Finding } from "../../model/hits.ts";
import { pickRows } from "../../model/pack_rows.ts";
import { wordsOn } from "../../model/prepared.ts";
import { COSTS, KERNELS } from "../costs.ts";
import type { Goal } from "../solver.ts";
import { chunksOf, plainRows } from "./chunks.ts";
import { ListedHits } from "./hits.ts";
import type { Kept, PackedIds } from "./ids.ts";
import type { Listing, Tile } from "./listing.ts";
import { sieveOf } from "./sieve.ts";
import { repaysSifter, siftModule } from "./sift.wat.ts";
import { type Chunk, type Grid, Sums, sumsOnCpu } from "./sums_cpu.ts";
import { tablesOnCpu, type TablesTask } from "./tables_cpu.ts";
import { endsOf, STRIP, type TaskBase } from "./task.ts";

const gpuSums = once(() => import("./sums_gpu.ts"));
const gpuTables = once(() => import("./tables_gpu.ts"));

/** The dimensions of a tile, in the order of its matches. */
const DIMENSIONS = ["rows", "targets", "combinations"] as const;

/** Fewer combinations than this do not repay building tables of partial sums. */
export const TABLE_COMBINATIONS = 256;
/** The most candidates in a batch. Their numbers must fit 32 bits. */
const MAX_CANDIDATES = 2 ** 31;
/** Each batch of rows that are not in memory reads them again, so it takes many more sums. */
const READ_CANDIDATES = 2 ** 25;

/** A listing, with what is wanted of it and the weight of one candidate. */
export interface ListedSearch extends Listing {
  goal: Goal;
  unit: number;
}

/** The kernel that tries a candidate, and its steps. */
function costOf({ combinations }: Listing, tables: boolean): Pick<Work, "kernel" | "stepsEach"> {
  return tables
    ? { kernel: KERNELS.tables, stepsEach: COSTS.candidate }
    : { kernel: KERNELS.sums, stepsEach: COSTS.addition * combinations.longest };
}

/** The batches of a tile, each cut for an engine when its turn comes. */
export function* batchesOf(
  job: ListedSearch,
  whole: Tile,
  capacity: Capacity,
): Generator<Batch<Finding>> {
  const { problem: { rows: { held }, longest }, combinations } = job;
  const { engine, bytes, arrayBytes, pace } = capacity;
  const count = sizeOf(whole.combinations);
  const tables = !!held && !!combinations.masks && count >= TABLE_COMBINATIONS &&
    (engine === "cpu" ? repaysSifter(whole, combinations.longest) : arrayBytes >= 4 * STRIP);
  const stride = tables && engine !== "cpu" ? Math.ceil(count / STRIP) * STRIP : count;
  const memory = Math.min(bytes / 2, arrayBytes), { kernel, stepsEach } = costOf(job, tables);
  const rowBytes = held
    ? 4 +
      narrow(held.units).byteLength / Math.max(held.length, 1) *
        Math.min(1, combinations.width / longest || 0)
    : 8;
  /** The pieces of one dimension, each position of which has so many candidates. */
  const cut = (span: Span, candidates: number, asked = Infinity, fitting = Infinity) =>
    pace.pieces({
      span,
      kernel,
      // Rows that are read from a file keep to the pace by their chunks.
      stepsEach: held ? stepsEach * candidates : 0,
      asked: Math.min(asked, (held ? MAX_CANDIDATES : READ_CANDIDATES) / candidates),
      fitting: Math.min(
        fitting,
        tables ? Infinity : memory / (engine === "cpu" ? 16 : 8) / candidates,
      ),
    });
  // Only a batch of one row takes part of the targets, and so on, which keeps matches in order.
  const perRow = stride * sizeOf(whole.targets);
  for (const rows of cut(whole.rows, perRow, capacity.blocks, memory / rowBytes)) {
    for (const targets of sizeOf(rows) > 1 ? [whole.targets] : cut(whole.targets, stride)) {
      const several = sizeOf(rows) * sizeOf(targets) > 1;
      for (const combinations of several ? [whole.combinations] : cut(whole.combinations, 1)) {
        yield new ListedBatch(job, { rows, targets, combinations }, tables, capacity);
      }
    }
  }
}

/** Some rows, targets and combinations, tried through `tables` of partial sums or by adding up. */
class ListedBatch implements EngineBatch<Finding> {
  #ahead?: { task: TablesTask; words: Storage<"u32"> };

  constructor(
    private readonly job: ListedSearch,
    private readonly tile: Tile,
    private readonly tables: boolean,
    private readonly capacity: Capacity,
  ) {}

  get weight(): number {
    return DIMENSIONS.reduce((weight, key) => weight * sizeOf(this.tile[key]), this.job.unit);
  }

  fit(capacity: Capacity): Iterable<Batch<Finding>> {
    return batchesOf(this.job, this.tile, capacity);
  }

  split(): Batch<Finding>[] | undefined {
    const { job, tile, tables, capacity } = this;
    const key = DIMENSIONS.find((key) => sizeOf(tile[key]) > 1);
    if (!key) return tables ? [new ListedBatch(job, tile, false, capacity)] : undefined;
    // Tables take whole strips of combinations, so fewer than a strip save nothing.
    const worthTables = tables && (key !== "combinations" || sizeOf(tile[key]) > STRIP);
    return [...cutSpan(tile[key], Math.ceil(sizeOf(tile[key]) / 2))]
      .map((span) => new ListedBatch(job, { ...tile, [key]: span }, worthTables, capacity));
  }

  prefetch(device: Device): Disposable {
    const task = this.tables ? this.#tablesTask() : undefined;
    // Rows that would crowd the batch before them wait their turn.
    if (task && 4 * task.words.byteLength < device.allocator.room) {
      this.#ahead = { task, words: wordsOn(device, task.words) };
    }
    return { [Symbol.dispose]: () => this.#takeAhead()?.words[Symbol.dispose]() };
  }

  #takeAhead(): { task: TablesTask; words: Storage<"u32"> } | undefined {
    const ahead = this.#ahead;
    this.#ahead = undefined;
    return ahead;
  }

  onGpu(device: Device, signal: AbortSignal): Promise<Finding> {
    const { job, tile, tables, capacity: { pace } } = this,
      { kernel, stepsEach } = costOf(job, tables);
    const run = (): Promise<Finding> => this.#onGpu(device, signal), unit = tables ? STRIP : 1;
    const stride = Math.ceil(sizeOf(tile.combinations) / unit) * unit;
    const steps = stepsEach * sizeOf(tile.rows) * sizeOf(tile.targets) * stride;
    return job.problem.rows.held ? pace.timed(kernel, steps, run) : run();
  }

  async #onGpu(device: Device, signal: AbortSignal): Promise<Finding> {
    const { job: { problem, ranges }, tile } = this;
    const combinations = sizeOf(tile.combinations);
    if (this.tables) {
      const { tablesOnGpu } = await gpuTables();
      const { task = this.#tablesTask(), words } = this.#takeAhead() ?? {};
      const sieve = sieveOf(ranges.slice(...tile.targets), problem.reach, task.ragged);
      const kept = await tablesOnGpu(device, task, sieve, words);
      return await this.#finding(kept, Math.ceil(combinations / STRIP) * STRIP, signal);
    }
    const { sumsOnGpu } = await gpuSums();
    // A chunk is one submit, in which each of its values of 8 bytes may be added to every combination.
    const timely = 8 * this.capacity.pace.steps(KERNELS.sums) / COSTS.addition / combinations;
    const bytes = Math.min(
      device.info.bindingBytes,
      device.allocator.room / 4,
      problem.rows.held ? Infinity : timely,
    );
    const grid = this.#grid();
    return await this.#finding(
      await sumsOnGpu(device, grid, this.#chunks(grid, bytes, signal)),
      combinations,
      signal,
    );
  }

  async onCpu(cpu: Cpu, signal: AbortSignal): Promise<Finding> {
    const unit = this.tables ? 32 : 1;
    const stride = Math.ceil(sizeOf(this.tile.combinations) / unit) * unit;
    return await this.#finding(await this.#keptOnCpu(cpu, signal), stride, signal);
  }

  async #keptOnCpu(cpu: Cpu, signal: AbortSignal): Promise<Kept> {
    if (this.tables) {
      const task = this.#tablesTask(), { words, masks } = task;
      const copies = { words: words.slice(), masks: masks.slice() };
      return await cpu.run(tablesOnCpu, { ...task, ...copies, module: await siftModule() });
    }
    const grid = this.#grid();
    const chunks = this.#chunks(grid, this.capacity.bytes / 4, signal);
    if (this.job.problem.rows.held) {
      const copies = await Array.fromAsync(
        chunks,
        (chunk) => ({ ...chunk, words: chunk.words.slice() }),
      );
      return await cpu.run(sumsOnCpu, { grid, chunks: copies });
    }
    // Other rows are added as they are read; sending them to a worker would cost as much.
    const sums = new Sums(grid);
    for await (const chunk of chunks) sums.add(chunk);
    return fitting(sums.kept());
  }

  #base(): TaskBase {
    const { ranges, goal: { list, limit } } = this.job;
    const ends = endsOf(ranges.slice(...this.tile.targets));
    return { ends, list, most: limit + 1, room: Math.max(1, Math.floor(this.capacity.bytes / 16)) };
  }

  #tablesTask(): TablesTask {
    const { job: { problem, combinations: { masks, width } }, tile } = this;
    const held = problem.rows.held!,
      whole = sizeOf(tile.rows) === held.length && problem.longest <= width;
    const rows = whole ? held : pickRows(held, [...tile.rows], [0, width]);
    return {
      ...plainRows(rows),
      ...this.#base(),
      masks: masks!.subarray(...tile.combinations),
      width,
      narrow: problem.reach < 2n ** 31n,
      small: problem.reach < 2n ** 14n,
      ragged: rows.units.length < rows.length * width,
    };
  }

  #grid(): Grid {
    const { job: { problem: { rows }, combinations: all }, tile } = this;
    const lengths = new Uint32Array(sizeOf(tile.rows)).map((_, k) =>
      rows.lengthOf(tile.rows[0] + k)
    );
    const widths = all.offsets.slice(tile.combinations[0] + 1, tile.combinations[1] + 1)
      .map((end) => all.indices[end - 1] + 1);
    return { ...this.#base(), lengths, widths };
  }

  #chunks({ lengths, widths }: Grid, bytes: number, signal: AbortSignal): AsyncIterable<Chunk> {
    const width = Math.min(...[lengths, widths].map((all) => all.reduce((a, b) => Math.max(a, b))));
    return chunksOf(this.job, this.tile, width, bytes, signal);
  }

  async #finding(kept: Kept, stride: number, signal: AbortSignal): Promise<Finding> {
    const count = BigInt(kept.count);
    if (!this.job.goal.list || kept.count === 0) return { count };
    return {
      count,
      matches: await ListedHits.of(this.job, this.tile, stride, kept as PackedIds, signal),
    };
  }
}
