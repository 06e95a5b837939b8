import { createHash } from "node:crypto";
import type { z } from "zod";
import { InputError } from "../../kernels/support/errors.ts";
import { readAt, throwFileFault } from "../file.ts";
import type { Entry } from "../write/result.ts";
import {
  endLine,
  entrySchema,
  headerSchema,
  SHARD_FORMAT,
  SHARD_VERSION,
  type ShardHeader,
  summarySchema,
  tableEntrySchema,
} from "./format.ts";

/** A shard file that has been read to its end and found whole. */
export interface ShardFile {
  path: string;
  header: ShardHeader;
  summary: z.output<typeof summarySchema>;
  /** The length of the file before its end marker. */
  bytes: number;
  /** The SHA-256 of those bytes. */
  digest: string;
  /** The lines between its header and its summary. */
  lines: number;
}

/** The bytes read from each end of a file, which are enough for its header and its last line. */
const HEADER_BYTES = 2 ** 16;
const EDGE = 4096;
const END_BYTES = endLine("0".repeat(64)).length;
const CHECK_CHUNK = 2 ** 20;

function bytesAt(path: string, start: number, end: number): Promise<Uint8Array> {
  return readAt(path, start, end - start)
    .catch((error) => throwFileFault(InputError, `read ${path}`, error));
}

async function textAt(path: string, start: number, end: number): Promise<string> {
  return new TextDecoder().decode(await bytesAt(path, start, end));
}

function spoiled(path: string, how: string): InputError {
  return new InputError(`${path} is ${how}. Run that shard again.`);
}

function parseLine<T>(schema: z.ZodType<T>, line: string, path: string, what: string): T {
  try {
    return schema.parse(JSON.parse(line));
  } catch {
    throw spoiled(path, `damaged: ${what} is not valid`);
  }
}

async function readHeader(path: string): Promise<ShardHeader> {
  const start = `{"format":"${SHARD_FORMAT}","version":`;
  const [line, next] = (await textAt(path, 0, HEADER_BYTES)).split("\n", 2);
  if (!line.startsWith(start) && !(next === undefined && start.startsWith(line))) {
    throw new InputError(
      `${path} is not a shard file. Make one with search --shard I/N --output FILE.`,
    );
  }
  if (next === undefined) throw spoiled(path, "truncated: it ends within its header");
  const version = parseInt(line.slice(start.length));
  if (version > SHARD_VERSION) {
    throw new InputError(
      `${path} has shard format version ${version}, and this release reads up to version ` +
        `${SHARD_VERSION}. Merge with the release that wrote it.`,
    );
  }
  return parseLine(headerSchema, line, path, "its header");
}

/** Reads a whole shard file, and throws an `InputError` that names it unless it is intact. */
export async function checkShard(path: string): Promise<ShardFile> {
  const header = await readHeader(path);
  const { size } = await Deno.stat(path);
  const tail = await textAt(path, Math.max(size - EDGE, 0), size);
  const digest = /"([0-9a-f]{64})"}\n$/.exec(tail)?.[1];
  if (!digest || !tail.endsWith(`\n${endLine(digest)}`)) {
    throw spoiled(path, "truncated: it does not close with its end marker");
  }
  const bytes = size - END_BYTES;
  const hash = createHash("sha256");
  let [lines, lastLine, nextLine] = [0, 0, 0];
  for (let at = 0; at < bytes; at += CHECK_CHUNK) {
    const chunk = await bytesAt(path, at, Math.min(at + CHECK_CHUNK, bytes));
    hash.update(chunk);
    for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10, end + 1)) {
      lines++, lastLine = nextLine, nextLine = at + end + 1;
    }
  }
  if (hash.digest("hex") !== digest) throw spoiled(path, "damaged: its checksum is wrong");
  const summary = parseLine(
    summarySchema,
    await textAt(path, lastLine, bytes),
    path,
    "its summary",
  );
  if (
    header.holds !== "columns" &&
    BigInt(lines - 2) !== (header.holds === "matches" ? summary.count : 0n)
  ) {
    throw spoiled(path, `damaged: it lists ${lines - 2} matches and counts ${summary.count}`);
  }
  return { path, header, summary, bytes, digest, lines: lines - 2 };
}

/** The entries of a checked shard, `chunkBytes` of the file at a time. No batch is empty. */
export function readEntries(
  shard: ShardFile,
  chunkBytes: number,
  table: boolean,
): AsyncGenerator<Entry[]> {
  return readLines(shard, chunkBytes, table ? tableEntrySchema : entrySchema);
}

/** The same for lines of any schema. */
export async function* readLines<T>(
  shard: ShardFile,
  chunkBytes: number,
  schema: z.ZodType<T>,
): AsyncGenerator<T[]> {
  const { path, bytes, lines: count } = shard;
  const changed = `${path} changed during the merge. Merge again once every shard has finished.`;
  const hash = createHash("sha256");
  const decoder = new TextDecoder();
  let rest = "";
  let seen = 0;
  for (let at = 0; at < bytes; at += chunkBytes) {
    const chunk = await bytesAt(path, at, Math.min(at + chunkBytes, bytes));
    hash.update(chunk);
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    // Counting from 0, line 0 is the header and lines 1 to `count` are the entries.
    const entries = lines.slice(seen === 0 ? 1 : 0, Math.max(count + 1 - seen, 0))
      .map((line) => parseLine(schema, line, path, "a match"));
    seen += lines.length;
    if (entries.length > 0) yield entries;
  }
  if (hash.digest("hex") !== shard.digest) throw new InputError(changed);
}
