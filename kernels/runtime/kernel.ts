import { z } from "zod";
import { check, refuseOptions, refusePromise } from "../support/check.ts";
import { InputError, LimitError } from "../support/errors.ts";
import {
  type ArgumentsOf,
  arraysSchema,
  type ArrayType,
  type Declaration,
  declare,
  type Fields,
  type Inputs,
} from "./declaration.ts";
import { deviceOf } from "./device_of.ts";
import { UNPACKED } from "./element.ts";
import { codeOf, piecesOf, whenCompilable } from "./functions.ts";
import type { Empty, KernelScope } from "./function_types.ts";
import type { DeviceArray, Gpu } from "./gpu.ts";
import {
  type Extent,
  extentSchema,
  Grid,
  gridRequest,
  MAX_THREADS,
  type Shared,
  sidesOf,
  volumeOf,
  type Workgroup,
  WORKGROUP_KEYS,
} from "./grid.ts";
import { type Arguments, tryCounted, tryLaunch } from "./launch.ts";
import { ATOMICS } from "./layout.ts";
import { wgslOn } from "./pipeline.ts";
import { BARRIER, mentions } from "./shader.ts";
import { type Device, Storage, whileUnchanged } from "./storage.ts";
import { onlyAssigns } from "./tokens.ts";

/** The arrays that a kernel writes, by name. */
export type Outputs = Record<string, Exclude<ArrayType, `${"u" | "i"}${8 | 16}`>>;

/** The declaration of a kernel whose outputs are allocated by its caller. */
export interface KernelDeclaration<
  I extends Inputs = Inputs,
  O extends Outputs = Outputs,
  P extends Fields = Fields,
  S extends Shared = Shared,
> extends Declaration<I, P>, Workgroup<S> {
  /** Arrays that it writes, and may read. */
  outputs: O;
  /** What runs once in each thread: a function, or WGSL statements. */
  body: string | ((scope: NoInfer<KernelScope<I, O, P, S>>) => unknown);
}

/** A kernel, ready to run on any GPU. */
export interface Kernel<D> {
  /**
   * Queues the body for each `i` below `threads`. It costs no read-back and no allocation: the
   * promise settles once the kernel is known to compile, and later work waits its turn.
   *
   * `threads` may be a grid, such as `[width, height]`, in which the body sees its place as `id`. It
   * may be an array on the device, whose first item is then the count when the kernel's turn comes.
   */
  run(gpu: Gpu, threads: Extent | DeviceArray<"u32">, args: ArgumentsOf<D>): Promise<void>;
  /** The WGSL that a GPU compiles for it, for a grid of one dimension. */
  source(gpu: Gpu): string;
}

export const threadsSchema: z.ZodType<number> = z.int().min(0).max(MAX_THREADS);
const gridSchema = extentSchema(threadsSchema);

/** Makes every read of some outputs fail while their kernel waits to be queued, since it would be stale. */
async function unreadable(outputs: Storage[], wait: () => Promise<unknown>): Promise<void> {
  const error = (): InputError =>
    new InputError(
      "The first run of a function waits for the compiler to load. Await it before its outputs are used.",
    );
  const origins = outputs.map(({ origin }) => origin);
  for (const output of outputs) output.origin = { fault: { error, thrown: false } };
  try {
    await wait();
  } finally {
    outputs.forEach((output, k) => output.origin = origins[k]);
  }
}

/**
 * Declares a kernel. The declaration gives the types of its arguments, their check at run time,
 * and their WGSL bindings. The body sees each array and parameter by name, and its thread as `i`.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { defineKernel, openGpu } from "@sumsift/core";
 *
 * const scale = defineKernel({
 *   name: "scale",
 *   inputs: { xs: "f32" },
 *   outputs: { ys: "f32" },
 *   params: { factor: "f32" },
 *   body: ({ i, xs, ys, factor }) => {
 *     ys[i] = factor * xs[i];
 *   },
 * });
 * using gpu = await openGpu();
 * using xs = gpu.upload(new Float32Array([1, 2]));
 * using ys = gpu.zeros("f32", 2);
 * await scale.run(gpu, 2, { xs, ys, factor: 1.5 });
 * assert.deepEqual(await ys.read(), new Float32Array([1.5, 3]));
 * ```
 */
