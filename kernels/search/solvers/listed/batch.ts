import type { Batch, Capacity, EngineBatch } from "../../../executor/batch.ts";
import { type Cpu, fitting } from "../../../executor/cpu.ts";
import type { Device, Storage } from "../../../runtime/storage.ts";
import { once } from "../../../support/once.ts";
import { cutSpan, sizeOf, type Span } from "../../../support/span.ts";
import type { Finding } from "../../model/hits.ts";
import { pickRows } from "../../model/pack_rows.ts";
import { wordsOn } from "../../model/prepared.ts";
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
/** Candidates in a batch, which keep it within about 100 ms: through tables, and item by item. */
const BATCH_CANDIDATES = { hardware: 2 ** 31, software: 2 ** 22, cpu: 2 ** 25 };
const BATCH_ITEMS = { hardware: 2 ** 31, software: 2 ** 23, cpu: 2 ** 23 };
/** Each batch of rows that are not in memory reads them again, so it takes many more sums. */
const READ_CANDIDATES = 2 ** 25;

/** A listing, with what is wanted of it and the weight of one candidate. */
export interface Job extends Listing {
  goal: Goal;
  unit: number;
}

/** The batches of a tile, cut for an engine. */
export function* batchesOf(job: Job, whole: Tile, capacity: Capacity): Generator<Batch<Finding>> {
  const { problem: { rows: { held }, longest }, combinations } = job;
  const { engine, bytes, arrayBytes } = capacity;
  const count = sizeOf(whole.combinations);
  const tables = !!held && !!combinations.masks && count >= TABLE_COMBINATIONS &&
    (engine === "cpu" ? repaysSifter(whole, combinations.longest) : arrayBytes >= 4 * STRIP);
  const stride = tables && engine !== "cpu" ? Math.ceil(count / STRIP) * STRIP : count;
  const memory = Math.min(bytes / 2, arrayBytes);
  const candidates = tables ? BATCH_CANDIDATES[engine] : Math.min(
    held ? BATCH_ITEMS[engine] / combinations.longest : READ_CANDIDATES,
    memory / (engine === "cpu" ? 16 : 8),
  );
  const rowBytes = held
    ? 4 +
      held.units.byteLength / Math.max(held.length, 1) *
        Math.min(1, combinations.width / longest || 0)
    : 8;
  const fit = Math.min(
    candidates / (stride * sizeOf(whole.targets)),
    memory / rowBytes,
    capacity.blocks,
  );
  // Only a batch of one row takes part of the targets, and so on, which keeps matches in order.
  for (const rows of cutSpan(whole.rows, fit)) {
    for (const targets of cutSpan(whole.targets, candidates / stride)) {
      for (const combinations of cutSpan(whole.combinations, candidates)) {
        yield new ListedBatch(job, { rows, targets, combinations }, tables, bytes);
      }
    }
  }
}

/** Some rows, targets and combinations, tried through `tables` of partial sums or by adding up. */
class ListedBatch implements EngineBatch<Finding> {
  #ahead?: { task: TablesTask; words: Storage<"u32"> };

  constructor(
    private readonly job: Job,
    private readonly tile: Tile,
    private readonly tables: boolean,
    /** The memory that it may use on the CPU. */
    private readonly bytes: number,
  ) {}

  get rows(): Span {
    return this.tile.rows;
  }

  get weight(): number {
    return DIMENSIONS.reduce((weight, key) => weight * sizeOf(this.tile[key]), this.job.unit);
  }

  fit(capacity: Capacity): Iterable<Batch<Finding>> {
    return batchesOf(this.job, this.tile, capacity);
  }

  split(): Batch<Finding>[] | undefined {
    const { job, tile, tables, bytes } = this;
    const key = DIMENSIONS.find((key) => sizeOf(tile[key]) > 1);
    if (!key) return tables ? [new ListedBatch(job, tile, false, bytes)] : undefined;
    // Tables take whole strips of combinations, so fewer than a strip save nothing.
    const worthTables = tables && (key !== "combinations" || sizeOf(tile[key]) > STRIP);
    return [...cutSpan(tile[key], Math.ceil(sizeOf(tile[key]) / 2))]
      .map((span) => new ListedBatch(job, { ...tile, [key]: span }, worthTables, bytes));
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

  async onGpu(device: Device, signal: AbortSignal): Promise<Finding> {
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
    const bytes = Math.min(device.info.bindingBytes, device.allocator.room / 4);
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
    const chunks = this.#chunks(grid, this.bytes / 4, signal);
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
    return { ends, list, most: limit + 1, room: Math.max(1, Math.floor(this.bytes / 16)) };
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
