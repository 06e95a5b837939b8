// Conversions among JavaScript's numbers as the compiler holds them: constants, integers and floats.
import { least, most } from "../support/bigints.ts";
import { type Builder, constantOf, Refusal } from "./builder.ts";
import { Integers } from "./integers.ts";
import { bitsOf, type Element, type Range, rangeOf } from "./request.ts";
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

/** The integers that a number holds exactly, and the bigints of 64 bits with or without a sign. */
export const SAFE: Range = [-(2n ** 53n), 2n ** 53n];
export const BIG: Range = [-(2n ** 63n), 2n ** 64n - 1n];
/** The integer that stands for Infinity, so that a search for the least of some integers stays exact. */
export const INFINITE = 2n ** 62n;

export const PAST_SAFE = "An integer is past 2^53, where JavaScript would round it. " +
  "Use a bigint; or `Math.imul` if it is meant to wrap, or `Math.fround` if it is meant to be a float.";
export const PAST_BIG =
  "A bigint is past 64 bits. If it is meant to wrap, write `BigInt.asUintN(64, x)` in the same expression.";
const NOT_EXACT = "A 32-bit float past 2^24 is used as an integer, and may have been rounded. " +
  'Keep to integers, as in `Math.floor(a / b)`, or declare a parameter as "f64".';

export function isBig(value: Value): boolean {
  return value.kind === "constant"
    ? typeof value.value === "bigint"
    : value.kind === "integer" && !!value.big;
}

/** Whether a value is held exactly as an integer. Infinity is, and so are booleans. */
export function isInteger(value: Value): boolean {
  if (value.kind !== "constant") return value.kind === "integer" || value.kind === "bool";
  const { value: x } = value;
  if (typeof x !== "number") return typeof x === "bigint" || typeof x === "boolean";
  return Math.abs(x) === Infinity || Number.isInteger(x) && Math.abs(x) <= 2 ** 53;
}

export function not({ node, assume }: Bool, builder: Builder): Bool {
  return {
    kind: "bool",
    node: builder.op("not", node),
    assume: assume && ((truth) => assume(!truth)),
  };
}

export class Numbers {
  readonly integers: Integers;

  constructor(readonly builder: Builder) {
    this.integers = new Integers(builder);
  }

  /** A value as a constant, if it can be only one. */
  simplest(value: Value): Value {
    if (value.kind === "bool" && value.node.op === "constant") return constant(!!value.node.value);
    if (value.kind !== "integer") return value;
    const { min, max } = this.integers.refined(value);
    if (min !== max) return value;
    return constant(
      value.big ? min : Number(min) * (min % INFINITE === 0n && min !== 0n ? Infinity : 1),
    );
  }

  bool(node: Node): Bool {
    return { kind: "bool", node };
  }

  truthOf(value: Value): Bool {
    const { builder, integers } = this;
    switch (value.kind) {
      case "bool":
        return value;
      case "mixed":
        return this.bool(value.truth);
      case "integer":
        return not(integers.equal(value, integers.constant(0)), builder);
      case "float":
        if (value.exact) {
          const { defined, floor, isWhole } = value.exact(),
            float = this.truthOf({ ...value, exact: undefined });
          const nonzero = builder.op(
            "either",
            this.truthOf(floor).node,
            builder.op("not", isWhole),
          );
          return this.bool(builder.select(defined, nonzero, float.node));
        }
        return this.bool(
          builder.op("floatLess", builder.constant("float", 0), builder.op("abs", value.node)),
        );
      default:
        return this.bool(builder.constant("bool", value.kind !== "constant" || !!value.value));
    }
  }

  /** Refuses what is no number, bigint or boolean. */
  assertNumeric(value: Value): void {
    if (
      isInteger(value) || value.kind === "float" ||
      value.kind === "constant" && typeof value.value === "number"
    ) return;
    const remedy = value.kind === "mixed"
      ? " Give it a value of one type on every path."
      : Object(value).keys
      ? ` Take one of its members, as in \`({ ${Object(value).keys[0]} }) => ...\`.`
      : "";
    throw new Refusal(`A number is needed here, but this is ${describe(value)}.${remedy}`);
  }

