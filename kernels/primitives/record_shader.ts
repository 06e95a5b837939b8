// What emitters and expansions share: a user's body that makes records, stored as columns.
import {
  type Declaration,
  declare,
  type Fields,
  fieldsOf,
  type Inputs,
  recordSchema,
  type RecordType,
  type Signature,
} from "../runtime/declaration.ts";
import type { Numeric } from "../runtime/element.ts";
import { type Code, codeOf, isFunction } from "../runtime/functions.ts";
import { type Arguments, compiled, launchThreads } from "../runtime/launch.ts";
import { type FieldType, isField, layoutOf, recordCode } from "../runtime/layout.ts";
import { spareArrays } from "../runtime/pipeline.ts";
import { BARRIER, mentions, type Shader } from "../runtime/shader.ts";
import type { Device } from "../runtime/storage.ts";
import { InputError } from "../support/errors.ts";
import { mapValues, type Storages } from "./columns.ts";
import { disposingAll } from "./ragged.ts";

/** The columns of one launch, each of which takes a word of its parameters. */
const MOST_COLUMNS = 24;

/** The declaration of a kernel whose output is allocated for it. Its body is WGSL or the function `F`. */
export interface RecordDeclaration<
  R extends RecordType = RecordType,
  I extends Inputs = Inputs,
  P extends Fields = Fields,
  F = (scope: never) => unknown,
> extends Declaration<I, P> {
  /** The type of what it makes: one field, or several with names. WGSL sees it as `Record`. */
  record: R;
  /** A function, or WGSL statements. */
  body: string | NoInfer<F>;
}

export interface RecordSignature extends Signature {
  code: Code;
  record: RecordType;
  /** WGSL for the type `Record`. */
  recordType: string;
  /**
   * A writer from a shader with no outputs. It may call `sumsift_store(at, record)`, which ignores
   * places from `sumsift_column0_length` on.
   */
  writer(shader: Shader): RecordWriter;
}

/** Fills columns with records. Where a GPU cannot bind them all, it runs once for each few. */
export interface RecordWriter {
  /** Throws if it does not compile. */
  compiled(device: Device): Promise<void>;
  /** Allocates `length` records, and queues `threads` threads to fill them. */
  fill(
    device: Device,
    threads: number,
    args: Arguments,
    length: number,
  ): Storages<Numeric> & Disposable;
}

/** The numbers that each column has for a record. */
export function widthsOf(record: RecordType): Record<string, number> {
  return mapValues(fieldsOf(record), (type) => layoutOf(type).width);
}

function writerOf(record: RecordType, prefix: string, shader: Shader): RecordWriter {
  const fields = Object.entries(fieldsOf(record));
  const storing = (some: [string, FieldType][]): Shader => {
    const stores = some.map(([key, type], c) => {
      const { wgsl, stored } = layoutOf(type),
        field = isField(record) ? "record" : `record.${prefix}${key}`;
      return `sumsift_column${c}[at] = ${
        wgsl === stored ? field : `array(${field}.x, ${field}.y, ${field}.z)`
      };`;
    });
    const store = `fn sumsift_store(at: u32, record: Record) {
      if (at < sumsift_column0_length) { ${stores.join(" ")} }
    }`;
    const layouts = Object.fromEntries(
      some.map(([, type], c) => [`sumsift_column${c}`, layoutOf(type)]),
    );
    const outputs = mapValues(layouts, ({ stored }) => stored);
    return {
      ...shader,
      outputs,
      layouts: { ...shader.layouts, ...layouts },
      code: [store, ...shader.code],
    };
  };
  const made = new Map<number, [keys: string[], Shader][]>();
  const passesOn = ({ link }: Device): [keys: string[], Shader][] => {
    const step = Math.max(1, Math.min(spareArrays(link, shader), MOST_COLUMNS));
    if (!made.has(step)) {
      const groups = Map.groupBy(fields, (_, c) => Math.floor(c / step)).values();
      made.set(step, [...groups].map((some) => [some.map(([key]) => key), storing(some)]));
    }
    return made.get(step)!;
  };
  return {
    async compiled(device: Device): Promise<void> {
      for (const [, pass] of passesOn(device)) await compiled(device, pass);
    },
    fill(device, threads, args, length): Storages<Numeric> & Disposable {
      using held = new DisposableStack();
      const columns = mapValues(fieldsOf(record), (type) => {
        const { element, width } = layoutOf(type);
        return held.use(device.scratch(element as Numeric, width * length));
      });
      for (const [keys, pass] of passesOn(device)) {
        const bound = keys.map((key, c) => [`sumsift_column${c}`, columns[key]]);
        launchThreads(device, pass, threads, { ...args, ...Object.fromEntries(bound) });
      }
      return disposingAll(columns, held.move());
    },
  };
}

export function declareRecords(kind: string, declaration: RecordDeclaration): RecordSignature {
  const signature = declare(kind, declaration, { record: recordSchema });
  const { prefix, shader: { name } } = signature, record = structuredClone(declaration.record);
  const code = codeOf(name, "body", declaration.body, declaration.helpers);
  if (!isFunction(code) && mentions(code, BARRIER)) {
    throw new InputError(
      `${name} has a barrier, but only the threads that make records run its ` +
        "body, so they could not all reach it. Do that part in a kernel of `defineKernel`.",
    );
  }
  return {
    ...signature,
    code,
    record,
    recordType: recordCode(record, prefix),
    writer: (shader) => writerOf(record, prefix, shader),
  };
}
