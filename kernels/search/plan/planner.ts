// The planner. It asks the solvers for their plans of a problem, and takes the one of least price.
import { wouldUseHardware } from "../../executor/engine.ts";
import { type Executor, Stopped } from "../../executor/executor.ts";
import { plannedMemory, plansForGpu } from "../../executor/shard.ts";
import { LimitError } from "../../support/errors.ts";
import type { Message } from "../../support/message.ts";
import { once } from "../../support/once.ts";
import type { Finding } from "../model/hits.ts";
import type { Problem } from "../model/problem.ts";
import { rangesOf } from "../model/targets.ts";
import type { Algorithm, Query, SearchOptions } from "../model/types.ts";
import { COSTS, PLANNING, WORK } from "../solvers/costs.ts";
import { listed } from "../solvers/listed/listed.ts";
import {
  cheapest,
  type Estimate,
  findingsOf,
  type Goal,
  type Plan,
  type Selection,
  type Share,
  type Solver,
} from "../solvers/solver.ts";
import { planEach, samplesOf } from "./each.ts";
import { demandOf, gpuWork, priceOf, timeOn } from "./price.ts";
import { tooLargeToHold, tooLong, unable } from "./refusal.ts";
import type { Delivery, planRow } from "./row.ts";

/** The other solvers take longer to load than a small listed search takes to run. */
const loadAll = once(() => Promise.all([import("./solvers.ts"), import("./row.ts")]));

/** Matches that go to a collector, which keeps few of them. */
const TO_COLLECTOR: Delivery = { ordered: false, room: Infinity };

/** Whether a problem can be presolved row by row. Any other can only be enumerated. */
export function hasModels({ rows, combinations }: Problem): boolean {
  return !combinations && !!rows.held && rows.length > 0;
}

/** The planner of one search. */
export class Planner {
  /** Whether this process has run a plan, and so has loaded and compiled much of what the next needs. */
  static hasRun = false;
  #solvers: Solver[] = [listed];
  #planRow?: typeof planRow;
  /** The work of the plans that have been started. Streamed rows bring plan after plan. */
  #work = 0;

  constructor(
    readonly executor: Executor,
    readonly query: Query,
    readonly options: SearchOptions,
  ) {}

  /** Loads every solver; or given a problem, only if enumerating it would not be quick. */
  async load(problem?: Problem, goal?: Goal): Promise<void> {
    if (this.#planRow) return;
    if (problem && !this.options.algorithm) {
      if (!hasModels(problem) || listed.planProblem!(problem, goal!)?.work! < PLANNING.rows) return;
    }
    [{ SOLVERS: this.#solvers }, { planRow: this.#planRow }] = await loadAll();
  }

  goal(list: boolean, limit: number = Infinity, selection: Selection = { kind: "all" }): Goal {
    const { options, options: { seed = 0 } } = this;
    return { selection, list, limit, memory: plannedMemory(options), seed };
  }

  allows(algorithm: Algorithm): boolean {
    return (this.options.algorithm ?? algorithm) === algorithm;
  }

  /** The solvers that the options allow, and that support a goal. */
  solversFor({ selection }: Goal): Solver[] {
    return this.#solvers.filter(({ algorithm, selections }) =>
      this.allows(algorithm) && selections.includes(selection.kind)
    );
  }

  /** The error for a problem that has no plan. */
  unable(problem: Problem): Error {
    const { algorithm } = this.options;
    if (!algorithm) return tooLargeToHold(this.query);
    return unable(
      algorithm,
      problem.wide && algorithm !== "lattice"
        ? "its sums would pass 63 bits"
        : hasModels(problem) || algorithm === "listed"
        ? this.#solvers.findLast((solver) => solver.algorithm === algorithm)!.limits
        : "it takes no listed combinations, and no sums across rows",
    );
  }

  /** Why a plan is refused as too long, if it is. It opens no device. */
  async refusalOf(plan: Estimate, problem: Problem, goal: Goal): Promise<Message | undefined> {
    if (plan.work <= WORK.refused || this.options.force) return undefined;
    const onGpu = !this.executor.engine.fallback &&
      await wouldUseHardware(this.options, demandOf(plan));
    const work = onGpu ? gpuWork(plan) : plan.work;
    return work > WORK.refused ? tooLong(work, problem, goal) : undefined;
  }

  async admit(plan: Estimate, problem: Problem, goal: Goal): Promise<void> {
    const refusal = await this.refusalOf(plan, problem, goal);
    if (refusal) throw new LimitError(refusal);
  }

  #rowByRow(problem: Problem, goal: Goal, delivery: Delivery): Plan | undefined {
    const { rows: { length, places }, bounds, reach, longestRow: hardest } = problem;
    // A collector relies on having seen every match that it needs, and the lattice may miss some.
    const solvers = this.solversFor(goal).filter(({ planModel, algorithm }) =>
      planModel && (delivery.ordered || algorithm !== "lattice")
    );
    if (!this.#planRow || !hasModels(problem) || solvers.length === 0) return undefined;
    const terms = { ...delivery, solvers, admit: (plan: Plan) => this.admit(plan, problem, goal) };
    const ranges = rangesOf(bounds, places, reach);
    const planAt = (row: number) => this.#planRow!(problem, row, ranges, goal, terms);
    const samples = new Map(samplesOf({ length, hardest }).map((row) => [row, planAt(row)]));
    if ([...samples.values()].includes(undefined)) return undefined;
    return planEach({ length, name: "rows", hardest, overhead: COSTS.row }, (row) => {
      const plan = samples.get(row) ?? planAt(row);
      if (!plan) throw this.unable(problem);
      return plan;
    }, terms.admit);
  }

  /** The plan of least price, unless none of the solvers has one. It opens its engine when it runs. */
  offer(problem: Problem, goal: Goal, delivery: Delivery = TO_COLLECTOR): Plan | undefined {
    const solvers = problem.rows.length === 0 ? [listed] : this.solversFor(goal);
    const price = (plan: Plan): number => priceOf(plan, plansForGpu(this.options));
    const whole = cheapest(solvers.map((solver) => solver.planProblem?.(problem, goal)), price);
    const plan = whole && whole.work < PLANNING.rows
      ? whole
      : cheapest([whole, this.#rowByRow(problem, goal, delivery)], price);
    return plan && { ...plan, run: (_, share) => this.#run(plan, problem, goal, share) };
  }

  /** As {@link offer}, but it throws if there is no plan. */
  plan(problem: Problem, goal: Goal, delivery?: Delivery): Plan {
    const plan = this.offer(problem, goal, delivery);
    if (!plan) throw this.unable(problem);
    return plan;
  }

  async *#run(plan: Plan, problem: Problem, goal: Goal, share: Share): AsyncGenerator<Finding> {
    const { executor, executor: { engine } } = this;
    Planner.hasRun = true;
    await this.admit(plan, problem, goal);
    await engine.prepare(demandOf(plan, this.#work += plan.work));
    // The GPU that the plan was admitted for may have failed to open.
    await this.admit(plan, problem, goal);
    // One match past the limit shows whether the answer is complete, but that may take too long to learn.
    const time = plan.algorithm === "lattice" ? plan.worstWork : timeOn(engine, plan);
    const stopsAtLimit = time > WORK.long && goal.selection.kind === "all";
    let found = 0n;
    for await (const finding of findingsOf(plan, executor, share)) {
      yield finding;
      if (stopsAtLimit && (found += finding.count) >= Math.max(goal.limit, 1)) throw new Stopped();
    }
  }
}
