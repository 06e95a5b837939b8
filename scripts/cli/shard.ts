import type { ShardHeader } from "../../io/shard/format.ts";
import { hashQuery } from "../../io/shard/query_hash.ts";
import { finishedAt } from "../../io/shard/shard_set.ts";
import { writeShard } from "../../io/shard/write_shard.ts";
import type { Output } from "../../io/write/output.ts";
import type { SearchOptions } from "../../kernels/search/model/types.ts";
import { counted } from "../../kernels/support/text.ts";
import type { Flags } from "./flags.ts";
import type { Job } from "./load_query.ts";
import { countOf, fieldsOf, listOf, minPlacesOf } from "./results.ts";
import type { Status } from "./status.ts";
import { VERSION } from "../../kernels/support/version.ts";
import { commandLineText } from "./wording.ts";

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
    minPlaces: minPlacesOf(job) || undefined,
    ranking: ranked ? { best, nearest: rank === "size" || undefined, limit, limitEach } : undefined,
    countBy,
  };
  const old = flags["skip-finished"] ? await finishedAt(flags.output!, header) : undefined;
  if (typeof old === "object") {
    return status.note(`${name} is already finished, in ${flags.output}.`);
  }
  if (old) status.note(`${flags.output} will be replaced: ${old}.`);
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
