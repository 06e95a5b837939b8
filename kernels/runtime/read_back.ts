import { InputError } from "../support/errors.ts";
import type { AdapterInfo } from "./adapter.ts";
import { bytesOf, type HostArray, hostArray, type ItemType } from "./element.ts";
import { assertFaultless, LOG_WORDS, type Origin } from "./faults.ts";
import type { Traffic } from "./gpu.ts";
import type { Link } from "./link.ts";
import { contentsOf } from "./platform.ts";
import { type Allocation, type Allocator, type Pool, SMALL_STAGING_BYTES } from "./pool.ts";

/** A read that is short of staging memory goes in pieces, but none smaller than this. */
const LEAST_PIECE_BYTES = 256;
/** A read into the caller's memory goes in pieces of this size, through one staging buffer. */
const PIECE_BYTES = 2 ** 25;

/** What a device has in common with the shares that are made of it. */
export interface Common {
  readonly link: Link;
  readonly pool: Pool;
  readonly info: AdapterInfo;
  readonly counters: Record<Exclude<keyof Traffic, "allocations">, number>;
  /** The arrays whose buffers another library has. The garbage collector must not free those. */
  readonly lent: Set<object>;
  /** How many searches have cut their batches smaller, for each cause. */
  readonly splits: { memory: number; time: number };
  closed: boolean;
}

/** The way to and from a device, with the memory that one job may use there. */
export interface Channel {
  readonly common: Common;
  readonly allocator: Allocator;
  /** Throws if the device was disposed of, or has failed. */
  readonly link: Link;
}

/** What a read needs of an array. */
interface Readable {
  readonly device: Channel;
  readonly type: ItemType;
  readonly length: number;
  readonly allocation: Allocation;
  readonly writes: number;
  readonly origin?: Origin;
  assertUsable(): void;
}

/** The items of `array` from `start` up to `end`; by default all. */
export interface Slice {
  array: Readable;
  start?: number;
  end?: number;
  /** The caller's memory for them. They must be whole words. */
  into?: Uint8Array;
}

interface Span {
  buffer: GPUBuffer;
  offset: number;
  bytes: number;
  /** Where its bytes go, if not to new memory. */
  into?: Uint8Array;
}

/** Small staging buffers come in few sizes where there is room, since a reused one is read sooner. */
function stagingFor(bytes: number, room: number): number {
  const rounded = 2 ** Math.ceil(Math.log2(Math.max(bytes, 16)));
  return rounded <= Math.min(SMALL_STAGING_BYTES, room / 16) ? rounded : Math.ceil(bytes / 16) * 16;
}

/** Copies spans to the host in one round trip. The copies are queued before it first waits. */
async function roundTrip(device: Channel, spans: Span[]): Promise<ArrayBuffer[]> {
  const { link, allocator, common } = device;
  // Small spans share a staging buffer, since mapping one costs more than copying them apart.
  const bytesIn = (some: Span[]): number => some.reduce((sum, { bytes }) => sum + bytes, 0);
  const plain = spans.filter(({ into, buffer }) => !into && buffer !== link.log.buffer);
  const sharing = plain.length > 1 && plain.every((span, k) => span === spans[k]) &&
    bytesIn(plain) <= SMALL_STAGING_BYTES;
  const groups = [
    ...sharing ? [plain] : [],
    ...spans.slice(sharing ? plain.length : 0).map((span) => [span]),
  ];
  const sizes = groups.map(bytesIn);
  const allocations: Allocation[] = [];
  try {
    for (const bytes of sizes) {
      allocations.push(allocator.take(stagingFor(bytes, allocator.room / sizes.length), true));
    }
    groups.forEach((group, k) =>
      group.reduce((at, { buffer, offset, bytes }) => {
        link.commands.copy(buffer, offset, allocations[k].buffer, at, bytes);
        return at + bytes;
      }, 0)
    );
    const start = performance.now(), mappedAt: number[] = [];
    link.flush();
    const reads = await Promise.allSettled(
      allocations.map(({ buffer }, k) =>
        contentsOf(buffer, sizes[k], groups[k][0].into, () => mappedAt[k] = performance.now())
      ),
    );
    link.waitedMs += (mappedAt[0] ?? start) - start;
    await link.settle();
    device.link.assertSound();
    common.counters.readBacks++;
    return reads.flatMap((read, k) => {
      if (read.status === "rejected") throw link.lose(String(read.reason));
      let at = 0;
      return groups[k].length === 1
        ? read.value
        : groups[k].map(({ bytes }) => read.value.slice(at, at += bytes));
    });
  } finally {
    for (const allocation of allocations) allocator.give(allocation);
  }
}

