// `rank` and `limitEach`. Where every match can be listed quickly, the collector just picks among
// them. Otherwise each row and target has a search of its own, which prunes by the collector's bound.
import { Best } from "../../../executor/collectors/best.ts";
import { BestEach } from "../../../executor/collectors/best_each.ts";
import { WHOLE } from "../../../support/span.ts";
import type { Decimal } from "../../model/decimal.ts";
import type { Finding, Selected } from "../../model/hits.ts";
import { partOfCase } from "../../model/part_of_case.ts";
import type { Problem } from "../../model/problem.ts";
import { type Ranking, rankingOf, UNRANKED } from "../../model/ranking.ts";
import { findingsFrom, roomFor, SELECTED } from "../../results/selected.ts";
import { findingsOf, type Plan } from "../../solvers/solver.ts";
import type { Planner } from "../planner.ts";
import type { Selector } from "../selector.ts";
import { planNothing } from "../row.ts";
import { leastScoreOf } from "./bound.ts";
import { planClosest } from "./closest.ts";
import { eachRow, eachTarget, into, planListing, until, wholeListing } from "./collecting.ts";
import { planRanked } from "./pruning.ts";
import { type Case, Shares } from "./shares.ts";

type Ranked = Best<Selected, bigint>;

export class RankedSelector implements Selector {
  #ranking: Ranking = UNRANKED;
  /** The best of all rows and targets. It is made for the first problem, which shows the ranking. */
  #overall?: Ranked;
  #first?: Problem;
  #cut = false;
  readonly #shares: Shares;

  constructor(private readonly planner: Planner) {
    this.#shares = new Shares(planner.executor);
  }

  #findingsOf(best: Ranked): Iterable<Finding> {
    const kept = best.sorted();
    return findingsFrom(kept.map(({ match }) => match), (k) => this.#ranking.scoreOf(kept[k].cost));
  }

  /** Passes on the matches of one row and target, unless they must compete with those of the others. */
  #release(best: Ranked): Iterable<Finding> {
    this.#cut ||= best.cut;
    const competes = this.#ranking !== UNRANKED && this.planner.options.limit !== undefined;
    if (!competes) return this.#findingsOf(best);
    this.#overall!.merge(best);
    return [];
  }

  /** A plan whose matches are collected, as one that takes its turn among the others. */
  #inTurn(plan: Plan, release: Case["release"], part: Problem["part"], share: number): Plan {
    return {
      ...plan,
      run: (executor, { weight }) => {
        let turns = 0;
        const search = (): AsyncIterable<Finding> =>
          findingsOf(plan, executor, { part, weight: turns++ > 0 ? 0 : weight });
        return this.#shares.start({ search, release }, share * weight);
      },
    };
  }

  /** A plan that lists matches of any of a problem's rows and targets, as one that collects them. */
  #collectingAll(plan: Plan, { centres, part }: Problem): Plan {
    const { limitEach } = this.planner.options;
    if (!limitEach) return into(plan, (match) => this.#overall!.add(match));
    const caseOf = ({ hit }: Selected): number => hit.row * centres.length + hit.target;
    const each = new BestEach(SELECTED, this.#ranking.costOf, limitEach, caseOf);
    const release = () => each.sorted().values().flatMap((best) => this.#release(best));
    return this.#inTurn(into(plan, (match) => each.add(match)), release, part, 0);
  }

  /**
   * The plan whose findings include those that `best` needs of one row and target. Its matches are all
   * `tied` if they are those of the least error.
   */
  #planCase(problem: Problem, best: Ranked, tied: boolean): Plan {
    const { planner } = this, { rank } = problem.query;
    const listing = tied ? wholeListing(planner, problem, 1) : undefined;
    if (listing) return listing;
    const pruned = rank && !(tied && rank === "error") &&
      planRanked(planner, problem, this.#ranking, best);
    const plan = pruned || planner.plan(problem, planner.goal(true, best.size));
    return {
      ...plan,
      async *run(executor, share): AsyncGenerator<Finding> {
        let found = 0n;
        const findings = findingsOf(plan, executor, share);
        const ended = yield* until(
          findings,
          ({ count }) => !pruned && (found += count) > best.size,
        );
        // A search that prunes by the bound does not learn whether there is a worse match.
        best.cut ||= pruned ? best.bound !== undefined : !ended;
      },
    };
  }

  #collectingCase(single: Problem): Plan {
    const { limitEach, closest, algorithm } = this.planner.options, problem = partOfCase(single);
    if (!problem) return planNothing(algorithm);
    const best = limitEach ? new Best(SELECTED, this.#ranking.costOf, limitEach) : this.#overall!;
    const search = closest
      ? planClosest(this.planner, problem, true, (ties) => this.#planCase(ties, best, true))
      : this.#planCase(problem, best, false);
    return this.#inTurn(
      into(search, (match) => best.add(match)),
      () => limitEach ? this.#release(best) : [],
      WHOLE,
      1,
    );
  }

  plan(problem: Problem): Plan {
    const { planner, planner: { options: { limit = Infinity, limitEach, closest } } } = this;
    if (!this.#overall) {
      this.#ranking = rankingOf(this.#first = problem);
      // Under a limit of 0, one match shows whether there are any.
      this.#overall = new Best(SELECTED, this.#ranking.costOf, Math.max(limit, 1));
    }
    const cases = problem.rows.length * problem.bounds.length;
    const room = !limitEach || cases === 1
      ? roomFor(Math.min(limit, limitEach ?? Infinity), problem)
      : Infinity;
    // Where the limits cut nothing that would fit, every match is listed, after a count if they look many.
    const whole = closest && cases > 0
      ? undefined
      : room < Infinity
      ? planListing(planner, problem, room)
      : wholeListing(planner, problem, cases);
    if (whole) return this.#collectingAll(whole, problem);
    return eachRow(problem, (row) => eachTarget(row, (single) => this.#collectingCase(single)));
  }

  finish(): AsyncIterable<Finding> {
    return this.#shares.finish();
  }

  *rest(): Generator<Finding> {
    yield* this.#shares.rest();
    if (this.#overall) yield* this.#findingsOf(this.#overall);
  }

  isCut(): boolean {
    return this.#cut || !!this.#overall?.cut;
  }

  bound(): Decimal {
    return leastScoreOf(this.planner.query, this.#first);
  }
}
