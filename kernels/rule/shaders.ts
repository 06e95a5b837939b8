// The shaders of a rule: one that tries candidates for `collect`, one that surveys their matches, and
// one that records the matches that were collected.
import { fieldsOf } from "../runtime/declaration.ts";
import { bytesOf, type Numeric } from "../runtime/element.ts";
import { eachValue, type FieldType, isField, layoutOf, recordCode } from "../runtime/layout.ts";
import { variantOf } from "../runtime/pipeline.ts";
import { AUTHORS, eachThread, type Shader } from "../runtime/shader.ts";
import { KernelError } from "../support/errors.ts";
import type { Form } from "./form.ts";
import { MIXED, randomScore, SCORES, type ScoreType, SURVEY } from "./order.wgsl.ts";
import { type Column, columnOf } from "./rule.ts";
import * as subsets from "./subsets.wgsl.ts";
import * as variants from "./variants.wgsl.ts";
import type { Order } from "./wanted.ts";

export const LANES = 128;

/** How the candidates of a batch lie over lanes: see variants.wgsl.ts and subsets.wgsl.ts. */
export type Lay = { BITS: number; TEAM?: number; ACROSS?: boolean; CHOOSE?: number };

/** What a match must pass besides the rule: a bound on its cost, and a least merit for it or its row. */
export interface Filter {
  order: Order;
  each: boolean;
}

/** The types that a rank in WGSL may return. */
export const RANK_TYPES = ["f32", "i32", "u32", "f64"] as const;

export class RuleShaders {
  readonly scoreType: ScoreType;

  /** `returned` is the type of the rank's code, if that is WGSL. */
  constructor(private readonly form: Form, private readonly returned?: typeof RANK_TYPES[number]) {
    const own = returned ?? Object(form.programs?.rank?.record).lone?.element;
    this.scoreType = own === "f32" || own === "f64" ? own : "i64";
  }

  /** The type that matches are compared in, for an order. */
  typeFor(order: Order): ScoreType {
    return order === "score" ? this.scoreType : "i64";
  }

