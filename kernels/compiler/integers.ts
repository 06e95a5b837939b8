// Exact integers over 32-bit words. The range of each result decides how many words it has, so most
// take one. A word that nothing needs is dropped later, with the rest of the dead code.
import { least, most } from "../support/bigints.ts";
import { type Builder, constantOf } from "./builder.ts";
import type { Range } from "./request.ts";
import type { Node, Operation } from "./tree.ts";
import type { Bool, Integer } from "./values.ts";

function bitLength(value: bigint): number {
  return value === 0n ? 0 : value.toString(2).length;
}

/** The number of words that hold a range. They have a sign only if it has negative numbers. */
export function wordsFor(min: bigint, max: bigint): number {
  const bits = min < 0n ? 1 + bitLength(most(~min, max, 0n)) : bitLength(max);
  return Math.max(1, Math.ceil(bits / 32));
}

export class Integers {
  /** Narrower ranges that hold on the present path, and pairs `a<b`, by key. It is replaced, never changed. */
  facts: ReadonlyMap<string, Range> = new Map();

  constructor(private readonly builder: Builder) {}

  #op(op: Operation, ...args: Node[]): Node {
    return this.builder.op(op, ...args);
  }

  /** The integer that the low ones of some words hold, given that it lies in a range. */
  of(words: Node[], min: bigint, max: bigint): Integer {
    words = Array.from(
      { length: wordsFor(min, max) },
      (_, k) =>
        min === max
          ? this.builder.word(Number(BigInt.asUintN(32, min >> BigInt(32 * k))))
          : words[k],
    );
    return {
      kind: "integer",
      words,
      min,
      max,
      key: `${words.map(({ id }) => id)}${min < 0n ? "s" : "u"}`,
    };
  }

  constant(value: bigint | number): Integer {
    return this.of([], BigInt(value), BigInt(value));
  }

  /** An integer with the range that it has on the present path. */
  refined(a: Integer): Integer {
    const fact = this.facts.get(a.key);
    if (!fact) return a;
    const [min, max] = [most(a.min, fact[0]), least(a.max, fact[1])];
    return min > max ? a : { ...this.within(a, min, max), key: a.key, big: a.big };
  }

  /** An integer that is known to lie in a range. */
  within(a: Integer, min: bigint, max: bigint): Integer {
    return this.of(this.wordsOf(a, wordsFor(min, max)), min, max);
  }

  /** So many words of an integer, its sign extended. */
  wordsOf({ words, min }: Integer, length: number): Node[] {
    const { builder } = this;
    const fill = (): Node =>
      min < 0n ? this.#op("shiftRightSigned", words.at(-1)!, builder.word(31)) : builder.word(0);
    return Array.from({ length }, (_, k) => words[k] ?? fill());
  }

  #note(key: string, min: bigint, max: bigint): void {
    const [oldMin, oldMax] = this.facts.get(key) ?? [min, max];
    this.facts = new Map(this.facts).set(key, [most(min, oldMin), least(max, oldMax)]);
  }

  #sum(a: Node[], b: Node[], op: "add" | "subtract"): Node[] {
    const { builder } = this, [one, zero] = [builder.word(1), builder.word(0)];
    const wraps = (before: Node, after: Node, operand: Node): Node =>
      op === "add"
        ? this.#op("less", after, operand.op === "constant" ? operand : before)
        : this.#op("less", before, operand);
    let carry = zero;
    return a.map((word, k) => {
      const partial = this.#op(op, word, b[k]), whole = this.#op(op, partial, carry);
      if (k + 1 === a.length) return whole;
      const wrapped = this.#op("either", wraps(word, partial, b[k]), wraps(partial, whole, carry));
      return carry = builder.select(wrapped, one, zero), whole;
    });
  }

  add(x: Integer, y: Integer): Integer {
    const a = this.refined(x), b = this.refined(y), min = a.min + b.min, max = a.max + b.max;
    const length = wordsFor(min, max);
    return this.of(this.#sum(this.wordsOf(a, length), this.wordsOf(b, length), "add"), min, max);
  }

  subtract(x: Integer, y: Integer): Integer {
    const a = this.refined(x), b = this.refined(y), min = a.min - b.max, max = a.max - b.min;
    const length = wordsFor(min, max);
    return this.of(
      this.#sum(this.wordsOf(a, length), this.wordsOf(b, length), "subtract"),
      min,
      max,
    );
  }

  multiply(x: Integer, y: Integer): Integer {
    const a = this.refined(x), b = this.refined(y), zero = this.builder.word(0);
    const corners = [a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max];
    const min = a.key === b.key ? most(least(...corners), 0n) : least(...corners),
      max = most(...corners);
    const length = wordsFor(min, max), others = this.wordsOf(b, length);
    let total: Node[] | undefined;
    this.wordsOf(a, length).forEach((word, at) => {
      for (const [op, shift] of [["multiply", at], ["multiplyHigh", at + 1]] as const) {
        const row = others.map((_, k) => k < shift ? zero : this.#op(op, word, others[k - shift]));
        total = total ? this.#sum(total, row, "add") : row;
      }
    });
    return this.of(total!, min, max);
  }

  select(test: Node, x: Integer, y: Integer): Integer {
    const a = this.refined(x), b = this.refined(y);
    if (test.op === "constant") return test.value ? a : b;
    const min = least(a.min, b.min), max = most(a.max, b.max), length = wordsFor(min, max);
    const others = this.wordsOf(b, length);
    return this.of(
      this.wordsOf(a, length).map((word, k) => this.builder.select(test, word, others[k])),
      min,
      max,
    );
  }

  /** 1 where a test is true, and 0 elsewhere. */
  fromBool(test: Node): Integer {
    return this.select(test, this.constant(1), this.constant(0));
  }

  #known(truth: boolean): Bool {
    return { kind: "bool", node: this.builder.constant("bool", truth) };
  }

  less(x: Integer, y: Integer): Bool {
    const a = this.refined(x), b = this.refined(y), pair = `${a.key}<${b.key}`;
    if (a.max < b.min || this.facts.has(pair)) return this.#known(true);
    if (a.min >= b.max) return this.#known(false);
    const min = least(a.min, b.min), length = wordsFor(min, most(a.max, b.max));
    const others = this.wordsOf(b, length);
    const node = this.wordsOf(a, length).reduce((lower, word, k) => {
      const less = this.#op(k + 1 === length && min < 0n ? "lessSigned" : "less", word, others[k]);
      return k === 0
        ? less
        : this.#op("either", less, this.#op("both", this.#op("equal", word, others[k]), lower));
    }, others[0]);
    const assume = (truth: boolean): void => {
      if (truth) this.#note(pair, 0n, 0n);
      this.#note(a.key, truth ? a.min : b.min, truth ? b.max - 1n : a.max);
      this.#note(b.key, truth ? a.min + 1n : b.min, truth ? b.max : a.max);
    };
    return { kind: "bool", node, assume };
  }

  equal(x: Integer, y: Integer): Bool {
    const a = this.refined(x), b = this.refined(y);
    if (a.max < b.min || b.max < a.min) return this.#known(false);
    const length = wordsFor(least(a.min, b.min), most(a.max, b.max)),
      others = this.wordsOf(b, length);
    const node = this.wordsOf(a, length).map((word, k) => this.#op("equal", word, others[k]))
      .reduce((all, each) => this.#op("both", all, each));
    const assume = (truth: boolean): void => {
      for (const [one, { min, max }] of [[a, b], [b, a]]) {
        if (truth) this.#note(one.key, min, max);
        else if (min === max) {
          this.#note(one.key, one.min + BigInt(one.min === min), one.max - BigInt(one.max === max));
        }
      }
    };
    return { kind: "bool", node, assume };
  }

  isNegative(a: Integer): Node {
    return this.less(a, this.constant(0)).node;
  }

  /** An integer that must lie in a range, or else the run fails for a `reason`. */
  required(x: Integer, [low, high]: Range, reason: string): Integer {
    const a = this.refined(x);
    if (low <= a.min && a.max <= high) return a;
    const outside = this.#op(
      "either",
      this.less(a, this.constant(low)).node,
      this.less(this.constant(high), a).node,
    );
    this.builder.check(outside, reason);
    const clamped = (end: bigint): bigint => least(most(end, low), high);
    return this.within(a, clamped(a.min), clamped(a.max));
  }

  negatedIf(test: Node, a: Integer): Integer {
    return this.select(test, this.subtract(this.constant(0), a), a);
  }

  abs(x: Integer): Integer {
    const a = this.refined(x);
    return this.within(
      this.negatedIf(this.isNegative(a), a),
      most(a.min, -a.max, 0n),
      most(-a.min, a.max),
    );
  }

  min(x: Integer, y: Integer): Integer {
    const a = this.refined(x), b = this.refined(y);
    return this.within(
      this.select(this.less(a, b).node, a, b),
      least(a.min, b.min),
      least(a.max, b.max),
    );
  }

  max(x: Integer, y: Integer): Integer {
    const a = this.refined(x), b = this.refined(y);
    return this.within(
      this.select(this.less(a, b).node, b, a),
      most(a.min, b.min),
      most(a.max, b.max),
    );
  }

  /** The quotient, rounded toward zero, and the remainder. Both sizes are below 2^64, and `y` is not 0. */
  divide(x: Integer, y: Integer): [quotient: Integer, remainder: Integer] {
    const a = this.abs(x), b = this.abs(y), divisor = most(b.min, 1n);
    const range = [a.min / most(b.max, 1n), a.max / divisor] as const;
    let quotient: Integer, remainder: Integer | undefined;
    if (b.max <= divisor && (divisor & divisor - 1n) === 0n) {
      quotient = this.shiftRight(a, this.constant(bitLength(divisor) - 1));
      remainder = this.bitwise("and", a, this.constant(divisor - 1n));
    } else if (most(a.max, b.max) < 2n ** 32n) {
      quotient = this.of([this.#op("divide", a.words[0], b.words[0])], ...range);
    } else {
      const words = [...this.wordsOf(a, 2), ...this.wordsOf(b, 2)];
      quotient = this.of(
        [this.#op("quotientLow", ...words), this.#op("quotientHigh", ...words)],
        ...range,
      );
    }
    remainder ??= this.within(
      this.subtract(a, this.multiply(quotient, b)),
      0n,
      least(a.max, most(b.max - 1n, 0n)),
    );
    const below = this.isNegative(x),
      opposite = this.builder.select(this.isNegative(y), this.#op("not", below), below);
    return [this.negatedIf(opposite, quotient), this.negatedIf(below, remainder)];
  }

  bitwise(op: "and" | "or" | "xor", x: Integer, y: Integer): Integer {
    const a = this.refined(x), b = this.refined(y);
    const masks = op === "and" ? [a, b].filter(({ min }) => min >= 0n).map(({ max }) => max) : [];
    const top = (1n << BigInt(bitLength(most(a.max, b.max, ~a.min, ~b.min, 0n)))) - 1n;
    const min = masks.length > 0 || least(a.min, b.min) >= 0n ? 0n : ~top,
      max = least(top, ...masks);
    const length = wordsFor(min, max), others = this.wordsOf(b, length);
    return this.of(
      this.wordsOf(a, length).map((word, k) => this.#op(op, word, others[k])),
      min,
      max,
    );
  }

  /** The low bits of an integer, with or without a sign. */
  wrapped(x: Integer, bits: number, signed: boolean): Integer {
    const a = this.refined(x), size = 1n << BigInt(bits), min = signed ? -size / 2n : 0n;
    if (min <= a.min && a.max < min + size) return a;
    const words = this.wordsOf(a, Math.ceil(bits / 32)), spare = this.builder.word(-bits & 31);
    if (bits > 0) {
      words.push(
        this.#op(
          signed ? "shiftRightSigned" : "shiftRight",
          this.#op("shiftLeft", words.pop()!, spare),
          spare,
        ),
      );
    }
    return this.of(words, min, min + size - 1n);
  }

  /** Words that are moved by an `amount` of bits: up if `direction` is 1, or down, with `fill` coming in. */
  #shifted(words: Node[], fill: Node, amount: Integer, direction: 1 | -1): Node[] {
    const { builder } = this, [by] = amount.words;
    for (let step = 1; 32 * step <= amount.max; step *= 2) {
      const moves = this.#op("hasBit", by, builder.word(Math.log2(32 * step)));
      words = words.map((word, k) =>
        builder.select(moves, words[k - direction * step] ?? fill, word)
      );
    }
    const [toward, from] = direction > 0
      ? ["shiftLeft", "shiftRight"] as const
      : ["shiftRight", "shiftLeft"] as const;
    return words.map((word, k) => {
      const neighbour = words[k - direction] ?? fill, whole = constantOf(by)! % 32;
      if (whole === 0) return word;
      // A shift by 32 less the amount is made in two steps, since the amount may be 0.
      const carried = whole > 0 ? this.#op(from, neighbour, builder.word(32 - whole)) : this.#op(
        from,
        this.#op(from, neighbour, builder.word(1)),
        this.#op("xor", by, builder.word(31)),
      );
      return this.#op("or", this.#op(toward, word, by), carried);
    });
  }

  /** `x` times 2 to the power of a small amount that is not negative. */
  shiftLeft(x: Integer, y: Integer): Integer {
    const a = this.refined(x), by = this.refined(y);
    const min = a.min << (a.min < 0n ? by.max : by.min),
      max = a.max << (a.max < 0n ? by.min : by.max);
    return this.of(
      this.#shifted(this.wordsOf(a, wordsFor(min, max)), this.builder.word(0), by, 1),
      min,
      max,
    );
  }

  /** `x` divided by such a power, rounded down. */
  shiftRight(x: Integer, y: Integer): Integer {
    const a = this.refined(x), by = this.refined(y), { length } = a.words;
    const min = a.min >> (a.min < 0n ? by.min : by.max),
      max = a.max >> (a.max < 0n ? by.max : by.min);
    if (length === 1 && by.max < 32n) {
      return this.of(
        [this.#op(a.min < 0n ? "shiftRightSigned" : "shiftRight", a.words[0], by.words[0])],
        min,
        max,
      );
    }
    return this.of(this.#shifted(a.words, this.wordsOf(a, length + 1)[length], by, -1), min, max);
  }
}
