// The methods of arrays, and the functions that make arrays. Those that loop are in library.ts.
import { MAX_ITEMS, Restart } from "./arrays.ts";
import { Refusal } from "./builder.ts";
import type { Machine } from "./machine.ts";
import { bitsOf, type Element } from "./request.ts";
import { callable, constant, describe, UNDEFINED, type Value } from "./values.ts";

export const TYPED_ARRAYS: Record<string, Element> = {
  Uint8Array: "u8",
  Int8Array: "i8",
  Uint16Array: "u16",
  Int16Array: "i16",
  Uint32Array: "u32",
  Int32Array: "i32",
  Float32Array: "f32",
  Float64Array: "f64",
  BigUint64Array: "u64",
  BigInt64Array: "i64",
};

/** The methods that library.ts has under the same name, with the array as the first argument. */
const LOOPS = [
  "at",
  "every",
  "findIndex",
  "forEach",
  "includes",
  "indexOf",
  "reduce",
  "reverse",
  "some",
  "sort",
  "toSorted",
];

/** A number that is known now, or undefined for an argument that is absent. */
function fixed({ numbers }: Machine, given: Value = UNDEFINED): number | undefined {
  const value = numbers.simplest(given);
  if (value.kind === "constant" && value.value === undefined) return undefined;
  if (value.kind === "constant" && Number.isInteger(value.value)) return value.value as number;
  throw new Refusal(
    "An array's length, and a place to cut it at, must be a constant. Make it of the greatest length that is needed.",
  );
}

/** An array for the call that is being made. Its items come from `itemAt`. */
function made(
  machine: Machine,
  length: number,
  itemAt: (k: number) => Value,
  element?: Element,
): Value {
  const { numbers, arrays, builder, site } = machine;
  if (element === "f64" && !builder.double) throw new Restart(true);
  if (length < 0 || length > MAX_ITEMS) {
    throw new Refusal(
      `A function may make an array of up to ${MAX_ITEMS} items, not ${length}. Pass it as an input or an output.`,
    );
  }
  const item = (value: Value): Value =>
    element
      ? numbers.simplest(numbers.fitted(value, element, "a typed array"))
      : numbers.kept(value);
  return arrays.make(Array.from({ length }, (_, k) => item(itemAt(k))), site, element);
}

function copied(machine: Machine, items: Value[], element?: Element): Value {
  return made(machine, items.length, (k) => items[k], element);
}

function call(target: Value | undefined, ...args: Value[]): Value {
  if (target?.kind === "function") return target.call(args);
  throw new Refusal(`A function is needed here, but this is ${describe(target ?? UNDEFINED)}.`);
}

/** `Array`, or with an `element` a typed array's constructor. */
export function constructorOf(machine: Machine, element?: Element): Value {
  const { arrays } = machine, big = element && element[0] !== "f" && bitsOf(element) === 64;
  const blank = element ? constant(big ? 0n : 0) : UNDEFINED;
  const from = ([source = UNDEFINED, change]: Value[]): Value => {
    const items = arrays.keysOf(source) ? undefined : arrays.itemsOf(source);
    const length = items?.length ?? fixed(machine, arrays.get(source, constant("length")))!;
    const itemAt = (k: number): Value => items?.[k] ?? UNDEFINED;
    return made(
      machine,
      length,
      change ? (k) => call(change, itemAt(k), constant(k)) : itemAt,
      element,
    );
  };
  const of = (items: Value[]): Value => copied(machine, items, element);
  return callable((args) => {
    if (element && ["group", "view", "choice"].includes(args[0]?.kind)) return from([args[0]]);
    return args.length === 1
      ? made(machine, fixed(machine, args[0])!, () => blank, element)
      : of(args);
  }, { from: callable(from), of: callable(of) });
}

/** The method of an array that has some name, if it is an array and that can be compiled. */
export function methodOf(machine: Machine, list: Value, name: string): Value | undefined {
  const { arrays, numbers } = machine;
  if (!["group", "view", "choice"].includes(list.kind) || arrays.keysOf(list)) return undefined;
  if (LOOPS.includes(name)) return callable((args) => machine.library(name, list, ...args));
  const { element } = Object(list), items = (): Value[] => arrays.itemsOf(list);
  const methods: Record<string, (args: Value[]) => Value> = {
    map: ([change]) =>
      made(
        machine,
        arrays.fixedLengthOf(list),
        (k) => call(change, arrays.get(list, constant(k)), constant(k), list),
        element,
      ),
    slice: ([start, end]) =>
      copied(machine, items().slice(fixed(machine, start), fixed(machine, end)), element),
    toReversed: () => copied(machine, items().reverse(), element),
    keys: () => made(machine, arrays.fixedLengthOf(list), constant),
    entries: () =>
      made(
        machine,
        arrays.fixedLengthOf(list),
        (k) => machine.flow.group([constant(k), arrays.get(list, constant(k))]),
      ),
    fill([value = UNDEFINED, start, end]): Value {
      const all = Array.from({ length: arrays.fixedLengthOf(list) }, (_, k) => k);
      const some = all.slice(fixed(machine, start), fixed(machine, end)),
        kept = numbers.kept(value);
      if (some.length === all.length) arrays.fill(list, kept);
      else for (const k of some) arrays.set(list, constant(k), kept);
      return list;
    },
  };
  return Object.hasOwn(methods, name) ? callable(methods[name]) : undefined;
}
