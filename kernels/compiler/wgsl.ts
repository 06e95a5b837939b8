// The back end for GPUs. It writes a tree as the body of a WGSL function.
import { bitsOf, type Element, type Field, fieldsIn } from "./request.ts";
import {
  type Memory,
  type Node,
  type Operation,
  type Program,
  type Statement,
  statementsIn,
} from "./tree.ts";
import SUPPORT from "./support.wgsl.ts";

/** Each operation as WGSL, with `$0` and so on for its arguments. `F` is the type of floats. */
const CODES: Record<Operation | "select", string> = {
  add: "$0 + $1",
  subtract: "$0 - $1",
  multiply: "$0 * $1",
  multiplyHigh: "#high($0, $1)",
  divide: "$0 / $1",
  quotientLow: "#quotient(vec2u($0, $1), vec2u($2, $3)).x",
  quotientHigh: "#quotient(vec2u($0, $1), vec2u($2, $3)).y",
  and: "$0 & $1",
  or: "$0 | $1",
  xor: "$0 ^ $1",
  shiftLeft: "$0 << ($1 & 31u)",
  shiftRight: "$0 >> ($1 & 31u)",
  shiftRightSigned: "u32(bitcast<i32>($0) >> ($1 & 31u))",
  leadingZeros: "countLeadingZeros($0)",
  equal: "$0 == $1",
  less: "$0 < $1",
  lessSigned: "bitcast<i32>($0) < bitcast<i32>($1)",
  hasBit: "($0 & (1u << $1)) != 0u",
  not: "!$0",
  both: "$0 & $1",
  either: "$0 | $1",
  floatAdd: "$0 + $1",
  floatSubtract: "$0 - $1",
  floatMultiply: "$0 * $1",
  floatDivide: "$0 / $1",
  min: "select(min($0, $1), $0 + $1, #nan(f32($0)) | #nan(f32($1)))",
  max: "select(max($0, $1), $0 + $1, #nan(f32($0)) | #nan(f32($1)))",
  negate: "-$0",
  abs: "abs($0)",
  sqrt: "sqrt($0)",
  floor: "floor($0)",
  trunc: "trunc($0)",
  fround: "F(f32($0))",
  floatEqual: "$0 == $1",
  floatLess: "$0 < $1",
  floatAtMost: "$0 <= $1",
  fromWord: "F($0)",
  fromSigned: "F(bitcast<i32>($0))",
  toWord: "u32($0)",
  toBits: "bitcast<u32>(f32($0))",
  fromBits: "F(bitcast<f32>($0))",
  select: "select($2, $1, $0)",
};

/** A zero that no compiler can foresee. WGSL refuses a constant that is infinite or NaN. */
const ZERO = "sumsift.zero";

/** A function as WGSL. In `body`, `$site` stands for the number of its first site. */
export interface Wgsl {
  declarations: string;
  body: string;
}

/** A loop or a `switch`, which `break` leaves; and the labels of the exits that pass through its end. */
interface Breakable {
  label?: number;
  passing: Set<number>;
}

function typeOf(element: Element): string {
  return element === "f64" ? element : bitsOf(element) === 64 ? "vec2u" : `${element[0]}32`;
}

function has(body: Statement[], kind: Statement["kind"]): boolean {
  return statementsIn(body).some((each) => each.kind === kind);
}

class Writer {
  readonly lines: string[] = [];
  readonly variables = new Map<string, string>();
  readonly tables = new Map<string, string>();
  readonly #float: string;
  readonly #breakables: Breakable[] = [];
  readonly #hasBarrier: boolean;

  constructor(private readonly program: Program, private readonly prefix: string) {
    this.#float = program.double ? "f64" : "f32";
    this.#hasBarrier = has(program.body, "barrier");
  }

