// A user's function or WGSL expression over the columns of one item, as `map` and `compact` take it.
import { z } from "zod";
import type { Binding } from "../compiler/request.ts";
import {
  codeSchema,
  declare,
  helpersSchema,
  namedSchema,
  scalarSchemas,
  type Signature,
} from "../runtime/declaration.ts";
import { bytesOf, ELEMENTS, type ItemType, type Numeric, UNPACKED } from "../runtime/element.ts";
import type { InputOf, ValueOf } from "../runtime/function_types.ts";
import {
  type Code,
  codeOf,
  isFunction,
  piecesOf,
  spelt,
  whenCompilable,
} from "../runtime/functions.ts";
import type { DeviceArray } from "../runtime/gpu.ts";
import type { Arguments } from "../runtime/launch.ts";
import { type Authored, AUTHORS, BARRIER, mentions, type Shader } from "../runtime/shader.ts";
import { Storage, whileUnchanged } from "../runtime/storage.ts";
import { declaredIn } from "../runtime/tokens.ts";
import { check } from "../support/check.ts";
import { InputError } from "../support/errors.ts";
import { bitsAt, bitsType } from "./bits.ts";
import { mapValues, type Storages } from "./columns.ts";

/** A number with its WGSL type, such as `{ f32: 0.5 }`. */
export type Parameter = { u32: number } | { i32: number } | { f32: number } | { f64: number } | {
  u64: bigint;
} | { i64: bigint };

/** What an expression sees beside its item. */
export interface ExpressionOptions {
  /** Numbers that it sees by name. Changing them does not recompile it. */
  params?: Record<string, Parameter>;
  /** Further arrays, of any length, that it may index. In WGSL, an array `x` also gives `x_length`. */
  inputs?: Record<string, DeviceArray>;
  /** For a function: the functions and constants that it names. For WGSL: text that declares them. */
  helpers?: string | Record<string, unknown>;
}

/** The argument of a function over the items `I`, with the options `O`. */
export type ItemScope<I, O> =
  & { readonly i: number }
  & (I extends DeviceArray<infer T> ? { readonly x: ValueOf<T> }
    : { readonly [K in keyof I & string]: I[K] extends DeviceArray<infer T> ? ValueOf<T> : never })
  & (O extends { params: infer P } ? { readonly [K in keyof P]: ValueOf<keyof P[K]> } : unknown)
  & (O extends { inputs: infer A }
    ? { readonly [K in keyof A]: A[K] extends DeviceArray<infer T> ? InputOf<T> : never }
    : unknown);

export const expressionShape: {
  [K in keyof ExpressionOptions]-?: z.ZodOptional<z.ZodType<ExpressionOptions[K]>>;
} = {
  params: namedSchema(z.union(
    UNPACKED.map((type): z.ZodType => z.strictObject({ [type]: scalarSchemas[type] })),
    "expected a number that fits its type, as in { u32: 7 }, { i32: -7 } or { f32: 0.5 }",
  ) as z.ZodType<Parameter>).optional(),
  inputs: namedSchema(z.custom<DeviceArray>()).optional(),
  helpers: helpersSchema as z.ZodOptional<z.ZodType<ExpressionOptions["helpers"]>>,
};

/** The WGSL type that a user's code sees an item as. */
export function valueType(type: ItemType): string {
  return type === "f64" ? type : bytesOf(type) === 8 ? "vec2u" : `${type[0]}32`;
}

/** WGSL for the value of `array[index]`, where the array is bound as {@link boundType}. */
export function valueAt(array: string, type: ItemType, index: string): string {
  const bits = bitsAt(array, type, index);
  return bytesOf(type) === 8 ? bits : `bitcast<${valueType(type)}>(${bits})`;
}

export function boundType(type: ItemType): string {
  return type === "f64" ? type : bitsType(type);
}

/** An expression, as the function `evaluate(i, ...columns)` of a shader. */
export interface Expression {
  /** The columns that it names, in order. `args` has them as `column0` and so on, still unbound. */
  columns: Storage[];
  shader: Omit<Shader, "lanes">;
  args: Arguments;
}

/** The library's own, which a user who forgot to pass one of that name must not get instead. */
const HIDDEN = ["offsets", "values", "results", "collected", "stash", "outcome"]
  .flatMap((key) => [key, `${key}_length`])
  .concat("origin", "stride", "tiles", "candidates", "held");

/** What errors call an expression, and the type of its result, if that is no truth. */
interface Wording {
  name: string;
  part: string;
  result?: ItemType;
}

