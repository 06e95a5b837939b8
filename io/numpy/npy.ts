import { z } from "zod";
import type { DeviceArray } from "../../kernels/runtime/gpu.ts";
import { check, refuseOptions } from "../../kernels/support/check.ts";
import { openInput } from "../read/input.ts";
import type { Source } from "../read/types.ts";
import { decode } from "./decode.ts";
import { encode, writeParts } from "./encode.ts";
import { CODES, type NpyArray, type NpyData, type NpyType } from "./types.ts";

const optionsSchema = z.strictObject({ type: z.enum(Object.keys(CODES) as NpyType[]).optional() });

/**
 * Reads a .npy file of up to 2 GiB, in C order and in the file's own type. With `type`, a file of any
 * other type is refused, and TypeScript knows the array.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { readNpy, writeNpy } from "@sumsift/core/io";
 *
 * const path = await Deno.makeTempFile();
 * await writeNpy(path, new Float64Array([1, 2, 3, 4, 5, 6]), [2, 3]);
 * const { data, shape } = await readNpy(path, { type: "f64" });
 * assert.equal(data[1 * shape[1] + 2], 6);
 * await Deno.remove(path);
 * ```
 */
export async function readNpy<T extends NpyType = NpyType>(
  source: Source,
  options: { type?: T } = {},
): Promise<NpyArray<NpyData<T>>> {
  const { type } = check(optionsSchema, options, "options for readNpy");
  return await decode(await openInput(source), type) as NpyArray<NpyData<T>>;
}

/**
 * Writes a .npy file, whole or not at all. `data` is in C order. Without `shape`, a column of vectors
 * has a row for each, an array from a NumPy file keeps its shape, and any other has one dimension.
 * A device array costs one read-back.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { readNpy, writeNpy } from "@sumsift/core/io";
 *
 * const path = await Deno.makeTempFile();
 * await writeNpy(path, new Int16Array([7, -7]));
 * assert.deepEqual(await readNpy(path), { data: new Int16Array([7, -7]), shape: [2] });
 * await Deno.remove(path);
 * ```
 */
export async function writeNpy(
  path: string | URL,
  data: NpyData | DeviceArray,
  shape?: readonly number[],
  ...extra: []
): Promise<void> {
  refuseOptions("writeNpy", extra);
  await writeParts(path, await encode("The data to write", data, shape));
}
