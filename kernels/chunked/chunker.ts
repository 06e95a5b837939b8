// Runs work on the executor, a span of threads or a chunk of host data at a time. A batch that does
// not fit is halved, or cut where its work says.
import type { Batch, EngineBatch } from "../executor/batch.ts";
import { Executor } from "../executor/executor.ts";
import { elementOf } from "../runtime/element.ts";
import type { Device, Storage } from "../runtime/storage.ts";
import { OutOfMemoryError } from "../support/errors.ts";
import {
  type Cut,
  cutsOf,
  type Cutting,
  hasRoomForTwo,
  type HostSource,
  partOf,
  type Span,
  spanLength,
  spansOf,
} from "./cuts.ts";

/** A span with its items, and those of its halo, on the device. */
export interface Chunk extends Span {
  items: Storage;
  /** The place of the first of the `items` among all. Without a halo, it is `start`. */
  first: number;
}

type ChunkOptions = Partial<Pick<Cutting, "halo" | "most">> & { signal?: AbortSignal };

/** Is thrown by work that knows the `lengths` of the parts that its span must be cut into. */
export class Oversized extends OutOfMemoryError {
  constructor(readonly lengths: number[]) {
    super("The output of a batch is too large for one piece.");
  }
}

/** The batch that runs `work` for a span. `batchOf` makes that of a part of it. */
function splitting<R>(
  span: Span,
  work: (device: Device) => Promise<R>,
  batchOf: (part: Span) => Batch<R>,
): EngineBatch<R> {
  let lengths: number[] | undefined;
  function* parts(): Generator<Span> {
    if (!lengths) return yield* spansOf(span, 2 ** Math.ceil(Math.log2(span.length) - 1));
    let { start } = span;
    for (const length of lengths) yield { start, length }, start += length;
  }
  return {
    weight: 0,
    onGpu: (device) =>
      Promise.try(work, device).catch((error) => {
        if (error instanceof Oversized) lengths = error.lengths;
        throw error;
      }),
    split: () => span.length > 1 ? parts().map(batchOf) : undefined,
  };
}

function chunkBatch<R>(cut: Cut, cutting: Cutting, work: (chunk: Chunk) => Promise<R>): Batch<R> {
  const { data, ...place } = cut;
  let uploaded: Storage | undefined;
  const upload = (device: Device): Storage => uploaded ??= device.upload(data);
  const release = (): void => uploaded = void uploaded?.[Symbol.dispose]();
  const batch = splitting(
    cut,
    (device) => Promise.try(() => work({ ...place, items: upload(device) })).finally(release),
    (part) => chunkBatch(partOf(cut, part, cutting.halo), cutting, work),
  );
  if (!hasRoomForTwo(cutting, elementOf(data))) return batch;
  return { ...batch, prefetch: (device) => (upload(device), { [Symbol.dispose]: release }) };
}

async function* execute<R>(
  gpu: Device,
  { signal, halo = 0, most }: ChunkOptions,
  batchesOf: (cutting: Cutting) => Iterable<Batch<R>> | AsyncIterable<Batch<R>>,
): AsyncGenerator<R> {
  using executor = new Executor({ gpu, device: "gpu", signal });
  await executor.engine.prepare();
  yield* executor.run(batchesOf({ capacity: executor.engine.capacity, halo, most }));
}

/**
 * The results of `work` on each chunk in turn. The next chunk is read and uploaded meanwhile.
 * `work` must change nothing if it throws `OutOfMemoryError`: it is then tried on smaller chunks.
 */
export function eachChunk<R>(
  gpu: Device,
  source: HostSource,
  work: (chunk: Chunk) => Promise<R>,
  options: ChunkOptions,
): AsyncGenerator<R> {
  return execute(gpu, options, async function* (cutting): AsyncGenerator<Batch<R>> {
    for await (const cut of cutsOf(source, cutting)) yield chunkBatch(cut, cutting, work);
  });
}

/** The same for spans of `length` threads, which have no items. */
export function eachSpan<R>(
  gpu: Device,
  length: number,
  work: (span: Span, device: Device) => Promise<R>,
  options: ChunkOptions,
): AsyncGenerator<R> {
  const batchOf = (span: Span): Batch<R> =>
    splitting(span, (device) => work(span, device), batchOf);
  return execute(
    gpu,
    options,
    (cutting) => spansOf({ start: 0, length }, spanLength(cutting, "u32")).map(batchOf),
  );
}
