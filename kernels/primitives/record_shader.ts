// What emitters and expansions share: a user's body that makes records, stored as columns.
import type { Storage } from "../runtime/array.ts";
import { type Declaration, declare, type Fields, fieldsOf } from "../runtime/declaration.ts";
import { recordSchema, type Signature } from "../runtime/declaration.ts";
import type { Scalar } from "../runtime/element.ts";
import { type Arguments, launchThreads } from "../runtime/launch.ts";
import type { Shader } from "../runtime/shader.ts";
import { scratchColumns } from "./columns.ts";
import { RaggedStorage } from "./ragged.ts";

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
  /** Allocates `total` records under `offsets`, and queues `threads` of `shader` to fill them. */
  fill(
    shader: Shader,
    threads: number,
    args: Arguments,
    offsets: Storage<"u32">,
    total: number,
  ): RaggedStorage;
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
    store: `fn sumsift_store(at: u32, record: Record) { ${stores.join(" ")} }`,
    fill(shader, threads, args, offsets, total): RaggedStorage {
      using held = new DisposableStack();
      const columns = held.use(scratchColumns(offsets.device, fieldsOf(record), total));
      const bound = Object.fromEntries(
        fields.map(([key], c) => [`sumsift_column${c}`, columns[key]]),
      );
      launchThreads(offsets.device, shader, threads, {
        ...args,
        ...bound,
        sumsift_offsets: offsets,
      });
      held.move();
      return new RaggedStorage(offsets, columns);
    },
  };
}
