import type { Binding } from "../compiler/request.ts";
import type { ArgumentsOf, Fields, FieldsOf, Inputs, RecordType } from "../runtime/declaration.ts";
import type { Empty, Given, Scope } from "../runtime/function_types.ts";
import { piecesOf, whenCompilable } from "../runtime/functions.ts";
import { recordShapeOf } from "../runtime/layout.ts";
import type { DeviceArray } from "../runtime/gpu.ts";
import { reportEarly } from "../runtime/read_back.ts";
import { eachThread, type Shader } from "../runtime/shader.ts";
import { Storage, whileUnchanged } from "../runtime/storage.ts";
import { refuseOptions } from "../support/check.ts";
import code from "./expand.wgsl.ts";
import { type DeviceRagged, RaggedStorage } from "./ragged.ts";
import { declareRecords, type RecordDeclaration, widthsOf } from "./record_shader.ts";
import { scanInto } from "./scan.ts";

/** WGSL for `<name>_item_of(output)`, over the offsets `<name>_offsets`. */
export function itemCode(name: string): string {
  return code.replaceAll("sumsift_", `${name}_`);
}

/** A shader whose `body` sees `item` and `rank` for its output `i`, given `sumsift_offsets`. */
export function eachOutput(
  shader: Omit<Shader, "lanes" | "code">,
  body: string,
  helpers: Shader["code"] = [],
): Shader {
  return eachThread(
    { ...shader, inputs: { ...shader.inputs, sumsift_offsets: "u32" } },
    ["let item = sumsift_item_of(i);\nlet rank = i - sumsift_offsets[item];", body],
    [code, ...helpers],
  );
}

/**
 * Makes `counts[item]` records for each item. The body sees `item`, and `rank` from 0 up to the
 * item's count, and returns one record. Every record gets a thread, however uneven the counts.
 * A total past 2^32 - 1 throws a `LimitError`.
 *
 * Read-backs: one, for the total.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { expand, openGpu } from "@sumsift/core";
 *
 * using gpu = await openGpu();
 * using counts = gpu.upload(new Uint32Array([2, 0, 1]));
 * using runs = await expand(counts, { record: "u32", body: ({ item, rank }) => 10 * item + rank });
 * assert.deepEqual(await runs.columns.value.read(), new Uint32Array([0, 1, 20]));
 * ```
 */
export async function expand<
  const R extends RecordType,
  const I extends Inputs = Empty,
  const P extends Fields = Empty,
>(
  counts: DeviceArray<"u32">,
  declaration: RecordDeclaration<
    R,
    I,
    P,
    (scope: Scope<I, P> & { item: number; rank: number }) => Given<R>
  >,
  args?: NoInfer<ArgumentsOf<{ inputs: I; params: P }>>,
  ...extra: []
): Promise<DeviceRagged<FieldsOf<R>>> {
  refuseOptions("expand", extra);
  const source = Storage.of(counts, "The counts of expand", ["u32"]);
  const { device, length } = source;
  const signature = declareRecords("expand", declaration);
  const { recordType, record } = signature, bound = signature.bind(args ?? {});
  const number = (name: string): Binding => ({ kind: "number", name, element: "u32" });
  const members = { ...signature.members, item: number("item"), rank: number("rank") };
  const pieces = whenCompilable(
    signature.code,
    () => piecesOf(signature.code, { members, result: recordShapeOf(record) }),
  );
  if (!pieces.isReady()) await whileUnchanged([source, ...Object.values(bound)], pieces.get);
  const [helpers, body] = pieces.now();
  const writer = signature.writer(eachOutput(
    signature.shader,
    "sumsift_store(i, sumsift_body(item, rank));",
    [recordType, helpers, "fn sumsift_body(item: u32, rank: u32) -> Record {", body, "}"],
  ));
  using held = new DisposableStack();
  const offsets = held.use(device.scratch("u32", length + 1));
  const columns = await whileUnchanged(Object.values(bound), async () => {
    const { total } = await scanInto(source, offsets, { count: length });
    await writer.compiled(device);
    return writer.fill(device, total, { ...bound, sumsift_offsets: offsets }, total);
  });
  held.use(columns);
  for (const { origin } of Object.values(columns)) await reportEarly(device, origin);
  const expanded = new RaggedStorage(offsets, columns, widthsOf(record));
  held.move();
  return expanded as unknown as DeviceRagged<FieldsOf<R>>;
}
