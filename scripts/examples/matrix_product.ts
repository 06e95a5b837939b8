// A tiled matrix product, with a thread for each entry. A workgroup loads a square of each matrix
// into shared memory, so that a number is fetched once for a tile and not once for a thread.
//
//   deno run -A scripts/examples/matrix_product.ts
import { defineKernel, type DeviceArray, fillRandom, type Gpu, openGpu } from "../../mod.ts";

/** A product of `rows` by `inner` and `inner` by `columns`. Matrices lie row after row. */
export interface Shape {
  rows: number;
  inner: number;
  columns: number;
}

const TILE = 16;

// Lanes past the matrix's edge run too. They load zeros, reach every barrier, and store nothing.
const multiply = defineKernel({
  name: "multiply",
  workgroupSize: [TILE, TILE],
  shared: { left: [["f32", TILE], TILE], right: [["f32", TILE], TILE] },
  inputs: { a: "f32", b: "f32" },
  outputs: { c: "f32" },
  params: { inner: "u32" },
  helpers: { TILE },
  body: ({ i, threads, id, grid, lane_id: { x, y }, a, b, c, inner, left, right, barrier }) => {
    let sum = 0;
    for (let start = 0; start < inner; start += TILE) {
      left[y][x] = id.y < grid.y && start + x < inner ? a[id.y * inner + start + x] : 0;
      right[y][x] = id.x < grid.x && start + y < inner ? b[(start + y) * grid.x + id.x] : 0;
      barrier();
      for (let k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
      barrier();
    }
    if (i < threads) c[i] = sum;
  },
});

/** The product of `a` and `b`, of any shape. */
export async function matrixProduct(
  gpu: Gpu,
  a: DeviceArray<"f32">,
  b: DeviceArray<"f32">,
  { rows, inner, columns }: Shape,
): Promise<Float32Array> {
  if (a.length !== rows * inner || b.length !== inner * columns) {
    throw new RangeError(`The matrices need ${rows * inner} and ${inner * columns} entries.`);
  }
  using c = gpu.zeros("f32", rows * columns);
  // A grid's first side changes fastest, so it is the width.
  await multiply.run(gpu, [columns, rows], { a, b, c, inner });
  return await c.read();
}

if (import.meta.main) {
  const shape = { rows: 300, inner: 500, columns: 700 }, { rows, inner, columns } = shape;
  using gpu = await openGpu();
  using a = gpu.zeros("f32", rows * inner), b = gpu.zeros("f32", inner * columns);
  fillRandom(a, { seed: 1 });
  fillRandom(b, { seed: 2 });
  const [first] = await matrixProduct(gpu, a, b, shape);
  const { deviceMs } = await gpu.time(() => matrixProduct(gpu, a, b, shape));
  console.log(`${rows} by ${inner} times ${inner} by ${columns} starts with ${first.toFixed(3)}`);
  console.log(`Device time: ${deviceMs.toFixed(2)} ms`);
}
