// Random programs over the whole language of functions. Each is text in which `«kind ...»` marks what
// may give a promised error. Without the marks it is the author's function; with each as a call of
// `watch`, it tells whether such an error is allowed.
import { draw } from "../../../scripts/bench/workloads.ts";

const EDGES = [
  0,
  1,
  2,
  3,
  7,
  31,
  32,
  33,
  255,
  65536,
  2 ** 24 + 1,
  2 ** 31 - 1,
  2 ** 31,
  2 ** 32 - 1,
  2 ** 32,
  2 ** 53 - 1,
];

class Generator {
  #drawn = 0;
  #names = 0;
  /** The names in scope, by what they hold. */
  scope = {
    int: ["a", "b", "c"],
    lets: [],
    big: ["w"],
    bigLets: [],
    lists: [],
    points: [],
    calls: [],
    loops: [],
  };

  constructor(readonly seed) {}

  below(end) {
    return draw(this.seed, this.#drawn++) % end;
  }

  pick(list) {
    return list[this.below(list.length)];
  }

  /** Runs one of some makers. One that gives nothing does not apply here. */
  any(...makers) {
    for (;;) {
      const made = this.pick(makers)();
      if (made) return made;
    }
  }

  fresh() {
    return `v${this.#names++}`;
  }

  within(added, make) {
    const outer = this.scope;
    this.scope = Object.fromEntries(
      Object.entries(outer).map(([kind, names]) => [kind, [...names, ...added[kind] ?? []]]),
    );
    const made = make();
    return this.scope = outer, made;
  }

  index(length, depth) {
    return this.any(
      () => `${this.below(length)}`,
      () => `(${this.int(depth)} >>> 0) % ${length}`,
      () => `(${this.int(depth)} >>> 0) % ${length}`,
      () => this.below(4) === 0 && `«index ${length}, ${this.int(depth)} & 15»`,
    );
  }

  item(depth) {
    const list = this.pick(this.scope.lists);
    return list && `${list.name}[${this.index(list.length, depth)}]`;
  }

  int(depth) {
    const int = () => this.int(depth - 1), { scope } = this;
    if (depth <= 0) {
      return this.any(
        () => this.pick(scope.int),
        () => this.pick(scope.int),
        () => this.pick(scope.lets),
        () => `${this.below(12)}`,
        () => `(${this.pick(["", "", "-"])}${this.pick(EDGES)})`,
      );
    }
    const divisor = () =>
      this.any(() => `«divisor ${int()}»`, () => `${1 + this.below(17)}`, () => `(${int()} || 3)`);
    const list = this.pick(scope.lists), x = this.fresh(), k = this.fresh();
    const over = (make) => this.within({ int: [x, k] }, make);
    return this.any(
      () => this.int(0),
      () => `«safe ${int()} ${this.pick(["+", "-"])} ${int()}»`,
      () => `«safe ${int()} ${this.pick(["+", "-", "*"])} ${int()}»`,
      () => `(${int()} ${this.pick(["&", "|", "^", "<<", ">>", ">>>"])} ${int()})`,
      () => `(${int()} ${this.pick(["&", "|", "^", "<<", ">>", ">>>"])} ${this.below(40)})`,
      () => `(${int()} % ${divisor()})`,
      () => `Math.${this.pick(["floor", "trunc", "ceil"])}(«quotient ${int()}» / ${divisor()})`,
      () => `Math.round((${int()} | 0) / ${divisor()})`,
      () => `(«quotient ${int()}» / ${divisor()} | 0)`,
      () => `(${this.pick(["-", "~", "+"])} ${int()})`,
      () => `(${this.bool(depth - 1)} ? ${int()} : ${int()})`,
      () => `(${int()} ${this.pick(["&&", "||"])} ${int()})`,
      () => `Math.${this.pick(["min", "max", "imul"])}(${int()}, ${int()})`,
      () => `Math.${this.pick(["abs", "sign", "clz32"])}(${int()})`,
      () =>
        `Math.floor(Math.${
          this.pick(["sqrt", "log2", "log10"])
        }(1 + Math.abs(${int()} % 2 ** 45)))`,
      () =>
        `«safe (${int()} % 50) ** ${this.any(() => `${this.below(5)}`, () => `(${int()} & 7)`)}»`,
      () =>
        `Math.${
          this.pick(["floor", "round", "ceil"])
        }((${int()} % 1024) * 0.25 + Math.abs((${int()} % 64) / 8))`,
      () =>
        `«quotient (${int()} | 0) * 6 / ${this.pick([1, 2, 3, -6])} ${
          this.pick(["+", "-", "*", "%"])
        } ${divisor()}»`,
      () =>
        `Math.${this.pick(["floor", "ceil", "round"])}((${int()} | 0) ${
          this.pick(["* 0.25", "/ 8 * 3", "/ 4 - 5"])
        })`,
      () => `Number(${this.bool(depth - 1)})`,
      () => `«safe Number(«stored ${this.big(depth - 1)}»)»`,
      () => `Number(BigInt.asIntN(${1 + this.below(53)}, ${this.big(depth - 1)}))`,
      () => `TABLE[${this.index(6, depth - 1)}]`,
      () => `PAIRS[${this.index(3, depth - 1)}].${this.pick(["low", "high"])}`,
      () => this.item(depth - 1),
      () => this.item(depth - 1),
      () => scope.points.length > 0 && `${this.pick(scope.points)}.${this.pick(["x", "y"])}`,
      () => scope.calls.length > 0 && `${this.pick(scope.calls)}(${int()}, ${int()})`,
      () => list && `${list.name}.reduce((${k}, ${x}) => ${over(int)}, ${int()})`,
      () => list && `${list.name}.findIndex((${x}, ${k}) => ${over(() => this.bool(depth - 1))})`,
      () => list?.length <= 4 && `Math.max(...${list.name})`,
    );
  }

  big(depth) {
    const big = () => this.big(depth - 1), { scope } = this;
    if (depth <= 0) {
      return this.any(
        () => this.pick(scope.big),
        () => this.pick(scope.bigLets),
        () => `BigInt(${this.int(0)})`,
        () =>
          `(${
            this.pick(["1n", "-7n", "4294967296n", "0x9e3779b97f4a7c15n", "-9223372036854775808n"])
          })`,
      );
    }
    return this.any(
      () => this.big(0),
      () => `«stored ${big()} ${this.pick(["+", "-", "*", "&", "|", "^"])} ${big()}»`,
      () =>
        `BigInt.${this.pick(["asUintN", "asIntN"])}(${this.pick([64, 64, 40, 32, 7])}, ${big()} ${
          this.pick(["+", "-", "*"])
        } ${big()})`,
      () => `«stored ${big()} ${this.pick(["/", "%"])} «divisor ${big()}»»`,
      () => `BigInt.asUintN(64, ${big()} << BigInt(${this.int(depth - 1)} & 63))`,
      () =>
        `(${big()} >> ${
          this.any(() => `${this.below(70)}n`, () => `BigInt(${this.int(depth - 1)} & 127)`)
        })`,
      () => `«stored ${this.pick(["-", "~"])} ${big()}»`,
      () => `(${this.bool(depth - 1)} ? ${big()} : ${big()})`,
    );
  }

  bool(depth) {
    const compare = () => this.pick(["<", "<=", ">", ">=", "===", "!=="]),
      list = this.pick(this.scope.lists),
      x = this.fresh();
    return this.any(
      () => `(${this.int(depth)} ${compare()} ${this.int(depth)})`,
      () => `(${this.int(depth)} ${compare()} ${this.int(0)})`,
      () => `!(${this.int(depth)} & ${2 ** this.below(6)})`,
      () => `(${this.big(depth)} ${compare()} ${this.big(depth - 1)})`,
      () => `((${this.int(depth)} | 0) / 4 ${compare()} ${this.int(0)})`,
      () =>
        depth > 0 && `(${this.bool(depth - 1)} ${this.pick(["&&", "||"])} ${this.bool(depth - 1)})`,
      () =>
        depth > 0 && list &&
        `${list.name}.${this.pick(["some", "every"])}((${x}) => ${
          this.within({ int: [x] }, () => this.bool(0))
        })`,
      () => list && `${list.name}.includes(${this.int(0)})`,
    );
  }

  /** Statements that end by mixing what they have declared into `out`. */
  block(depth, added = {}) {
    return this.within(added, () => {
      const statements = Array.from({ length: 1 + this.below(4) }, () => this.statement(depth));
      return `{ ${statements.join("\n")}\nout = Math.imul(out, 31) ^ ${this.int(1)} ^ ${
        this.item(0) || 0
      }; }`;
    });
  }

  #loop(depth) {
    const name = this.fresh(), k = this.fresh(), list = this.pick(this.scope.lists);
    const body = () => this.block(depth - 1, { int: [k], loops: [name] });
    const end = () =>
      this.any(() => `${this.below(4)}`, () => `(${this.int(1)} & 3)`, () => depth === 1 && "70");
    return this.any(
      () => `${name}: for (let ${k} = 0, end = ${end()}; ${k} < end; ${k}++) ${body()}`,
      () => `{ let ${k} = ${end()}; ${name}: while (${k}-- > 0) ${body()} }`,
      () => `{ let ${k} = ${end()}; ${name}: do ${body()} while (--${k} > 0); }`,
      () =>
        list && (list.length <= 4 || depth === 1) &&
        `${name}: for (const ${k} of ${list.name}) ${body()}`,
    );
  }

