// Matches on the host, as a column for each field.
import { stateOf, type Summary } from "../executor/summary.ts";
import { concat, type HostArray, hostArray, type ItemType } from "../runtime/element.ts";
import { INSPECT } from "../runtime/platform.ts";
import {
  type Bundle,
  DISPLAY,
  displayTable,
  formatCounted,
  SHOWN_ROWS,
} from "../support/display.ts";
import { withShape } from "../support/shapes.ts";
import type { Column } from "./rule.ts";

/** The columns of the first `length` of some matches. */
export function firstOf(layout: Column[], matches: HostArray[], length: number): HostArray[] {
  return matches.map((column, c) => column.subarray(0, length * layout[c][2]));
}

/** The columns of some pieces, one after another. */
export function joinedColumns(layout: Column[], pieces: HostArray[][]): HostArray[] {
  return pieces.length === 1
    ? pieces[0]
    : layout.map(([, type], c) => concat<ItemType>(type, pieces.map((piece) => piece[c])));
}

/** The columns of the matches at some places. */
export function picked(
  layout: Column[],
  matches: HostArray[],
  places: ArrayLike<number>,
): HostArray[] {
  return layout.map(([, type, width], c) => {
    const from = matches[c], to = hostArray(type, width * places.length);
    for (let k = 0; k < places.length; k++) {
      for (let w = 0; w < width; w++) to[k * width + w] = from[places[k] * width + w];
    }
    return to;
  });
}

/** The usual order of match `a` of some columns and match `b` of others: by row, and then by variant. */
export function compareAt(
  width: number,
  first: HostArray[],
  a: number,
  second: HostArray[],
  b: number,
): number {
  let order = Number(first[0][a]) - Number(second[0][b]);
  for (let w = 0; w < width; w++) {
    order ||= Number(first[1][a * width + w]) - Number(second[1][b * width + w]);
  }
  return order;
}

export function inUsualOrder(layout: Column[], matches: HostArray[]): HostArray[] {
  return picked(
    layout,
    matches,
    [...matches[0].keys()].sort((a, b) => compareAt(layout[1][2], matches, a, matches, b)),
  );
}

/** Matches that show as a table in a notebook. */
export class Table {
  readonly columns: Record<string, HostArray>;
  readonly #layout: Column[];

  constructor(layout: Column[], readonly length: number, data: HostArray[]) {
    this.#layout = layout;
    this.columns = Object.fromEntries(
      layout.map((
        [name, , width],
        c,
      ) => [name, width > 1 ? withShape(data[c], [length, width]) : data[c]]),
    );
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
    return displayTable(formatCounted(this.length, "match", "matches") + state, rows, this.length);
  }

  [INSPECT](): string {
    return this[DISPLAY]()["text/plain"];
  }
}
