// The one schema of a query, for the library, query files and flags; and that of the options.
import { z } from "zod";
import {
  assertSampleable,
  assertShardable,
  RUN_OPTIONS,
  SELECTION_OPTIONS,
} from "../../executor/options.ts";
import type { Gpu } from "../../runtime/gpu.ts";
import { assertSupported } from "../../runtime/platform.ts";
import { check, isList } from "../../support/check.ts";
import { InputError } from "../../support/errors.ts";
import { itemOf } from "../../support/floats.ts";
import { type Message, option, say } from "../../support/message.ts";
import { isMarked } from "../../support/marks.ts";
import { MAX_DIGITS } from "./decimal.ts";
import { ExactRows } from "./exact_rows.ts";
import { MAX_SIZE } from "./rules.ts";
import { isAcross } from "./row_source.ts";
import type { Algorithm, Query, SearchOptions } from "./types.ts";

export const ALGORITHMS: readonly Algorithm[] = [
  "listed",
  "join",
  "tally",
  "knapsack",
  "branch",
  "lattice",
];
const AMOUNT = "a number, a bigint or a decimal string";
const amount = z.union([z.number(), z.bigint(), z.string()], `expected ${AMOUNT}`);
const range = z.strictObject({ min: amount.optional(), max: amount.optional() });
export const targetSchema: z.ZodType = z.union(
  [amount, range],
  `expected ${AMOUNT}, or { min, max } with an open side left out`,
);
export const decimalsSchema: z.ZodNumber = z.int().min(0).max(MAX_DIGITS);
const count = z.int().min(0).max(2 ** 31 - 1);
const asArray = (value: unknown): unknown => isList(value) ? Array.from(value) : value;
const uses = z.preprocess(
  asArray,
  z.union([count, z.array(count)], "expected a whole number from 0 to 2^31 - 1, or a list of them"),
);

/** No match may have more uses than this, and a query that might is refused. */
const capped = (most: unknown): unknown => most === Infinity ? MAX_SIZE : most;

export function isStream(rows: unknown): rows is AsyncIterable<unknown> {
  return Symbol.asyncIterator in Object(rows);
}

export const rowsSchema: z.ZodType = z.custom(
  (rows) => Array.isArray(rows) || rows instanceof ExactRows || isMarked(rows, "ragged"),
  "expected an array of lists, or a Ragged on the host",
);

// Lists are packed only after the call has returned, so they are copied now.
const snapshot = (list: unknown): unknown => isList(list) ? (list as unknown[]).slice() : list;
const snapshotTargets = (list: ArrayLike<unknown>): unknown[] =>
  Array.from(list, (target, k) => target?.constructor === Object ? { ...target } : itemOf(list, k));
const list = z.custom(
  (list) => isList(list) || list instanceof ExactRows && list.length === 1,
  "expected a list of numbers",
).transform(snapshot);

// The items of `values`, `rows`, `targets` and `combinations` are checked as they are packed, which is faster.
const querySchema = z.strictObject({
  values: list,
  rows: z.custom(
    (rows) => isAcross(rows) || isStream(rows) || rowsSchema.safeParse(rows).success,
    "expected an array of lists, a Ragged on the host, or an async iterable of those",
  ),
  target: targetSchema,
  targets: z.custom<ArrayLike<unknown>>(isList, "expected a list of targets").transform(
    snapshotTargets,
  ),
  constraints: z.array(
    z.strictObject({ weights: list, target: targetSchema, name: z.string().optional() }),
  ),
  targetLabels: z.array(z.string()),
  by: z.strictObject({ items: z.array(z.string()), targets: z.array(z.string()) }),
  rank: z.union(
    [
      z.enum(["size", "error"]),
      z.strictObject({ maximize: list }),
      z.strictObject({ minimize: list }),
    ],
    'expected "size", "error", { maximize: weights } or { minimize: weights }',
  ),
  tolerance: amount,
  ppm: amount,
  combinations: z.custom(Array.isArray, "expected an array of index lists"),
  minSize: count,
  maxSize: count,
  minUses: uses,
  maxUses: z.preprocess((given) => isList(given) ? Array.from(given, capped) : capped(given), uses),
  distinct: z.boolean(),
  labels: z.array(z.string()),
  decimals: decimalsSchema,
}).partial();

const optionsSchema = z.strictObject({
  device: z.enum(["auto", "gpu", "cpu"]),
  gpu: z.custom<Gpu>((gpu) => isMarked(gpu, "device"), "expected a GPU from `await openGpu()`"),
  ...RUN_OPTIONS,
  closest: z.boolean(),
  ...SELECTION_OPTIONS,
  algorithm: z.enum(ALGORITHMS),
  force: z.boolean(),
}).partial();

const HINTS: Record<string, string> = {
  size: "set minSize and maxSize to it",
  min: "write target: { min, max }",
  max: "write target: { min, max }",
  ...Object.fromEntries(
    Object.keys(optionsSchema.shape).map((key) => [key, "it is an option of the search"]),
  ),
};

function refuse(wrong: unknown, message: Message): void {
  if (wrong) throw new InputError(message);
}

/** Checks the shape of a query, and that its keys agree. */
export function checkQuery(input: unknown): Query {
  assertSupported();
  const stray = Object.keys(HINTS).find((key) => key in Object(input));
  refuse(stray, `A query has no key "${stray}": ${HINTS[stray!]}.`);
  const query = check(querySchema, input, "query") as Query;
  const given = (...keys: (keyof Query)[]): number =>
    keys.filter((key) => query[key] !== undefined).length;
  refuse(given("values", "rows") !== 1, "Give the items as either `values` or `rows`.");
  refuse(
    given("target", "targets") > 1 ||
      given("target", "targets", "constraints") === 0 && typeof query.rank !== "object",
    say`Give either ${option("target")} or ${option("targets")}.`,
  );
  refuse(
    query.minSize! > query.maxSize!,
    say`${option("minSize")} ${query.minSize!} is above ${option("maxSize")} ${query.maxSize!}.`,
  );
  refuse(
    query.distinct && query.combinations,
    say`${option("distinct")} does not apply to listed ${
      option("combinations")
    }. Leave one of them out.`,
  );
  refuse(
    query.rank === "error" && given("target", "targets") === 0,
    say`${option("rank", "error")} goes by the distance from a target. Give one.`,
  );
  refuse(
    query.by && (query.rows || query.combinations),
    say`${option("by")} divides one list. It does not apply to ${option("rows")} or ${
      option("combinations")
    }.`,
  );
  const targets = query.targets?.length ?? 0;
  for (
    const [key, all] of [["targetLabels", query.targetLabels], ["by.targets", query.by?.targets]]
  ) {
    refuse(
      all && all.length !== targets,
      `${key} has ${all?.length} entries for ${targets} \`targets\`. Give one for each.`,
    );
  }
  refuse(
    query.by && !query.targets,
    say`${option("by")} needs ${option("targets")}, each with a key.`,
  );
  return query;
}

/** Checks the options, and that they agree with a checked query whose matches are listed or not. */
export function checkOptions(input: unknown, { rank }: Query, list: boolean): SearchOptions {
  const options = check(optionsSchema, input, "search options") as SearchOptions;
  const all = { ...options, rank };
  // The best of all shards are among the best of each. Their first matches and their counts are not.
  assertShardable(options, ["closest", "sample", ...list && rank ? [] : ["limit", "limitEach"]]);
  // Under a limit, the seed decides where the lattice solver looks.
  const seed = options.limit === undefined ? options.seed : undefined;
  assertSampleable({ ...all, seed }, ["limit", "limitEach", "closest", "rank"]);
  return options;
}
