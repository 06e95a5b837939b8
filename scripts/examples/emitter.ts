// Finds every pair of points within a radius. Any pair might be close, so a kernel with a fixed
// output would need room for them all; an emitter holds only those that are.
//
//   deno run -A scripts/examples/emitter.ts
import { defineEmitter, type DeviceRagged, fillRandom, type Gpu, openGpu } from "../../mod.ts";

/** Row `i` holds the later points near point `i`, each with its squared distance. */
export type Pairs = DeviceRagged<{ other: "u32"; squared: "u32" }>;

const RECORD_BYTES = 8;

const neighbours = defineEmitter({
  name: "neighbours",
  inputs: { points: "u32" },
  params: { radius: "u32" },
  record: { other: "u32", squared: "u32" },
  body: ({ i, points, radius, emit }) => {
    const place = (word: number): number[] => [word & 0x7fff, word >> 16 & 0x7fff];
    const [x, y] = place(points[i]);
    for (let other = i + 1; other < points.length; other++) {
      const [u, v] = place(points[other]);
      const squared = (u - x) ** 2 + (v - y) ** 2;
      if (squared <= radius ** 2) emit({ other, squared });
    }
  },
});

/**
 * Scatters `count` points over a square of side 32,768, and pairs those within `radius`.
 * A point is a word, with x in its low 15 bits and y in the 15 from bit 16.
 * The pairs stay on the device, for the caller to dispose of.
 */
export async function closePairs(
  gpu: Gpu,
  count: number,
  radius: number,
): Promise<{ points: Uint32Array; pairs: Pairs }> {
  using points = gpu.zeros("u32", count);
  fillRandom(points, { seed: 1 });
  return {
    points: await points.read(),
    pairs: await neighbours.run(gpu, count, { points, radius }),
  };
}

if (import.meta.main) {
  const [count, radius] = [12_450, 2990];
  const mb = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;
  using gpu = await openGpu();
  using pairs = (await closePairs(gpu, count, radius)).pairs;
  const possible = count * (count - 1) / 2;
  const found = pairs.columns.other.length;
  console.log(`Worst case:  ${mb(possible * RECORD_BYTES)}, for ${possible} pairs`);
  console.log(`Output:      ${mb(found * RECORD_BYTES)}, for ${found} pairs within ${radius}`);
  console.log(`Device peak: ${mb(gpu.memory.peak)}`);
}
