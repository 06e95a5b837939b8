// The steps of the genetic algorithm. A genome has a bit for each amount. Word `w` of member `m`
// lies at `w * members + m`, so that neighbouring threads read neighbouring words.
import { defineKernel, philox } from "../../../mod.ts";

/**
 * A thread for each word of the offspring. Generation 0 is random. After it, each member has one
 * child with two bits flipped; every other child also takes half of its bits from a mate, the
 * better of two members drawn at random. The threads of one child all draw the same `plan`.
 */
export const breed = defineKernel({
  name: "breed",
  inputs: { population: "u32", misses: "u32" },
  outputs: { offspring: "u32" },
  params: { bits: "u32", generation: "u32", seed: "u32" },
  helpers: { philox },
  body: ({ i, population, misses, offspring, bits, generation, seed }) => {
    const members = misses.length, member = i % members, word = Math.floor(i / members);
    const [noise] = philox([member, generation, word, 0], [seed, 0]);
    if (generation === 0) {
      offspring[i] = noise;
      return;
    }
    const plan = philox([member, generation, 0, 1], [seed, 0]);
    let genes = population[i];
    if ((member + generation) % 2 === 0) {
      const first = plan[0] % members, second = plan[1] % members;
      const mate = misses[second] < misses[first] ? second : first;
      genes = genes & ~noise | population[word * members + mate] & noise;
    }
    for (const flip of [plan[2] % bits, plan[3] % bits]) {
      if (flip >>> 5 === word) genes ^= 1 << flip % 32;
    }
    offspring[i] = genes >>> 0;
  },
});

/**
 * A thread for each member, whose child replaces it unless it misses the target by more.
 * `curve` starts as zeros, so it holds the complement of each generation's least miss.
 */
export const survive = defineKernel({
  name: "survive",
  inputs: { amounts: "u32", offspring: "u32" },
  outputs: { population: "u32", misses: "u32", curve: "atomic<u32>" },
  params: { goal: "u32", generation: "u32" },
  body: ({ i, amounts, offspring, population, misses, curve, goal, generation, atomics }) => {
    const members = misses.length;
    let sum = 0;
    for (let k = 0; k < amounts.length; k++) {
      sum += amounts[k] * (offspring[(k >>> 5) * members + i] >>> k % 32 & 1);
    }
    const miss = Math.abs(sum - goal);
    if (generation === 0 || miss <= misses[i]) {
      misses[i] = miss;
      for (let at = i; at < population.length; at += members) population[at] = offspring[at];
    }
    atomics.max(curve, generation, ~misses[i] >>> 0);
  },
});

/** A thread for each word of the genome of the first member with the least miss. */
export const pickBest = defineKernel({
  name: "pick_best",
  inputs: { population: "u32", misses: "u32" },
  outputs: { best: "u32" },
  body: ({ i, population, misses, best }) => {
    const winner = misses.reduce((least, miss, k) => miss < misses[least] ? k : least, 0);
    best[i] = population[i * misses.length + winner];
  },
});
