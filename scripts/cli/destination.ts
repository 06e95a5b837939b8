import { statIfAny } from "../../io/file.ts";
import { compacted } from "../../io/write/compact.ts";
import { type Format, formatOfName, layoutOf } from "../../io/write/formats.ts";
import { openOutput, type Output } from "../../io/write/output.ts";
import { type Result, writeResult } from "../../io/write/result.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { counted } from "../../kernels/support/text.ts";
import type { Flags } from "./flags.ts";
import type { Status } from "./status.ts";
import { commandLineText } from "./wording.ts";

/** What a table on a terminal shows, unless `--limit` or `--sample` asks for a number of matches. */
const ON_SCREEN = { matches: 20, items: 40 };

/** Where `--output` and `--format` send a result. */
export interface Destination extends Disposable {
  output: Output;
  format: Format;
  /** The most matches that are worth listing here. */
  room: number;
  /** Writes the result and commits it. */
  deliver(result: Result): Promise<void>;
}

function refuseOverwrite(output: string, inputs: (string | undefined)[]): void {
  const old = statIfAny(output);
  if (!old?.isFile) return;
  for (const input of inputs) {
    const info = input === "-"
      ? process.getBuiltinModule("node:fs").fstatSync(0)
      : input && statIfAny(input);
    if (info && info.ino && info.ino === old.ino && info.dev === old.dev) {
      const name = input === "-" ? "file on standard input" : `input ${input}`;
      throw new InputError(`--output ${output} would replace the ${name}. Name another file.`);
    }
  }
}

/** Opens the output. Do this before the work, so that a wrong path is found out at once. */
export async function openDestination(
  flags: Flags,
  inputs: (string | undefined)[],
  status: Status,
): Promise<Destination> {
  const path = flags.output === "-" || flags.output === "/dev/stdout" ? undefined : flags.output;
  if (path && !flags.format && /\.(xlsx?|ods)$/i.test(path)) {
    throw new InputError(`--output cannot write a workbook. Name a .csv file, which opens as one.`);
  }
  const format = flags.format ?? formatOfName(path);
  const output = await openOutput(path);
  try {
    if (path) refuseOverwrite(path, inputs);
  } catch (error) {
    output[Symbol.dispose]();
    throw error;
  }
  const brief = output.terminal && format === "table" && !flags.shard;

  async function deliver(whole: Result): Promise<void> {
    const result = flags.compact ? compacted(whole) : whole;
    await writeResult(result, layoutOf(format, result, brief ? ON_SCREEN.items : Infinity), {
      write(text: string): Promise<void> {
        if (output.terminal) status.clear();
        return output.write(text);
      },
    });
    await output.commit();
    const { count, complete, fallbackMessage, proven, bound, timedOut } = result.summary();
    if (fallbackMessage) status.note(commandLineText(fallbackMessage));
    const matches = counted(count, "match", "matches");
    if (path && Deno.stderr.isTerminal()) status.note(`${matches}. The result is in ${path}.`);
    // A table and a JSON object say this themselves.
    if (!complete && !proven && (format === "csv" || format === "jsonl")) {
      const limits = (["limit", "limit-each"] as const).filter((name) => name in flags);
      const cause = timedOut ? "time-limit" : limits.join(" or --") || "sample";
      status.note(`The result is incomplete: --${cause} stopped the search after ${matches}.`);
    }
    if (proven === false && format !== "table" && result.batches) {
      status.note(
        `The matches are the best found in the time. They are not proven best; none can score better than ${bound}.`,
      );
    }
  }

  const room = brief && (flags.limit ?? flags.sample) === undefined ? ON_SCREEN.matches : Infinity;
  return { output, format, room, deliver, [Symbol.dispose]: () => output[Symbol.dispose]() };
}
