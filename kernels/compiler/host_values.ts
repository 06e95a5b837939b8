// The names that a function does not declare: its helpers, the globals, and the library's own.
import { Restart } from "./arrays.ts";
import { Refusal } from "./builder.ts";
import { globalsOf } from "./globals.ts";
import type { Interpreter } from "./interpreter.ts";
import { LIBRARY } from "./library.ts";
import { TYPED_ARRAYS } from "./lists.ts";
import type { Machine } from "./machine.ts";
import { Scope } from "./scope.ts";
import { type Parsed, parseFunction } from "./syntax.ts";
import { callable, constant, fixedGroup, type Value } from "./values.ts";

const HELPER = "a helper, which is a constant. Change a copy, as in `[...table]`";

const parsedTexts = new Map<string, Parsed>();
const KEPT_TEXTS = 256;

function parsed(text: string): Parsed {
  if (parsedTexts.size > KEPT_TEXTS) parsedTexts.clear();
  return parsedTexts.get(text) ?? parsedTexts.set(text, parseFunction(text)).get(text)!;
}

/** What only the library sees. They let it treat a float as its bits. */
function intrinsicsOf(machine: Machine, library: (name: string) => Value): Record<string, Value> {
  const { builder, numbers, integers } = machine;
  const word = (x: Value) => numbers.int32(x).words[0];
  return {
    DOUBLE: constant(builder.double),
    /** A number as a plain float, of which nothing else is known. */
    float: callable(([x]) => ({ kind: "float", node: numbers.float(x).node })),
    /** A result as a float that comes from integers if all the other arguments do. */
    derived: callable(([result, ...sources]) => ({
      kind: "float",
      node: numbers.float(result).node,
      fromIntegers: sources.every((x) => numbers.float(x).fromIntegers),
    })),
    isConstant: callable(([x]) => constant(numbers.float(x).node.op === "constant")),
    /** A whole float from 0 to 2^32 - 1 as an integer, with no check. */
    word: callable(([x]) =>
      integers.of([builder.op("toWord", numbers.float(x).node)], 0n, 2n ** 32n - 1n)
    ),
    bitsOf: callable(([x]) =>
      integers.of([builder.op("toBits", numbers.float(x).node)], 0n, 2n ** 32n - 1n)
    ),
    fromBits: callable(([x]) => ({ kind: "float", node: builder.op("fromBits", word(x)) })),
    orderOf: callable(([list]) => {
      if (Object(list).element) return library("ascending");
      throw new Refusal(
        "Without a function, `sort` compares numbers as text. Give it `(a, b) => a - b`.",
      );
    }),
  };
}

export class HostValues {
  readonly #globals: Record<string, Value>;
  readonly #intrinsics: Record<string, Value>;
  readonly #made = new Map<unknown, Value>();

  constructor(
    private readonly machine: Machine,
    private readonly interpreter: Interpreter,
    private readonly helpers: Record<string, unknown>,
  ) {
    this.#globals = globalsOf(machine);
    this.#intrinsics = intrinsicsOf(machine, (name) => this.library(name));
  }

  #function(text: string, hidden: boolean): Value {
    const free = (name: string): Value => hidden ? this.library(name) : this.#named(name);
    const call = { parsed: parsed(text), path: "", hidden, free };
    return { ...this.interpreter.closure(call.parsed.node, new Scope(call)), born: 0 } as Value;
  }

  library(name: string): Value {
    if (Object.hasOwn(LIBRARY, name)) return this.#function(LIBRARY[name], true);
    return this.#intrinsics[name] ?? this.#globals[name];
  }

  #named(name: string): Value {
    const { helpers } = this;
    if (Object.hasOwn(helpers, name)) return this.valueOf(helpers[name]);
    // A bundler that renames a function also renames it in the code that calls it.
    const renamed = Object.values(helpers).find((each) =>
      typeof each === "function" && each.name === name
    );
    if (renamed) return this.valueOf(renamed);
    if (Object.hasOwn(this.#globals, name)) return this.#globals[name];
    throw new Refusal(
      name in globalThis
        ? `\`${name}\` cannot be compiled. Use numbers, arrays, plain objects and \`Math\`.`
        : `"${name}" is not declared in the function. Take it from the function's argument, or name it in \`helpers: { ${name} }\`.`,
    );
  }

  valueOf(host: unknown): Value {
    if (Object(host) !== host && typeof host !== "symbol") return constant(host as number);
    if (!this.#made.has(host)) this.#made.set(host, this.#converted(Object(host)));
    return this.#made.get(host)!;
  }

  #converted(host: object): Value {
    if (typeof host === "function") {
      const builtIn = Object(Math)[host.name] === host &&
        Object(this.#globals.Math).members[host.name];
      return builtIn || this.#function(String(host), false);
    }
    const kind = host.constructor?.name ?? "Object", element = TYPED_ARRAYS[kind];
    if (element === "f64" && !this.machine.builder.double) throw new Restart(true);
    if (element || Array.isArray(host)) {
      return {
        ...fixedGroup(Array.from(host as unknown[], (item) => this.valueOf(item)), HELPER),
        element,
      };
    }
    if (kind !== "Object") {
      throw new Refusal(
        `A helper cannot be a ${kind}. Use a function, a number, an array or a plain object.`,
      );
    }
    const entries = Object.entries(host).map(([key, item]) => [key, this.valueOf(item)]);
    return fixedGroup(Object.fromEntries(entries), HELPER);
  }
}
