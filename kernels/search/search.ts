import { z } from "zod";
import type { Prefix, Summary } from "../executor/collector.ts";
import { wouldUseHardware } from "../executor/engine.ts";
import { Executor } from "../executor/executor.ts";
import { DEFAULT_MEMORY_LIMIT } from "../runtime/gpu.ts";
import { formatBytes } from "../support/bytes.ts";
import { check } from "../support/check.ts";
import { formatCount } from "../support/display.ts";
import { TimeLimitError } from "../support/errors.ts";
import { HELD_BYTES, type Hits } from "./model/hits.ts";
import { problemsOf, take } from "./model/problems.ts";
import { checkOptions, checkQuery } from "./model/query.ts";
import type {
  CountKey,
  Explanation,
  Found,
  Query,
  SearchOptions,
  SumStream,
} from "./model/types.ts";
import { cpuWork, demandOf, gpuWork } from "./plan/costs.ts";
import { planOf } from "./plan/plan.ts";
import { refusalOf } from "./plan/refusal.ts";
import { FoundMatches, PackedMatches } from "./results/matches.ts";
import { goalOf, type Intent, searchOf } from "./run.ts";
import { type Plan, tooManyToList } from "./solvers/solver.ts";

/** The joined matches that come to `HELD_BYTES`. */
const HELD_JOINED = 2 ** 24;

/** About the most that the batches of the CPU engine take together. */
const CPU_BATCH_BYTES = 2 ** 28;

const COUNT: Intent = { list: false, sortable: 0, room: Infinity };

/**
 * Finds every combination that meets a target, ordered by row, then target, then place in
 * `combinations` or else index list; or with `rank`, best first. A result too large to hold throws a `LimitError`.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { findSums } from "@sumsift/core";
 *
 * const found = await findSums({ values: ["324.71", "0.10", "181.51"], target: "506.22" });
 * assert.equal(found.count, 1n);
 * assert.deepEqual([...found], [{ indices: [0, 2], values: ["324.71", "181.51"], sum: "506.22" }]);
 * ```
 */
export async function findSums(query: Query, options: SearchOptions = {}): Promise<Found> {
  const search = searchOf(query, options, { list: true, sortable: HELD_JOINED, room: HELD_JOINED });
  const pieces: Prefix<Hits>[] = [];
  let bytes = 0;
  for await (const piece of search.collect()) {
    pieces.push(piece);
    bytes += piece.matches.bytes * piece.length / piece.matches.length;
    if (bytes > HELD_BYTES) {
      throw tooManyToList(`at least ${formatCount(search.count)}`, query, {
        limit: options.limit ?? Infinity,
      });
    }
  }
  return new FoundMatches(pieces, search);
}

/** Counts the matches, and says how; with `by`, also the count of each row, target or item. */
export async function summarize(
  query: Query,
  options: SearchOptions = {},
  by?: CountKey,
): Promise<Summary & { counts?: bigint[] }> {
  const counting = by && { by, counts: [] };
  const summary = await searchOf(query, options, COUNT, counting).summarize();
  return counting ? Object.assign(summary, { counts: counting.counts }) : summary;
}

/**
 * Counts the matches of each row, of each target, or that have each item, by position.
 * If `timeLimit` ends it, it throws a `TimeLimitError`.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { countSumsBy } from "@sumsift/core";
 *
 * assert.deepEqual(await countSumsBy({ values: [1, 2, 3, 4, 9], target: 6 }, "item"), [1n, 2n, 1n, 1n, 0n]);
 * ```
 */
export async function countSumsBy(
  query: Query,
  by: CountKey,
  options: SearchOptions = {},
): Promise<bigint[]> {
  check(z.enum(["row", "target", "item"]), by, "key to count by");
  const { count, counts, timedOut } = await summarize(query, options, by);
  if (timedOut) throw new TimeLimitError(count);
  return counts!;
}

