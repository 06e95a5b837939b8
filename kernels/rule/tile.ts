// A tile is the candidates of one batch: some consecutive lines, each with some variants. A line is a
// row that falls to this shard. This is the tile of numbered variants; subsets.ts has the other.
import type { Arguments } from "../runtime/launch.ts";
import type { Device } from "../runtime/storage.ts";
import { sizeOf, type Span } from "../support/span.ts";
import { LANES, type Lay } from "./shaders.ts";
import type { Enumeration } from "./task.ts";

/** The most candidates in a tile. Their numbers, padded, must fit 32 bits. */
export const MAX_CANDIDATES = 2 ** 31;

/** Cuts a span into pieces, given the candidates and the lines that each of its positions has. */
export type Cutter = (span: Span, candidates: number, lines: number) => Iterable<Span>;

export interface Tile {
  readonly lines: Span;
  /** Its candidates; and those with the ones that pad them on a GPU. */
  readonly size: number;
  readonly padded: number;
  /** What it can be cut along with its matches staying in order, and a part of that. */
  readonly axis: Span;
  part(span: Span): Tile;
  /** Its parts, as a cutter makes them, each of at most so many `lines`. */
  cut(cutter: Cutter, lines: number): Iterable<Tile>;
  /** How it lies on a GPU. `held` gets what is uploaded. */
  onGpu(device: Device, held: DisposableStack): { lay: Lay; args: Arguments };
  onCpu(): Enumeration;
}

/** How some consecutive candidates are laid over lanes, in strips. `stride` has the padding too. */
function stripsOf(count: number): { team: number; bits: number; strips: number; stride: number } {
  const strip = Math.min(2 ** Math.ceil(Math.log2(count)), 32 * LANES);
  const [bits, strips] = [Math.min(strip, 32), Math.ceil(count / strip)];
  return { team: strip / bits, bits, strips, stride: strips * strip };
}

export class VariantTile implements Tile {
  constructor(readonly lines: Span, private readonly variants: Span) {}

  /** With one variant, neighbouring lanes take neighbouring rows. */
  get #across(): boolean {
    return sizeOf(this.variants) === 1;
  }

  get #strips(): ReturnType<typeof stripsOf> {
    return stripsOf(
      this.#across ? Math.max(sizeOf(this.lines), 32 * LANES) : sizeOf(this.variants),
    );
  }

  get size(): number {
    return sizeOf(this.lines) * sizeOf(this.variants);
  }

  get padded(): number {
    return this.#strips.stride * (this.#across ? 1 : sizeOf(this.lines));
  }

  get axis(): Span {
    return sizeOf(this.lines) > 1 ? this.lines : this.variants;
  }

  part(span: Span): Tile {
    return sizeOf(this.lines) > 1
      ? new VariantTile(span, this.variants)
      : new VariantTile(this.lines, span);
  }

  *cut(cutter: Cutter): Generator<Tile> {
    for (const lines of cutter(this.lines, this.#across ? 1 : this.#strips.stride, 1)) {
      const spans = sizeOf(lines) > 1 ? [this.variants] : cutter(this.variants, 1, 0);
      for (const variants of spans) yield new VariantTile(lines, variants);
    }
  }

  onGpu(): { lay: Lay; args: Arguments } {
    const { variants } = this, { team, bits, strips } = this.#strips;
    return {
      lay: { BITS: bits, TEAM: team, ACROSS: this.#across },
      args: { variants: sizeOf(variants), first_variant: variants[0], blocks: strips },
    };
  }

  onCpu(): Enumeration {
    const { variants } = this, first = Uint32Array.of(variants[0]);
    return {
      lines: sizeOf(this.lines),
      across: this.#across,
      first,
      next: first,
      ends: variants[1],
      counts: sizeOf(variants),
    };
  }
}
