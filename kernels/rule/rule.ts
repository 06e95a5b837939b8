// An author's declaration of a search, checked.
import { z } from "zod";
import {
  codeSchema,
  declare,
  fieldsOf,
  namedSchema,
  type RecordType,
  type Signature,
} from "../runtime/declaration.ts";
import type { Numeric } from "../runtime/element.ts";
import { type Code, codeOf, isFunction } from "../runtime/functions.ts";
import { fieldSchema, type FieldType, layoutOf } from "../runtime/layout.ts";
import { AUTHORS, BARRIER, mentions } from "../runtime/shader.ts";
import { declaredIn, writesTo } from "../runtime/tokens.ts";
import { InputError } from "../support/errors.ts";
import type { SearchDeclaration } from "./types.ts";

/** A column of a result: its name, its type, and its values for each match. */
export type Column = [name: string, type: Numeric, width: number];

/** The pieces of a rule's code. */
export type Parts<T> = { match?: T; rank?: T; body?: T };

const MAX_CHOSEN = 32;

const MORE = {
  row: fieldSchema.optional(),
  choose: z.int().min(1).max(MAX_CHOSEN).optional(),
  match: codeSchema.optional(),
  rank: z.union(
    [z.strictObject({ minimize: codeSchema }), z.strictObject({ maximize: codeSchema })],
    "expected { minimize } or { maximize }, with code that gives a number",
  ).optional(),
  record: z.union(
    [fieldSchema, namedSchema(fieldSchema)],
    "expected a type, or named fields other than i and j",
  ).optional(),
  body: codeSchema.optional(),
};

export function columnOf(name: string, type: FieldType): Column {
  const { element, width } = layoutOf(type);
  return [name, element as Numeric, width];
}

export class Rule {
  readonly name: string;
  readonly signature: Signature;
  readonly code: Parts<Code> = {};
  /** Whether its code is functions, and so can run on the CPU. */
  readonly portable: boolean;
  readonly row?: FieldType;
  readonly record?: RecordType;
  readonly choose?: number;
  /** With a rank, what a score is multiplied by to give a cost, of which the least is best. */
  readonly sign?: 1 | -1;
  /** The row and the variant of a match, and then the fields of its record. */
  readonly columns: Column[];
  /** The author's own names, for WGSL. */
  readonly names: string[];

  constructor(declaration: SearchDeclaration) {
    this.signature = declare("search", declaration, MORE, AUTHORS);
    const { name, inputs, params } = this.signature.shader,
      { helpers, match, rank, body, choose } = declaration;
    const score = rank && Object.values(rank)[0],
      given = Object.entries({ match, rank: score, body }).filter(([, code]) => code !== undefined);
    for (const [part, code] of given) {
      this.code[part as "match"] = codeOf(name, part, code, helpers);
    }
    const codes = Object.values(this.code),
      texts = codes.flatMap((code) => isFunction(code) ? [] : code);
    this.name = name;
    this.portable = texts.length === 0;
    this.choose = choose;
    this.sign = rank && ("minimize" in rank ? 1 : -1);
    [this.row, this.record] = structuredClone([declaration.row, declaration.record]);
    const fields = Object.entries(fieldsOf(this.record ?? {})), variant = choose ? "picks" : "j";
    this.columns = [
      ["i", "u32", 1],
      [variant, "u32", choose ?? 1],
      ...fields.map((field) => columnOf(...field)),
    ];
    this.names = [
      ...[...Object.keys(inputs).flatMap((key) => [key, `${key}_length`]), ...Object.keys(params!)]
        .map((key) => key.slice(AUTHORS.length)),
      ...declaredIn(texts[0]?.text ?? ""),
    ];
    const keys = fields.map(([key]) => key),
      taken = [...this.names, ...Object.keys(this.signature.members)];
    const faults: [unknown, string][] = [
      [match === undefined && !rank, "there must be a `match`, a `rank` or both"],
      [!this.portable && codes.some(isFunction), "the code must be all functions, or all WGSL"],
      [
        fields.length > 0 !== (body !== undefined),
        "a `record` and the `body` that returns it go together",
      ],
      [[...taken, ...keys].includes(variant), `the name ${variant} is taken by the variant`],
      [rank && keys.includes("score"), "the name score is taken by the rank"],
      [this.row && taken.includes("row"), "the name row is taken by the row"],
      [
        mentions(texts, BARRIER),
        "a rule cannot have a barrier, since lanes try unlike numbers of variants",
      ],
      [
        this.row && texts.some(({ part, text }) => part !== "body" && writesTo(text, "row")),
        "`row` serves many variants, so it cannot be written to. Change a copy",
      ],
    ];
    const [, fault] = faults.find(([wrong]) => wrong) ?? [];
    if (fault) throw new InputError(`In ${name}, ${fault}.`);
  }

  /** The numbers in a row. */
  get rowWidth(): number {
    return this.row ? layoutOf(this.row).width : 0;
  }
}
