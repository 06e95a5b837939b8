// `Math`, `Number`, `BigInt` and the other names that every function sees.
import { Refusal } from "./builder.ts";
import { exactLogarithm, exactOf, exactRoot, type Known } from "./exact.ts";
import { constructorOf, TYPED_ARRAYS } from "./lists.ts";
import type { Machine } from "./machine.ts";
import { isBig, isInteger, PAST_SAFE, SAFE } from "./numbers.ts";
import {
  callable,
  constant,
  describe,
  type Exact,
  type Float,
  type Integer,
  UNDEFINED,
  type Value,
} from "./values.ts";

/** The functions of `Math` that library.ts has under the same name. */
const ELEMENTARY =
  "acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp expm1 hypot log log10 log1p log2 sign sin sinh tan tanh"
    .split(" ");

type Native = (...args: Value[]) => Value;

/** The members of a built-in object: its constants, and those of its functions that can be compiled. */
function membersOf(
  machine: Machine,
  host: object,
  natives: Record<string, Native>,
): Record<string, Value> {
  const { numbers } = machine, members: Record<string, Value> = {};
  for (const name of Object.getOwnPropertyNames(host)) {
    const own = Object(host)[name];
    if (typeof own === "number" && name !== "length") members[name] = constant(own);
    if (!Object.hasOwn(natives, name)) continue;
    members[name] = callable((given) => {
      // Functions such as `map` pass more arguments than these take.
      const length = ["min", "max", "hypot"].includes(name) ? given.length : own.length;
      const args = Array.from({ length }, (_, k) => numbers.simplest(given[k] ?? UNDEFINED));
      for (const arg of args) numbers.assertNumeric(arg);
      if (host === Math && args.some(isBig)) {
        throw new Refusal(
          `\`Math.${name}\` takes no bigint. Convert it with \`Number(x)\`, or use \`?:\`.`,
        );
      }
      const known = host !== BigInt && name !== "random" &&
        args.every(({ kind }) => kind === "constant");
      return known
        ? constant(own(...args.map((arg) => Object(arg).value)))
        : numbers.simplest(natives[name](...args));
    });
  }
  return members;
}

function mathOf(machine: Machine): Record<string, Native> {
  const { builder, numbers, integers, operators, library } = machine;
  const changed = (x: Value, op: "abs" | "sqrt" | "fround"): Float => {
    const { node, fromIntegers } = numbers.float(x);
    return {
      kind: "float",
      node: builder.op(op, node),
      fromIntegers: op !== "fround" && fromIntegers,
    };
  };
  const extreme = (which: "min" | "max"): Native => (...all) =>
    all.map((x) => operators.numeric(x)).reduce((a, b) => operators.extreme(which, a, b));
  /** What is known of a function of `x` wherever that is an integer, as a whole quotient is. */
  const ofInteger = (x: Value, exact: (n: Integer) => Exact): Known => ({
    partial: !isInteger(x),
    exact: numbers.mayBeInteger(x) ? () => exact(numbers.integerOrInfinity(x)) : undefined,
  });
  const logarithm = (base: bigint): Native => (x) => ({
    ...numbers.float(library(`log${base}`, x)),
    ...ofInteger(x, (n) => exactLogarithm(numbers, n, base)),
  });
  return {
    ...Object.fromEntries(ELEMENTARY.map((name) => [name, (...args) => library(name, ...args)])),
    ...Object.fromEntries(
      (["floor", "ceil", "trunc", "round"] as const).map((
        how,
      ) => [how, (x) => numbers.rounded(how, x)]),
    ),
    random(): never {
      throw new Refusal(
        "`Math.random` cannot be compiled, since a function must give the same answer each time. Pass `philox` as a helper.",
      );
    },
    abs: (x) =>
      isInteger(x) ? integers.abs(numbers.integer(x)) : {
        ...changed(x, "abs"),
        whole: (x as Float).whole,
        ...exactOf(numbers, "max", x, operators.unary("-", x)),
      },
    min: extreme("min"),
    max: extreme("max"),
    fround: (x) => changed(x, "fround"),
    sqrt: (x) => ({
      ...changed(x, "sqrt"),
      ...ofInteger(x, (n) => exactRoot(numbers, n)),
    }),
    log2: logarithm(2n),
    log10: logarithm(10n),
    pow: (x, y) => operators.binary("**", x, y),
    imul: (a, b) =>
      integers.wrapped(
        integers.multiply(numbers.int32(a, false), numbers.int32(b, false)),
        32,
        true,
      ),
    clz32: (x) => integers.of([builder.op("leadingZeros", numbers.int32(x).words[0])], 0n, 32n),
  };
}

