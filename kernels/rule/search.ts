import { z } from "zod";
import type { Executor } from "../executor/executor.ts";
import { assertShardable, RUN_OPTIONS, type RunOptions } from "../executor/options.ts";
import { type Prefix, Run } from "../executor/run.ts";
import { divide } from "../executor/shard.ts";
import { stateOf, type Summary } from "../executor/summary.ts";
import { deviceOf } from "../runtime/device_of.ts";
import { concat, type HostArray, type ItemType } from "../runtime/element.ts";
import type { Gpu } from "../runtime/gpu.ts";
import { compiled } from "../runtime/launch.ts";
import { INSPECT } from "../runtime/platform.ts";
import { Snapshot } from "../runtime/snapshot.ts";
import { check, type Only, refuseOptions } from "../support/check.ts";
import {
  type Bundle,
  DISPLAY,
  displayTable,
  formatCount,
  formatCounted,
  SHOWN_ROWS,
} from "../support/display.ts";
import { LimitError } from "../support/errors.ts";
import { partOf, sizeOf } from "../support/span.ts";
import { batchesOf, type Finding } from "./batch.ts";
import { MAX_COUNT, piecesOf } from "./rows.ts";
import { type Column, Rule } from "./rule.ts";
import type { Search, SearchDeclaration } from "./types.ts";

/** The most host memory that `find` fills. */
const HELD_BYTES = 2 ** 31;

const jobSchema = z.strictObject({
  rows: z.custom((rows) => rows !== undefined, "is missing"),
  variants: z.int().min(0).max(MAX_COUNT).default(1),
});
const optionsSchema = z.strictObject(RUN_OPTIONS).partial();

/** Matches on the host, which show as a table in a notebook. */
class Table {
  readonly columns: Record<string, HostArray>;
  readonly #layout: Column[];

  constructor(layout: Column[], readonly length: number, data: HostArray[]) {
    this.#layout = layout;
    this.columns = Object.fromEntries(layout.map(([name], c) => [name, data[c]]));
  }

  [DISPLAY](most: number = SHOWN_ROWS): Bundle {
    const rows = Array.from(
      { length: Math.min(this.length, most) },
      (_, k) =>
        Object.fromEntries(
          this.#layout.map((
            [name, , width],
          ) => [name, this.columns[name].subarray(k * width, (k + 1) * width)]),
        ),
    );
    const state = "complete" in this ? ` (${stateOf(this as unknown as Summary)})` : "";
    return displayTable(
      formatCounted(this.length, "match", "matches") + state,
      rows,
      this.length,
    );
  }

  [INSPECT](): string {
    return this[DISPLAY]()["text/plain"];
  }
}

/** The columns of the matches that a limit lets through. */
function cutTo(layout: Column[], { matches, length }: Prefix<HostArray[]>): HostArray[] {
  return matches.map((column, c) => column.subarray(0, length * layout[c][2]));
}

class RuleSearch {
  readonly #rule: Rule;

  constructor(declaration: SearchDeclaration) {
    this.#rule = new Rule(declaration);
  }

  async *#findings(
    executor: Executor,
    { job, given }: { job: z.output<typeof jobSchema>; given: unknown },
    options: RunOptions,
    list: boolean,
  ): AsyncGenerator<Finding> {
    const rule = this.#rule, { engine } = executor;
    await engine.prepare();
    const device = engine.device!;
    using held = new DisposableStack();
    const args = rule.bind(device, given, held);
    // A mistake in the record should not wait for the first match to show.
    if (list) await compiled(device, rule.recording);
    for await (const piece of executor.each(piecesOf(job.rows, rule.row))) {
      const { rows: [first, end, step], part } = divide(options, piece.length, piece.origin);
      const [lines, variants] = [Math.ceil((end - first) / step), partOf([0, job.variants], part)];
      const unit = piece.origin === undefined ? 1 / (lines * sizeOf(variants)) : 0;
      const most = (options.limit ?? Infinity) + 1;
      const batches = batchesOf(
        { rule, args, pace: engine.pace, list, most, piece, first, step, unit },
        lines,
        variants,
        engine.capacity,
      );
      yield* executor.showing(executor.run(batches));
    }
  }

  #search(list: boolean, [gpu, asked, args = {}, given = {}]: unknown[]): Run<HostArray[]> {
    return new Run(given, () => {
      const job = check(jobSchema, asked, "job");
      const options: RunOptions = check(optionsSchema, given, "search options");
      assertShardable(options, ["limit"]);
      const snapshot = new Snapshot({ job, given: args });
      return {
        options: { ...options, gpu: deviceOf(gpu as Gpu), device: "gpu" },
        outcomes: (executor) =>
          snapshot.watching(this.#findings(executor, snapshot.value, options, list)),
      };
    });
  }

  async find(...call: unknown[]): Promise<Table & Summary> {
    const search = this.#search(true, call), { columns } = this.#rule;
    const pieces: HostArray[][] = [];
    let bytes = 0;
    for await (const prefix of search.collect()) {
      pieces.push(cutTo(columns, prefix));
      bytes = pieces.at(-1)!.reduce((sum, { byteLength }) => sum + byteLength, bytes);
      if (bytes <= HELD_BYTES) continue;
      throw new LimitError(
        `The matches, ${formatCount(search.count)} or more, are too many to hold. ` +
          "Take them in batches with `stream`, `count` them, or set a `limit`.",
      );
    }
    const data = columns.map(([, type], c) =>
      concat<ItemType>(type, pieces.map((piece) => piece[c]))
    );
    return Object.assign(new Table(columns, Number(search.count), data), search as Summary);
  }

  count(...call: unknown[]): Promise<bigint> {
    return this.#search(false, call).total();
  }

  stream(...call: unknown[]): AsyncIterable<Table> & Summary {
    const { columns } = this.#rule;
    return this.#search(true, call).stream((prefix) =>
      new Table(columns, prefix.length, cutTo(columns, prefix))
    );
  }
}

/**
 * Declares a search with a rule of your own, which is tried on each row `i` with each variant `j`.
 * Matches come in order, and memory follows their number, not that of the candidates.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { defineSearch, openGpu } from "@sumsift/core";
 *
 * const multiples = defineSearch({
 *   row: "u32",
 *   match: "return j > 1u && row % j == 0u;",
 *   record: { quotient: "u32" },
 *   body: "return Record(row / j);",
 * });
 * using gpu = await openGpu();
 * const { columns } = await multiples.find(gpu, { rows: Uint32Array.of(7, 12), variants: 4 });
 * assert.deepEqual([...columns.i, ...columns.j, ...columns.quotient], [1, 1, 2, 3, 6, 4]);
 * ```
 */
export function defineSearch<const D extends SearchDeclaration>(
  declaration: Only<D, SearchDeclaration>,
  ...extra: []
): Search<D> {
  refuseOptions("defineSearch", extra);
  return new RuleSearch(declaration) as unknown as Search<D>;
}
