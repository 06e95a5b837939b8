// What is known exactly of floats that come from integers, where 32 bits would round them: the whole
// parts of quotients, roots and logarithms, and the results of arithmetic for as long as they stay whole.
import { least, most } from "../support/bigints.ts";
import { INFINITE, isInteger, type Numbers, SAFE } from "./numbers.ts";
import type { Node } from "./tree.ts";
import type { Exact, Float, Integer, Value } from "./values.ts";

/** Whether an integer is finite and at least `lowest`, and its value wherever it is. */
function domainOf({ builder, integers }: Numbers, x: Integer, lowest: bigint): [Node, Integer] {
  const [low, high] = [lowest, SAFE[1]].map((end) => integers.constant(end));
  const outside = builder.op("either", integers.less(x, low).node, integers.less(high, x).node);
  const clamped = (end: bigint): bigint => least(most(end, lowest), SAFE[1]);
  const inside = integers.select(outside, integers.constant(clamped(x.min)), x);
  return [builder.op("not", outside), integers.within(inside, clamped(x.min), clamped(x.max))];
}

export function exactRoot(numbers: Numbers, x: Integer): Exact {
  const { builder, integers } = numbers, [defined, n] = domainOf(numbers, x, 0n);
  const one = integers.constant(1), top = integers.constant(Math.floor(Math.sqrt(Number(n.max))));
  const rough = builder.op(
    "toWord",
    builder.op("floor", builder.op("sqrt", numbers.float(n).node)),
  );
  let root = integers.min(integers.of([rough], 0n, 2n ** 27n), top);
  // One step of Newton's method brings a root of more bits than a float has to within 1.
  if (n.max > 2n ** 40n) {
    const [quotient] = integers.divide(n, integers.max(root, one));
    root = integers.min(integers.shiftRight(integers.add(root, quotient), one), top);
  }
  const exceeds = (r: Integer): Node => integers.less(n, integers.multiply(r, r)).node;
  const next = integers.add(root, one);
  const near = integers.select(
    exceeds(root),
    integers.subtract(root, one),
    integers.select(exceeds(next), root, next),
  );
  const floor = integers.within(near, 0n, top.max), square = integers.multiply(floor, floor);
  return {
    defined,
    floor,
    isWhole: integers.equal(square, n).node,
    roundsUp: integers.less(integers.add(square, floor), n).node,
  };
}

export function exactLogarithm(numbers: Numbers, x: Integer, base: bigint): Exact {
  const { builder, integers } = numbers, [defined, n] = domainOf(numbers, x, 1n);
  let floor = integers.constant(-1), isWhole = builder.constant("bool", false), steps = 0n;
  for (let power = 1n; power <= n.max; power *= base, steps++) {
    const step = integers.constant(power);
    floor = integers.add(floor, integers.fromBool(builder.op("not", integers.less(n, step).node)));
    isWhole = builder.op("either", isWhole, integers.equal(n, step).node);
  }
  return { defined, floor: integers.within(floor, 0n, steps - 1n), isWhole };
}

export type Known = Pick<Float, "exact" | "partial" | "ratio">;

/** `a / b`, where both sizes are below 2^64. It is not defined where `unknown` is true. */
function exactQuotient(numbers: Numbers, a: Integer, b: Integer, unknown: Node): Exact {
  const { builder, integers } = numbers, zero = integers.constant(0);
  const [quotient, remainder] = integers.divide(a, b),
    isWhole = integers.equal(remainder, zero).node;
  const opposite = builder.select(
    integers.isNegative(b),
    builder.op("not", integers.isNegative(a)),
    integers.isNegative(a),
  );
  const falls = builder.op("both", builder.op("not", isWhole), opposite);
  const rest = integers.abs(remainder), size = integers.abs(b), twice = integers.add(rest, rest);
  const { defined, floor } = numbers.knownAs(integers.subtract(quotient, integers.fromBool(falls)));
  return {
    defined: builder.op(
      "both",
      defined,
      builder.op("not", builder.op("either", unknown, integers.equal(b, zero).node)),
    ),
    floor,
    isWhole,
    roundsUp: builder.op(
      "not",
      builder.select(falls, integers.less(size, twice).node, integers.less(twice, size).node),
    ),
  };
}

/** A power by six squarings, or Infinity where it is past 2^53 or its exponent is negative. */
function powerOf(numbers: Numbers, base: Integer, exponent: Integer): Integer {
  const { builder, integers } = numbers,
    [one, infinity] = [1n, INFINITE].map((each) => integers.constant(each));
  const times = (a: Integer, b: Integer): Integer => {
    const { defined, floor } = numbers.knownAs(integers.multiply(a, b));
    return integers.select(defined, floor, infinity);
  };
  let power = one;
  for (let bit = 0; bit < 6; bit++, base = times(base, base)) {
    power = times(
      power,
      integers.select(builder.op("hasBit", exponent.words[0], builder.word(bit)), base, one),
    );
  }
  const outside = builder.op(
    "either",
    integers.isNegative(exponent),
    integers.less(integers.constant(63), exponent).node,
  );
  return integers.select(outside, infinity, power);
}

