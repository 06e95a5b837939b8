// The one description of a declared type. It gives the type's check, its WGSL, and how it lies in an
// array: flat, with no padding, on the host and on the device alike.
import { z } from "zod";
import type { Field, RecordShape } from "../compiler/request.ts";
import {
  bytesOf,
  ELEMENTS,
  type ItemType,
  type Numeric,
  type Scalar,
  SCALARS,
  UNPACKED,
  wgslType,
} from "./element.ts";

/** A WGSL vector, such as `vec3f`. In an array its components lie flat, with no padding. */
export type Vector = `vec${2 | 3 | 4}${"f" | "u" | "i"}`;

/** A fixed-size array, such as `["i32", 30]`. On the host and in a `DeviceArray`, it lies flat. */
export type FixedArray = readonly [Numeric, number];

/** The type of a row, or of a field of a record. */
export type FieldType = Numeric | Vector | FixedArray;

/** An item that many threads may change at once. One of `f32` has `atomicAdd`, `atomicLoad` and `atomicStore`. */
export type Atomic = `atomic<${Scalar}>`;

/** The type of the numbers that make up items of type `T`. */
export type ElementOf<T> = T extends ItemType ? T
  : T extends FixedArray ? T[0]
  : T extends `atomic<${infer S extends Scalar}>` ? S
  : T extends `vec${number}${infer L extends "f" | "u" | "i"}` ? `${L}32`
  : never;

export type Declared = ItemType | FieldType | Atomic;

export interface Layout {
  /** The numbers in an item, and their type. */
  width: number;
  element: ItemType;
  /** The WGSL type that code sees. */
  wgsl: string;
  /** The WGSL type that is bound. Where the two differ, access.ts rewrites the code that uses it. */
  stored: string;
}

/** The most numbers in a fixed-size array. A thread's own memory is small. */
const MAX_FIXED = 1024;
/** A longer field is copied in a loop. */
const UNROLLED_WIDTH = 64;

export const VECTORS = [2, 3, 4].flatMap((n) =>
  [..."fui"].map((letter) => `vec${n}${letter}`)
) as Vector[];
export const ATOMICS = SCALARS.map((type): Atomic => `atomic<${type}>`);

export const fieldSchema: z.ZodType<FieldType> = z.union(
  [z.enum([...UNPACKED, ...VECTORS]), z.tuple([z.enum(UNPACKED), z.int().min(1).max(MAX_FIXED)])],
  `expected ${
    UNPACKED.join(", ")
  }, a vector like "vec3f", or a fixed-size array of up to ${MAX_FIXED}, like ["i32", 30]`,
);

/** Whether a record type is one field, and not several with names. */
export function isField(type: unknown): type is FieldType {
  return typeof type === "string" || Array.isArray(type);
}

export function layoutOf(type: Declared): Layout {
  if (typeof type !== "string") {
    const wgsl = `array<${layoutOf(type[0]).wgsl}, ${type[1]}>`;
    return { element: type[0], width: type[1], wgsl, stored: wgsl };
  }
  if (type.startsWith("vec")) {
    const [element, width] = [`${type[4]}32` as Scalar, Number(type[3])];
    // WGSL would pad a vec3 to 16 bytes.
    return { element, width, wgsl: type, stored: width === 3 ? `array<${element}, 3>` : type };
  }
  const element = ELEMENTS.find((each) => type === each || type === `atomic<${each}>`)!;
  const wgsl = bytesOf(element) < 4
    ? `${element[0]}32`
    : element === "f64" || element !== type
    ? type
    : wgslType(element);
  return {
    element,
    width: 1,
    wgsl,
    stored: bytesOf(element) < 4 ? "u32" : wgsl.replace("<f32>", "<u32>"),
  };
}

/** A type as the compiler of functions takes it. */
export function fieldOf(type: Declared): Field {
  const { element, width } = layoutOf(type), vector = VECTORS.includes(type as Vector);
  return { element, length: vector || typeof type !== "string" ? width : undefined, vector };
}

export function recordShapeOf(record: FieldType | Record<string, FieldType>): RecordShape {
  if (isField(record)) return { lone: fieldOf(record) };
  return {
    fields: Object.fromEntries(Object.entries(record).map(([key, type]) => [key, fieldOf(type)])),
  };
}

/** WGSL that does `step` for each number of a field, with `k` as its place and the subscript that picks it. */
export function eachValue(type: FieldType, step: (subscript: string) => string): string {
  if (UNPACKED.includes(type as Numeric)) return `{ let k = 0u; ${step("")} }`;
  const { width } = layoutOf(type);
  return `${width <= UNROLLED_WIDTH ? "@unroll " : ""}for (var k = 0u; k < ${width}u; k++) { ${
    step("[k]")
  } }`;
}

/** WGSL that declares `Record`, with a `prefix` to the names of its fields. */
export function recordCode(record: FieldType | Record<string, FieldType>, prefix: string): string {
  if (isField(record)) return `alias Record = ${layoutOf(record).wgsl};`;
  const fields = Object.entries(record).map(([key, type]) =>
    `${prefix}${key}: ${layoutOf(type).wgsl}`
  );
  return `struct Record { ${fields.join(", ")} }`;
}
