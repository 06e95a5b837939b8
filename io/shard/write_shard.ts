import { createHash } from "node:crypto";
import { matchMembers, summaryMembers, toJson } from "../write/json.ts";
import { type Entry, type Result, type TextSink, writeResult } from "../write/result.ts";
import { endLine, SHARD_FORMAT, type ShardHeader, versionOf } from "./format.ts";

function entryLine(entry: Entry): string {
  const line = entry.line === undefined ? "" : `,"line":${entry.line}`;
  const lines = entry.lines ? `,"lines":[${entry.lines.join(",")}]` : "";
  return `{${matchMembers(entry)}${line}${lines}}\n`;
}

/** Streams one shard: its header, its entries, its summary, and the end marker. */
export async function writeShard(
  header: ShardHeader,
  result: Result,
  sink: TextSink,
): Promise<void> {
  const hash = createHash("sha256");
  await writeResult(result, {
    head: `${JSON.stringify({ format: SHARD_FORMAT, version: versionOf(header), ...header })}\n`,
    entry: entryLine,
    tail(summary): string {
      const targets = result.verdicts?.()?.targets.map(({ count, label }) => ({
        count: `${count}`,
        label,
      }));
      const places = result.breakdown &&
        summary.counts!.map((_, at) => result.breakdown!.placeOf(at));
      const more = toJson({ targets, places }).slice(1, -1);
      return `{${summaryMembers(summary)}${more && ","}${more}}\n`;
    },
  }, {
    write(text: string): Promise<void> {
      hash.update(text);
      return sink.write(text);
    },
  });
  await sink.write(endLine(hash.digest("hex")));
}
