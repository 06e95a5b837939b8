// The operations of a tree as WebAssembly text, on four lanes. A boolean is a lane of all ones or all
// zeros. Four f64 take two vectors, so a value is a list of one or two expressions.
import type { Operation } from "./tree.ts";

export type Parts = string[];

export const LANES = [0, 1, 2, 3];

export const lane = (vector: string, k: number): string => `(i32x4.extract_lane ${k} ${vector})`;
export const splat = (word: number | string): string =>
  typeof word === "string"
    ? `(i32x4.splat ${word})`
    : `(v128.const i32x4 ${`${word | 0} `.repeat(4)})`;

/** The vector of some scalars. */
export function vectorOf(shape: "i32x4" | "f64x2", scalars: string[]): string {
  return scalars.reduce(
    (all, each, k) =>
      k === 0 ? `(${shape}.splat ${each})` : `(${shape}.replace_lane ${k} ${all} ${each})`,
    "",
  );
}

/** Four words out of the eight of two vectors. */
function shuffled(words: number[], first: string, second: string = first): string {
  return `(i8x16.shuffle ${
    words.flatMap((word) => LANES.map((byte) => 4 * word + byte)).join(" ")
  } ${first} ${second})`;
}

/** Four 32-bit lanes as two vectors of f64, by an instruction that converts the low two. */
export function widened(instruction: string, vector: string): Parts {
  return [vector, shuffled([2, 3, 2, 3], vector)].map((half) => `(f64x2.${instruction} ${half})`);
}

function narrowed(instruction: string, [low, high]: Parts): string {
  return shuffled([0, 1, 4, 5], `(${instruction} ${low})`, `(${instruction} ${high})`);
}

export function selected(test: string, yes: Parts, no: Parts): Parts {
  const tests = yes.length === 1
    ? [test]
    : [shuffled([0, 0, 1, 1], test), shuffled([2, 2, 3, 3], test)];
  return tests.map((each, part) => `(v128.bitselect ${yes[part]} ${no[part]} ${each})`);
}

const WORDS: Partial<Record<Operation, string>> = {
  add: "i32x4.add",
  subtract: "i32x4.sub",
  multiply: "i32x4.mul",
  and: "v128.and",
  or: "v128.or",
  xor: "v128.xor",
  equal: "i32x4.eq",
  less: "i32x4.lt_u",
  lessSigned: "i32x4.lt_s",
  not: "v128.not",
  both: "v128.and",
  either: "v128.or",
};
export const SHIFTS: Partial<Record<Operation, string>> = {
  shiftLeft: "shl",
  shiftRight: "shr_u",
  shiftRightSigned: "shr_s",
};
const FLOATS: Partial<Record<Operation, string>> = {
  floatAdd: "add",
  floatSubtract: "sub",
  floatMultiply: "mul",
  floatDivide: "div",
  min: "min",
  max: "max",
  negate: "neg",
  abs: "abs",
  sqrt: "sqrt",
  floor: "floor",
  trunc: "trunc",
};
const COMPARISONS: Partial<Record<Operation, string>> = {
  floatEqual: "eq",
  floatLess: "lt",
  floatAtMost: "le",
};

function quotient([a, b, c, d]: string[], k: number): string {
  const wide = (low: string, high: string): string =>
    `(i64x2.extract_lane 0 ${shuffled([k, 4 + k, 0, 0], low, high)})`;
  // A lane that is not in use may hold a divisor of 0, which would trap.
  return `(i64.div_u ${wide(a, b)} (i64.add ${wide(c, d)} (i64.extend_i32_u (i64.eqz ${
    wide(c, d)
  }))))`;
}

/** An operation whose arguments may differ from lane to lane. */
export function vectorOp(op: Operation, args: Parts[], double: boolean): Parts {
  const words = args.map(([first]) => first), [a, b] = words, shape = double ? "f64x2" : "f32x4";
  const each = (make: (k: number) => string): Parts => [vectorOf("i32x4", LANES.map(make))];
  const floats = (name: string): Parts =>
    args[0].map((_, part) => `(${shape}.${name} ${args.map((arg) => arg[part]).join(" ")})`);
  const single = (): string => double ? narrowed("f32x4.demote_f64x2_zero", args[0]) : a;
  if (WORDS[op]) return [`(${WORDS[op]} ${words.join(" ")})`];
  if (SHIFTS[op]) return each((k) => `(i32.${SHIFTS[op]} ${lane(a, k)} ${lane(b, k)})`);
  if (FLOATS[op]) return floats(FLOATS[op]);
  if (COMPARISONS[op]) {
    const [low, high] = floats(COMPARISONS[op]);
    return [double ? shuffled([0, 2, 4, 6], low, high) : low];
  }
  switch (op) {
    case "multiplyHigh":
      return [
        shuffled(
          [1, 3, 5, 7],
          `(i64x2.extmul_low_i32x4_u ${a} ${b})`,
          `(i64x2.extmul_high_i32x4_u ${a} ${b})`,
        ),
      ];
    case "divide": {
      // The whole part of a quotient of doubles is exact for operands of 32 bits.
      const [x, y] = words.map((word) => widened("convert_low_i32x4_u", word));
      return [
        narrowed("i32x4.trunc_sat_f64x2_u_zero", x.map((half, k) => `(f64x2.div ${half} ${y[k]})`)),
      ];
    }
    case "quotientLow":
      return each((k) => `(i32.wrap_i64 ${quotient(words, k)})`);
    case "quotientHigh":
      return each((k) => `(i32.wrap_i64 (i64.shr_u ${quotient(words, k)} (i64.const 32)))`);
    case "leadingZeros":
      return each((k) => `(i32.clz ${lane(a, k)})`);
    case "fromWord":
    case "fromSigned": {
      const from = `i32x4_${op === "fromWord" ? "u" : "s"}`;
      return double ? widened(`convert_low_${from}`, a) : [`(f32x4.convert_${from} ${a})`];
    }
    case "toWord":
      return [
        double
          ? narrowed("i32x4.trunc_sat_f64x2_u_zero", args[0])
          : `(i32x4.trunc_sat_f32x4_u ${a})`,
      ];
    case "toBits":
      return [single()];
    default:
      return double ? widened("promote_low_f32x4", op === "fround" ? single() : a) : [a];
  }
}
