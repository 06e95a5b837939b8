// Marches one pixel's ray through one brick. Rays are parallel, so every brick covers a square of
// at most `span` pixels a side. A ray's steps lie at the same places whichever brick takes them.
//
// A hit is one word: its nearness in the top 11 bits, then 7 bits for each of red, green and blue.
// A pixel keeps the greatest, so the picture cannot depend on the order or batching of the bricks.
import { defineKernel } from "../../../mod.ts";
import { BRICK, PADDED } from "./volume.ts";

type Vector = readonly number[];

const STEPS = 2047;
const TILT = 0.45;

const clamp = (x: number, most: number): number => Math.min(Math.max(x, 0), most);
const mix = (a: number, b: number, t: number): number => a + (b - a) * t;
const dot = (a: Vector, b: Vector): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const unit = (a: Vector): Vector => a.map((x) => x / Math.sqrt(dot(a, a)));

/** Interpolates the density at `place`, measured from the corner of the brick in `slot`. */
function density(slab: readonly number[], slot: number, place: Vector): number {
  const [x, y, z] = place.map((x) => clamp(x + 1, PADDED - 1.001));
  const line = (at: number) => mix(slab[at], slab[at + 1], x - Math.floor(x));
  const plane = (at: number) => mix(line(at), line(at + PADDED), y - Math.floor(y));
  // No slab is as long as the mask. With it the indices are known to fit 32 bits, and compile sooner.
  const cell = (((slot * PADDED + (z | 0)) * PADDED + (y | 0)) * PADDED + (x | 0)) & 0x3fffffff;
  return mix(plane(cell), plane(cell + PADDED ** 2), z - Math.floor(z));
}

/**
 * The rim is gold, and the walls fade through red to a dark blue towards the centre.
 * `normal` is as the camera sees it: x right, y down, z away.
 */
function shade(normal: Vector, radius: number): Vector {
  const blue = [0.01, 0.03, 0.16], red = [0.75, 0.09, 0.1], gold = [1, 0.68, 0.28];
  const fade = (from: number, to: number): number => {
    const t = clamp((radius - from) / (to - from), 1);
    return t * t * (3 - 2 * t);
  };
  const lamp = unit([-0.5, -0.65, -0.6]);
  const lit = Math.max(dot(normal, lamp), 0);
  const gleam = Math.max(dot(normal, unit([lamp[0], lamp[1], lamp[2] - 1])), 0.001) ** 50;
  return [0.02, 0.1, 0.2].map((sky, c) => {
    const paint = mix(mix(blue[c], red[c], fade(0.55, 0.9)), gold[c], fade(0.84, 0.92));
    const glow = (0.45 * gleam + sky * Math.max(normal[0], 0)) * fade(0.4, 0.95);
    return Math.sqrt(clamp(paint * (0.07 + 0.9 * lit) + glow, 1));
  });
}

/** A thread for each pixel of the square of each brick in `slab`. */
export const march = defineKernel({
  name: "march",
  inputs: { slab: "f32", kept: "u32" },
  outputs: { hits: "atomic<u32>" },
  params: { first: "u32", size: "u32", width: "u32", span: "u32", angle: "f32" },
  helpers: { BRICK, PADDED, STEPS, TILT, clamp, mix, dot, unit, density, shade },
  body: ({ i, slab, kept, hits, first, size, width, span, angle, atomics }) => {
    const digits = (n: number, base: number) => {
      const rest = Math.floor(n / base);
      return [n % base, rest % base, Math.floor(rest / base)];
    };
    const [column, row, slot] = digits(i, span);
    const sin = Math.sin(angle), cos = Math.cos(angle);
    const right = [cos, 0, -sin];
    const down = [-sin * Math.sin(TILT), Math.cos(TILT), -cos * Math.sin(TILT)];
    const ahead = [sin * Math.cos(TILT), Math.sin(TILT), cos * Math.cos(TILT)];

    // Places are in voxels, from the centre of the volume.
    const half = size / 2, scale = width / size;
    const corner = digits(kept[first + slot], Math.floor(size / BRICK)).map((k) =>
      k * BRICK - half
    );
    const centre = corner.map((x) => x + BRICK / 2);
    const edge = (axis: Vector) => Math.floor((dot(centre, axis) + half) * scale) - (span >> 1);
    const x = edge(right) + column, y = edge(down) + row;
    if (x < 0 || y < 0 || x >= width || y >= width) return;

    // The ray is `at(k)`, from the brick's corner. Rounding may give a step to two bricks, which is
    // harmless, but the slack keeps it from giving one to neither.
    const [u, v] = [x, y].map((pixel) => (pixel + 0.5) / scale - half);
    const start = corner.map((from, d) => u * right[d] + v * down[d] - size * ahead[d] - from);
    const stride = ahead.map((part) => part * Math.max(0.5, 2 * size / STEPS));
    const at = (k: number) => start.map((from, d) => from + k * stride[d]);
    let enter = -Infinity, leave = Infinity;
    for (let d = 0; d < 3; d++) {
      const step = Math.abs(stride[d]) < 1e-9 ? 1e-9 : stride[d];
      const low = (-0.01 - start[d]) / step, high = (BRICK + 0.01 - start[d]) / step;
      enter = Math.max(enter, Math.min(low, high));
      leave = Math.min(leave, Math.max(low, high));
    }

    for (let k = Math.ceil(enter); k <= leave; k++) {
      const here = density(slab, slot, at(k));
      if (here <= 0) continue;
      const before = Math.min(density(slab, slot, at(k - 1)), 0);
      const surface = at(k - here / (here - before));
      const beside = (axis: number, by: number) =>
        density(slab, slot, surface.map((p, d) => d === axis ? p + by : p));
      const normal = unit([0, 1, 2].map((axis) => beside(axis, -0.5) - beside(axis, 0.5)));
      const seen = [dot(normal, right), dot(normal, down), dot(normal, ahead)];
      const place = surface.map((p, d) => (p + corner[d]) / half);
      const [r, g, b] = shade(seen, Math.sqrt(dot(place, place))).map((c) => c * 127 + 0.5 | 0);
      atomics.max(hits, y * width + x, (STEPS - k << 21 | r << 14 | g << 7 | b) >>> 0);
      return;
    }
  },
});
