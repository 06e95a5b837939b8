// Shards of a ranked search each hold their best matches. The best of those are the best of all.
import { Best } from "../../kernels/executor/collectors/best.ts";
import { BestEach } from "../../kernels/executor/collectors/best_each.ts";
import type { MatchType } from "../../kernels/executor/collectors/collector.ts";
import { addDecimals, type Decimal, toDecimal } from "../../kernels/search/model/decimal.ts";
import { compareMatches } from "../../kernels/search/model/order.ts";
import type { Entry } from "../write/result.ts";
import { readEntries, type ShardFile } from "./read_shard.ts";

const CHUNK_BYTES = 2 ** 16;

/** The entries of the whole search, in its order, and whether any were left out here. */
export async function mergeBest(shards: ShardFile[]): Promise<{ entries: Entry[]; cut: boolean }> {
  const [{ header: { ranking } }] = shards;
  const { best, nearest, limit = Infinity, limitEach } = ranking!, sign = best === "least" ? 1 : -1;
  const costOf = ({ score }: Entry): number => sign * Number(score);
  const sizeOf = ({ difference = "0" }: Entry): Decimal => toDecimal(difference.replace("-", ""));
  const type: MatchType<Entry> = {
    // Scores of many digits may differ though their doubles are equal.
    compare: (a, b) =>
      a.score === b.score
        ? nearest && Number(addDecimals(sizeOf(a), sizeOf(b), -1n).units) || compareMatches(a, b)
        : sign * Number(addDecimals(toDecimal(a.score), toDecimal(b.score), -1n).units),
    bytesOf: ({ indices }) => 256 + 16 * indices.length,
  };
  const cases = new Map<string, number>();
  const caseOf = ({ row, target }: Entry): number => {
    const key = `${row} ${target}`;
    return cases.get(key) ?? cases.set(key, cases.size).size - 1;
  };
  const overall = new Best(type, costOf, limit);
  const each = limitEach ? new BestEach(type, costOf, limitEach, caseOf) : undefined;
  for (const shard of shards) {
    for await (const entries of readEntries(shard, CHUNK_BYTES, true)) {
      for (const entry of entries) (each ?? overall).add(entry);
    }
  }
  const entriesOf = (kept: Best<Entry, number>): Entry[] => kept.sorted().map(({ match }) => match);
  if (each && limit === Infinity) {
    const lists = each.sorted().map(entriesOf).sort(([a], [b]) => compareMatches(a, b));
    return { entries: lists.flat(), cut: each.sorted().some(({ cut }) => cut) };
  }
  for (const kept of each?.sorted() ?? []) overall.merge(kept);
  return { entries: entriesOf(overall), cut: overall.cut };
}
