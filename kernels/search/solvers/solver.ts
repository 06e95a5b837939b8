// What a solver is asked, and what it answers with. Planning is arithmetic, and builds no table.
import type { Batch, Capacity } from "../../executor/batch.ts";
import type { Executor } from "../../executor/executor.ts";
import type { PlannedMemory } from "../../executor/shard.ts";
import type { Part } from "../../support/span.ts";
import type { Objective } from "../model/constraints.ts";
import { mostSelectiveFirst } from "../model/estimate.ts";
import { type Choices, type Finding, ModelHits } from "../model/hits.ts";
import { type Model, rangesIn } from "../model/model.ts";
import type { Mapping } from "../model/postsolve.ts";
import type { Problem } from "../model/problem.ts";
import type { Range } from "../model/targets.ts";
import type { Algorithm } from "../model/types.ts";
import { LIMIT_MARGIN, WORK } from "./costs.ts";

/** Which matches a collector wants. Its functions read the collector's bound as it stands. */
export type Selection =
  | { kind: "all" }
  /** The count of each target, or of the matches that have each item. */
  | { kind: "counts"; by: "target" | "item" }
  /** The matches at some ascending ranks, which `draw` picks from their number. */
  | { kind: "sample"; draw(total: bigint): Promise<bigint[]> }
  /** The matches within `targets`, which narrow as nearer matches are found. */
  | { kind: "nearest"; targets(): Range[] }
  /** The matches that cost less than `bound`: by an objective, or without one by their size. */
  | { kind: "cheapest"; objective?: Objective; bound(): bigint | undefined };

/** What is wanted of a search. */
export interface Goal {
  selection: Selection;
  /** Whether to list the matches, or only count them. */
  list: boolean;
  /** A solver may stop at one match more than this. */
  limit: number;
  memory: PlannedMemory;
  /** It decides the choices that a solver makes at random. */
  seed: number;
}

/** What a plan would do, and its cost in steps. */
export interface Estimate {
  algorithm: Algorithm;
  /** What it does, for `explainSums`. */
  method: string;
  /**
   * How far `work` can be trusted. It is `firm` if it counts operations, and `rough` if it depends on
   * where the matches lie. With `none`, it is only the least that the plan needs.
   */
  forecast: "firm" | "rough" | "none";
  /** Steps in all; those of them on the calling thread; and the steps in the worst case. */
  work: number;
  hostWork: number;
  worstWork: number;
  /** Memory for its tables, and for the rest if it were run as one batch. */
  tableBytes: number;
  batchBytes: number;
  /** How many times as fast a GPU does the work that is not on the calling thread. */
  speedup: number;
  /** How many times a GPU would have to start afresh, at a few round trips each. */
  starts: number;
}

/** One of the disjoint parts of a plan's work, and its weight in the progress of the search. */
export type Share = Pick<Problem, "part" | "weight">;

/** A plan whose batches need none of each other's results. */
export interface BatchPlan extends Estimate {
  batches(capacity: Capacity, part: Part, weight: number): Iterable<Batch<Finding>>;
}

/** A plan in stages, each of which waits for the results of the one before. */
export interface StagedPlan extends Estimate {
  run(executor: Executor, share: Share): AsyncIterable<Finding>;
}

export type Plan = BatchPlan | StagedPlan;

/** One algorithm. It plans either all the rows of a problem at once, or the model of one row. */
export interface Solver {
  algorithm: Algorithm;
  selections: Selection["kind"][];
  /** It is not asked for a plan once another solver has offered one of less work than this. */
  planningWork: number;
  /** Why it may have no plan, to follow "cannot run this query:". */
  limits: string;
  planProblem?(problem: Problem, goal: Goal): Plan | undefined;
  /** `rivals` are the plans of the solvers that were asked before it. */
  planModel?(model: Model, goal: Goal, rivals: Plan[]): Plan | undefined;
}

/** Runs a plan. Each finding is taken by the caller before a later stage is decided on. */
export function findingsOf(plan: Plan, executor: Executor, share: Share): AsyncIterable<Finding> {
  if ("run" in plan) return plan.run(executor, share);
  return executor.run(plan.batches(executor.engine.capacity, share.part, share.weight));
}

/** The estimate of work that is all on the calling thread. */
export function onHost(
  estimate: Pick<Estimate, "algorithm" | "method" | "work"> & Partial<Estimate>,
): Estimate {
  const { work } = estimate;
  const rest = { tableBytes: 0, batchBytes: 0, speedup: 1, starts: 0 };
  return { forecast: "firm", hostWork: work, worstWork: work, ...rest, ...estimate };
}

/** A plan with more work on the calling thread: so much as expected, and so much at worst. */
export function withHostWork<P extends Estimate>(plan: P, more: number, worst: number = more): P {
  const { work, hostWork, worstWork } = plan;
  return { ...plan, work: work + more, hostWork: hostWork + more, worstWork: worstWork + worst };
}

/** The ranges of a model that are still worth searching. */
export function openRanges(model: Model, { selection }: Goal): Range[] {
  if (selection.kind !== "nearest") return model.ranges;
  return rangesIn(model, model.extent, selection.targets());
}

/** Whether the ranges narrow during the search, so that few of the matches within them are met. */
export function narrows({ selection }: Goal): boolean {
  return selection.kind === "nearest";
}

/** A model with its most selective constraint as its sum, unless its targets are to narrow. */
export function steered(model: Model, goal: Goal): Model {
  return narrows(goal) ? model : mostSelectiveFirst(model);
}

/** The finding of a batch of a model, with its `choices` if they were to be listed. */
export function findingOf(model: Mapping, goal: Goal, count: bigint, choices?: Choices): Finding {
  const listed = choices && count > 0n;
  const matches = listed ? new ModelHits(model, choices, goal.limit) : undefined;
  return { count, row: model.row, matches };
}

/** The share of a search that finds enough for a limit, if it has `expected` matches in all. */
export function neededShare({ limit }: Goal, expected: number): number {
  return Math.min(1, LIMIT_MARGIN * (limit + 1) / expected) || Number(limit === Infinity);
}

/** The first of the plans with the least `cost`, if there is any. */
export function cheapest<P extends Estimate>(
  plans: (P | undefined)[],
  cost: (plan: P) => number = ({ work }) => work,
): P | undefined {
  return plans.reduce(
    (best, plan) => plan && (!best || cost(plan) < cost(best)) ? plan : best,
    undefined,
  );
}

/** The time of a plan on an engine that is not known. Long work is as likely to run on a GPU. */
export function timeOf({ work, speedup }: Estimate): number {
  return Math.max(Math.min(work, WORK.long), work / Math.sqrt(speedup));
}
