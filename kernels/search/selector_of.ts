// From what a caller asks for to the collector that serves it. Each is loaded only if it is needed.
import type { Counts } from "../executor/collectors/counts.ts";
import type { Selected } from "./model/hits.ts";
import type { CountKey } from "./model/types.ts";
import type { Plan } from "./solvers/solver.ts";
import type { Planner } from "./plan/planner.ts";
import type { Selector } from "./plan/selector.ts";

/** What a caller does with the matches. */
export interface Use {
  list: boolean;
  /** The most matches of one row that it can keep. */
  room: number;
  /** What it counts all the matches by, and the collector of those counts. */
  counting?: { by: CountKey; counts: Counts<Selected> };
}

export async function selectorOf(
  planner: Planner,
  { list, room, counting }: Use,
): Promise<Selector> {
  const { query, options: { sample, limitEach, closest, limit } } = planner;
  const goal = planner.goal(list, limit), delivery = { ordered: true, room };
  const ranked = limitEach || query.rank && list;
  if (counting || sample || ranked || closest) await planner.load();
  if (counting) {
    const { countSelector } = await import("./plan/selections/counted.ts");
    return countSelector(planner, counting.by, counting.counts);
  }
  if (sample) return (await import("./plan/selections/sampled.ts")).sampleSelector(planner);
  if (ranked) return new (await import("./plan/selections/ranked.ts")).RankedSelector(planner);
  return {
    async plan(problem): Promise<Plan> {
      if (closest && problem.rows.length * problem.bounds.length > 0) {
        const { planClosest } = await import("./plan/selections/closest.ts");
        return planClosest(planner, problem, list, (ties) => planner.plan(ties, goal, delivery));
      }
      await planner.load(problem, goal);
      return planner.plan(problem, goal, delivery);
    },
    rest: () => [],
    isCut: () => false,
  };
}
