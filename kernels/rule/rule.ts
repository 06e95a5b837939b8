// An author's declaration, checked and turned into the two shaders of its search.
import { z } from "zod";
import type { KernelSpeed } from "../executor/pace.ts";
import type { Source } from "../primitives/collect.ts";
import { mapValues } from "../primitives/columns.ts";
import { type Declaration, declare, namedSchema, type Signature } from "../runtime/declaration.ts";
import type { HostArray, Scalar } from "../runtime/element.ts";
import type { Arguments } from "../runtime/launch.ts";
import {
  eachValue,
  fieldSchema,
  type FieldType,
  isField,
  layoutOf as fieldLayoutOf,
  recordCode,
} from "../runtime/layout.ts";
import {
  type Authored,
  AUTHORS,
  BARRIER,
  eachThread,
  mentions,
  type Shader,
} from "../runtime/shader.ts";
import type { Device, Storage } from "../runtime/storage.ts";
import { declaredIn, isDeclared, placesOf, tokensOf, writesTo } from "../runtime/tokens.ts";
import { InputError } from "../support/errors.ts";
import matchCode from "./match.wgsl.ts";
import type { SearchDeclaration } from "./types.ts";

const LANES = 128;

/** A column of a result: its name, its type, and its values for each match. */
export type Column = [name: string, type: Scalar, width: number];

/** How the candidates of some variants are laid over lanes. Each row has `stride` numbers. */
export interface Layout {
  team: number;
  bits: number;
  strips: number;
  stride: number;
}

export function layoutOf(variants: number): Layout {
  const strip = Math.min(2 ** Math.ceil(Math.log2(variants)), 32 * LANES);
  const [bits, strips] = [Math.min(strip, 32), Math.ceil(variants / strip)];
  return { team: strip / bits, bits, strips, stride: strips * strip };
}

const MORE = {
  row: fieldSchema.optional(),
  match: z.string(),
  record: z.union(
    [fieldSchema, namedSchema(fieldSchema)],
    "expected a type, or named fields other than i and j",
  ).optional(),
  body: z.string().optional(),
};

function columnOf(name: string, type: FieldType): Column {
  const { element, width } = fieldLayoutOf(type);
  return [name, element as Scalar, width];
}

function withPrefix<T>(named: Record<string, T> = {}): Record<string, T> {
  return Object.fromEntries(Object.entries(named).map(([name, value]) => [AUTHORS + name, value]));
}

/** An input that a rule indexes by its row or its variant alone. */
type Lookup = [array: string, index: "i" | "j"];

/** The lookups in some code, apart from those with a name that the code declares anew. */
function lookupsIn(code: string, arrays: string[]): Lookup[] {
  const tokens = tokensOf(code);
  const isOwn = (name: string): boolean =>
    placesOf(tokens, [name]).some((at) => isDeclared(tokens, at));
  return placesOf(tokens, arrays).flatMap((at): Lookup[] => {
    const [array, open, index, close] = tokens.slice(at, at + 4).map(({ text }) => text);
    const plain = open === "[" && (index === "i" || index === "j") && close === "]";
    return plain && !isOwn(array) && !isOwn(index) ? [[AUTHORS + array, index]] : [];
  });
}

export class Rule implements KernelSpeed {
  /** A guess at the cost of a candidate. It sizes the first batch; measured time sizes the rest. */
  readonly stepsEach = 10;
  readonly speedup = 270;
  readonly name: string;
  readonly row?: Column;
  readonly columns: Column[];
  /** Writes the columns of the matches `ids`, one after another, to `words`. */
  readonly recording: Shader;
  readonly #signature: Signature;
  readonly #matching: Omit<Shader, "outputs">;
  readonly #lookups: Lookup[];

