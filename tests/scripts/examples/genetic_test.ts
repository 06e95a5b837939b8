import assert from "node:assert/strict";
import type { Gpu } from "../../../mod.ts";
import { evolve, makeProblem, type Problem } from "../../../scripts/examples/genetic.ts";
import { gpuTest } from "../../support.ts";

function philox(counter: number[], seed: number): number[] {
  let [a, b, c, d] = counter.map(BigInt);
  for (let turn = 0n; turn < 10n; turn++) {
    const [p, q] = [0xd2511f53n * a, 0xcd9e8d57n * c];
    const [low, high] = [BigInt(seed) + turn * 0x9e3779b9n, turn * 0xbb67ae85n];
    [a, b, c, d] = [q >> 32n ^ b ^ low, q, p >> 32n ^ d ^ high, p].map((x) => x & 0xffffffffn);
  }
  return [a, b, c, d].map(Number);
}

/** The same algorithm over arrays of booleans. */
function evolvePlainly(
  { amounts, target }: Problem,
  { members, generations, seed }: { members: number; generations: number; seed: number },
): { indices: number[]; curve: number[] } {
  const missOf = (genes: boolean[]): number =>
    Math.abs(amounts.reduce((sum, amount, k) => genes[k] ? sum + amount : sum, -target));
  const coins = (member: number, generation: number): boolean[] => {
    const words: number[] = [];
    return [...amounts.keys()].map((k) =>
      ((words[k >> 5] ??= philox([member, generation, k >> 5, 0], seed)[0]) >>> k % 32 & 1) === 1
    );
  };
  let population = Array.from({ length: members }, (_, member) => coins(member, 0));
  const curve = [Math.min(...population.map(missOf))];
  for (let generation = 1; generation <= generations; generation++) {
    population = population.map((parent, member, all) => {
      const plan = philox([member, generation, 0, 1], seed);
      const [first, second] = plan.map((word) => all[word % members]);
      const mate = missOf(second) < missOf(first) ? second : first;
      const child = (member + generation) % 2 === 0
        ? coins(member, generation).map((coin, k) => coin ? mate[k] : parent[k])
        : [...parent];
      for (const word of plan.slice(2)) child[word % child.length] = !child[word % child.length];
      return missOf(child) <= missOf(parent) ? child : parent;
    });
    curve.push(Math.min(...population.map(missOf)));
  }
  const best = population.find((genes) => missOf(genes) === curve.at(-1))!;
  return { indices: [...amounts.keys()].filter((k) => best[k]), curve };
}

gpuTest("the genetic example evolves as plain code does, transferring or not", async (gpu: Gpu) => {
  const problem = makeProblem(301);
  const settings = { members: 37, generations: 30, seed: 5 };
  const { indices, curve } = evolvePlainly(problem, settings);
  assert.ok(curve[30] < curve[0] / 10);
  for (const transfer of [false, true]) {
    const found = await evolve(gpu, problem, { ...settings, transfer, curve: true });
    assert.deepEqual(found.indices, indices);
    assert.deepEqual([...found.curve!], curve);
    assert.equal(found.miss, curve[30]);
    assert.equal(found.traffic.generations.readBacks, transfer ? 31 : 0);
    assert.equal(found.traffic.generations.uploads, transfer ? 31 : 0);
    assert.equal(found.traffic.result.readBacks, 2);
  }
}, [{}]);

gpuTest("1,000 generations move nothing but the final best", async (gpu: Gpu) => {
  const { traffic } = await evolve(gpu, makeProblem(320), { members: 16, generations: 1000 });
  const nothing = { uploads: 0, uploadedBytes: 0, readBacks: 0, readBytes: 0, allocations: 0 };
  assert.deepEqual(traffic.generations, nothing);
  assert.deepEqual([gpu.traffic.uploads, gpu.traffic.uploadedBytes], [1, 320 * 4]);
  assert.deepEqual([gpu.traffic.readBacks, gpu.traffic.readBytes], [1, 320 / 8]);
}, [{}]);
