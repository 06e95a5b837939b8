import { InputError, LimitError } from "../../support/errors.ts";
import { joined, option, say } from "../../support/message.ts";
import {
  abs,
  type Decimal,
  formatDecimal,
  rescale,
  tenTo,
  toDecimal,
  withoutNoise,
} from "./decimal.ts";

/** Every value and every sum stays below this in size, so that it fits 64 bits with its sign. */
export const SUM_LIMIT = 2n ** 63n;
/** Only the whole values and weights of one list may be wider, up to so many bits. */
const WIDE_BITS = 4096;
const WIDE_LIMIT = 2n ** BigInt(WIDE_BITS);

/**
 * Lists of exact numbers, packed as scaled integers. File readers give them to a query.
 * Only `length` and `row` are public; the layout may change.
 */
export class ExactRows {
  /** Row `r` is `units[offsets[r]]` up to `units[offsets[r + 1]]`, each over `10 ** places`. */
  constructor(
    readonly offsets: Uint32Array,
    readonly units: Int32Array | BigInt64Array | bigint[],
    readonly places: number,
  ) {}

  /** The number of rows. */
  get length(): number {
    return this.offsets.length - 1;
  }

  /** The numbers of one row as exact decimal strings, such as a query takes for `targets`. */
  row(index: number): string[] {
    if (!Number.isInteger(index) || index < 0 || index >= this.length) {
      throw new InputError(`There is no row ${index} among ${this.length}. A list is row 0.`);
    }
    const units = this.units.slice(this.offsets[index], this.offsets[index + 1]);
    return Array.from<number | bigint, string>(units, (unit) => formatDecimal(unit, this.places));
  }
}

/** Where the items of some rows stand in the file that they were read from. A list is row 0. */
export interface Places {
  lineOf(row: number, index: number): number | undefined;
  nameOf?(row: number, index: number): string;
}

/** The places of the `values` or `rows` that a reader gave, for the table of a result. */
export const placesOf: WeakMap<object, Places> = new WeakMap();

/** Scaled integers, in 32 or 64 bits where they all fit. */
export type Units = NarrowUnits | bigint[];
export type NarrowUnits = Int32Array | BigInt64Array;

/** So many zeros, as wide as `units`. */
export function unitsLike(units: Units, length: number): Units {
  if (Array.isArray(units)) return new Array<bigint>(length).fill(0n);
  return units instanceof Int32Array ? new Int32Array(length) : new BigInt64Array(length);
}

/** The offsets of `rows` rows that are all `width` long. */
export function evenOffsets(rows: number, width: number): Uint32Array {
  return new Uint32Array(rows + 1).map((_, row) => row * width);
}

class TooWideError extends LimitError {
  override name = "LimitError";
}

/** Whether `error` is from {@link tooWide}, or wraps one that is. */
export function isTooWide(error: unknown): boolean {
  return error instanceof TooWideError || error instanceof LimitError && isTooWide(error.cause);
}

/** The error for values or sums that do not fit so many bits at `places` decimal places. */
export function tooWide(what: string, places: number, bits: number = 63): LimitError {
  return new TooWideError(
    places > 0
      ? joined(
        `${what} would pass ${bits} bits at the ${places} decimal places that the values have. `,
        say`Round them to fewer with ${option("decimals")}.`,
      )
      : say`${what} would pass ${bits} bits. Use a larger unit, or a lower ${option("maxSize")}.`,
  );
}

/** Some units, for code that takes at most 64 bits. Wider ones are refused. */
export function narrow(units: Units): NarrowUnits {
  if (Array.isArray(units)) throw tooWide("A value", 0);
  return units;
}

/** Whole doubles as 64-bit integers. Writing their words is many times faster than making bigints. */
function widen(doubles: Float64Array): BigInt64Array {
  const words = new Int32Array(2 * doubles.length);
  for (let k = 0; k < doubles.length; k++) {
    words[2 * k] = doubles[k];
    words[2 * k + 1] = Math.floor(doubles[k] / 2 ** 32);
  }
  return new BigInt64Array(words.buffer);
}

