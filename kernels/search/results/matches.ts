import { z } from "zod";
import type { Prefix } from "../../executor/run.ts";
import { stateOf, type Summary } from "../../executor/summary.ts";
import { INSPECT } from "../../runtime/platform.ts";
import { check } from "../../support/check.ts";
import {
  type Bundle,
  DISPLAY,
  displayTable,
  formatCount,
  formatCounted,
  SHOWN_ROWS,
} from "../../support/display.ts";
import { InputError, LimitError } from "../../support/errors.ts";
import { joined, option, say } from "../../support/message.ts";
import { countUpTo } from "../../support/words.ts";
import { abs, type Decimal, formatDecimal, rescale, tenTo } from "../model/decimal.ts";
import { type Hit, type Hits, inQuery, type Origin, sumOf } from "../model/hits.ts";
import { type Bounds, differenceOf } from "../model/targets.ts";
import type { Found, Match, Matches } from "../model/types.ts";
import { columnsOf, exactDouble } from "./columns.ts";
import { tableRow } from "./table_row.ts";

const MAX_RECORD_VALUES = 2 ** 30;

/** A difference from a target in millionths of the end that it lies past, unless that is 0. */
function ppmOf(difference: Decimal, { min, max }: Bounds): string | undefined {
  const end = (difference.units < 0n ? min : max) ?? min;
  if (!end?.units) return undefined;
  const tenths = difference.units * tenTo(end.places + 10) /
    (abs(end.units) * tenTo(difference.places));
  return formatDecimal(rescale({ units: tenths, places: 4 }, 3, "nearest"), 3);
}

/** With `differences`, or a rank, a match of a widened target has its difference. */
function matchOf(origin: Origin, hit: Hit, differences: boolean): Match {
  const { query, places, centres, nearest } = origin;
  const { row, target, combination, indices, units, score } = inQuery(origin, hit);
  const sum = sumOf(hit);
  const match = {} as Match;
  if (query.rows) match.row = row;
  if (query.targets) match.target = target;
  if (query.targetLabels) match.targetLabel = query.targetLabels[target];
  if (query.combinations) match.combination = combination;
  match.indices = indices;
  match.values = units.map((value) => formatDecimal(value, places));
  if (query.labels) match.labels = indices.map((index) => query.labels![index]);
  match.sum = formatDecimal(sum, places);
  if (nearest || (differences || query.rank) && (query.tolerance ?? query.ppm) !== undefined) {
    const difference = differenceOf({ units: BigInt(sum), places }, (nearest ?? centres)[target]);
    match.difference = formatDecimal(difference.units, difference.places);
    const ppm = nearest ? undefined : ppmOf(difference, centres[target]);
    if (ppm) match.ppm = ppm;
  }
  if (score) match.score = formatDecimal(score.units, score.places);
  return match;
}

function toDouble(units: number | bigint, places: number): number {
  return exactDouble(formatDecimal(units, places), "Read `values` from each match.");
}

function toInt64(units: number | bigint): bigint {
  if (BigInt.asIntN(64, BigInt(units)) === BigInt(units)) return BigInt(units);
  throw new LimitError(
    `${units} is too wide for a BigInt64Array. Read \`values\` from each match.`,
  );
}

/** {@link Matches} over the packed hits of some batches. */
export class PackedMatches implements Matches {
  readonly length: number = 0;
  readonly #pieces: Prefix<Hits>[];
  readonly #firsts: number[] = [];

  readonly #differences: boolean;

  constructor(pieces: Prefix<Hits>[], differences: boolean = false) {
    this.#differences = differences;
    this.#pieces = pieces;
    for (const { length } of pieces) {
      this.#firsts.push(this.length);
      this.length += length;
    }
  }

  at(index: number): Match | undefined {
    const place = Math.trunc(index) + (index <= -1 ? this.length : 0);
    if (!(place >= 0 && place < this.length)) return undefined;
    const p = countUpTo(this.#firsts, place) - 1;
    const { matches: hits } = this.#pieces[p];
    return matchOf(hits.origin, hits.at(place - this.#firsts[p]), this.#differences);
  }

  *[Symbol.iterator](): Generator<Match> {
    for (const { matches: hits, length } of this.#pieces) {
      for (let k = 0; k < length; k++) yield matchOf(hits.origin, hits.at(k), this.#differences);
    }
  }

  *#hits(): Generator<[Origin, Hit]> {
    for (const { matches: hits, length } of this.#pieces) {
      for (let k = 0; k < length; k++) yield [hits.origin, hits.at(k)];
    }
  }

  records(width: number): Int32Array | BigInt64Array | Float64Array {
    check(z.int().min(1), width, "record width");
    if (this.length * width > MAX_RECORD_VALUES) {
      throw new LimitError(
        joined(
          `${formatCount(this.length)} records of ${width} are more than 2^30 values. Take the `,
          say`records of each batch of ${option("streamSums")}, with a ${option("memoryLimit")}.`,
        ),
      );
    }
    const sources = this.#pieces.map(({ matches }) => matches.origin);
    const Kind = sources.some(({ places }) => places > 0)
      ? Float64Array
      : sources.every(({ wide }) => !wide)
      ? Int32Array
      : BigInt64Array;
    const records = new Kind(this.length * width);
    const convert = Kind === Float64Array ? toDouble : Kind === Int32Array ? Number : toInt64;
    let at = 0;
    for (const { matches: hits, length } of this.#pieces) {
      const { places } = hits.origin;
      for (let k = 0; k < length; k++, at += width) {
        const { units } = hits.at(k);
        if (units.length > width) {
          throw new InputError(
            `A match has ${units.length} items, so records of ${width} would cut it. Ask for wider ones.`,
          );
        }
        for (let j = 0; j < units.length; j++) records[at + j] = convert(units[j], places);
      }
    }
    return records;
  }

  columns<C>(options?: object): C {
    return columnsOf(this, options) as C;
  }

  protected title(): string {
    return formatCounted(this.length, "match", "matches");
  }

  [DISPLAY](most: number = SHOWN_ROWS): Bundle {
    const rows = this.#hits().take(most)
      .map(([origin, hit]) => tableRow(matchOf(origin, hit, true), origin));
    return displayTable(this.title(), rows.toArray(), this.length);
  }

  [INSPECT](): string {
    return this[DISPLAY]()["text/plain"];
  }
}

/** All the matches of a search, with its summary. */
export class FoundMatches extends PackedMatches implements Found {
  declare readonly count: bigint;
  declare readonly complete: boolean;
  declare readonly device: "gpu" | "cpu";
  declare readonly stats: Summary["stats"];

  constructor(pieces: Prefix<Hits>[], summary: Summary) {
    super(pieces);
    Object.assign(this, summary);
  }

  protected override title(): string {
    return `${super.title()} (${stateOf(this)})`;
  }
}
