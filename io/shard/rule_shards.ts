// The shards of a search with a rule of one's own: saving one, and merging them all.
import { createHash } from "node:crypto";
import { z } from "zod";
import { type Prepared, Run } from "../../kernels/executor/run.ts";
import type { Summary } from "../../kernels/executor/summary.ts";
import { checkCall, itemsOf } from "../../kernels/rule/call.ts";
import { piecesOf } from "../../kernels/rule/rows.ts";
import type { Column } from "../../kernels/rule/rule.ts";
import { columnsOf } from "../../kernels/rule/run.ts";
import { RuleSearch, tableOf } from "../../kernels/rule/search.ts";
import { Selection } from "../../kernels/rule/selection.ts";
import { inUsualOrder, joinedColumns } from "../../kernels/rule/table.ts";
import type {
  RuleOptions,
  Search,
  SearchArguments,
  SearchJob,
  SearchMatches,
  Where,
} from "../../kernels/rule/types.ts";
import { type HostArray, hostArray } from "../../kernels/runtime/element.ts";
import { isFunction, spelt } from "../../kernels/runtime/functions.ts";
import { Storage } from "../../kernels/runtime/storage.ts";
import { check } from "../../kernels/support/check.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { VERSION } from "../../kernels/support/version.ts";
import { summaryMembers } from "../write/json.ts";
import { openOutput } from "../write/output.ts";
import type { ShardHeader } from "./format.ts";
import { readLines } from "./read_shard.ts";
import { checkShards, finishedAt } from "./shard_set.ts";
import { writeSealed } from "./write_shard.ts";

/** About the most bytes of matches in a line, and the bytes that are read at once. */
const LINE_BYTES = 2 ** 20;

function bytesIn({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/** The SHA-256 of a rule and its data. Rows that come in pieces are read to their end. */
async function hashOf({ forms: { rule } }: RuleSearch, call: unknown[]): Promise<string> {
  const { job, given } = checkCall(rule, call, !!rule.sign).snapshot.value,
    hash = createHash("sha256");
  const code = Object.values(rule.code).map((each) =>
    isFunction(each) ? [each.code, each.helpers] : each
  );
  hash.update(
    JSON.stringify([code, rule.signature.shader, rule.row, rule.columns, rule.sign], spelt),
  );
  const add = async (value: unknown): Promise<void> => {
    const data = value instanceof Storage ? await value.read() : value;
    hash.update(ArrayBuffer.isView(data) ? bytesIn(data) : `${data};`);
  };
  for (const value of [job.variants, await itemsOf(job.items), ...Object.values(given)]) {
    await add(Object(value).length), await add(value);
  }
  for await (const { values, length } of piecesOf(job.rows, rule.row)) await add(values ?? length);
  return hash.digest("hex");
}

/**
 * Runs one shard of a search, and saves its matches in a file that appears whole or not at all. It does
 * not search if the file already holds that shard of the same rule and data. Rows that come in pieces
 * are read twice, once for their hash.
 */
export async function saveShard<D>(
  path: string,
  search: Search<D>,
  where: Where,
  job: SearchJob<D>,
  args: SearchArguments<D>,
  options: RuleOptions & Required<Pick<RuleOptions, "shard">>,
): Promise<{ count: bigint; skipped: boolean }> {
  if (!(search instanceof RuleSearch)) {
    throw new InputError("saveShard takes a search from `defineSearch`.");
  }
  if (!options?.shard || options.timeLimit !== undefined) {
    throw new InputError(
      "A shard file holds the whole of its share. Give a `shard`, and no `timeLimit`.",
    );
  }
  const { rule } = search.forms,
    { shard, limit, limitEach } = options,
    call = [where, job, args, options];
  // The stream takes the arguments as they are now, and starts only when it is read.
  const [stream, columns] = [search.stream(...call), columnsOf(rule)];
  const header: ShardHeader = {
    release: VERSION,
    query: await hashOf(search, call),
    shard,
    holds: "columns",
    fields: [],
    columns,
    ranking: rule.sign && { best: rule.sign > 0 ? "least" : "greatest", limit, limitEach },
  };
  const old = await finishedAt(check(z.string(), path, "path"), header);
  if (typeof old === "object") return { count: old.summary.count, skipped: true };
  using output = await openOutput(path);
  const step = Math.ceil(LINE_BYTES / columns.reduce((sum, [, , width]) => sum + 8 * width, 0));
  await writeSealed(header, output, async (sink) => {
    for await (const table of stream) {
      for (let at = 0; at < table.length; at += step) {
        const line = columns.map(([name, , width]) =>
          bytesIn(table.columns[name].subarray(at * width, (at + step) * width)).toBase64()
        );
        await sink.write(`${JSON.stringify(line)}\n`);
      }
    }
    await sink.write(`{${summaryMembers(stream)}}\n`);
  });
  await output.commit();
  return { count: stream.count, skipped: false };
}

/**
 * Joins the files of {@link saveShard} into what `find` gives for the whole search. It refuses a set in
 * which a shard is missing, repeated, damaged or from another search. Given the `search`, the result
 * has its types.
 */
export async function mergeShards<D = { rank: object }>(
  paths: string[],
  search?: Search<D>,
): Promise<SearchMatches<D> & Summary> {
  const { shards, summary } = await checkShards(check(z.array(z.string()), paths, "paths"));
  const [{ header: { columns, ranking } }] = shards, layout = columns as Column[] | undefined;
  if (!layout) {
    throw new InputError(
      "These are the shards of a search for sums. Join them with `sumsift merge`.",
    );
  }
  if (search instanceof RuleSearch && `${columnsOf(search.forms.rule)}` !== `${layout}`) {
    throw new InputError("These shards come from a search with other columns.");
  }
  const pieces: HostArray[][] = [], lineSchema = z.array(z.string()).length(layout.length);
  for (const shard of shards) {
    for await (const lines of readLines(shard, LINE_BYTES, lineSchema)) {
      for (const line of lines) {
        pieces.push(
          layout.map(([, type], c) => hostArray(type, Uint8Array.fromBase64(line[c]).buffer)),
        );
      }
    }
  }
  const { best, limit, limitEach } = ranking ?? {},
    matches = inUsualOrder(layout, joinedColumns(layout, pieces));
  const selection = new Selection(layout, best && (best === "least" ? 1 : -1), {
    limit,
    limitEach,
  });
  const merging: Prepared<HostArray[]> = {
    options: { limit },
    ranked: !!best,
    outcomes: () => selection.from([{ count: 0n, matches }]),
  };
  const table = await tableOf(new Run({}, () => merging), layout),
    { device, stats, complete } = summary;
  return Object.assign(table, { device, stats, complete: complete && table.complete }) as never;
}
