import { z } from "zod";
import { type Scalar, SCALARS } from "../runtime/element.ts";
import type { DeviceArray } from "../runtime/gpu.ts";
import { launchThreads } from "../runtime/launch.ts";
import { eachThread, type Shader } from "../runtime/shader.ts";
import { Storage } from "../runtime/storage.ts";
import { check } from "../support/check.ts";
import { InputError } from "../support/errors.ts";
import { DOUBLE_NORMALS, UNIFORM_BITS } from "./random_doubles.wgsl.ts";
import code from "./random.wgsl.ts";
import wideCode from "./wide.wgsl.ts";

/**
 * WGSL for the `helpers` of a kernel. `philox(counter: vec4u, key: vec2u) -> vec4u` is
 * Philox4x32-10, and `philox_floats(words)` turns its words into floats from 0 up to 1.
 * It is one line, so that errors in the helpers after it keep their line numbers.
 */
export const PHILOX: string = code.replace(/\/\/.*/g, "").replace(/\s+/g, " ");

/** Which random numbers to take. */
export interface RandomOptions {
  /** The key, below 2^64. */
  seed: number | bigint;
  /** The place of the array's first item in the sequence. Default 0. */
  start?: number | bigint;
  /** "normal", for floats only, has mean 0 and standard deviation 1. Default "uniform". */
  distribution?: "uniform" | "normal";
}

const wide = z.union([z.int(), z.bigint()]).transform(BigInt).pipe(z.uint64());
const optionsSchema = z.strictObject({
  seed: wide,
  start: wide.default(0n),
  distribution: z.enum(["uniform", "normal"]).optional(),
});

// The Box-Muller transform: each pair of words gives a radius and an angle.
const NORMALS = `fn normals(words: vec4u) -> vec4f {
  let radii = sqrt(max(vec2f(), -2.0 * log((vec2f(words.xz) + 0.5) * 0x1p-32f)));
  let angles = (philox_floats(words).yw - 0.5) * 6.283185307179586;
  return vec4f(radii * cos(angles), radii * sin(angles)).xzyw;
}`;

const PARAMS = {
  key_low: "u32",
  key_high: "u32",
  first_low: "u32",
  first_high: "u32",
  skip: "u32",
} as const;

const WORDS = `let counter = vec4u(add64(vec2u(first_low, first_high), vec2u(i, 0u)), 0u, 0u);
var words = philox(counter, vec2u(key_low, key_high));`;

const FILL = eachThread({
  name: "fill random",
  inputs: {},
  outputs: { items: "u32" },
  params: { ...PARAMS, floats: "u32", normal: "u32" },
}, [`${WORDS}
if (normal == 1u) { words = bitcast<vec4u>(normals(words)); }
else if (floats == 1u) { words = bitcast<vec4u>(philox_floats(words)); }
@unroll for (var k = 0u; k < 4; k++) {
  let at = 4u * i + k - skip;
  if (at < items_length) { items[at] = words[k]; }
}`], [wideCode, code, NORMALS]);

/** A shader that writes the two items of a WGSL `pair` for each counter. */
function fillPairs(type: string, pair: string, helpers: string): Shader {
  const body = `${WORDS}
let pair = ${pair};
@unroll for (var k = 0u; k < 2; k++) {
  let at = 2u * i + k - skip;
  if (at < items_length) { items[at] = pair[k]; }
}`;
  const shader = { name: "fill random", inputs: {}, outputs: { items: type }, params: PARAMS };
  return eachThread(shader, [body], [wideCode, code, helpers]);
}

const FILL_DOUBLES = {
  uniform: fillPairs(
    "vec2u",
    "array(uniform_bits(words.xy), uniform_bits(words.zw))",
    UNIFORM_BITS,
  ),
  normal: fillPairs("f64", "normals(words)", DOUBLE_NORMALS),
};

/**
 * Fills an array with random words or, if it holds floats, with numbers from 0 up to 1. Item `n` of
 * the sequence is word `n % 4` of Philox4x32-10 for the counter `n / 4`, so there is no state, and
 * filling in pieces gives the same numbers. An f64 has the top 53 bits of words `2 * n` and
 * `2 * n + 1`, of which the second is the high one. Normal numbers come from the same words, and
 * their last bits may differ from one adapter to another. Only those of f64 need `gpu.info.f64`.
 *
 * Read-backs: none.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { fillRandom, openGpu } from "@sumsift/core";
 *
 * using gpu = await openGpu();
 * using xs = gpu.zeros("u32", 2);
 * fillRandom(xs, { seed: 0, start: 1 });
 * assert.deepEqual(await xs.read(), new Uint32Array([0xe169c58d, 0xbc57ac4c]));
 * ```
 */
export function fillRandom(array: DeviceArray<Scalar | "f64">, options: RandomOptions): void {
  const items = Storage.of(array, "The array of fillRandom", [...SCALARS, "f64"]);
  const { seed, start, distribution } = check(optionsSchema, options, "random options");
  const normal = Number(distribution === "normal");
  if (normal && items.type[0] !== "f") {
    throw new InputError(
      `Normal numbers are floats. Give an array of f32 or f64, not of ${items.type}.`,
    );
  }
  const double = items.type === "f64", perCounter = double ? 2 : 4;
  const [key_low, key_high, first_low, first_high] = new Uint32Array(
    new BigUint64Array([seed, start / BigInt(perCounter)]).buffer,
  );
  const [skip, floats] = [Number(start % BigInt(perCounter)), Number(items.type === "f32")];
  const args = { items, key_low, key_high, first_low, first_high, skip, floats, normal };
  const shader = double ? FILL_DOUBLES[distribution ?? "uniform"] : FILL;
  launchThreads(items.device, shader, Math.ceil((items.length + skip) / perCounter), args);
  items.origin = undefined;
}
