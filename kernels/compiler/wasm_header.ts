// Where the inputs, tables and local arrays of a WebAssembly module's functions lie in its memory.
import { bitsOf, type Element } from "./request.ts";
import type { Memory } from "./tree.ts";

/** Doubles a table of sums, of `size` bytes, by adding a term to each. */
const EXTEND = `(func $extend (param $at i32) (param $size i32) (param $term v128) (local $end i32)
  (local.set $end (i32.add (local.get $at) (local.get $size)))
  (loop (v128.store (i32.add (local.get $at) (local.get $size)) (i32x4.add (v128.load (local.get $at)) (local.get $term)))
    (br_if 0 (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $end)))))`;

/** The start of the memory `$own`, which the functions of one module share. */
export class Header {
  /** The inputs in the slots, in order. An array's address is the input `<name>_address`. */
  readonly slots: { name: string; element: Element }[] = [];
  /** What the module must declare: a function of its own, and the data segments of the tables. */
  readonly declarations: string[] = [EXTEND];
  /** How many programs have been written, each with names of its own. */
  functions = 0;
  readonly #addresses = new Map<Memory, number>();

  /** `bytes` is where the next table or local array starts. The slots must end before the first. */
  constructor(public bytes: number) {}

  slotOf(name: string, element: Element): number {
    const at = this.slots.findIndex((slot) => slot.name === name);
    return 8 * (at < 0 ? this.slots.push({ name, element }) - 1 : at);
  }

  /** The address of so many bytes of its own. */
  reserve(bytes: number): number {
    return (this.bytes += bytes + 32 & ~15) - (bytes + 32 & ~15);
  }

  /** The address of a table, or of a local array, which has an item for each lane at each index. */
  addressOf(memory: Memory): number {
    if (this.#addresses.has(memory)) return this.#addresses.get(memory)!;
    const { element, lengths: [{ value: length }], contents } = memory;
    const address = this.reserve((length! + 1) * bitsOf(element) / 8 * (contents ? 1 : 4));
    if (contents) {
      const { buffer } =
        new (element === "u32" ? Uint32Array : element === "f32" ? Float32Array : Float64Array)(
          contents,
        );
      this.declarations.push(
        `(data (i32.const ${address}) "${new Uint8Array(buffer).toHex().replace(/../g, "\\$&")}")`,
      );
    }
    return this.#addresses.set(memory, address), address;
  }
}
