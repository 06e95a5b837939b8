import type { NoteListener } from "../../io/read/input.ts";
import type { Format } from "../../io/write/formats.ts";
import { toJson } from "../../io/write/json.ts";
import type { Explanation, SearchOptions } from "../../kernels/search/model/types.ts";
import { explain } from "../../kernels/search/explain.ts";
import { counting, listing } from "../../kernels/search/run.ts";
import { formatBytes } from "../../kernels/support/bytes.ts";
import { formatCount } from "../../kernels/support/display.ts";
import { openDestination } from "./destination.ts";
import type { Flags } from "./flags.ts";
import { loadQuery } from "./load_query.ts";
import { countOf, listOf } from "./results.ts";
import { checkSearchFlags } from "./search_rules.ts";
import type { Status } from "./status.ts";
import { commandLineText } from "./wording.ts";

function roughly(amount: number): string {
  if (amount > 1e290) return "more than 1e+290";
  return `about ${
    amount < 1e12 ? formatCount(Number(amount.toPrecision(2))) : amount.toExponential(0)
  }`;
}

function explanationText(explanation: Explanation, format: Format): string {
  if (format !== "table") return `${toJson(explanation)}\n`;
  const { algorithm, work, ms, worstMs, bytes, summary, refusal } = explanation;
  const likely = ms === worstMs ? "" : `likely ${roughly(ms / 1000)} s, and `;
  const time = worstMs === undefined
    ? `${roughly(ms / 1000)} s`
    : `cannot be foreseen: ${likely}at worst ${roughly(worstMs / 1000)} s`;
  return `${summary}\n\n` +
    `  algorithm  ${algorithm}\n` +
    `  work       ${ms === worstMs ? "at worst " : ""}${roughly(work)} steps\n` +
    `  time       ${time}\n` +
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
    algorithm: flags.algorithm,
    force,
    onProgress,
  };

  const count = flags.count || "count-by" in flags;

  if (flags.explain) {
    const intent = count ? counting(flags["count-by"]) : listing(0);
    const { refusal, ...rest } = await explain(job.query, options, intent);
    const explanation = { ...rest, ...refusal && { refusal: commandLineText(refusal) } };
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
