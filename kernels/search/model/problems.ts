// A checked query, as problems over scaled integers: one, or one for each piece of streamed rows.
import type { Executor } from "../../executor/executor.ts";
import { divide } from "../../executor/shard.ts";
import { check } from "../../support/check.ts";
import { InputError, LimitError } from "../../support/errors.ts";
import { fromStart } from "../../support/from_start.ts";
import { option, say } from "../../support/message.ts";
import { readAhead } from "../../support/read_ahead.ts";
import { finish } from "../../support/steps.ts";
import { counted } from "../../support/text.ts";
import type { AcrossRows } from "./across_rows.ts";
import type { Combinations } from "./combinations.ts";
import { constraintsOf, objectiveOf } from "./constraints.ts";
import { most } from "../../support/bigints.ts";
import { rescale } from "./decimal.ts";
import { enumerable } from "./enumerate.ts";
import { ExactRows, SUM_LIMIT } from "./exact_rows.ts";
import { sizesOf } from "./model.ts";
import { packCombinations } from "./pack_combinations.ts";
import { copyRows, packing, packingCopy, roundAcross, transpose } from "./pack_rows.ts";
import { presolve } from "./presolve.ts";
import {
  byKey,
  byLength,
  type Problem,
  problemOf,
  type Setting,
  tooWideToSearch,
} from "./problem.ts";
import { isStream, rowsSchema } from "./query.ts";
import { inMemory, isAcross, readAcross, type RowSource } from "./row_source.ts";
import { MAX_SIZE, type Rules, rulesOf } from "./rules.ts";
import { boundsOf, rangesOf } from "./targets.ts";
import type { List, Query, Rows, SearchOptions } from "./types.ts";

/** The most values of an `AcrossRows` that are read at once. */
const HELD_ACROSS = 2 ** 26;

/** Refuses a problem that may have matches past the greatest size, which would be left out. */
function assertSizesFit(problem: Problem): void {
  const { query, rows, bounds, rules, combinations, longest } = problem;
  if (query.maxSize !== undefined || rules.mostItems(longest) < MAX_SIZE) return;
  const unbounded = { ...problem, rules: { ...rules, maxSize: Number.MAX_SAFE_INTEGER } };
  const ranges = rangesOf(bounds, rows.places, SUM_LIMIT * most(SUM_LIMIT, problem.reach));
  for (let row = 0; row < rows.length && rows.held && !combinations; row++) {
    const model = presolve(unbounded, row, ranges);
    if (!model || sizesOf(model)[1] <= MAX_SIZE) continue;
    throw new LimitError(
      say`A match may have more than 2^31 - 1 items, repeats counted, which is the limit. Lower ${
        option("maxUses")
      }, or give a ${option("maxSize")}.`,
    );
  }
}

/**
 * The rules of a query of one list, with its uses held to what is of use. Uses with no limit are held to
 * what the targets leave room for. Where the k cheapest are to reach a target, k more than reach it do.
 */
function rulesFor(
  { query: { rank }, rules, bounds, objective, constraints }: Omit<Setting, "keys">,
  { held, places }: RowSource,
  { closest, limit, limitEach }: SearchOptions,
): Rules {
  const wanted = limitEach ?? limit ?? Infinity;
  const covers = wanted < Infinity && constraints.length === 0 &&
    bounds.every(({ min, max }) => min && !max) &&
    (rank === "size" ||
      !!objective &&
        [...objective.weights].every((weight) => objective.sign * BigInt(weight) >= 0n));
  const fills = rules.mostUses === MAX_SIZE && bounds.every(({ max }) => max);
  if (rules.mostUses < 2 || !held || closest || !covers && !fills) return rules;
  const units = Array.from<number | bigint, bigint>(held.units, BigInt);
  if (units.some((unit) => unit < 0n)) return rules;
  const top = bounds.reduce(
    (top, { min, max }) => most(top, rescale((max ?? min)!, places, "up")),
    0n,
  );
  const useful = (unit: bigint, k: number): number =>
    covers
      ? Math.max(unit > 0n ? Number(top / unit) + 1 : 0, rules.minSize, rules.minUses(k)) + wanted
      : unit > 0n
      ? Number(top / unit)
      : Infinity;
  const uses = units.map((unit, k) =>
    Math.max(rules.minUses(k), Math.min(rules.maxUses(k), useful(unit, k)))
  );
  return rules.withUses(units.map((_, k) => rules.minUses(k)), uses);
}