/** All that decides an expression's shader. */
interface Form extends Wording {
  code: Code;
  items: Record<string, ItemType>;
  inputs: Record<string, ItemType>;
  params: Record<string, Numeric>;
}

interface Described extends Pick<Expression, "shader">, Pick<Signature, "bind"> {
  /** The columns that it names. A GPU binds few arrays at once, so the others are left out. */
  named: string[];
}

/** An expression as WGSL: its declarations, and statements that return its value. */
function statementsOf(
  { name, part, result, code, items }: Form,
  globals: string[],
  declared: Signature["members"],
): [Authored, Shader["code"]] {
  if (isFunction(code)) {
    const numbers = mapValues(
      { ...items, i: "u32" as const },
      (element, key): Binding => ({
        kind: "number",
        name: key === "i" ? key : AUTHORS + key,
        element,
      }),
    );
    const [helpers, body] = piecesOf(code, {
      members: { ...declared, ...numbers },
      result: result ? { lone: { element: result }, name: "the result" } : "truth",
    });
    return [helpers, [body]];
  }
  const names = [...HIDDEN, ...globals];
  if (mentions(code, BARRIER)) {
    throw new InputError(`${name} cannot have a barrier. Use defineKernel with a workgroupSize.`);
  }
  return [{ ...code[0], names }, [
    `let sumsift_${part}: ${result ? valueType(result) : "bool"} = (`,
    { ...code[1], names: [...names, ...Object.keys(items)] },
    `); return sumsift_${part};`,
  ]];
}

function describe(form: Form): Described {
  const { name, result, code, items, inputs, params } = form;
  const globals = [
    ...Object.keys(params),
    ...Object.keys(inputs).flatMap((key) => [key, `${key}_length`]),
    ...isFunction(code) ? [] : declaredIn(code[0].text),
  ];
  const clash = globals.find((key) => Object.hasOwn(items, key));
  if (clash) {
    const other = clash in params ? "a parameter" : clash in inputs ? "an input" : "something else";
    throw new InputError(`"${clash}" names an item and ${other}. Rename one.`);
  }
  const { shader, members, bind } = declare(name, { inputs, params, body: "" }, {}, AUTHORS);
  const [helpers, statements] = statementsOf(form, globals, members),
    type = result ? valueType(result) : "bool";
  const named = Object.keys(items).filter((key) =>
    mentions(statements, [isFunction(code) ? AUTHORS + key : key])
  );
  const formal = named.map((key) => `${AUTHORS}${key}: ${valueType(items[key])}`);
  const start = `fn evaluate(i: u32, ${formal.join(", ")}) -> ${type} {
    // A lane that evaluates several items stops at a fault, so that the fault's item is reported.
    if (sumsift_site != 0u) { return ${type}(); }
    sumsift_i = i;`;
  return { named, bind, shader: { ...shader, code: [helpers, start, ...statements, "}"] } };
}

/** Describing an expression takes longer than a small compaction, so the latest few are kept. */
const described = new Map<string, Described>();
const KEPT_EXPRESSIONS = 64;

/**
 * Checks an expression. While it is in use, the same form gives the very same `shader`. It gives a
 * promise only if the compiler of functions must load first.
 */
export function expressionOf(
  wording: Wording,
  expression: unknown,
  items: Storages<ItemType>,
  { params = {}, inputs = {}, helpers }: ExpressionOptions,
): Expression | Promise<Expression> {
  const { name, part } = wording,
    code = codeOf(name, part, check(codeSchema, expression, `${part} for ${name}`), helpers);
  const arrays = mapValues(inputs, (array, key) => Storage.of(array, `Input "${key}"`, ELEMENTS));
  const form = {
    ...wording,
    code,
    items: mapValues(items, ({ type }) => type),
    inputs: mapValues(arrays, ({ type }) => type),
    params: mapValues(params, (typed) => UNPACKED.find((type) => type in typed)!),
  };
  const key = JSON.stringify(form, isFunction(code) ? spelt : undefined);
  const numbers = mapValues(params, (typed) => Object.values(typed)[0]);
  const made = whenCompilable(code, (): Expression => {
    if (described.size > KEPT_EXPRESSIONS) described.clear();
    if (!described.has(key)) described.set(key, describe(form));
    const { named, shader, bind } = described.get(key)!;
    const args = bind({ ...arrays, ...numbers }), columns = named.map((key) => items[key]);
    columns.forEach((column, c) => args[`column${c}`] = column);
    return { columns, shader, args };
  });
  return made.isReady()
    ? made.now()
    : whileUnchanged([items, arrays].flatMap(Object.values), made.get);
}
