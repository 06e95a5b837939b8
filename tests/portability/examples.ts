// The kernels of the example programs, on small input. Their results have tests of their own.
import { Ragged } from "../../mod.ts";
import { distancesFrom, lattice } from "../../scripts/examples/breadth_first.ts";
import { closePairs } from "../../scripts/examples/emitter.ts";
import { evolve, makeProblem } from "../../scripts/examples/genetic.ts";
import { distances, isoSurface } from "../../scripts/examples/iso_surface.ts";
import { matrixProduct } from "../../scripts/examples/matrix_product.ts";
import { neighbourLists } from "../../scripts/examples/neighbours.ts";
import { makeVolume, rayMarch } from "../../scripts/examples/ray_march.ts";
import { sparseProduct } from "../../scripts/examples/sparse_product.ts";

const matrix = Ragged.from([[{ index: 0, value: 2 }]], { index: "u32", value: "f32" });

export const examples = Object.entries({
  async breadth_first(gpu) {
    using edges = Ragged.from(lattice(3), "u32").upload(gpu);
    await distancesFrom(gpu, edges, 0);
  },
  emitter: async (gpu) => (await closePairs(gpu, 50, 9000)).pairs[Symbol.dispose](),
  genetic: (gpu) => evolve(gpu, makeProblem(40), { members: 16, generations: 1, curve: true }),
  iso_surface: (gpu) =>
    Array.fromAsync(isoSurface(gpu, distances(4), { nx: 4, ny: 4, nz: 4 }, 150)),
  async matrix_product(gpu) {
    using a = gpu.zeros("f32", 6);
    await matrixProduct(gpu, a, a, { rows: 2, inner: 3, columns: 2 });
  },
  async neighbours(gpu) {
    using points = gpu.zeros("f32", 6);
    (await neighbourLists(gpu, points, 0.25))[Symbol.dispose]();
  },
  ray_march: (gpu) => rayMarch(gpu, makeVolume(32), { width: 8, angles: [0] }),
  sparse_product: (gpu) => sparseProduct(gpu, matrix, new Float32Array([3])),
}).map(([name, run]) => ({ name: `example: ${name}`, run }));
