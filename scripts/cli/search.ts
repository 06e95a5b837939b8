import type { NoteListener } from "../../io/read/input.ts";
import type { Format } from "../../io/write/formats.ts";
import { toJson } from "../../io/write/json.ts";
import type { Explanation, SearchOptions } from "../../kernels/search/model/types.ts";
import { explainSums } from "../../kernels/search/search.ts";
import { formatBytes } from "../../kernels/support/bytes.ts";
import { formatCount } from "../../kernels/support/display.ts";
import { openDestination } from "./destination.ts";
import type { Flags } from "./flags.ts";
import { loadQuery } from "./load_query.ts";
import { countOf, listOf } from "./results.ts";
import { checkSearchFlags } from "./search_rules.ts";
import type { Status } from "./status.ts";
import { commandLineText } from "./wording.ts";

function explanationText(explanation: Explanation, format: Format): string {
  if (format !== "table") return `${toJson(explanation)}\n`;
  const { algorithm, work, ms, bytes, summary, refusal } = explanation;
  return `${summary}\n\n` +
    `  algorithm  ${algorithm}\n` +
    `  work       about ${
      work < 1e21 ? formatCount(Number(work.toPrecision(2))) : work.toExponential(0)
    } steps\n` +
    `  time       about ${
      ms < 1e12 ? formatCount(Number((ms / 1000).toPrecision(2))) : (ms / 1000).toExponential(0)
    } s\n` +
    `  memory     about ${formatBytes(bytes)}\n` +
    (refusal ? `\nThis search would be refused. ${refusal}\n` : "");
}

/** Runs `sumsift search`. */
export async function search(files: string[], flags: Flags, status: Status): Promise<void> {
  checkSearchFlags(files, flags);
  const inputs = [...files, flags.query, flags.targets, flags.combinations];
  using destination = await openDestination(flags, inputs, status);
  const { output, format, room } = destination;
  const onNote: NoteListener = (note) => status.note(note);
  onNote.wording = commandLineText;
  const job = await loadQuery(files[0], flags, onNote);
  const { device, memory: memoryLimit, limit, closest, shard, force, "time-limit": timeLimit } =
    flags;
  const onProgress = status.progressBar();
  const options: SearchOptions = {
    device,
    memoryLimit,
    limit,
    limitEach: flags["limit-each"],
    sample: flags.sample,
    seed: flags.seed,
    timeLimit,
    closest,
    shard,
    force,
    onProgress,
  };

  const count = flags.count || "count-by" in flags;

  if (flags.explain) {
    const explanation = await explainSums(job.query, { ...options, count });
    await output.write(explanationText(explanation, format));
    await output.commit();
  } else if (shard) {
    await (await import("./shard.ts")).searchShard(job, options, flags, output, status);
  } else {
    const wanted = { lines: format === "table" || format === "csv", table: format === "table" };
    await destination.deliver(
      count
        ? await countOf(job, options, wanted, flags["count-by"])
        : listOf(job, options, wanted, room),
    );
  }
}
