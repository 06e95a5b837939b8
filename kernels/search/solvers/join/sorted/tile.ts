// A tile of a join: the left pairs in one window of sums, within a span of each table and of the
// ranges. Tiles are cut until their pairs fit an engine.
import { cutSpan, type Part, sizeOf, type Span } from "../../../../support/span.ts";
import { WORD, wordsOf } from "../../../../support/words.ts";
import { most } from "../../../../support/bigints.ts";
import { hullOf } from "../../../model/targets.ts";
import type { Join } from "./four_tables.ts";
import { countPairs, eachSpan } from "./pairs.ts";

/** The most pieces that one cut makes, and the pairs sampled for each. */
const MAX_PIECES = 256;
const SAMPLES_A_PIECE = 256;
/** Pieces aim at this share of the room, since sampling makes them a little uneven. */
const FILL = 0.85;

/** The position of the ranges among the spans; the four tables come first. */
export const RANGES = 4;

export interface Tile {
  join: Join;
  low: bigint;
  high: bigint;
  spans: Span[];
}

/** A tile whose window is tight, with the number of its left and right pairs. */
export interface Measured extends Tile {
  left: number;
  right: number;
}

/** The most pairs of each side in a tile, and its widest window. */
export interface Room {
  left: number;
  right: number;
  span: bigint;
}

export function wordsIn({ join, spans }: Tile, q: number): Uint32Array {
  return wordsOf(join.tables[q].keys.subarray(...spans[q]));
}

export function windowOf({ low, high }: Tile): Uint32Array {
  return wordsOf(new BigUint64Array([low, high]));
}

/** For each range, the window of right sums that can meet it. */
export function rightsOf({ join, spans, low, high }: Tile): Uint32Array {
  const windows = new BigUint64Array(2 * sizeOf(spans[RANGES]));
  join.ranges.slice(...spans[RANGES]).forEach((range, t) => {
    const empty = range.high < low;
    windows[2 * t] = empty ? 1n : most(range.low - high, 0n);
    windows[2 * t + 1] = empty ? 0n : range.high - low;
  });
  return wordsOf(windows);
}

export function sumAt({ join, spans }: Tile, a: number, b: number): bigint {
  return join.tables[0].keys[spans[0][0] + a] + join.tables[1].keys[spans[1][0] + b];
}

/** Counts the pairs of a tile, or gives undefined if one side has none. */
export function measure(tile: Tile): Measured | undefined {
  if (tile.low > tile.high) return undefined;
  const [as, bs, cs, ds] = [0, 1, 2, 3].map((q) => wordsIn(tile, q));
  const above = (a: number, b: number, [x, y]: number[]): number =>
    (as[2 * a + 1] + bs[2 * b + 1] - as[2 * x + 1] - bs[2 * y + 1]) * WORD +
    (as[2 * a] + bs[2 * b] - as[2 * x] - bs[2 * y]);
  let [left, first, last] = [0, [0, 0], [0, 0]];
  eachSpan(windowOf(tile), as, bs, (_, a, start, end) => {
    if (left === 0 || above(a, start, first) < 0) first = [a, start];
    if (left === 0 || above(a, end - 1, last) > 0) last = [a, end - 1];
    left += end - start;
  });
  if (left === 0) return undefined;
  const tight = {
    ...tile,
    low: sumAt(tile, first[0], first[1]),
    high: sumAt(tile, last[0], last[1]),
  };
  const right = countPairs(rightsOf(tight), cs, ds);
  return right > 0 ? { ...tight, left, right } : undefined;
}

/** How many times a tile meets the empty set, which is no match. */
export function emptiesIn({ join, spans, low, high }: Tile): number {
  const { model, tables, ranges, filter } = join;
  const inside = tables.every(({ empty }, q) => spans[q][0] <= empty && empty < spans[q][1]);
  if (!model.admitsEmpty || !inside || filter?.minSize) return 0;
  const [a, b, c, d] = tables.map(({ keys, empty }) => keys[empty]);
  if (a + b < low || a + b > high) return 0;
  const sum = a + b + c + d;
  return ranges.slice(...spans[RANGES]).filter((range) => range.low <= sum && sum <= range.high)
    .length;
}

