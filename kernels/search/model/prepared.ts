// Input that is checked and packed once, for many searches. It is a private copy, so the caller
// cannot change it after it has been checked.
import { z } from "zod";
import { deviceOf } from "../../runtime/device_of.ts";
import type { Gpu } from "../../runtime/gpu.ts";
import type { Device, Storage } from "../../runtime/storage.ts";
import { check, refuseOptions } from "../../support/check.ts";
import { finish } from "../../support/steps.ts";
import { wordsOf } from "../../support/words.ts";
import { ExactRows, narrow } from "./exact_rows.ts";
import { packCombinations, prepared } from "./pack_combinations.ts";
import { packRows } from "./pack_rows.ts";
import { decimalsSchema, rowsSchema } from "./query.ts";
import { largestOf } from "./reach.ts";
import { rulesOf } from "./rules.ts";
import type { Query, Rows } from "./types.ts";

/**
 * Checks and packs index lists once. Give the result, a frozen copy, as a query's `combinations`.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { countSums, prepareCombinations } from "@sumsift/core";
 *
 * const combinations = prepareCombinations([[0, 1], [1, 2]]);
 * assert.equal(await countSums({ values: [1, 2, 3], combinations, target: 5 }), 1n);
 * ```
 */
export function prepareCombinations(
  lists: readonly ArrayLike<number>[],
  ...extra: []
): readonly (readonly number[])[] {
  refuseOptions("prepareCombinations", extra);
  check(z.custom(Array.isArray, "expected an array of index lists"), lists, "combinations");
  const packed = finish(packCombinations(lists, { ...rulesOf({ maxUses: Infinity }), minSize: 0 }));
  const frozen = Object.freeze(lists.map((list) => Object.freeze(Array.from(list))));
  prepared.set(frozen, packed);
  return frozen;
}

const rowOptionsSchema = z.strictObject({ decimals: decimalsSchema.optional() });

/** The GPU's copy of each set of prepared rows, keyed by the host buffer of their values. */
const residents = new WeakMap<ArrayBufferLike, Storage<"u32">>();

/**
 * Checks and packs rows once, and keeps them on a GPU. Give the result as a query's `rows`: a listed
 * search on that `gpu` then need not upload their values. Disposing of it frees the GPU's copy.
 * `decimals` rounds finer values, as in a query.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { countSums, openGpu, prepareRows } from "@sumsift/core";
 *
 * using gpu = await openGpu();
 * using rows = prepareRows(gpu, [[1, 2, 3], [4, 1]]);
 * assert.equal(await countSums({ rows, target: 5 }, { gpu }), 2n);
 * ```
 */
export function prepareRows(
  gpu: Gpu,
  given: Rows,
  options: Pick<Query, "decimals"> = {},
): ExactRows & Disposable {
  const { decimals } = check(rowOptionsSchema, options, "options of prepareRows");
  const device = deviceOf(gpu);
  const { offsets, units, places } = packRows(
    check(rowsSchema, given, "rows") as Rows,
    decimals,
    true,
  );
  const copy = narrow(units).slice(), rows = new ExactRows(offsets.slice(), copy, places);
  const resident = device.upload(wordsOf(copy));
  residents.set(copy.buffer, resident);
  return Object.assign(rows, {
    largest: largestOf(rows.units),
    [Symbol.dispose](): void {
      residents.delete(copy.buffer);
      resident[Symbol.dispose]();
    },
  });
}

/** Puts the words of rows on a device. Prepared rows are copied within it, and others uploaded. */
export function wordsOn(device: Device, words: Uint32Array): Storage<"u32"> {
  const resident = residents.get(words.buffer), first = words.byteOffset / 4;
  if (resident?.device.common !== device.common || words.length === 0) return device.upload(words);
  const copy = device.scratch("u32", words.length);
  copy.copy(resident, 0, first, first + words.length);
  return copy;
}
