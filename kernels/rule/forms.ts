// The forms of one rule. Ranges only ever widen, so a rule is compiled a few times at most.
import type { Range } from "../compiler/request.ts";
import type { KernelSpeed } from "../executor/pace.ts";
import { type Compilable, whenCompilable } from "../runtime/functions.ts";
import { variantOf } from "../runtime/pipeline.ts";
import { extremesOf, type Facts, NO_FACTS, rounded } from "./facts.ts";
import { Form, variantNames } from "./form.ts";
import type { Given } from "./job.ts";
import type { Piece } from "./rows.ts";
import type { Rule } from "./rule.ts";

/** Fewer candidates than this do not repay compiling a function for their ranges. */
const NARROWED_CANDIDATES = 2 ** 16;

/** How far the indices of a piece of rows reach, and how many candidates it has. */
export interface Reach {
  rows: number;
  variants: number;
  candidates: number;
}

export class Forms {
  /** How fast the rule runs. Its steps are a guess, so a CPU core starts with few. */
  readonly speed: KernelSpeed = { speedup: 270, stepsPerMs: 2e3 };
  /** The steps of all its searches so far, as a CPU core would take them. */
  cpuWork = 0;
  /** The form for any job. Its refusals are the rule's. */
  readonly general: Compilable<Form>;
  readonly #ranges: Facts["ranges"] = {};
  readonly #scanned = new WeakMap<Given, Record<string, Range>>();

  constructor(readonly rule: Rule) {
    this.general = whenCompilable(Object.values(rule.code)[0], () => new Form(rule, NO_FACTS));
  }

  async #rangesOf(given: Given): Promise<Record<string, Range>> {
    if (this.#scanned.has(given)) return this.#scanned.get(given)!;
    const { params } = this.rule.signature.shader, ranges: Record<string, Range> = {};
    await Promise.all(
      Object.entries(given).map(async ([name, value]) => {
        const range = ["u32", "i32"].includes(params![name])
          ? [BigInt(value as number), BigInt(value as number)] as const
          : await extremesOf(value);
        if (range) ranges[name] = range;
      }),
    );
    return this.#scanned.set(given, ranges), ranges;
  }

  /** The form for some arguments and a piece of rows. */
  async for(given: Given, { values }: Piece, reach: Reach): Promise<Form> {
    const { rule, rule: { portable, choose, signature: { shader: { layouts } } } } = this;
    if (portable && reach.candidates < NARROWED_CANDIDATES) return await this.general.get();
    if (portable) {
      const [ranges, row] = await Promise.all([this.#rangesOf(given), extremesOf(values)]);
      const below = (end: number): Range => [0n, BigInt(end - 1)];
      const all = {
        ...ranges,
        ...row && { row },
        i: below(reach.rows),
        ...Object.fromEntries(variantNames(rule).map((name) => [name, below(reach.variants)])),
      };
      for (const [name, range] of Object.entries<Range>(all)) {
        this.#ranges[name] = rounded(range, this.#ranges[name]);
      }
    }
    const covering = (end: number): string[] =>
      Object.keys(layouts!).filter((name) =>
        Object(given[name]).length / layouts![name].width >= end
      );
    const facts = {
      ranges: { ...this.#ranges },
      covering: { i: covering(reach.rows), j: choose ? [] : covering(reach.variants) },
    };
    const key = [...Object.entries(facts.ranges).sort(), JSON.stringify(facts.covering)].map(
      String,
    );
    return variantOf(this, key, () => new Form(rule, facts));
  }
}