async function inPieces(device: Channel, span: Span, array?: Readable): Promise<ArrayBuffer> {
  const whole = span.into ?? new Uint8Array(span.bytes);
  for (let done = 0, writes = array?.writes; done < span.bytes;) {
    array?.assertUsable();
    // The later pieces would show a write that the earlier ones do not.
    if (array?.writes !== writes) {
      throw new InputError(
        "An array was written to while it was being read in pieces. Await the read first.",
      );
    }
    const room = Math.max(Math.floor(device.allocator.room / 16) * 16, LEAST_PIECE_BYTES);
    const bytes = Math.min(room, span.bytes - done, span.into ? PIECE_BYTES : Infinity);
    await roundTrip(device, [{
      ...span,
      offset: span.offset + done,
      bytes,
      into: whole.subarray(done),
    }]);
    done += bytes;
  }
  return whole.buffer as ArrayBuffer;
}

/** Reads slices of one device together: in one round trip, if the memory limit leaves room. */
export function readBack(...slices: Slice[]): Promise<HostArray[]> {
  const [{ array: { device } }] = slices, { log } = device.common.link;
  const origin = slices.reduce<Origin | undefined>(
    (all, { array }) => log.join(all, array.origin),
    undefined,
  );
  return readFrom(device, slices, origin);
}

/** Waits for an origin and throws its fault: with `checked: true`, or once many wait for the log. */
export async function reportEarly(device: Channel, origin: Origin | undefined): Promise<void> {
  if (device.link.checked || device.link.log.isDue) await readFrom(device, [], origin);
}

/** Reads the slices, and with them the fault log if the fate of their `origin` is not yet known. */
async function readFrom(
  device: Channel,
  slices: Slice[],
  origin: Origin | undefined,
): Promise<HostArray[]> {
  // The device copies whole words, so those at the ends of packed items are cut on the host.
  const spans = slices.map(({ array, start = 0, end = array.length, into }): Span => {
    const size = bytesOf(array.type), offset = Math.floor(start * size / 4) * 4;
    const bytes = start < end ? Math.ceil(end * size / 4) * 4 - offset : 0;
    return { buffer: array.allocation.buffer, offset, bytes, into };
  });
  const { log } = device.link, { serial } = log;
  const logged = {
    buffer: log.buffer,
    offset: 0,
    bytes: origin?.parents ? 4 * LOG_WORDS : 0,
  };
  const wanted: Span[] = [...spans, logged].filter(({ bytes }) => bytes > 0);

  const data = new Map<Span, ArrayBuffer>();
  const large = wanted.some(({ bytes, into }) => into && bytes > PIECE_BYTES);
  if (large || wanted.reduce((sum, { bytes }) => sum + bytes + 16, 0) > device.allocator.room) {
    for (const span of wanted) {
      data.set(span, await inPieces(device, span, slices[spans.indexOf(span)]?.array));
    }
  } else if (wanted.length > 0) {
    (await roundTrip(device, wanted)).forEach((buffer, k) => data.set(wanted[k], buffer));
  }

  if (data.has(logged)) log.update(new Uint32Array(data.get(logged)!), serial);
  assertFaultless(origin);
  return slices.map(({ array, start = 0, end = array.length, into }, k) => {
    device.common.counters.readBytes += spans[k].bytes;
    if (into) return into;
    const words = hostArray(array.type, data.get(spans[k]) ?? 0);
    const first = start - spans[k].offset / bytesOf(array.type);
    return words.length === end - start ? words : words.slice(first, first + end - start);
  });
}
