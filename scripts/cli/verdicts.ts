// Finds out how many answers each target has, even where only some were listed.
import { ItemUsers, type Verdict, type Verdicts } from "../../io/write/verdicts.ts";
import type { Summary } from "../../kernels/executor/summary.ts";
import type { Match, SearchOptions } from "../../kernels/search/model/types.ts";
import { summarize } from "../../kernels/search/search.ts";
import { LimitError } from "../../kernels/support/errors.ts";
import type { Job } from "./load_query.ts";
import { placesOf } from "./places.ts";

/** The time for a count that nobody asked for. */
const SHORT_MS = 1000;

/** What a search shows of each target, given the `counts` that it reached. */
function known(counts: bigint[], summary: Summary, options: SearchOptions): Verdict[] {
  const { limit = Infinity, limitEach = 0 } = options;
  const uncut = !summary.timedOut && summary.count < limit;
  return counts.map((count) => ({ count, exact: summary.complete || uncut && count < limitEach }));
}

/** Gathers the matches of one list with several targets. */
export class TargetTally {
  /** The matches of each target so far. */
  counts: bigint[];
  readonly #users = new ItemUsers();

  constructor(private readonly job: Job, private readonly options: SearchOptions) {
    this.counts = Array(job.query.targets!.length).fill(0n);
  }

  add(match: Match): void {
    if (this.options.closest && (match.difference ?? "0") !== "0") return;
    this.counts[match.target ?? 0]++;
    this.#users.add(match, (k) => placesOf(this.job, "item")(match.indices[k]));
  }

  /** The verdicts of a search that ended with `summary`. It counts afresh what a limit left open. */
  async verdicts(summary: Summary): Promise<Verdicts> {
    const { limitEach, timeLimit = Infinity } = this.options;
    const deadline = performance.now() + timeLimit - summary.stats.ms;
    let targets = known(this.counts, summary, this.options);
    const attempts: SearchOptions[] = [
      { timeLimit: SHORT_MS },
      { timeLimit: SHORT_MS + 2 * summary.stats.ms, limitEach: (limitEach ?? 1) + 1 },
    ];
    for (const attempt of attempts) {
      const left = Math.min(attempt.timeLimit!, deadline - performance.now());
      if (summary.timedOut || left < 1 || targets.every(({ exact }) => exact)) break;
      const fresh = await this.#count({ ...attempt, timeLimit: left });
      targets = targets.map((old, at) =>
        !old.exact && fresh && (fresh[at].exact || fresh[at].count > old.count) ? fresh[at] : old
      );
    }
    return {
      targets: targets.map((each, at) => ({ ...each, label: this.job.query.targetLabels?.[at] })),
      shared: this.#users.shared,
    };
  }

  /** Gives nothing if the count is refused as too slow. */
  async #count(limits: SearchOptions): Promise<Verdict[] | undefined> {
    const { device, memoryLimit } = this.options;
    const { rank: _, ...query } = this.job.query;
    try {
      const summary = await summarize(query, { device, memoryLimit, ...limits }, "target");
      return known(this.counts.map((_, at) => summary.counts?.[at] ?? 0n), summary, limits);
    } catch (error) {
      if (!(error instanceof LimitError)) throw error;
    }
  }
}