/** An integer with the sign of `a / b - c / d`, and whether all four are finite and no divisor is 0. */
export function differenceOf(
  numbers: Numbers,
  [a, b]: Integer[],
  [c, d]: Integer[],
): { defined: Node; difference: Integer } {
  const { builder, integers } = numbers, divisor = integers.multiply(b, d);
  const unknown = [a, b, c, d].reduce(
    (any, each) => builder.op("either", any, numbers.isInfinite(each)),
    integers.equal(divisor, integers.constant(0)).node,
  );
  const crossed = integers.subtract(integers.multiply(a, d), integers.multiply(c, b));
  return {
    defined: builder.op("not", unknown),
    difference: integers.negatedIf(integers.isNegative(divisor), crossed),
  };
}

/** A quotient of integers, or a constant such as 0.25, as two integers. */
function ratioOf({ integers }: Numbers, value: Value): Float["ratio"] {
  if (value.kind !== "constant") return Object(value).ratio;
  const scaled = Number(value.value) * 2 ** 16;
  return Number.isSafeInteger(scaled)
    ? [integers.constant(scaled), integers.constant(2 ** 16)]
    : undefined;
}

/** What is known exactly of the float that an operator, `min` or `max` gives. Its code is made if it is used. */
export function exactOf(numbers: Numbers, operator: string, left: Value, right: Value): Known {
  const { builder, integers } = numbers,
    [float, other] = isInteger(left) ? [right, left] : [left, right];
  const either = (a: Integer, b: Integer): Node =>
    builder.op("either", numbers.isInfinite(a), numbers.isInfinite(b));
  const ratio = operator === "*" && isInteger(other) && ratioOf(numbers, float);
  if (ratio) {
    const [a, b] = [ratio[0], numbers.integer(other)], product = integers.multiply(a, b);
    const fits = most(product.max, -product.min) < 2n ** 64n,
      unknown = builder.op("either", either(a, b), numbers.isInfinite(ratio[1]));
    if (fits) {
      return {
        exact: () => exactQuotient(numbers, product, ratio[1], unknown),
        partial: most(product.max, -product.min) > SAFE[1],
      };
    }
  }
  if (![left, right].every((value) => numbers.mayBeInteger(value))) return {};
  const operands = (): Integer[] => [left, right].map((value) => numbers.integerOrInfinity(value));
  if (operator === "/") {
    const partial = !isInteger(float), ratio = partial ? undefined : operands() as Float["ratio"];
    return {
      partial,
      ratio,
      exact: ([a, b] = operands()) => exactQuotient(numbers, a, b, either(a, b)),
    };
  }
  // An integer that is added to a quotient, or taken from it, leaves its fraction as it is.
  if (
    (operator === "+" || operator === "-" && float === left) && isInteger(other) &&
    float.kind === "float" && float.exact
  ) {
    const exact = (): Exact => {
      const known = float.exact!(), by = numbers.integer(other);
      const { defined, floor } = numbers.knownAs(
        integers[operator === "+" ? "add" : "subtract"](known.floor, by),
      );
      return { ...known, floor, defined: builder.op("both", defined, known.defined) };
    };
    return { exact, partial: float.partial };
  }
  const exact = (): Exact => {
    const [a, b] = operands(), infinity = integers.constant(INFINITE);
    if (operator === "min" || operator === "max") {
      const second = builder.op(
        "floatLess",
        ...[right, left].map((value) => numbers.float(value).node),
      );
      return numbers.knownAs(
        integers.select(
          either(a, b),
          operator === "min" ? integers.select(second, b, a) : integers.select(second, a, b),
          integers[operator](a, b),
        ),
      );
    }
    const unknown = builder.op(
      "either",
      either(a, b),
      operator === "%"
        ? integers.equal(b, integers.constant(0)).node
        : builder.constant("bool", false),
    );
    const [x, y] = [a, b].map((each) => numbers.knownAs(each).floor);
    const result = operator === "%"
      ? integers.divide(x, y)[1]
      : operator === "**"
      ? powerOf(numbers, x, y)
      : integers[({ "+": "add", "-": "subtract", "*": "multiply" } as const)[operator as "+"]](
        x,
        y,
      );
    return numbers.knownAs(integers.select(unknown, infinity, result));
  };
  return { exact, partial: true };
}
