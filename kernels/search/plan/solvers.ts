import { core } from "../solvers/branch/core.ts";
import { shortWalk, walk } from "../solvers/branch/branch.ts";
import { gapWalk } from "../solvers/branch/optimise.ts";
import { join, wideJoin } from "../solvers/join/join.ts";
import { knapsack } from "../solvers/knapsack/knapsack.ts";
import { lattice } from "../solvers/lattice/lattice.ts";
import { listed } from "../solvers/listed/listed.ts";
import type { Solver } from "../solvers/solver.ts";
import { bestTally } from "../solvers/tally/best.ts";
import { tally } from "../solvers/tally/tally.ts";
import { byTopBits, narrowOnly } from "./wide.ts";

/** Every solver. They are asked in this order, so those that are quick to plan come first. */
export const SOLVERS: Solver[] = [
  listed,
  byTopBits(shortWalk),
  narrowOnly(tally),
  wideJoin,
  ...[join, walk].map(byTopBits),
  ...[core, knapsack, bestTally, gapWalk].map(narrowOnly),
  lattice,
];
