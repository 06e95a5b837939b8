// The typed tree that both back ends take. It has only 32-bit words, one type of float and booleans.
// Every node is computed once, where it stands among the statements; what changes is in variables.
import type { Element, RecordShape } from "./request.ts";

export type Type = "bool" | "word" | "float";

/** Each operation, with the type of its result. Words wrap, and are unsigned unless the name says so. */
export const OPERATIONS = {
  add: "word",
  subtract: "word",
  multiply: "word",
  multiplyHigh: "word",
  divide: "word",
  /** The two words of the quotient of two 64-bit numbers, each given as its low and its high word. */
  quotientLow: "word",
  quotientHigh: "word",
  and: "word",
  or: "word",
  xor: "word",
  /** Shifts take their amount modulo 32. */
  shiftLeft: "word",
  shiftRight: "word",
  shiftRightSigned: "word",
  leadingZeros: "word",
  equal: "bool",
  less: "bool",
  lessSigned: "bool",
  /** Whether a word has the bit of a constant number set. */
  hasBit: "bool",
  not: "bool",
  both: "bool",
  either: "bool",
  floatAdd: "float",
  floatSubtract: "float",
  floatMultiply: "float",
  floatDivide: "float",
  min: "float",
  max: "float",
  negate: "float",
  abs: "float",
  sqrt: "float",
  floor: "float",
  trunc: "float",
  fround: "float",
  floatEqual: "bool",
  floatLess: "bool",
  floatAtMost: "bool",
  fromWord: "float",
  fromSigned: "float",
  /** Takes a whole float from 0 to 2^32 - 1. */
  toWord: "word",
  /** The bits of a float that is rounded to 32 bits, and the float that has some bits. */
  toBits: "word",
  fromBits: "float",
} as const satisfies Record<string, Type>;

export type Operation = keyof typeof OPERATIONS;

export interface Variable {
  id: number;
  type: Type;
  /** Whether it only carries a value into each iteration of a loop. */
  carried?: boolean;
}

/** An array in memory, with one index for each of its dimensions. */
export interface Memory {
  name: string;
  /** A `table` is constant and a `local` array belongs to one thread. The others are arguments. */
  space: "input" | "output" | "table" | "local";
  element: Element;
  /** The length of each dimension, as a word. Only the first may be other than a constant. */
  lengths: Node[];
  atomic?: boolean;
  /** Whether WGSL has just one of its items, as a variable, and so takes no first index. */
  lone?: boolean;
  contents?: number[];
}

export interface Node {
  kind: "node";
  id: number;
  type: Type;
  /**
   * `select` takes a test and two values. `lookUp`, which only sums.ts makes, takes a word and then the
   * term that each of its bits adds.
   * `load` takes indices; `atomic` takes operands after those.
   */
  op: Operation | "select" | "lookUp" | "constant" | "input" | "read" | "load" | "atomic";
  args: Node[];
  /** Of a constant: its value. Of an input or a load of a 64-bit integer: which of its two words. */
  value?: number;
  /** Of an input, or of an atomic operation. */
  name?: string;
  /** The type of an input. */
  element?: Element;
  variable?: Variable;
  memory?: Memory;
}

export type Statement =
  | Node
  | { kind: "assign"; variable: Variable; args: [Node] }
  /** Its arguments are the indices and then the value, which is two words if it has 64 bits. */
  | { kind: "store"; memory: Memory; args: Node[] }
  /** Sets a local array to zeros. */
  | { kind: "clear"; memory: Memory; args: [] }
  /** Reports a fault if its first argument is true. The other two are words for the message. */
  | { kind: "check"; site: number; args: [Node, Node, Node] }
  /** The arguments of `emit` are the numbers of a record. */
  | { kind: "emit"; args: Node[] }
  | { kind: "barrier"; statement: string; args: [] }
  /** Leaves the block with that label. Only this ends a loop. */
  | { kind: "exit"; label: number; args: [] }
  | { kind: "if"; args: [Node]; bodies: [Statement[], Statement[]] }
  /** A block with no label is only a place to add statements to later. */
  | { kind: "block"; label?: number; args: []; bodies: [Statement[]] }
  | { kind: "loop"; args: []; bodies: [Statement[]] };

/** A place where a program can fail. In `reason`, `{value}` stands for the check's first word. */
export interface Site {
  reason: string;
  statement: string;
}

export interface Program {
  /** Whether its floats have 64 bits. */
  double: boolean;
  body: Statement[];
  results: Node[];
  /** The type of its result, unless that is a truth; or of what it emits. */
  record?: RecordShape;
  sites: Site[];
}

/** Every statement of a list, and those within it. */
export function* statementsIn(body: Statement[]): Generator<Statement> {
  for (const statement of body) {
    yield statement;
    if ("bodies" in statement) { for (const inner of statement.bodies) yield* statementsIn(inner); }
  }
}

/** A program's body without the nodes and the variables that nothing depends on. */
export function withoutDeadCode(body: Statement[], results: Node[]): Statement[] {
  const live = new Set<Node | Variable>(results);
  const sweep = (statements: Statement[]): Statement[] =>
    statements.toReversed().flatMap((statement): Statement[] => {
      if ("bodies" in statement) {
        const bodies = statement.bodies.map(sweep);
        if (statement.kind === "block" && !statement.label) return bodies[0].reverse();
        if (statement.kind === "if" && bodies.every(({ length }) => length === 0)) return [];
        statement = { ...statement, bodies } as Statement;
      } else if (statement.kind === "node") {
        if (!live.has(statement) && statement.op !== "atomic") return [];
        if (statement.variable) live.add(statement.variable);
      } else if (statement.kind === "assign" && !live.has(statement.variable)) return [];
      for (const node of statement.args) live.add(node);
      if ("memory" in statement && statement.memory) live.add(statement.memory.lengths[0]);
      return [statement];
    }).reverse();
  // A variable that is read at the top of a loop is assigned below that, so it takes another sweep.
  for (;;) {
    const before = live.size, swept = sweep(body);
    if (live.size === before) return swept;
  }
}
