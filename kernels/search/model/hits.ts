// Matches as solvers give them: packed, in the scaled integers of their problem.
import type { Outcome } from "../../executor/run.ts";
import { formatCount } from "../../support/display.ts";
import { LimitError } from "../../support/errors.ts";
import { option, say } from "../../support/message.ts";
import { WordList } from "../../support/words.ts";
import type { Decimal } from "./decimal.ts";
import type { Units } from "./exact_rows.ts";
import type { Row } from "./model.ts";
import { type Mapping, Postsolve } from "./postsolve.ts";
import type { Problem } from "./problem.ts";

/** One match, unpacked. */
export interface Hit {
  row: number;
  target: number;
  combination: number;
  indices: number[];
  /** The scaled value at each of `indices`. */
  units: (number | bigint)[];
  score?: Decimal;
}

/** The packed matches of one batch. */
export interface Hits {
  readonly origin: Origin;
  readonly length: number;
  /** The host memory that they hold, or will while they are put in order. */
  readonly bytes: number;
  at(index: number): Hit;
}

/** What turns a hit into a match. `wide` is whether the problem's values need more than 32 bits. */
export type Origin =
  & Pick<Problem, "query" | "firstRow" | "rowStep" | "items" | "centres" | "nearest">
  & {
    places: number;
    wide: boolean;
  };

export function originOf(
  { query, firstRow, rowStep, items, centres, nearest, rows }: Problem,
  units: Units,
): Origin {
  return {
    query,
    firstRow,
    rowStep,
    items,
    centres,
    nearest,
    places: rows.places,
    wide: !(units instanceof Int32Array),
  };
}

/** A match as collectors take it. Its hit has the query's own row and indices. */
export interface Selected {
  hit: Hit;
  origin: Origin;
}

/** Gives a hit the query's own row and indices. */
export function inQuery({ firstRow, rowStep, items }: Origin, hit: Hit): Hit {
  hit.row = firstRow + hit.row * rowStep;
  if (items) hit.indices = hit.indices.map((index) => items[index]);
  return hit;
}

/** The sum of a hit. 32-bit values add up exactly in a double, up to 2^21 of them. */
export function sumOf({ units }: Pick<Hit, "units">): number | bigint {
  return typeof units[0] === "number" && units.length <= 2 ** 21
    ? (units as number[]).reduce((a, b) => a + b)
    : units.reduce<bigint>((a, b) => a + BigInt(b), 0n);
}

/** The most host memory for the packed matches of a search. */
export const HELD_BYTES = 2 ** 31;

/** What a batch of a solver found. */
export interface Finding extends Outcome<Hits> {
  /** The row, if the solver searched the model of one row. Its matches are then in no useful order. */
  row?: Row;
  /** Where the goal asks for it: the count of each target, or of each position in the row. */
  each?: [key: number, count: bigint][];
}

/** Matches in a solver's own form. */
export interface Choices {
  length: number;
  targetAt(index: number): number;
  /** Tells `into` each item that a match uses. */
  read(index: number, into: Pick<Postsolve, "choose">): void;
}

/** Choices that are written out: for each its target, and then each item with its uses. */
export class ChoiceList implements Choices {
  readonly #starts = new WordList();
  readonly #words = new WordList();

  get length(): number {
    return this.#starts.length;
  }

  get words(): number {
    return this.#words.length;
  }

  push(target: number, chosen: number[]): void {
    this.#starts.push(this.#words.length);
    this.#words.push(target), this.#words.push(chosen.length), this.#words.append(chosen);
  }

  targetAt(index: number): number {
    return this.#words.words[this.#starts.words[index]];
  }

  read(index: number, into: Pick<Postsolve, "choose">): void {
    const { words } = this.#words, start = this.#starts.words[index] + 2;
    for (let at = start; at < start + words[start - 1]; at += 2) {
      into.choose(words[at], words[at + 1]);
    }
  }
}

/** The least memory that a match takes, with the keys that put it in order; and that of each item. */
const MATCH_BYTES = 128;
const ITEM_BYTES = 4;
/** The most items in a match, repeats counted, that can be spelt out. */
const MAX_ITEMS = 2 ** 24;

const decoders = new WeakMap<Mapping, Postsolve>();

/** The matches of one batch of a model. */
export class ModelHits implements Hits {
  readonly origin: Origin;
  readonly length: number;
  readonly bytes: number;
  readonly #postsolve: Postsolve;

  /** Their solver stops once it has found more than `limit` matches of the row. */
  constructor(readonly model: Mapping, readonly choices: Choices, readonly limit: number) {
    this.origin = originOf(model.row.problem, model.row.units);
    this.length = choices.length;
    if (!decoders.has(model)) decoders.set(model, new Postsolve(model));
    this.#postsolve = decoders.get(model)!;
    const items = this.length > 0 ? this.usesAt(0).length : 0;
    this.bytes = this.length * Math.max(MATCH_BYTES, ITEM_BYTES * items);
  }

  /** Those of the matches that pass a test. */
  filter(test: (hit: Hit) => boolean): ModelHits {
    const { choices } = this;
    const kept = new Uint32Array(this.length).map((_, k) => k).filter((k) => test(this.at(k)));
    return new ModelHits(this.model, {
      length: kept.length,
      targetAt: (k) => choices.targetAt(kept[k]),
      read: (k, into) => choices.read(kept[k], into),
    }, this.limit);
  }

  /** The positions of a match with their uses, which the next call overwrites. */
  usesAt(index: number): Postsolve {
    this.choices.read(index, this.#postsolve);
    this.#postsolve.finish();
    const { uses, length } = this.#postsolve;
    let size = 0;
    for (let k = 0; k < length; k++) size += uses[k];
    if (size > MAX_ITEMS) {
      throw new LimitError(
        say`A match has ${
          formatCount(size)
        } items, repeats counted, and at most 2^24 can be listed. Lower ${option("maxUses")} or ${
          option("maxSize")
        }, or count the matches with ${option("countSums")}.`,
      );
    }
    return this.#postsolve;
  }

  at(index: number): Hit {
    const { positions, uses, length } = this.usesAt(index);
    const indices: number[] = [];
    for (let k = 0; k < length; k++) {
      for (let use = 0; use < uses[k]; use++) indices.push(positions[k]);
    }
    const { index: row, units } = this.model.row;
    return {
      row,
      target: this.choices.targetAt(index),
      combination: 0,
      indices,
      units: indices.map((k) => units[k]),
    };
  }
}
