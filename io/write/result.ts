import type { Summary } from "../../kernels/executor/summary.ts";
import type { Match } from "../../kernels/search/model/types.ts";
import type { Message } from "../../kernels/support/message.ts";
import type { Breakdown } from "./counts.ts";
import type { Verdicts } from "./verdicts.ts";

/** A match, with the place in the input file that it came from. */
export interface Entry extends Match {
  /** The line of the whole match, where each line of the file is a list. */
  line?: number;
  /** The line of each item, where the items lie on different lines. */
  lines?: number[];
  /** A count for each label, to be written in place of the indices, lines, labels and values. */
  items?: string;
}

/** Every field that an entry may have, in the order of the CSV columns. */
export const FIELDS = [
  "row",
  "line",
  "target",
  "combination",
  "items",
  "indices",
  "lines",
  "labels",
  "values",
  "sum",
  "difference",
  "ppm",
  "score",
  "targetLabel",
] as const satisfies (keyof Entry)[];

export type Field = typeof FIELDS[number];

/** The totals of a result. It has `counts` if it has a breakdown. */
export interface Totals extends Summary {
  readonly counts?: readonly bigint[];
  readonly fallbackMessage?: Message;
}

/** The answer of a search or a merge, on its way to a writer. */
export interface Result {
  /** The fields that the entries have. They are known even if nothing matches. */
  fields: Field[];
  /** The least decimal places that a table gives an amount. */
  minPlaces?: number;
  /** The entries, to be iterated once. Absent if the matches were only counted. */
  batches?: AsyncIterable<Iterable<Entry>>;
  /** The totals, which are final once `batches` has ended. */
  summary(): Totals;
  /** What the matches were counted by, if not only as a whole. */
  breakdown?: Breakdown;
  /** What is known of each target once `batches` has ended, if that was looked into. */
  verdicts?(): Verdicts | undefined;
}

/** The text of one result, in three parts. Only `tail` may say that the result is complete. */
export interface Layout {
  head: string;
  /** The text of the entry at `position`, from 0. */
  entry(entry: Entry, position: number): string;
  /** The text that follows `written` entries. */
  tail(summary: Totals, written: number): string;
}

/** Somewhere to send text. */
export interface TextSink {
  write(text: string): Promise<void>;
}

/** The characters gathered for one write: enough to hide its cost, few enough to stay in cache. */
const CHUNK = 2 ** 17;

/** Streams a result in constant memory. Nothing is written until the search has given something. */
export async function writeResult(result: Result, layout: Layout, sink: TextSink): Promise<void> {
  let text = layout.head;
  let written = 0;
  for await (const batch of result.batches ?? []) {
    for (const entry of batch) {
      text += layout.entry(entry, written++);
      if (text.length < CHUNK) continue;
      await sink.write(text);
      text = "";
    }
    // The next batch may be long in coming, and a reader should not wait for it.
    if (written === 0 || text === "") continue;
    await sink.write(text);
    text = "";
  }
  await sink.write(text + layout.tail(result.summary(), written));
}
