// How the value of each node differs among lanes: the four of a vector, or those of a workgroup.
import type { Node, Statement, Variable } from "./tree.ts";

/**
 * A `fixed` value is the same for all vectors of one call, a `steady` one for a run of them, and a
 * `uniform` one for all lanes of a vector. A `consecutive` word is 1 more in each lane than in the lane before.
 */
export type Spread = "fixed" | "steady" | "uniform" | "consecutive" | "varying";

export function isUniform(spread: Spread): boolean {
  return spread !== "consecutive" && spread !== "varying";
}

export interface Spreads {
  of(node: Node): Spread;
  /** The variables whose value may differ among the lanes that read them. */
  varying: Set<Variable>;
  /** The statements that some lanes may reach without the others. */
  divergent: Set<Statement>;
}

/** Analyses a body, given the spread of each input. */
export function spreadsOf(body: Statement[], inputs: (name: string) => Spread): Spreads {
  const spreads = new Map<Node, Spread>(),
    varying = new Set<Variable>(),
    divergent = new Set<Statement>();
  const of = (node: Node): Spread =>
    node.op === "constant"
      ? "fixed"
      : node.op === "input"
      ? inputs(node.name!)
      : spreads.get(node)!;
  const derived = ({ op, args, variable, memory }: Node): Spread => {
    if (variable) return varying.has(variable) ? "varying" : "uniform";
    // Another lane may write to an output or a shared array between the reads of two lanes.
    if (memory?.space === "local" || memory?.space === "output") return "varying";
    const all = args.map(of), others = all.filter((spread) => !isUniform(spread));
    if (others.length === 0) {
      return (["uniform", "steady"] as const).find((spread) => all.includes(spread)) ?? "fixed";
    }
    const moves = op === "add" || op === "subtract" && isUniform(all[1]);
    return moves && String(others) === "consecutive" ? "consecutive" : "varying";
  };
  /** The blocks that some lanes have left, and that have not ended yet. */
  const left = new Set<number>();
  const visit = (statements: Statement[], within: boolean): void => {
    for (const each of statements) {
      const apart = within || left.size > 0 || divergent.has(each);
      if (apart) divergent.add(each);
      if (each.kind === "node") spreads.set(each, derived(each));
      else if (each.kind === "exit" && apart) left.add(each.label);
      else if (each.kind === "assign") {
        if (!isUniform(of(each.args[0])) || apart && !each.variable.carried) {
          varying.add(each.variable);
        }
      } else if ("bodies" in each) {
        for (const inner of each.bodies) visit(inner, apart || !each.args.map(of).every(isUniform));
        if (each.kind === "loop" && left.size > 0) divergent.add(each);
        if (each.kind === "block") left.delete(each.label!);
      }
    }
  };
  // Each variable and loop is taken for uniform until that proves wrong.
  for (let known = -1; known < varying.size + divergent.size;) {
    known = varying.size + divergent.size;
    visit(body, false);
  }
  return { of, varying, divergent };
}