/** Rows given sideways are read whole if they are few enough and no listed search can take them. */
async function sourceAcross(given: AcrossRows, setting: Omit<Setting, "keys">): Promise<RowSource> {
  const rows = roundAcross(given, setting.query.decimals);
  const listable = setting.combinations ?? enumerable(rows.arrays, setting.rules);
  if (listable || rows.arrays * rows.length > HELD_ACROSS) return readAcross(rows);
  return inMemory(transpose(await rows.read(0, rows.arrays)));
}

/** Refuses combinations that reach past the longest list, which has `longest` items. */
function assertWithin({ query, combinations }: Omit<Setting, "keys">, longest: number): void {
  const width = combinations?.givenWidth ?? combinations?.width ?? 0;
  if (!(width > longest)) return;
  throw new InputError(
    say`One of the ${option("combinations")} has the index ${width - 1}, but ${
      query.values ? "the list has" : "no row has more than"
    } ${counted(longest, "item")}. Indices count from 0.`,
  );
}

/** A checked query, with what is large in it copied, so that the caller may go on to change that. */
export interface Taken {
  query: Query;
  rules: Rules;
  combinations?: Combinations;
}

export function take(query: Query): Taken {
  const { rows, combinations: lists } = query, rules = rulesOf(query);
  return {
    query: !rows || isAcross(rows) || isStream(rows) ? query : { ...query, rows: copyRows(rows) },
    rules,
    combinations: lists && finish(packCombinations(lists, rules)),
  };
}

/** The problems of a query, in the order of their rows. */
export async function* problemsOf(
  { query, rules, combinations }: Taken,
  options: SearchOptions,
  executor: Executor,
): AsyncGenerator<Problem> {
  const { rows, values, decimals } = query;
  const bounds = await executor.finish(boundsOf(query));
  const constraints = await executor.finish(constraintsOf(query, rules));
  const centres = query.tolerance === undefined && query.ppm === undefined
    ? bounds
    : await executor.finish(boundsOf({ ...query, tolerance: 0, ppm: 0 }));
  const objective = await executor.finish(objectiveOf(query));
  const setting = { query, rules, bounds, centres, constraints, objective, combinations };
  let longest: number | undefined;
  const problems = (source: RowSource, origin?: number): Iterable<Problem> => {
    if (combinations && source.length > 0) {
      longest = Math.max(longest ?? 0, source.lengthOf(source.longestRow()));
    }
    if (origin === undefined) assertWithin(setting, longest ?? Infinity);
    const { rows, part } = divide(options, source.length, origin);
    const place = {
      firstRow: (origin ?? 0) + rows[0],
      rowStep: rows[2],
      part,
      weight: Number(origin === undefined),
    };
    const keys = (by: "row" | "item"): number =>
      by === "row"
        ? (origin ?? 0) + source.length
        : source.length && source.lengthOf(source.longestRow());
    return byLength(
      problemOf(
        { ...setting, keys, rules: values ? rulesFor(setting, source, options) : rules },
        source.pick(rows),
        place,
      ),
    ).flatMap(byKey)
      .map((problem) => {
        const plain = values && !combinations && !query.rank && !options.closest;
        if (problem.wide && !plain) throw tooWideToSearch(problem);
        return assertSizesFit(problem), problem;
      });
  };
  if (isAcross(rows)) return yield* problems(await sourceAcross(rows, setting));
  if (!isStream(rows)) {
    // `take` has copied the rows already.
    const steps = values
      ? packing(values instanceof ExactRows ? values : [values], decimals, false)
      : packingCopy(rows as ExactRows | List[], decimals, true);
    return yield* problems(inMemory(await executor.finish(steps)));
  }
  const pieces = async function* (): AsyncGenerator<ExactRows> {
    for await (const piece of fromStart<unknown>(rows)) {
      const checked = check(rowsSchema, piece, "piece of rows") as Rows;
      yield await executor.finish(packing(checked, decimals, true));
    }
  };
  let origin = 0;
  for await (const packed of readAhead(pieces())) {
    yield* problems(inMemory(packed), origin);
    origin += packed.length;
  }
  assertWithin(setting, longest ?? Infinity);
}
