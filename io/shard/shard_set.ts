// Whether some files are each shard of one search, whole and once.
import type { Summary } from "../../kernels/executor/summary.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { counted } from "../../kernels/support/text.ts";
import { statIfAny } from "../file.ts";
import type { ShardHeader } from "./format.ts";
import { checkShard, type ShardFile } from "./read_shard.ts";

/** The most faults, or missing shards, that one message names. */
const NAMED = 10;

/** Why a shard with header `a` cannot join one with header `b`, if it cannot. */
function mismatch(a: ShardHeader, b: ShardHeader): string | undefined {
  if (a.query !== b.query) return "it comes from a different query or different data";
  if (a.shard.count !== b.shard.count) {
    return `it is one of ${a.shard.count} shards, not of ${b.shard.count}`;
  }
  if (a.holds !== b.holds) return "only one of the two was run with --count";
  if (a.algorithm !== b.algorithm) return "the two were not run with the same --algorithm";
  if (a.countBy !== b.countBy) return "the two were not run with the same --count-by";
  if (a.ranking?.limit !== b.ranking?.limit || a.ranking?.limitEach !== b.ranking?.limitEach) {
    return "the two were not run with the same limits";
  }
  if (a.release !== b.release) return `it was written by release ${a.release}, not ${b.release}`;
  if (`${a.fields}` !== `${b.fields}`) return "its input was another kind of file";
}

/** A shard of the run that most of them belong to, so that the odd one out takes the blame. */
function typical(shards: ShardFile[]): ShardFile {
  const runs = Map.groupBy(
    shards,
    ({ header }) => JSON.stringify({ ...header, shard: header.shard.count }),
  );
  return [...runs.values()].reduce((most, run) => run.length > most.length ? run : most)[0];
}

/** What keeps intact shards from being each shard of one search, once. */
function faultsOfSet(shards: ShardFile[]): string[] {
  const model = typical(shards);
  const { count } = model.header.shard;
  const faults: string[] = [];
  const paths = new Map<number, string>();
  for (const { path, header } of shards) {
    const { index } = header.shard;
    const reason = mismatch(header, model.header);
    if (reason) faults.push(`${path} is foreign to ${model.path}: ${reason}.`);
    else if (!paths.has(index)) paths.set(index, path);
    else faults.push(`Shard ${index}/${count} is repeated: ${paths.get(index)} and ${path}.`);
  }
  const missing: string[] = [];
  for (let index = 0; index < count && missing.length < NAMED; index++) {
    if (!paths.has(index)) missing.push(`${index}/${count}`);
  }
  if (missing.length === 0) return faults;
  const absent = count - paths.size;
  return faults.concat(
    `${counted(absent, "shard is", "shards are")} missing: ${missing.join(", ")}` +
      `${absent > NAMED ? " and more" : ""}. Run each, then merge all ${count}.`,
  );
}

function refuse(faults: string[]): void {
  if (faults.length === 0) return;
  const more = faults.length > NAMED ? [`There are ${faults.length - NAMED} more faults.`] : [];
  throw new InputError([...faults.slice(0, NAMED), ...more].join("\n"));
}

function addSummaries(a: Summary, b: Summary): Summary {
  return {
    count: a.count + b.count,
    complete: a.complete && b.complete,
    device: a.device === "gpu" ? "gpu" : b.device,
    stats: {
      peakBytes: Math.max(a.stats.peakBytes, b.stats.peakBytes),
      ms: a.stats.ms + b.stats.ms,
    },
  };
}

/** Checks every file to its end, and gives the summary of them all. A bad set gives an `InputError`. */
export async function checkShards(
  paths: string[],
): Promise<{ shards: ShardFile[]; summary: Summary }> {
  if (paths.length === 0) throw new InputError("There are no shard files to merge.");
  const shards: ShardFile[] = [];
  const faults: string[] = [];
  for (const path of paths) {
    try {
      shards.push(await checkShard(path));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      faults.push(error.message);
    }
  }
  refuse(faults);
  refuse(faultsOfSet(shards));
  return { shards, summary: shards.map((shard): Summary => shard.summary).reduce(addSummaries) };
}

/** The shard at `path`, if it is intact and has this very header. Otherwise why not, if there is a file. */
export async function finishedAt(
  path: string,
  header: ShardHeader,
): Promise<ShardFile | string | undefined> {
  if (!statIfAny(path)?.isFile) return undefined;
  try {
    const old = await checkShard(path), { index } = old.header.shard;
    return mismatch(old.header, header) ??
      (index === header.shard.index ? old : `it holds shard ${index}`);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return "it is not a whole shard file";
  }
}