  constructor(declaration: SearchDeclaration) {
    this.#signature = declare("search", declaration as Declaration, MORE);
    const { shader: { name, inputs, params, layouts } } = this.#signature;
    const { row, record, helpers = "", match, body } = declaration;
    const lone = isField(record);
    const fields = Object.entries<FieldType>(
      lone ? { value: record as FieldType } : record as Record<string, FieldType> ?? {},
    );
    const given = [
      ...Object.keys(inputs).flatMap((key) => [key, `${key}_length`]),
      ...Object.keys(params!),
    ];
    const names = [...given, ...declaredIn(helpers)];
    const [helping, matching, recording] = Object.entries({ helpers, match, body })
      .map(([part, text = ""]): Authored => ({ part, text, names }));
    const faults: [unknown, string][] = [
      [
        fields.length > 0 !== (body !== undefined),
        "a `record` and the `body` that returns it go together",
      ],
      [
        [...names, ...fields.map(([key]) => key)].includes("j"),
        "the name j is taken by the variant",
      ],
      [row && names.includes("row"), "the name row is taken by the row"],
      [
        mentions([helping, matching, recording], BARRIER),
        "a rule cannot have a barrier, since lanes try unlike numbers of variants",
      ],
      [
        row && [helpers, match].some((code) => writesTo(code, "row")),
        "`row` serves many variants, so it cannot be written to. Change a copy",
      ],
    ];
    const [, fault] = faults.find(([wrong]) => wrong) ?? [];
    if (fault) throw new InputError(`In ${name}, ${fault}.`);

    this.name = name;
    this.#lookups = lookupsIn(match, Object.keys(inputs));
    this.row = row && columnOf("row", row);
    this.columns = [["i", "u32", 1], ["j", "u32", 1], ...fields.map((field) => columnOf(...field))];
    const place = {
      first_row: "u32",
      row_step: "u32",
      first_variant: "u32",
      first_held: "u32",
      held_step: "u32",
    } as const;
    const shared = {
      inputs: { ...withPrefix(inputs), ...row && { rows: this.row![1] } },
      params: { ...withPrefix(params), ...place },
      layouts: withPrefix(layouts),
    };
    const load = row
      ? `var<private> row: ${fieldLayoutOf(row).wgsl};
      fn sumsift_load(line: u32) {
        let start = (first_held + line * held_step) * ${this.row![2]}u;
        ${eachValue(row, (place) => `row${place} = rows[start + k];`)}
      }`
      : "fn sumsift_load(line: u32) {}";
    const common = [fields.length > 0 ? recordCode(record!) : "", load, helping];
    this.#matching = {
      name,
      lanes: LANES,
      ...shared,
      params: { ...shared.params, lines: "u32", variants: "u32", blocks: "u32" },
      code: [
        ...common,
        "fn sumsift_match(i: u32, j: u32) -> bool { sumsift_i = i;",
        matching,
        "}",
        matchCode,
      ],
    };

    let before = 2;
    const stores = fields.map(([key, type]) => {
      const [, , width] = columnOf(key, type), at = `${before}u * threads + i * ${width}u + k`;
      before += width;
      return eachValue(
        type,
        (place) => `words[${at}] = bitcast<u32>(record${lone ? "" : `.${key}`}${place});`,
      );
    });
    this.recording = eachThread(
      {
        ...shared,
        name: `${name}: records`,
        inputs: { ...shared.inputs, ids: "u32" },
        outputs: { words: "u32" },
        params: { ...shared.params, stride: "u32" },
      },
      [
        `let line = ids[i] / stride;
        let found = vec2u(first_row + line * row_step, first_variant + ids[i] % stride);
        words[i] = found.x;
        words[threads + i] = found.y;`,
        ...body === undefined
          ? []
          : ["sumsift_load(line); var record = sumsift_record(found.x, found.y);", ...stores],
      ],
      [
        ...common,
        ...body === undefined
          ? []
          : ["fn sumsift_record(i: u32, j: u32) -> Record { sumsift_i = i;", recording, "}"],
      ],
    );
  }

  /** Checks the author's arguments. Typed arrays among them are uploaded, and `held` gets those. */
  bind(device: Device, args: unknown, held: DisposableStack): Arguments {
    const uploaded = mapValues(
      Object(args),
      (value) => ArrayBuffer.isView(value) ? held.use(device.upload(value as HostArray)) : value,
    );
    return withPrefix(this.#signature.bind(uploaded));
  }

  /** The candidates of `lines` rows, for `collect`. */
  source(device: Device, lines: number, { team, bits, strips }: Layout, args: Arguments): Source {
    const { first_row, row_step, first_variant, variants } = args as Record<string, number>;
    const last = { i: first_row + (lines - 1) * row_step, j: first_variant + variants - 1 };
    const { layouts, code: pieces } = this.#matching;
    // An array that covers the batch needs no test, which would slow the innermost loop.
    const inBounds = this.#lookups
      .filter(([array, index]) =>
        last[index] < (args[array] as Storage).length / layouts![array].width
      )
      .map(([array, index]) => `${array}[${index}]`);
    const code = pieces.map((piece) =>
      typeof piece !== "string" && piece.part === "match" ? { ...piece, inBounds } : piece
    );
    const shader = { ...this.#matching, code, constants: { TEAM: team } };
    const tiles = Math.ceil(lines * strips * team / LANES);
    return {
      device,
      shader,
      args: { ...args, lines, blocks: strips },
      groups: tiles,
      tiles,
      tilesPerGroup: 1,
      bits,
      slot: 6,
    };
  }
}
