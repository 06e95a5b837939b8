// Checks the arguments of a call of a search, and takes them as they are at that moment.
import { z } from "zod";
import {
  assertSampleable,
  assertShardable,
  type Placement,
  RUN_OPTIONS,
  type RunOptions,
  SELECTION_OPTIONS,
  type SelectionOptions,
} from "../executor/options.ts";
import { mapValues } from "../primitives/columns.ts";
import { Ragged } from "../primitives/ragged.ts";
import { deviceOf } from "../runtime/device_of.ts";
import { elementOf, type HostArray, hostArray, type ItemType } from "../runtime/element.ts";
import type { Gpu } from "../runtime/gpu.ts";
import { Snapshot } from "../runtime/snapshot.ts";
import { Storage } from "../runtime/storage.ts";
import { check, isList } from "../support/check.ts";
import { InputError } from "../support/errors.ts";
import type { Given } from "./job.ts";
import { MAX_COUNT } from "./rows.ts";
import type { Rule } from "./rule.ts";

const count = z.int().min(0).max(MAX_COUNT);
const rows = z.custom((rows) => rows !== undefined, "is missing");
const JOBS = {
  variants: z.strictObject({ rows, variants: count.default(1) }),
  subsets: z.strictObject({
    rows,
    items: z.union(
      [count, z.custom((items) => isList(items) || items instanceof Storage)],
      "expected the number of items in a row, or a list with one for each row",
    ),
  }),
};
const optionsSchema = z.strictObject({ ...RUN_OPTIONS, ...SELECTION_OPTIONS }).partial();
const whereSchema = z.enum(
  ["auto", "gpu", "cpu", "debug"],
  'expected a GPU from `await openGpu()`, or "auto", "gpu", "cpu" or "debug"',
);

export interface Call {
  job: { rows: unknown; variants?: number; items?: number | ArrayLike<number> | Storage };
  given: Given;
}

function checkArray(array: unknown, what: string, [element]: ItemType[]): HostArray | Storage {
  if (array instanceof Storage) return Storage.of(array, what, [element]);
  if (ArrayBuffer.isView(array) && elementOf(array) === element) return array as HostArray;
  const own = ArrayBuffer.isView(array) ? `, but holds ${elementOf(array)}` : "";
  throw new InputError(
    `${what} must hold ${element}${own}. Give a ${
      hostArray(element, 0).constructor.name
    }, or a DeviceArray.`,
  );
}

function placementOf({ portable, name }: Rule, where: unknown, { job, given }: Call): Placement {
  if (typeof where !== "string") return { device: "gpu", gpu: deviceOf(where as Gpu) };
  const asked = check(whereSchema, where, "place to search");
  if (asked === "cpu" || asked === "debug") {
    if (portable) return { device: "cpu" };
    throw new InputError(
      `The rule of ${name} is WGSL, which runs only on a GPU. Write it as a function.`,
    );
  }
  // Arrays that are on a device say which one to use.
  const gpu = [job.rows, ...Object.values(given)].find((each) => each instanceof Storage)?.device;
  return { device: portable ? asked : "gpu", gpu };
}

/** `ranked` says whether the matches are to be listed by a rank. */
export function checkCall(
  rule: Rule,
  [where, asked, args = {}, given = {}]: unknown[],
  ranked: boolean,
): { snapshot: Snapshot<Call>; options: RunOptions & SelectionOptions & Placement } {
  if (typeof where !== "string") deviceOf(where as Gpu);
  const job: Call["job"] = check<object>(
    rule.choose ? JOBS.subsets : JOBS.variants,
    asked,
    "job",
  ) as Call["job"];
  const options: RunOptions & SelectionOptions = check(optionsSchema, given, "search options");
  assertShardable(options, ["sample", ...ranked ? [] : ["limit", "limitEach"]]);
  assertSampleable({ ...options, ...{ rank: !!rule.sign } }, ["limit", "limitEach", "rank"]);
  const plain = mapValues(
    Object(args),
    (each) => each instanceof Ragged ? { offsets: each.offsets, columns: each.columns } : each,
  );
  const snapshot = new Snapshot({ job, given: rule.signature.bind(plain, checkArray) });
  return { snapshot, options: { ...options, ...placementOf(rule, where, snapshot.value) } };
}

/** The items of each row, on the host and checked. */
export async function itemsOf(
  items: Call["job"]["items"],
): Promise<number | Uint32Array | undefined> {
  if (items instanceof Storage) return await Storage.of(items, "`items`", ["u32"]).read();
  if (typeof items !== "object" || items instanceof Uint32Array) return items;
  return Uint32Array.from(items, (each, row) => {
    const number = typeof each === "bigint" ? Number(each) : each;
    if (number === number >>> 0) return number;
    throw new InputError(
      `\`items\` must be whole numbers from 0, but that of row ${row} is ${each}.`,
    );
  });
}