  #list(name) {
    const length = this.pick([2, 3, 4, 9, 12]),
      k = this.fresh(),
      other = this.pick(this.scope.lists);
    const [text, made] = this.any(
      () => [`[${Array.from({ length }, () => this.int(length < 5 ? 1 : 0)).join(", ")}]`, length],
      () => [`new Array(${length}).fill(${this.int(0)})`, length],
      () => [
        `Array.from({ length: ${length} }, (_, ${k}) => ${
          this.within({ int: [k] }, () => this.int(1))
        })`,
        length,
      ],
      () =>
        other &&
        [
          `${other.name}.map((${k}) => ${this.within({ int: [k] }, () => this.int(1))})`,
          other.length,
        ],
      () =>
        other?.length <= 4 &&
        [`[...${other.name}].sort((x, y) => x < y ? -1 : x > y ? 1 : 0)`, other.length],
    );
    this.scope.lists.push({ name, length: made });
    return `const ${name} = ${text};`;
  }

  statement(depth) {
    const { scope } = this, name = this.fresh(), int = () => this.int(2);
    const declared = (kinds, text) => (kinds.forEach((kind) => scope[kind].push(name)), text);
    const target = () =>
      this.any(
        () => "out",
        () => this.pick(scope.lets),
        () => this.item(1),
        () => scope.points.length > 0 && `${this.pick(scope.points)}.x`,
      );
    const own = { lets: [], bigLets: [], lists: [], points: [], loops: [] };
    return this.any(
      () => declared(["int"], `const ${name} = ${int()};`),
      () => declared(["lets"], `let ${name} = ${int()};`),
      () => declared(["bigLets"], `let ${name} = ${this.big(2)};`),
      () => declared(["points"], `const ${name} = { x: ${int()}, y: ${int()} };`),
      () =>
        scope.points.length > 0 &&
        declared(["int"], `const { y: ${name} } = ${this.pick(scope.points)};`),
      () => this.#list(name),
      () => `${target()} = ${int()};`,
      () => `${target()} ${this.pick(["^=", "|=", ">>>=", "&&=", "||="])} ${int()};`,
      () => `«safe ${target()} ${this.pick(["+=", "-=", "*="])} ${this.int(1)}»;`,
      () => `«safe ${this.pick(["++", "--"])}${target()}»;`,
      () => `[${target()}, ${target()}] = [${int()}, ${int()}];`,
      () => scope.bigLets.length > 0 && `${this.pick(scope.bigLets)} = ${this.big(2)};`,
      () =>
        depth > 0 &&
        `if (${this.bool(1)}) ${this.block(depth - 1)}${
          this.below(2) ? ` else ${this.block(depth - 1)}` : ""
        }`,
      () => depth > 0 && this.#loop(depth),
      () => depth > 0 && this.#loop(depth),
      () =>
        depth > 0 &&
        `switch (${int()} & 3) { ${
          ["case 0", "default", "case 2"].map((label) =>
            `${label}: ${this.block(depth - 1)}${this.pick([" break;", ""])}`
          ).join(" ")
        } }`,
      () =>
        scope.loops.length > 0 &&
        `if (${this.bool(1)}) ${this.pick(["break", "continue"])} ${
          this.pick(["", ...scope.loops])
        };`,
      () => this.below(2) === 0 && `if (${this.bool(1)} && ${this.bool(0)}) return ${int()};`,
      () => {
        if (depth === 0) return undefined;
        const [x, y] = [this.fresh(), this.fresh()];
        this.scope = { ...scope, ...own, calls: [] };
        const body = this.block(depth - 1, { int: [x, y] });
        this.scope = scope;
        return declared(
          ["calls"],
          `const ${name} = (${x}, ${y}) => { let out = ${x} | 0; ${body} return out; };`,
        );
      },
    );
  }
}

