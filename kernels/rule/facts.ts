// What is known of a job's integers. A function that is compiled for narrow ones needs fewer words and
// fewer checks: a sum of 30 values below 2^20 fits one word, where a sum of any 30 takes two.
import { type Binding, type Range, rangeOf } from "../compiler/request.ts";
import { least, most } from "../support/bigints.ts";
import { mapValues } from "../primitives/columns.ts";
import { reduce } from "../primitives/reduce.ts";
import { Storage } from "../runtime/storage.ts";

/** Ranges are rounded up to these numbers of bits, so that like jobs share their compiled code. */
const BITS = [1n, 4n, 8n, 12n, 16n, 20n, 24n, 26n, 31n, 32n];

export interface Facts {
  /** The range of each array, parameter and index that has one, by its name in the compiled code. */
  ranges: Record<string, Range>;
  /** The arrays that have an item for every `i`, and for every `j`. */
  covering: { i: string[]; j: string[] };
}

export const NO_FACTS: Facts = { ranges: {}, covering: { i: [], j: [] } };

/** The least range of some bits that holds a range, and an `earlier` one. */
export function rounded([min, max]: Range, earlier: Range = [0n, 0n]): Range {
  const [low, high] = [least(min, earlier[0]), most(max, earlier[1])];
  const size = 1n << BITS.find((bits) => most(high, ~low) >> bits === 0n)!;
  return [low < 0n ? -size : 0n, size - 1n];
}

/** A range that holds the items of an array, if they are integers of 32 bits. */
export async function extremesOf(value: unknown): Promise<Range | undefined> {
  if (value instanceof Storage && value.length > 0 && ["u32", "i32"].includes(value.type)) {
    const [min, max] = await Promise.all([reduce(value, "min"), reduce(value, "max")]);
    return [BigInt(min), BigInt(max)];
  }
  if (!(value instanceof Int32Array || value instanceof Uint32Array)) return undefined;
  // Only their bits matter, and those of all the items together are found several times as fast.
  const words = new Int32Array(value.buffer, value.byteOffset, value.length);
  let any = 0, size = 0;
  for (let k = 0; k < words.length; k++) any |= words[k], size |= words[k] ^ words[k] >> 31;
  return value instanceof Uint32Array
    ? [0n, BigInt(any >>> 0)]
    : [any < 0 ? ~BigInt(size) : 0n, BigInt(size)];
}

/** A binding with what is known of it and of its members. */
export function knowing(binding: Binding, facts: Facts): Binding {
  if (binding.kind === "object") {
    const { members } = binding, known = (member: Binding): Binding => knowing(member, facts);
    return {
      ...binding,
      members: Array.isArray(members) ? members.map(known) : mapValues(members, known),
    };
  }
  if (binding.kind !== "array" && binding.kind !== "number") return binding;
  const { name, element } = binding,
    fact = facts.ranges[name],
    indexes = facts.covering[name as "i"];
  if (!fact) return indexes ? { ...binding, indexes } as Binding : binding;
  const [min, max] = rangeOf(element);
  return {
    ...binding,
    ...indexes && { indexes },
    range: [most(min, fact[0]), least(max, fact[1])],
  };
}
