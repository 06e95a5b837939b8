import { z } from "zod";
import { bytesOf, ELEMENTS, type ItemType, UNPACKED } from "../runtime/element.ts";
import type { DeviceArray } from "../runtime/gpu.ts";
import { launch, launchThreads } from "../runtime/launch.ts";
import { variantOf } from "../runtime/pipeline.ts";
import { eachThread, type Shader } from "../runtime/shader.ts";
import { type Device, Storage } from "../runtime/storage.ts";
import { formatBytes } from "../support/bytes.ts";
import { check, refuseOptions } from "../support/check.ts";
import { InputError, messageOf, OutOfMemoryError } from "../support/errors.ts";
import { joined } from "../support/message.ts";
import { bitsType } from "./bits.ts";
import { gather, type Items, type Like, storagesOf } from "./columns.ts";
import { rankCode } from "./rank.ts";
import moveCode from "./sort.wgsl.ts";
import countCode from "./sort_count.wgsl.ts";
import startsCode from "./sort_starts.wgsl.ts";
import { withGroupScan } from "./workgroup.ts";

/** Lanes that rank their keys together. */
const TEAM = 16;
const SCAN_LANES = 128;

/**
 * The bits in a digit, and the keys that a lane takes. A workgroup has a lane for each value of a
 * digit, and for each lane 12 bytes and a word for each of its keys.
 */
function tilingOf({ link }: Device): { digitBits: number; rounds: number } {
  if (link.fxc) return { digitBits: 6, rounds: 8 };
  return { digitBits: link.workgroupBytes >= 76 * 256 ? 8 : 7, rounds: 16 };
}

/** How to sort. */
export interface SortOptions {
  /** Whether the greatest key comes first. Equal keys keep their order either way. Default false. */
  descending?: boolean;
}

const optionsSchema = z.strictObject({ descending: z.boolean().default(false) });

/** Sorted keys with their values. Disposing of the pair frees both. */
export interface Sorted<K, V> extends Disposable {
  /** The keys, in order. */
  readonly keys: K;
  /** The value of each key. */
  readonly values: V;
}

function shadersOf(
  keys: Storage,
  pairs: boolean,
  descending: boolean,
): Record<"count" | "start" | "move", Shader> {
  const item = bitsType(keys.type);
  const { digitBits, rounds } = tilingOf(keys.device), lanes = 2 ** digitBits;
  const common = {
    lanes,
    params: { shift: "u32" as const },
    constants: { ROUNDS: rounds, TEAMS: lanes / TEAM, PAIRS: pairs },
  };
  const digits = `${rankCode(keys.type)}
fn digit_of(key: Key) -> u32 {
  let order = ${descending ? "~" : ""}rank_of(key);
  return (select(order.x, order.y, WIDE && shift >= 32u) >> (shift % 32u)) & (LANES - 1u);
}`;
  const values = `fn value_at(k: u32) -> u32 { return ${pairs ? "values[k]" : "0u"}; }
fn put_value(k: u32, word: u32) { ${pairs ? "sorted_values[k] = word;" : ""} }`;
  return {
    count: {
      ...common,
      name: "sort: count digits",
      inputs: { keys: item },
      outputs: { counts: "vec4u" },
      code: [digits, countCode],
    },
    start: withGroupScan(keys.device, "u32", {
      name: "sort: scan counts",
      lanes: SCAN_LANES,
      inputs: {},
      outputs: { counts: "vec4u", totals: "u32" },
      code: [startsCode],
    }),
    move: withGroupScan(keys.device, "vec2u", {
      ...common,
      name: "sort: move keys",
      inputs: { keys: item, starts: "u32", totals: "u32", ...pairs && { values: "u32" } },
      outputs: { sorted_keys: item, ...pairs && { sorted_values: "u32" } },
      code: [digits, values, moveCode],
    }),
  };
}

