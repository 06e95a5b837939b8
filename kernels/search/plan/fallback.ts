// A plan that gives way to another when its counted work grows too large. It serves both a trial of
// a method that has no estimate, and planning again after an estimate has proved wrong.
import { once } from "../../support/once.ts";
import { least } from "../../support/bigints.ts";
import { type Finding, type Hit, ModelHits } from "../model/hits.ts";
import { RISK, WORK } from "../solvers/costs.ts";
import { findingsOf, type Goal, type Plan, type StagedPlan } from "../solvers/solver.ts";
import { demandOf, gpuWork, timeOn } from "./price.ts";

/** A plan that has listed more matches than this is doing well, and is not given up. */
const MAX_REMEMBERED = 2 ** 16;

function keyOf({ target, indices }: Hit): string {
  return `${target}:${indices}`;
}

/** The findings of a model, less the matches that an earlier plan has `given`. */
async function* without(
  findings: AsyncIterable<Finding>,
  given: Finding[],
): AsyncGenerator<Finding> {
  const keys = new Set<string>();
  let counted = 0n;
  for (const { matches, count } of given) {
    for (let k = 0; k < (matches?.length ?? 0); k++) keys.add(keyOf(matches!.at(k)));
    if (!matches) counted += count;
  }
  for await (const finding of findings) {
    const { matches, count } = finding, repeated = least(count, counted);
    if (matches instanceof ModelHits && keys.size > 0) {
      const fresh = matches.filter((hit) => !keys.delete(keyOf(hit)));
      yield { ...finding, count: BigInt(fresh.length), matches: fresh };
    } else yield (counted -= repeated, { ...finding, count: count - repeated });
  }
}

/**
 * Runs `first` for at least `patience` steps. After those, it goes over to the plan of `replan`, if
 * there is one, as soon as it has spent the trial share of that plan's work.
 */
export function withFallback(
  first: Plan,
  { selection, list }: Goal,
  patience: number,
  replan: () => Plan | undefined,
): StagedPlan {
  return {
    ...first,
    async *run(executor, share): AsyncGenerator<Finding> {
      const second = once(replan), given: Finding[] = [];
      let listed = 0n;
      const isSpent = (steps: number): boolean => {
        const plan = steps > patience && listed <= MAX_REMEMBERED ? second() : undefined;
        const time = plan ? timeOn(executor.engine, plan) : Infinity;
        return time < WORK.refused && steps > RISK.trialShare * time;
      };
      async function* remembered(): AsyncGenerator<Finding> {
        for await (const finding of findingsOf(first, executor, share)) {
          // The collector of any other selection drops a match that it has seen.
          if (selection.kind === "all" && finding.count > 0n) {
            if (list) listed += finding.count;
            if (listed <= MAX_REMEMBERED) given.push(finding);
          }
          yield finding;
        }
      }
      if (yield* executor.within(remembered(), isSpent)) return;
      await executor.engine.prepare(demandOf(second()!));
      yield* without(findingsOf(second()!, executor, share), given);
    },
  };
}

/** A trial of a plan that has no estimate, before one that has. */
export function trialBefore(trial: Plan, sure: Plan | undefined, goal: Goal): Plan {
  // A trial that may never end gives way to any plan that is likely to, if only on a GPU.
  const endless = trial.worstWork === Infinity;
  if (!sure || (endless ? gpuWork(sure) : sure.worstWork) >= WORK.refused) return trial;
  const patience = Math.max(endless ? 0 : RISK.trialShare * sure.worstWork, WORK.dive);
  const spent = Math.max(patience, RISK.trialShare * sure.work);
  return {
    ...withFallback(trial, goal, patience, () => sure),
    work: Math.min(trial.work, sure.work),
    hostWork: Math.min(trial.hostWork, sure.work),
    worstWork: Math.min(
      trial.worstWork,
      sure.work < WORK.refused ? spent + sure.worstWork : Infinity,
    ),
    tableBytes: Math.max(trial.tableBytes, sure.tableBytes + sure.batchBytes),
    method:
      `${trial.method}; if that takes too long, the ${sure.algorithm} algorithm ${sure.method}`,
  };
}
