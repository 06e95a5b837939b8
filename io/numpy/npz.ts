import {
  columnWidth,
  type DeviceRagged,
  Ragged,
  RaggedStorage,
} from "../../kernels/primitives/ragged.ts";
import { concat } from "../../kernels/runtime/element.ts";
import type { DeviceArray } from "../../kernels/runtime/gpu.ts";
import { refuseOptions, refusePromise } from "../../kernels/support/check.ts";
import { InputError, SumsiftError } from "../../kernels/support/errors.ts";
import { quote } from "../../kernels/support/text.ts";
import { type Input, openInput } from "../read/input.ts";
import { ForeignTypeError } from "../read/npy_file.ts";
import type { Source } from "../read/types.ts";
import { assertHeld, decodeMember } from "./decode.ts";
import { encode, writeParts } from "./encode.ts";
import type { NpyArray, NpyData } from "./types.ts";

async function unpack(input: Input): Promise<Map<string, Uint8Array>> {
  const { zipEntries } = await import("../zip.ts");
  assertHeld(input.name, input.size);
  const bytes = await input.read(0, input.size);
  try {
    const entries = [...await zipEntries(bytes)];
    assertHeld(input.name, entries.reduce((sum, [, { size }]) => sum + size, 0));
    const files = new Map<string, Uint8Array>();
    for (const [name, entry] of entries) {
      const file = new Uint8Array(entry.size);
      let at = 0;
      await entry.unpack((piece) => {
        file.set(piece, at);
        at += piece.length;
      });
      files.set(name, file);
    }
    return files;
  } catch (cause) {
    if (cause instanceof SumsiftError) throw cause;
    throw new InputError(
      `${input.name} is damaged, or is not a .npz file. Write it again with numpy.savez, or ` +
        "use readNpy for a .npy file.",
      { cause },
    );
  }
}

/**
 * Reads the arrays of a .npz file, compressed or not, each as `readNpy` would. Together they may come
 * to 2 GiB. The `data` of a text member is an array of strings, which `D` can declare. A member of
 * another type that `readNpy` refuses throws its error when it is used, so that the rest can be.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { readNpz, writeNpz } from "@sumsift/core/io";
 *
 * const path = await Deno.makeTempFile();
 * await writeNpz(path, { grid: { data: new Uint8Array(6), shape: [2, 3] } });
 * assert.deepEqual((await readNpz(path)).grid.shape, [2, 3]);
 * await Deno.remove(path);
 * ```
 */
export async function readNpz<D = NpyData>(
  source: Source,
  ...extra: []
): Promise<Record<string, NpyArray<D>>> {
  refuseOptions("readNpz", extra);
  const input = await openInput(source);
  const arrays = {};
  for (const [name, bytes] of await unpack(input)) {
    const property = await decodeMember({
      ...input,
      name: `${quote(name)} in ${input.name}`,
      size: bytes.length,
      read: (start, length) => Promise.resolve(bytes.slice(start, start + length)),
    }).then((value) => ({ value, writable: true }), (error) => {
      if (!(error instanceof ForeignTypeError)) throw error;
      return {
        get(): never {
          throw error;
        },
      };
    });
    const key = name.replace(/\.npy$/, "");
    Object.defineProperty(arrays, key, { ...property, enumerable: true, configurable: true });
  }
  return arrays;
}

function isPlain(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null &&
    [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

function namedArrays(arrays: unknown): [string, unknown][] {
  refusePromise(arrays, "The data to write");
  if (arrays instanceof Ragged || arrays instanceof RaggedStorage) {
    if (!Object.hasOwn(arrays.columns, "offsets")) {
      const columns = Object.entries<{ length: number }>(arrays.columns).map(([name, data]) => {
        const width = columnWidth(arrays, name);
        return [name, { data, shape: width > 1 ? [data.length / width, width] : [data.length] }];
      });
      return [["offsets", arrays.offsets], ...columns as [string, unknown][]];
    }
    throw new InputError(
      'A column named "offsets" would hide the offsets of the rows. Write an object of the ' +
        "arrays, with other names.",
    );
  }
  if (isPlain(arrays)) return Object.entries(arrays);
  throw new InputError("writeNpz takes an object of arrays, such as { x, y }, or ragged rows.");
}

/**
 * Writes named arrays as an uncompressed .npz file of up to 2 GiB, whole or not at all. Ragged rows
 * become the array `offsets` and an array for each column, with a row for each vector. Each device
 * array costs one read-back.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { Ragged } from "@sumsift/core";
 * import { readNpz, writeNpz } from "@sumsift/core/io";
 *
 * const path = await Deno.makeTempFile();
 * await writeNpz(path, Ragged.from([[1, 2], [], [3]], "i32"));
 * const { offsets, value } = await readNpz(path);
 * assert.deepEqual([...offsets.data], [0, 2, 2, 3]);
 * assert.deepEqual([...value.data], [1, 2, 3]);
 * await Deno.remove(path);
 * ```
 */
export async function writeNpz(
  path: string | URL,
  arrays:
    | Readonly<Record<string, NpyData | DeviceArray | NpyArray<NpyData | DeviceArray>>>
    | Ragged
    | DeviceRagged,
  ...extra: []
): Promise<void> {
  refuseOptions("writeNpz", extra);
  const named = namedArrays(arrays);
  const encoded = await Promise.all(named.map(([name, array]) => {
    const { data, shape, ...rest } = isPlain(array) ? array : { data: array, shape: undefined };
    return Promise.try(() => {
      refuseOptions(`The array ${quote(name)}`, [rest]);
      return encode(`The array ${quote(name)}`, data, shape);
    });
  }));
  assertHeld("The data to write", encoded.flat().reduce((sum, { length }) => sum + length, 0));
  const files = new Map(named.map(([name], k) => [`${name}.npy`, concat("u8", encoded[k])]));
  const { zipped } = await import("../zip.ts");
  await writeParts(path, await zipped(files));
}
