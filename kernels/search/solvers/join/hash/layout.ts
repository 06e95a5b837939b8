// How the items of a hash join are shared out among its tables, to fit an engine and its memory.
import type { Capacity } from "../../../../executor/batch.ts";
import { totalOf } from "../../../model/model.ts";

/** What suits an engine. */
export interface Shape {
  /** The left sums in a residue class: by choice, and at most. */
  sums: number;
  maxSums: number;
  /** The entries in a bucket of a large table: by choice, and at least. */
  bucket: number;
  minBucket: number;
  /** The most entries in the large table of the left half; the right may have twice as many. */
  maxEntries: number;
}

export const SHAPES: Record<Capacity["engine"], Shape> = {
  hardware: { sums: 2 ** 13, maxSums: 2 ** 14, bucket: 16, minBucket: 4, maxEntries: 2 ** 27 },
  software: { sums: 2 ** 10, maxSums: 2 ** 11, bucket: 4, minBucket: 4, maxEntries: 2 ** 20 },
  cpu: { sums: 2 ** 12, maxSums: 2 ** 14, bucket: 32, minBucket: 8, maxEntries: 2 ** 24 },
};

/** An entry of a large table is a fingerprint and a number, and its bucket has an offset. */
export const ENTRY_BYTES = 9;
/** Their share of the memory. The rest is for the small tables and the hits. */
const LARGE_SHARE = 0.86;
/** A right sum costs half as much as a left one, so the right half may have this many times more. */
const RIGHT_RATIO = 4;

/** The items of one half. Each choice of the `outer` ones, which fit no table, is a join of its own. */
export interface Half {
  small: number[];
  large: number[];
  outer: number[];
}

export interface HashLayout {
  halves: Half[];
  /** About how many residue classes to have in each of the parts of the search. */
  classes: number;
}

/** The number of ways to use some items. */
export function waysOf(uses: Float64Array, items: number[]): number {
  return items.reduce((ways, k) => ways * (uses[k] + 1), 1);
}

/** The two halves. They depend on nothing but the items, and equal neighbours go to different ones. */
export function halvesOf(uses: Float64Array): number[][] {
  const halves: number[][] = [[], []], loads = [Math.log2(RIGHT_RATIO) / 2 + 0.01, 0];
  for (const item of [...uses.keys()].sort((a, b) => uses[b] - uses[a])) {
    const h = Number(loads[1] < loads[0]);
    halves[h].push(item);
    loads[h] += Math.log2(uses[item] + 1);
  }
  return halves;
}

/** Those of some items that are taken in turn while their ways stay within `room`, and the rest. */
export function takeWithin(
  uses: Float64Array,
  items: number[],
  room: number,
): [number[], number[]] {
  const [taken, rest]: number[][] = [[], []];
  for (const k of items) (waysOf(uses, taken) * (uses[k] + 1) <= room ? taken : rest).push(k);
  return [taken, rest];
}

/** The most words of a workgroup's Bloom filter, each with its share of the lists that go with it. */
export function filterWords(workgroupBytes: number): number {
  return 2 ** Math.floor(Math.log2(workgroupBytes / 5.7));
}

/** The layout that takes least time within some memory, for a search in so many `parts`. */
export function layoutOf(
  uses: Float64Array,
  shape: Shape,
  { bytes, arrayBytes, workgroupBytes }: Pick<Capacity, "bytes" | "arrayBytes" | "workgroupBytes">,
  parts: number = 1,
): HashLayout {
  const halves = halvesOf(uses), words = filterWords(workgroupBytes);
  const room = Math.min(LARGE_SHARE * bytes / ENTRY_BYTES, arrayBytes / 4);
  const powerUpTo = (most: number): number => 2 ** Math.floor(Math.log2(Math.max(2, most)));
  const entries = powerUpTo(Math.min(shape.maxEntries, room / 2));
  const mostEntries = [entries, powerUpTo(Math.min(2 * entries, room - entries))];
  const maxSmall = Math.max(2, Math.min(bytes / 64, arrayBytes / 2) / 16);
  const residues = Math.max(
    1,
    Math.min(waysOf(uses, halves[0]) / Math.min(shape.sums, words), entries / shape.minBucket),
  );
  return {
    classes: Math.max(1, Math.floor(residues / parts)),
    halves: halves.map((items, h) => {
      const [large, rest] = takeWithin(
        uses,
        items,
        Math.min(mostEntries[h], residues * shape.bucket),
      );
      const sums = residues * Math.min(shape.maxSums, 2 * words) * (h === 0 ? 1 : RIGHT_RATIO);
      const [small, outer] = takeWithin(uses, rest, Math.min(maxSmall, sums / waysOf(uses, large)));
      return { small, large, outer };
    }),
  };
}

/** The half sums of one join of a layout, the joins, and the entries of its large tables. */
export function sizeOfLayout(
  uses: Float64Array,
  { halves }: HashLayout,
): { left: number; right: number; joins: number; entries: number } {
  const [left, right] = halves.map(({ small, large }) => waysOf(uses, [...small, ...large]));
  const joins = waysOf(uses, halves.flatMap(({ outer }) => outer));
  return { left, right, joins, entries: totalOf(halves.map(({ large }) => waysOf(uses, large))) };
}
