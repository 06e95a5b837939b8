// The back end for CPUs. It writes a tree as WebAssembly text that runs four calls of the function at
// once, one in each lane. It needs three vector locals: `$mask`, which has the lanes that are on the
// present path; `$numbers`, which is 0 to 3; and `$address`.
//
// It uses two memories. `$own` starts with a slot of 8 bytes for each input, and holds tables and
// local arrays. `$inputs` holds arrays that all threads read. A lane that is not in use may read one
// item past the end of an array, and three before its start.
import { bitsOf, type Element } from "./request.ts";
import { withSumsRewritten } from "./sums.ts";
import { isUniform, type Spread, type Spreads, spreadsOf } from "./spread.ts";
import {
  type Memory,
  type Node,
  type Operation,
  type Program,
  type Statement,
  statementsIn,
  type Type,
} from "./tree.ts";
import {
  lane,
  LANES,
  type Parts,
  selected,
  SHIFTS,
  splat,
  vectorOf,
  vectorOp,
  widened,
} from "./vector_ops.ts";
import type { Header } from "./wasm_header.ts";

/** What the code around a function provides. */
export interface Driver {
  /** The inputs that it gives as vectors of words. The others are read from their slots. */
  inputs: Record<string, { vector: string; spread: Spread }>;
  /** Whether a call runs through so many vectors that it repays building tables. */
  long?: boolean;
  /** The arrays that lie in `$own`. */
  own: string[];
  /** What reports a fault and leaves, given its site, its lanes and its two words. */
  fail(site: number, lanes: string, first: string, second: string): string;
}

export interface Wasm {
  locals: string;
  /** What runs once in a call, once for a run of vectors, and for each vector. */
  fixed: string;
  steady: string;
  body: string;
  /** One vector for each word or truth of the result. A float has two if it is an f64. */
  results: Parts[];
}

const MASK = "(local.get $mask)";
const LANE_NUMBERS = "(local.get $numbers)";
const any = (vector: string): string => `(v128.any_true ${vector})`;
const setMask = (vector: string): string => `(local.set $mask ${vector})`;

/** The most bits of a word that one table of sums is for. */
const TABLE_BITS = 11;

function spreadIn({ inputs }: Driver): (name: string) => Spread {
  return (name) => inputs[name]?.spread ?? "fixed";
}

/** Where the four items of an access lie: `together` from one address, or at one address for each lane. */
interface Access {
  memory: string;
  together?: string;
  addresses: string[];
}

class Writer {
  readonly locals = new Set<string>();
  readonly scalars = new Set<string>();
  readonly hoisted = { fixed: [] as string[], steady: [] as string[] };
  readonly #spreads: Spreads;
  readonly #prefix: string;

  constructor(
    private readonly program: Program,
    private readonly driver: Driver,
    private readonly header: Header,
  ) {
    this.#prefix = `f${header.functions++}_`;
    this.#spreads = spreadsOf(program.body, spreadIn(driver));
  }

