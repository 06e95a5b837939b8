// Arrays and objects: making them, and reading and writing their members.
import { Refusal } from "./builder.ts";
import type { Flow } from "./flow.ts";
import { isBig, type Numbers } from "./numbers.ts";
import { bitsOf, type Element, rangeOf } from "./request.ts";
import { joined, keyOf, nodesOf, type Shape, shapeOf, typesOf, valueOf } from "./shapes.ts";
import type { Memory, Node } from "./tree.ts";
import {
  constant,
  describe,
  type Group,
  type Integer,
  UNDEFINED,
  type Value,
  type View,
} from "./values.ts";

/** The most items in an array that a function makes, and in a table that it indexes at run time. */
export const MAX_ITEMS = 1024;
const MAX_TABLE = 4096;
/** A longer array that is indexed at run time is kept in memory. A shorter one is searched. */
const SEARCHED_ITEMS = 8;

/**
 * The arrays that are kept in memory, by the site that makes them, each with the shape of all its
 * items. It outlasts a pass over the function, which starts again whenever it changes.
 */
export type Locals = Map<string, Shape | undefined>;

/** Is thrown to start the pass over a function again, perhaps with floats of 64 bits. */
export class Restart extends Error {
  constructor(readonly double: boolean = false) {
    super();
  }
}

export class Arrays {
  readonly #tables = new Map<Value[], View>();

  constructor(
    private readonly numbers: Numbers,
    private readonly flow: Flow,
    private readonly locals: Locals,
    private readonly library: (name: string, ...args: Value[]) => Value,
  ) {}

