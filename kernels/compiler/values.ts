// What the compiler knows of each JavaScript value while it follows a function.
import type { Element } from "./request.ts";
import type { Memory, Node } from "./tree.ts";

export interface Constant {
  kind: "constant";
  value: number | bigint | boolean | string | undefined | null;
}

/** A whole number or a bigint, in as many words as its range needs: lowest first, in two's complement. */
export interface Integer {
  kind: "integer";
  words: Node[];
  min: bigint;
  max: bigint;
  /** What facts about it are filed under. */
  key: string;
  big?: boolean;
}

export interface Bool {
  kind: "bool";
  node: Node;
  /** Notes what follows for the ranges of integers where it is true, or false. */
  assume?(truth: boolean): void;
}

/** What is known exactly of a float that comes from integers, such as a quotient or a root. */
export interface Exact {
  /** False where the value is NaN or infinite, or is not known. The rest then mean nothing. */
  defined: Node;
  floor: Integer;
  isWhole: Node;
  /** Whether its fraction is a half or more, if that is known. */
  roundsUp?: Node;
}

export interface Float {
  kind: "float";
  node: Node;
  /** Whether it has no fraction, like the result of `Math.floor`. */
  whole?: boolean;
  /** Whether it comes from integers and constants alone. It must then not pass for an exact integer. */
  fromIntegers?: boolean;
  exact?(): Exact;
  /** Whether `exact` may be undefined for a finite value too, which the float must then stand for. */
  partial?: boolean;
  /** Of a quotient: the two integers. */
  ratio?: [Integer, Integer];
}

/** A value whose type depends on the path that led to it. Only its truth can be used. */
export interface Mixed {
  kind: "mixed";
  truth: Node;
}

/** A variable, or the members of an array or an object. Its values are in the state of a path. */
export interface Cell {
  /** Where it is declared or made in the source, with the calls that led there. */
  site: string;
  /** The values of a cell that never changes. */
  fixed?: Value[];
}

interface Container {
  /** Why it cannot be changed, if it cannot. */
  locked?: string;
  /** Whether a variable or a member refers to it. */
  named?: boolean;
  /** Whether it also has `x`, `y`, `z` and `w`. */
  vector?: boolean;
  /** The type of its items, if it is a typed array. */
  element?: Element;
}

/** An array, or with `keys` an object, whose members are known one by one. */
export interface Group extends Container {
  kind: "group";
  cell: Cell;
  keys?: string[];
}

/** An array in memory, or one item of it that is an array itself. */
export interface View extends Container {
  kind: "view";
  length: Integer;
  /** What errors call it. */
  name: string;
  /** The id that was next when it was made. */
  born: number;
  /** Of an argument: its memory. */
  memory?: Memory;
  /** Whether some items have never been set. */
  holes?: boolean;
  get(index: Node): Value;
  set(index: Node, value: Value): void;
  /** Of an array of atomics: changes an item in one step, and gives its value before. */
  atomic?(operator: string, key: Value, operands: Value[]): Value;
}

/** An array that has no length, and that says itself which keys it takes. */
export interface Lookup {
  kind: "lookup";
  item(key: Value): Value;
}

/** The array or object at an index that is known only at run time. */
export interface Choice {
  kind: "choice";
  index: Integer;
  options: Value[];
}

export interface Callable {
  kind: "function";
  born: number;
  call(args: Value[]): Value;
  /** Its properties, such as those of `Number`. */
  members?: Record<string, Value>;
}

export type Value =
  | Constant
  | Integer
  | Bool
  | Float
  | Mixed
  | Group
  | View
  | Choice
  | Lookup
  | Callable;

export function constant(value: Constant["value"]): Constant {
  return { kind: "constant", value };
}

export const UNDEFINED: Constant = constant(undefined);

export function callable(call: Callable["call"], members?: Record<string, Value>): Callable {
  return { kind: "function", born: 0, call, members };
}

/** An object or, without keys, an array that cannot be changed. */
export function fixedGroup(members: Value[] | Record<string, Value>, locked: string): Group {
  const keys = Array.isArray(members) ? undefined : Object.keys(members);
  return { kind: "group", cell: { site: "", fixed: Object.values(members) }, keys, locked };
}

/** What an error calls a value. */
export function describe(value: Value): string {
  switch (value.kind) {
    case "constant":
      return value.value == null ? String(value.value) : `a ${typeof value.value}`;
    case "integer":
      return value.big ? "a bigint" : "a number";
    case "float":
      return "a number";
    case "bool":
      return "a boolean";
    case "mixed":
      return "a value whose type or shape depends on the path taken, or that may have no value yet";
    case "function":
      return "a function";
    case "choice":
      return describe(value.options[0]);
    default:
      return "keys" in value && value.keys ? "an object" : "an array";
  }
}
