import { z } from "zod";
import { ELEMENTS, type Scalar, UNPACKED } from "../runtime/element.ts";
import type { Empty, ValueOf } from "../runtime/function_types.ts";
import type { DeviceArray } from "../runtime/gpu.ts";
import { tryThreads } from "../runtime/launch.ts";
import { variantOf } from "../runtime/pipeline.ts";
import { eachThread } from "../runtime/shader.ts";
import { check, type Only } from "../support/check.ts";
import { type Items, storagesOf } from "./columns.ts";
import {
  boundType,
  expressionOf,
  type ExpressionOptions,
  expressionShape,
  type ItemScope,
  valueAt,
  valueType,
} from "./expression.ts";

const optionsSchema = z.strictObject(expressionShape);
const typeSchema = z.enum(
  UNPACKED,
  `Expected one of ${UNPACKED.join(", ")}. For a narrower type, \`cast\` the result.`,
);

/**
 * The value of a function or a WGSL expression for each item, as an array of `type`. It sees a lone
 * array's item as `x`, or the items of several arrays of one length by their names; its index as
 * `i`; and whatever the options give.
 *
 * Read-backs: none.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { map, openGpu } from "@sumsift/core";
 *
 * using gpu = await openGpu();
 * using x = gpu.upload(new Uint8Array([1, 2]));
 * using y = gpu.upload(new Float32Array([0.5, 4]));
 * using products = await map({ x, y }, ({ x, y }) => x * y, "f32");
 * assert.deepEqual(await products.read(), new Float32Array([0.5, 8]));
 * ```
 */
export async function map<
  T extends Scalar | "u64" | "i64" | "f64",
  I extends Items = Items,
  const O extends ExpressionOptions = Empty,
>(
  items: I,
  expression:
    | string
    | NoInfer<(scope: ItemScope<I, O>) => ValueOf<T> | (T extends "u32" | "i32" ? boolean : never)>,
  type: T,
  options?: Only<O, ExpressionOptions>,
): Promise<DeviceArray<T>> {
  const all = storagesOf(items, "The input of map", ELEMENTS);
  const wording = {
    name: "map",
    part: "expression",
    result: check(typeSchema, type, "result type for map"),
  };
  const made = expressionOf(
    wording,
    expression,
    all,
    check(optionsSchema, options ?? {}, "map options"),
  );
  const { columns, shader, args } = made instanceof Promise ? await made : made;
  const mapping = variantOf(shader, ["map"], () => {
    const bound = Object.fromEntries(columns.map(({ type }, c) => [`column${c}`, boundType(type)]));
    const values = columns.map(({ type }, c) => valueAt(`column${c}`, type, "i"));
    return eachThread(
      { ...shader, inputs: { ...shader.inputs, ...bound }, outputs: { results: valueType(type) } },
      [`results[i] = evaluate(i, ${values.join(", ")});`],
      shader.code,
    );
  });
  const [{ device, length }] = Object.values(all);
  using held = new DisposableStack();
  const results = held.use(device.scratch(type, length));
  await tryThreads(device, mapping, length, { ...args, results });
  held.move();
  return results;
}
