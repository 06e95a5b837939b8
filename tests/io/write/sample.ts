import { type Format, layoutOf } from "../../../io/write/formats.ts";
import { type Entry, FIELDS, type Result, writeResult } from "../../../io/write/result.ts";
import type { Summary } from "../../../kernels/executor/summary.ts";

/** A result that lists `entries` in one batch, with the fields of the first. */
export function resultOf(entries: Entry[], summary: Partial<Summary> = {}): Result {
  const model = entries[0] ?? { indices: [], values: [], sum: "0" };
  return {
    fields: FIELDS.filter((field) => field in model),
    batches: ReadableStream.from([entries]),
    summary: () => ({
      count: BigInt(entries.length),
      complete: true,
      device: "cpu",
      stats: { peakBytes: 0, ms: 3 },
      ...summary,
    }),
  };
}

/** A sink that keeps what it is sent. */
export class Collected {
  readonly pieces: string[] = [];

  write(text: string): Promise<void> {
    this.pieces.push(text);
    return Promise.resolve();
  }

  get text(): string {
    return this.pieces.join("");
  }
}

export async function textOf(result: Result, format: Format, mostItems?: number): Promise<string> {
  const sink = new Collected();
  await writeResult(result, layoutOf(format, result, mostItems), sink);
  return sink.text;
}