export function defineKernel<
  const O extends Outputs,
  const I extends Inputs = Empty,
  const P extends Fields = Empty,
  const S extends Shared = Empty,
>(
  declaration: KernelDeclaration<I, O, P, S>,
  ...extra: []
): Kernel<{ inputs: I; outputs: O; params: P }> {
  refuseOptions("defineKernel", extra);
  const outputs = arraysSchema([...UNPACKED, ...ATOMICS]);
  const signature = declare("kernel", declaration, { outputs, ...WORKGROUP_KEYS });
  const { name } = signature.shader, outputKeys = Object.keys(signature.shader.outputs);
  const workgroup = structuredClone({
    workgroupSize: declaration.workgroupSize,
    shared: declaration.shared,
  });
  const code = codeOf(name, "body", declaration.body, declaration.helpers);
  const built = whenCompilable(code, () => {
    const { members, ownToLane } = gridRequest(workgroup);
    const pieces = piecesOf(code, { members: { ...members, ...signature.members }, ownToLane });
    const grid = new Grid(signature, workgroup, pieces),
      text = pieces.map(({ text }) => text).join("\n");
    return {
      grid,
      needsWholeGroups: !grid.whole && mentions(pieces, BARRIER),
      overwritten: outputKeys.filter((key) => onlyAssigns(text, key)),
      isFlat: grid.tile[0] === grid.flat.lanes,
    };
  });

  function queue(device: Device, threads: unknown, args: Arguments): Promise<void> {
    const { grid, grid: { flat: { lanes } }, needsWholeGroups, isFlat } = built.now();
    refusePromise(threads, `The thread count for ${name}`);
    if (threads instanceof Storage) {
      const count = Storage.of(threads, `The thread count for ${name}`, ["u32"]);
      if (count.length > 0 && isFlat && !needsWholeGroups) {
        return tryCounted(device, grid.flat, count, args);
      }
      throw new InputError(
        count.length === 0
          ? `The thread count for ${name} is an empty array. Give one whose first item is the count.`
          : `${name} can take a count on the device only with a \`workgroupSize\` of one dimension. Declare one.`,
      );
    }
    const sides = sidesOf(check(gridSchema, threads, `thread count for ${name}`)),
      total = volumeOf(sides);
    const groups = grid.groupsFor(sides);
    if (groups * lanes > 2 ** 32) {
      throw new LimitError(
        `${name} would have ${
          groups * lanes
        } threads, and the most is 2^32. Run it on a part at a time.`,
      );
    }
    if (needsWholeGroups && total % lanes !== 0) {
      throw new InputError(
        `${name} has a barrier, which every lane of a workgroup must reach, so its ${total} threads ` +
          `must be a multiple of ${lanes}. Or declare a \`workgroupSize\`, and test \`i\` around each access.`,
      );
    }
    const shader = isFlat && total === sides[0] ? grid.flat : grid.solid;
    args.threads = total,
      args.sumsift_x = sides[0],
      args.sumsift_y = sides[1],
      args.sumsift_z = sides[2];
    return tryLaunch(device, shader, groups, args);
  }

  return {
    async run(
      gpu: Gpu,
      threads: unknown,
      args: unknown,
      ...extra: unknown[]
    ): Promise<void> {
      refuseOptions("A kernel's run", extra);
      const device = deviceOf(gpu);
      const bound = signature.bind(args);
      if (!built.isReady()) {
        await unreadable(
          outputKeys.map((key) => bound[key] as Storage),
          () => whileUnchanged([threads, ...Object.values(bound)], built.get),
        );
      }
      const { grid, overwritten } = built.now();
      grid.assertFits(device.link);
      // A caller who has had the error may run a mended kernel into the same arrays. With
      // `checked: true`, the error came from the very run that spoilt them, so any kernel may follow.
      for (const key of device.link.checked ? outputKeys : overwritten) {
        const output = bound[key] as Storage;
        if (output.origin?.fault?.thrown) output.origin = undefined;
      }
      await queue(device, threads, bound);
    },
    source(gpu): string {
      const { grid, isFlat } = built.now();
      return wgslOn(deviceOf(gpu).link, isFlat ? grid.flat : grid.solid);
    },
  };
}
