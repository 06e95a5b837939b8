// One search for sums, from a query to findings: each problem is planned, and its plan is run.
import { Counts } from "../executor/collectors/counts.ts";
import { type Executor, Stopped, TimeUp } from "../executor/executor.ts";
import { Run } from "../executor/run.ts";
import { formatDecimal } from "./model/decimal.ts";
import type { Finding, Hits, Selected } from "./model/hits.ts";
import type { Problem } from "./model/problem.ts";
import { problemsOf, take } from "./model/problems.ts";
import { checkOptions, checkQuery } from "./model/query.ts";
import type { CountKey, Query, SearchOptions } from "./model/types.ts";
import { Planner } from "./plan/planner.ts";
import { thenRest } from "./plan/selector.ts";
import { selectorOf, type Use } from "./selector_of.ts";
import { inOrder } from "./results/row_sorter.ts";
import { unpack } from "./results/selected.ts";
import { findingsOf } from "./solvers/solver.ts";
import type {} from "./worker.ts";

/**
 * The source of a worker, unless this module has been bundled away from it. `deno pack` compiles
 * worker.ts because of the import above, but does not rewrite this path.
 */
const ENDING = /\/search\/run(\.[jt]s)$/.exec(import.meta.url)?.[1];
const WORKER = ENDING ? new URL(`./worker${ENDING}`, import.meta.url) : undefined;

/** What a way of asking does with the matches. */
export interface Intent extends Use {
  /** The most matches of a row to hold back, so as to put them in order. */
  sortable: number;
}

export function listing(sortable: number, room: number = Infinity): Intent {
  return { list: true, sortable, room };
}

/** The intent of counting matches, as a whole or by a key. An item that is used twice counts once. */
export function counting(by?: CountKey): Intent {
  const keysOf = ({ hit }: Selected): Iterable<number> =>
    by === "item" ? new Set(hit.indices) : [hit[by!]];
  const counted = by && { by, counts: new Counts(keysOf) };
  return { list: false, sortable: 2 ** 16, room: Infinity, counting: counted };
}

/** What is planned for an intent. Counts by a key of only some matches are made from their listing. */
export function plannedUse(intent: Intent, options: SearchOptions): Use {
  const { limit, limitEach, sample, closest } = options;
  const selects = limit !== undefined || limitEach || sample || closest;
  return intent.counting && selects ? { list: true, room: Infinity } : intent;
}

/** The findings that are selected from some problems. It ends with `Stopped` if it may leave any out. */
async function* selected(
  planner: Planner,
  problems: AsyncIterable<Problem>,
  intent: Intent,
): AsyncGenerator<Finding> {
  const { executor, options } = planner, use = plannedUse(intent, options);
  const selector = await selectorOf(planner, use);
  async function* planned(): AsyncGenerator<Finding> {
    for await (const problem of problems) {
      const plan = await selector.plan(problem);
      await planner.admit(plan, problem, planner.goal(use.list, options.limit));
      yield* inOrder(
        executor.showing(findingsOf(plan, executor, problem)),
        executor,
        intent.sortable,
      );
    }
    if (selector.finish) yield* executor.showing(selector.finish());
  }
  try {
    yield* thenRest(planned(), () => selector.rest());
  } catch (error) {
    const bound = error instanceof TimeUp && use.list && planner.query.rank && selector.bound!();
    if (bound) (error as TimeUp).bound = formatDecimal(bound.units, bound.places);
    throw error;
  }
  if (selector.isCut()) throw new Stopped();
}

/** The findings of a search that counts by a key. Every key gets a count, even past a limit. */
async function* counted(
  planner: Planner,
  problems: AsyncIterator<Problem>,
  intent: Intent,
): AsyncGenerator<Finding> {
  const { executor, options, query } = planner, { by, counts } = intent.counting!;
  // With `by` and no targets, a query has keys and no problem.
  counts.cover(
    {
      target: query.targets?.length ?? 1,
      row: Number(!!query.by),
      item: query.by?.items.length ?? 0,
    }[by],
  );
  const next = async (): Promise<IteratorResult<Problem>> => {
    const result = await problems.next();
    if (!result.done && by !== "target") counts.cover(result.value.keys(by));
    return result;
  };
  const coverRest = async (): Promise<void> => {
    while (by !== "target" && !(await next()).done);
  };
  let left = options.limit ?? Infinity;
  try {
    for await (
      const finding of selected(planner, { [Symbol.asyncIterator]: () => ({ next }) }, intent)
    ) {
      await unpack(finding, executor, (match) => left-- > 0 && counts.add(match));
      if (left < 0) await coverRest();
      yield finding;
    }
  } catch (error) {
    if (error instanceof Stopped && !(error instanceof TimeUp)) await coverRest();
    throw error;
  } finally {
    await problems.return?.();
  }
}

/** A search that takes its arguments now, and starts when it is first collected. */
export function searchOf(asked: Query, given: SearchOptions, intent: Intent): Run<Hits> {
  return new Run(given, () => {
    const taken = take(checkQuery(asked)), { query } = taken;
    const options = checkOptions(given, query, intent.list);
    async function* outcomes(executor: Executor): AsyncGenerator<Finding> {
      const problems = executor.each(problemsOf(taken, options, executor));
      const planner = new Planner(executor, query, options);
      for await (
        const finding of (intent.counting ? counted : selected)(planner, problems, intent)
      ) {
        yield intent.list ? finding : { ...finding, matches: undefined };
      }
    }
    return { options, worker: WORKER, outcomes, ranked: intent.list && !!query.rank };
  });
}
