// Where paths meet, values that differ pass through variables. A shape is the one type that holds all
// of them: it says which nodes each is turned into, and how a value is made of those again.
import { least, most } from "../support/bigints.ts";
import { wordsFor } from "./integers.ts";
import { BIG, INFINITE, isBig, isInteger, type Numbers, SAFE } from "./numbers.ts";
import type { Node, Type } from "./tree.ts";
import type { Group, Value, View } from "./values.ts";

/** A value on one path, with the members that it has there. */
export interface Contents {
  value: Value;
  members?: Contents[];
  /** Whether it can be used as it is once the paths have met. */
  lasts: boolean;
}

export type Shape =
  & { /** The value, if it is the same on every path. It then needs no variable. */ same?: Value }
  & (
    | { kind: "integer"; min: bigint; max: bigint; big: boolean }
    | /** An `exact` float goes with the integer that it is known to be, or Infinity. */ {
      kind: "float";
      whole: boolean;
      fromIntegers: boolean;
      exact: boolean;
    }
    | { kind: "bool" | "mixed" }
    | { kind: "group"; members: Shape[]; sources: (Group | View)[] }
  );

/** The bounds that a range is widened to, so that the ranges in a loop settle after a few passes. */
const BOUNDS = {
  number: [0n, 2n ** 31n - 1n, 2n ** 32n - 1n, SAFE[1], INFINITE, -(2n ** 31n), SAFE[0], -INFINITE],
  big: [0n, 2n ** 32n - 1n, 2n ** 63n - 1n, BIG[1], -(2n ** 31n), BIG[0]],
};

function keysOf(source: Group | View): string[] | undefined {
  return source.kind === "group" ? source.keys : undefined;
}

export function shapeOf({ value, members, lasts }: Contents, numbers: Numbers): Shape {
  const same = lasts ? value : undefined;
  if (members) {
    const shapes = members.map((member) => shapeOf(member, numbers));
    return { same, kind: "group", members: shapes, sources: [value as Group] };
  }
  const type = value.kind === "constant" ? typeof value.value : value.kind;
  if (type === "boolean" || type === "bool") return { same, kind: "bool" };
  if (isInteger(value)) {
    const { min, max } = numbers.integer(value);
    return { same, kind: "integer", min, max, big: isBig(value) };
  }
  if (type !== "number" && type !== "float") return { same, kind: "mixed" };
  const { whole = false, fromIntegers = false } = numbers.float(value);
  return { same, kind: "float", whole, fromIntegers, exact: numbers.mayBeInteger(value) };
}

function isSame(a?: Value, b?: Value): boolean {
  return a === b || a?.kind === "constant" && b?.kind === "constant" && Object.is(a.value, b.value);
}

/** The shape that holds the values of two. With `widen`, a bound of the first that is passed is widened. */
export function joined(a: Shape, b: Shape, widen: boolean = false): Shape {
  const same = isSame(a.same, b.same) ? a.same : undefined;
  if (a.kind === "integer" && b.kind === "integer" && a.big === b.big) {
    const bounds = BOUNDS[a.big ? "big" : "number"];
    let [min, max] = [least(a.min, b.min), most(a.max, b.max)];
    if (widen && min < a.min) {
      min = most(
        least(min, ...bounds),
        ...bounds.filter((bound) => bound <= min),
      );
    }
    if (widen && max > a.max) {
      max = least(
        most(max, ...bounds),
        ...bounds.filter((bound) => bound >= max),
      );
    }
    return { ...a, same, min, max };
  }
  if (a.kind === "group" && b.kind === "group" && a.members.length === b.members.length) {
    const sources = [...new Set([...a.sources, ...b.sources])];
    const members = a.members.map((member, k) => joined(member, b.members[k], widen));
    const [first, second] = [a, b].map(({ sources }) => String(keysOf(sources[0])));
    return first === second ? { same, kind: "group", members, sources } : { kind: "mixed" };
  }
  if (a.kind === "float" && b.kind === "float") {
    return {
      same,
      kind: "float",
      whole: a.whole && b.whole,
      fromIntegers: a.fromIntegers && b.fromIntegers,
      exact: a.exact && b.exact,
    };
  }
  const [float, integer] = a.kind === "float" ? [a, b] : [b, a];
  if (float.kind === "float" && integer.kind === "integer" && !integer.big) {
    const fits = integer.same?.kind === "constant" && integer.min % INFINITE === 0n ||
      most(-integer.min, integer.max) <= 2n ** 24n;
    if (!float.whole || fits) return { ...float, same: undefined };
    return {
      ...integer,
      same: undefined,
      min: least(integer.min, SAFE[0]),
      max: most(integer.max, SAFE[1]),
    };
  }
  return { same, kind: a.kind === "bool" && b.kind === "bool" ? "bool" : "mixed" };
}

