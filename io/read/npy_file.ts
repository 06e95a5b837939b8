import { InputError } from "../../kernels/support/errors.ts";
import { quote } from "../../kernels/support/text.ts";
import type { Allocate } from "../file.ts";
import type { Input } from "./input.ts";
import { checkBytes } from "./limits.ts";
import { MOVES } from "./pace.ts";

const ARRAYS = {
  i1: Int8Array,
  u1: Uint8Array,
  i2: Int16Array,
  u2: Uint16Array,
  i4: Int32Array,
  u4: Uint32Array,
  i8: BigInt64Array,
  u8: BigUint64Array,
  f4: Float32Array,
  f8: Float64Array,
};

/** With the types that a query does not take. */
export const PLAIN_ARRAYS = { ...ARRAYS, f2: Float16Array, b1: Uint8Array };

/** The elements of a .npy file, in the typed array of their type. */
export type Elements = InstanceType<typeof ARRAYS[keyof typeof ARRAYS]>;

/** A NumPy array whose elements are read when they are asked for. */
export interface NpyFile<E = Elements> {
  input: Input;
  /** NumPy's code for the type, such as `f8`. */
  type: string;
  shape: number[];
  /** Whether the first index, and not the last, changes fastest in the file. */
  fortran: boolean;
  count: number;
  /** If the array is of text: the length of each string. The elements are then the characters' codes. */
  characters?: number;
  /** The elements from `first` up to `end`, in the file's order. */
  elements(first: number, end: number, allocate?: Allocate): Promise<E>;
}

/** Opens a .npy file for a query. */
export async function openNpy(input: Input): Promise<NpyFile> {
  const file = await openPlainNpy(input);
  if (Object.hasOwn(ARRAYS, file.type)) return file as NpyFile;
  throw new InputError(
    `${input.name} holds the type ${quote(file.type)}, not integers or 32- or 64-bit floats. ` +
      "Convert it with astype.",
  );
}

/** A sound file holds a type that has no typed array. */
export class ForeignTypeError extends InputError {
  override name = "InputError";
}

function foreignType(name: string, type: string | undefined): InputError {
  const fault = type === undefined
    ? "records (a structured type). Save each field as an array of its own"
    : type.startsWith("c")
    ? `the type ${
      quote(type)
    }, which is complex. Save .real and .imag apart, or convert it with astype`
    : `the type ${quote(type)}, not integers or floats of up to 64 bits. Convert it with astype`;
  return new ForeignTypeError(`${name} holds ${fault}.`);
}

/** Reads the header of a .npy file, and checks that all its elements are there. */
export async function openPlainNpy(
  input: Input,
  allowText: boolean = false,
): Promise<NpyFile<Elements | Float16Array>> {
  const damaged = (how: string) =>
    new InputError(`${input.name} ${how}. Write it again with numpy.save.`);
  const opening = await input.read(0, 12);
  const magic = opening.subarray(0, 6).toHex();
  if (magic.startsWith("504b")) {
    throw new InputError(`${input.name} is a zip archive. If it is a .npz file, use readNpz.`);
  }
  if (magic !== "934e554d5059") throw damaged("is not a .npy file");
  const lead = new DataView(opening.buffer);
  if (lead.byteLength < 12) throw damaged("is cut short in its header");
  const start = lead.getUint8(6) < 2 ? 10 + lead.getUint16(8, true) : 12 + lead.getUint32(8, true);
  if (start > Math.min(input.size, 2 ** 20)) throw damaged("has a damaged header");

  // The header is a Python dict: {'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }
  const text = new TextDecoder("latin1").decode(await input.read(0, start));
  const described = /'descr'\s*:\s*'([<>|=])([^']+)'/.exec(text);
  const [, order, code] = described ?? [];
  const [, letter, length] = allowText && /^([SU])([1-9]\d*)$/.exec(code) || [];
  const type = letter ? letter === "S" ? "u1" : "u4" : code;
  const characters = letter ? Number(length) : undefined;
  if (!described && !/'descr'\s*:\s*\[/.test(text)) throw damaged("has a damaged header");
  if (!described || !Object.hasOwn(PLAIN_ARRAYS, type)) throw foreignType(input.name, type);
  const memoryOrder = /'fortran_order'\s*:\s*(True|False)/.exec(text);
  const sides = /'shape'\s*:\s*\(([\d\s,]*)\)/.exec(text);
  if (!memoryOrder || !sides) throw damaged("has a damaged header");
  const shape = sides[1].match(/\d+/g)?.map(Number) ?? [];
  const Kind = PLAIN_ARRAYS[type as keyof typeof PLAIN_ARRAYS];
  const width = Kind.BYTES_PER_ELEMENT;
  const count = shape.reduce((product, length) => product * length, characters ?? 1);
  if (!shape.every(Number.isSafeInteger)) throw damaged("has a damaged header");
  if (input.size !== start + count * width) {
    throw damaged(
      `has ${input.size - start} bytes of data where its shape needs ${count * width}`,
    );
  }
  return {
    input,
    type,
    shape,
    fortran: memoryOrder[1] === "True",
    count,
    characters,
    async elements(first, end, allocate) {
      checkBytes(input.name, (end - first) * width, "npy");
      const bytes = await input.read(start + first * width, (end - first) * width, allocate);
      const elements = new Kind(bytes.buffer, 0, end - first);
      if (order !== ">") return elements;
      // Reversing all the bytes turns each element round, but also their order.
      await input.pace.ranges(elements.length, (from, to) => {
        bytes.subarray(from * width, to * width).reverse();
        elements.subarray(from, to).reverse();
      }, 1 / MOVES);
      return elements;
    },
  };
}