  /** Whether an integer is Infinity or its negative. */
  isInfinite(value: Integer): Node {
    const { integers, builder } = this;
    if (value.big) return builder.constant("bool", false);
    const [low, high] = [-INFINITE, INFINITE].map((end) =>
      integers.equal(value, integers.constant(end)).node
    );
    return builder.op("either", low, high);
  }

  isNaN(x: Node): Node {
    const { builder } = this,
      size = builder.op("and", builder.op("toBits", x), builder.word(0x7fffffff));
    // A GPU's compiler may assume that a float equals itself, so the bits are tested.
    return builder.op("less", builder.word(0x7f800000), size);
  }

  float(value: Value): Float {
    const { builder, integers } = this;
    this.assertNumeric(value);
    if (value.kind === "float") return value;
    const made = (node: Node): Float => ({ kind: "float", node, fromIntegers: true });
    if (value.kind === "constant") return made(builder.constant("float", Number(value.value)));
    const a = this.integer(value);
    if (a.words.length === 1) {
      return made(builder.op(a.min < 0n ? "fromSigned" : "fromWord", a.words[0]));
    }
    const finite = integers.abs(a).words.map((word) => builder.op("fromWord", word)).reduceRight((
      high,
      low,
    ) =>
      builder.op(
        "floatAdd",
        builder.op("floatMultiply", high, builder.constant("float", 2 ** 32)),
        low,
      )
    );
    const size = builder.select(this.isInfinite(a), builder.constant("float", Infinity), finite);
    return made(builder.select(integers.isNegative(a), builder.op("negate", size), size));
  }

  /** Fails the run if a float that comes from integers is too large to be an exact one. */
  assertExact({ node, fromIntegers }: Float): void {
    const { builder } = this;
    if (!fromIntegers || builder.double || node.op === "constant") return;
    const size = builder.op("abs", node),
      [top, infinity] = [2 ** 24, Infinity].map((x) => builder.constant("float", x));
    builder.check(
      builder.op(
        "both",
        builder.op("floatAtMost", top, size),
        builder.op("floatLess", size, infinity),
      ),
      NOT_EXACT,
    );
  }

