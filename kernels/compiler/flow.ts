// Follows every path through a function: branches, blocks that can be left early, and loops.
import { type Block, constantOf } from "./builder.ts";
import type { Integers } from "./integers.ts";
import { not, type Numbers } from "./numbers.ts";
import {
  type Contents,
  joined,
  keyOf,
  nodesOf,
  type Shape,
  shapeOf,
  typesOf,
  valueOf,
} from "./shapes.ts";
import { type Node, statementsIn } from "./tree.ts";
import { type Bool, type Cell, type Group, type Integer, UNDEFINED, type Value } from "./values.ts";

/** Two branches of at most so many plain statements are both computed, and their results selected. */
const SELECTED_STATEMENTS = 24;
/** A loop with a constant test is unrolled if it has at most so many iterations, and so many nodes. */
const UNROLLED_ITERATIONS = 64;
const UNROLLED_NODES = 2 ** 13;

/** The values of the cells on one path. */
type State = Map<Cell, Value[]>;

interface Point {
  state: State;
  facts: Integers["facts"];
}

/** A path that has come to where it meets others. Statements can still be added to its `block`. */
interface Arrival extends Point {
  block: Block;
  value: Value;
}

/** A block that `break`, `continue` or `return` can leave. */
export interface Target {
  label: number;
  arrivals: Arrival[];
}

/** One member of a cell. */
type Slot = [cell: Cell, member: number];

export interface Loop {
  /** Where it stands in the source, with the calls that led there. */
  site: string;
  /** The block that ends with it. */
  end: Target;
  test?: () => Bool;
  testsFirst: boolean;
  iterate(): void;
}

export class Flow {
  /** Whether the present path has left by an `exit`, so that what follows is not reached. */
  left = false;
  #state: State = new Map();
  readonly #targets: Target[] = [];
  /** The loops that proved too long to unroll, and the shapes that each loop's slots settled at. */
  readonly #rolled = new Set<string>();
  readonly #settled = new Map<string, Shape>();

  constructor(private readonly numbers: Numbers) {}

  cell(values: Value[], site: string = ""): Cell {
    const cell = { site };
    this.#state.set(cell, values);
    return cell;
  }

  readonly group = (members: Value[], site?: string): Group => ({
    kind: "group",
    cell: this.cell(members, site),
  });

  read(cell: Cell): Value[] {
    return cell.fixed ?? this.#state.get(cell)!;
  }

  write(cell: Cell, member: number, value: Value): void {
    this.#state.set(cell, this.read(cell).with(member, value));
  }

  #here(): Point {
    return { state: new Map(this.#state), facts: this.numbers.integers.facts };
  }

  #goTo({ state, facts }: Point): void {
    [this.#state, this.numbers.integers.facts, this.left] = [new Map(state), facts, false];
  }

  /** A value with its members, for a meeting of paths that parted when `mark` was the last id. */
  #contents(value: Value, mark: number): Contents {
    const isOld = (nodes: Node[]): boolean => nodes.every(({ id }) => id <= mark);
    const all = (members: Value[]): Contents[] =>
      members.map((member) => this.#contents(member, mark));
    switch (value.kind) {
      case "choice":
        return {
          ...this.#contents(this.pick(value.index, (k) => value.options[k]), mark),
          lasts: false,
        };
      case "group":
        return { value, lasts: true, members: all(this.read(value.cell)) };
      case "view": {
        const { min, max } = value.length,
          copyable = min === max && value.memory?.space !== "output" && !value.holes;
        const items = (): Value[] =>
          Array.from({ length: Number(max) }, (_, k) => value.get(this.numbers.builder.word(k)));
        return { value, lasts: value.born <= mark, members: copyable ? all(items()) : undefined };
      }
      case "function":
        return { value, lasts: value.born <= mark };
      case "integer":
        return { value, lasts: isOld(value.words) };
      default:
        return { value, lasts: value.kind === "constant" };
    }
  }

  /** The slots of the cells that every state has, apart from those that are as they were at the `start`. */
  #changed(start: State, states: State[]): Slot[] {
    return [...states[0]].flatMap(([cell, values]) => {
      const before = start.get(cell);
      if (
        states.some((state) => !state.has(cell)) ||
        states.every((state) => state.get(cell) === before)
      ) return [];
      const differs = (k: number): boolean =>
        states.some((state) => state.get(cell)![k] !== before?.[k]);
      return [...values.keys()].filter(differs).map((k): Slot => [cell, k]);
    });
  }

