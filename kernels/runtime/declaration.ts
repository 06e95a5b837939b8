// One declaration gives a kernel's argument types, their zod check and their WGSL bindings.
import { z } from "zod";
import type { ArrayBinding, Binding } from "../compiler/request.ts";
import { check, refusePromise } from "../support/check.ts";
import { InputError } from "../support/errors.ts";
import { PARAMETER_WORDS } from "./commands.ts";
import { bytesOf, ELEMENTS, type ItemType, type Numeric, UNPACKED } from "./element.ts";
import type { DeviceArray } from "./gpu.ts";
import {
  type Atomic,
  type Declared,
  type ElementOf,
  fieldOf,
  fieldSchema,
  type FieldType,
  isField,
  layoutOf,
} from "./layout.ts";
import { AUTHORS, HEADER_WORDS, parameterTypes, type Shader } from "./shader.ts";
import { Storage } from "./storage.ts";

/** Named columns and the type of each. */
export type Fields = Record<string, Numeric>;

/** The type of a record: one field, or several with names. */
export type RecordType = FieldType | Record<string, FieldType>;

/** The columns of a record type. A lone field is the one column `value`. Vectors and arrays lie flat. */
export type FieldsOf<R extends RecordType> = R extends FieldType ? { value: ElementOf<R> & Numeric }
  : { [K in keyof R]: ElementOf<R[K]> & Numeric };

/** A device array for each of the `Fields`. */
export type Columns<F extends Fields> = { readonly [K in keyof F]: DeviceArray<F[K]> };

/** The type of an array argument: its items, atomic items, or the records of a ragged array. */
export type ArrayType = ItemType | FieldType | Atomic | { ragged: RecordType };

/** The arrays that a kernel reads, by name. */
export type Inputs = Record<string, Exclude<ArrayType, `atomic${string}`>>;

/** What every kind of kernel declares, beside its code. */
export interface Declaration<I extends Inputs = Inputs, P extends Fields = Fields> {
  /** Its name in errors and timings. */
  name?: string;
  /** Arrays that it reads. In WGSL, an array `x` also gives `x_length`. */
  inputs?: I;
  /** Numbers that may change from run to run. */
  params?: P;
  /** For a function: the functions and constants that it names. For WGSL: text that declares them. */
  helpers?: string | Record<string, unknown>;
}

/** The argument for an array of type `T`. */
export type ArgumentOf<T> = T extends { ragged: infer R extends RecordType }
  ? { readonly offsets: DeviceArray<"u32">; readonly columns: Columns<FieldsOf<R>> }
  : DeviceArray<ElementOf<T>>;

/** The arguments that the declaration `D` asks for. */
export type ArgumentsOf<D> =
  & (D extends { inputs: infer A } ? { [K in keyof A]: ArgumentOf<A[K]> } : unknown)
  & (D extends { outputs: infer A } ? { [K in keyof A]: ArgumentOf<A[K]> } : unknown)
  & (D extends { params: infer P }
    ? { [K in keyof P]: P[K] extends "u64" | "i64" ? bigint : number }
    : unknown);

const TAKEN = /^(i|item|rank|threads|emit|main|Record|LANES|sumsift.*)$/;

/** A name that is safe to write into WGSL. */
const nameSchema: z.ZodType<string, string> = z.string()
  .regex(/^[A-Za-z]\w*$/, "a name must be a letter, then letters, digits or _")
  .refine((name) => !TAKEN.test(name), "this name is taken; choose another");

/** An object whose keys are such names. */
export function namedSchema<T>(value: z.ZodType<T>): z.ZodType<Record<string, T>> {
  return z.record(nameSchema, value, {
    error: (issue) => issue.code === "invalid_key" ? issue.issues[0].message : undefined,
  });
}

/** The message of a union: `general`, unless one of its options failed only on a name. */
function unionError(general: string): (issue: { errors: z.core.$ZodIssue[][] }) => string {
  return ({ errors }) => {
    const key = errors.flat().find(({ code }) => code === "invalid_key");
    return key ? `${key.path.join(".")}: ${key.message}` : general;
  };
}

const floatSchema = z.custom<number>((value) => typeof value === "number", "expected a number");

export const scalarSchemas: Record<Numeric, z.ZodType<number | bigint>> = {
  u32: z.uint32(),
  i32: z.int32(),
  u64: z.uint64(),
  i64: z.int64(),
  f32: floatSchema,
  f64: floatSchema,
};

