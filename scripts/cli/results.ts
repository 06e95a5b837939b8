import { type Entry, type Field, FIELDS, type Result } from "../../io/write/result.ts";
import type { Verdicts } from "../../io/write/verdicts.ts";
import type { Summary } from "../../kernels/executor/summary.ts";
import { ExactRows } from "../../kernels/search/model/exact_rows.ts";
import type { CountKey, Match, SearchOptions } from "../../kernels/search/model/types.ts";
import { streamInOrder, summarize } from "../../kernels/search/search.ts";
import type { Job } from "./load_query.ts";
import { placesOf } from "./places.ts";
import { TargetTally } from "./verdicts.ts";

/** Past this many matches that nobody will see, counting afresh beats listing the rest. */
const RECOUNT_AFTER = 1_000_000;

/** What a format shows besides the matches themselves. */
export interface Wanted {
  lines: boolean;
  /** A table has the difference of every match within a tolerance, and a verdict for each target. */
  table: boolean;
}

/** The fields that the entries of a job have. */
export function fieldsOf(job: Job, options: SearchOptions, wanted: Wanted): Field[] {
  const { query, layout } = job;
  const located = wanted.lines && job.lineOf?.(0, 0) !== undefined;
  const widened = (query.tolerance ?? query.ppm) !== undefined;
  const measured = widened && !options.closest && (query.rank || wanted.table);
  const has: Record<Field, unknown> = {
    row: query.rows,
    line: located && layout === "rows",
    target: query.targets,
    combination: query.combinations,
    items: false,
    indices: true,
    lines: located && layout !== "rows",
    labels: query.labels ?? job.nameOf,
    values: true,
    sum: true,
    difference: options.closest || measured,
    ppm: measured,
    score: query.rank,
    // Programs read CSV by position, so a plain search of named targets gains no column.
    targetLabel: query.targetLabels && (query.by ?? query.rank ?? options.limitEach),
  };
  return FIELDS.filter((field) => has[field]);
}

/** The decimal places of the finest value in a job's file, if the file is held in memory. */
export function minPlacesOf({ query: { values, rows } }: Job): number | undefined {
  const held = values ?? rows;
  return held instanceof ExactRows ? held.places : undefined;
}

/** The first `most` matches, with the lines and names that the file gives their items. */
function* entriesOf(
  matches: Iterable<Match>,
  most: number,
  { lineOf, nameOf }: Job,
  fields: Field[],
  tally?: TargetTally,
): Generator<Entry> {
  const [line, lines] = [fields.includes("line"), fields.includes("lines")];
  for (const entry of matches as Iterable<Entry>) {
    tally?.add(entry);
    if (most-- <= 0) {
      if (tally) continue;
      return;
    }
    const { row = 0, indices } = entry;
    if (line) entry.line = lineOf!(row, indices[0]);
    if (lines) entry.lines = indices.map((index) => lineOf!(row, index)!);
    if (nameOf) entry.labels ??= indices.map((index) => nameOf(row, index));
    yield entry;
  }
}

function tallyFor(job: Job, options: SearchOptions, { table }: Wanted): TargetTally | undefined {
  return table && job.layout === "list" && job.query.targets
    ? new TargetTally(job, options)
    : undefined;
}

/** Counts the matches, and gives a `tally` those of each target. */
async function countInto(job: Job, options: SearchOptions, tally?: TargetTally): Promise<Summary> {
  const summary = await summarize(job.query, options, tally && "target");
  if (tally) tally.counts = summary.counts!;
  return summary;
}

/** Counts the matches of a job, as a whole or `by` something. */
export async function countOf(
  job: Job,
  options: SearchOptions,
  wanted: Wanted,
  by?: CountKey,
): Promise<Result> {
  const fields = fieldsOf(job, options, wanted);
  if (by) {
    const summary = await summarize(job.query, options, by);
    return { fields, summary: () => summary, breakdown: { by, placeOf: placesOf(job, by) } };
  }
  const tally = tallyFor(job, options, wanted);
  const summary = await countInto(job, options, tally);
  const verdicts = await tally?.verdicts(summary);
  return { fields, summary: () => summary, verdicts: () => verdicts };
}

/** Lists the first `room` matches of a job as they are found, and counts them all. */
export function listOf(job: Job, options: SearchOptions, wanted: Wanted, room: number): Result {
  const fields = fieldsOf(job, options, wanted);
  const stream = streamInOrder(job.query, options, wanted.table);
  const mayRecount = room < RECOUNT_AFTER && job.layout === "list" && !options.closest &&
    (options.timeLimit ?? options.sample ?? job.query.rank) === undefined;
  const tally = tallyFor(job, options, wanted);
  let summary: Summary = stream;
  let verdicts: Verdicts | undefined;
  async function* batches(): AsyncGenerator<Iterable<Entry>> {
    let seen = 0;
    let recount = false;
    for await (const matches of stream) {
      if (seen < room || tally) yield entriesOf(matches, room - seen, job, fields, tally);
      seen += matches.length;
      recount = mayRecount && seen > RECOUNT_AFTER;
      if (recount) break;
    }
    if (recount) summary = await countInto(job, options, tally);
    verdicts = await tally?.verdicts(summary);
  }
  return {
    fields,
    minPlaces: minPlacesOf(job),
    batches: batches(),
    summary: () => summary,
    verdicts: () => verdicts,
  };
}