  /** WGSL for one part of the rule, as a function of a row and a variant. */
  #function(part: "match" | "rank" | "body", name: string, result: string): Shader["code"] {
    const { rule: { choose }, wgsl } = this.form;
    return [
      `fn ${name}(i: u32, ${
        choose ? "picks: array<u32, CHOOSE>" : "j: u32"
      }) -> ${result} { sumsift_i = i;`,
      wgsl()[part] ?? "return true;",
      "}",
    ];
  }

  #score(order: Order): Shader["code"] {
    const { returned, form: { rule: { choose } } } = this, head = [SCORES[this.typeFor(order)]];
    if (order === "random") {
      return [
        ...head,
        randomScore(
          choose ? Array.from({ length: choose }, (_, d) => `variant[${d}]`) : ["variant"],
        ),
      ];
    }
    if (!returned) return [...head, ...this.#function("rank", "sumsift_score", "Score")];
    const widening = {
      u32: "return vec2u(score, 0u);",
      i32: "return bitcast<vec2u>(vec2i(score, score >> 31u));",
    }[returned as "u32"] ??
      "sumsift_refuse((bitcast<u32>(f32(score)) & 0x7fffffffu) > 0x7f800000u, i); return score;";
    return [
      ...head,
      ...this.#function("rank", "sumsift_rank", returned),
      `fn sumsift_score(i: u32, variant: Variant) -> Score { let score = sumsift_rank(i, variant); ${widening} }`,
    ];
  }

  /** What all three shaders have: the arguments, the rows, and a way from a candidate's number to it. */
  #common(lay: Lay, order?: Order): Omit<Shader, "outputs"> {
    const { rule: { name, signature: { shader, prefix }, row, record, choose, portable }, wgsl } =
      this.form;
    const layout = row && layoutOf(row),
      words = ["first_row", "row_step", "first_held", "held_step", "lines"];
    const load = layout
      ? `var<private> row: ${layout.wgsl};
      fn sumsift_load(line: u32) {
        let start = (first_held + line * held_step) * ${layout.width}u;
        ${eachValue(row, (place) => `row${place} = rows[start + k];`)}
      }`
      : "fn sumsift_load(line: u32) {}";
    const refusal = (row: number): KernelError =>
      new KernelError(
        `The rank of "${name}" is NaN in row ${row}, which has no place in an order. Leave such cases out in \`match\`.`,
      );
    return {
      name,
      lanes: LANES,
      inputs: {
        ...shader.inputs,
        ...layout && { rows: layoutOf(layout.element).wgsl },
        ...choose && { sumsift_lines: "vec2u" },
      },
      layouts: shader.layouts,
      params: {
        ...shader.params,
        ...Object.fromEntries(
          [...words, ...choose ? ["candidates"] : ["variants", "first_variant", "blocks"]].map((
            key,
          ) => [key, "u32"]),
        ),
        ...choose && { skipped: "u64" },
      },
      constants: lay,
      ...order === "score" && this.returned?.[0] === "f" && { refusal },
      code: [
        (choose ? subsets : variants).LOCATE,
        record ? recordCode(record, portable ? prefix : "") : "",
        load,
        ...wgsl().declarations,
        MIXED,
        ...order && order !== "place" ? this.#score(order) : [],
      ],
    };
  }

  /** A shader whose `keep` runs `last` for each match that beats the bound, with its `merit`. */
  #trying(lay: Lay, filter: Filter | undefined, last: string): Omit<Shader, "outputs"> {
    const { rule: { choose, sign } } = this.form,
      { order, each = false } = filter ?? {},
      common = this.#common(lay, order);
    const scored = !!order && order !== "place", greatest = order === "score" && sign === -1;
    const merit = !scored ? "let merit = ~id;" : `let score = sumsift_score(i, variant);
      if (bounded != 0u && !sumsift_less(${
      greatest ? "bound, score" : "score, bound"
    })) { return false; }
      let merit = ${greatest ? "" : "~"}sumsift_coarse(score);`;
    return {
      ...common,
      params: {
        ...common.params,
        ...scored && { bounded: "u32", bound: this.typeFor(order), salt: "u64" },
      },
      constants: { ...lay, EACH: each },
      code: [
        ...common.code,
        ...this.#function("match", "sumsift_match", "bool"),
        `fn sumsift_kept(line: u32, variant: Variant, id: u32) -> bool {
          let i = first_row + line * row_step;
          if (!sumsift_match(i, variant)) { return false; }
          ${merit}
          ${last}
        }`,
        (choose ? subsets : variants).KEEP,
      ],
    };
  }

  /** The source for `collect`. With a filter, it binds `thresholds`: the least merit, or that of each row. */
  matching(lay: Lay, filter?: Filter): Omit<Shader, "outputs"> {
    return variantOf(this, ["matching", JSON.stringify([lay, filter])], () => {
      const shader = this.#trying(
        lay,
        filter,
        filter ? "return merit >= thresholds[select(0u, line, EACH)];" : "return true;",
      );
      return {
        ...shader,
        inputs: { ...shader.inputs, ...filter && { thresholds: "u32" } },
        code: [...shader.code, "fn tile_of(group: u32, r: u32) -> u32 { return group; }"],
      };
    });
  }

  survey(lay: Lay, filter: Filter): Shader {
    return variantOf(this, ["survey", JSON.stringify([lay, filter])], () => {
      const shader = this.#trying(lay, filter, "sumsift_survey(line, merit, id); return false;");
      return {
        ...shader,
        name: `${shader.name}: survey`,
        outputs: { survey: "atomic<u32>" },
        params: { ...shader.params, slots: "u32" },
        code: [...shader.code, SURVEY],
      };
    });
  }

  /**
   * Writes the `columns` of the matches `ids`, one after another: those of f64 to `doubles`, and the
   * others to `words`. With `scored`, the last is their scores.
   */
  recording(lay: Lay, scored: boolean): { shader: Shader; columns: Column[] } {
    return variantOf(this, ["recording", JSON.stringify(lay), scored], () => {
      const { record, choose, portable } = this.form.rule,
        common = this.#common(lay, scored ? "score" : undefined);
      const fields: [name: string, FieldType, wgsl: string][] = [
        ["i", "u32", "found"],
        ["variant", choose ? ["u32", choose] : "u32", "at.variant"],
        ...Object.entries(fieldsOf(record ?? {})).map((
          [key, type],
        ): [string, FieldType, string] => [
          key,
          type,
          isField(record) ? "record" : `record.${portable ? AUTHORS : ""}${key}`,
        ]),
      ];
      if (scored) fields.push(["score", this.scoreType, "score"]);
      const columns = fields.map(([name, type]) => columnOf(name, type)),
        before = { words: 0, doubles: 0 };
      const stores = fields.map(([, type, value], c) => {
        const [, element, width] = columns[c], { array, size } = storeOf(element);
        const at = `${before[array]}u * threads + (i * ${width}u + k) * ${size}u`;
        before[array] += size * width;
        return eachValue(
          type,
          (place) =>
            size === 2
              ? `words[${at}] = ${value}${place}.x; words[${at} + 1u] = ${value}${place}.y;`
              : `${array}[${at}] = ${array === "words" ? "bitcast<u32>" : ""}(${value}${place});`,
        );
      });
      const shader = eachThread(
        {
          ...common,
          name: `${common.name}: records`,
          inputs: { ...common.inputs, ids: "u32" },
          outputs: { words: "u32", ...before.doubles > 0 && { doubles: "f64" } },
        },
        [
          "var at = sumsift_locate(ids[i]); let found = first_row + at.line * row_step; sumsift_load(at.line);",
          // A body in WGSL may write to the row, so the score comes first.
          scored ? "let score = sumsift_score(found, at.variant);" : "",
          record ? "var record = sumsift_record(found, at.variant);" : "",
          ...stores,
        ],
        [...common.code, ...record ? this.#function("body", "sumsift_record", "Record") : []],
      );
      return { shader, columns };
    });
  }
}

/** The array that the recording shader writes numbers of some type to, and its items for each. */
export function storeOf(type: Numeric): { array: "words" | "doubles"; size: number } {
  return type === "f64"
    ? { array: "doubles", size: 1 }
    : { array: "words", size: bytesOf(type) / 4 };
}
