// The steps of the genetic algorithm. A genome has a bit for each amount. Word `w` of member `m`
// lies at `w * members + m`, so that neighbouring threads read neighbouring words.
import { defineKernel, PHILOX } from "../../../mod.ts";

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
  helpers: PHILOX,
  body: `
    let members = misses_length;
    let member = i % members;
    let word = i / members;
    let noise = philox(vec4u(member, generation, word, 0u), vec2u(seed, 0u)).x;
    if (generation == 0u) { offspring[i] = noise; return; }

    let plan = philox(vec4u(member, generation, 0u, 1u), vec2u(seed, 0u));
    var genes = population[i];
    if ((member + generation) % 2u == 0u) {
      let rivals = plan.xy % members;
      let mate = select(rivals.x, rivals.y, misses[rivals.y] < misses[rivals.x]);
      genes = (genes & ~noise) | (population[word * members + mate] & noise);
    }
    let flips = plan.zw % bits;
    let masks = select(vec2u(0u), vec2u(1u) << (flips % 32u), flips / 32u == vec2u(word));
    offspring[i] = genes ^ masks.x ^ masks.y;`,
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
  body: `
    let members = misses_length;
    var sum = 0u;
    for (var k = 0u; k < amounts_length; k++) {
      sum += amounts[k] * ((offspring[k / 32u * members + i] >> (k % 32u)) & 1u);
    }
    let miss = max(sum, goal) - min(sum, goal);
    if (generation == 0u || miss <= misses[i]) {
      misses[i] = miss;
      for (var at = i; at < population_length; at += members) { population[at] = offspring[at]; }
    }
    atomicMax(&curve[generation], ~misses[i]);`,
});

/** A thread for each word of the genome of the first member with the least miss. */
export const pickBest = defineKernel({
  name: "pick_best",
  inputs: { population: "u32", misses: "u32" },
  outputs: { best: "u32" },
  body: `
    var winner = 0u;
    for (var member = 1u; member < misses_length; member++) {
      if (misses[member] < misses[winner]) { winner = member; }
    }
    best[i] = population[i * misses_length + winner];`,
});
