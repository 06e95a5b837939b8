// The whole parts of roots and logarithms of integers, which a 32-bit float would round.
import { least, most } from "../support/bigints.ts";
import { type Numbers, SAFE } from "./numbers.ts";
import type { Node } from "./tree.ts";
import type { Exact, Integer } from "./values.ts";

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
