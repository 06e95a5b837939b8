// A query's `rank`, as a cost for each match: a whole number, of which less is better.
import { finish } from "../../support/steps.ts";
import { type Objective, objectiveOf } from "./constraints.ts";
import { abs, type Decimal, MAX_DIGITS, rescale } from "./decimal.ts";
import { type Selected, sumOf } from "./hits.ts";
import type { Problem } from "./problem.ts";
import { isStream } from "./query.ts";
import { type Bounds, differenceOf } from "./targets.ts";

export interface Ranking {
  costOf(match: Selected): bigint;
  scoreOf(cost: bigint): Decimal | undefined;
  /** The ranking that breaks ties in size. A cost is then the size times {@link TIES}, plus the error. */
  ties?: ErrorRanking;
}

/** More than any error. */
export const TIES = 2n ** 512n;

/** A ranking by the distance from a target, which it measures at `places`. */
export interface ErrorRanking extends Ranking {
  places: number;
  errorOf(sum: Decimal, target: number): bigint;
}

export const UNRANKED: Ranking = { costOf: () => 0n, scoreOf: () => undefined };

const BY_SIZE: Ranking = {
  costOf: ({ hit }) => BigInt(hit.indices.length),
  scoreOf: (units) => ({ units, places: 0 }),
};

function bySizeThen(ties: ErrorRanking): Ranking {
  return {
    ties,
    costOf: (match) => TIES * BY_SIZE.costOf(match) + ties.costOf(match),
    scoreOf: (cost) => BY_SIZE.scoreOf(cost / TIES),
  };
}

function byObjective({ weights, places, sign }: Objective): Ranking {
  return {
    costOf: ({ hit }) => sign * BigInt(sumOf({ units: hit.indices.map((k) => weights[k]) })),
    scoreOf: (cost) => ({ units: sign * cost, places }),
  };
}

/** The ranking by distance from some targets, for values of at most `finest` places. */
export function byError(targets: Bounds[], finest: number): ErrorRanking {
  const byId = new Map(targets.map((target) => [target.id, target]));
  const places = targets.reduce(
    (most, { min, max }) => Math.max(most, min?.places ?? 0, max?.places ?? 0),
    finest,
  );
  const errorOf = (sum: Decimal, target: number): bigint =>
    abs(rescale(differenceOf(sum, byId.get(target)!), places, "down"));
  return {
    places,
    errorOf,
    costOf: ({ hit, origin: { places } }) =>
      errorOf({ units: BigInt(sumOf(hit)), places }, hit.target),
    scoreOf: (units) => ({ units, places }),
  };
}

/** The ranking of a query, given any of its problems. */
export function rankingOf({ query, centres, rows, objective, items }: Problem): Ranking {
  if (!query.rank) return UNRANKED;
  // Later pieces of streamed rows may have finer values.
  const errors = (): ErrorRanking =>
    byError(centres, isStream(query.rows) ? 2 * MAX_DIGITS : rows.places);
  if (query.rank === "error") return errors();
  if (query.rank === "size") {
    return (query.tolerance ?? query.ppm) === undefined ? BY_SIZE : bySizeThen(errors());
  }
  // With `by`, a problem has the weights of only some items.
  return byObjective(items ? finish(objectiveOf(query))! : objective!);
}
