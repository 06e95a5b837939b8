import { statIfAny } from "../../io/file.ts";
import type { ShardHeader } from "../../io/shard/format.ts";
import { mismatch } from "../../io/shard/merge.ts";
import { hashQuery } from "../../io/shard/query_hash.ts";
import { checkShard } from "../../io/shard/read_shard.ts";
import { writeShard } from "../../io/shard/write_shard.ts";
import type { Output } from "../../io/write/output.ts";
import type { SearchOptions } from "../../kernels/search/model/types.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { counted } from "../../kernels/support/text.ts";
import type { Flags } from "./flags.ts";
import type { Job } from "./load_query.ts";
import { countOf, fieldsOf, listOf } from "./results.ts";
import type { Status } from "./status.ts";
import { VERSION } from "./version.ts";
import { commandLineText } from "./wording.ts";

/** Whether `path` already holds this very shard, intact. Says why not, if it holds another. */
async function isFinished(path: string, header: ShardHeader, status: Status): Promise<boolean> {
  if (!statIfAny(path)?.isFile) return false;
  let reason: string | undefined;
  try {
    const old = (await checkShard(path)).header;
    reason = mismatch(old, header);
    if (old.shard.index !== header.shard.index) reason ??= `it holds shard ${old.shard.index}`;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    reason = "it is not a whole shard file";
  }
  if (reason) status.note(`${path} will be replaced: ${reason}.`);
  return reason === undefined;
}

/** Runs `sumsift search --shard`. */
export async function searchShard(
  job: Job,
  options: SearchOptions,
  flags: Flags,
  output: Output,
  status: Status,
): Promise<void> {
  const shard = flags.shard!;
  const name = `Shard ${shard.index}/${shard.count}`;
  // A merge may be asked for any format, so a shard holds all that a table shows.
  const { query: { rank, targets, targetLabels } } = job,
    { limit, limitEach } = options,
    countBy = flags["count-by"];
  const count = flags.count || !!countBy, ranked = !!rank && !count;
  const wanted = { lines: true, table: !ranked };
  const best = typeof rank === "object" && "maximize" in rank ? "greatest" : "least";
  const header: ShardHeader = {
    release: VERSION,
    query: await hashQuery(job.query),
    shard,
    algorithm: options.algorithm,
    holds: count ? "count" : "matches",
    fields: fieldsOf(job, options, { ...wanted, table: false }),
    tableFields: fieldsOf(job, options, wanted),
    ranking: ranked ? { best, limit, limitEach } : undefined,
    countBy,
  };
  if (flags["skip-finished"] && await isFinished(flags.output!, header, status)) {
    return status.note(`${name} is already finished, in ${flags.output}.`);
  }
  const result = count
    ? await countOf(job, options, wanted, countBy)
    : listOf(job, options, wanted, Infinity);
  if (ranked && targets && job.layout === "list") {
    // The merge counts each target's answers among the best of all shards, and needs only its label.
    const named = Array.from(
      targets,
      (_, at) => ({ count: 0n, exact: false, label: targetLabels?.[at] }),
    );
    result.verdicts = () => ({ targets: named, shared: [] });
  }
  await writeShard(header, result, output);
  await output.commit();
  const { count: found, fallbackMessage } = result.summary();
  if (fallbackMessage) status.note(commandLineText(fallbackMessage));
  status.note(
    `${name}: ${counted(found, "match", "matches")}, in ${flags.output}.`,
  );
}
