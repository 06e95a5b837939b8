import { sizeOf } from "../../../../support/span.ts";
import type { Choices } from "../../../model/hits.ts";
import { ascending } from "../../../model/decimal.ts";
import type { Joined } from "./cpu.ts";
import { RANGES, sumAt, type Tile } from "./tile.ts";

/** The matches of one tile, from the tuples of cpu.ts. */
export function choicesOf({ join: { tables, ranges }, spans }: Tile, tuples: Uint32Array): Choices {
  return {
    length: tuples.length / 4,
    targetAt: (index) =>
      ranges[spans[RANGES][0] + Math.floor(tuples[4 * index + 2] / sizeOf(spans[2]))].id,
    read(index, into): void {
      for (let q = 0; q < 4; q++) {
        const { nodes, links, members } = tables[q];
        const entry = spans[q][0] + tuples[4 * index + q] % sizeOf(spans[q]);
        for (let node = nodes[entry]; node > 0; node = links[3 * node]) {
          into.choose(members[links[3 * node + 1]], links[3 * node + 2]);
        }
      }
    },
  };
}

/** The tuples that are not the empty set. */
export function withoutEmpties(
  { join: { tables }, spans }: Tile,
  tuples: Uint32Array,
): Uint32Array {
  const isEmpty = (index: number): boolean =>
    tables.every(({ empty }, q) =>
      spans[q][0] + tuples[4 * index + q] % sizeOf(spans[q]) === empty
    );
  return tuples.filter((_, word) => !isEmpty(word >> 2));
}

/**
 * The result of a tile, from those of its slices. Its first `most` tuples are in the order that a
 * GPU gives for the whole tile: by right pair, then by left sum, then by left pair.
 */
export function merged(tile: Tile, slices: [Tile, Joined][], most: number): Joined {
  const all = new Uint32Array(slices.reduce((sum, [, { tuples }]) => sum + tuples.length, 0));
  let at = 0, count = 0n;
  for (const [{ spans }, joined] of slices) {
    const [a, b, c, d, range] = spans.map(([start], q) => start - tile.spans[q][0]);
    const { tuples } = joined, entries = sizeOf(spans[2]);
    for (let k = 0; k < tuples.length; k += 4) {
      const ranges = range + Math.floor(tuples[k + 2] / entries);
      all[at++] = a + tuples[k], all[at++] = b + tuples[k + 1];
      all[at++] = ranges * sizeOf(tile.spans[2]) + c + tuples[k + 2] % entries;
      all[at++] = d + tuples[k + 3];
    }
    count += joined.count;
  }
  const leftSum = (k: number): bigint => sumAt(tile, all[k], all[k + 1]);
  const order = new Uint32Array(at / 4).map((_, k) => 4 * k).sort((p, q) =>
    all[p + 2] - all[q + 2] || all[p + 3] - all[q + 3] || ascending(leftSum(p), leftSum(q)) ||
    all[p] - all[q] || all[p + 1] - all[q + 1]
  );
  const tuples = new Uint32Array(4 * Math.min(order.length, most));
  return { count, tuples: tuples.map((_, word) => all[order[word >> 2] + (word & 3)]) };
}
