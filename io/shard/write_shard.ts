import { createHash } from "node:crypto";
import { matchMembers, summaryMembers, toJson } from "../write/json.ts";
import { type Entry, type Result, type TextSink, writeResult } from "../write/result.ts";
import { endLine, SHARD_FORMAT, type ShardHeader, versionOf } from "./format.ts";

function entryLine(entry: Entry): string {
  const line = entry.line === undefined ? "" : `,"line":${entry.line}`;
  const lines = entry.lines ? `,"lines":[${entry.lines.join(",")}]` : "";
  return `{${matchMembers(entry)}${line}${lines}}\n`;
}

/** Writes a shard's header, then what `write` does, and then the end marker with the hash of it all. */
export async function writeSealed(
  header: ShardHeader,
  sink: TextSink,
  write: (sink: TextSink) => Promise<void>,
): Promise<void> {
  const hash = createHash("sha256"),
    hashing = { write: (text: string): Promise<void> => (hash.update(text), sink.write(text)) };
  await hashing.write(
    `${JSON.stringify({ format: SHARD_FORMAT, version: versionOf(header), ...header })}\n`,
  );
  await write(hashing);
  await sink.write(endLine(hash.digest("hex")));
}

/** Streams one shard of a search for sums: its entries, and its summary. */
export function writeShard(header: ShardHeader, result: Result, sink: TextSink): Promise<void> {
  const tail = (summary: ReturnType<Result["summary"]>): string => {
    const targets = result.verdicts?.()?.targets.map(({ count, label }) => ({
      count: `${count}`,
      label,
    }));
    const places = result.breakdown &&
      summary.counts!.map((_, at) => result.breakdown!.placeOf(at));
    const more = toJson({ targets, places }).slice(1, -1);
    return `{${summaryMembers(summary)}${more && ","}${more}}\n`;
  };
  return writeSealed(
    header,
    sink,
    (sink) => writeResult(result, { head: "", entry: entryLine, tail }, sink),
  );
}
