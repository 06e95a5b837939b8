// Breadth-first search, with a thread for each vertex of the frontier. The frontier's size stays on
// the device and sizes the next launch, so the host asks only now and then whether it is empty.
//
//   deno run -A scripts/examples/breadth_first.ts
import { defineKernel, type DeviceRagged, type Gpu, openGpu, Ragged } from "../../mod.ts";

/** The distance of a vertex to which there is no path. */
export const UNREACHED = 2 ** 32 - 1;

/** A level with an empty frontier runs no thread, so a few too many cost less than a read-back. */
const LEVELS_PER_READ = 64;

// Of the threads that reach a vertex, only the first sees it unreached, and adds it to `next`.
const advance = defineKernel({
  name: "advance",
  inputs: { edges: { ragged: "u32" }, frontier: "u32" },
  outputs: { distances: "atomic<u32>", next: "u32", found: "atomic<u32>" },
  params: { level: "u32" },
  helpers: { UNREACHED },
  body: ({ i, edges: { offsets, columns }, frontier, distances, next, found, level, atomics }) => {
    for (let k = offsets[frontier[i]]; k < offsets[frontier[i] + 1]; k++) {
      const vertex = columns.value[k];
      if (atomics.min(distances, vertex, level) === UNREACHED) {
        next[atomics.add(found, 0, 1)] = vertex;
      }
    }
  },
});

/** The fewest edges from `source` to each vertex. Row `v` of `edges` holds where `v` leads. */
export async function distancesFrom(
  gpu: Gpu,
  edges: DeviceRagged<{ value: "u32" }>,
  source: number,
): Promise<Uint32Array> {
  using distances = gpu.upload(new Uint32Array(edges.length).fill(UNREACHED));
  using even = gpu.zeros("u32", edges.length), odd = gpu.zeros("u32", edges.length);
  using size = gpu.upload(Uint32Array.of(1)), found = gpu.zeros("u32", 1);
  distances.write(Uint32Array.of(0), source);
  even.write(Uint32Array.of(source));
  for (let level = 1;; level++) {
    const [frontier, next] = level % 2 ? [even, odd] : [odd, even];
    await advance.run(gpu, size, { edges, frontier, distances, next, found, level });
    size.write(found);
    found.write(Uint32Array.of(0));
    if (level % LEVELS_PER_READ === 0 && (await size.read())[0] === 0) break;
  }
  return await distances.read();
}

/** A square lattice, in which each vertex leads to those beside, above and below it. */
export function lattice(side: number): number[][] {
  return Array.from({ length: side * side }, (_, v) => {
    const beside = [v - 1, v + 1].filter((w) => Math.floor(w / side) === Math.floor(v / side));
    return [...beside, v - side, v + side].filter((w) => w >= 0 && w < side * side);
  });
}

if (import.meta.main) {
  using gpu = await openGpu();
  using edges = Ragged.from(lattice(300), "u32").upload(gpu);
  const distances = await distancesFrom(gpu, edges, 0);
  console.log(`The far corner of ${edges.length} vertices is ${distances.at(-1)} edges away`);
  console.log(`Read-backs: ${gpu.traffic.readBacks}`);
}
