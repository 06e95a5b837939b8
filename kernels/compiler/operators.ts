// JavaScript's operators. Integers stay exact, and anything else is done in floats.
import { constantOf, Refusal } from "./builder.ts";
import { differenceOf, exactOf, type Known } from "./exact.ts";
import {
  BIG,
  INFINITE,
  isBig,
  isInteger,
  not,
  type Numbers,
  PAST_BIG,
  PAST_SAFE,
  SAFE,
} from "./numbers.ts";
import type { Node } from "./tree.ts";
import {
  type Bool,
  constant,
  describe,
  type Exact,
  type Float,
  type Integer,
  type Value,
} from "./values.ts";

/** The operators on constants, which are JavaScript's own. */
const FOLDS: Record<string, (a: number, b: number) => number | boolean> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "**": (a, b) => a ** b,
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "<<": (a, b) => a << b,
  ">>": (a, b) => a >> b,
  ">>>": (a, b) => a >>> b,
  "<": (a, b) => a < b,
  ">": (a, b) => a > b,
  "<=": (a, b) => a <= b,
  ">=": (a, b) => a >= b,
  "==": (a, b) => a == b,
  "!=": (a, b) => a != b,
  "===": (a, b) => a === b,
  "!==": (a, b) => a !== b,
};
const COMPARISONS = ["<", ">", "<=", ">=", "==", "!=", "===", "!=="];
const BITWISE = { "&": "and", "|": "or", "^": "xor" } as const;
const FLOATS = {
  "+": "floatAdd",
  "-": "floatSubtract",
  "*": "floatMultiply",
  "/": "floatDivide",
} as const;

const BY_ZERO = "A remainder, or a quotient of bigints, is taken by zero. Test the divisor first.";
/** Within one expression, a bigint is checked against 64 bits once it could pass this. */
const WIDEST = 2n ** 192n;

function isWhole(value: Value): boolean {
  return isInteger(value) || value.kind === "float" && !!value.whole;
}

export class Operators {
  /** `library` calls a function of library.ts. */
  constructor(
    private readonly numbers: Numbers,
    private readonly library: (name: string, ...args: Value[]) => Value,
  ) {}

  /** A number or a bigint as it is, and a boolean as 0 or 1. */
  numeric(value: Value): Value {
    return isBig(value) ? value : this.unary("+", value);
  }

  unary(operator: string, value: Value): Value {
    const { numbers, numbers: { builder } } = this, minusOne = constant(isBig(value) ? -1n : -1);
    if (operator === "!") return numbers.simplest(not(numbers.truthOf(value), builder));
    if (operator === "~") return this.binary("^", value, minusOne);
    numbers.assertNumeric(value);
    if (operator === "+" && isBig(value)) {
      throw new Refusal("`+` takes no bigint. Write `Number(x)`.");
    }
    if (value.kind === "constant") {
      return constant(operator === "+" ? Number(value.value) : -(value.value as number));
    }
    if (operator === "+") return value.kind === "float" ? value : numbers.integer(value);
    if (value.kind !== "float") return this.binary("-", constant(isBig(value) ? 0n : 0), value);
    const { integers } = numbers, { exact } = value;
    const negated = (): Exact => {
      const { defined, floor, isWhole } = exact!(),
        up = integers.fromBool(builder.op("not", isWhole));
      return {
        defined,
        isWhole,
        floor: integers.subtract(integers.constant(0), integers.add(floor, up)),
      };
    };
    return {
      ...value,
      node: builder.op("negate", value.node),
      exact: exact && negated,
      ratio: undefined,
    };
  }