/** Text that is equal for shapes that hold the same values. */
export function keyOf(shape: Shape): string {
  if (shape.same) return "same";
  if (shape.kind === "group") return `[${shape.members.map(keyOf)}]`;
  return shape.kind === "integer"
    ? `${shape.min} ${shape.max} ${shape.big}`
    : shape.kind === "float"
    ? `${shape.whole} ${shape.fromIntegers} ${shape.exact}`
    : shape.kind;
}

/** The types of the nodes that carry a value of some shape. */
export function typesOf(shape: Shape): Type[] {
  if (shape.same) return [];
  if (shape.kind === "group") return shape.members.flatMap(typesOf);
  if (shape.kind === "integer") return Array(wordsFor(shape.min, shape.max)).fill("word");
  return shape.kind !== "float" ? ["bool"] : shape.exact ? ["float", "word", "word"] : ["float"];
}

export function nodesOf({ value, members }: Contents, shape: Shape, numbers: Numbers): Node[] {
  if (shape.same) return [];
  switch (shape.kind) {
    case "group":
      return members!.flatMap((member, k) => nodesOf(member, shape.members[k], numbers));
    case "integer":
      return numbers.integers.wordsOf(numbers.integer(value), wordsFor(shape.min, shape.max));
    case "float":
      return [
        numbers.float(value).node,
        ...shape.exact ? numbers.integers.wordsOf(numbers.integerOrInfinity(value), 2) : [],
      ];
    default:
      return [numbers.truthOf(value).node];
  }
}

const COPIED =
  "an array or an object that is, or may be, one of several that a variable or a result " +
  "chose among at run time. Change it by its own name; or in place of swapping two arrays, copy the items of one to the other";

/** The value that the next of some nodes carry. `group` makes an array or an object of its members. */
export function valueOf(
  shape: Shape,
  next: () => Node,
  numbers: Numbers,
  group: (members: Value[]) => Group,
): Value {
  if (shape.same) return shape.same;
  switch (shape.kind) {
    case "integer":
      return {
        ...numbers.integers.of(typesOf(shape).map(next), shape.min, shape.max),
        big: shape.big,
      };
    case "float": {
      const float = {
        kind: "float",
        node: next(),
        whole: shape.whole,
        fromIntegers: shape.fromIntegers,
      } as const;
      const known = shape.exact && numbers.integers.of([next(), next()], -INFINITE, INFINITE);
      return known ? { ...float, partial: true, exact: () => numbers.knownAs(known) } : float;
    }
    case "bool":
      return numbers.bool(next());
    case "mixed":
      return { kind: "mixed", truth: next() };
  }
  // It is a copy, so a change to it or to its source would not show in the other, as it should.
  const { sources } = shape, shared = sources.some(({ named, locked }) => named || locked);
  for (const source of shared ? sources : []) source.locked ??= COPIED;
  return {
    ...group(shape.members.map((member) => valueOf(member, next, numbers, group))),
    keys: keysOf(sources[0]),
    vector: sources.every(({ vector }) => vector),
    element: sources[0].element,
    locked: shared || sources.some(({ element }) => element !== sources[0].element)
      ? COPIED
      : undefined,
  };
}
