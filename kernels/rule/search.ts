import type { Empty } from "../runtime/function_types.ts";
import type { Fields, Inputs, RecordType } from "../runtime/declaration.ts";
import type { HostArray } from "../runtime/element.ts";
import type { FieldType } from "../runtime/layout.ts";
import type { Run } from "../executor/run.ts";
import type { Summary } from "../executor/summary.ts";
import { refuseOptions } from "../support/check.ts";
import { formatCount } from "../support/display.ts";
import { LimitError, TimeLimitError } from "../support/errors.ts";
import { Forms } from "./forms.ts";
import { type Column, Rule } from "./rule.ts";
import { columnsOf, searchOf } from "./run.ts";
import { firstOf, joinedColumns, Table } from "./table.ts";
import { RowCounts } from "./row_counts.ts";
import type { Search, SearchDeclaration } from "./types.ts";

/** The most host memory that `find` fills. */
const HELD_BYTES = 2 ** 31;

/** Runs a search, and gives all its matches with its summary. */
export async function tableOf(
  search: Run<HostArray[]>,
  columns: Column[],
): Promise<Table & Summary> {
  const pieces: HostArray[][] = [];
  let bytes = 0;
  for await (const { matches, length } of search.collect()) {
    pieces.push(firstOf(columns, matches, length));
    bytes = pieces.at(-1)!.reduce((sum, { byteLength }) => sum + byteLength, bytes);
    if (bytes <= HELD_BYTES) continue;
    throw new LimitError(
      `The matches, ${formatCount(search.count)} or more, are too many to hold. ` +
        "Take them in batches with `stream`, `count` them, or set a `limit`.",
    );
  }
  return Object.assign(
    new Table(columns, Number(search.count), joinedColumns(columns, pieces)),
    search as Summary,
  );
}

/** A {@link Search} as the library sees it from inside. */
export class RuleSearch {
  readonly forms: Forms;

  constructor(declaration: SearchDeclaration) {
    this.forms = new Forms(new Rule(declaration));
  }

  find(...call: unknown[]): Promise<Table & Summary> {
    return tableOf(searchOf(this.forms, call, "list"), columnsOf(this.forms.rule));
  }

  count(...call: unknown[]): Promise<bigint> {
    return searchOf(this.forms, call, "count").total();
  }

  async countByRow(...call: unknown[]): Promise<BigUint64Array> {
    const counts = new RowCounts(),
      { count, timedOut } = await searchOf(this.forms, call, counts).summarize();
    if (timedOut) throw new TimeLimitError(count);
    return counts.all();
  }

  stream(...call: unknown[]): AsyncIterable<Table> & Summary {
    const columns = columnsOf(this.forms.rule);
    return searchOf(this.forms, call, "list").stream(({ matches, length }) =>
      new Table(columns, length, firstOf(columns, matches, length))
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
 * import { defineSearch } from "@sumsift/core";
 *
 * const multiples = defineSearch({
 *   row: "u32",
 *   match: ({ row, j }) => j > 1 && row % j === 0,
 *   record: { quotient: "u32" },
 *   body: ({ row, j }) => ({ quotient: row / j }),
 * });
 * const { columns } = await multiples.find("auto", { rows: Uint32Array.of(7, 12), variants: 4 });
 * assert.deepEqual([...columns.i, ...columns.j, ...columns.quotient], [1, 1, 2, 3, 6, 4]);
 * ```
 */
export function defineSearch<
  const Row extends FieldType | undefined = undefined,
  const I extends Inputs = Empty,
  const P extends Fields = Empty,
  const R extends RecordType | undefined = undefined,
  const K extends number | undefined = undefined,
  Key extends string = never,
>(
  declaration: SearchDeclaration<Row, I, P, R, K> & { rank?: Record<Key, unknown> },
  ...extra: []
): Search<
  {
    row: Row;
    inputs: I;
    params: P;
    record: R;
    choose: K;
    rank: [Key] extends [never] ? undefined : object;
  }
> {
  refuseOptions("defineSearch", extra);
  return new RuleSearch(declaration as SearchDeclaration) as never;
}
