// Ray-marches a volume that need not fit on the device: culls its bricks, then streams the rest.
//
//   deno run -A scripts/examples/ray_march.ts [picture.png]
import { encode } from "fast-png";
import {
  compact,
  defineKernel,
  type DeviceArray,
  type Gpu,
  openGpu,
  OutOfMemoryError,
} from "../../mod.ts";
import { march } from "./ray_march/march.ts";
import { BRICK, BRICK_WORDS, cutBrick, makeVolume, type Volume } from "./ray_march/volume.ts";

export { makeVolume, type Volume };

/** The most bricks on the device at once. */
const SLAB_BRICKS = 512;
const BACKGROUND = [13, 16, 28];

export interface View {
  /** Pixels along each side of the picture. */
  width: number;
  /** The camera's turn about the vertical, in radians, for each frame. */
  angles: number[];
}

export interface Frame {
  png: Uint8Array;
  /** For each pixel, 2047 less the steps that its ray took to the surface; 0 if it met none. */
  nearness: Uint16Array;
  /** Device buffers created while this frame was drawn. */
  allocations: number;
}

export interface Rendering {
  frames: Frame[];
  /** The bricks in the volume, those that the surface may cross, and those uploaded at once. */
  bricks: { all: number; kept: number; batch: number };
}

const clear = defineKernel({
  name: "clear",
  outputs: { hits: "u32" },
  body: ({ i, hits }) => {
    hits[i] = 0;
  },
});

/** The numbers of the bricks that hold both solid and empty voxels. */
async function cull(gpu: Gpu, volume: Volume): Promise<DeviceArray<"u32">> {
  using low = gpu.upload(volume.low);
  using high = gpu.upload(volume.high);
  return await compact({ low, high }, ({ low, high }) => low <= 0 && high > 0, {
    output: "indices",
  });
}

/** Allocates room for as many of `bricks` as fit, with `spareWords` left over. */
function allocateSlab(gpu: Gpu, bricks: number, spareWords: number): DeviceArray<"f32"> {
  using _spare = gpu.zeros("u32", spareWords);
  for (;; bricks >>= 1) {
    try {
      return gpu.zeros("f32", bricks * BRICK_WORDS);
    } catch (error) {
      if (!(error instanceof OutOfMemoryError) || bricks === 1) throw error;
    }
  }
}

function develop(hits: Uint32Array, width: number): Omit<Frame, "allocations"> {
  const rgb = new Uint8Array(3 * hits.length);
  hits.forEach((hit, k) => {
    rgb.set(hit ? [hit >> 13 & 254, hit >> 6 & 254, hit << 1 & 254] : BACKGROUND, 3 * k);
  });
  const png = encode({ width, height: width, channels: 3, data: rgb });
  return { png, nearness: Uint16Array.from(hits, (hit) => hit >>> 21) };
}

/** Draws the surface of a volume from each angle, within the memory limit of `gpu`. */
export async function rayMarch(gpu: Gpu, volume: Volume, view: View): Promise<Rendering> {
  const { size } = volume;
  const { width, angles } = view;
  using kept = await cull(gpu, volume);
  const bricks = await kept.read();
  using hits = gpu.zeros("u32", width ** 2);
  // Reading a picture back takes a second buffer of its size, and a few words more.
  using slab = allocateSlab(gpu, Math.min(bricks.length || 1, SLAB_BRICKS), hits.length + 64);
  const batch = slab.length / BRICK_WORDS;
  const staged = new Float32Array(slab.length);
  const span = Math.ceil(Math.sqrt(3) * BRICK * width / size) + 2;

  const frames: Frame[] = [];
  for (const angle of angles) {
    const before = gpu.traffic.allocations;
    await clear.run(gpu, hits.length, { hits });
    for (let first = 0; first < bricks.length; first += batch) {
      const some = bricks.subarray(first, first + batch);
      some.forEach((brick, slot) => cutBrick(volume, brick, staged.subarray(slot * BRICK_WORDS)));
      // A write waits its turn behind the kernels queued so far, so one slab serves every batch.
      slab.write(staged.subarray(0, some.length * BRICK_WORDS));
      const args = { slab, kept, hits, first, size, width, span, angle };
      await march.run(gpu, some.length * span ** 2, args);
    }
    const picture = develop(await hits.read(), width);
    frames.push({ ...picture, allocations: gpu.traffic.allocations - before });
  }
  return { frames, bricks: { all: volume.low.length, kept: bricks.length, batch } };
}

if (import.meta.main) {
  const [path = "ray_march.png"] = Deno.args;
  const mib = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MiB`;
  using roomy = await openGpu();
  const [size, width] = roomy.info.software ? [128, 320] : [256, 800];
  if (roomy.info.software) console.log("This is a software adapter, so the run is scaled down.");
  const volume = makeVolume(size);
  const bytes = volume.voxels.byteLength;
  using tight = await openGpu({ memoryLimit: bytes / 8 });
  console.log(`A volume of ${size}^3 voxels, ${mib(bytes)}`);

  const pictures: Uint8Array[] = [];
  for (const gpu of [roomy, tight]) {
    const { frames, bricks } = await rayMarch(gpu, volume, { width, angles: [0.3, 0.6] });
    pictures.push(frames[1].png);
    console.log(
      `${gpu === tight ? `Within ${mib(bytes / 8)}` : "By default"}: ` +
        `${bricks.kept} of ${bricks.all} bricks, ${bricks.batch} at a time; ` +
        `peak ${mib(gpu.memory.peak)}; ${frames[1].allocations} allocations in the second frame`,
    );
  }
  if (pictures[0].join() !== pictures[1].join()) throw new Error("The two pictures differ.");
  await Deno.writeFile(path, pictures[0]);
  console.log(`The two pictures are identical. Wrote ${path}`);
}
