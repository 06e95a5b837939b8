/**
 * Exact subset-sum and knapsack search, on GPU kernels whose memory follows what they find.
 *
 * @module
 */

export type { AdapterInfo } from "./kernels/runtime/adapter.ts";
export type { Only } from "./kernels/support/check.ts";
export type {
  ArgumentOf,
  ArgumentsOf,
  ArrayType,
  Columns,
  Declaration,
  Fields,
  FieldsOf,
  Inputs,
  RecordType,
} from "./kernels/runtime/declaration.ts";
export type { Extent, Shared, SharedType, Workgroup } from "./kernels/runtime/grid.ts";
export type { Atomic, ElementOf, FieldType, FixedArray, Vector } from "./kernels/runtime/layout.ts";
export type {
  HostArray,
  ItemType,
  ItemTypeOf,
  Numeric,
  Scalar,
} from "./kernels/runtime/element.ts";
export {
  DeviceLostError,
  DisposedError,
  InputError,
  KernelError,
  LimitError,
  NoAdapterError,
  OutOfMemoryError,
  SumsiftError,
  TimeLimitError,
} from "./kernels/support/errors.ts";
export type { DeviceArray, Gpu, Memory, Traffic } from "./kernels/runtime/gpu.ts";
export { type GpuOptions, openGpu } from "./kernels/runtime/open.ts";
export {
  defineKernel,
  type Kernel,
  type KernelDeclaration,
  type Outputs,
} from "./kernels/runtime/kernel.ts";
export type {
  AtomicFunctions,
  Empty,
  Given,
  InputOf,
  KernelScope,
  OutputOf,
  Scope,
  ValueOf,
  VectorValue,
} from "./kernels/runtime/function_types.ts";
export type { Timing } from "./kernels/runtime/timing.ts";

export { arange, type RangeOptions } from "./kernels/primitives/arange.ts";
export { cast } from "./kernels/primitives/cast.ts";
export { lowerBound, upperBound } from "./kernels/primitives/bounds.ts";
export { type Chunked, inChunks, type Pieces } from "./kernels/chunked/chunked.ts";
export { defineEmitter, type Emitter } from "./kernels/chunked/emitter.ts";
export type { Items, Like, Records } from "./kernels/primitives/columns.ts";
export { compact, type Compacted, type CompactOptions } from "./kernels/primitives/compact.ts";
export { expand } from "./kernels/primitives/expand.ts";
export type { ExpressionOptions, ItemScope, Parameter } from "./kernels/primitives/expression.ts";
export { gather, scatter } from "./kernels/primitives/gather.ts";
export { map } from "./kernels/primitives/map.ts";
export { philox } from "./kernels/primitives/philox.ts";
export {
  type DeviceRagged,
  type HostColumns,
  type Item,
  Ragged,
  type RaggedConstructor,
} from "./kernels/primitives/ragged.ts";
export { fillRandom, PHILOX, type RandomOptions } from "./kernels/primitives/random.ts";
export type { RecordDeclaration } from "./kernels/primitives/record_shader.ts";
export { type Operation, reduce, type Reduced, reduceRows } from "./kernels/primitives/reduce.ts";
export { scan, type Scanned, type ScanOptions } from "./kernels/primitives/scan.ts";
export { sort, type Sorted, type SortOptions } from "./kernels/primitives/sort.ts";

export { type Grouped, reduceByKey } from "./kernels/primitives/keyed/by_key.ts";
export { argMax, argMin } from "./kernels/primitives/keyed/extremes.ts";
export { histogram, type HistogramOptions } from "./kernels/primitives/keyed/histogram.ts";
export type { KeyType } from "./kernels/primitives/rank.ts";
export { type Top, topK } from "./kernels/primitives/keyed/top.ts";
export { type Counted, runLengths, unique } from "./kernels/primitives/keyed/unique.ts";

export type { SplitCause, Summary } from "./kernels/executor/summary.ts";
export type {
  Placement,
  Progress,
  RunOptions,
  SelectionOptions,
} from "./kernels/executor/options.ts";

export { defineSearch } from "./kernels/rule/search.ts";
export type {
  ColumnOf,
  OnEither,
  RuleCode,
  RuleOptions,
  RuleScope,
  Search,
  SearchArguments,
  SearchDeclaration,
  SearchJob,
  SearchMatches,
  Where,
} from "./kernels/rule/types.ts";

export type { AcrossRows } from "./kernels/search/model/across_rows.ts";
export { prepareCombinations, prepareRows } from "./kernels/search/model/prepared.ts";
export type { Amount } from "./kernels/search/model/decimal.ts";
export type { ExactRows } from "./kernels/search/model/exact_rows.ts";
export {
  countSums,
  countSumsBy,
  explainSums,
  findSums,
  streamSums,
} from "./kernels/search/search.ts";
export type {
  Algorithm,
  Constraint,
  CountKey,
  Explanation,
  Found,
  List,
  Match,
  MatchColumns,
  Matches,
  Query,
  Rank,
  Rows,
  SearchOptions,
  SumStream,
  Target,
} from "./kernels/search/model/types.ts";
