import type { Summary } from "../executor/summary.ts";
import type { RunOptions } from "../executor/options.ts";
import type { ArgumentsOf, Declaration } from "../runtime/declaration.ts";
import type { HostArray } from "../runtime/element.ts";
import type { DeviceArray, Gpu } from "../runtime/gpu.ts";
import type { ElementOf, FieldType } from "../runtime/layout.ts";

/** A search whose rule is written in WGSL. */
export interface SearchDeclaration extends Omit<Declaration, "body"> {
  /** The type of a row. The code sees the row as `row`, which is loaded once for many variants. */
  row?: FieldType;
  /** WGSL statements that return whether row `i` and variant `j` match. */
  match: string;
  /** What to keep of a match beside `i` and `j`: one value, or named fields. */
  record?: FieldType | Record<string, FieldType>;
  /** WGSL statements that return the `Record` of a match. They run only for matches. */
  body?: string;
}

/** The typed array that holds values of a {@link FieldType}, end to end. */
export type ColumnOf<T> = T extends FieldType ? HostArray<ElementOf<T>> : never;

/** What a search tries: each of the `variants` on each of the `rows`. */
export interface SearchJob<D> {
  /** Flat, on the host or the device, or in pieces of any lengths; without `row`, their number. */
  rows: D extends { row: infer T } ?
      | ColumnOf<T>
      | DeviceArray<ElementOf<T>>
      | Iterable<ColumnOf<T>>
      | AsyncIterable<ColumnOf<T>>
    : number;
  /** How many there are. Default 1. */
  variants?: number;
}

/** The arguments of a search. An input may also be a typed array, which is uploaded for the search. */
export type SearchArguments<D> = {
  [K in keyof ArgumentsOf<D>]:
    | ArgumentsOf<D>[K]
    | (ArgumentsOf<D>[K] extends DeviceArray<infer T> ? HostArray<T> : never);
};

/** Some matches of a search, ordered by row and then variant. */
export interface SearchMatches<D> {
  /** The number of matches here. */
  readonly length: number;
  /** The row and the variant of each, and each field of its record; a lone one is `value`. */
  readonly columns:
    & { readonly i: Uint32Array; readonly j: Uint32Array }
    & (D extends { record: infer R } ? R extends FieldType ? { readonly value: ColumnOf<R> }
      : { readonly [K in keyof R]: ColumnOf<R[K]> }
      : unknown);
}

/** A search, ready to run on any GPU. */
export interface Search<D> {
  /** Finds all the matches. More than 2 GiB of them throw a `LimitError`. */
  find(
    gpu: Gpu,
    job: SearchJob<D>,
    args?: SearchArguments<D>,
    options?: RunOptions,
  ): Promise<SearchMatches<D> & Summary>;
  /** Counts them. If `timeLimit` ends it, it throws a `TimeLimitError` with the count so far. */
  count(
    gpu: Gpu,
    job: SearchJob<D>,
    args?: SearchArguments<D>,
    options?: RunOptions,
  ): Promise<bigint>;
  /** Gives them batch by batch, once. The summary is final when they end. */
  stream(
    gpu: Gpu,
    job: SearchJob<D>,
    args?: SearchArguments<D>,
    options?: RunOptions,
  ): AsyncIterable<SearchMatches<D>> & Summary;
}