/**
 * Counts the matches exactly, without listing them. With a `limit`, it counts no further.
 * If `timeLimit` ends it, it throws a `TimeLimitError` with the count so far.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { countSums } from "@sumsift/core";
 *
 * assert.equal(await countSums({ values: [1, 5, 10, 25], maxUses: 100, target: 100 }), 242n);
 * ```
 */
export function countSums(query: Query, options: SearchOptions = {}): Promise<bigint> {
  return searchOf(query, options, COUNT).total();
}

function stream(
  query: Query,
  options: SearchOptions,
  sortable: number,
  differences?: boolean,
): SumStream {
  return searchOf(query, options, { list: true, sortable, room: Infinity }).stream((piece) =>
    new PackedMatches([piece], differences)
  );
}

/**
 * Gives the matches batch by batch, in bounded memory. They come in the order of `findSums`, except
 * within a list of more than 65,536 joined matches, whose order only repeats for the same options.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { streamSums } from "@sumsift/core";
 *
 * const rows = [];
 * for await (const batch of streamSums({ rows: [[1, 2, 3], [9], [4, -1]], target: 3 })) {
 *   for (const match of batch) rows.push(match.row);
 * }
 * assert.deepEqual(rows, [0, 0, 2]);
 * ```
 */
export function streamSums(query: Query, options: SearchOptions = {}): SumStream {
  return stream(query, options, 2 ** 16);
}

/**
 * As {@link streamSums}, but in order for lists of up to 2^21 joined matches. With `differences`,
 * a match of a widened target has its own even without a `rank`.
 */
export function streamInOrder(
  query: Query,
  options: SearchOptions = {},
  differences: boolean = false,
): SumStream {
  return stream(query, options, 2 ** 21, differences);
}

/**
 * Says what a search would do, without running it; with `count`, what `countSums` would do.
 * Of streamed rows it reads, and describes, the first piece.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { explainSums } from "@sumsift/core";
 *
 * const values = Array.from({ length: 100 }, (_, k) => k + 1);
 * const { algorithm } = await explainSums({ values, target: 2000 }, { count: true });
 * assert.equal(algorithm, "tally");
 * ```
 */
export async function explainSums(
  query: Query,
  { count = false, ...others }: SearchOptions & { count?: boolean } = {},
): Promise<Explanation> {
  const taken = take(checkQuery(query)), options = checkOptions(others, taken.query);
  const goal = goalOf(options, { ...COUNT, list: !count });
  const { memoryLimit = DEFAULT_MEMORY_LIMIT, signal } = options;
  using executor = new Executor({ signal });
  let [work, bytes, time, onHardware] = [0, 0, 0, false];
  let hardest: Pick<Plan, "algorithm" | "method" | "work"> = {
    algorithm: "listed",
    method: "has no rows",
    work: -1,
  };
  for await (const problem of executor.each(problemsOf(taken, options, executor))) {
    const plan = await planOf(problem, goal);
    work = Math.min(Math.ceil(work + plan.work), Number.MAX_VALUE);
    const batchBytes = Math.min(
      plan.batchBytes,
      memoryLimit,
      options.device === "cpu" ? CPU_BATCH_BYTES : Infinity,
    );
    bytes = Math.max(bytes, Math.ceil(plan.tableBytes + batchBytes));
    const demand = demandOf(plan, work);
    onHardware ||= await wouldUseHardware(options, demand);
    time += onHardware ? gpuWork(plan) : cpuWork(plan, demand.threads);
    if (plan.work > hardest.work) hardest = plan;
    if (problem.weight === 0) break;
  }
  const { algorithm, method } = hardest;
  const refusal = refusalOf(onHardware ? time : work, query, goal);
  const ms = Math.min(Math.ceil(time / 1e6), Number.MAX_VALUE);
  const summary = `The ${algorithm} algorithm ${method}: about ` +
    `${work.toExponential(0)} steps in ${formatBytes(bytes)}, besides the matches.` +
    (options.closest ? " Where nothing matches, `closest` takes up to three times as long." : "");
  return { algorithm, work, ms, bytes, summary, ...refusal && { refusal } };
}
