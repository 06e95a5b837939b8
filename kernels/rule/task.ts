// Tries the candidates of a tile on one CPU core, and keeps those that are wanted. Workers import this.
import { Best } from "../executor/collectors/best.ts";
import type { MatchType } from "../executor/collectors/collector.ts";
import { TRIED } from "./layout.ts";
import { randomKey, saltOf, type Wanted } from "./wanted.ts";

/** The candidates of a tile, line by line. A number stands for the same in every line. */
export interface Enumeration {
  lines: number;
  /** Whether there is one variant. */
  across: boolean;
  /** The first variant of the first line, and that of every other. */
  first: Uint32Array;
  next: Uint32Array;
  /** Of each line: what its picks or variants stay below, and how many variants to try. */
  ends: number | Uint32Array;
  counts: number | Uint32Array;
}

export interface Trial extends Enumeration {
  wanted: Wanted;
  firstRow: number;
  rowStep: number;
  /** The most matches that there is room for. */
  room: number;
}

/** Runs a rule's code. If the enumeration is `across`, its one pick is the line. */
export interface Evaluator {
  /** The variant to try next. */
  readonly picks: Uint32Array;
  /** The variant and the cost of each match that the last call kept. */
  readonly hits: Uint32Array;
  readonly costs: Float64Array;
  /** How many matches the last call met, kept or not. */
  readonly met: Uint32Array;
  /** Tries `count` variants of a line. It keeps the matches whose cost is not at or above `bound`, and gives their number. */
  try(line: number, end: number, count: number, bound: number): number;
  /** The fields of the records of some matches, each of which is a line and a variant. */
  record(places: number[], length: number): ArrayBufferView[];
}

/** What a trial has found. Its arrays are members of their own, so that a worker can hand them over. */
export interface Tried {
  /** The matches that were met; and those that are listed. */
  met: number;
  length: number;
  counts?: Uint32Array;
  /** The rows, the variants and the fields of the records of those that are listed; and their costs. */
  [column: number]: ArrayBufferView;
  costs?: Float64Array;
}

/** A match as its line and the words of its variant. */
const PLACES: MatchType<number[]> = {
  compare: (a, b) => a.reduce((order, word, k) => order || word - b[k], 0),
  bytesOf: ({ length }) => 96 + 8 * length,
};

/** A first call under a new bound tries this few candidates, since it keeps all their matches. */
const FIRST_TRIED = 8;

/** It gives nothing if the matches outgrow their room. */
export function runTrial(trial: Trial, evaluator: Evaluator): Tried | undefined {
  const { wanted, lines, across, first, next, ends, counts, firstRow, rowStep, room } = trial;
  const { picks, hits, costs } = evaluator,
    width = first.length,
    places: number[] = [],
    kept: number[] = [];
  // With one variant, each row has at most one match, and none need be left out of it.
  const kind = wanted.kind === "each" && across ? "all" : wanted.kind,
    chooses = kind === "best" || kind === "each";
  const { size = Infinity, order = "place", seed = 0, bound: given = NaN } = wanted as Partial<
    Wanted & { kind: "best" }
  >;
  const each = kind === "counts" ? new Uint32Array(lines) : undefined, salt = saltOf(seed);
  let met = 0, best = new Best<number[], number>(PLACES, () => 0, size), bound = given;
  const release = (): void => {
    for (
      const { match, cost } of best.sorted().toSorted((a, b) => PLACES.compare(a.match, b.match))
    ) {
      places.push(...match), kept.push(cost);
    }
    [best, bound] = [new Best<number[], number>(PLACES, () => 0, size), given];
  };
  const take = (line: number, at: number): void => {
    const variant = across ? first : hits.subarray(at * width, (at + 1) * width);
    const cost = order === "random"
      ? randomKey(salt, firstRow + line * rowStep, variant)
      : order === "score"
      ? costs[at]
      : 0;
    if (!chooses) return void (places.push(line, ...variant), kept.push(cost));
    if (cost >= bound) return;
    best.add([line, ...variant], cost);
    bound = best.bound ?? bound;
  };
  // A count leaves no hits, so its calls can be longer.
  const most = kind === "count" ? 16 * TRIED : TRIED;
  const isFull = (): boolean => kind === "first" && kept.length >= size;
  for (let line = 0; line < (across ? 1 : lines) && !isFull(); line++) {
    const end = across ? lines : typeof ends === "number" ? ends : ends[line], before = met;
    let left = across ? lines : typeof counts === "number" ? counts : counts[line];
    for (let d = 0; d < width; d++) picks[d] = across ? 0 : line === 0 ? first[d] : next[d];
    for (
      let count = chooses && Number.isNaN(bound) ? FIRST_TRIED : most;
      left > 0 && !isFull();
      count = Math.min(8 * count, most)
    ) {
      const found = evaluator.try(
        line,
        end,
        Math.min(count, left),
        order === "score" ? bound : NaN,
      );
      left -= count, met += evaluator.met[0];
      // Where the scores keep improving, most hits are beaten by others of the same call.
      const worst = chooses && order === "score" && found > 4 * size
        ? costs.slice(0, found).sort()[size - 1]
        : Infinity;
      for (let at = 0; at < found; at++) {
        if (each) each[hits[at]] = 1;
        else if (!(costs[at] > worst)) take(across ? hits[at] : line, at);
      }
      if (kept.length > room && !isFull()) return undefined;
      // The first matches of a row are its best, so the rest need be tried only until one more is met.
      if (kind === "each" && order === "place" && met - before > size) break;
    }
    if (each && !across) each[line] = met - before;
    if (kind === "each" && met > before) release();
  }
  if (kind === "best") release();
  if (kind === "count" || each) return { met, length: 0, counts: each };
  const length = kind === "first" ? Math.min(kept.length, size) : kept.length;
  const [rows, variants] = [new Uint32Array(length), new Uint32Array(length * width)];
  for (let k = 0; k < length; k++) {
    rows[k] = firstRow + places[k * (width + 1)] * rowStep;
    for (let d = 0; d < width; d++) variants[k * width + d] = places[k * (width + 1) + 1 + d];
  }
  const columns = [rows, variants, ...evaluator.record(places, length)];
  return {
    ...columns,
    met,
    length,
    costs: order === "score" ? new Float64Array(kept).slice(0, length) : undefined,
  };
}
