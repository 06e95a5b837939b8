import assert from "node:assert/strict";
import { streamWords, writeNpy } from "../../io/mod.ts";
import { distances, isoSurface } from "../../scripts/examples/iso_surface.ts";
import { gpuTest, words } from "../support.ts";

const memoryLimit = 2 ** 15;

function plainSurface(volume, { nx, ny, nz }, level) {
  const vertices = [], sides = [nx, ny, nz];
  const at = ([x, y, z]) => volume[(z * ny + y) * nx + x];
  for (let z = 0; z < nz; z++) {
    for (let y = 0; y < ny; y++) {
      for (let x = 0; x < nx; x++) {
        const from = [x, y, z];
        from.forEach((place, axis) => {
          if (place + 1 === sides[axis]) return;
          const [a, b] = [at(from), at(from.with(axis, place + 1))];
          if (Math.min(a, b) >= level || Math.max(a, b) < level) return;
          vertices.push(...from.with(axis, place + (level - a) / (b - a)));
        });
      }
    }
  }
  return vertices;
}

async function assertSurface(gpu, source, volume, sides, level) {
  const pieces = await Array.fromAsync(isoSurface(gpu, source, sides, level));
  const found = pieces.flatMap((piece) => [...piece]),
    expected = plainSurface(volume, sides, level);
  assert.equal(found.length, expected.length);
  assert.equal(found.findIndex((x, k) => !(Math.abs(x - expected[k]) < 1e-4)), -1);
  assert.ok(gpu.memory.peak <= memoryLimit);
}

gpuTest("the iso-surface example finds the crossings that plain loops find", async (gpu) => {
  for (const [nx, ny, nz] of [[1, 1, 1], [1, 7, 3], [5, 1, 1], [37, 29, 19]]) {
    const noise = Uint16Array.from(words(nx, nx * ny * nz));
    await assertSurface(gpu, noise, noise, { nx, ny, nz }, 60_000.5);
  }
}, [{ memoryLimit }]);

gpuTest("the iso-surface example takes slices or a file, past the memory limit", async (gpu) => {
  const ball = Uint16Array.from([...distances(33)].flatMap((slice) => [...slice]));
  const sides = { nx: 33, ny: 33, nz: 33 }, path = await Deno.makeTempFile({ suffix: ".npy" });
  assert.ok(ball.byteLength > 2 * memoryLimit);
  try {
    await writeNpy(path, ball, [33, 33, 33]);
    await assertSurface(gpu, distances(33), ball, sides, 1200);
    await assertSurface(gpu, streamWords(path), ball, sides, 1700);
  } finally {
    await Deno.remove(path);
  }
}, [{ memoryLimit }]);
