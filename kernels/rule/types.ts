import type { Summary } from "../executor/summary.ts";
import type { RunOptions, SelectionOptions } from "../executor/options.ts";
import type {
  ArgumentsOf,
  Declaration,
  Fields,
  Inputs,
  RecordType,
} from "../runtime/declaration.ts";
import type { HostArray } from "../runtime/element.ts";
import type { Given, Scope, ValueOf } from "../runtime/function_types.ts";
import type { DeviceArray, Gpu } from "../runtime/gpu.ts";
import type { ElementOf, FieldType } from "../runtime/layout.ts";

/** The argument of a rule's functions: row `i`, variant `j` or the `picks` of a subset, and the inputs. */
export type RuleScope<Row, I, P, K> =
  & Scope<I, P>
  & { readonly i: number }
  & (Row extends FieldType ? { readonly row: ValueOf<Row> } : unknown)
  & (K extends number ? { readonly picks: number[] } : { readonly j: number });

/** A function of a rule that gives a `T`, or WGSL statements that return one. */
export type RuleCode<S, T> = string | NoInfer<(scope: S) => T>;

/** A search with a rule of one's own. Its code is all functions, or all WGSL. */
export interface SearchDeclaration<
  Row extends FieldType | undefined = FieldType | undefined,
  I extends Inputs = Inputs,
  P extends Fields = Fields,
  R extends RecordType | undefined = RecordType | undefined,
  K extends number | undefined = number | undefined,
> extends Declaration<I, P> {
  /** The type of a row. The code sees the row as `row`, which is loaded once for many variants. */
  row?: Row;
  /** Makes the variants of a row its subsets of this many items. */
  choose?: K;
  /** Whether a row and a variant match. With a `rank`, all do by default. */
  match?: RuleCode<RuleScope<Row, I, P, K>, boolean | number>;
  /** A score for each match. The matches then come best first. */
  rank?:
    | { minimize: RuleCode<RuleScope<Row, I, P, K>, number> }
    | { maximize: RuleCode<RuleScope<Row, I, P, K>, number> };
  /** What to keep of a match beside its row and variant: one value, or named fields. */
  record?: R;
  /** The record of a match. It runs only for matches. */
  body?: RuleCode<RuleScope<Row, I, P, K>, Given<R>>;
}

/** Where a rule runs: on a GPU of yours, on an engine as for sums, or as plain JavaScript. */
export type Where = Gpu | "auto" | "gpu" | "cpu" | "debug";

/** The options of a search with a rule. */
export interface RuleOptions extends RunOptions, SelectionOptions {}

/** The typed array that holds values of a {@link FieldType}, end to end. */
export type ColumnOf<T> = T extends FieldType ? HostArray<ElementOf<T>> : never;

/** What a search tries: each of the `variants`, or each subset of the `items`, on each of the `rows`. */
export type SearchJob<D> =
  & {
    /** Flat, on the host or the device, or in pieces of any lengths; without `row`, their number. */
    rows: D extends { row: infer T extends FieldType } ?
        | ColumnOf<T>
        | DeviceArray<ElementOf<T>>
        | Iterable<ColumnOf<T>>
        | AsyncIterable<ColumnOf<T>>
      : number;
  }
  & (D extends { choose: number } ? {
      /** How many items each row has to choose from: one number, or one for each row. */
      items: number | ArrayLike<number> | DeviceArray<"u32">;
    }
    : {
      /** How many there are. Default 1. */
      variants?: number;
    });

/** An argument as it is on the device, or with typed arrays in place of its device arrays. */
export type OnEither<A> = A extends DeviceArray<infer T> ? A | HostArray<T>
  : A extends object ? { readonly [K in keyof A]: OnEither<A[K]> }
  : A;

/** The arguments of a search. Its inputs may be on the host or on the device. */
export type SearchArguments<D> = OnEither<ArgumentsOf<D>>;

/** Some matches of a search: by row and then variant, or with a rank the best first. */
export interface SearchMatches<D> {
  /** The number of matches here. */
  readonly length: number;
  /** The row and the variant of each; each field of its record, a lone one as `value`; and with a rank, its `score`. */
  readonly columns:
    & { readonly i: Uint32Array }
    & (D extends { choose: number } ? { readonly picks: Uint32Array } : { readonly j: Uint32Array })
    & (D extends { record: infer R extends RecordType }
      ? R extends FieldType ? { readonly value: ColumnOf<R> }
      : { readonly [K in keyof R]: ColumnOf<R[K]> }
      : unknown)
    & (D extends { rank: object } ? { readonly score: Float64Array } : unknown);
}

/** A search, ready to run anywhere. */
export interface Search<D> {
  /** Finds the matches. More than 2 GiB of them throw a `LimitError`. */
  find(
    where: Where,
    job: SearchJob<D>,
    args?: SearchArguments<D>,
    options?: RuleOptions,
  ): Promise<SearchMatches<D> & Summary>;
  /** Counts them. If `timeLimit` ends it, it throws a `TimeLimitError` with the count so far. */
  count(
    where: Where,
    job: SearchJob<D>,
    args?: SearchArguments<D>,
    options?: RuleOptions,
  ): Promise<bigint>;
  /** Counts those of each row. If `timeLimit` ends it, it throws as `count` does. */
  countByRow(
    where: Where,
    job: SearchJob<D>,
    args?: SearchArguments<D>,
    options?: Omit<RunOptions, "limit">,
  ): Promise<BigUint64Array>;
  /** Gives them batch by batch, once. The summary is final when they end. */
  stream(
    where: Where,
    job: SearchJob<D>,
    args?: SearchArguments<D>,
    options?: RuleOptions,
  ): AsyncIterable<SearchMatches<D>> & Summary;
}
