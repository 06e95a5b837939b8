// Makes the statements of a tree. It folds constants, and reuses a node that is still in scope.
import type { Element } from "./request.ts";
import {
  type Memory,
  type Node,
  type Operation,
  OPERATIONS,
  type Site,
  type Statement,
  type Type,
  type Variable,
} from "./tree.ts";

/** Is thrown for code that cannot be compiled. Its message gives the reason and the remedy. */
export class Refusal extends Error {
  /** The author's statement that it is about. */
  statement = "";
}

/** The most nodes to make for one function, discarded ones included. */
const MAX_NODES = 2 ** 21;

/** A list of statements that is being made, or has been. */
export interface Block {
  body: Statement[];
  /** Whether its nodes are in scope; or the block that its statements were moved into. */
  open: boolean | Block;
}

const wide = (low: number, high: number): bigint => BigInt(high) << 32n | BigInt(low);
const quotient = (a: number, b: number, c: number, d: number): bigint =>
  wide(a, b) / (wide(c, d) || 1n);

/** The operations on constants. Booleans are 0 and 1. */
const FOLDS: Record<Operation, (...args: number[]) => number | boolean> = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: Math.imul,
  multiplyHigh: (a, b) => Number(BigInt(a) * BigInt(b) >> 32n),
  divide: (a, b) => a / b,
  quotientLow: (a, b, c, d) => Number(quotient(a, b, c, d) & 0xffffffffn),
  quotientHigh: (a, b, c, d) => Number(quotient(a, b, c, d) >> 32n),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  shiftLeft: (a, b) => a << b,
  shiftRight: (a, b) => a >>> b,
  shiftRightSigned: (a, b) => a >> b,
  leadingZeros: Math.clz32,
  equal: (a, b) => a === b,
  less: (a, b) => a < b,
  lessSigned: (a, b) => (a | 0) < (b | 0),
  hasBit: (a, b) => a >>> b & 1,
  not: (a) => !a,
  both: (a, b) => a & b,
  either: (a, b) => a | b,
  floatAdd: (a, b) => a + b,
  floatSubtract: (a, b) => a - b,
  floatMultiply: (a, b) => a * b,
  floatDivide: (a, b) => a / b,
  min: Math.min,
  max: Math.max,
  negate: (a) => -a,
  abs: Math.abs,
  sqrt: Math.sqrt,
  floor: Math.floor,
  trunc: Math.trunc,
  fround: Math.fround,
  floatEqual: (a, b) => a === b,
  floatLess: (a, b) => a < b,
  floatAtMost: (a, b) => a <= b,
  fromWord: (a) => a,
  fromSigned: (a) => a | 0,
  toWord: (a) => a,
  toBits: (a) => new Uint32Array(Float32Array.of(a).buffer)[0],
  fromBits: (a) => new Float32Array(Uint32Array.of(a).buffer)[0],
};

const COMMUTATIVE = [
  "add",
  "multiply",
  "multiplyHigh",
  "and",
  "or",
  "xor",
  "equal",
  "both",
  "either",
];

/** The value of a node that is a constant. */
export function constantOf(node: Node): number | undefined {
  return node.op === "constant" ? node.value : undefined;
}

export class Builder {
  block: Block = { body: [], open: true };
  /** How many nodes, variables and labels have been made. Each has the next number as its id. */
  count = 0;
  readonly sites: Site[] = [];
  /** The author's statement that is being compiled. */
  statement = "";
  /** The word that a fault reports beside its own value. */
  reported?: Node;
  readonly #leaves = new Map<string, Node>();
  #known = new Map<string, [Node, Block]>();

  constructor(readonly double: boolean) {}

  nextId(): number {
    if (this.count < MAX_NODES) return ++this.count;
    throw new Refusal("It is too large to compile. Use fewer nested loops, or smaller arrays.");
  }

