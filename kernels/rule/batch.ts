// The batches of an author's search: some rows and variants are tried, and their matches recorded.
import type { Batch, Capacity, EngineBatch } from "../executor/batch.ts";
import type { Pace } from "../executor/pace.ts";
import type { Outcome } from "../executor/run.ts";
import { collect, countKept } from "../primitives/collect.ts";
import { type HostArray, hostArray } from "../runtime/element.ts";
import { type Arguments, tryThreads } from "../runtime/launch.ts";
import { readBack } from "../runtime/read_back.ts";
import type { Device } from "../runtime/storage.ts";
import { OutOfMemoryError } from "../support/errors.ts";
import { option, say } from "../support/message.ts";
import { cutSpan, sizeOf, type Span } from "../support/span.ts";
import { everyNth, type Piece } from "./rows.ts";
import { layoutOf, type Rule } from "./rule.ts";

/** The most candidates in a batch. Their numbers, padded, must fit 32 bits. */
const MAX_CANDIDATES = 2 ** 31;
/** The most bytes of columns in a batch, so that a dense one is not long in coming. */
const MAX_COLUMN_BYTES = 2 ** 27;
/** The pieces of a dense batch aim at this share of the room, since matches lie unevenly. */
const FILL = 0.8;

/** What all the batches of one piece of rows share. */
export interface Job {
  rule: Rule;
  args: Arguments;
  pace: Pace;
  list: boolean;
  /** A batch may stop at this many matches. */
  most: number;
  piece: Piece;
  /** Line `k` is row `first + k * step` of the piece. */
  first: number;
  step: number;
  /** The weight of one candidate. */
  unit: number;
}

/** A column for each of a rule's, in their order. */
export type Finding = Outcome<HostArray[]>;

/** The batches of some lines and variants, each cut when its turn comes. */
export function* batchesOf(
  job: Job,
  lines: number,
  variants: Span,
  capacity: Capacity,
): Generator<Batch<Finding>> {
  const { rule: kernel, rule: { row, stepsEach }, piece: { values } } = job, { pace } = capacity;
  const { stride, bits } = layoutOf(sizeOf(variants));
  // Collecting takes a little for each tile, and rows on the host must be uploaded.
  const lineBytes = stride / bits / 4 + (ArrayBuffer.isView(values) ? 4 * row![2] : 0);
  const someLines = pace.pieces({
    span: [0, sizeOf(variants) > 0 ? lines : 0],
    kernel,
    stepsEach: stepsEach * stride,
    asked: Math.min(capacity.blocks, MAX_CANDIDATES / stride),
    fitting: Math.min(capacity.bytes / 2, capacity.arrayBytes) / lineBytes,
  });
  for (const rows of someLines) {
    // Only a batch of one row takes part of the variants, which keeps matches in order.
    const spans = sizeOf(rows) > 1
      ? [variants]
      : pace.pieces({ span: variants, kernel, stepsEach, asked: MAX_CANDIDATES });
    for (const span of spans) yield new RuleBatch(job, rows, span);
  }
}

class RuleBatch implements EngineBatch<Finding> {
  /** How many times too large it is, as far as is known. */
  #excess = 2;

  constructor(
    private readonly job: Job,
    private readonly rows: Span,
    private readonly variants: Span,
  ) {}

  get weight(): number {
    return this.job.unit * sizeOf(this.rows) * sizeOf(this.variants);
  }

  split(): Iterable<Batch<Finding>> | undefined {
    const { job, rows: lines, variants } = this;
    const cut = (span: Span): Generator<Span> =>
      cutSpan(span, Math.min(sizeOf(span) - 1, Math.ceil(sizeOf(span) / this.#excess)));
    if (sizeOf(lines) > 1) return cut(lines).map((span) => new RuleBatch(job, span, variants));
    return sizeOf(variants) > 1
      ? cut(variants).map((span) => new RuleBatch(job, lines, span))
      : undefined;
  }

  /** The arguments of its shaders. `held` gets the rows, if they have to be uploaded. */
  #arguments(device: Device, held: DisposableStack): Arguments {
    const { job: { rule, args, piece: { values, origin = 0 }, step }, rows: lines, variants } =
      this;
    const first = this.job.first + lines[0] * step;
    const rows = ArrayBuffer.isView(values)
      ? {
        rows: held.use(device.upload(everyNth(values, rule.row![2], [first, sizeOf(lines), step]))),
        first_held: 0,
        held_step: 1,
      }
      : { ...values && { rows: values }, first_held: first, held_step: step };
    return {
      ...args,
      ...rows,
      first_row: origin + first,
      row_step: step,
      first_variant: variants[0],
      variants: sizeOf(variants),
    };
  }

  /** Refuses `total` matches if there is no room for their ids, their columns and the copy to read. */
  #admit({ allocator, info }: Device, total: number): void {
    const { rule, most } = this.job;
    const bytes = 4 * Math.min(total, most) *
      rule.columns.reduce((sum, [, , width]) => sum + width, 0);
    const excess = Math.max(
      (4 * total + 2 * bytes) / allocator.room,
      bytes / Math.min(info.bindingBytes, MAX_COLUMN_BYTES),
    );
    if (excess <= 1 || total <= 1) return;
    this.#excess = Math.max(2, excess / FILL);
    throw new OutOfMemoryError(
      say`The matches of one batch do not fit. Raise ${option("memoryLimit")}.`,
    );
  }

  onGpu(device: Device): Promise<Finding> {
    const { job: { rule, pace }, rows, variants } = this;
    const steps = rule.stepsEach * sizeOf(rows) * layoutOf(sizeOf(variants)).stride;
    return pace.timed(rule, steps, () => this.#search(device));
  }

  async #search(device: Device): Promise<Finding> {
    const { rule, list, most } = this.job;
    using held = new DisposableStack();
    const args = this.#arguments(device, held);
    const layout = layoutOf(sizeOf(this.variants));
    const source = rule.source(device, sizeOf(this.rows), layout, args);
    if (!list) return { count: BigInt(await countKept(source)) };

    const ids = held.use(
      await collect(source, "u32", (total) => this.#admit(device, total)),
    );
    const length = Math.min(ids.length, most);
    if (length === 0) return { count: 0n };
    const starts = [0];
    for (const [, , width] of rule.columns) starts.push(starts.at(-1)! + width * length);
    const words = held.use(device.scratch("u32", starts.at(-1)!));
    await tryThreads(device, rule.recording, length, {
      ...args,
      ids,
      words,
      stride: layout.stride,
    });
    const data = await readBack(
      ...rule.columns.map((_, c) => ({ array: words, start: starts[c], end: starts[c + 1] })),
    );
    return {
      count: BigInt(length),
      matches: rule.columns.map(([, type], c) => hostArray(type, data[c].buffer as ArrayBuffer)),
    };
  }
}
