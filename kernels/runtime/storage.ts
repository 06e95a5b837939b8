import { formatBytes } from "../support/bytes.ts";
import { refuseOptions, refusePromise } from "../support/check.ts";
import {
  type Bundle,
  DISPLAY,
  displayTable,
  formatCount,
  SHOWN_ROWS,
  shownItems,
} from "../support/display.ts";
import { DisposedError, InputError } from "../support/errors.ts";
import { shapeOf, withShape } from "../support/shapes.ts";
import { bytesOf, elementOf, type HostArray, type ItemType, type ItemTypeOf } from "./element.ts";
import { assertFaultless, type Origin } from "./faults.ts";
import type { DeviceArray, Gpu } from "./gpu.ts";
import { INSPECT } from "./platform.ts";
import type { Allocation, Allocator } from "./pool.ts";
import { type Channel, readBack } from "./read_back.ts";
import { releaseWith } from "./reclaim.ts";

/** A {@link Gpu} as the library sees it from inside. */
export interface Device extends Gpu, Channel {
  /** An array whose contents are stale: for kernels that write every item. */
  scratch<T extends ItemType>(type: T, length: number): Storage<T>;
  zeros<T extends ItemType>(type: T, length: number): Storage<T>;
  upload<A extends HostArray>(data: A): Storage<ItemTypeOf<A>>;
  /** The same device, seen through a limit and a ledger for one job. */
  share(limit?: number): Device;
}

/** The bytes of a typed array, with zeros to fill the last word. */
function inWholeWords(data: HostArray): ArrayBufferView {
  const { buffer, byteOffset, byteLength } = data;
  if (byteLength % 4 === 0) return data;
  const padded = new Uint8Array(byteLength + 4 - byteLength % 4);
  padded.set(new Uint8Array(buffer, byteOffset, byteLength));
  return padded;
}

function giver(allocator: Allocator, allocation: Allocation): () => void {
  return () => allocator.give(allocation);
}

/** A {@link DeviceArray} as the library sees it from inside. */
export class Storage<T extends ItemType = ItemType> implements DeviceArray<T> {
  /** The launches that these contents depend on, if any of them can find a fault. */
  origin?: Origin;
  /** How many writes to it have been queued, by the host or by kernels. */
  writes = 0;
  /** Whether another library has its buffer. Work on it is then submitted at once, to stay in order. */
  shared = false;
  #allocation?: Allocation;
  readonly #release: () => void;

  constructor(
    readonly device: Device,
    readonly type: T,
    readonly length: number,
    allocation: Allocation,
    owned: boolean = true,
  ) {
    this.#allocation = allocation;
    this.shared = !owned;
    this.#release = owned ? releaseWith(this, giver(device.allocator, allocation)) : () => {};
  }

  /** The inside of an array that a user passed in as `what`, with one of the `types`. */
  static of<T extends ItemType>(array: unknown, what: string, types: readonly T[]): Storage<T> {
    refusePromise(array, what);
    if (!(array instanceof Storage)) {
      throw new InputError(`${what} must be a DeviceArray. Make one with gpu.upload(typedArray).`);
    }
    if (!types.includes(array.type)) {
      throw new InputError(
        `${what} must hold ${types.join(" or ")}, but holds ${array.type}. ` +
          "Convert it with `cast`.",
      );
    }
    array.assertUsable();
    return array;
  }

  assertUsable(): void {
    if (!this.#allocation) {
      throw new DisposedError(
        `This array of ${this.length} ${this.type} was disposed of. ` +
          "Await the work on it before its `using` scope ends.",
      );
    }
    this.device.link.assertSound();
  }

  get allocation(): Allocation {
    this.assertUsable();
    return this.#allocation!;
  }

  async read(
    start: number = 0,
    end: number = this.length,
    ...extra: unknown[]
  ): Promise<HostArray<T>> {
    refuseOptions("read", extra);
    this.#assertRange("read", start, end);
    const [data] = await readBack({ array: this, start, end });
    const shape = data.length === this.length && shapeOf(this);
    return (shape ? withShape(data, shape) : data) as HostArray<T>;
  }

  async readInto(target: HostArray<T>, start: number = 0, ...extra: unknown[]): Promise<void> {
    refuseOptions("readInto", extra);
    if (elementOf(target) !== this.type) {
      throw new InputError(`Cannot read ${this.type} into an array of ${elementOf(target)}.`);
    }
    const end = start + target.length, { buffer, byteOffset, byteLength } = target;
    this.#assertRange("read", start, end);
    const into = new Uint8Array(buffer, byteOffset, byteLength);
    const read = start * bytesOf(this.type) % 4 === 0 && byteLength % 4 === 0
      ? readBack({ array: this, start, end, into })
      : this.read(start, end).then((data) => target.set(data as never));
    await read.finally(() => {
      if (into.length === byteLength) return;
      throw new InputError(
        "The array to read into was transferred or shrunk during the read. Await the read first.",
      );
    });
  }

