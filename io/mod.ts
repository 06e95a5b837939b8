/**
 * Reads files into queries: delimited text, .xlsx, .npy, JSON, JSON Lines and LIBSVM. Reads and
 * writes NumPy arrays, and reads columns of CSV and Parquet as typed arrays.
 *
 * @module
 */
export { type ColumnsRead, type ColumnType, readColumns } from "./columns/read_columns.ts";
export { readNpy, writeNpy } from "./numpy/npy.ts";
export { readNpz, writeNpz } from "./numpy/npz.ts";
export type { NpyArray, NpyData, NpyType } from "./numpy/types.ts";
export { readCombinations } from "./read/read_combinations.ts";
export { readLibsvm } from "./read/read_libsvm.ts";
export { readQuery } from "./read/read_query.ts";
export { readTable, streamRows, streamWords } from "./read/read_table.ts";
export { readTargets } from "./read/read_targets.ts";
export type { LeftOutLine, LineRange, ReadOptions, Source, Table } from "./read/types.ts";
export { mergeShards, saveShard } from "./shard/rule_shards.ts";
