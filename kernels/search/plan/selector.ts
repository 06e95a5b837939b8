import { TimeUp } from "../../executor/executor.ts";
import type { Decimal } from "../model/decimal.ts";
import type { Finding } from "../model/hits.ts";
import type { Problem } from "../model/problem.ts";
import type { Plan } from "../solvers/solver.ts";

/** Plans the problems of a search for the collector that it holds. */
export interface Selector {
  /** The plan whose findings go to the caller. */
  plan(problem: Problem): Plan | Promise<Plan>;
  /** Searches on once every problem has been run, if it has put any work off. */
  finish?(): AsyncIterable<Finding>;
  /** For a ranking: a score that no match can beat. */
  bound?(): Decimal;
  /** The findings that it has held back, for when the problems end or the time is up. */
  rest(): Iterable<Finding>;
  /** Whether a match has been left out, or may have been. */
  isCut(): boolean;
}

/** Gives the findings of `rest` after the others, or marked as unfinished if the time is up first. */
export async function* thenRest(
  findings: AsyncIterable<Finding>,
  rest: () => Iterable<Finding>,
): AsyncGenerator<Finding> {
  try {
    yield* findings;
  } catch (error) {
    for (const finding of error instanceof TimeUp ? rest() : []) {
      yield { ...finding, timedOut: true };
    }
    throw error;
  }
  yield* rest();
}