  /** A float with no fraction, as an integer. One that is NaN or past 2^53 fails the run. */
  #fromWhole(value: Float): Integer {
    const { builder, integers } = this, { node } = value, size = builder.op("abs", node);
    const of = (x: number): Node => builder.constant("float", x);
    this.assertExact(value);
    builder.check(
      this.isNaN(node),
      "An integer is needed, but the number is NaN. Test it with `Number.isNaN` first.",
    );
    builder.check(builder.op("floatLess", of(2 ** 53), size), PAST_SAFE);
    const high = builder.op("floor", builder.op("floatMultiply", size, of(2 ** -32)));
    const low = builder.op("floatSubtract", size, builder.op("floatMultiply", high, of(2 ** 32)));
    const narrow = value.fromIntegers && !builder.double && node.op !== "constant";
    const words = (narrow ? [size] : [low, high]).map((part) => builder.op("toWord", part));
    const whole = integers.of(words, 0n, narrow ? 2n ** 24n : SAFE[1]);
    return integers.negatedIf(builder.op("floatLess", node, of(0)), whole);
  }

  /** A float that is 0 where a test is true, so that no check of it fails there. */
  unless(test: Node | undefined, value: Float): Float {
    const { builder } = this, { whole, fromIntegers, node } = value;
    return {
      kind: "float",
      whole,
      fromIntegers,
      node: test ? builder.select(test, builder.constant("float", 0), node) : node,
    };
  }

  /** Whether a value may be known to be a certain integer, though it is held as a float. */
  mayBeInteger(value: Value): boolean {
    if (value.kind === "float") return !!(value.exact || value.whole && value.fromIntegers);
    return isInteger(value) || Number.isInteger(Object(value).value);
  }

  /** The integer that a value is known to be, or Infinity where it is not known to be one. */
  integerOrInfinity(value: Value): Integer {
    const { builder, integers } = this, infinity = integers.constant(INFINITE);
    if (isInteger(value)) return this.integer(value);
    if (value.kind !== "float" || !this.mayBeInteger(value)) return infinity;
    const exact = value.exact?.(),
      top = builder.constant("float", builder.double ? 2 ** 53 : 2 ** 24);
    const small = builder.op("floatLess", builder.op("abs", value.node), top);
    const rough = value.whole && value.fromIntegers
      ? integers.select(
        small,
        this.#fromWhole(this.unless(builder.op("not", small), value)),
        infinity,
      )
      : infinity;
    return exact
      ? integers.select(builder.op("both", exact.defined, exact.isWhole), exact.floor, rough)
      : rough;
  }

  /** What is known of a float that is some integer, or is unknown where that is infinite or past 2^53. */
  knownAs(value: Integer): Exact {
    const { builder, integers } = this, [low, high] = SAFE.map((end) => integers.constant(end));
    const unknown = builder.op(
      "either",
      integers.less(value, low).node,
      integers.less(high, value).node,
    );
    const floor = integers.select(unknown, integers.constant(0), value);
    return {
      defined: builder.op("not", unknown),
      isWhole: builder.constant("bool", true),
      floor: integers.within(
        floor,
        most(least(value.min, 0n), SAFE[0]),
        least(most(value.max, 0n), SAFE[1]),
      ),
    };
  }

  /** A value as an integer. If it has a fraction, the run fails for a `reason`. */
  integer(
    value: Value,
    reason: string = "An integer is needed, but the number has a fraction. Round it.",
  ): Integer {
    const { builder, integers } = this;
    if (value.kind === "integer") return integers.refined(value);
    if (value.kind === "bool") return integers.fromBool(value.node);
    if (value.kind === "constant" && isInteger(value)) {
      const x = value.value as number, infinite = x === Infinity || x === -Infinity;
      return {
        ...integers.constant(infinite ? BigInt(Math.sign(x)) * INFINITE : x),
        big: isBig(value),
      };
    }
    const float = this.float(value);
    if (value.kind === "constant") {
      builder.check(
        builder.constant("bool", true),
        Number.isInteger(value.value) ? PAST_SAFE : reason,
      );
      return integers.constant(0);
    }
    if (float.exact) {
      const { defined, floor, isWhole } = float.exact();
      builder.check(
        builder.select(
          defined,
          builder.op("not", isWhole),
          builder.constant("bool", !float.partial),
        ),
        reason,
      );
      return float.partial
        ? integers.select(defined, floor, this.integer(this.unless(defined, float), reason))
        : floor;
    }
    const whole = this.#fromWhole(float);
    if (!float.whole) {
      builder.check(builder.op("floatLess", builder.op("floor", float.node), float.node), reason);
    }
    return whole;
  }

  /** An integer that is not infinite, or else the run fails. */
  finite(value: Value): Integer {
    const a = this.integer(value);
    return a.big ? a : this.integers.required(a, SAFE, PAST_SAFE);
  }

  /** `Math.floor` and its relatives. */
  rounded(how: "floor" | "ceil" | "trunc" | "round", value: Value): Value {
    const { builder, integers } = this;
    if (isInteger(value)) return this.integer(value);
    const float = this.float(value), { node, partial } = float, known = float.exact?.();
    const exact = how !== "round" || known?.roundsUp || known && constantOf(known.isWhole)
      ? known
      : undefined;
    const exactly = ({ floor, isWhole, roundsUp }: Exact): Integer => {
      const fraction = builder.op("not", isWhole), never = builder.constant("bool", false);
      const rises = {
        floor: never,
        ceil: fraction,
        round: roundsUp ?? never,
        trunc: builder.op("both", fraction, integers.isNegative(floor)),
      };
      return integers.add(floor, integers.fromBool(rises[how]));
    };
    if (exact && !partial) {
      builder.check(
        builder.op("not", exact.defined),
        "A division by zero, or a root or a logarithm that is not finite, is rounded to an integer. Test for it first.",
      );
      return integers.required(exactly(exact), SAFE, PAST_SAFE);
    }
    const floor = builder.op("floor", node), of = (x: number): Node => builder.constant("float", x);
    const result = {
      floor: () => floor,
      trunc: () => builder.op("trunc", node),
      ceil: () => builder.op("negate", builder.op("floor", builder.op("negate", node))),
      round: () =>
        builder.select(
          builder.op("floatAtMost", of(0.5), builder.op("floatSubtract", node, floor)),
          builder.op("floatAdd", floor, of(1)),
          floor,
        ),
    }[how]();
    const rounded: Float = {
      kind: "float",
      node: result,
      whole: true,
      fromIntegers: float.fromIntegers,
    };
    if (!exact) return rounded;
    const whole = this.knownAs(
      integers.select(exact.defined, exactly(exact), integers.constant(INFINITE)),
    );
    return { ...rounded, partial, exact: () => whole };
  }

  /** The 32 bits that JavaScript's bit operators take of a number. */
  int32(value: Value, signed: boolean = true): Integer {
    const { builder, integers } = this;
    if (value.kind === "constant" && typeof value.value === "number") {
      return integers.constant(signed ? value.value | 0 : value.value >>> 0);
    }
    if (isInteger(value)) return integers.wrapped(this.integer(value), 32, signed);
    const float = this.float(value), exact = float.exact?.();
    if (exact) {
      const { defined, floor, isWhole } = exact;
      const rises = builder.op("both", builder.op("not", isWhole), integers.isNegative(floor));
      const whole = integers.select(
        defined,
        integers.add(floor, integers.fromBool(rises)),
        float.partial ? this.int32(this.unless(defined, float)) : integers.constant(0),
      );
      return integers.wrapped(whole, 32, signed);
    }
    const size = builder.op("and", builder.op("toBits", float.node), builder.word(0x7fffffff));
    const finite = builder.double
      ? builder.op("floatLess", builder.op("abs", float.node), builder.constant("float", Infinity))
      : builder.op("less", size, builder.word(0x7f800000));
    const node = builder.select(
      finite,
      builder.op("trunc", float.node),
      builder.constant("float", 0),
    );
    return integers.wrapped(this.#fromWhole({ ...float, node }), 32, signed);
  }

  /** A value as an item of some type holds it. If it does not fit `where`, the run fails. */
  fitted(value: Value, element: Element, where: string): Integer | Float {
    this.assertNumeric(value);
    const big = element[0] !== "f" && bitsOf(element) === 64;
    if (isBig(value) !== big) {
      throw new Refusal(
        `${where} holds ${element}, but this is ${describe(value)}. Convert it with \`${
          big ? "BigInt" : "Number"
        }(x)\`.`,
      );
    }
    if (element[0] === "f") {
      const { node } = this.float(value);
      return { kind: "float", node: element === "f32" ? this.builder.op("fround", node) : node };
    }
    const [min, max] = rangeOf(element),
      reason = `A value does not fit ${where}, which holds whole numbers from ${min} to ${max}. ` +
        (big
          ? "Wrap it with `BigInt.asUintN` or `BigInt.asIntN`."
          : "Round it, wrap it with `>>> 0` or `| 0`, or use another type.");
    return { ...this.integers.required(this.integer(value, reason), [min, max], reason), big };
  }

  /** The nodes that store a value as an item of some type. */
  stored(value: Value, element: Element, where: string): Node[] {
    const item = this.fitted(value, element, where);
    return item.kind === "float" ? [item.node] : this.integers.wordsOf(item, item.big ? 2 : 1);
  }

  /** The value of an item of some type, given what makes its float or each of its words. */
  item(element: Element, partAt: (word: number) => Node, range?: Range): Value {
    if (element[0] === "f") return { kind: "float", node: partAt(0) };
    const big = bitsOf(element) === 64, words = (big ? [0, 1] : [0]).map(partAt);
    return { ...this.integers.of(words, ...range ?? rangeOf(element)), big };
  }

  /** A value as a variable or a member keeps it. Within one expression, a bigint may be wider. */
  kept(value: Value): Value {
    if (value.kind === "group" || value.kind === "view") value.named = true;
    if (!isBig(value)) return value;
    const a = this.integer(value);
    return BIG[0] <= a.min && a.max <= BIG[1]
      ? value
      : { ...this.integers.required(a, BIG, PAST_BIG), big: true };
  }
}
