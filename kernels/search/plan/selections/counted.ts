// Counts by row, by target and by item. Few matches are listed and counted one by one. Of many, each
// row is counted on its own, by a solver that breaks its count down if there is one.
import type { Counts } from "../../../executor/collectors/counts.ts";
import type { Finding, Selected } from "../../model/hits.ts";
import type { Problem } from "../../model/problem.ts";
import type { CountKey } from "../../model/types.ts";
import { unpack } from "../../results/selected.ts";
import { findingsOf, type Plan } from "../../solvers/solver.ts";
import type { Planner } from "../planner.ts";
import type { Selector } from "../selector.ts";
import { directOr, eachRow, eachTarget, offerListing, wholeListing } from "./collecting.ts";

export function countSelector(planner: Planner, by: CountKey, counts: Counts<Selected>): Selector {
  /** A plan whose findings are counted: by their matches, by their own breakdown, or under `key`. */
  const counted = (plan: Plan, { items }: Problem, key?: number): Plan => ({
    ...plan,
    async *run(executor, share): AsyncGenerator<Finding> {
      for await (const finding of findingsOf(plan, executor, share)) {
        await unpack(finding, executor, (match) => counts.add(match));
        if (key !== undefined) counts.addCount(key, finding.count);
        for (const [at, count] of finding.each ?? []) {
          counts.addCount(by === "item" ? items?.[at] ?? at : at, count);
        }
        yield { count: finding.count };
      }
    },
  });
  const total = (problem: Problem, key: number): Plan =>
    counted(planner.plan(problem, planner.goal(false)), problem, key);

  function planRow(row: Problem): Plan {
    if (by === "row") return total(row, row.firstRow);
    const direct = planner.offer(row, planner.goal(false, Infinity, { kind: "counts", by }));
    const plan = directOr(planner, direct && counted(direct, row), () => {
      if (by === "target") return eachTarget(row, (single) => total(single, single.bounds[0].id));
      const listing = offerListing(planner, row);
      return listing && counted(listing, row);
    });
    if (!plan) throw planner.unable(row);
    return plan;
  }

  return {
    plan(problem): Plan {
      const targets = Math.min(problem.bounds.length, by === "target" ? Infinity : 1);
      const whole = wholeListing(planner, problem, problem.rows.length * targets);
      return whole ? counted(whole, problem) : eachRow(problem, planRow);
    },
    rest: () => [],
    isCut: () => false,
  };
}
