// Rewrites the long sums of a tree for a CPU. Words wrap, so they can be added in any order.
// - Each addition of a chain would wait for the one before, so a chain is dealt out among partial sums.
// - Where the bits of a word choose among fixed terms, their sum is looked up in tables of partial sums.
import { type Spread, spreadsOf } from "./spread.ts";
import { type Node, type Program, type Statement, statementsIn, withoutDeadCode } from "./tree.ts";

const PARTIAL_SUMS = 4;
/** Fewer terms than this are added sooner than they are looked up. */
const LOOKED_UP_TERMS = 8;

/** A sum so far: its partial sums, and the terms that the bits of each word add to it. */
interface Chain {
  parts: Node[];
  chosen: Map<Node, Node[]>;
}

/** A term that is `yes` where a test is true, and `no` elsewhere. */
type Choice = [test: Node, yes: Node, no: Node];

/**
 * A copy of a program's body and results with its sums rewritten. `inputs` gives the spread of each
 * input, if a call runs long enough to repay building tables.
 */
export function withSumsRewritten(
  program: Program,
  inputs?: (name: string) => Spread,
): Pick<Program, "body" | "results"> {
  const { body, results } = structuredClone(program), uses = new Map<Node, number>();
  const additions = new Map<Statement, [sum: Node, term: Node | Choice]>(),
    spreads = inputs && spreadsOf(body, inputs);
  const zero: Node = {
    kind: "node",
    id: -(2 ** 30),
    type: "word",
    op: "constant",
    value: 0,
    args: [],
  };
  let id = 0;
  for (const each of statementsIn(body)) {
    const [a, b, c] = each.args, { op } = Object(each);
    if (each.kind === "node") id = Math.max(id, each.id);
    if (op === "select" && b.op === "add" && b.args[0] === c) {
      additions.set(each, [c, [a, b.args[1], zero]]);
    } else for (const arg of each.args) uses.set(arg, (uses.get(arg) ?? 0) + 1);
    if (op === "add") {
      additions.set(each, [a, b.op === "select" && !additions.has(b) ? b.args as Choice : b]);
    }
  }

  function rewrite(statements: Statement[]): Statement[] {
    const chains = new Map<Node, Chain>(), made: Statement[] = [];
    const node = (op: Node["op"], ...args: Node[]): Node => {
      made.push({ kind: "node", id: ++id, type: op === "hasBit" ? "bool" : "word", op, args });
      return made.at(-1) as Node;
    };
    const plus = (parts: Node[], term: Node): Node[] =>
      parts.length < PARTIAL_SUMS
        ? [...parts, term]
        : [...parts.slice(1), node("add", parts[0], term)];
    const added = ({ parts, chosen }: Chain, term: Node | Choice): Chain => {
      if (!Array.isArray(term)) return { parts: plus(parts, term), chosen };
      const [{ op, args: [word, bit] }, yes, no] = term;
      const isFixed = (each: Node): boolean => spreads?.of(each) === "fixed";
      if (op !== "hasBit" || !isFixed(yes) || !isFixed(no) || chosen.get(word)?.[bit.value!]) {
        return { parts: plus(parts, node("select", ...term)), chosen };
      }
      // The first part gathers what is added whatever the bits are.
      const terms = Object.assign([], chosen.get(word), {
        [bit.value!]: no === zero ? yes : node("subtract", yes, no),
      });
      return {
        parts: no === zero ? parts : [node("add", parts[0], no), ...parts.slice(1)],
        chosen: new Map(chosen).set(word, terms),
      };
    };
    const termsOf = ([word, terms]: [Node, Node[]]): Node[] =>
      terms.filter(Boolean).length >= LOOKED_UP_TERMS
        ? [node("lookUp", word, ...Array.from(terms, (term) => term ?? zero))]
        : terms.flatMap((term, bit) =>
          node(
            "select",
            node("hasBit", word, { ...zero, id: zero.id - bit, value: bit }),
            term,
            zero,
          )
        );
    for (const each of statements) {
      if ("bodies" in each) each.bodies = each.bodies.map(rewrite) as never;
      if (additions.has(each)) {
        const [sum, term] = additions.get(each)!, before = uses.get(sum) === 1 && chains.get(sum);
        const chain = added(before || { parts: [sum], chosen: new Map() }, term);
        const all = [...chain.parts, ...[...chain.chosen].flatMap(termsOf)], last = all.pop()!;
        chains.set(each as Node, chain);
        Object.assign(each, { op: "add", args: [all.reduce((a, b) => node("add", a, b)), last] });
      }
      made.push(each);
    }
    return made;
  }
  return { body: withoutDeadCode(rewrite(body), results), results };
}
