// The batches of an author's search: each tries the candidates of one tile, on either engine.
import type { Batch, Capacity, EngineBatch } from "../executor/batch.ts";
import type { Cpu } from "../executor/cpu.ts";
import { bytesOf } from "../runtime/element.ts";
import { layoutOf } from "../runtime/layout.ts";
import type { Device } from "../runtime/storage.ts";
import { cutSpan, sizeOf } from "../support/span.ts";
import { MAX_ROW_SLOTS, TooDense, tryOnGpu } from "./gpu.ts";
import type { Job } from "./job.ts";
import { type Cutter, MAX_CANDIDATES, type Tile } from "./tile.ts";
import type { Finding } from "./wanted.ts";

/** The pieces of a dense batch aim at this share of the room, since matches lie unevenly. */
const FILL = 0.8;
/** The most bytes of rows that are sent to a worker at once. */
const SENT_BYTES = 2 ** 24;
/** So that workers end together, each has so many batches, if those are not shorter than this. */
const BATCHES_A_CORE = 12;
const LEAST_STEPS = 4e6;
/** Collecting takes about this many bytes for each candidate. */
const CANDIDATE_BYTES = 2 ** -7;
/** A search for the best starts with so few candidates, to have a bound soon, and grows by this factor. */
const FIRST_RANKED = 2 ** 14;
const RANKED_GROWTH = 16;
/** Its batches stay this small, so that their memory stays near that of the matches. */
const MOST_RANKED = 2 ** 28;

/** A tile's first part, of about `size` candidates, and then the rest, in parts that grow. */
function* ramp(tile: Tile, size: number): Generator<Tile> {
  const [start, end] = tile.axis,
    middle = start + Math.max(1, Math.floor((end - start) * size / tile.size));
  if (middle >= end) return yield tile;
  const head = tile.part([start, middle]);
  yield* head.size > 2 * size ? ramp(head, size) : [head];
  yield* ramp(tile.part([middle, end]), RANKED_GROWTH * head.size);
}

/** The batches of a tile, each cut when its turn comes. */
export function* batchesOf(job: Job, whole: Tile, capacity: Capacity): Generator<Batch<Finding>> {
  const { form: { stepsEach, rule: { row, choose } }, piece: { values }, speed: kernel } = job;
  const { pace, engine, blocks } = capacity,
    wanted = job.wanted(),
    ranks = wanted.kind === "best" && engine !== "cpu";
  const { element, width } = layoutOf(row ?? "u32"),
    slots = wanted.kind === "each" && wanted.size <= MAX_ROW_SLOTS ? wanted.size + 2 : 0;
  // Rows on the host must be copied, and a survey and a row of subsets take a few words for each.
  const lineBytes =
    (values && (ArrayBuffer.isView(values) || engine === "cpu") ? width * bytesOf(element) : 0) +
    4 * (slots + 2 * Number(wanted.kind === "counts") + (choose ? 2 : 0));
  const bytes = Math.min(
    capacity.bytes / 2,
    capacity.arrayBytes,
    engine === "cpu" ? SENT_BYTES : Infinity,
  );
  const share = Math.max(
    whole.padded / BATCHES_A_CORE / navigator.hardwareConcurrency,
    LEAST_STEPS / stepsEach,
  );
  const most = Math.min(ranks ? MOST_RANKED : MAX_CANDIDATES, engine === "cpu" ? share : Infinity);
  const cutter: Cutter = (span, candidates, lines) =>
    pace.pieces({
      span,
      kernel,
      stepsEach: stepsEach * candidates,
      asked: Math.min(blocks / lines, most / candidates),
      fitting: bytes / (lines * lineBytes + (engine === "cpu" ? 0 : CANDIDATE_BYTES * candidates)),
    });
  for (const part of ranks ? ramp(whole, FIRST_RANKED) : [whole]) {
    for (
      const tile of part.cut(
        cutter,
        Math.max(1, Math.floor(Math.min(blocks, bytes / 2 / lineBytes))),
      )
    ) {
      yield new RuleBatch(job, tile, capacity);
    }
  }
}

class RuleBatch implements EngineBatch<Finding> {
  /** How many times too large it is, as far as is known. */
  #excess = 2;

  constructor(
    private readonly job: Job,
    private readonly tile: Tile,
    private readonly capacity: Capacity,
  ) {}

  get weight(): number {
    return this.job.unit * this.tile.size;
  }

  fit(capacity: Capacity): Iterable<Batch<Finding>> {
    return batchesOf(this.job, this.tile, capacity);
  }

  split(): Iterable<Batch<Finding>> | undefined {
    const { job, tile, tile: { axis, size }, capacity } = this,
      excess = this.#excess;
    if (size === 1) return undefined;
    return cutSpan(axis, Math.min(sizeOf(axis) - 1, Math.ceil(sizeOf(axis) / excess)))
      .map((span) => new RuleBatch(job, tile.part(span), capacity));
  }

  async onGpu(device: Device): Promise<Finding> {
    const { job, job: { speed, form, engines }, tile, capacity: { pace } } = this;
    try {
      return await pace.timed(
        speed,
        form.stepsEach * tile.padded,
        () => tryOnGpu(device, job, tile, engines.gpu()),
      );
    } catch (error) {
      if (error instanceof TooDense) this.#excess = Math.max(2, error.excess / FILL);
      throw error;
    }
  }

  async onCpu(cpu: Cpu): Promise<Finding> {
    const { job, tile, capacity } = this;
    return await (await job.engines.cpu()).try(cpu, job, tile, capacity.bytes);
  }
}