  write(data: HostArray<T> | DeviceArray<T>, start: number = 0, ...extra: unknown[]): void {
    refuseOptions("write", extra);
    refusePromise(data, "The data to write");
    const type = data instanceof Storage ? data.type : elementOf(data);
    if (type !== this.type) {
      throw new InputError(`Cannot write ${type} to an array of ${this.type}.`);
    }
    this.#assertRange("write", start, start + data.length);
    const { buffer } = this.allocation, { link, common: { counters } } = this.device;
    if (data.length === 0) return;
    this.#assertAligned("write", start, start + data.length === this.length ? 0 : data.length);
    if (data instanceof Storage) {
      // A buffer cannot be copied onto itself, but that would change nothing.
      if (data.allocation.buffer !== buffer) this.copy(data, start);
      return;
    }
    this.writes++;
    link.write(buffer, start * bytesOf(this.type), inWholeWords(data as HostArray));
    counters.uploads++;
    counters.uploadedBytes += data.length * bytesOf(this.type);
    if (data.length === this.length) this.origin = undefined;
  }

  /** Overwrites items from `start` with those of another array, from `first` up to `end`. */
  copy(source: Storage, start: number, first: number = 0, end: number = source.length): void {
    if (source.device.common !== this.device.common) {
      throw new InputError("The array to copy is on another GPU. Upload it to this one.");
    }
    const size = bytesOf(source.type), { link } = this.device;
    const bytes = Math.ceil((end - first) * size / 4) * 4;
    const [from, to] = [source.allocation.buffer, this.allocation.buffer];
    link.commands.copy(from, first * size, to, start * size, bytes);
    this.writes++;
    const kept = (end - first) * size < this.length * bytesOf(this.type) ? this.origin : undefined;
    this.origin = link.log.join(kept, source.origin);
    if (this.shared || source.shared) link.flush();
  }

  slice(start: number = 0, end: number = this.length, ...extra: unknown[]): Storage<T> {
    refuseOptions("slice", extra);
    this.#assertRange("slice", start, end);
    this.assertUsable();
    if (start < end) this.#assertAligned("slice", start, 0);
    const part = this.device.scratch(this.type, end - start);
    if (start < end) part.copy(this, 0, start, end);
    return part;
  }

  lend(): GPUBuffer {
    const { buffer } = this.allocation;
    assertFaultless(this.origin);
    this.shared = true;
    this.device.common.lent.add(this);
    this.device.link.flush();
    return buffer;
  }

  /** The device copies whole words, so packed items must start and end at their edges. */
  #assertAligned(action: string, start: number, length: number): void {
    const inWord = 4 / bytesOf(this.type);
    if (inWord <= 1 || start % inWord === 0 && length % inWord === 0) return;
    throw new InputError(
      `Cannot ${action} part of a word: items of ${this.type} lie ${inWord} to a word. ` +
        `Use multiples of ${inWord}, or \`cast\` the array to 32 bits.`,
    );
  }

  #assertRange(action: string, start: number, end: number): void {
    const whole = Number.isInteger(start) && Number.isInteger(end);
    if (whole && 0 <= start && start <= end && end <= this.length) return;
    throw new InputError(`Cannot ${action} items ${start} to ${end} of ${this.length}.`);
  }

  [Symbol.dispose](): void {
    this.#allocation = undefined;
    this.device.common.lent.delete(this);
    this.#release();
  }

  toString(): string {
    const size = formatBytes(this.length * bytesOf(this.type));
    return `DeviceArray of ${formatCount(this.length)} ${this.type} (${size})`;
  }

  [INSPECT](): string {
    return String(this);
  }

  async [DISPLAY](most: number = SHOWN_ROWS): Promise<Bundle> {
    const first = await this.read(0, Math.min(this.length, most));
    const rows = shownItems<number | bigint>(first).map((value, index) => ({ index, value }));
    return displayTable(String(this), rows, this.length);
  }
}

/** Gives a function that throws if any of the arrays among `inputs` has been written to since. */
export function watchWrites(inputs: unknown[]): () => void {
  const writes = (): number =>
    inputs.reduce<number>((sum, input) => sum + (input instanceof Storage ? input.writes : 0), 0);
  const before = writes();
  return () => {
    if (writes() === before) return;
    throw new InputError(
      "An input was written to while it was being read. Await the operation first.",
    );
  };
}

/** Runs a job that reads `inputs` more than once, and refuses its result if one has changed. */
export async function whileUnchanged<T>(inputs: unknown[], job: () => Promise<T>): Promise<T> {
  const assertUnchanged = watchWrites(inputs);
  const result = await job();
  try {
    assertUnchanged();
  } catch (error) {
    Object(result)[Symbol.dispose]?.();
    throw error;
  }
  return result;
}