  binary(operator: string, left: Value, right: Value): Value {
    const { numbers } = this, a = numbers.simplest(left), b = numbers.simplest(right);
    if (!(operator in FOLDS)) {
      throw new Refusal(`The operator \`${operator}\` cannot be compiled. Leave it out.`);
    }
    const constants = a.kind === "constant" && b.kind === "constant";
    const folded = (): Value => constant(FOLDS[operator](Object(a).value, Object(b).value));
    if (COMPARISONS.includes(operator)) {
      return constants ? folded() : numbers.simplest(this.#compare(operator, a, b));
    }
    numbers.assertNumeric(a), numbers.assertNumeric(b);
    const big = isBig(a);
    if (big !== isBig(b) || big && operator === ">>>") {
      throw new Refusal(
        `\`${operator}\` cannot take ${describe(a)} and ${
          describe(b)
        }. Convert with \`BigInt(x)\` or \`Number(x)\`.`,
      );
    }
    const fails = (operator === "%" || big && operator === "/") && Number(Object(b).value) === 0 ||
      big && ["**", "<<", ">>"].includes(operator) &&
        !(Object(b).value >= 0 && Object(b).value < 1024);
    if (constants && !fails) return folded();
    return numbers.simplest(big ? this.#bigints(operator, a, b) : this.#numbers(operator, a, b));
  }

  #remainder(a: Integer, b: Integer): [Integer, Integer] {
    const { integers, builder } = this.numbers, zero = integers.equal(b, integers.constant(0));
    builder.check(zero.node, BY_ZERO);
    return integers.divide(a, b);
  }

  #bigints(operator: string, left: Value, right: Value): Value {
    const { numbers, numbers: { integers } } = this;
    const { value: by } = Object(right),
      byPower = "/%".includes(operator) && by > 0n && (by & by - 1n) === 0n;
    const narrowed = (value: Integer): Integer =>
      byPower ? value : integers.required(value, [-BIG[1], BIG[1]], PAST_BIG);
    const [a, b] = [left, right].map((value) => numbers.integer(value))
      .map((value) => value.max > WIDEST || value.min < -WIDEST ? narrowed(value) : value);
    const amount = (most: bigint): Integer =>
      integers.required(b, [0n, most], `A shift or a power of a bigint must be from 0 to ${most}.`);
    if (operator === "**") return this.#power(left, { ...amount(2n ** 32n - 1n), big: true });
    const result = {
      "+": () => integers.add(a, b),
      "-": () => integers.subtract(a, b),
      "*": () => integers.multiply(a, b),
      "/": () => this.#remainder(narrowed(a), narrowed(b))[0],
      "%": () => this.#remainder(narrowed(a), narrowed(b))[1],
      "<<": () => integers.shiftLeft(a, amount(127n)),
      ">>": () =>
        integers.shiftRight(
          a,
          integers.min(amount(BIG[1]), integers.constant(32 * a.words.length)),
        ),
    }[operator as "+"]?.() ?? integers.bitwise(BITWISE[operator as "&"], a, b);
    return { ...result, big: true };
  }

  #numbers(operator: string, a: Value, b: Value): Value {
    const { numbers, numbers: { integers, builder } } = this;
    if (operator in BITWISE) {
      return integers.bitwise(BITWISE[operator as "&"], numbers.int32(a), numbers.int32(b));
    }
    if (["<<", ">>", ">>>"].includes(operator)) {
      const word = numbers.int32(a, operator !== ">>>"),
        by = integers.wrapped(numbers.int32(b), 5, false);
      return operator === "<<"
        ? integers.wrapped(integers.shiftLeft(word, by), 32, true)
        : integers.shiftRight(word, by);
    }
    const wholes = isWhole(a) && isWhole(b), both = isInteger(a) && isInteger(b);
    if (operator === "**") {
      if (both && numbers.integer(b).min >= 0n || b.kind === "constant" && b.value === 2) {
        return this.#power(a, b);
      }
      return { ...numbers.float(this.library("pow", a, b)), ...exactOf(numbers, operator, a, b) };
    }
    const divided = operator === "/" && both &&
      this.#wholeQuotient(numbers.integer(a), numbers.integer(b));
    if (divided) return divided;
    if (wholes && operator === "%") return this.#remainder(numbers.finite(a), numbers.finite(b))[1];
    if (wholes && operator === "*") {
      return integers.required(
        integers.multiply(numbers.finite(a), numbers.finite(b)),
        SAFE,
        PAST_SAFE,
      );
    }
    if (wholes && operator !== "/") {
      return this.#sum(operator, numbers.integer(a), numbers.integer(b));
    }
    const [x, y] = [a, b].map((value) => this.#operand(value)),
      known = exactOf(numbers, operator, a, b);
    const node = operator === "%"
      ? this.#floatRemainder(x, y, known)
      : builder.op(FLOATS[operator as "+"], x.node, y.node);
    return { kind: "float", node, fromIntegers: x.fromIntegers && y.fromIntegers, ...known };
  }

