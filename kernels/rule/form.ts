// A rule's code, as it is compiled for what is known of a job.
import type { Binding, Request, Source } from "../compiler/request.ts";
import type { Program } from "../compiler/tree.ts";
import { mapValues } from "../primitives/columns.ts";
import { arrayBinding } from "../runtime/declaration.ts";
import { programOf, wgslPieces } from "../runtime/functions.ts";
import { recordShapeOf } from "../runtime/layout.ts";
import { type Authored, AUTHORS } from "../runtime/shader.ts";
import { isDeclared, placesOf, tokensOf } from "../runtime/tokens.ts";
import { once } from "../support/once.ts";
import { type Facts, knowing } from "./facts.ts";
import type { Parts, Rule } from "./rule.ts";

/** Guesses at the steps of a candidate: for WGSL; for each statement of a tree; and at a loop's iterations. */
const STEPS = { wgsl: 10, statement: 0.08, iterations: 16 };

/** The names of a variant's words in a function's compiled code. */
export function variantNames({ choose }: Rule): string[] {
  return choose ? Array.from({ length: choose }, (_, d) => `picks[${d}]`) : ["j"];
}

/** What a rule's functions see. `row` is one of the rows, which the input `line` picks. */
export function membersOf(rule: Rule): Record<string, Binding> {
  const number = (name: string): Binding => ({ kind: "number", name, element: "u32" });
  return {
    ...rule.signature.members,
    ...rule.row && { row: { ...arrayBinding("row", rule.row), at: "line", lone: true } },
    i: number("i"),
    ...rule.choose
      ? { picks: { kind: "object", members: variantNames(rule).map(number) } }
      : { j: number("j") },
  };
}

/** Where a function fails, with `{thread}` for the row and `{reported}` for the variant's first word. */
export function placeOfFault({ choose }: Rule): string {
  return `in row {thread}, ${
    choose ? "for a subset whose first pick is" : "with variant"
  } {reported}`;
}

function stepsOf(body: Program["body"]): number {
  const inner = (each: Program["body"][number]): number =>
    "bodies" in each
      ? stepsOf(each.bodies.flat()) * (each.kind === "loop" ? STEPS.iterations : 1)
      : 0;
  return body.reduce((sum, each) => sum + STEPS.statement + inner(each), 0);
}

/** The subscripts of some WGSL that index a covering array by `i` or `j` alone, and so need no test. */
function inBoundsOf(text: string, { covering }: Facts): string[] {
  const tokens = tokensOf(text);
  const isOwn = (name: string): boolean =>
    placesOf(tokens, [name]).some((at) => isDeclared(tokens, at));
  return Object.entries(covering).flatMap(([index, arrays]) =>
    arrays.filter((array) => !isOwn(index) && !isOwn(array.slice(AUTHORS.length))).map((array) =>
      `${array}[${index}]`
    )
  );
}

export class Form {
  /** Absent if the code is WGSL. */
  readonly programs?: Parts<Program>;
  /** A guess at the cost of a candidate. It sizes the first batch; measured time sizes the rest. */
  readonly stepsEach: number = STEPS.wgsl;

  constructor(readonly rule: Rule, private readonly facts: Facts) {
    if (!rule.portable) return;
    const members = mapValues(membersOf(rule), (binding) => knowing(binding, facts));
    const results: Parts<Request["result"]> = {
      match: "truth",
      rank: "score",
      body: rule.record && recordShapeOf(rule.record),
    };
    const { match, rank } = this.programs = mapValues(
      rule.code as Record<string, Source>,
      (source, part) =>
        programOf({
          source,
          members,
          result: results[part as "match"],
          reports: variantNames(rule)[0],
        }),
    );
    this.stepsEach = 1 + stepsOf([match, rank].flatMap((program) => program?.body ?? []));
  }

  /** Whether it needs floats of 64 bits, if it is made of functions. */
  get double(): boolean {
    return Object.values(this.programs ?? {}).some(({ double }) => double);
  }

  /** The statements of each part as WGSL, and all that they need declared. */
  readonly wgsl: () => Parts<Authored> & { declarations: Authored[] } = once(() => {
    const { rule, rule: { code, names }, programs } = this;
    const pieces = Object.entries(code).map(([part, each]): Authored[] =>
      Array.isArray(each)
        ? each.map((piece) => ({
          ...piece,
          names,
          inBounds: piece.part === part ? inBoundsOf(piece.text, this.facts) : [],
        }))
        : wgslPieces(programs![part as "match"]!, each, placeOfFault(rule))
    );
    const declarations = pieces.map(([first]) => first).slice(0, programs ? undefined : 1);
    return { declarations, ...Object.fromEntries(pieces.map(([, body]) => [body.part, body])) };
  });
}
