// Makes a function's one argument from its bindings, and takes its result as a record.
import { Refusal } from "./builder.ts";
import { atomicsOf } from "./globals.ts";
import type { Machine } from "./machine.ts";
import { isBig } from "./numbers.ts";
import {
  type ArrayBinding,
  type Binding,
  type Field,
  rangeOf,
  type RecordShape,
} from "./request.ts";
import type { Memory, Node } from "./tree.ts";
import {
  callable,
  constant,
  describe,
  fixedGroup,
  type Integer,
  UNDEFINED,
  type Value,
  type View,
} from "./values.ts";

const ATOMIC_NAMES: Record<string, string> = {
  "+": "Add",
  "-": "Sub",
  "&": "And",
  "|": "Or",
  "^": "Xor",
  min: "Min",
  max: "Max",
  exchange: "Exchange",
  compareExchange: "CompareExchangeWeak",
};

const GIVEN = "a member of the function's argument. Change a copy";

/** The numbers of a field, each as the nodes that store it. */
function fieldNodes(
  { numbers, arrays }: Machine,
  value: Value,
  { element, length, vector }: Field,
  where: string,
): Node[][] {
  if (length === undefined) return [numbers.stored(value, element, where)];
  const keys = vector && arrays.keysOf(value) && [..."xyzw"].slice(0, length);
  const items = keys ? keys.map((key) => arrays.get(value, constant(key))) : arrays.itemsOf(value);
  if (items.length === length) return items.map((item) => numbers.stored(item, element, where));
  throw new Refusal(
    `This array has ${items.length} items, but ${where} is declared with ${length}.`,
  );
}

/** The nodes of a record's numbers, in the order of its fields. */
export function recordNodes(machine: Machine, value: Value, record: RecordShape): Node[] {
  if ("lone" in record) {
    return fieldNodes(machine, value, record.lone, record.name ?? "the record").flat();
  }
  const { arrays } = machine, keys = arrays.keysOf(value), names = Object.keys(record.fields);
  if (String(keys?.toSorted()) !== String(names.toSorted())) {
    throw new Refusal(
      `The record is declared as { ${names.join(", ")} }, but this is ${
        keys ? `{ ${keys.join(", ")} }` : describe(value)
      }. Give an object with just those fields.`,
    );
  }
  return names.flatMap((name) =>
    fieldNodes(
      machine,
      arrays.get(value, constant(name)),
      record.fields[name],
      `the field "${name}"`,
    ).flat()
  );
}

/** An array in memory, as a function sees it. */
class Bound {
  readonly #memory: Memory;
  readonly #lengths: Integer[];
  /** The id that was next when an item that is an array was last replaced. */
  #replaced = -1;