/** The tile of a whole join. */
export function wholeOf(join: Join): Measured | undefined {
  const [, , cs, ds] = join.tables.map(({ keys }) => keys);
  const low = most(hullOf(join.ranges).low - cs.at(-1)! - ds.at(-1)!, 0n);
  const spans = [...join.tables.map(({ keys }) => keys), join.ranges].map((
    { length },
  ): Span => [0, length]);
  return measure({ join, low, high: join.maxLeft, spans });
}

/** Cuts the window at quantiles of a fixed sample of its left sums. Some pieces may be empty. */
function cutWindow(tile: Measured, pieces: number): Tile[] {
  const samples = new BigUint64Array(
    Math.min(tile.left, Math.min(pieces, MAX_PIECES) * SAMPLES_A_PIECE),
  );
  // One pair from each of equal strata, at an irregular place, so that no pattern lines up.
  const place = (k: number): number =>
    Math.floor((k + k * Math.SQRT2 % 1) * tile.left / samples.length);
  let [passed, taken] = [0, 0];
  eachSpan(windowOf(tile), wordsIn(tile, 0), wordsIn(tile, 1), (_, a, start, end) => {
    for (; taken < samples.length && place(taken) < passed + end - start; taken++) {
      samples[taken] = sumAt(tile, a, start + place(taken) - passed);
    }
    passed += end - start;
  });
  const sorted = samples.subarray(0, taken).sort();
  const cuts = Array.from(
    { length: pieces - 1 },
    (_, k) => most(sorted[Math.floor((k + 1) * taken / pieces)] - 1n, tile.low),
  );
  return [...cuts, tile.high].map((high, k) => ({
    ...tile,
    low: k > 0 ? cuts[k - 1] + 1n : tile.low,
    high,
  }));
}

/** One of `count` disjoint parts of a tile. They depend on nothing but the tile. */
export function partOfTile(tile: Measured, { index, count }: Part): Measured | undefined {
  return count === 1 ? tile : measure(cutWindow(tile, count)[index]);
}

/** Cuts the longest of the spans at `places`. */
function cutSpans(tile: Tile, places: number[], pieces: number): Tile[] | undefined {
  const place = places.reduce((a, b) => sizeOf(tile.spans[b]) > sizeOf(tile.spans[a]) ? b : a);
  const span = tile.spans[place];
  if (sizeOf(span) === 1) return undefined;
  return [...cutSpan(span, Math.ceil(sizeOf(span) / pieces))].map((cut) => ({
    ...tile,
    spans: tile.spans.with(place, cut),
  }));
}

/** The memory that each side needs, in pairs: the pairs themselves, and the tables that make them. */
export function loadsOf({ left, right, spans }: Measured): { left: number; right: number } {
  const [a, b, c, d, ranges] = spans.map(sizeOf);
  return { left: left + a + b, right: right + ranges * (c + 2) + d };
}

/** Cuts a tile that is too large for `room`. Undefined if it fits, or cannot be cut. */
export function cut(tile: Measured, room: Room): Tile[] | undefined {
  const loads = loadsOf(tile);
  const [left, right] = [loads.left / room.left, loads.right / room.right];
  const width = tile.high - tile.low;
  if (width > room.span) {
    const middle = tile.low + width / 2n;
    return [{ ...tile, high: middle }, { ...tile, low: middle + 1n }];
  }
  if (Math.max(left, right) <= 1) return undefined;
  const pieces = Math.min(MAX_PIECES, Math.ceil(Math.max(left, right) / FILL));
  // A narrower window shrinks the pairs but not the tables; and not the right pairs of wide ranges.
  const narrow = (): boolean =>
    tile.join.ranges.slice(...tile.spans[RANGES]).every(({ low, high }) => high - low < width / 2n);
  const byWindow = width > 0n &&
    (left >= right
      ? loads.left - tile.left < Math.max(room.left, tile.left) / 2
      : loads.right - tile.right < room.right / 2 && narrow());
  if (byWindow) return cutWindow(tile, pieces);
  const [heavy, light] = left >= right ? [[0, 1], [RANGES, 2, 3]] : [[RANGES, 2, 3], [0, 1]];
  return cutSpans(tile, heavy, pieces) ?? cutSpans(tile, light, 2);
}