  /** A constant or an input. It is in scope everywhere, and is no statement. */
  #leaf(key: string, node: Omit<Node, "kind" | "id" | "args">): Node {
    if (!this.#leaves.has(key)) {
      this.#leaves.set(key, { kind: "node", id: -this.nextId(), args: [], ...node });
    }
    return this.#leaves.get(key)!;
  }

  constant(type: Type, given: number | boolean): Node {
    const number = Number(given);
    const value = type !== "float" ? number >>> 0 : this.double ? number : Math.fround(number);
    return this.#leaf(`${type} ${Object.is(value, -0) ? "-0" : value}`, {
      type,
      op: "constant",
      value,
    });
  }

  word(value: number): Node {
    return this.constant("word", value);
  }

  input(name: string, element: Element, value: number = 0): Node {
    const type = element[0] === "f" ? "float" : "word";
    return this.#leaf(`${name} ${value}`, { type, op: "input", name, element, value });
  }

  push(statement: Statement): void {
    this.block.body.push(statement);
  }

  /** A new node. With a `key`, it is one whose value never changes, so an earlier one may serve. */
  node(fields: Omit<Node, "kind" | "id">, key?: string): Node {
    let [node, block]: [Node?, (Block | boolean)?] = this.#known.get(key!) ?? [];
    while (typeof block === "object") block = block.open;
    if (block) return node!;
    this.push(node = { kind: "node", id: this.nextId(), ...fields });
    if (key) this.#known.set(key, [node, this.block]);
    return node;
  }

  op(op: Operation, ...args: Node[]): Node {
    const type = OPERATIONS[op];
    if (args.every((arg) => arg.op === "constant")) {
      return this.constant(type, FOLDS[op](...args.map(({ value }) => value!)));
    }
    if (args[0].op === "constant" && COMMUTATIVE.includes(op)) args.reverse();
    return this.#simplified(op, args[0], args[1]) ??
      this.node({ type, op, args }, `${op} ${args.map(({ id }) => id)}`);
  }

  #simplified(op: Operation, a: Node, b?: Node): Node | undefined {
    const k = b && constantOf(b),
      power = Number.isInteger(Math.log2(k!)) ? Math.log2(k!) : undefined;
    switch (op) {
      case "add":
      case "subtract":
      case "or":
      case "xor":
        return k === 0 ? a : undefined;
      case "and":
        return k === 0 ? b : k === 2 ** 32 - 1 ? a : undefined;
      case "multiply":
        return k === 0
          ? b
          : power === undefined
          ? undefined
          : this.op("shiftLeft", a, this.word(power));
      case "multiplyHigh":
        if (k === 0 || k === 1) return this.word(0);
        return power === undefined ? undefined : this.op("shiftRight", a, this.word(32 - power));
      case "shiftLeft":
      case "shiftRight":
      case "shiftRightSigned":
        return k! % 32 === 0 || constantOf(a) === 0 ? a : undefined;
      case "less":
        return k === 0 || a === b ? this.constant("bool", false) : undefined;
      case "equal":
        return a === b ? this.constant("bool", true) : this.#bitTest(a, k);
      case "not":
        return a.op === "not" ? a.args[0] : undefined;
      case "both":
        return k === undefined ? undefined : k ? a : b;
      case "either":
        return k === undefined ? undefined : k ? b : a;
      case "fround":
        return this.double ? undefined : a;
    }
  }

  /** `(x & mask) === k`, where the mask has one bit, as a test of that bit. */
  #bitTest({ op, args: [x, mask] }: Node, k?: number): Node | undefined {
    let bit = op === "and" ? Math.log2(constantOf(mask)!) : NaN;
    if (!Number.isInteger(bit) || k !== 0 && k !== mask.value) return undefined;
    const shift = x.op.startsWith("shiftRight") ? constantOf(x.args[1])! % 32 : NaN;
    if (bit + shift < 32) [x, bit] = [x.args[0], bit + shift];
    const set = this.op("hasBit", x, this.word(bit));
    return k === 0 ? this.op("not", set) : set;
  }

  select(test: Node, yes: Node, no: Node): Node {
    if (test.op === "constant" || yes === no) return test.value ? yes : no;
    if (test.op === "not") return this.select(test.args[0], no, yes);
    if (yes.type === "bool") {
      if (constantOf(yes) === 1) return this.op("either", test, no);
      return this.op(
        "either",
        this.op("both", test, yes),
        this.op("both", this.op("not", test), no),
      );
    }
    const args = [test, yes, no];
    return this.node({ type: yes.type, op: "select", args }, `select ${args.map(({ id }) => id)}`);
  }

  variable(type: Type): Variable {
    return { id: this.nextId(), type };
  }

  read(variable: Variable): Node {
    return this.node({ type: variable.type, op: "read", args: [], variable });
  }

  assign(variables: Variable[], values: Node[]): void {
    variables.forEach((variable, k) => this.push({ kind: "assign", variable, args: [values[k]] }));
  }

  /** An item of an array, or with `value` 1 the high word of one. */
  load(memory: Memory, args: Node[], value: number = 0): Node {
    const { name, space, element } = memory, type = element[0] === "f" ? "float" : "word";
    const fixed = space === "input" || space === "table";
    const key = fixed ? `${name} ${value} ${args.map(({ id }) => id)}` : undefined;
    return this.node({ type, op: "load", args, memory, value }, key);
  }

  /** Fails the run, for a `reason` that may quote `value`, if `wrong` is true. */
  check(wrong: Node, reason: string, value: Node = this.word(0)): void {
    if (constantOf(wrong) === 0) return;
    const { statement, sites, reported = this.word(0) } = this;
    let site = sites.findIndex((old) => old.reason === reason && old.statement === statement);
    if (site < 0) site = sites.push({ reason, statement }) - 1;
    this.push({ kind: "check", site, args: [wrong, value, reported] });
  }

  /** Makes statements in a block of their own, which is not yet part of the tree. */
  nested(make: () => void): Block {
    const outer = this.block, block: Block = this.block = { body: [], open: true };
    try {
      make();
    } finally {
      [this.block, block.open] = [outer, false];
    }
    return block;
  }

  /** Adds statements to a block that has been left. They reuse no node, since scopes have changed. */
  reopen<T>(block: Block, make: () => T): T {
    const [outer, known] = [this.block, this.#known];
    [this.block, this.#known] = [{ body: block.body, open: true }, new Map()];
    const made = make();
    [this.block, this.#known] = [outer, known];
    return made;
  }

  /** Moves a block's statements here. With a `guard`, its checks apply only where that is true. */
  inline(block: Block, guard?: Node): void {
    for (const statement of block.body) {
      if (guard && statement.kind === "check") {
        statement.args[0] = this.op("both", guard, statement.args[0]);
      }
      this.push(statement);
    }
    block.open = this.block;
  }
}
