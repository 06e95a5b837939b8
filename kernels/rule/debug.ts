// The debug engine: it calls the author's functions themselves, on plain JavaScript values.
import type { Binding, Source } from "../compiler/request.ts";
import { mapValues } from "../primitives/columns.ts";
import { type HostArray, hostArray } from "../runtime/element.ts";
import { functionError } from "../runtime/function_errors.ts";
import { isField } from "../runtime/layout.ts";
import { membersOf, placeOfFault } from "./form.ts";
import { TRIED } from "./layout.ts";
import type { Rule } from "./rule.ts";
import type { Evaluator, Trial } from "./task.ts";

type Values = Record<string, HostArray | number | bigint>;

/** An item of a flat array: a number, or a frozen array of `width` that as a vector has x, y, z and w too. */
function itemOf(flat: HostArray, at: number, width?: number, vector?: boolean): unknown {
  if (!width) return flat[at];
  const item = Array.from<number | bigint>(flat.subarray(at * width, (at + 1) * width));
  item.forEach((value, k) => vector && Object.defineProperty(item, "xyzw"[k], { value }));
  return Object.freeze(item);
}

/** The value of a binding, given the flat arrays and the numbers. An array's items are made as they are read. */
function valueOf(binding: Binding, values: Values): unknown {
  if (binding.kind === "object") {
    return mapValues(binding.members as Record<string, Binding>, (each) => valueOf(each, values));
  }
  if (binding.kind !== "array") return values[Object(binding).name];
  const { name, lengths: [, width], vector } = binding,
    flat = values[name] as HostArray,
    length = flat.length / (width ?? 1);
  const isIndex = (key: string | symbol): boolean =>
    typeof key === "string" && Number.isInteger(+key) && +key >= 0 && +key < length;
  return new Proxy([], {
    get: (empty, key) =>
      key === "length"
        ? length
        : isIndex(key)
        ? itemOf(flat, Number(key), width, vector)
        : Reflect.get(empty, key),
    has: (empty, key) => isIndex(key) || key in empty,
  });
}

export class DebugEvaluator implements Evaluator {
  readonly picks: Uint32Array;
  readonly hits: Uint32Array;
  readonly costs = new Float64Array(TRIED);
  readonly met = new Uint32Array(1);
  readonly #shared: object;

  constructor(
    private readonly rule: Rule,
    private readonly trial: Trial,
    private readonly mode: { lists: boolean; scores: boolean },
    values: Values,
    private readonly rows?: HostArray,
  ) {
    this.picks = new Uint32Array(trial.first.length);
    this.hits = new Uint32Array(trial.first.length * TRIED);
    this.#shared = mapValues(rule.signature.members, (binding) => valueOf(binding, values));
  }

  /** Calls a part of the rule for a candidate. `use` takes its result, and may give a reason why that is wrong. */
  #call(
    part: "match" | "rank" | "body",
    line: number,
    variant: number[],
    use: (result: unknown) => string | void,
  ): void {
    const { rule, trial, rows } = this,
      source = rule.code[part] as Source,
      i = trial.firstRow + line * trial.rowStep;
    const { lengths: [, width] = [], vector } = Object(rows && membersOf(rule).row);
    const own = {
      i,
      ...rule.choose ? { picks: variant } : { j: variant[0] },
      ...rows && { row: itemOf(rows, line, width, vector) },
    };
    const reason = use(source.code({ ...this.#shared, ...own } as never));
    if (reason) {
      throw functionError({ ...source, statement: "", reason, at: placeOfFault(rule) }, [
        0,
        variant[0],
        i,
      ]);
    }
  }

  try(first: number, end: number, count: number): number {
    const { rule, trial, mode, picks, hits, costs, met } = this, { length } = picks;
    for (met[0] = 0; count > 0; count--) {
      const [line, variant] = trial.across ? [picks[0], [trial.first[0]]] : [first, [...picks]];
      let matches = true;
      if (rule.code.match) {
        this.#call("match", line, variant, (result) => void (matches = !!result));
      }
      if (matches && mode.scores) {
        this.#call("rank", line, variant, (score) => {
          if (
            typeof score === "bigint" || Number.isNaN(costs[met[0]] = rule.sign! * Number(score))
          ) return `The score is ${score}, which has no rank.`;
        });
      }
      if (matches && mode.lists) hits.set(picks, length * met[0]);
      met[0] += Number(matches);
      const moved = Math.max(0, picks.findLastIndex((pick, d) => pick + length - d < end));
      for (let d = moved, pick = picks[d]; d < length; d++) picks[d] = ++pick;
    }
    return mode.lists ? met[0] : 0;
  }

  record(places: number[], length: number): HostArray[] {
    const { rule, picks } = this, fields = rule.columns.slice(2), size = picks.length + 1;
    const columns = fields.map(([, type, width]) => hostArray(type, width * length));
    for (let k = 0; k < length && fields.length > 0; k++) {
      const [line, ...variant] = places.slice(k * size, (k + 1) * size);
      this.#call("body", line, variant, (record) => {
        for (const [c, [name, type, width]] of fields.entries()) {
          const field = isField(rule.record) ? record : Object(record)[name];
          const items = typeof field !== "object"
            ? [field]
            : "length" in field
            ? Array.from(field)
            : [..."xyzw"].slice(0, width).map((key) => field[key]);
          const kind = typeof columns[c][0],
            fits = (item: unknown, w: number): boolean =>
              (typeof item === kind || typeof item === "boolean" && kind === "number") &&
              (columns[c][k * width + w] = item as never,
                type[0] === "f" || columns[c][k * width + w] == item);
          if (items.length !== width || !items.every(fits)) {
            return `The field "${name}" holds ${width} of ${type}, which ${items} is not.`;
          }
        }
      });
    }
    return columns;
  }
}
