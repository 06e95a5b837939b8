// The types of what a function sees and gives, from the types in its declaration.
import type { HostArray, ItemType, Scalar } from "./element.ts";
import type { FixedArray } from "./layout.ts";

/** No names at all. */
export type Empty = Record<never, never>;

/** A vector, whose components are both its items and `x`, `y`, `z` and `w`. */
export type VectorValue<T = "vec3u"> = T extends `vec2${string}`
  ? [number, number] & { x: number; y: number }
  : T extends `vec3${string}` ? [number, number, number] & { x: number; y: number; z: number }
  : [number, number, number, number] & { x: number; y: number; z: number; w: number };

/** What a function sees of one item of type `T`. */
export type ValueOf<T> = T extends "u64" | "i64" ? bigint
  : T extends ItemType ? number
  : T extends FixedArray ? ValueOf<T[0]>[]
  : VectorValue<T>;

/** What a function gives for a record or a field of type `T`. */
export type Given<T> = T extends ItemType ? ValueOf<T>
  : T extends FixedArray ? ArrayLike<ValueOf<T[0]>>
  : T extends string
    ? ArrayLike<number> | Pick<VectorValue<T>, keyof VectorValue<T> & ("x" | "y" | "z" | "w")>
  : { [K in keyof T]: Given<T[K]> };

/** What a function sees of an input of type `T`. */
export type InputOf<T> = T extends { ragged: infer R } ? {
    readonly length: number;
    readonly offsets: readonly number[];
    readonly columns: R extends string | FixedArray ? { readonly value: InputOf<R> }
      : { readonly [K in keyof R]: InputOf<R[K]> };
  }
  : readonly ValueOf<T>[];

/** What a function sees of an output, or of a shared array, whose items have type `T`. */
export type OutputOf<T> = T extends `atomic<${infer S extends Scalar}>` ? HostArray<S>
  : T extends ItemType ? ValueOf<T>[]
  : T extends readonly [infer Item, number] ? OutputOf<Item>[]
  : T extends { ragged: infer R } ? {
      readonly length: number;
      readonly offsets: number[];
      readonly columns: R extends string | FixedArray ? { readonly value: OutputOf<R> }
        : { readonly [K in keyof R]: OutputOf<R[K]> };
    }
  : number[][];

/** The inputs `I` and the parameters `P`, as a function's argument has them. */
export type Scope<I, P> =
  & { readonly [K in keyof I]: InputOf<I[K]> }
  & { readonly [K in keyof P]: ValueOf<P[K]> };

/** Changes to an item of an atomic array, each in one step. They give its value before. */
export type AtomicFunctions =
  & Record<
    "add" | "sub" | "min" | "max" | "and" | "or" | "xor" | "exchange",
    (array: HostArray<Scalar>, index: number, value: number) => number
  >
  & {
    compareExchange(
      array: HostArray<Scalar>,
      index: number,
      expected: number,
      value: number,
    ): number;
  };

/** The argument of a kernel's function. The last five need a `workgroupSize` or `shared`. */
export type KernelScope<I, O, P, S> =
  & Scope<I, P>
  & { readonly [K in keyof O]: OutputOf<O[K]> }
  & {
    readonly [K in keyof S]: S[K] extends readonly [infer Item, number] ? OutputOf<Item>
      : S[K] extends `vec${string}` ? number[]
      : OutputOf<S[K]>;
  }
  & Omit<{
    readonly i: number;
    readonly threads: number;
    readonly id: VectorValue;
    readonly grid: VectorValue;
    readonly atomics: AtomicFunctions;
    readonly lane: number;
    readonly group: number;
    readonly lane_id: VectorValue;
    readonly group_id: VectorValue;
    readonly barrier: () => void;
  }, keyof I | keyof O | keyof P | keyof S>;
