import { createHash, type Hash } from "node:crypto";
import { signalTurn } from "../../kernels/runtime/platform.ts";
import { formatDecimal, toDecimal } from "../../kernels/search/model/decimal.ts";
import { ExactRows, type Units } from "../../kernels/search/model/exact_rows.ts";
import { packRows } from "../../kernels/search/model/pack_rows.ts";
import { isAcross } from "../../kernels/search/model/row_source.ts";
import type { List, Query, Rank, Target } from "../../kernels/search/model/types.ts";
import { isList } from "../../kernels/support/check.ts";

/** The values to hash between turns of the event loop, which is where Ctrl-C is noticed. */
const STRIDE = 2 ** 22;

/** A row in its one smallest form, whatever scale and width it shared with its neighbours. */
function reduced(units: Units, places: number): { units: Units; places: number } {
  if (units instanceof Int32Array) {
    let narrow = units;
    for (; places > 0 && narrow.every((unit) => unit % 10 === 0); places--) {
      narrow = narrow.map((unit) => unit / 10);
    }
    return { units: narrow, places };
  }
  let wide = units;
  for (; places > 0 && wide.every((unit) => unit % 10n === 0n); places--) {
    wide = wide.map((unit) => unit / 10n);
  }
  const fits = wide.every((unit) => BigInt.asIntN(32, unit) === unit);
  return { units: fits ? Int32Array.from(wide, Number) : wide, places };
}

async function* blocksOf({ values, rows, decimals }: Query): AsyncGenerator<ExactRows> {
  if (values) yield packRows(values instanceof ExactRows ? values : [values], decimals, false);
  if (isAcross(rows)) {
    const step = Math.ceil(STRIDE / Math.max(rows.length, 1));
    for (let at = 0; at < rows.arrays; at += step) {
      yield await rows.read(at, Math.min(at + step, rows.arrays));
    }
  } else if (rows) {
    for await (const block of Symbol.asyncIterator in rows ? rows : [rows]) {
      yield packRows(block, decimals, true);
    }
  }
}

async function hashData(hash: Hash, query: Query): Promise<void> {
  let sinceTurn = 0;
  for await (const block of blocksOf(query)) {
    const { offsets, length } = block;
    for (let r = 0; r < length; r++) {
      const { units, places } = reduced(
        block.units.slice(offsets[r], offsets[r + 1]),
        block.places,
      );
      const wide = Array.isArray(units);
      hash.update(`\n${units.length} ${wide ? "wide" : units.BYTES_PER_ELEMENT} ${places}\n`);
      hash.update(
        wide ? units.join() : new Uint8Array(units.buffer, units.byteOffset, units.byteLength),
      );
      sinceTurn += units.length + 64;
      if (sinceTurn < STRIDE) continue;
      sinceTurn = 0;
      await signalTurn();
    }
  }
}

function plain(amount: unknown): string | undefined {
  if (amount === undefined) return undefined;
  const { units, places } = toDecimal(amount);
  return formatDecimal(units, places);
}

function bounds(target: Target): (string | undefined)[] {
  return (typeof target === "object" ? [target.min, target.max] : [target, target]).map(plain);
}

function plainList(list: List | ExactRows): string[] {
  const { units, places } = packRows(list instanceof ExactRows ? list : [list], undefined, false);
  return Array.from<number | bigint, string>(units, (unit) => formatDecimal(unit, places));
}

function ranking(rank: Rank): unknown {
  if (typeof rank === "string") return rank;
  return Object.entries(rank).map(([sense, weights]) => [sense, plainList(weights)]);
}

function uses(bound: number | ArrayLike<number>): string {
  return typeof bound === "number" ? `${bound}` : `[${Array.from(bound)}]`;
}

/** Everything but the data, with the defaults filled in. A new key of `Query` must be added. */
function settings(query: Query): Record<Exclude<keyof Query, "values" | "rows">, unknown> {
  return {
    target: query.target === undefined ? undefined : bounds(query.target),
    targets: query.targets && Array.from(query.targets, bounds),
    tolerance: plain(query.tolerance ?? 0),
    ppm: plain(query.ppm ?? 0),
    constraints: query.constraints?.map((
      { weights, target },
    ) => [plainList(weights), bounds(target)]),
    combinations: query.combinations?.map((list) => isList(list) ? Array.from(list) : list),
    minSize: Math.max(query.minSize ?? 1, 1),
    maxSize: query.maxSize,
    minUses: uses(query.minUses ?? 0),
    maxUses: uses(query.maxUses ?? 1),
    distinct: query.distinct ?? false,
    labels: query.labels,
    decimals: query.decimals,
    targetLabels: query.targetLabels,
    by: query.by && [query.by.items, query.by.targets],
    rank: query.rank && ranking(query.rank),
  };
}

/**
 * The SHA-256 of what a query asks, data included. It does not depend on how the numbers were
 * spelled, stored or cut into blocks. Rows that come as a stream are read to their end.
 */
export async function hashQuery(query: Query): Promise<string> {
  const layout = query.values ? "list" : isAcross(query.rows) ? "across-rows" : "rows";
  const hash = createHash("sha256").update(JSON.stringify({ layout, ...settings(query) }));
  await hashData(hash, query);
  return hash.digest("hex");
}
