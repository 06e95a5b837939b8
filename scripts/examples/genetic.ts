// A genetic algorithm that seeks the subset of some amounts whose sum is nearest a target.
// Its state stays on the device, and its generations are queued without waiting for any of them.
//
//   deno run -A scripts/examples/genetic.ts
import { type Gpu, openGpu, type Traffic } from "../../mod.ts";
import { breed, pickBest, survive } from "./genetic/kernels.ts";

export interface Problem {
  /** Their total must be below 2^32. */
  amounts: Uint32Array;
  target: number;
}

export interface Settings {
  /** The size of the population. */
  members: number;
  /** Generations after the first, random one. */
  generations: number;
  seed?: number;
  /** Also reads the convergence curve, once, at the end. */
  curve?: boolean;
  /** Copies the population to the host and back in every generation, to show what that costs. */
  transfer?: boolean;
}

export interface Evolved {
  /** The positions of the amounts in the best subset, its sum, and how far that is off. */
  indices: number[];
  sum: number;
  miss: number;
  /** The least miss in each generation, from the random one on. */
  curve?: Uint32Array;
  /** Transfers and allocations from the first generation to the last, and to fetch the result. */
  traffic: { generations: Traffic; result: Traffic };
}

/** `count` amounts of up to 400,000, and 45% of their total as the target. */
export function makeProblem(count: number): Problem {
  let state = 1;
  const amounts = Uint32Array.from({ length: count }, () => {
    state = state * 48271 % 2147483647;
    return 1 + state % 400_000;
  });
  return { amounts, target: Math.floor(amounts.reduce((sum, amount) => sum + amount, 0) * 0.45) };
}

function between(before: Traffic, after: Traffic): Traffic {
  const change = { ...after };
  for (const key of Object.keys(change) as (keyof Traffic)[]) change[key] -= before[key];
  return change;
}

/** Evolves a population of subsets. The same problem and seed give the same answer on any GPU. */
export async function evolve(gpu: Gpu, problem: Problem, settings: Settings): Promise<Evolved> {
  const { members, generations, seed = 0 } = settings;
  if (problem.amounts.reduce((sum, amount) => sum + amount, 0) >= 2 ** 32) {
    throw new RangeError("The amounts must add up to less than 2^32.");
  }
  const bits = problem.amounts.length;
  using amounts = gpu.upload(problem.amounts);
  using best = gpu.zeros("u32", Math.ceil(bits / 32));
  using population = gpu.zeros("u32", members * best.length);
  using offspring = gpu.zeros("u32", population.length);
  using misses = gpu.zeros("u32", members);
  using curve = gpu.zeros("u32", generations + 1);

  const atStart = gpu.traffic;
  for (let generation = 0; generation <= generations; generation++) {
    const state = { population, offspring, misses, generation };
    await breed.run(gpu, offspring.length, { ...state, bits, seed });
    await survive.run(gpu, members, { ...state, amounts, curve, goal: problem.target });
    if (settings.transfer) population.write(await population.read());
  }
  const atEnd = gpu.traffic;

  await pickBest.run(gpu, best.length, { population, misses, best });
  const genome = await best.read();
  const indices = [...problem.amounts.keys()].filter((k) => genome[k >> 5] >>> (k & 31) & 1);
  const sum = indices.reduce((total, k) => total + problem.amounts[k], 0);
  return {
    indices,
    sum,
    miss: Math.abs(sum - problem.target),
    curve: settings.curve ? (await curve.read()).map((word) => ~word) : undefined,
    traffic: { generations: between(atStart, atEnd), result: between(atEnd, gpu.traffic) },
  };
}

if (import.meta.main) {
  using gpu = await openGpu();
  const problem = makeProblem(10_000);
  const size = gpu.info.software
    ? { members: 64, generations: 200 }
    : { members: 2048, generations: 1000 };
  if (gpu.info.software) console.log("This is a software adapter, so the run is scaled down.");
  console.log(
    `${problem.amounts.length} amounts, target ${problem.target}: ` +
      `${size.members} members, ${size.generations} generations on ${gpu.info.name}`,
  );

  // Compiles the kernels, so that neither timing pays for that.
  await evolve(gpu, problem, { ...size, generations: 0 });
  const answers = new Set<string>();
  for (const transfer of [false, true]) {
    const start = performance.now();
    const { indices, miss, traffic } = await evolve(gpu, problem, { ...size, transfer });
    const seconds = ((performance.now() - start) / 1000).toFixed(2);
    const { uploadedBytes, readBytes, allocations } = traffic.generations;
    answers.add(indices.join());
    console.log(
      `${transfer ? "Transferring" : "On the device"}: ${seconds} s; ` +
        `${indices.length} amounts miss by ${miss}\n` +
        `  generations: ${uploadedBytes} bytes up, ${readBytes} down, ${allocations} allocations; ` +
        `result: ${traffic.result.readBytes} bytes down`,
    );
  }
  if (answers.size > 1) throw new Error("The two answers differ.");
  console.log("The two answers are identical.");
}
