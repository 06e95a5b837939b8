// A generated volume on the host, and its division into bricks.

/** Voxels along the edge of a brick. */
export const BRICK = 16;
/** A brick is cut with a margin, so that it can be interpolated and shaded without the others. */
export const PADDED = BRICK + 3;
export const BRICK_WORDS = PADDED ** 3;

/** A cube of densities, x fastest. It is solid where the density is above zero. */
export interface Volume {
  size: number;
  voxels: Float32Array;
  /** The least and the greatest density in each brick, margin included. */
  low: Float32Array;
  high: Float32Array;
}

/** Copies the voxels of a brick, with its margin, to the start of `into`. */
export function cutBrick({ size, voxels }: Volume, brick: number, into: Float32Array): void {
  const across = size / BRICK;
  const [xs, ys, zs] = [1, across, across ** 2].map((stride) => {
    const first = Math.floor(brick / stride) % across * BRICK - 1;
    return Int32Array.from(
      { length: PADDED },
      (_, k) => Math.min(Math.max(first + k, 0), size - 1),
    );
  });
  let at = 0;
  for (const z of zs) {
    for (const y of ys) {
      const line = (z * size + y) * size;
      for (let x = 0; x < PADDED; x++) into[at++] = voxels[line + xs[x]];
    }
  }
}

/** A ball carved from a gyroid, a curved sheet that divides space into two labyrinths. */
export function makeVolume(size: number): Volume {
  if (!(size > 0 && size % BRICK === 0)) {
    throw new RangeError(`The size must be a multiple of ${BRICK}, not ${size}.`);
  }
  const places = Array.from({ length: size }, (_, k) => 2 * k / size - 1);
  const [sin, cos] = [Math.sin, Math.cos].map((wave) => places.map((place) => wave(10 * place)));
  const voxels = new Float32Array(size ** 3);
  for (let z = 0, at = 0; z < size; z++) {
    for (let y = 0; y < size; y++) {
      for (let x = 0; x < size; x++) {
        const sheet = (sin[x] * cos[y] + sin[y] * cos[z] + sin[z] * cos[x]) / 15;
        const beyond = Math.max(
          Math.sqrt(places[x] ** 2 + places[y] ** 2 + places[z] ** 2) - 0.9,
          0,
        );
        voxels[at++] = 0.024 - Math.sqrt(sheet ** 2 + beyond ** 2);
      }
    }
  }

  const bricks = (size / BRICK) ** 3;
  const low = new Float32Array(bricks).fill(Infinity);
  const high = new Float32Array(bricks).fill(-Infinity);
  const volume = { size, voxels, low, high };
  const cut = new Float32Array(BRICK_WORDS);
  for (let brick = 0; brick < bricks; brick++) {
    cutBrick(volume, brick, cut);
    for (let k = 0; k < BRICK_WORDS; k++) {
      if (cut[k] < low[brick]) low[brick] = cut[k];
      if (cut[k] > high[brick]) high[brick] = cut[k];
    }
  }
  return volume;
}
