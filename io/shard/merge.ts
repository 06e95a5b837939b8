import { Counts } from "../../kernels/executor/collectors/counts.ts";
import { compareMatches } from "../../kernels/search/model/order.ts";
import { InputError } from "../../kernels/support/errors.ts";
import type { Entry, Result } from "../write/result.ts";
import { ItemUsers, type Verdict } from "../write/verdicts.ts";
import { mergeBest } from "./merge_best.ts";
import { readEntries, type ShardFile } from "./read_shard.ts";
import { checkShards } from "./shard_set.ts";

/** The bytes of text to hold at once over all shards, and the bounds on one shard's part of it. */
const READ_AHEAD = { total: 2 ** 22, least: 2 ** 12, most: 2 ** 16 };
const BATCH = 1024;

interface Cursor {
  source: AsyncGenerator<Entry[]>;
  entries: Entry[];
  at: number;
}

function precedes(a: Cursor, b: Cursor): boolean {
  return compareMatches(a.entries[a.at], b.entries[b.at]) < 0;
}

/** Moves `heap[at]` down until the least entry is on top again. */
function sink(heap: Cursor[], at: number): void {
  for (let child = 2 * at + 1; child < heap.length; at = child, child = 2 * at + 1) {
    if (child + 1 < heap.length && precedes(heap[child + 1], heap[child])) child++;
    if (!precedes(heap[child], heap[at])) return;
    [heap[at], heap[child]] = [heap[child], heap[at]];
  }
}

/** The first `most` entries of all shards. They are in order if each shard's are. */
async function* interleave(
  shards: ShardFile[],
  most: number,
  table: boolean,
): AsyncGenerator<Entry[]> {
  const share = Math.floor(READ_AHEAD.total / shards.length);
  const chunkBytes = Math.min(Math.max(share, READ_AHEAD.least), READ_AHEAD.most);
  const heap: Cursor[] = [];
  for (const shard of shards) {
    const source = readEntries(shard, chunkBytes, table);
    const { value: entries } = await source.next();
    if (entries) heap.push({ source, entries, at: 0 });
  }
  for (let at = heap.length >> 1; at >= 0; at--) sink(heap, at);

  let batch: Entry[] = [];
  for (let taken = 0; heap.length > 0 && taken < most; taken++) {
    const top = heap[0];
    batch.push(top.entries[top.at++]);
    if (top.at === top.entries.length) {
      const { value: entries } = await top.source.next();
      if (entries) Object.assign(top, { entries, at: 0 });
      else heap.copyWithin(0, -1).pop();
    }
    sink(heap, 0);
    if (batch.length < BATCH) continue;
    yield batch;
    batch = [];
  }
  yield batch;
}

/** The matches of each target in all the shards, if those counted them. */
function verdictsOf(shards: ShardFile[]): Verdict[] | undefined {
  return shards[0].summary.targets?.map(({ label }, at) => ({
    label,
    exact: true,
    count: shards.reduce((sum, { summary }) => sum + summary.targets![at].count, 0n),
  }));
}

/**
 * Joins shard files into the result of the whole search, listing no more than `most` matches.
 * For a `table`, it has differences and verdicts too. Every file is checked to its end first, so a
 * bad set gives an `InputError` and no entries.
 */
export async function mergeShards(
  paths: string[],
  most: number = Infinity,
  table: boolean = false,
): Promise<Result> {
  const { shards, summary } = await checkShards(paths);
  const { fields, tableFields = fields, holds, ranking, countBy: by, minPlaces } = shards[0].header;
  const shown = { fields: table ? tableFields : fields, minPlaces };
  if (holds === "columns") {
    throw new InputError(
      "These are the shards of a rule of your own. Join them in a program, with `mergeShards`.",
    );
  }
  if (by) {
    const all = new Counts(() => []), { places = [] } = shards[0].summary;
    for (const { summary: { counts = [] } } of shards) all.merge({ counts });
    const breakdown = { by, placeOf: (at: number) => places[at] };
    return { fields, summary: () => ({ ...summary, counts: all.counts }), breakdown };
  }
  const targets = table ? verdictsOf(shards) : undefined, users = new ItemUsers();
  const addUser = (entry: Entry): void =>
    users.add(entry, (k) => ({ line: entry.lines?.[k], label: entry.labels?.[k] }));
  if (ranking) {
    const { entries, cut } = await mergeBest(shards);
    const ranked = {
      count: BigInt(entries.length),
      complete: summary.complete && !cut,
      proven: true,
    };
    for (const entry of targets ? entries : []) {
      targets![entry.target!].count++;
      addUser(entry);
    }
    const { limit = Infinity, limitEach = 0 } = ranking;
    for (const target of targets ?? []) {
      target.exact = ranked.complete || entries.length < limit && target.count < limitEach;
    }
    return {
      ...shown,
      batches: ReadableStream.from([entries.slice(0, most)]),
      summary: () => ({ ...summary, ...ranked }),
      verdicts: () => targets && { targets, shared: users.shared },
    };
  }
  // The items that targets share are learnt from every match, also those that are not shown.
  async function* batches(): AsyncGenerator<Entry[]> {
    for await (const entries of interleave(shards, targets ? Infinity : most, table)) {
      if (targets) entries.forEach(addUser);
      yield entries.slice(0, most);
      most = Math.max(0, most - entries.length);
    }
  }
  return {
    ...shown,
    batches: holds === "matches" ? batches() : undefined,
    summary: () => summary,
    verdicts: () => targets && { targets, shared: users.shared },
  };
}