function numberOf({ builder, numbers, library }: Machine): Record<string, Native> {
  const test = (name: string): Native => (x) =>
    isBig(x) || describe(x) === "a boolean" ? constant(false) : library(name, x);
  return {
    isNaN: (x) => x.kind === "float" ? numbers.bool(numbers.isNaN(x.node)) : constant(false),
    isFinite: test("isFinite"),
    isSafeInteger: test("isSafeInteger"),
    isInteger(x): Value {
      const exact = x.kind === "float" && x.exact?.();
      const rough = x.kind === "float" ? numbers.unless(exact ? exact.defined : undefined, x) : x;
      if (rough.kind === "float" && !rough.whole) numbers.assertExact(rough);
      const result = test("isInteger")(rough);
      return exact
        ? numbers.bool(builder.select(exact.defined, exact.isWhole, numbers.truthOf(result).node))
        : result;
    },
  };
}

function bigIntOf({ numbers, integers }: Machine): Record<string, Native> {
  const wrapping = (signed: boolean): Native => (bits, x) => {
    const width = Object(bits).value;
    if (Number.isInteger(width) && width >= 0 && width <= 64 && isBig(x)) {
      return { ...integers.wrapped(numbers.integer(x), width, signed), big: true };
    }
    throw new Refusal(
      "`BigInt.asUintN` and `BigInt.asIntN` take a constant of up to 64, and a bigint.",
    );
  };
  return { asUintN: wrapping(false), asIntN: wrapping(true) };
}

/** `Atomics`, with `min` and `max` too. Each gives the value before, apart from `store`. */
export function atomicsOf({ arrays }: Machine): Value {
  const names = { add: "+", sub: "-", and: "&", or: "|", xor: "^" };
  const change = (name: string): Value =>
    callable(([array, index = UNDEFINED, ...operands]) => {
      if (array?.kind !== "view" || !array.atomic) {
        throw new Refusal(
          `\`${name}\` needs an array of atomics. Declare it as "atomic<u32>", "atomic<i32>" or "atomic<f32>".`,
        );
      }
      if (name === "load") return arrays.get(array, index);
      if (name === "store") return arrays.set(array, index, operands[0]), operands[0];
      return array.atomic(Object(names)[name] ?? name, index, operands);
    });
  const all = [...Object.keys(names), "min", "max", "exchange", "compareExchange", "load", "store"];
  return namespace("Atomics", Object.fromEntries(all.map((name) => [name, change(name)])));
}

function namespace(name: string, members: Record<string, Value>): Value {
  return callable(() => {
    throw new Refusal(`\`${name}\` is no function. Call one of its members.`);
  }, members);
}

export function globalsOf(machine: Machine): Record<string, Value> {
  const { numbers, integers, operators } = machine;
  const number = membersOf(machine, Number, numberOf(machine));
  return {
    Math: namespace("Math", membersOf(machine, Math, mathOf(machine))),
    Number: callable(([x = constant(0)]) => {
      if (!isBig(x)) return operators.numeric(x);
      return numbers.simplest({
        ...integers.required(numbers.integer(x), SAFE, PAST_SAFE),
        big: false,
      });
    }, number),
    BigInt: callable(([x = UNDEFINED]) => {
      if (x.kind === "constant" && Number.isInteger(x.value)) return constant(BigInt(x.value!));
      return numbers.simplest({ ...numbers.finite(x), big: true });
    }, membersOf(machine, BigInt, bigIntOf(machine))),
    Boolean: callable(([x = UNDEFINED]) => numbers.simplest(numbers.truthOf(x))),
    Array: constructorOf(machine),
    ...Object.fromEntries(
      Object.entries(TYPED_ARRAYS).map((
        [name, element],
      ) => [name, constructorOf(machine, element)]),
    ),
    Atomics: atomicsOf(machine),
    isNaN: number.isNaN,
    isFinite: callable(([x = UNDEFINED]) => machine.library("isFinite", operators.numeric(x))),
    Infinity: constant(Infinity),
    NaN: constant(NaN),
    undefined: UNDEFINED,
    // esbuild wraps functions in this call when it is told to keep their names.
    __name: callable(([first]) => first),
  };
}
