// Shards of a ranking prune by bounds of their own, so their plans differ, and they cannot divide the
// work of one plan. They divide the matches instead, by how often those use a few items.
import { WHOLE } from "../../support/span.ts";
import { presolve } from "./presolve.ts";
import type { Problem } from "./problem.ts";
import { rangesOf } from "./targets.ts";

/** A shard's part of a problem of one row, as a whole problem; or undefined if none falls to it. */
export function partOfCase(problem: Problem): Problem | undefined {
  const { rows, bounds, reach, longest, rules } = problem;
  let { index, count } = problem.part;
  if (count === 1) return problem;
  const model = presolve(problem, 0, rangesOf(bounds, rows.places, reach));
  if (!model) return undefined;
  const { row: { positions, starts }, domain } = model;
  // With `distinct`, an item that has equals cannot be told from them.
  const open = [...model.groups].filter((g) => starts[g + 1] - starts[g] === 1);
  const minUses = Array.from({ length: longest }, (_, k) => rules.minUses(k));
  const maxUses = Array.from({ length: longest }, (_, k) => rules.maxUses(k));
  while (count > 1 && open.length > 0) {
    // An item of middling value is the likeliest to halve the matches.
    const [g] = open.splice(open.length >> 1, 1), item = positions[starts[g]];
    const middle = Math.floor((domain.low[g] + domain.high[g]) / 2), half = count + 1 >> 1;
    if (index < half) [maxUses[item], count] = [middle, half];
    else [minUses[item], index, count] = [middle + 1, index - half, count - half];
  }
  return index > 0
    ? undefined
    : { ...problem, part: WHOLE, rules: rules.withUses(minUses, maxUses) };
}
