// `sample`. Matches that can be listed go to the collector one by one. Where they are too many, it
// draws their ranks, and a solver that can find a match by its rank lists just those.
import { tooManyToHold } from "../../../executor/collectors/best.ts";
import { Sample } from "../../../executor/collectors/sample.ts";
import type { Selected } from "../../model/hits.ts";
import type { Problem } from "../../model/problem.ts";
import { findingsFrom, roomFor, SELECTED } from "../../results/selected.ts";
import type { Plan } from "../../solvers/solver.ts";
import type { Planner } from "../planner.ts";
import type { Selector } from "../selector.ts";
import { directOr, eachRow, into, offerListing, planListing, wholeListing } from "./collecting.ts";

function identityOf({ hit: { row, target, combination, indices } }: Selected): number[] {
  return [row, target, combination, ...indices];
}

export function sampleSelector(planner: Planner): Selector {
  const { sample: size = 1, seed = 0 } = planner.options;
  const sample = new Sample(SELECTED, identityOf, size, seed);
  const listed = (plan: Plan): Plan => into(plan, (match) => sample.add(match));

  function planRow(row: Problem): Plan {
    const room = roomFor(size, row);
    let drawn: Awaited<ReturnType<typeof sample.draw>>;
    const draw = async (total: bigint): Promise<bigint[]> => {
      if (total > room) throw tooManyToHold();
      return (drawn = await sample.draw(total, () => planner.executor.takeTurn())).ranks;
    };
    const byRanks = planner.offer(row, planner.goal(true, size, { kind: "sample", draw }));
    // A draw learns the number of matches soonest, and so whether a sample of this size has room.
    const plan = room < Infinity && byRanks ||
      directOr(planner, byRanks, () => offerListing(planner, row, room));
    if (!plan) throw planner.unable(row);
    return plan === byRanks ? into(plan, (match) => drawn.add(match)) : listed(plan);
  }

  return {
    plan(problem): Plan {
      const cases = problem.rows.length * Math.min(problem.bounds.length, 1);
      const whole = wholeListing(planner, problem, cases), room = roomFor(size, problem);
      if (!whole) return eachRow(problem, planRow);
      return listed(room < Infinity ? planListing(planner, problem, room) : whole);
    },
    rest: () => findingsFrom(sample.sorted()),
    isCut: () => sample.total > size,
  };
}
