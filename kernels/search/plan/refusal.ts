// What the planner says of a search that it will not run.
import { InputError, LimitError } from "../../support/errors.ts";
import { forPrograms, type Message, option, say } from "../../support/message.ts";
import type { Problem } from "../model/problem.ts";
import type { Algorithm, Query } from "../model/types.ts";
import { WORK } from "../solvers/costs.ts";
import type { Goal } from "../solvers/solver.ts";

/** The most sums of a table that rounding is advised for. */
const TABLE_SUMS = 1e9;

/** What could shorten the search of a problem, judged by its longest row. */
function remediesOf(
  { query, rows, rules, longestRow, constraints, bounds, reach }: Problem,
  { list, limit, selection }: Goal,
): (Message | false)[] {
  const { offsets, units = [] } = rows.held ?? {}, ranks = !!query.rank || selection.kind !== "all";
  const row = units.slice(offsets?.[longestRow], offsets?.[longestRow + 1]);
  const repeats = new Set<number | bigint>(row).size < 0.75 * row.length;
  const sums = Number(reach), tabled = constraints.length === 0;
  return [
    query.maxSize === undefined
      ? say`Bound the size of a match with ${option("maxSize")}`
      : "Allow smaller matches only",
    limit === Infinity && list && say`ask for a few matches with ${option("limit")}`,
    repeats && !rules.distinct && say`treat equal values as one with ${option("distinct")}`,
    list && limit === Infinity && !ranks && tabled && sums < TABLE_SUMS &&
    say`only count the matches with ${option("countSums")}`,
    rows.places > 0 && tabled && sums / 10 ** rows.places < TABLE_SUMS &&
    say`round the values ${
      query.decimals === undefined ? say`with ${option("decimals")}` : "further"
    } until a table of all sums fits`,
    bounds.length > 1 && "give fewer targets",
    "use fewer items",
  ];
}

/** Why a search that takes as long as `work` steps is refused, and what would shorten it. */
export function tooLong(work: number, problem: Problem, goal: Goal): Message {
  const steps = work < 1e300 ? `about ${work.toExponential(0)}` : "more than 1e+300";
  const remedies = remediesOf(problem, goal).flatMap((remedy) => remedy ? say`${remedy}, ` : []);
  return say`This search would take ${steps} steps, and the limit is ${
    WORK.refused.toExponential(0)
  }. ${remedies}or run it anyway with ${option("force")}.`;
}

export function unable(algorithm: Algorithm, why: string): InputError {
  return new InputError(
    say`The ${algorithm} algorithm cannot run this query: ${why}. Leave ${
      option("algorithm")
    } out.`,
  );
}

/** The error for rows that cannot be held, whose combinations are too many to enumerate. */
export function tooLargeToHold({ distinct }: Query): LimitError {
  return new LimitError(
    distinct
      ? say`${
        option("distinct")
      } needs the arrays in memory, and these are too large. Leave it out.`
      : say`Arrays that are too large to hold need few enough combinations to list. Set a small ${
        option("maxSize")
      }, or give the sets to total as ${option("combinations")}.`,
  );
}

/** The error for a listing that has been counted, and found to have too many matches. */
export function tooManyToList(amount: string, { rank }: Query, limit: number): LimitError {
  const fewer = limit < Infinity
    ? "Ask for fewer"
    : rank
    ? say`Take the best with ${option("limit")}`
    : say`Take the first with ${option("limit")}, the shortest with ${
      option("rank", "size")
    } too, or a fair few with ${option("sample")}`;
  const streaming = rank
    ? ""
    : forPrograms(say` Or take them in batches with ${option("streamSums")}.`);
  return new LimitError(
    say`There are ${amount} matches, too many to hold or list. ${fewer}; or count them with ${
      option("countSums")
    }.${streaming}`,
  );
}