  #floatOf(value: number): string {
    if (Number.isFinite(value) && !Object.is(value, -0)) {
      return `(${value.toExponential()}${this.program.double ? "lf" : "f"})`;
    }
    const [bits] = new Uint32Array(Float32Array.of(value).buffer);
    return `${this.#float}(bitcast<f32>(${bits}u | ${ZERO}))`;
  }

  /** The word or the float that some WGSL of an element's type holds. */
  #from(text: string, element: Element, word: number = 0): string {
    if (element[0] === "f") return `${this.#float}(${text})`;
    return bitsOf(element) === 64
      ? `${text}[${word}]`
      : element[0] === "i"
      ? `bitcast<u32>(${text})`
      : text;
  }

  #to(nodes: Node[], element: Element): string {
    const parts = nodes.map((node) => this.name(node)).join(", "), type = typeOf(element);
    return type === "u32" ? parts : `${type === "i32" ? "bitcast<i32>" : type}(${parts})`;
  }

  name({ op, id, type, value, name, element }: Node): string {
    if (op === "input") return this.#from(name!, element!, value);
    if (op !== "constant") return `sumsift_${id}`;
    return type === "float" ? this.#floatOf(value!) : type === "bool" ? `${!!value}` : `${value}u`;
  }

  #variable({ id, type }: { id: number; type: Node["type"] }): string {
    this.variables.set(
      `sumsift_${id}`,
      `: ${{ bool: "bool", word: "u32", float: this.#float }[type]}`,
    );
    return `sumsift_${id}`;
  }

  #array({ name, space, element, lengths, contents }: Memory): string {
    if (space === "input" || space === "output") return name;
    const own = this.prefix + name, type = `array<${element}, ${lengths[0].value}>`;
    if (this.variables.has(own) || this.tables.has(own)) return own;
    const items = contents?.map((value) => element === "u32" ? `${value}u` : this.#floatOf(value))
      .join(", ");
    if (items && !items.includes(ZERO)) {
      this.tables.set(own, `var<private> ${own} = ${type}(${items});`);
    } else this.variables.set(own, items ? ` = ${type}(${items})` : `: ${type}`);
    return own;
  }

  #item(memory: Memory, args: Node[]): { item: string; indices: string[]; rest: Node[] } {
    const indices = args.slice(memory.lone ? 1 : 0, memory.lengths.length).map((node) =>
      this.name(node)
    );
    const item = this.#array(memory) + indices.map((index) => `[${index}]`).join("");
    return { item, indices, rest: args.slice(memory.lengths.length) };
  }

  /** A call of `atomic<name>`. A float's goes through the accessors that every shader has for its arrays. */
  #atomic(name: string, memory: Memory, args: Node[]): string {
    const { item, indices, rest } = this.#item(memory, args);
    const operands = rest.map((node) => this.#to([node], memory.element));
    return memory.element === "f32"
      ? `sumsift_atomic${name}_${memory.name}(${[...indices, ...operands]})`
      : `atomic${name}(${[`&${item}`, ...operands]})`;
  }

  #expression(node: Node): string {
    const { op, args, memory, value, name } = node;
    if (op === "read") return this.#variable(node.variable!);
    if (!memory) {
      return CODES[op as Operation].replaceAll("F(", `${this.#float}(`).replaceAll(
        "#",
        this.prefix,
      )
        .replace(/\$(\d)/g, (_, k) => this.name(args[k]));
    }
    const { element } = memory, { item, indices } = this.#item(memory, args);
    if (name === "CompareExchangeWeak") {
      // The weak form may fail though the item is as expected, and is then tried again.
      const swap = `sumsift_swap${node.id}`, call = this.#atomic(name, memory, args);
      this.lines.push(
        `var ${swap} = ${call}; while (!${swap}.exchanged && ${swap}.old_value == ${
          this.#to([args.at(-2)!], element)
        }) { ${swap} = ${call}; }`,
      );
      return this.#from(`${swap}.old_value`, element);
    }
    const packed = bitsOf(element) < 32 ? `sumsift_load_${memory.name}(${indices})` : item;
    return this.#from(
      memory.atomic ? this.#atomic(name ?? "Load", memory, args) : packed,
      element,
      value,
    );
  }

  /** The record of some nodes. */
  record(all: Node[]): string {
    const { record } = this.program, nodes = [...all];
    const fields = fieldsIn(record!).map(({ element, length, vector }: Field) => {
      const next = (): string =>
        this.#to(nodes.splice(0, typeOf(element) === "vec2u" ? 2 : 1), element);
      return length
        ? `${vector ? `vec${length}` : `array<${typeOf(element)}, ${length}>`}(${
          Array.from({ length }, next).join(", ")
        })`
        : next();
    });
    return "lone" in record! ? fields[0] : `Record(${fields.join(", ")})`;
  }

  /** Writes a construct that `break` leaves, and then passes on the exits that lead further. */
  #breakable(open: string, body: Statement[], close: string, label?: number): void {
    const { lines } = this,
      own = { label, passing: new Set<number>() },
      start = lines.push(open) - 1;
    this.#breakables.push(own);
    this.write(body);
    this.#breakables.pop();
    lines.push(close);
    if (own.passing.delete(label!)) lines[start] = `var sumsift_left${label} = false; ${open}`;
    if (own.passing.size === 0) return;
    for (const further of own.passing) this.#breakables.at(-1)!.passing.add(further);
    lines.push(
      `if (${[...own.passing].map((each) => `sumsift_left${each}`).join(" | ")}) { break; }`,
    );
  }

  #loop(body: Statement[], label?: number): void {
    // After a fault the values are wrong, and the loop might not end. A barrier needs all lanes, though.
    const stops = this.#hasBarrier
      ? has(body, "check") && !has(body, "barrier")
      : this.program.sites.length > 0;
    this.#breakable(
      `loop {${stops ? " if (sumsift_site != 0u) { break; }" : ""}`,
      body,
      "}",
      label,
    );
  }

  #block(body: Statement[], label: number): void {
    const last = body.at(-1)!, before = body.slice(0, -1);
    if (last.kind !== "loop" || has(before, "exit")) {
      return this.#breakable("switch (0u) { default: {", body, "} }", label);
    }
    this.write(before);
    this.#loop(last.bodies[0], label);
  }

  write(body: Statement[]): void {
    const { lines } = this;
    for (const each of body) {
      const args = each.args.map((node) => this.name(node));
      switch (each.kind) {
        case "node":
          lines.push(`let sumsift_${each.id} = ${this.#expression(each)};`);
          break;
        case "assign":
          lines.push(`${this.#variable(each.variable)} = ${args[0]};`);
          break;
        case "store": {
          const { item, rest } = this.#item(each.memory, each.args),
            { atomic, element } = each.memory;
          lines.push(
            atomic
              ? `${this.#atomic("Store", each.memory, each.args)};`
              : `${item} = ${this.#to(rest, element)};`,
          );
          break;
        }
        case "clear":
          lines.push(
            `${this.#array(each.memory)} = array<${each.memory.element}, ${
              each.memory.lengths[0].value
            }>();`,
          );
          break;
        case "check":
          lines.push(
            `if (${args[0]}) { sumsift_fail($site + ${each.site}u, ${args[1]}, ${args[2]}); }`,
          );
          break;
        case "emit":
          lines.push(`emit(${this.record(each.args)});`);
          break;
        case "barrier":
          lines.push("storageBarrier(); workgroupBarrier();");
          break;
        case "exit": {
          const inner = this.#breakables.at(-1)!, direct = inner.label === each.label;
          if (!direct) inner.passing.add(each.label);
          lines.push(direct ? "break;" : `sumsift_left${each.label} = true; break;`);
          break;
        }
        case "if":
          lines.push(`if (${args[0]}) {`);
          this.write(each.bodies[0]);
          if (each.bodies[1].length > 0) lines.push("} else {"), this.write(each.bodies[1]);
          lines.push("}");
          break;
        case "block":
          this.#block(each.bodies[0], each.label!);
          break;
        case "loop":
          this.#loop(each.bodies[0]);
      }
    }
  }
}

/** The names of its own functions and tables start with `prefix`. WGSL knows its record as `Record`. */
export function wgslOf(program: Program, prefix: string): Wgsl {
  const writer = new Writer(program, prefix), { results, record } = program;
  writer.write(program.body);
  if (results.length > 0) {
    writer.lines.push(`return ${record ? writer.record(results) : writer.name(results[0])};`);
  }
  const variables = [...writer.variables].map(([name, rest]) => `var ${name}${rest};`);
  const body = [...variables, ...writer.lines].join("\n");
  const used = Object.entries(SUPPORT).filter(([name]) => body.includes(`${prefix}${name}(`));
  const support = new Set(used.flatMap(([, functions]) => functions));
  return {
    declarations: [...support, ...writer.tables.values()].join("\n").replaceAll("#", prefix),
    body,
  };
}
