// Unranking: the k-th match, by walking back through a table of counts. Dividing an item's factors
// out of the table gives the table as it was before that item, so only one table is kept.
import type { Steps } from "../../../support/steps.ts";
import { ChoiceList } from "../../model/hits.ts";
import type { Product } from "./count.ts";
import { CountTable, type Factor } from "./cpu.ts";
import { tableModule } from "./cpu.wat.ts";
import { isFree, type Window } from "./layout.ts";
import { moduliFor, remainderTheorem } from "./residues.ts";

/** A partly unranked match: the window that the remaining items must meet, and its rank there. */
interface Path extends Window {
  rank: bigint;
  /** Pairs of an item chosen so far and its uses. */
  chosen: number[];
}

/** Cells, or paths, to work through between pauses. */
const CELLS_A_PAUSE = 2 ** 20;
const PATHS_A_PAUSE = 2 ** 8;

/** The tables of a product, with enough moduli for counts up to `most`, the largest that is read. */
class Tables {
  readonly #tables: CountTable[];
  readonly #numberOf: (residueOf: (m: number) => number) => bigint;
  #sincePause = 0;

  constructor(private readonly product: Product, most: bigint, module?: WebAssembly.Module) {
    const { sizes, sums } = product.layout, moduli = moduliFor(most.toString(2).length);
    this.#tables = moduli.map((modulus) => new CountTable(sizes, sums, modulus, module));
    this.#numberOf = remainderTheorem(moduli);
  }

  *apply(operation: "multiply" | "divide", factors: Factor[]): Steps {
    for (const factor of factors) {
      for (const table of this.#tables) {
        table[operation](factor);
        if ((this.#sincePause += table.cells.length) > CELLS_A_PAUSE) {
          yield void (this.#sincePause = 0);
        }
      }
    }
  }

  /** The number of combinations of a size whose sums lie from `low` to `high`. */
  ways(size: number, low: number, high: number): bigint {
    return this.#numberOf((m) => {
      let residue = 0;
      this.product.window(
        size,
        low,
        high,
        (cell, sign) => residue += sign * this.#tables[m].cells[cell],
      );
      return residue;
    });
  }
}

/** The starting path of each of the ascending ranks. The empty set, first in its window, is skipped. */
function pathsOf(product: Product, tables: Tables, ranks: bigint[]): Path[] {
  const paths: Path[] = [], free = product.freeWays();
  let first = 0n;
  for (const window of product.layout.windows) {
    const skipped = BigInt(window.holdsEmpty);
    const end = first + free * tables.ways(window.size, window.low, window.high) - skipped;
    while (ranks[paths.length] < end) {
      paths.push({ ...window, rank: ranks[paths.length] - first + skipped, chosen: [] });
    }
    first = end;
  }
  return paths;
}

function* walkBack(product: Product, tables: Tables, ranks: bigint[]): Steps<ChoiceList> {
  const { layout, layout: { model: { uses }, climb, shifts, mirrored } } = product;
  yield* tables.apply("multiply", product.factors);
  const paths = pathsOf(product, tables, ranks);
  const takeFree = (path: Path, k: number): number => {
    const times = Number(path.rank % BigInt(uses[k] + 1));
    path.rank /= BigInt(uses[k] + 1);
    return times;
  };
  const take = (path: Path, k: number): number => {
    const { size, low, high } = path, shift = shifts[k];
    const most = Math.min(
      uses[k],
      climb ? size : Infinity,
      shift ? Math.floor(high / shift) : Infinity,
    );
    for (let n = 0;; n++) {
      const moves = mirrored[k] ? most - n : n, by = moves * shift;
      const ways = n < most ? tables.ways(size - moves * climb, low - by, high - by) : undefined;
      if (ways !== undefined && path.rank >= ways) {
        path.rank -= ways;
        continue;
      }
      path.size -= moves * climb, path.low -= by, path.high -= by;
      return mirrored[k] ? uses[k] - moves : moves;
    }
  };
  const items = [...uses.keys()].reverse();
  // The free items come first, as the lowest digits of a rank.
  for (const free of [true, false]) {
    for (const k of items.filter((k) => isFree(layout, k) === free)) {
      yield* tables.apply("divide", product.items[k]);
      for (let p = 0; p < paths.length; p++) {
        const times = (free ? takeFree : take)(paths[p], k);
        if (times > 0) paths[p].chosen.push(k, times);
        if (p % PATHS_A_PAUSE === 0) yield;
      }
    }
  }
  const choices = new ChoiceList();
  for (const { id, chosen } of paths) choices.push(id, chosen);
  return choices;
}

/** The matches of ascending `ranks`. `gross` counts all the windows, the empty set included. */
export async function unrank(
  product: Product,
  gross: bigint,
  ranks: bigint[],
): Promise<Steps<ChoiceList>> {
  const { layout, factors } = product;
  const module = await tableModule(layout.sizes * layout.sums, 2 * factors.length);
  return walkBack(product, new Tables(product, gross / product.freeWays(), module), ranks);
}