  #shapeOf(value: Value): Shape {
    return shapeOf({ value, lasts: false }, this.numbers);
  }

  /** A view over one array in memory for each node of a shape. */
  #planes(shape: Shape, length: number, space: Memory["space"]): [Memory[], View] {
    const { numbers, numbers: { builder, integers } } = this, types = typesOf(shape);
    const planes = types.map((type): Memory => ({
      name: `${space}${builder.nextId()}`,
      space,
      element: type !== "float" ? "u32" : builder.double ? "f64" : "f32",
      lengths: [builder.word(length)],
    }));
    const get = (index: Node): Value => {
      const nodes = planes.map((plane, k) => {
        const item = builder.load(plane, [index]);
        return types[k] === "bool" ? builder.op("hasBit", item, builder.word(0)) : item;
      }).values();
      return valueOf(shape, () => nodes.next().value!, numbers, this.flow.group);
    };
    const set = (index: Node, value: Value): void =>
      this.#nodesOf(value, shape).forEach((node, k) =>
        builder.push({ kind: "store", memory: planes[k], args: [index, node] })
      );
    const view = {
      kind: "view",
      name: "an array",
      length: integers.constant(length),
      born: builder.count,
      get,
      set,
    } as const;
    return [planes, view];
  }

  #nodesOf(value: Value, shape: Shape): Node[] {
    const { numbers } = this;
    return nodesOf({ value, lasts: false }, shape, numbers)
      .map((node) => node.type === "bool" ? numbers.integers.fromBool(node).words[0] : node);
  }

  /** An array in memory for a site that has been found to need one. */
  #local(site: string, items: Value[], element?: Element): View {
    const { builder } = this.numbers;
    const [min, max] = element && element[0] !== "f" ? rangeOf(element) : [];
    const shape: Shape = this.locals.get(site) ??
      (max ? { kind: "integer", min: min!, max, big: bitsOf(element!) === 64 } : { kind: "mixed" });
    const [planes, view] = this.#planes(shape, items.length, "local");
    const set = (index: Node, value: Value): void => {
      const own = this.#shapeOf(value), known = max || this.locals.get(site);
      const wider = known ? joined(shape, own, true) : own;
      if (wider.kind === "mixed") {
        throw new Refusal(
          `An array that is indexed at run time must hold one type, and this is ${
            describe(value)
          }. Use an array for each.`,
        );
      }
      if (keyOf(wider) === keyOf(shape)) return view.set(index, value);
      this.locals.set(site, wider);
      throw new Restart();
    };
    for (const memory of planes) builder.push({ kind: "clear", memory, args: [] });
    items.forEach((item, k) => {
      const cleared = item.kind === "constant" && Object.is(Number(item.value), 0) && k > 0;
      if (item !== UNDEFINED && !cleared) set(builder.word(k), item);
    });
    return { ...view, set, element, holes: items.includes(UNDEFINED) };
  }

  /** A new array. Each value must have passed through `kept`, or for a typed array be of its type. */
  make(items: Value[], site: string, element?: Element): Group | View {
    return this.locals.has(site)
      ? this.#local(site, items, element)
      : { ...this.flow.group(items, site), element };
  }

  /** The table in memory of some constants, unless they are of several types. */
  #table(items: Value[]): View | undefined {
    if (this.#tables.has(items)) return this.#tables.get(items);
    const shape = items.map((item) => this.#shapeOf(item)).reduce((a, b) => joined(a, b));
    if (shape.kind === "mixed") return undefined;
    if (items.length > MAX_TABLE) {
      throw new Refusal(
        `A table of ${items.length} items is longer than the ${MAX_TABLE} that can be compiled in. Pass it as an input.`,
      );
    }
    const [planes, view] = this.#planes(shape, items.length, "table"),
      rows = items.map((item) => this.#nodesOf(item, shape));
    planes.forEach((plane, k) => plane.contents = rows.map((row) => row[k].value!));
    return this.#tables.set(items, view), view;
  }

  lengthOf(list: Value): Integer {
    if (list.kind === "lookup") list.item(UNDEFINED);
    if (list.kind === "view") return list.length;
    if (list.kind === "group" && !list.keys) {
      return this.numbers.integers.constant(this.flow.read(list.cell).length);
    }
    if (list.kind === "choice") {
      return this.numbers.integer(
        this.flow.pick(list.index, (k) => this.lengthOf(list.options[k])),
      );
    }
    throw new Refusal(`An array is needed here, but this is ${describe(list)}.`);
  }

  /** The keys of an object. Anything else has none. */
  keysOf(value: Value): string[] | undefined {
    if (value.kind === "choice") return this.keysOf(value.options[0]);
    return value.kind === "group" ? value.keys : undefined;
  }

  fixedLengthOf(list: Value): number {
    const { min, max } = this.lengthOf(list);
    if (min !== max) {
      throw new Refusal(
        "The length of this array is known only at run time. Use a loop over its indices.",
      );
    }
    return Number(max);
  }

  /** The items of an array whose length is fixed. */
  itemsOf(list: Value): Value[] {
    return Array.from({ length: this.fixedLengthOf(list) }, (_, k) => this.get(list, constant(k)));
  }

  /** Sets every item of an array whose length is fixed. */
  fill(list: Value, value: Value): void {
    const length = this.fixedLengthOf(list);
    if (list.kind === "view") this.library("fill", list, value);
    else for (let k = 0; k < length; k++) this.set(list, constant(k), value);
    if (list.kind === "view") list.holes = false;
  }

  /** An index that must be within an array, or else the run fails. */
  index(list: Group | View, key: Value): Integer {
    const { numbers, numbers: { builder, integers } } = this, length = this.lengthOf(list);
    if (isBig(key)) {
      throw new Refusal("An index must be a number, not a bigint. Write `Number(x)`.");
    }
    const index = numbers.integer(
      key,
      "An index has a fraction. Round it, as in `Math.floor(a / b)`.",
    );
    const name = list.kind === "view" ? list.name : "an array";
    const size = length.min === length.max ? `, whose length is ${length.max}` : "";
    const [negative, below] = [
      integers.less(index, integers.constant(0)),
      integers.less(index, length),
    ];
    const tooWide = integers.less(integers.constant(2 ** 32 - 1), integers.abs(index)).node;
    const reason = (which: string): string =>
      `${which} is outside ${name}${size}. Test the index first.`;
    builder.check(tooWide, reason("An index past 2^32"));
    builder.check(negative.node, reason("The index -{value}"), integers.abs(index).words[0]);
    builder.check(builder.op("not", below.node), reason("The index {value}"), index.words[0]);
    negative.assume?.(false), below.assume?.(true);
    const last = length.max > 0n ? length.max - 1n : 0n;
    const clamped = (end: bigint): bigint => end < 0n ? 0n : end > last ? last : end;
    return integers.within(index, clamped(index.min), clamped(index.max));
  }

  /** The place of a member of an object, or of a vector's component, if `key` is a name. */
  #placeOf(holder: Group | View, key: Value): number | undefined {
    const name = key.kind === "constant" ? key.value : undefined,
      keys = holder.kind === "group" && holder.keys;
    if (keys && key.kind !== "constant") {
      throw new Refusal("The key of an object must be a constant. Use an array.");
    }
    if (!keys && typeof name !== "string") return undefined;
    const names = keys ||
      (holder.vector ? [..."xyzw"].slice(0, Number(this.lengthOf(holder).max)) : []);
    if (names.includes(String(name))) return names.indexOf(String(name));
    throw new Refusal(
      keys
        ? `There is no "${name}" here${keys.length > 0 ? `, only ${keys.join(", ")}` : ""}. ${
          ["barrier", "lane", "group"].includes(String(name))
            ? "A kernel has it if it declares `workgroupSize` or `shared`."
            : "An object cannot gain a key later."
        }`
        : `An array's "${name}" cannot be compiled. Use a loop over an array of fixed length.`,
    );
  }

  #holder(value: Value): Group | View {
    if (value.kind === "group" || value.kind === "view") return value;
    throw new Refusal(
      `An array or an object is needed here, but this is ${
        describe(value)
      }. Keep to numbers, arrays and plain objects.`,
    );
  }

  /** Keeps the arrays of a site in memory from now on, if they are long and of plain values. */
  #moveToMemory({ cell }: Group, items: Value[]): void {
    const plain = items.every(({ kind }) =>
      ["constant", "integer", "float", "bool"].includes(kind)
    );
    if (items.length <= SEARCHED_ITEMS || !plain || !cell.site || this.locals.has(cell.site)) {
      return;
    }
    this.locals.set(cell.site, undefined);
    throw new Restart();
  }

  get(value: Value, key: Value): Value {
    const { flow, numbers } = this;
    if (value.kind === "lookup") return value.item(key);
    if (value.kind === "choice") {
      const members = value.options.map((option) =>
        key.kind === "constant" && option.kind === "group" && option.keys
          ? this.get(option, key)
          : UNDEFINED
      );
      if (members.every(({ kind }) => kind === "group" || kind === "view")) {
        return { ...value, options: members };
      }
      return flow.pick(value.index, (k) => this.get(value.options[k], key));
    }
    const holder = this.#holder(value);
    if (key.kind === "constant" && key.value === "length" && !Object(holder).keys) {
      return numbers.simplest(this.lengthOf(holder));
    }
    const place = this.#placeOf(holder, key);
    const index = place === undefined ? this.index(holder, key) : numbers.integers.constant(place);
    if (holder.kind === "view") {
      if (holder.holes) {
        throw new Refusal(
          "Some items of this array may never have been set. Make it with `.fill(0)`.",
        );
      }
      return holder.get(index.words[0]);
    }
    const items = flow.read(holder.cell);
    if (index.min === index.max) return items[Number(index.min)] ?? constant(0);
    if (items.every(({ kind }) => kind === "group" || kind === "view")) {
      return { kind: "choice", index, options: items };
    }
    const table = items.length > 2 && items.every(({ kind }) => kind === "constant") &&
      this.#table(items);
    if (table) return table.get(index.words[0]);
    this.#moveToMemory(holder, items);
    return flow.pick(index, (k) => items[k]);
  }

  set(target: Value, key: Value, given: Value): void {
    const { flow, numbers } = this;
    if (target.kind === "choice") {
      return void flow.pick(
        target.index,
        (k) => (this.set(target.options[k], key, given), UNDEFINED),
      );
    }
    const holder = this.#holder(target), { locked, element } = holder;
    if (locked) throw new Refusal(`This changes ${locked}.`);
    const place = this.#placeOf(holder, key);
    const index = place === undefined ? this.index(holder, key) : numbers.integers.constant(place);
    const value = element ? numbers.fitted(given, element, "a typed array") : numbers.kept(given);
    if (holder.kind === "view") return holder.set(index.words[0], value);
    const items = flow.read(holder.cell);
    if (index.min !== index.max) this.#moveToMemory(holder, [...items.slice(1), value]);
    if (items.length > 0) flow.pick(index, (k) => (flow.write(holder.cell, k, value), UNDEFINED));
  }
}
