// The best 100 of a sweep: which sequences of 32 signs have the least autocorrelation?
//
//   deno run -A scripts/examples/sweep.ts [SEEDS]
import { defineSearch } from "../../mod.ts";

function countOnes(word: number): number {
  let x = word - (word >>> 1 & 0x55555555);
  x = (x & 0x33333333) + (x >>> 2 & 0x33333333);
  return Math.imul(x + (x >>> 4) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The sum of the squared autocorrelations of the signs that a seed's bits stand for. */
export function energy(seed: number): number {
  let total = 0;
  for (let shift = 1; shift < 32; shift++) {
    total += (32 - shift - 2 * countOnes((seed ^ seed >>> shift) & 0xffffffff >>> shift)) ** 2;
  }
  return total;
}

export const quietest = defineSearch({
  helpers: { energy, countOnes },
  rank: { minimize: ({ i }) => energy(i) },
});

if (import.meta.main) {
  console.log(
    await quietest.find("auto", { rows: Number(Deno.args[0] ?? 2 ** 24) }, {}, { limit: 100 }),
  );
}
