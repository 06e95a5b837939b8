// The vertices of an iso-surface, in a volume that is larger than the device's memory limit. The
// volume goes through in chunks, each with a halo of one slice, so a voxel can read its neighbours.
//
//   deno run -A scripts/examples/iso_surface.ts
import { defineEmitter, type Gpu, inChunks, openGpu } from "../../mod.ts";

/** The voxels along each axis. In a volume, x changes fastest. */
export interface Sides {
  nx: number;
  ny: number;
  nz: number;
}

const crossings = defineEmitter({
  name: "crossings",
  inputs: { voxels: "u16" },
  params: { nx: "u32", ny: "u32", nz: "u32", level: "f32" },
  record: "vec3f",
  body: ({ i, voxels, nx, ny, nz, level, emit }) => {
    const x = i % nx, y = Math.floor(i / nx) % ny, z = Math.floor(i / (nx * ny));
    const here = voxels[i];
    const crosses = (step: number): boolean => (here < level) !== (voxels[i + step] < level);
    const along = (step: number): number => (level - here) / (voxels[i + step] - here);
    if (x + 1 < nx && crosses(1)) emit([x + along(1), y, z]);
    if (y + 1 < ny && crosses(nx)) emit([x, y + along(nx), z]);
    if (z + 1 < nz && crosses(nx * ny)) emit([x, y, z + along(nx * ny)]);
  },
});

/**
 * The points where `level` is crossed on the edges between voxels, as x, y and z for each in turn,
 * a piece at a time. The volume is an array, or pieces of one such as `streamWords` gives.
 */
export async function* isoSurface(
  gpu: Gpu,
  volume: Uint16Array | Iterable<Uint16Array> | AsyncIterable<Uint16Array>,
  { nx, ny, nz }: Sides,
  level: number,
): AsyncGenerator<Float32Array> {
  const chunks = inChunks(gpu, volume, { halo: nx * ny });
  for await (const piece of chunks.emit(crossings, "voxels", { nx, ny, nz, level })) {
    yield piece.columns.value;
  }
}

/** The slices of a cube whose voxels hold 100 times their distance from its centre. */
export function* distances(side: number): Generator<Uint16Array> {
  const centre = (side - 1) / 2;
  for (let z = 0; z < side; z++) {
    yield new Uint16Array(side * side).map((_, k) =>
      Math.round(100 * Math.hypot(k % side - centre, Math.floor(k / side) - centre, z - centre))
    );
  }
}

if (import.meta.main) {
  const [side, radius, memoryLimit] = [200, 80, 4e6], sides = { nx: side, ny: side, nz: side };
  const mb = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;
  using gpu = await openGpu({ memoryLimit });
  let vertices = 0;
  for await (const piece of isoSurface(gpu, distances(side), sides, 100 * radius)) {
    vertices += piece.length / 3;
  }
  console.log(`Volume:      ${mb(2 * side ** 3)}`);
  console.log(`Surface:     ${vertices} vertices on a sphere of radius ${radius}`);
  console.log(`Device peak: ${mb(gpu.memory.peak)}, of ${mb(memoryLimit)} allowed`);
}
