// A uniform sample without replacement: each match has a random key, and the least keys are kept. A
// key is the logarithm of an exponential variate, which a double holds for any number of matches.
import { Best } from "./best.ts";
import type { Collector, MatchType } from "./collector.ts";

/** The step and the finaliser of SplitMix64 (Steele, Lea and Flood). */
const GOLDEN = 0x9e3779b97f4a7c15n;

/** The ranks to draw between pauses. */
const STRIDE = 2 ** 13;

function mixed(state: bigint): bigint {
  let z = BigInt.asUintN(64, state + GOLDEN);
  z = BigInt.asUintN(64, (z ^ z >> 30n) * 0xbf58476d1ce4e5b9n);
  z = BigInt.asUintN(64, (z ^ z >> 27n) * 0x94d049bb133111ebn);
  return z ^ z >> 31n;
}

/** An exponential variate from 64 random bits. */
function exponential(bits: bigint): number {
  return -Math.log((Number(bits >> 12n) + 0.5) / 2 ** 52);
}

function logOf(count: bigint): number {
  const dropped = Math.max(0, count.toString(2).length - 64);
  return Math.log(Number(count >> BigInt(dropped))) + dropped * Math.LN2;
}

export class Sample<M> implements Collector<M> {
  readonly bound = undefined;
  /** The number of matches that it is a sample of. */
  total = 0n;
  readonly #best: Best<M, number>;
  #state: bigint;

  /** `identityOf` gives whole numbers that tell a match from all others. They decide its key. */
  constructor(
    private readonly type: MatchType<M>,
    identityOf: (match: M) => number[],
    readonly size: number,
    seed: number,
  ) {
    this.#state = mixed(BigInt(seed));
    const salt = this.#random();
    const hashOf = (match: M): bigint =>
      identityOf(match).reduce((hash, part) => mixed(hash ^ BigInt(part)), salt);
    this.#best = new Best(type, (match) => Math.log(exponential(hashOf(match))), size);
  }

  #random(): bigint {
    return mixed(this.#state += GOLDEN);
  }

  /** A number below `end`. It is drawn with 64 bits to spare, so the remainder's bias is below 2^-64. */
  #below(end: bigint): bigint {
    let number = 0n;
    for (let left = end << 64n; left > 0n; left >>= 64n) number = number << 64n | this.#random();
    return number % end;
  }

  add(match: M): void {
    this.total++;
    this.#best.add(match);
  }

  /**
   * Samples `total` matches without a look at them all. It gives ascending `ranks` among them, by
   * Floyd's algorithm, and `add`, which is to be given the match of each rank. It awaits `pause` now
   * and then, which may throw to stop it.
   */
  async draw(
    total: bigint,
    pause: () => unknown,
  ): Promise<{ ranks: bigint[]; add(match: M): void }> {
    const keys: number[] = [], log = logOf(total);
    const first = total > this.size ? total - BigInt(this.size) : 0n;
    // The ranks are sorted a range at a time, since one sort of them all could not be paused.
    const count = (total - first) / BigInt(STRIDE) + 1n;
    const ranges = Array.from({ length: Number(count) }, () => new Set<bigint>());
    const rangeOf = (rank: bigint): Set<bigint> => ranges[Number(rank * count / total)];
    for (let top = first, sum = 0; top < total; top++) {
      if (keys.length % STRIDE === STRIDE - 1) await pause();
      const drawn = this.#below(top + 1n), rank = rangeOf(drawn).has(drawn) ? top : drawn;
      rangeOf(rank).add(rank);
      // The gaps between the least of `total` exponential variates are exponential (Rényi).
      sum += exponential(this.#random()) / (1 - keys.length / Number(total));
      // The keys are shuffled as they are made, since the ranks are sorted.
      const place = Number(this.#below(BigInt(keys.length + 1)));
      keys.push(keys[place]);
      keys[place] = Math.log(sum) - log;
    }
    const ranks: bigint[] = [];
    for (const range of ranges) {
      ranks.push(...[...range].sort((a, b) => a < b ? -1 : 1));
      await pause();
    }
    this.total += total;
    return { ranks, add: (match) => this.#best.add(match, keys.pop()) };
  }

  merge(other: Sample<M>): void {
    this.total += other.total;
    this.#best.merge(other.#best);
  }

  /** The sample, in the usual order. */
  sorted(): M[] {
    return this.#best.sorted().map(({ match }) => match).sort(this.type.compare);
  }
}