  constructor(
    private readonly machine: Machine,
    private readonly binding: ArrayBinding,
    private readonly label: string,
  ) {
    const { builder, integers } = machine,
      { name, element, lengths, written, atomic, lone } = binding;
    this.#lengths = lengths.map((length) =>
      length === undefined
        ? integers.of([builder.input(`${name}_length`, "u32")], ...rangeOf("u32"))
        : integers.constant(length)
    );
    const space = written ? "output" : "input";
    this.#memory = {
      name,
      space,
      element,
      atomic,
      lone,
      lengths: this.#lengths.map(({ words }) => words[0]),
    };
  }

  /** The item or the number at some indices. */
  at(indices: Node[], born: number = this.machine.builder.nextId()): Value {
    const { builder, numbers } = this.machine, memory = this.#memory, { binding, label } = this;
    const { element, range, written, vector, own } = binding, depth = indices.length;
    if (depth === this.#lengths.length) {
      if (memory.atomic) this.machine.readAtomics.add(memory.name);
      return numbers.item(element, (word) => builder.load(memory, indices, word), range);
    }
    const last = depth + 1 === this.#lengths.length;
    const assertFresh = (): void => {
      if (depth === 0 || born > this.#replaced) return;
      throw new Refusal(
        `This item of "${label}" may have been replaced since it was taken. Take a copy, as in \`[...${label}[k]]\`.`,
      );
    };
    const view: View = {
      kind: "view",
      name: `"${label}"`,
      length: this.#lengths[depth],
      born,
      memory,
      vector: vector && last,
      locked: written
        ? undefined
        : `"${label}", which is only read. Change a copy, or declare it among the outputs`,
      get: (index) => (assertFresh(), this.at([...indices, index])),
      set: (index, value) => (assertFresh(), this.#store([...indices, index], value)),
      atomic: memory.atomic && last
        ? (operator, key, operands) =>
          this.#atomic(
            operator,
            [...indices, this.machine.arrays.index(view, key).words[0]],
            operands,
          )
        : undefined,
    };
    if (!own || depth > 0) return view;
    return { kind: "lookup", item: (key) => this.#inPart(view, key) };
  }

  /** An item of an array that is held in part, by its index in the whole array. */
  #inPart(part: View, key: Value): Value {
    const { builder, numbers, integers, arrays } = this.machine, { label } = this;
    const { thread, index, halo } = this.binding.own!;
    const input = (name: string): Integer =>
      integers.of([builder.input(name, "u32")], ...rangeOf("u32"));
    const i = input(thread), place = builder.input(index, "u32");
    if (
      key.kind === "integer" && key.words[0] === i.words[0] &&
      (!halo || key.key === i.key && !key.big)
    ) {
      return this.at([place]);
    }
    if (!halo) {
      throw new Refusal(
        `In chunks, "${label}" can be read only as ${label}[i], since other items may lie in other chunks. Give inChunks a \`halo\`, or pass what else is needed as an input or a parameter.`,
      );
    }
    if (key.kind === "constant" && !["number", "bigint"].includes(typeof key.value)) {
      if (key.value === "length" && halo.isLength) return input(halo.end);
      throw new Refusal(
        key.value === "length"
          ? `The length of "${label}" is not known while it arrives in pieces. Pass it as a parameter.`
          : `In chunks, "${label}" can be read only by index, as in ${label}[k].`,
      );
    }
    // The halo is tested before the end, which may be that of the part and so depend on the cuts.
    if (!isBig(key)) {
      key = numbers.integer(key, "An index has a fraction. Round it, as in `Math.floor(a / b)`.");
      const distance = integers.abs(integers.subtract(key, i));
      builder.check(
        integers.less(integers.constant(halo.reach), distance).node,
        `An index of "${label}" is {value} away from i, past the halo of ${halo.reach}. Give inChunks a larger \`halo\`.`,
        integers.min(distance, integers.constant(2 ** 32 - 1)).words[0],
      );
    }
    const [k] = arrays.index({ ...part, length: input(halo.end) }, key).words;
    return this.at([builder.op("add", k, builder.op("subtract", place, i.words[0]))]);
  }

  #store(indices: Node[], value: Value): void {
    const { machine, machine: { builder }, binding: { element, vector, lengths } } = this;
    if (machine.readAtomics.has(this.#memory.name)) {
      throw new Refusal(
        `"${this.label}" is read and then set, and another thread may change it in between. Change it in one step, with += or a function of \`atomics\`.`,
      );
    }
    const [length, more] = lengths.slice(indices.length);
    if (more) throw new Refusal(`Several rows of "${this.label}" cannot be set at once. Set each.`);
    fieldNodes(machine, value, { element, length, vector }, `"${this.label}"`).forEach(
      (nodes, k) => {
        const places = length ? [...indices, builder.word(k)] : indices;
        builder.push({ kind: "store", memory: this.#memory, args: [...places, ...nodes] });
      },
    );
    if (length) this.#replaced = builder.nextId();
  }

  #atomic(operator: string, indices: Node[], operands: Value[]): Value {
    const { builder, numbers, operators } = this.machine, { element } = this.binding;
    const where = `"${this.label}"`,
      adds = operator === "+" || operator === "-",
      float = element === "f32";
    if (float ? !adds : !Object.hasOwn(ATOMIC_NAMES, operator)) {
      throw new Refusal(
        `${where} is atomic, and cannot be changed by \`${operator}\` in one step. Use ${
          float ? "+= or -=" : "+=, -=, &=, |=, ^=, or a function of `atomics`"
        }.`,
      );
    }
    const [first = UNDEFINED, second = UNDEFINED] = operands;
    const nodes = float
      ? numbers.stored(operators.unary(operator, first), element, where)
      : operator.length === 1
      ? numbers.int32(adds ? numbers.integer(first) : first).words
      : (operator === "compareExchange" ? [first, second] : [first]).flatMap((each) =>
        numbers.stored(each, element, where)
      );
    const name = float ? "Add" : ATOMIC_NAMES[operator], type = float ? "float" : "word";
    const node = builder.node({
      type,
      op: "atomic",
      name,
      memory: this.#memory,
      args: [...indices, ...nodes],
    });
    const old = numbers.item(element, () => node);
    if (adds) numbers.fitted(operators.binary(operator, old, first), element, where);
    return old;
  }
}

export function argumentOf(machine: Machine, binding: Binding, label: string = ""): Value {
  const { builder, numbers, integers } = machine;
  switch (binding.kind) {
    case "number": {
      const { name, element, range, indexes = [] } = binding;
      const value = numbers.item(element, (word) => builder.input(name, element, word), range);
      for (const array of indexes) {
        const length = integers.of([builder.input(`${array}_length`, "u32")], ...rangeOf("u32"));
        integers.less(value as Integer, length).assume?.(true);
      }
      return value;
    }
    case "array":
      return new Bound(machine, binding, label).at(
        binding.at ? [builder.input(binding.at, "u32")] : [],
        0,
      );
    case "object": {
      const { members } = binding;
      const valueOf = (each: Binding, key: string): Value =>
        argumentOf(machine, each, label ? `${label}.${key}` : key);
      return Array.isArray(members)
        ? {
          ...fixedGroup(members.map((each, k) => valueOf(each, `${k}`)), GIVEN),
          vector: binding.vector,
        }
        : fixedGroup(
          Object.fromEntries(
            Object.entries(members).map(([key, each]) => [key, valueOf(each, key)]),
          ),
          GIVEN,
        );
    }
    case "emit":
      return callable(([value = UNDEFINED]) => {
        return builder.push({ kind: "emit", args: recordNodes(machine, value, binding.record) }),
          UNDEFINED;
      });
    case "barrier":
      return callable(() => {
        machine.readAtomics.clear();
        return builder.push({ kind: "barrier", statement: builder.statement, args: [] }), UNDEFINED;
      });
    case "atomics":
      return atomicsOf(machine);
  }
}
