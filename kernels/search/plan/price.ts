// From the steps of a plan to its time on each engine, and to the price that plans are compared by.
import { GPU_WORK, threadsFor } from "../../executor/costs.ts";
import type { Demand, Engine } from "../../executor/engine.ts";
import { COSTS, RISK, USEFUL_THREADS, WORK } from "../solvers/costs.ts";
import { type Estimate, timeOf } from "../solvers/solver.ts";

/** The work that is not on the calling thread. Both of its terms may be infinite. */
function engineWork({ work, hostWork }: Estimate): number {
  return work - hostWork || 0;
}

/** The time that a plan would take on a GPU, in the steps of a CPU core. */
export function gpuWork(plan: Estimate): number {
  return plan.hostWork + engineWork(plan) / (plan.speedup || 1) + plan.starts * COSTS.gpuStart;
}

/** The time of a plan on an engine that has been opened: on its GPU, or else on one core. */
export function timeOn({ capacity }: Engine, plan: Estimate): number {
  return capacity.engine === "hardware" ? gpuWork(plan) : plan.work;
}

/** The time that a plan would take on the CPU engine, with so many workers. */
export function cpuWork(plan: Estimate, threads: number): number {
  return plan.hostWork + engineWork(plan) / Math.min(Math.max(threads, 1), USEFUL_THREADS);
}

/** What plans are compared by: their time, and the risk that their estimates mislead. */
export function priceOf(plan: Estimate, onGpu: boolean = false): number {
  const risk = Math.min(plan.worstWork - plan.work || 0, WORK.refused);
  return (onGpu ? gpuWork(plan) : timeOf(plan)) + Math.min(risk, RISK.insurance) + RISK.odds * risk;
}

/** What a plan could make use of, in a search whose plans so far have come to `total` steps. */
export function demandOf(plan: Estimate, total: number = plan.work): Demand {
  const threads = threadsFor(total);
  return {
    threads: engineWork(plan) > WORK.message ? threads : 0,
    gpu: total > GPU_WORK && gpuWork(plan) < cpuWork(plan, threads),
  };
}