export const recordSchema: z.ZodType<RecordType> = z.union([
  fieldSchema,
  namedSchema(fieldSchema).refine((fields) => Object.keys(fields).length > 0),
], {
  error: unionError(
    'expected a number\'s type like "u32" or "f64", a vector like "vec3f", an array like ["f32", 8], or named fields of those types',
  ),
});

/** The schema of the `inputs` or `outputs` of a declaration, whose items may be of some `types`. */
export function arraysSchema(types: string[] = ELEMENTS): z.ZodType {
  const type = z.union(
    [z.enum(types), fieldSchema, z.strictObject({ ragged: recordSchema })],
    `expected one of ${
      types.join(", ")
    }, a vector like "vec3f", a fixed-size array like ["f32", 3], or { ragged: type }`,
  );
  return namedSchema(type).optional();
}

export function fieldsOf(record: RecordType): Record<string, FieldType> {
  return isField(record) ? { value: record } : record;
}

/** Checks one array among the arguments, which errors call `what`. */
export type ArrayCheck<A> = (array: unknown, what: string, elements: ItemType[]) => A;

/** A checked declaration, as parts of a shader and a way to check arguments. */
export interface Signature {
  shader: Pick<Shader, "name" | "inputs" | "outputs" | "params" | "layouts">;
  /** What the declared names start with in the shader, and in checked arguments. */
  prefix: string;
  /** The arrays and parameters, as a function's argument has them. */
  members: Record<string, Binding>;
  /** Checks arguments, and flattens ragged ones into their arrays. */
  bind<A extends { length: number } = Storage>(
    args: unknown,
    checkArray?: ArrayCheck<A>,
  ): Record<string, A | number | bigint>;
}

/** One array of an argument: its WGSL name, its declared type, and its path in the argument. */
type Leaf = [string, Exclude<ArrayType, { ragged: unknown }>, string[]];

function isRagged(type: ArrayType): type is { ragged: RecordType } {
  return Object.hasOwn(Object(type), "ragged");
}

/** The arrays that one argument stands for. */
function leavesOf(name: string, type: ArrayType): Leaf[] {
  if (!isRagged(type)) return [[name, type, [name]]];
  const columns = Object.entries(fieldsOf(type.ragged));
  return [
    [`${name}_offsets`, "u32", [name, "offsets"]],
    ...columns.map(([column, scalar]): Leaf => [
      `${name}_${column}`,
      scalar,
      [name, "columns", column],
    ]),
  ];
}

/** An array whose items are of a declared type, for a function. `lengths` are those of its own dimensions. */
export function arrayBinding(
  name: string,
  type: Declared,
  lengths: (number | undefined)[] = [undefined],
): ArrayBinding {
  const { element, length, vector } = fieldOf(type), atomic = String(type).startsWith("atomic");
  return {
    kind: "array",
    name,
    element,
    lengths: length ? [...lengths, length] : lengths,
    vector,
    atomic,
  };
}

function bindingOf(name: string, type: ArrayType, written: boolean): Binding {
  const [first, ...columns] = leavesOf(name, type).map(([key, item, path]) =>
    [path.at(-1), { ...arrayBinding(key, item), written }] as const
  );
  if (!isRagged(type)) return first[1];
  const length = { kind: "number", name: `${name}_length`, element: "u32" } as const;
  return {
    kind: "object",
    members: {
      offsets: first[1],
      columns: { kind: "object", members: Object.fromEntries(columns) },
      length,
    },
  };
}

export const codeSchema: z.ZodType = z.custom(
  (code) => typeof code === "string" || typeof code === "function",
  "expected a function, or a string of WGSL",
);
export const helpersSchema: z.ZodType<Declaration["helpers"]> = z.union(
  [z.string(), z.record(z.string(), z.unknown())],
  "expected an object of functions and constants, or a string of WGSL",
).optional();

/**
 * Checks a declaration of the given `kind`, which has the keys of `more` beside the usual. Its names
 * get a `prefix` where they might meet the library's or, coming from a function, WGSL's own.
 */
