// Every cost that the planner reckons with. A step is about a nanosecond of one CPU core.
import type { Demand } from "../../executor/engine.ts";
import { type Costs, type Plan, timeOf } from "../solvers/solver.ts";

/** The solvers' operations. */
export const COSTS: Costs = {
  candidate: 1,
  addition: 2,
  index: 10,
  entry: 200,
  pair: 20,
  join: 2e5,
  hashEntry: 25,
  halfSum: 4.5,
  hit: 300,
  cell: 0.5,
  score: 4,
  path: 150,
  table: 5e4,
  node: 40,
  bitmap: 2,
  long: 1e10,
  speedups: { listed: 500, sorted: 25, hashed: 800, tally: 50 },
};

/** A plan of more work is refused. It is about three hours of one CPU core, or of a GPU that runs it. */
export const MAX_WORK = 1e13;
/** Below this, listed search is taken without a look at the others: it needs no sorting. */
export const SMALL_WORK = 1e6;
/** Under a limit, a quick row of up to this many matches is listed whole and sorted. */
export const SORTED_MATCHES = 2 ** 16;
/** Presolving and planning one row. */
export const ROW_WORK = 5e4;
/** A row of less work is searched whole even under a limit, so that its first matches are known. */
export const QUICK_WORK = 2e8;
/** A count of less work is made before a listing that looks too large to hold. */
export const PRECOUNT_WORK = 2e9;
/** Unpacking a match, to rank it or to count it by a key. */
export const MATCH_WORK = 1e3;
/** A search of its own for one row and target. */
export const CASE_WORK = 1e6;
/** The walk that gives `closest` its first incumbent. */
export const DIVE_WORK = 1e7;

/** The most cores whose speed adds up. */
const USEFUL_THREADS = 8;
/** The steps that the round trips of a GPU take. */
const GPU_START = 4e7;
/** Work that repays opening a GPU, and work that repays starting one more worker. */
const GPU_WORK = 1e9;
const WORKER_WORK = 1e8;
/** Starting a worker holds the calling thread up for as long as this. */
const START_WORK = 2e7;
/** A plan of less work is done sooner than a worker could be told of it. */
const MESSAGE_WORK = 1e6;
/** What is gladly paid to rule out a plan's worst case, and the chance of one that is far worse. */
const INSURANCE = 3e9;
const LONG_ODDS = 1e-4;

/** The work that is not on the calling thread. Both of its terms may be infinite. */
function sharedWork({ work, hostWork }: Plan): number {
  return work - hostWork || 0;
}

/** The time that a plan would take on a GPU, in the steps of a CPU core. */
export function gpuWork(plan: Plan): number {
  return plan.hostWork + sharedWork(plan) / (plan.speedup || 1) + plan.starts * GPU_START;
}

/** The same on the CPU engine. */
export function cpuWork(plan: Plan, threads: number): number {
  return plan.hostWork + sharedWork(plan) / Math.min(Math.max(threads, 1), USEFUL_THREADS);
}

/** What plans are compared by: their time, and the risk that their estimates mislead. */
export function priceOf(plan: Plan, onGpu: boolean): number {
  const risk = Math.min(plan.worstWork - plan.work || 0, MAX_WORK);
  return (onGpu ? gpuWork(plan) : timeOf(plan, COSTS)) + Math.min(risk, INSURANCE) +
    LONG_ODDS * risk;
}

/** What a plan could make use of, in a search whose plans so far have come to `total` steps. */
export function demandOf(plan: Plan, total: number): Demand {
  // Workers start one after another, so the work is done before any past the square root could help.
  const useful = Math.min(total / WORKER_WORK, Math.sqrt(total / START_WORK));
  const threads = Math.min(navigator.hardwareConcurrency, Math.floor(useful));
  return {
    threads: sharedWork(plan) > MESSAGE_WORK ? threads : 0,
    gpu: total > GPU_WORK && gpuWork(plan) < cpuWork(plan, threads),
  };
}
