// What the compiler is asked: a function, what its one argument holds, and what it must return.

export type Element = "u32" | "i32" | "f32" | "u64" | "i64" | "f64" | "u8" | "i8" | "u16" | "i16";

/** The least and the greatest of some integers. */
export type Range = readonly [min: bigint, max: bigint];

/** One number, or with a `length` an array of them. A vector also has `x`, `y`, `z` and `w`. */
export interface Field {
  element: Element;
  length?: number;
  vector?: boolean;
}

/** A record: one field, which errors call by its `name`, or several by name. */
export type RecordShape = { lone: Field; name?: string } | { fields: Record<string, Field> };

/** An array in memory. If the first of its `lengths` is absent, that is the input `<name>_length`. */
export interface ArrayBinding {
  kind: "array";
  name: string;
  element: Element;
  lengths: (number | undefined)[];
  range?: Range;
  vector?: boolean;
  written?: boolean;
  atomic?: boolean;
  /** Whether WGSL has just one of its items, as a variable, and so takes no first index. */
  lone?: boolean;
  /** The input that picks the one item that the function sees in place of the array. */
  at?: string;
  /**
   * Of an array that is held in part: the input that is the thread's index in the whole array, and
   * the input that is that item's place in the part. Without a `halo`, no other item may be read.
   */
  own?: { thread: string; index: string; halo?: Halo };
}

/** The items on both sides of a thread's own that it may read too. */
export interface Halo {
  /** The greatest distance from the thread's own item. */
  reach: number;
  /** The input that an index within reach is less than, unless it is past the whole array. */
  end: string;
  /** Whether `end` is always the length of the whole array, which the function may then see. */
  isLength: boolean;
}

/** One member of a function's argument. A `name` is what a back end knows it by. */
export type Binding =
  /** A number, which may be known to be less than the lengths of some arrays. */
  | { kind: "number"; name: string; element: Element; range?: Range; indexes?: string[] }
  | ArrayBinding
  /** An object of some members, or a list of them. */
  | { kind: "object"; members: Record<string, Binding> | Binding[]; vector?: boolean }
  | { kind: "emit"; record: RecordShape }
  | { kind: "barrier" | "atomics" };

/** A function as it was declared. */
export interface Source {
  /** What errors call it, such as "triples", and its key in the declaration. */
  owner: string;
  part: string;
  code: (argument: never) => unknown;
  /** The functions and constants that it names. */
  helpers: Record<string, unknown>;
  /** Where it was declared, if that is in a module. */
  place?: { url: string; line: number };
}

export interface Request {
  source: Source;
  members: Record<string, Binding>;
  /** What its result is taken as. Without this, the result is ignored. */
  result?: "truth" | "score" | RecordShape;
  /** The input whose value a fault reports beside the thread, such as a rule's variant. */
  reports?: string;
  /** The inputs that differ among the lanes of a workgroup, if it can have a barrier. */
  ownToLane?: string[];
}

export function fieldsIn(record: RecordShape): Field[] {
  return "lone" in record ? [record.lone] : Object.values(record.fields);
}

export function bitsOf(element: Element): number {
  return Number(element.slice(1));
}

/** The values that an integer type holds. */
export function rangeOf(element: Element): Range {
  const size = 1n << BigInt(bitsOf(element));
  return element[0] === "u" ? [0n, size - 1n] : [-size / 2n, size / 2n - 1n];
}
