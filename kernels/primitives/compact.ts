import { z } from "zod";
import { bytesOf, ELEMENTS, type ItemType, type Scalar } from "../runtime/element.ts";
import type { DeviceArray } from "../runtime/gpu.ts";
import { variantOf } from "../runtime/pipeline.ts";
import { Storage, whileUnchanged } from "../runtime/storage.ts";
import { check, type Only } from "../support/check.ts";
import { InputError } from "../support/errors.ts";
import { collect, countKept, type Source } from "./collect.ts";
import { gather, type Items, type Like, type Storages, storagesOf } from "./columns.ts";
import {
  boundType,
  type Expression,
  expressionOf,
  type ExpressionOptions,
  expressionShape,
  type ItemScope,
  valueAt,
} from "./expression.ts";
import { fitSlots, type Test, where } from "./where.ts";

/** How to compact. */
export interface CompactOptions extends ExpressionOptions {
  /** What to return of the items kept. Default "values". */
  output?: "values" | "indices" | "count";
}

/** What `compact` returns for the input `I` and the options `O`. */
export type Compacted<I, O> = O extends { output: "count" } ? number
  : O extends { output: "indices" } ? DeviceArray<"u32">
  : Like<I>;

export const compactOptionsSchema: z.ZodType<CompactOptions> = z.strictObject({
  output: z.enum(["values", "indices", "count"]).optional(),
  ...expressionShape,
});

/** The test of an expression for `where`. `words` is WGSL for the four that are collected, if any are. */
function testOf({ columns, shader }: Expression, words: string | false): Test {
  // Items of one word are loaded four at a time.
  const loads = columns.map(({ type }, c) =>
    bytesOf(type) === 4
      ? {
        bound: "vec4u",
        four: `let four${c} = column${c}[first / 4u];`,
        one: `bitcast<${type}>(four${c}[k])`,
      }
      : { bound: boundType(type), four: "", one: valueAt(`column${c}`, type, "first + k") }
  );
  const inputs = {
    ...shader.inputs,
    ...Object.fromEntries(loads.map(({ bound }, c) => [`column${c}`, bound])),
    ...words && { values: "vec4u" },
  };
  // What lies past the last item is stale, and must not become an index or the bound of a loop.
  const guarded = shader.code.some((piece) =>
    typeof piece !== "string" &&
    (piece.part === "helpers"
      ? piece.text !== ""
      : piece.faults?.length || /\[|\bloop\b/.test(piece.text))
  );
  const guard = guarded ? "first + k < candidates && " : "";
  const code = [
    ...shader.code,
    `fn keep_four(first: u32, quad: u32) -> u32 {
    ${loads.map(({ four }) => four).join(" ")}
    let words = ${words || "vec4u()"};
    var mask = 0u;
    @unroll for (var k = 0u; k < 4; k++) {
      held[4u * quad + k] = words[k];
      let kept = ${guard}evaluate(origin + first + k, ${loads.map(({ one }) => one).join(", ")});
      mask |= select(0u, 1u << k, kept);
    }
    return mask;
  }`,
  ];
  return { ...shader, inputs, params: { ...shader.params, origin: "u32" }, code };
}

/** The candidates for `collect`. Without `values`, whose words are collected, their indices are. */
function sourceOf(
  expression: Expression,
  { device, length }: Storage,
  origin: number,
  values?: Storage<Scalar>,
): Source {
  const { columns, shader, args } = expression;
  const words = !!values && (values === columns[0] ? "four0" : "values[first / 4u]");
  const test = variantOf(shader, [words], () => testOf(expression, words));
  const source = where(device, length, test, { ...args, origin, ...values && { values } });
  return { ...source, held: !!values };
}

/** {@link compact}, for items whose `i` starts at `origin`. Indices still start at 0. */
export async function compactFrom(
  origin: number,
  items: unknown,
  keep: unknown,
  options: unknown,
): Promise<number | Storage | Storages<ItemType> & Disposable> {
  const { output = "values", ...given } = check(
    compactOptionsSchema,
    options,
    "compact options",
  );
  const single = items instanceof Storage;
  const columns = storagesOf(items, "The input of compact", ELEMENTS);
  const [first] = Object.values(columns), wording = { name: "compact", part: "predicate" };
  const flag = typeof keep === "string" || typeof keep === "function"
    ? undefined
    : Storage.of(keep, "A predicate that is no function or string of WGSL", [
      "u32",
      "i32",
      "u8",
      "i8",
    ]);
  if (flag && flag.length !== first.length) {
    throw new InputError(
      `compact got ${flag.length} flags for ${first.length} items; give one each.`,
    );
  }
  const made = flag
    ? expressionOf(wording, "flag != 0", { flag }, {})
    : expressionOf(wording, keep, columns, given);
  const expression = made instanceof Promise ? await made : made, tested = flag ?? first;

  if (output === "count") return await countKept(sourceOf(expression, tested, origin));
  const read = [keep, ...Object.values(columns), ...Object.values(given.inputs ?? {})];
  return await whileUnchanged(read, async () => {
    // Only single words are collected as they are tested. Other items are gathered afterwards.
    const direct = single && output === "values" && bytesOf(items.type) === 4;
    const values = direct ? items as Storage<Scalar> : undefined;
    const collected = await collect(
      await fitSlots(sourceOf(expression, tested, origin, values)),
      values?.type ?? "u32",
    );
    if (values || output === "indices") return collected;
    using indices = collected as Storage<"u32">;
    const gathered = gather(columns, indices);
    return single ? gathered.x : gathered;
  });
}

/**
 * Keeps the items that pass a test, in order and bit for bit. `keep` is a function, a WGSL expression,
 * or an array with a flag for each item, nonzero to keep. The first two see the item as `x`, or the
 * fields of a record by the names of their columns; its index as `i`; and whatever the
 * options give.
 *
 * Read-backs: one, for the count, so that the output is exactly sized. From 2^24 items on, one more
 * before it, for a sample that sizes the scratch memory.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { compact, openGpu } from "@sumsift/core";
 *
 * using gpu = await openGpu();
 * using xs = gpu.upload(new Float32Array([1, 0, -2, 3]));
 * using kept = await compact(xs, ({ x }) => x > 0);
 * assert.deepEqual(await kept.read(), new Float32Array([1, 3]));
 *
 * const params = { least: { f32: 2 } };
 * assert.equal(await compact(xs, ({ x, least }) => Math.abs(x) >= least, { params, output: "count" }), 2);
 * ```
 */
export function compact<
  I extends Items,
  const O extends CompactOptions = CompactOptions,
>(
  items: I,
  keep:
    | string
    | NoInfer<(scope: ItemScope<I, O>) => unknown>
    | DeviceArray<"u32" | "i32" | "u8" | "i8">,
  options?: Only<O, CompactOptions>,
): Promise<Compacted<I, O>> {
  return compactFrom(0, items, keep, options ?? {}) as Promise<Compacted<I, O>>;
}
