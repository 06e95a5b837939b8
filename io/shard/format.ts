import { z } from "zod";
import { UNPACKED } from "../../kernels/runtime/element.ts";
import { MAX_DIGITS } from "../../kernels/search/model/decimal.ts";
import { FIELDS } from "../write/result.ts";

export const SHARD_FORMAT = "sumsift-shard";

/** Raise this when a reader of the present version would misread a file. Keep reading old ones. */
export const SHARD_VERSION = 2;

const whole = z.int().nonnegative();
const sha256 = z.string().regex(/^[0-9a-f]{64}$/);

/** The first line of a shard file, after its `format` and `version`. */
export const headerSchema = z.object({
  /** The release that ran the search. Another may divide the work differently. */
  release: z.string(),
  query: sha256,
  shard: z.object({ index: whole, count: whole }).refine(({ index, count }) => index < count),
  /** The algorithm that was asked for. Each divides the work in its own way. */
  algorithm: z.string().optional(),
  /** Whether the file lists its matches, only counts them, or has the columns of a rule's matches. */
  holds: z.enum(["matches", "count", "columns"]),
  fields: z.array(z.enum(FIELDS)),
  /** For a rule: the name, the type and the width of each column. */
  columns: z.array(z.tuple([z.string(), z.enum(UNPACKED), z.int().min(1)])).optional(),
  /** The fields that a table shows. Release 0.2.0 did not write them. */
  tableFields: z.array(z.enum(FIELDS)).optional(),
  /** The least decimal places that a table gives an amount. */
  minPlaces: z.int().min(0).max(2 * MAX_DIGITS).optional(),
  /** For a ranked search: which scores are best, and how many matches are kept. */
  ranking: z.object({
    best: z.enum(["least", "greatest"]),
    /** Whether the lesser difference from the target is the better of two equal scores. */
    nearest: z.boolean().optional(),
    limit: whole.optional(),
    limitEach: whole.optional(),
  }).optional(),
  /** For counts by a key: the key. */
  countBy: z.enum(["row", "target", "item"]).optional(),
});

export type ShardHeader = z.infer<typeof headerSchema>;

/** The earliest version that has all of a header's keys. A file says no later one than it needs. */
export function versionOf({ ranking, countBy, algorithm, columns }: ShardHeader): number {
  return ranking || countBy || algorithm || columns ? 2 : 1;
}

const DECIMAL = /^-?\d+(\.\d+)?$/;

/** Several times faster than `z.array`, which matters for the millions of lines of a merge. */
function listOf<T>(fits: (item: unknown) => boolean): z.ZodType<T[]> {
  return z.custom<T[]>((list) => Array.isArray(list) && list.every(fits));
}

/** Each line between the header and the summary. */
export const entrySchema = z.object({
  row: whole.optional(),
  target: whole.optional(),
  targetLabel: z.string().optional(),
  combination: whole.optional(),
  indices: listOf<number>(Number.isSafeInteger),
  values: listOf<string>((item) => typeof item === "string" && DECIMAL.test(item)),
  labels: listOf<string>((item) => typeof item === "string").optional(),
  sum: z.string().regex(DECIMAL),
  score: z.string().regex(DECIMAL).optional(),
  line: whole.optional(),
  lines: listOf<number>(Number.isSafeInteger).optional(),
});

/** An entry with its difference from the target, which a table or a ranking shows. */
export const tableEntrySchema = entrySchema.extend({
  difference: z.string().regex(DECIMAL).optional(),
  ppm: z.string().regex(DECIMAL).optional(),
});

const count = z.string().regex(/^\d+$/).transform((digits) => BigInt(digits));

/** The last line but one. */
export const summarySchema = z.object({
  count,
  /** Where one list has several targets: this shard's matches of each. */
  targets: z.array(z.object({ count, label: z.string().optional() })).optional(),
  /** With `countBy`: this shard's count of each key, and what the input says of each. */
  counts: z.array(count).optional(),
  places: z.array(z.object({ line: whole.optional(), label: z.string().optional() })).optional(),
  /** False only if a ranking has left matches out. */
  complete: z.boolean(),
  device: z.enum(["gpu", "cpu"]),
  stats: z.object({ peakBytes: z.number(), ms: z.number() }),
});

/** The last line, which holds the SHA-256 of every byte before it. */
export function endLine(digest: string): string {
  return `{"end":"${SHARD_FORMAT}","sha256":"${digest}"}\n`;
}
