// The bytes of a .npy file, to an array in C order.
import { formatBytes } from "../../kernels/support/bytes.ts";
import { InputError, LimitError } from "../../kernels/support/errors.ts";
import { withShape } from "../../kernels/support/shapes.ts";
import type { Input } from "../read/input.ts";
import { MAX_HELD_BYTES } from "../read/limits.ts";
import { type NpyFile, openPlainNpy } from "../read/npy_file.ts";
import { MOVES, type Pace } from "../read/pace.ts";
import { CODES, type NpyArray, type NpyData, type NpyType } from "./types.ts";

export function assertHeld(name: string, bytes: number): void {
  if (bytes <= MAX_HELD_BYTES) return;
  throw new LimitError(
    `${name} comes to ${formatBytes(bytes)}, past the ${formatBytes(MAX_HELD_BYTES)} that can be ` +
      "held at once. Split it into several files.",
  );
}

/** Reorders elements from Fortran order. They move as integers, which keeps the bits of a NaN. */
async function inCOrder(data: NpyData, shape: number[], pace: Pace): Promise<NpyData> {
  const ordered = data.slice();
  const Bits = [Uint8Array, Uint16Array, Uint32Array][Math.min(data.BYTES_PER_ELEMENT >> 1, 2)];
  const [source, target] = [data, ordered].map(({ buffer }) => new Bits(buffer as ArrayBuffer));
  // The two halves of a 64-bit element are one more dimension, the last, with a stride of 1.
  const parts = data.BYTES_PER_ELEMENT / Bits.BYTES_PER_ELEMENT;
  const sides = [...shape, parts];
  const strides = [...shape.map((_, d) => shape.slice(0, d).reduce((a, b) => a * b, parts)), 1];
  const index = sides.map(() => 0);
  let from = 0;
  await pace.ranges(target.length, (first, end) => {
    for (let to = first; to < end; to++) {
      target[to] = source[from];
      for (let d = sides.length - 1; d >= 0; d--) {
        from += strides[d];
        if (++index[d] < sides[d]) break;
        from -= sides[d] * strides[d];
        index[d] = 0;
      }
    }
  }, 1 / MOVES);
  return ordered;
}

async function wholeArray(file: NpyFile<NpyData>): Promise<NpyArray> {
  const { input, type, shape, fortran, count, elements } = file;
  assertHeld(input.name, count * Number(type[1]));
  const stored = await elements(0, count);
  const data = fortran ? await inCOrder(stored, shape, input.pace) : stored;
  return { data: shape.length > 1 ? withShape(data, [...shape]) : data, shape };
}

/** Reads a whole array, which must be of the type `wanted` if that is given. */
export async function decode(input: Input, wanted?: NpyType): Promise<NpyArray> {
  const file = await openPlainNpy(input);
  if (wanted && CODES[wanted] !== file.type) {
    const [found] = Object.entries(CODES).find(([, code]) => code === file.type)!;
    throw new InputError(
      `${input.name} holds ${found}, not ${wanted}. Read it as ${found}, and convert that.`,
    );
  }
  return await wholeArray(file);
}

/** Reads a member of an archive, which may also be text. NumPy pads each string with zeros. */
export async function decodeMember(input: Input): Promise<NpyArray<NpyData | string[]>> {
  const file = await openPlainNpy(input, true), { characters, shape, fortran, count } = file;
  if (characters === undefined) return await wholeArray(file);
  const codes = await file.elements(0, count) as Uint8Array | Uint32Array;
  const places = new Uint32Array(count / characters).map((_, k) => k * characters);
  const starts = fortran ? await inCOrder(places, shape, input.pace) as Uint32Array : places;
  const data = Array.from(starts, (start) => {
    const padded = codes.subarray(start, start + characters);
    const own = padded.subarray(0, padded.findLastIndex(Boolean) + 1);
    return own instanceof Uint8Array
      ? new TextDecoder().decode(own)
      : Array.from(own, (code) => String.fromCodePoint(code <= 0x10ffff ? code : 0xfffd)).join("");
  });
  return { data, shape };
}
