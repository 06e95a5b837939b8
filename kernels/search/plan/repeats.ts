// Symmetry breaking. Equal items multiply a search without telling it anything new, so they are
// searched as one item with several uses, and each match then stands for every way to pick them.
import { binomial } from "../../support/bigints.ts";
import { formatCount } from "../../support/display.ts";
import { countUpTo } from "../../support/words.ts";
import { bitsOf, expectedMatches } from "../model/estimate.ts";
import type { Choices, Finding, ModelHits } from "../model/hits.ts";
import type { Model } from "../model/model.ts";
import type { Mapping } from "../model/postsolve.ts";
import { domainOf, presolve } from "../model/presolve.ts";
import { COSTS } from "../solvers/costs.ts";
import { findingOf, findingsOf, type Goal, type Plan, withHostWork } from "../solvers/solver.ts";
import { tooManyToList } from "./refusal.ts";

/** The fewest bits of choice that taking equal items as one must save. */
const SAVED_BITS = 4;
/** The most matches that one finding can list. */
const MAX_LISTED = 2 ** 32 - 1;

/** The positions of equal items, and how many of them a match has. */
type Draw = [members: Uint32Array, count: number];

/** Gives `choose` the positions of the picks with rank `way`. Rank 0 has the first of each group. */
function unrankPicks(picks: Draw[], way: bigint, choose: (position: number) => void): void {
  for (let [members, count] of picks) {
    let ways = binomial(members.length, count), rank = way % ways;
    way /= ways;
    for (let at = 0; count > 0; at++) {
      const withIt = ways * BigInt(count) / BigInt(members.length - at);
      if (rank < withIt) choose(members[at]), count--, ways = withIt;
      else rank -= withIt, ways -= withIt;
    }
  }
}

/** What turns the findings of a model of groups into those of its single items. */
function expander(
  { row: { index, positions, starts } }: Model,
  plain: Model,
  goal: Goal,
  room: number,
): (finding: Finding) => Finding {
  const [row, domain] = domainOf(plain.row.problem, index, []);
  const groups = new Uint32Array(positions.length), groupOf = new Uint32Array(positions.length);
  row.positions.forEach((position, g) => groups[position] = g);
  for (let g = 0; g + 1 < starts.length; g++) {
    for (let at = starts[g]; at < starts[g + 1]; at++) groupOf[positions[at]] = g;
  }
  const mapping: Mapping = { row, domain, groups, flipped: false };
  return ({ matches }) => {
    if (!matches) return { count: 0n, row };
    const picksOf = (match: number): Draw[] =>
      Array.from(
        Map.groupBy(matches.at(match).indices, (position) => groupOf[position]),
        ([g, { length }]) => [positions.subarray(starts[g], starts[g + 1]), length],
      );
    // A ranking needs as many of each as it keeps. Any other search needs that many in all, and one more.
    const firsts: number[] = [], ranks = goal.selection.kind === "cheapest";
    let count = 0n;
    while (firsts.length < matches.length && (ranks || count <= goal.limit)) {
      const picks = picksOf(firsts.push(Number(count)) - 1);
      const ways = picks.reduce((ways, [{ length }, taken]) => ways * binomial(length, taken), 1n);
      count += ranks && ways > goal.limit ? BigInt(goal.limit) : ways;
    }
    if (count > goal.limit && !ranks) count = BigInt(goal.limit + 1);
    if (!goal.list) return findingOf(mapping, goal, count);
    if (count > Math.min(room, MAX_LISTED)) {
      throw tooManyToList(`at least ${formatCount(count)}`, row.problem.query, goal.limit);
    }
    const choices: Choices = {
      length: Number(count),
      targetAt: (k) => (matches as ModelHits).choices.targetAt(countUpTo(firsts, k) - 1),
      read(k, into): void {
        const match = countUpTo(firsts, k) - 1;
        unrankPicks(
          picksOf(match),
          BigInt(k - firsts[match]),
          (position) => into.choose(position, 1),
        );
      },
    };
    return findingOf(mapping, goal, count, choices);
  };
}

/** The plan that takes a model's equal items as one, if it has enough of them, each used at most once. */
export function planGrouped(
  plain: Model,
  goal: Goal,
  planOf: (model: Model, goal: Goal) => Plan | undefined,
  room: number = Infinity,
): Plan | undefined {
  const { row: { problem, problem: { rules }, index }, domain: { targets }, values } = plain;
  if (rules.distinct || !rules.defaultUses || rules.requires) return undefined;
  if (values.filter((value, k) => value === values[k - 1]).length < SAVED_BITS) return undefined;
  const model = presolve({ ...problem, rules: { ...rules, distinct: true } }, index, targets);
  if (!model || bitsOf(model.uses) > bitsOf(plain.uses) - SAVED_BITS) return undefined;
  const plan = planOf(model, { ...goal, list: true });
  const expanding = COSTS.match * Math.min(expectedMatches(model), goal.limit + 1) *
    (1 + model.maxSize / 4);
  return plan && {
    ...withHostWork(plan, expanding),
    method: `takes equal items as one, and ${plan.method}`,
    async *run(executor, share): AsyncGenerator<Finding> {
      const expand = expander(model, plain, goal, room);
      for await (const finding of findingsOf(plan, executor, share)) yield expand(finding);
    },
  };
}
