import { InputError } from "../support/errors.ts";

/** The types of one word. */
export type Scalar = "u32" | "i32" | "f32";

/** The types of one or two whole words. A function sees a 64-bit integer as a bigint. */
export type Numeric = Scalar | "u64" | "i64" | "f64";

/**
 * The types of an array's items. A kernel sees a 64-bit integer as `vec2u`, low word first, and an
 * 8- or 16-bit one, which it can only read, as `u32` or `i32`.
 */
export type ItemType = Numeric | "u8" | "i8" | "u16" | "i16";

/** The typed array that holds items of type `T` on the host. */
export type HostArray<T extends ItemType = ItemType> = {
  u32: Uint32Array;
  i32: Int32Array;
  f32: Float32Array;
  u64: BigUint64Array;
  i64: BigInt64Array;
  f64: Float64Array;
  u8: Uint8Array;
  i8: Int8Array;
  u16: Uint16Array;
  i16: Int16Array;
}[T];

/** The item type of the typed array `A`. */
export type ItemTypeOf<A> = { [T in ItemType]: A extends HostArray<T> ? T : never }[ItemType];

export const SCALARS: readonly ["u32", "i32", "f32"] = ["u32", "i32", "f32"];

const HOST_ARRAYS = {
  u32: Uint32Array,
  i32: Int32Array,
  f32: Float32Array,
  u64: BigUint64Array,
  i64: BigInt64Array,
  f64: Float64Array,
  u8: Uint8Array,
  i8: Int8Array,
  u16: Uint16Array,
  i16: Int16Array,
};

export const ELEMENTS = Object.keys(HOST_ARRAYS) as ItemType[];

/** The types whose items are whole words. */
export const UNPACKED: Numeric[] = [...SCALARS, "u64", "i64", "f64"];

export function bytesOf(type: ItemType): number {
  return HOST_ARRAYS[type].BYTES_PER_ELEMENT;
}

/** The WGSL type that holds the bits of an unpacked item. */
export function wgslType(type: ItemType): string {
  return bytesOf(type) === 8 ? "vec2u" : type;
}

/** A typed array of `type`: a view of a buffer, or so many zeros. */
export function hostArray<T extends ItemType>(type: T, of: ArrayBuffer | number): HostArray<T> {
  return new HOST_ARRAYS[type](of as ArrayBuffer) as HostArray<T>;
}

/** The item type of a typed array. Anything else is refused. */
export function elementOf(data: unknown): ItemType {
  const type = ELEMENTS.find((type) => data instanceof HOST_ARRAYS[type]);
  if (type) return type;
  const kinds = Object.values(HOST_ARRAYS).map(({ name }) => name).join(", ");
  throw new InputError(
    `The GPU cannot hold a ${data?.constructor?.name ?? data}. Convert it to one of ${kinds}.`,
  );
}

/** Joins typed arrays of one type. */
export function concat<T extends ItemType>(type: T, arrays: HostArray<T>[]): HostArray<T> {
  const whole = hostArray(type, arrays.reduce((sum, { length }) => sum + length, 0));
  arrays.reduce((at, array) => (whole.set(array as never, at), at + array.length), 0);
  return whole;
}
