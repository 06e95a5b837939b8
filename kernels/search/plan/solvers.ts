import { core } from "../solvers/branch/core.ts";
import { shortWalk, walk } from "../solvers/branch/branch.ts";
import { gapWalk } from "../solvers/branch/optimise.ts";
import { join } from "../solvers/join/join.ts";
import { knapsack } from "../solvers/knapsack/knapsack.ts";
import { lattice } from "../solvers/lattice/lattice.ts";
import { listed } from "../solvers/listed/listed.ts";
import type { Solver } from "../solvers/solver.ts";
import { bestTally } from "../solvers/tally/best.ts";
import { tally } from "../solvers/tally/tally.ts";

/** A solver whose sums have 64 bits, as one that offers nothing for wider ones. */
function narrow(solver: Solver): Solver {
  return {
    ...solver,
    planModel: (model, ...rest) => model.wide ? undefined : solver.planModel!(model, ...rest),
  };
}

/** Every solver. They are asked in this order, so those that are quick to plan come first. */
export const SOLVERS: Solver[] = [
  listed,
  ...[shortWalk, tally].map(narrow),
  join,
  ...[walk, core, knapsack, bestTally, gapWalk].map(narrow),
  lattice,
];