/** Queues a sort by the low `bits` of the keys. `arrays` is the keys, and perhaps their values. */
export function queueSort<A extends Storage[]>(
  arrays: [...A],
  bits: number,
  descending: boolean = false,
): A {
  const [{ device, length }] = arrays;
  const { digitBits: step, rounds } = tilingOf(device);
  const tiles = Math.ceil(length / (2 ** step * rounds));
  // No digit straddles the two words of a key.
  const shifts = [0];
  for (let shift = step; shift < bits; shift = Math.min(shift + step, shift < 32 ? 32 : 64)) {
    shifts.push(shift);
  }
  const passes = shifts.length;
  const { count, start, move } = variantOf(device.link, [
    "sort",
    arrays[0].type,
    arrays.length,
    descending,
  ], () => shadersOf(arrays[0], arrays.length > 1, descending));
  using held = new DisposableStack();
  using spares = new DisposableStack();
  const sorted = arrays.map(({ type }) => held.use(device.scratch(type, length)));
  const spare = passes > 1
    ? arrays.map(({ type }) => spares.use(device.scratch(type, length)))
    : [];
  using counts = device.scratch("u32", Math.ceil(tiles / 4) * 4 * 2 ** step);
  using totals = device.scratch("u32", 2 ** step);
  for (let pass = 0, from: Storage[] = arrays; pass < passes; pass++) {
    const to = (passes - pass) % 2 === 1 ? sorted : spare;
    const [[keys, values], [sorted_keys, sorted_values], shift] = [from, to, shifts[pass]];
    launch(device, count, Math.ceil(tiles / 4), { keys, counts, shift });
    launch(device, start, length > 0 ? totals.length : 0, { counts, totals });
    launch(device, move, tiles, {
      keys,
      values,
      starts: counts,
      totals,
      sorted_keys,
      sorted_values,
      shift,
    });
    from = to;
  }
  held.move();
  return sorted as A;
}

const NUMBER = eachThread({ name: "number", inputs: {}, outputs: { indices: "u32" } }, [
  "indices[i] = i;",
]);

function sortPairs(
  keys: Storage,
  values: unknown,
  bits: number,
  descending: boolean,
): Sorted<Storage, Disposable> {
  const single = values instanceof Storage;
  // Only single words move with their keys. Other values are gathered afterwards.
  const carried = single && bytesOf(values.type) === 4;
  const columns = storagesOf(values, "The values of sort", ELEMENTS);
  const [{ length }] = Object.values(columns);
  if (length !== keys.length) {
    throw new InputError(`sort got ${length} values for ${keys.length} keys; give one each.`);
  }
  using indices = carried ? undefined : keys.device.scratch("u32", length);
  if (indices) launchThreads(keys.device, NUMBER, length, { indices });
  using held = new DisposableStack();
  const [sorted, moved] = queueSort([keys, indices ?? columns.x], bits, descending).map((a) =>
    held.use(a)
  );
  using order = carried ? undefined : moved as Storage<"u32">;
  const gathered = order && held.use(gather(columns, order));
  const result = !gathered ? moved : single ? gathered.x : gathered;
  const owner = held.move();
  return { keys: sorted, values: result, [Symbol.dispose]: () => owner.dispose() };
}

/** Whether the second argument of `sort` is its options: a plain object that holds no array. */
function isOptions(value: unknown): boolean {
  return value?.constructor === Object &&
    Object.values(value).every((entry) => typeof entry !== "object");
}

/**
 * Sorts keys of 32 or 64 bits, ascending unless asked otherwise. Floats take NumPy's order: -0
 * equals 0, and every NaN is greater than infinity.
 *
 * Read-backs: none.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { openGpu, sort } from "@sumsift/core";
 *
 * using gpu = await openGpu();
 * using keys = gpu.upload(new Int32Array([5, -1, 5]));
 * using pairs = await sort(keys, gpu.upload(new Uint32Array([0, 1, 2])));
 * assert.deepEqual(await pairs.keys.read(), new Int32Array([-1, 5, 5]));
 * assert.deepEqual(await pairs.values.read(), new Uint32Array([1, 0, 2]));
 * ```
 */
export function sort<K extends ItemType>(
  keys: DeviceArray<K>,
  options?: SortOptions,
): Promise<DeviceArray<K>>;
/** Sorts values, or records, by their keys. Those with equal keys keep their order. */
export function sort<K extends ItemType, V extends Items>(
  keys: DeviceArray<K>,
  values: V,
  options?: SortOptions,
): Promise<Sorted<DeviceArray<K>, Like<V>>>;
export function sort(keys: DeviceArray, ...rest: unknown[]): Promise<unknown> {
  return Promise.try(() => {
    const alone = isOptions(rest[0]) && rest[1] === undefined;
    const [values, options = {}, ...extra] = alone ? [undefined, ...rest] : rest;
    refuseOptions("sort", extra);
    const { descending } = check(optionsSchema, options, "sort options");
    const source = Storage.of(keys, "The keys of sort", UNPACKED);
    const bits = 8 * bytesOf(source.type);
    try {
      return values === undefined
        ? queueSort([source], bits, descending)[0]
        : sortPairs(source, values, bits, descending);
    } catch (error) {
      if (!(error instanceof OutOfMemoryError)) throw error;
      const bytes = 2 * source.length * (bytesOf(source.type) + (values === undefined ? 0 : 4));
      throw new OutOfMemoryError(
        joined(
          `A sort cannot go in chunks, and this one needs ${formatBytes(bytes)} beyond its input. `,
          messageOf(error),
        ),
      );
    }
  });
}