  /** Goes on from where some paths meet. `combine` makes one list of nodes out of that of each path. */
  #merge(
    start: Point,
    mark: number,
    paths: Arrival[],
    combine: (lists: Node[][]) => Node[],
  ): Value {
    const { numbers, numbers: { builder } } = this;
    const slots = this.#changed(start.state, paths.map(({ state }) => state));
    const on = <T>(path: Arrival, make: () => T): T => {
      [this.#state, numbers.integers.facts, this.left] = [path.state, path.facts, false];
      return builder.reopen(path.block, make);
    };
    const taken = paths.map((path) =>
      on(path, () => {
        const values = [path.value, ...slots.map(([cell, k]) => this.read(cell)[k])];
        const contents = values.map((value) => this.#contents(value, mark));
        return { contents, shapes: contents.map((each) => shapeOf(each, numbers)) };
      })
    );
    const shapes = taken.map(({ shapes }) => shapes).reduce((all, next) =>
      all.map((shape, k) => joined(shape, next[k]))
    );
    const lists = paths.map((path, p) =>
      on(path, () => taken[p].contents.flatMap((each, k) => nodesOf(each, shapes[k], numbers)))
    );
    this.#goTo({ state: paths[0].state, facts: start.facts });
    for (const cell of this.#state.keys()) {
      if (paths.some(({ state }) => !state.has(cell))) this.#state.delete(cell);
    }
    const nodes = combine(lists).values();
    const [value, ...values] = shapes.map((shape) =>
      valueOf(shape, () => nodes.next().value!, numbers, this.group)
    );
    slots.forEach(([cell, k], s) => this.write(cell, k, values[s]));
    return value;
  }

  /** Combines the lists of some paths through variables, which are read after the statement that `emit` adds. */
  #throughVariables(paths: Arrival[], lists: Node[][], emit: () => void): Node[] {
    const { builder } = this.numbers,
      variables = lists[0].map(({ type }) => builder.variable(type));
    paths.forEach(({ block }, p) =>
      builder.reopen(block, () => builder.assign(variables, lists[p]))
    );
    emit();
    return variables.map((variable) => builder.read(variable));
  }

  branch(test: Bool, yes: () => Value, no: () => Value = () => UNDEFINED): Value {
    const { builder } = this.numbers, { node } = test;
    if (node.op === "constant") return node.value ? yes() : no();
    const start = this.#here(), mark = builder.count;
    const sides = [yes, no].map((run, side) => {
      this.#goTo(start);
      test.assume?.(side === 0);
      let value!: Value;
      const block = builder.nested(() => value = run());
      return {
        state: this.#state,
        facts: this.numbers.integers.facts,
        block,
        value,
        left: this.left,
      };
    });
    const tests = [node, builder.op("not", node)], gone = sides.findIndex(({ left }) => left);
    if (gone >= 0) {
      // The other side needs no branch of its own, and what it has shown stays known.
      const other = sides[1 - gone];
      builder.push({ kind: "if", args: [tests[gone]], bodies: [sides[gone].block.body, []] });
      builder.inline(other.block);
      this.#goTo(other);
      this.left = other.left;
      return other.value;
    }
    return this.#merge(start, mark, sides, (lists) => {
      const [first, second] = sides.map(({ block }) => block.body), all = [...first, ...second];
      const isPlain = all.every((each) =>
        each.kind === "check" || each.kind === "node" && each.op !== "atomic"
      );
      if (!isPlain || all.length > SELECTED_STATEMENTS) {
        return this.#throughVariables(
          sides,
          lists,
          () => builder.push({ kind: "if", args: [node], bodies: [first, second] }),
        );
      }
      sides.forEach(({ block }, side) => builder.inline(block, tests[side]));
      return lists[0].map((each, k) => builder.select(node, each, lists[1][k]));
    });
  }

  /** The value that `make` gives for an index, which is found by halving its range. */
  pick(index: Integer, make: (index: number) => Value): Value {
    const { integers } = this.numbers;
    const among = (min: number, max: number): Value => {
      const half = min + max + 1 >> 1;
      if (min === max) return make(min);
      return this.branch(
        integers.less(index, integers.constant(half)),
        () => among(min, half - 1),
        () => among(half, max),
      );
    };
    return among(Number(index.min), Number(index.max));
  }

  /** Runs a block. Its value is the one that `run` gives, or that an `exit` does. */
  block(run: (target: Target) => Value): Value {
    const { builder } = this.numbers, start = this.#here(), mark = builder.count;
    const target: Target = { label: builder.nextId(), arrivals: [] };
    this.#targets.push(target);
    let value!: Value;
    const block = builder.nested(() => value = run(target));
    this.#targets.pop();
    if (target.arrivals.length === 0) return builder.inline(block), value;
    const paths = [...target.arrivals, ...this.left ? [] : [{ ...this.#here(), block, value }]];
    return this.#merge(
      start,
      mark,
      paths,
      (lists) =>
        this.#throughVariables(
          paths,
          lists,
          () =>
            builder.push({ kind: "block", label: target.label, args: [], bodies: [block.body] }),
        ),
    );
  }

  exit({ label, arrivals }: Target, value: Value = UNDEFINED): Value {
    const { builder } = this.numbers, block = builder.nested(() => {});
    arrivals.push({ ...this.#here(), block, value });
    builder.push({ kind: "block", args: [], bodies: [block.body] });
    builder.push({ kind: "exit", label, args: [] });
    this.left = true;
    return UNDEFINED;
  }

  /** Keeps the statements that `make` adds if it returns true. Otherwise it goes back to where it was. */
  #attempt(make: () => boolean): boolean {
    const { builder } = this.numbers, start = this.#here();
    const lengths = this.#targets.map(({ arrivals }) => arrivals.length);
    let kept!: boolean;
    const block = builder.nested(() => kept = make());
    if (kept) return builder.inline(block), true;
    this.#goTo(start);
    this.#targets.forEach(({ arrivals }, t) => arrivals.length = lengths[t]);
    return false;
  }

  /** Writes the iterations of a loop out, and returns whether that came to its end. */
  #unroll({ site, test, testsFirst, iterate }: Loop): boolean {
    const { builder } = this.numbers, mark = builder.count;
    for (let done = 0; !this.left; done++) {
      const goesOn = testsFirst || done > 0 ? constantOf(test!().node) : 1;
      if (!goesOn) return goesOn === 0;
      if (done === UNROLLED_ITERATIONS || builder.count - mark > UNROLLED_NODES) {
        return !this.#rolled.add(site);
      }
      iterate();
    }
    return true;
  }

  /**
   * Makes a loop whose slots pass through variables of the given shapes. It returns false if an
   * iteration gives a value that its shape does not hold, and has then widened that shape.
   */
  #tryLoop(loop: Loop, carried: [Slot, Shape][], widen: boolean): boolean {
    const { numbers, numbers: { builder } } = this, { site, end, test, testsFirst, iterate } = loop;
    const entry = this.#here(), mark = builder.count;
    const contentsOf = ([cell, k]: Slot): Contents => this.#contents(this.read(cell)[k], mark);
    const variables = carried.flatMap(([, shape]) => typesOf(shape)).map((type) => ({
      ...builder.variable(type),
      carried: true,
    }));
    const pass = (): void =>
      builder.assign(
        variables,
        carried.flatMap(([slot, shape]) => nodesOf(contentsOf(slot), shape, numbers)),
      );
    const leaveUnless = (): unknown =>
      test && !this.left && this.branch(not(test(), builder), () => this.exit(end));
    let settled = true;
    pass();
    const { body } = builder.nested(() => {
      const nodes = variables.map((variable) => builder.read(variable)).values();
      for (const [[cell, k], shape] of carried) {
        this.write(
          cell,
          k,
          valueOf(shape, () => nodes.next().value!, numbers, this.group),
        );
      }
      const top = new Map([...this.#state].filter(([cell]) => entry.state.has(cell)));
      if (testsFirst) leaveUnless();
      if (!this.left) iterate();
      if (!testsFirst) leaveUnless();
      if (this.left) return;
      for (const slot of this.#changed(top, [top, this.#state])) {
        const [cell, k] = slot,
          now = shapeOf(contentsOf(slot), numbers),
          key = `${site} ${cell.site} ${k}`;
        let known = carried.find(([[other, member]]) => other === cell && member === k);
        if (!known) {
          const last = this.#here();
          this.#goTo(entry);
          carried.push(known = [slot, shapeOf(contentsOf(slot), numbers)]);
          this.#goTo(last);
          settled = false;
        }
        let shape = joined(known[1], now, widen);
        if (keyOf(shape) !== keyOf(known[1])) settled = false;
        // An inner loop starts from the range that it came to before, which saves most of its passes.
        const earlier = this.#settled.get(key);
        if (
          !settled && shape.kind === "integer" && earlier?.kind === "integer" &&
          earlier.big === shape.big
        ) {
          shape = joined(shape, earlier);
        }
        this.#settled.set(key, known[1] = shape);
      }
      if (settled) pass();
    });
    if (!settled) return false;
    const labels = this.#targets.map(({ label }) => label);
    if (statementsIn(body).some((each) => each.kind === "exit" && labels.includes(each.label))) {
      builder.push({ kind: "loop", args: [], bodies: [body] });
      this.left = true;
    } else {
      this.#goTo(entry);
      builder.check(
        builder.constant("bool", true),
        "This loop never ends. Give it a test that can fail, or a `break`.",
      );
    }
    return true;
  }

  loop(loop: Loop): void {
    if (loop.test && !this.#rolled.has(loop.site) && this.#attempt(() => this.#unroll(loop))) {
      return;
    }
    const carried: [Slot, Shape][] = [];
    for (let passes = 0; !this.#attempt(() => this.#tryLoop(loop, carried, passes > 0)); passes++);
  }
}
