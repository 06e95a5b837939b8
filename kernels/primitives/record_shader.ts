// What emitters and expansions share: a user's body that makes records, stored as columns.
import { type Declaration, declare, type Fields, fieldsOf } from "../runtime/declaration.ts";
import { recordSchema, type Signature } from "../runtime/declaration.ts";
import type { Device } from "../runtime/device.ts";
import type { Scalar } from "../runtime/element.ts";
import { type Arguments, launchThreads } from "../runtime/launch.ts";
import type { Shader } from "../runtime/shader.ts";
import { scratchColumns, type Storages } from "./columns.ts";

/** The declaration of a kernel whose output is allocated for it. */
export interface RecordDeclaration extends Declaration {
  /** The type of what it makes: a scalar, or named fields, which the body sees as `Record`. */
  record: Scalar | Fields;
}

export interface RecordSignature extends Signature {
  /** WGSL for the type `Record`. */
  recordType: string;
  /** The bindings of the output columns, and WGSL for `sumsift_store(at, record)`. */
  outputs: Record<string, string>;
  store: string;
  /** Allocates `length` records, and queues `threads` of `shader` to fill them. */
  fill(
    device: Device,
    shader: Shader,
    threads: number,
    args: Arguments,
    length: number,
  ): Storages & Disposable;
}

export function declareRecords(kind: string, declaration: RecordDeclaration): RecordSignature {
  const signature = declare(kind, declaration, { record: recordSchema });
  const { record } = declaration;
  const fields = Object.entries(fieldsOf(record));
  const lone = typeof record === "string";
  const stores = fields.map(([key], c) =>
    `sumsift_column${c}[at] = record${lone ? "" : `.${key}`};`
  );
  return {
    ...signature,
    recordType: lone
      ? `alias Record = ${record};`
      : `struct Record { ${fields.map(([key, type]) => `${key}: ${type}`).join(", ")} }`,
    outputs: Object.fromEntries(fields.map(([, type], c) => [`sumsift_column${c}`, type])),
    store: `fn sumsift_store(at: u32, record: Record) {
      if (at < sumsift_column0_length) { ${stores.join(" ")} }
    }`,
    fill(device, shader, threads, args, length): Storages & Disposable {
      using held = new DisposableStack();
      const columns = held.use(scratchColumns(device, fieldsOf(record), length));
      const bound = Object.fromEntries(
        fields.map(([key], c) => [`sumsift_column${c}`, columns[key]]),
      );
      launchThreads(device, shader, threads, { ...args, ...bound });
      held.move();
      return columns;
    },
  };
}
