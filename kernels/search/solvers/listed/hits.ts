import { sizeOf } from "../../../support/span.ts";
import type { Combinations } from "../../model/combinations.ts";
import { type Hit, type Hits, type Origin, originOf } from "../../model/hits.ts";
import type { Range } from "../../model/targets.ts";
import { bytesOfIds, idAt, type PackedIds } from "./ids.ts";
import type { Listing, Tile } from "./listing.ts";
import { fetchValues, heldValues, type Values } from "./values.ts";

/** A tile's matches, in order. The id of each is `(row * targets + target) * stride + combination`. */
export class ListedHits implements Hits {
  readonly length: number;
  origin!: Origin;
  #values!: Values;
  /** The match that was read last, since most are read in order. */
  #index = -1;
  #id?: number;

  private constructor(
    private readonly ranges: Range[],
    private readonly all: Combinations,
    private readonly tile: Tile,
    private readonly stride: number,
    private readonly ids: PackedIds,
  ) {
    this.length = ids.count;
  }

  static async of(
    listing: Listing,
    tile: Tile,
    stride: number,
    ids: PackedIds,
    signal?: AbortSignal,
  ): Promise<ListedHits> {
    const { problem, problem: { rows }, ranges, combinations } = listing;
    const hits = new ListedHits(ranges, combinations, tile, stride, ids);
    hits.#values = rows.held
      ? heldValues(listing, tile.rows, hits)
      : await fetchValues(rows, hits, combinations, signal);
    hits.origin = originOf(problem, hits.#values.units);
    return hits;
  }

  get bytes(): number {
    return bytesOfIds(this.ids) + this.#values.bytes;
  }

  placeOf(index: number): [row: number, target: number, combination: number] {
    const { tile, stride } = this;
    const id = this.#id = idAt(this.ids, index, index === this.#index + 1 ? this.#id : undefined);
    this.#index = index;
    const line = Math.floor(id / stride), targets = sizeOf(tile.targets);
    return [
      tile.rows[0] + Math.floor(line / targets),
      tile.targets[0] + line % targets,
      tile.combinations[0] + id % stride,
    ];
  }

  at(index: number): Hit {
    const { ranges, all } = this;
    const { starts, units, of } = this.#values;
    const [row, t, c] = this.placeOf(index);
    const start = starts[of === "rows" ? row - this.tile.rows[0] : index];
    const hit: Hit = {
      row,
      target: ranges[t].id,
      combination: all.ids?.[c] ?? c,
      indices: [],
      units: [],
    };
    for (let at = all.offsets[c], k = 0; at < all.offsets[c + 1]; at++, k++) {
      hit.indices.push(all.indices[at]);
      hit.units.push(units[start + (of === "matches" ? k : all.indices[at])]);
    }
    return hit;
  }
}