  /** A float to reckon with. A constant that its type would turn into 0 or Infinity is refused. */
  #operand(value: Value): Float {
    const float = this.numbers.float(value),
      { value: given } = Object(value),
      held = Math.abs(float.node.value!);
    if (value.kind !== "constant" || held === Math.abs(given) || held !== 0 && held !== Infinity) {
      return float;
    }
    throw new Refusal(
      `The constant ${given} is past the range of 32-bit floats. Declare a parameter or an input as "f64", or use other units.`,
    );
  }

  /** A sum or a difference of integers, either of which may be infinite. */
  #sum(operator: string, a: Integer, b: Integer): Integer {
    const { numbers, numbers: { integers, builder } } = this;
    const [left, right] = [a, b].map((value) => numbers.isInfinite(value));
    const infinite = builder.op("either", left, right), zero = integers.constant(0);
    const total = operator === "+" ? integers.add(a, b) : integers.subtract(a, b);
    const finite = integers.required(integers.select(infinite, zero, total), SAFE, PAST_SAFE);
    if (infinite.op === "constant" && !infinite.value) return finite;
    const cancels = builder.op("both", infinite, integers.equal(total, zero).node);
    builder.check(
      cancels,
      "Infinity is taken from Infinity, which gives no integer. Test for it first.",
    );
    const ends = [
      total.min < SAFE[0] ? -INFINITE : INFINITE,
      total.max > SAFE[1] ? INFINITE : -INFINITE,
    ];
    const [low, high] = ends.map((end) => integers.constant(end));
    return integers.select(
      infinite,
      integers.select(integers.isNegative(total), low, high),
      finite,
    );
  }

  /** `a / b` as an integer, if a test has shown that the remainder is zero. */
  #wholeQuotient(a: Integer, b: Integer): Integer | undefined {
    const { numbers, numbers: { integers, builder } } = this, zero = integers.constant(0);
    const isZero = (value: Integer): boolean => constantOf(integers.equal(value, zero).node) === 1;
    const finite = [a, b].every((value) => constantOf(numbers.isInfinite(value)) === 0);
    const isPower = b.min === b.max && b.min > 0n && b.min < 2n ** 31n &&
      (b.min & b.min - 1n) === 0n;
    const lowBits = isPower &&
      integers.bitwise("and", numbers.int32(a), integers.constant(b.min - 1n));
    const [quotient, remainder] = integers.divide(a, b);
    if (!finite || isZero(b) || !isZero(remainder) && !(lowBits && isZero(lowBits))) {
      return undefined;
    }
    return builder.check(integers.equal(b, zero).node, BY_ZERO), quotient;
  }

  #floatRemainder(x: Float, y: Float, known: Known): Node {
    const { numbers, numbers: { builder } } = this, zero = builder.constant("float", 0);
    builder.check(builder.op("floatEqual", y.node, zero), BY_ZERO);
    const exact = known.exact?.(), byOne = x.exact && !x.partial && constantOf(y.node) === 1;
    const rough = { ...x, node: exact ? builder.select(exact.defined, zero, x.node) : x.node };
    if (!byOne) numbers.assertExact(rough);
    let { node } = numbers.float(this.library("remainder", { ...rough, exact: undefined }, y));
    // A fraction that was rounded away must not read as none.
    if (byOne) {
      node = builder.select(
        builder.op("floatEqual", node, zero),
        builder.constant("float", 2 ** -24),
        node,
      );
    }
    return exact ? builder.select(exact.defined, numbers.float(exact.floor).node, node) : node;
  }

  /** A power whose exponent is a whole number that is not negative. */
  #power(base: Value, exponent: Value): Value {
    const { numbers, numbers: { integers } } = this,
      big = isBig(base),
      times = numbers.integer(exponent);
    if (times.min === times.max && times.max <= 8n) {
      let product: Value = constant(big ? 1n : 1);
      for (let k = 0; k < times.max; k++) product = k > 0 ? this.binary("*", product, base) : base;
      return product;
    }
    if (Number(Object(base).value) !== 2) {
      return this.library("power", base, exponent, constant(big ? 1n : 1));
    }
    const bits = integers.required(times, [0n, big ? 127n : 53n], big ? PAST_BIG : PAST_SAFE);
    return { ...integers.shiftLeft(integers.constant(1), bits), big };
  }

  #compare(operator: string, a: Value, b: Value): Bool {
    const { numbers, numbers: { builder } } = this;
    if (operator[0] === "!") return not(this.#compare(`=${operator.slice(1)}`, a, b), builder);
    if (operator[0] === ">") return this.#compare(`<${operator.slice(1)}`, b, a);
    if (operator[0] === "=") {
      const [x, y] = [a, b].map(describe), isPlain = [a, b].every(({ kind }) => kind !== "mixed");
      const nothing = [x, y].some((kind) => kind === "undefined" || kind === "null");
      if (isPlain && x !== y && (operator === "===" || nothing)) {
        return numbers.truthOf(constant(false));
      }
    }
    numbers.assertNumeric(a), numbers.assertNumeric(b);
    const kind = operator[0] === "=" ? "=" : operator;
    if (isInteger(a) && isInteger(b)) {
      return this.#compareIntegers(kind, numbers.integer(a), numbers.integer(b));
    }
    const x = numbers.float(a), y = numbers.float(b);
    if (kind === "=" && x.node === y.node) return not(numbers.bool(numbers.isNaN(x.node)), builder);
    const rough = builder.op(
      kind === "=" ? "floatEqual" : kind === "<" ? "floatLess" : "floatAtMost",
      x.node,
      y.node,
    );
    if (x.ratio && y.ratio && !builder.double) {
      const { defined, difference } = differenceOf(numbers, x.ratio, y.ratio);
      const exact = this.#compareIntegers(kind, difference, numbers.integers.constant(0));
      return numbers.bool(builder.select(defined, exact.node, rough));
    }
    // What is known of a float only while it stays whole is too slow to keep for the order of floats.
    const exactly = (value: Value): Exact | undefined =>
      kind !== "=" && Object(value).partial ? undefined : this.#exactOf(value, value === a ? b : a);
    const [first, second] = [a, b].map(exactly);
    if (kind === "=" && x.fromIntegers && y.fromIntegers) {
      const known = first && second && builder.op("both", first.defined, second.defined);
      for (const value of [a, b]) {
        if (value.kind === "float") numbers.assertExact(numbers.unless(known, value));
      }
    }
    if (!first || !second) return numbers.bool(rough);
    // One of the two is whole, so their floors decide, and then whether the other has a fraction.
    const { integers } = numbers, below = integers.less(first.floor, second.floor).node;
    const tie = kind === "="
      ? builder.op("both", first.isWhole, second.isWhole)
      : kind === "<"
      ? builder.op("not", second.isWhole)
      : first.isWhole;
    const level = builder.op("both", integers.equal(first.floor, second.floor).node, tie);
    const exact = kind === "=" ? level : builder.op("either", below, level);
    return numbers.bool(
      builder.select(builder.op("both", first.defined, second.defined), exact, rough),
    );
  }

  /** What is known exactly of a number that is compared with another, if one of the two is an integer. */
  #exactOf(value: Value, other: Value): Exact | undefined {
    const { numbers, numbers: { builder, integers } } = this,
      truth = (x: boolean): Node => builder.constant("bool", x);
    if (isInteger(value)) {
      const floor = numbers.integer(value);
      return { defined: builder.op("not", numbers.isInfinite(floor)), floor, isWhole: truth(true) };
    }
    if (!isInteger(other)) return undefined;
    if (value.kind !== "constant") return (value as Float).exact?.();
    const x = value.value as number;
    if (Number.isNaN(x)) return undefined;
    return {
      defined: truth(true),
      floor: integers.constant(Math.floor(x)),
      isWhole: truth(Number.isInteger(x)),
    };
  }

  #compareIntegers(kind: string, x: Integer, y: Integer): Bool {
    const { numbers, numbers: { integers, builder } } = this;
    // Beside a bigint, Infinity needs a greater integer to stand for it.
    const [a, b] = [x, y].map((value) =>
      x.big === y.big || !x.big && !y.big ? value : integers.select(
        numbers.isInfinite(value),
        integers.shiftLeft(value, integers.constant(256)),
        value,
      )
    );
    if (kind === "=") return integers.equal(a, b);
    return kind === "<" ? integers.less(a, b) : not(integers.less(b, a), builder);
  }

  /** `Math.min` or `Math.max` of two. */
  extreme(which: "min" | "max", a: Value, b: Value): Value {
    const { numbers, numbers: { builder, integers } } = this;
    if (isInteger(a) && isInteger(b)) {
      return integers[which](numbers.integer(a), numbers.integer(b));
    }
    const x = numbers.float(a), y = numbers.float(b), whole = isWhole(a) && isWhole(b);
    const fitsFloat = (value: Value): boolean =>
      !isInteger(value) || value.kind === "constant" ||
      numbers.integer(value).max <= 2n ** 24n && numbers.integer(value).min >= -(2n ** 24n);
    if (whole && !(fitsFloat(a) && fitsFloat(b))) {
      return integers[which](numbers.integer(a), numbers.integer(b));
    }
    return {
      kind: "float",
      node: builder.op(which, x.node, y.node),
      whole,
      fromIntegers: x.fromIntegers && y.fromIntegers,
      ...exactOf(numbers, which, a, b),
    };
  }
}
