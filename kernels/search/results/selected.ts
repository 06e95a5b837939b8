// Unpacked matches of sums, as collectors take them, and their way back into findings.
import { MAX_KEPT_BYTES } from "../../executor/collectors/best.ts";
import type { MatchType } from "../../executor/collectors/collector.ts";
import type { Executor } from "../../executor/executor.ts";
import { inSpans } from "../../support/steps.ts";
import { type Finding, type Hit, inQuery, type Selected } from "../model/hits.ts";
import { sizesOf } from "../model/model.ts";
import { compareMatches } from "../model/order.ts";
import { presolve } from "../model/presolve.ts";
import type { Problem } from "../model/problem.ts";
import { rangesOf } from "../model/targets.ts";

/** About the memory of an unpacked match of so many items. */
function bytesOf(size: number): number {
  return 256 + 16 * size;
}

export const SELECTED: MatchType<Selected> = {
  compare: (a, b) => compareMatches(a.hit, b.hit),
  bytesOf: ({ hit }) => bytesOf(hit.indices.length),
};

/**
 * How many matches of a problem a collector can hold, were each as short as a match can be. It is
 * infinite if there is room for the `wanted` number.
 */
export function roomFor(wanted: number, problem: Problem): number {
  const { rows, bounds, reach, rules, longest, combinations } = problem;
  if (wanted * bytesOf(rules.mostItems(longest)) <= MAX_KEPT_BYTES) return Infinity;
  const model = rows.length === 1 && rows.held && !combinations &&
    presolve(problem, 0, rangesOf(bounds, rows.places, reach));
  const room = Math.floor(MAX_KEPT_BYTES / bytesOf(model ? sizesOf(model)[0] : rules.minSize));
  return wanted > room ? room : Infinity;
}

/** Unpacks each match of a finding for `add`. */
export async function unpack(
  { matches }: Finding,
  executor: Executor,
  add: (match: Selected) => void,
): Promise<void> {
  if (!matches) return;
  const { origin, length } = matches;
  await executor.finish(inSpans(length, 64, (start, end) => {
    for (let k = start; k < end; k++) add({ hit: inQuery(origin, matches.at(k)), origin });
  }));
}

/** Some matches as findings, in their order. Consecutive ones that decode alike share a finding. */
export function* findingsFrom(
  matches: Selected[],
  scoreAt: (position: number) => Hit["score"] = () => undefined,
): Generator<Finding> {
  const alike = ({ origin: a }: Selected, { origin: b }: Selected): boolean =>
    a.places === b.places && a.wide === b.wide && a.nearest === b.nearest;
  for (let first = 0, end = 1; first < matches.length; first = end++) {
    while (end < matches.length && alike(matches[first], matches[end])) end++;
    const start = first, run = matches.slice(first, end), { length } = run;
    const origin = { ...run[0].origin, firstRow: 0, rowStep: 1, items: undefined };
    const at = (k: number): Hit => (
      { ...run[k].hit, indices: run[k].hit.indices.slice(), score: scoreAt(start + k) }
    );
    const bytes = run.reduce((sum, match) => sum + SELECTED.bytesOf(match), 0);
    yield { count: BigInt(length), matches: { origin, length, bytes, at } };
  }
}
