// An array to the bytes of a .npy file, and bytes to a file.
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { Storage } from "../../kernels/runtime/storage.ts";
import { check, refusePromise } from "../../kernels/support/check.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { shapeOf } from "../../kernels/support/shapes.ts";
import { PLAIN_ARRAYS } from "../read/npy_file.ts";
import { openOutput } from "../write/output.ts";
import type { NpyData } from "./types.ts";

/** NumPy's arrays have at most 64 dimensions. */
const shapeSchema = z.array(z.int().min(0)).max(64).optional();

/** A header of format 1.0: ten bytes, then a Python dict that is padded to a multiple of 64. */
function headerOf(dtype: string, shape: number[]): Uint8Array {
  const order = dtype.endsWith("1") ? "|" : "<";
  const sides = shape.map((side) => `${side},`).join("");
  const dict = `{'descr': '${order}${dtype}', 'fortran_order': False, 'shape': (${sides})}`;
  const length = 64 * Math.ceil((10 + dict.length + 1) / 64) - 10;
  const lead = `\x93NUMPY${String.fromCharCode(1, 0, length % 256, length >> 8)}`;
  return Uint8Array.from(`${lead}${dict.padEnd(length - 1)}\n`, (byte) => byte.charCodeAt(0));
}

/** The header and the elements. `what` is what messages call the data. */
export async function encode(what: string, given: unknown, sides: unknown): Promise<Uint8Array[]> {
  refusePromise(given, what);
  const asked = check(shapeSchema, sides, "shape");
  const data = (given instanceof Storage ? await given.read() : given) as NpyData;
  const [dtype] = Object.entries(PLAIN_ARRAYS).find(([, Kind]) => data instanceof Kind) ?? [];
  if (!dtype) {
    throw new InputError(
      `${what} must be a typed array or a DeviceArray. ` +
        "Convert a list of numbers with, for example, Float64Array.from.",
    );
  }
  const shape = asked ?? shapeOf(given as object) ?? [data.length];
  const count = shape.reduce((product, length) => product * length, 1);
  if (count !== data.length) {
    throw new InputError(
      `${what} has ${data.length} items, but the shape [${shape.join(", ")}] has ${count}. ` +
        "Give sides whose product is its length.",
    );
  }
  return [headerOf(dtype, shape), new Uint8Array(data.buffer, data.byteOffset, data.byteLength)];
}

/** Writes a file, whole or not at all. */
export async function writeParts(path: string | URL, parts: Uint8Array[]): Promise<void> {
  if (path instanceof URL && path.protocol === "file:") path = fileURLToPath(path);
  if (typeof path !== "string" || path === "") {
    throw new InputError("The file to write comes first, as a path or a file: URL.");
  }
  using output = await openOutput(path);
  for (const part of parts) await output.write(part);
  await output.commit();
}