  #names({ id, type }: { id: number; type: Type }): string[] {
    return type === "float" && this.program.double
      ? [`$${this.#prefix}${id}a`, `$${this.#prefix}${id}b`]
      : [`$${this.#prefix}${id}`];
  }

  #local(name: string): string {
    return this.locals.add(`$${this.#prefix}${name}`), `$${this.#prefix}${name}`;
  }

  #set(holder: { id: number; type: Type }, parts: Parts): string {
    return this.#names(holder).map((
      name,
      k,
    ) => (this.locals.add(name), `(local.set ${name} ${parts[k]})`)).join(" ");
  }

  #get(holder: { id: number; type: Type }): Parts {
    return this.#names(holder).map((name) => (this.locals.add(name), `(local.get ${name})`));
  }

  /** Four floats of some type as the floats of the program. */
  #floats(parts: Parts, element: Element): Parts {
    return element === "f32" && this.program.double
      ? widened("promote_low_f32x4", parts[0])
      : parts;
  }

  #leaf({ op, type, value, name, element }: Node): Parts {
    const { double } = this.program;
    if (op === "input") {
      const address = `(i32.const ${this.header.slotOf(name!, element!) + 4 * value!})`;
      if (element === "f64") return Array(2).fill(`(v128.load64_splat ${address})`);
      return this.#floats([`(v128.load32_splat ${address})`], element!);
    }
    if (type !== "float") return [splat(type === "bool" ? -value! : value!)];
    const words = new Int32Array(
      (double ? new Float64Array(2) : new Float32Array(4)).fill(value!).buffer,
    );
    return Array(2).fill(`(v128.const i32x4 ${words.join(" ")})`);
  }

  parts(node: Node): Parts {
    const given = node.op === "input" && this.driver.inputs[node.name!];
    if (given) return [given.vector];
    if (node.id < 0 && !this.locals.has(this.#names(node)[0])) {
      this.hoisted.fixed.push(this.#set(node, this.#leaf(node)));
    }
    return this.#get(node);
  }

  #word(node: Node): string {
    return this.parts(node)[0];
  }

  /** A word that is computed once in a call. */
  #scalar(name: string, text: () => string): string {
    const local = `$${this.#prefix}${name}`;
    if (!this.scalars.has(local)) this.hoisted.fixed.push(`(local.set ${local} ${text()})`);
    return this.scalars.add(local), `(local.get ${local})`;
  }

  /** An index is clamped, since a lane that is not in use may hold any. Just past the end is padding. */
  #access(memory: Memory, indices: Node[], word: number, lines: string[]): Access {
    const { name, space, element, lengths } = memory,
      bytes = bitsOf(element) / 8,
      local = space === "local";
    const base = space === "input"
      ? this.#scalar(
        name,
        () => `(i32.load (i32.const ${this.header.slotOf(`${name}_address`, "u32")}))`,
      )
      : `(i32.const ${this.header.addressOf(memory)})`;
    const at = (offset: string): string =>
      `(i32.add (i32.add ${base} (i32.const ${4 * word})) ${offset})`;
    const shift = `(i32.const ${Math.log2(bytes)})`, spreads = indices.map(this.#spreads.of);
    const own = space !== "input" || this.driver.own.includes(name) ? "$own" : "$inputs";
    const runs = !local && (bytes === 4 || element === "f64") && String(spreads) === "consecutive";
    if (runs || spreads.every(isUniform)) {
      // The first lane of a run may be before the start while the others are within the array.
      const lead = `(i32.const ${runs ? 3 : 0})`;
      const first = indices.reduce((before, index, d) => {
        const length = this.#scalar(`${name}_${d}`, () => lane(this.#word(lengths[d]), 0));
        const [k, end] = [lane(this.#word(index), 0), length].map((each) =>
          `(i32.add ${each} ${lead})`
        );
        return `(i32.add (i32.mul ${before} ${length}) (i32.sub (select ${k} ${end} (i32.lt_u ${k} ${end})) ${lead}))`;
      }, "(i32.const 0)");
      const address = at(`(i32.shl (i32.mul ${first} (i32.const ${local ? 4 : 1})) ${shift})`);
      return { memory: own, together: runs || local ? address : undefined, addresses: [address] };
    }
    const flat = indices.map((index, d) =>
      `(i32x4.min_u ${this.#word(index)} ${this.#word(lengths[d])})`
    )
      .reduce((before, index, d) =>
        `(i32x4.add (i32x4.mul ${before} ${this.#word(lengths[d])}) ${index})`
      );
    const place = local ? `(i32x4.add (i32x4.shl ${flat} (i32.const 2)) ${LANE_NUMBERS})` : flat;
    lines.push(`(local.set $address (i32x4.shl ${place} ${shift}))`);
    return { memory: own, addresses: LANES.map((k) => at(lane("(local.get $address)", k))) };
  }

  #load({ memory, together, addresses }: Access, element: Element): Parts {
    const halves = element === "f64" ? [0, 1] : [0], bits = bitsOf(element);
    if (together) {
      return halves.map((half) => `(v128.load ${memory} offset=${16 * half} ${together})`);
    }
    const load = element === "f64"
      ? "f64.load"
      : bits < 32
      ? `i32.load${bits}_${element[0] === "u" ? "u" : "s"}`
      : "i32.load";
    const items = addresses.map((address) => `(${load} ${memory} ${address})`);
    if (element !== "f64") return [vectorOf("i32x4", items)];
    return halves.map((half) =>
      vectorOf("f64x2", items.length === 1 ? items : items.slice(2 * half, 2 * half + 2))
    );
  }

  /** Each lane has items of its own, so one that is not in use may write back what it read. */
  #store(memory: Memory, [index, value]: Node[], lines: string[]): void {
    const access = this.#access(memory, [index], 0, lines), holder = { id: 0, type: value.type };
    lines.push(
      this.#set(holder, selected(MASK, this.parts(value), this.#load(access, memory.element))),
    );
    const parts = this.#get(holder), width = LANES.length / parts.length;
    lines.push(
      ...access.together
        ? parts.map((part, half) => `(v128.store offset=${16 * half} ${access.together} ${part})`)
        : access.addresses.map((address, k) =>
          `(v128.store${128 / width}_lane ${k % width} ${address} ${parts[Math.floor(k / width)]})`
        ),
    );
  }

  /** The sum of the terms that a word's bits choose, from a table for each few bits. */
  #lookUp(word: Node, terms: Node[]): string {
    const count = Math.ceil(terms.length / TABLE_BITS), bits = Math.ceil(terms.length / count);
    const termAt = (bit: number): string => terms[bit] ? this.#word(terms[bit]) : splat(0);
    const sums = Array.from({ length: count }, (_, t) => {
      const address = this.header.reserve(4 << bits),
        first = t * bits,
        mask = this.#local(`mask${this.locals.size}`);
      const chosen = (bit: number, lanes: string): string =>
        `(v128.and ${termAt(first + bit)} (v128.const i32x4 ${lanes}))`;
      this.hoisted.fixed.push(
        `(local.set ${mask} ${splat((4 << bits) - 4)})`,
        `(v128.store (i32.const ${address}) (i32x4.add ${chosen(0, "0 -1 0 -1")} ${
          chosen(1, "0 0 -1 -1")
        }))`,
        ...Array.from(
          { length: bits - 2 },
          (_, k) =>
            `(call $extend (i32.const ${address}) (i32.const ${16 << k}) ${termAt(first + 2 + k)})`,
        ),
      );
      const offsets = `(v128.and (i32x4.${first > 0 ? "shr_u" : "shl"} ${
        this.#word(word)
      } (i32.const ${Math.abs(first - 2)})) (local.get ${mask}))`;
      return (k: number): string => `(i32.load offset=${address} ${lane(offsets, k)})`;
    });
    return vectorOf(
      "i32x4",
      LANES.map((k) => sums.map((at) => at(k)).reduce((a, b) => `(i32.add ${a} ${b})`)),
    );
  }

  #value({ op, args, memory, variable, value }: Node, lines: string[]): Parts {
    if (variable) return this.#get(variable);
    if (memory) {
      return this.#floats(
        this.#load(this.#access(memory, args, value!, lines), memory.element),
        memory.element,
      );
    }
    const [a, b, c] = args, shift = SHIFTS[op as Operation];
    if (op === "lookUp") return [this.#lookUp(a, args.slice(1))];
    if (op === "not" && a.op.startsWith("less")) {
      return [
        `(i32x4.ge_${a.op === "less" ? "u" : "s"} ${
          a.args.map((arg) => this.#word(arg)).join(" ")
        })`,
      ];
    }
    if (op === "hasBit") {
      return [
        `(i32x4.shr_s (i32x4.shl ${this.#word(a)} (i32.const ${31 - b.value!})) (i32.const 31))`,
      ];
    }
    if (shift && isUniform(this.#spreads.of(b))) {
      return [
        `(i32x4.${shift} ${this.#word(a)} ${
          b.op === "constant" ? `(i32.const ${b.value! & 31})` : lane(this.#word(b), 0)
        })`,
      ];
    }
    if (op !== "select") {
      return vectorOp(
        op as Operation,
        args.map((arg) => this.parts(arg)),
        this.program.double,
      );
    }
    if (c.op === "constant" && c.type === "word" && c.value === 0) {
      return [`(v128.and ${this.#word(a)} ${this.#word(b)})`];
    }
    return selected(this.#word(a), this.parts(b), this.parts(c));
  }

  /** Tests some checks at once. Nothing between them can trap, so each may wait for the last. */
  #checks(checks: (Statement & { kind: "check" })[]): string {
    if (checks.length === 0) return "";
    const either = (all: string[]): string => all.reduce((a, b) => `(v128.or ${a} ${b})`);
    const groups = Map.groupBy(checks, ({ args: [wrong] }) => this.#spreads.of(wrong));
    const wrongs = [...groups].map(([spread, some]) => {
      const wrong = either(some.map(({ args }) => this.#word(args[0]))),
        hoisted = this.hoisted[spread as "fixed"];
      if (!hoisted) return wrong;
      const name = this.#local(`wrong${this.locals.size}`);
      return hoisted.push(`(local.set ${name} ${wrong})`), `(local.get ${name})`;
    });
    const reports = checks.map(({ site, args }) => {
      const [wrong, first, second] = args.map((arg) => this.#word(arg)),
        lanes = `(v128.and ${MASK} ${wrong})`;
      return `(if ${any(lanes)} (then ${this.driver.fail(site, lanes, first, second)}))`;
    });
    return `(if ${any(`(v128.and ${MASK} ${either(wrongs)})`)} (then ${
      reports.join("\n")
    } unreachable))`;
  }

  /** A list of statements, which is skipped from wherever no lane is left in it. */
  list(body: Statement[]): string {
    const lines: string[] = [], checks: (Statement & { kind: "check" })[] = [];
    for (const each of body) {
      if ("bodies" in each || each.kind === "exit") lines.push(this.#checks(checks.splice(0)));
      if (each.kind === "check") checks.push(each);
      else this.#statement(each, lines);
      if (each !== body.at(-1) && statementsIn([each]).some(({ kind }) => kind === "exit")) {
        lines.push(`(br_if 0 (i32.eqz ${any(MASK)}))`);
      }
    }
    return [...lines, this.#checks(checks)].join("\n");
  }

  #statement(each: Statement, lines: string[]): void {
    switch (each.kind) {
      case "node": {
        const own: string[] = [], text = this.#set(each, this.#value(each, own));
        return void (this.hoisted[this.#spreads.of(each) as "fixed"] ?? lines).push(...own, text);
      }
      case "assign": {
        // Only lanes that are still in a loop read its variables, so the others may take any value.
        const { variable, args: [value] } = each, parts = this.parts(value);
        return void lines.push(
          this.#set(
            variable,
            variable.carried || !this.#spreads.varying.has(variable)
              ? parts
              : selected(MASK, parts, this.#get(variable)),
          ),
        );
      }
      case "store":
        return this.#store(each.memory, each.args, lines);
      case "clear": {
        const { element, lengths: [{ value }] } = each.memory;
        return void lines.push(
          `(memory.fill (i32.const ${
            this.header.addressOf(each.memory)
          }) (i32.const 0) (i32.const ${value! * bitsOf(element) / 2}))`,
        );
      }
      case "exit": {
        const left = this.#local(`left${each.label}`);
        return void lines.push(
          `(local.set ${left} (v128.or (local.get ${left}) ${MASK}))`,
          setMask(splat(0)),
        );
      }
      case "block": {
        const left = this.#local(`left${each.label}`);
        return void lines.push(
          `(local.set ${left} ${splat(0)}) (block ${this.list(each.bodies[0])})`,
          setMask(`(v128.or (local.get ${left}) ${MASK})`),
        );
      }
      case "loop":
        return void lines.push(
          `(loop (block ${this.list(each.bodies[0])}) (br_if 0 ${any(MASK)}))`,
        );
      case "if": {
        const other = this.#local(`other${this.locals.size}`),
          test = this.#word(each.args[0]);
        const [yes, no] = each.bodies.map((body) =>
          body.length > 0 ? `(if ${any(MASK)} (then ${this.list(body)}))` : ""
        );
        return void lines.push(
          `(local.set ${other} (v128.andnot ${MASK} ${test})) ${
            setMask(`(v128.and ${MASK} ${test})`)
          } ${yes}`,
          no && `${MASK} ${setMask(`(local.get ${other})`)} (local.set ${other}) ${no}`,
          setMask(`(v128.or (local.get ${other}) ${MASK})`),
        );
      }
    }
  }
}

export function wasmOf(given: Program, driver: Driver, header: Header): Wasm {
  const program = {
    ...given,
    ...withSumsRewritten(given, driver.long ? spreadIn(driver) : undefined),
  };
  const writer = new Writer(program, driver, header), body = `(block ${writer.list(program.body)})`;
  const results = program.results.map((node) => writer.parts(node));
  const locals = [...writer.locals].map((name) => `(local ${name} v128)`).concat(
    [...writer.scalars].map((name) => `(local ${name} i32)`),
  ).join(" ");
  const { fixed, steady } = writer.hoisted;
  return { locals, fixed: fixed.join("\n"), steady: steady.join("\n"), body, results };
}
