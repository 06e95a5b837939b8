import { core } from "../solvers/branch/core.ts";
import { shortWalk, walk } from "../solvers/branch/branch.ts";
import { gapWalk } from "../solvers/branch/optimise.ts";
import { join } from "../solvers/join/join.ts";
import { listed } from "../solvers/listed/listed.ts";
import type { Solver } from "../solvers/solver.ts";
import { bestTally } from "../solvers/tally/best.ts";
import { tally } from "../solvers/tally/tally.ts";

/** Every solver. They are asked in this order, so those that are quick to plan come first. */
export const SOLVERS: Solver[] = [listed, shortWalk, tally, join, walk, core, bestTally, gapWalk];
