// Neighbour lists on a cell grid. The points are sorted by cell, and each looks only into the 27
// cells around its own. An emitter sizes the lists, so their length need not be guessed.
//
//   deno run -A scripts/examples/neighbours.ts
import {
  arange,
  defineEmitter,
  defineKernel,
  type DeviceArray,
  type DeviceRagged,
  fillRandom,
  type Gpu,
  lowerBound,
  openGpu,
  sort,
} from "../../mod.ts";

/** The most cells along a side, which keeps their table within 8 MiB. */
const MAX_SIDE = 127;

/** The cell of a coordinate, along one side. */
const cellOf = (x: number, side: number): number => Math.max(0, Math.min(x * side, side - 1)) | 0;

const keyOf = ([x, y, z]: number[], side: number): number => (z * side + y) * side + x;

const locate = defineKernel({
  name: "locate",
  inputs: { points: "vec3f" },
  outputs: { keys: "u32" },
  params: { side: "i32" },
  helpers: { cellOf, keyOf },
  body: ({ i, points, keys, side }) => {
    keys[i] = keyOf(points[i].map((x) => cellOf(x, side)), side);
  },
});

// Three cells in a line along x have consecutive keys, so their points are one run of `order`.
const near = defineEmitter({
  name: "near",
  inputs: { points: "vec3f", order: "u32", starts: "u32" },
  params: { side: "i32", radius: "f32" },
  record: "u32",
  helpers: { cellOf, keyOf },
  body: ({ i, points, order, starts, side, radius, emit }) => {
    const here = points[i];
    const low = here.map((x) => Math.max(cellOf(x, side) - 1, 0));
    const high = here.map((x) => Math.min(cellOf(x, side) + 1, side - 1));
    for (let z = low[2]; z <= high[2]; z++) {
      for (let y = low[1]; y <= high[1]; y++) {
        const end = starts[keyOf([high[0], y, z], side) + 1];
        for (let k = starts[keyOf([low[0], y, z], side)]; k < end; k++) {
          const there = points[order[k]];
          const squared = here.reduce((sum, x, axis) => sum + (there[axis] - x) ** 2, 0);
          if (order[k] !== i && squared <= radius ** 2) emit(order[k]);
        }
      }
    }
  },
});

/**
 * Row `i` holds the other points within `radius` of point `i`. `points` has x, y and z for each
 * point in turn. The grid covers the unit cube, and a point outside it counts to the nearest cell.
 */
export async function neighbourLists(
  gpu: Gpu,
  points: DeviceArray<"f32">,
  radius: number,
): Promise<DeviceRagged<{ value: "u32" }>> {
  // A cell is a little wider than the radius, so that rounding puts no neighbour two cells away.
  const side = Math.max(1, Math.min(MAX_SIDE, Math.floor(0.999 / radius)));
  const count = points.length / 3;
  using keys = gpu.zeros("u32", count), ids = await arange(gpu, "u32", count);
  using cells = await arange(gpu, "u32", side ** 3 + 1);
  await locate.run(gpu, count, { points, keys, side });
  using sorted = await sort(keys, ids);
  using starts = await lowerBound(sorted.keys, cells);
  return await near.run(gpu, count, { points, order: sorted.values, starts, side, radius });
}

if (import.meta.main) {
  const [count, radius] = [100_000, 0.03];
  using gpu = await openGpu();
  using points = gpu.zeros("f32", 3 * count);
  fillRandom(points, { seed: 1 });
  using lists = await neighbourLists(gpu, points, radius);
  const mean = lists.columns.value.length / count;
  console.log(`${count} points have ${mean.toFixed(2)} neighbours each within ${radius}`);
  console.log(`Device peak: ${(gpu.memory.peak / 1e6).toFixed(1)} MB`);
}