export const HELPERS = {
  TABLE: [3, -1, 2 ** 31, 2 ** 40 + 1, 0, 17],
  PAIRS: [{ low: 1, high: -5 }, { low: 2 ** 32, high: 8 }, { low: 0, high: 9 }],
};

const ALLOWED = {
  safe: (x) => Math.abs(x) >= 2 ** 53,
  // JavaScript rounds a quotient of this size, and so do the engines, each in its own way.
  quotient: (x) => Math.abs(x) >= 2 ** 52,
  stored: (x) => x < -(2n ** 63n) || x >= 2n ** 64n,
  divisor: (x) => x == 0,
  index: (length, k) => k >= length,
};

/**
 * A function of three integers and a bigint that gives an integer, and `judge`, which gives its answer,
 * or the kind of error that is allowed instead.
 */
export function programOf(seed) {
  const generator = new Generator(seed);
  const text = `(a, b, c, w) => { let out = 1; ${generator.block(2)} return «safe out + ${
    generator.int(2)
  }»; }`;
  const made = (source) => new Function("watch", ...Object.keys(HELPERS), `return ${source}`);
  const watch = (kind, ...values) => {
    if (ALLOWED[kind](...values)) throw kind;
    return values.at(-1);
  };
  const watched = made(text.replace(/«(\w+) /g, 'watch("$1", ').replaceAll("»", ")"))(
    watch,
    ...Object.values(HELPERS),
  );
  return {
    program: made(text.replace(/«(index \d+,|\w+) /g, "(").replaceAll("»", ")"))(
      watch,
      ...Object.values(HELPERS),
    ),
    judge(...args) {
      try {
        return watched(...args);
      } catch (kind) {
        if (typeof kind !== "string") throw kind;
        return kind;
      }
    },
  };
}

/** A value near an edge, of at most so many bits. */
export function valueOf(seed, k, bits) {
  const [edge, noise, kind] = [
    EDGES[draw(seed, 3 * k) % EDGES.length],
    draw(seed, 3 * k + 1),
    draw(seed, 3 * k + 2) % 4,
  ];
  const value = [edge + noise % 3 - 1, -edge, noise, noise % 20 - 5][kind];
  return Math.abs(value) < 2 ** bits ? value : value % 2 ** bits;
}