export function declare(
  kind: string,
  declaration: Declaration & { outputs?: Record<string, ArrayType>; body?: unknown },
  more: z.ZodRawShape,
  prefix: string = typeof declaration?.body === "function" ? AUTHORS : "",
): Signature {
  const schema = z.strictObject({
    name: z.string().optional(),
    inputs: arraysSchema(),
    params: namedSchema(z.enum(UNPACKED)).optional(),
    helpers: helpersSchema,
    body: codeSchema,
    ...more,
  });
  check(schema, declaration, `${kind} declaration`);
  const { name = kind, inputs = {}, outputs = {}, params = {} } = declaration;
  const arrays = [inputs, outputs].flatMap(Object.entries<ArrayType>);
  const ragged = arrays.filter(([, type]) => isRagged(type)).map(([key]) => key);
  const leaves = arrays.flatMap(([key, type]) => leavesOf(key, type));
  const names = [
    ...Object.keys(params),
    ...[...leaves.map(([key]) => key), ...ragged].flatMap((key) => [key, `${key}_length`]),
  ];
  const twice = names.find((key, k) => names.indexOf(key) !== k);
  if (twice) {
    throw new InputError(
      `In ${name}, "${twice}" would name two things. Rename an array, column or parameter.`,
    );
  }
  const bindings = (group: object): Record<string, string> =>
    Object.fromEntries(
      leaves.filter(([, , [key]]) => Object.hasOwn(group, key))
        .map(([key, type]) => [prefix + key, layoutOf(type).stored]),
    );
  const shader = {
    name,
    inputs: bindings(inputs),
    outputs: bindings(outputs),
    layouts: Object.fromEntries(leaves.map(([key, type]) => [prefix + key, layoutOf(type)])),
    params: Object.fromEntries(
      [...Object.entries(params), ...ragged.map((key) => [`${key}_length`, "u32"])].map((
        [key, type],
      ) => [prefix + key, type]),
    ),
  } as Signature["shader"];
  assertFewParameters(shader);

  const argumentsSchema = z.strictObject(Object.fromEntries([
    ...arrays.map(([key]) => [key, z.custom((value) => value !== undefined, "is missing")]),
    ...Object.entries(params).map(([key, type]) => [key, scalarSchemas[type]]),
  ]));
  const expected = leaves.map(([key, type, path]) => {
    const { element, width } = layoutOf(type);
    return { key, path, what: `${name}: "${path.join(".")}"`, elements: [element], width };
  });
  return {
    shader,
    prefix,
    members: Object.fromEntries([
      ...arrays.map((
        [key, type],
      ) => [key, bindingOf(prefix + key, type, Object.hasOwn(outputs, key))]),
      ...Object.entries(params).map((
        [key, element],
      ) => [key, { kind: "number", name: prefix + key, element }]),
    ]),
    bind<A extends { length: number }>(
      args: unknown,
      checkArray = Storage.of as unknown as ArrayCheck<A>,
    ) {
      const given = check(argumentsSchema, args, `arguments of ${name}`),
        bound: Record<string, A | number | bigint> = {};
      for (const key in params) bound[prefix + key] = given[key] as number;
      for (const { key, path, what, elements, width } of expected) {
        let array = args;
        for (const step of path) refusePromise(array = Object(array)[step], what);
        assertWhole((bound[prefix + key] = checkArray(array, what, elements)).length, width, what);
      }
      for (const key of ragged) {
        bound[`${prefix}${key}_length`] = (bound[`${prefix}${key}_offsets`] as A).length - 1;
      }
      return bound;
    },
  };
}

/** Refuses a flat array that does not hold whole items of `width` numbers. */
export function assertWhole(length: number, width: number, what: string): void {
  if (length % width === 0) return;
  throw new InputError(
    `${what} has ${length} numbers, which is no multiple of the ${width} that are declared for each item.`,
  );
}

/** Half of the parameter words are left for what the library adds around a user's code. */
const USER_WORDS = (PARAMETER_WORDS - HEADER_WORDS.length) >> 1;

function assertFewParameters(shader: Signature["shader"]): void {
  const count = parameterTypes(shader as Shader).reduce(
    (sum, [, type]) => sum + (bytesOf(type) > 4 ? 3 : 1),
    0,
  );
  if (count <= USER_WORDS) return;
  throw new InputError(
    `${shader.name} has ${count} arrays and parameters, counting one of 64 bits as three; the limit is ${USER_WORDS}. ` +
      "Pass some of the parameters in an array.",
  );
}
