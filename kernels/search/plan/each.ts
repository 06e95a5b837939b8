// A plan made of a plan for each row, or for each row and target.
import type { Batch } from "../../executor/batch.ts";
import type { Finding } from "../model/hits.ts";
import { WORK } from "../solvers/costs.ts";
import { findingsOf, type Plan, type StagedPlan, withHostWork } from "../solvers/solver.ts";

const FORECASTS = ["firm", "rough", "none"] as const;

/** The things to plan one by one. */
export interface Series {
  length: number;
  /** What they are called, such as "rows". */
  name: string;
  /** The position of one that is likely to be among the hardest. */
  hardest: number;
  /** The steps of planning one. */
  overhead: number;
}

/** The positions that an estimate of a whole series is made from. */
export function samplesOf({ length, hardest }: Pick<Series, "length" | "hardest">): number[] {
  return [...new Set([hardest, length >> 1, length - 1])];
}

/**
 * Plans each of a series, which must not be empty, when its turn comes, and estimates the whole from
 * a few. `admit` may refuse a plan whose work is past the limit for the CPU.
 */
export function planEach(
  series: Series,
  planAt: (position: number) => Plan,
  admit?: (plan: Plan) => Promise<void>,
): StagedPlan {
  const { length, name, overhead } = series;
  const samples = new Map(samplesOf(series).map((position) => [position, planAt(position)]));
  const plans = [...samples.values()];
  const hardest = withHostWork(plans.reduce((a, b) => b.work > a.work ? b : a), overhead);
  return {
    ...hardest,
    forecast: FORECASTS[Math.max(...plans.map(({ forecast }) => FORECASTS.indexOf(forecast)))],
    work: length * hardest.work,
    hostWork: length * hardest.hostWork,
    worstWork: length * (Math.max(...plans.map(({ worstWork }) => worstWork)) + overhead),
    starts: length * hardest.starts,
    method: length > 1
      ? `takes the ${name} in turn, and in the hardest ${hardest.method}`
      : hardest.method,
    async *run(executor, { part, weight }): AsyncGenerator<Finding> {
      let position = 0, staged: Plan | undefined;
      // Consecutive plans of plain batches run as one stream, so that workers overlap them.
      function* batches(): Generator<Batch<Finding>> {
        while (position < length) {
          const plan = samples.get(position) ?? planAt(position);
          position++;
          if ("run" in plan || plan.work > WORK.refused) return void (staged = plan);
          yield* plan.batches(executor.engine.capacity, part, weight / length);
        }
      }
      for (; position < length; staged = undefined) {
        yield* executor.run(batches());
        if (!staged) continue;
        await admit?.(staged);
        yield* findingsOf(staged, executor, { part, weight: weight / length });
      }
    },
  };
}