/** Packs numbers into {@link ExactRows}, raising the common scale as finer values arrive. */
export class RowsBuilder {
  #units: Units | Float64Array = new Int32Array(64);
  /** The largest size that `#units` takes without a bigint, which is far slower; -1 if none. */
  #ceiling = 2 ** 31 - 1;
  #count = 0;
  #places = 0;
  readonly #offsets: number[] = [0];

  /**
   * With `decimals`, finer values are rounded to that many places, halves away from zero. With
   * `wide`, whole numbers may pass 63 bits.
   */
  constructor(
    private readonly decimals: number = Infinity,
    private readonly wide: boolean = false,
  ) {}

  /** The number of values so far, in all rows. */
  get count(): number {
    return this.#count;
  }

  /** Adds a bigint, decimal string or JS number to the current row. */
  push(amount: unknown): void {
    if (Number.isSafeInteger(amount)) return this.pushUnits(amount as number, 0);
    this.#pushDecimal(toDecimal(withoutNoise(amount, this.decimals)));
  }

  /** Adds `units / 10 ** places`, where `units` is a safe integer. This is the fast way. */
  pushUnits(units: number, places: number): void {
    if (places !== this.#places) return this.#pushScaled(units, places);
    const store = this.#units;
    if (Math.abs(units) <= this.#ceiling && this.#count < store.length) {
      store[this.#count++] = units;
    } else this.#pushDecimal({ units: BigInt(units), places });
  }

  #pushScaled(units: number, places: number): void {
    for (; places > this.#places && units % 10 === 0; places--) units /= 10;
    const scaled = units * 10 ** (this.#places - places);
    if (places <= this.#places && Number.isSafeInteger(scaled)) {
      this.pushUnits(scaled, this.#places);
    } else this.#pushDecimal({ units: BigInt(units), places });
  }

  endRow(): void {
    this.#offsets.push(this.#count);
  }

  /** The rows that have been ended. */
  finish(): ExactRows {
    const units = this.#units, count = this.#count;
    const packed = units instanceof Float64Array
      ? widen(units.subarray(0, count))
      : units.slice(0, count);
    return new ExactRows(new Uint32Array(this.#offsets), packed, this.#places);
  }

  #pushDecimal(decimal: Decimal): void {
    if (decimal.places > this.decimals) {
      decimal = toDecimal(formatDecimal(rescale(decimal, this.decimals, "nearest"), this.decimals));
    }
    if (this.#count === this.#units.length) this.#grow();
    if (decimal.places > this.#places) {
      const factor = tenTo(decimal.places - this.#places);
      this.#places = decimal.places;
      for (let i = 0; i < this.#count; i++) this.#set(i, BigInt(this.#units[i]) * factor);
    }
    this.#set(this.#count++, rescale(decimal, this.#places, "down"));
  }

  #set(index: number, units: bigint): void {
    if (abs(units) >= SUM_LIMIT) {
      const text = `The value ${formatDecimal(units, this.#places)}`;
      if (!this.wide || this.#places > 0) throw tooWide(text, this.#places);
      if (abs(units) >= WIDE_LIMIT) throw tooWide(`${text.slice(0, 30)}…`, this.#places, WIDE_BITS);
      if (!Array.isArray(this.#units)) {
        this.#units = Array.from<number | bigint, bigint>(this.#units, BigInt);
      }
      this.#ceiling = -1;
    }
    if (this.#ceiling >= 0 && abs(units) > this.#ceiling) {
      const safe = abs(units) <= Number.MAX_SAFE_INTEGER;
      const old = this.#units as Int32Array | Float64Array;
      this.#units = safe ? new Float64Array(old) : BigInt64Array.from(old, BigInt);
      this.#ceiling = safe ? Number.MAX_SAFE_INTEGER : -1;
    }
    this.#units[index] = this.#ceiling < 0 ? units : Number(units);
  }

  #grow(): void {
    if (Array.isArray(this.#units)) return;
    const { buffer, constructor } = this.#units;
    const doubled = (buffer as ArrayBuffer).transfer(2 * buffer.byteLength);
    this.#units = new (constructor as Int32ArrayConstructor)(doubled);
  }
}
