import assert from "node:assert/strict";
import * as fc from "fast-check";
import { openDevice } from "../kernels/runtime/adapter.ts";
import { PooledDevice } from "../kernels/runtime/device.ts";
import { Link } from "../kernels/runtime/link.ts";
import { DEFAULT_MEMORY_LIMIT } from "../kernels/runtime/gpu.ts";
import { sweep } from "./sweep.ts";

export { draw, words } from "../scripts/bench/workloads.ts";

/** Lengths on both sides of every vec4, lane and tile edge. */
export const EDGES = [
  0,
  1,
  2,
  3,
  4,
  5,
  15,
  16,
  17,
  255,
  257,
  1023,
  1025,
  2047,
  2049,
  4095,
  4096,
  4097,
  8191,
  12290,
];

const links = new Map();

/** As `openGpu`, but the tests of a file share their pipelines, which take seconds to compile. */
async function openShared({ subgroups = true, checked, fxc = false, ...limits }) {
  const open = async () => new Link({ ...await openDevice(subgroups), fxc }, checked);
  const link = await links.getOrInsertComputed(`${subgroups} ${checked} ${fxc}`, open);
  return PooledDevice.owning(link, { memoryLimit: DEFAULT_MEMORY_LIMIT, ...limits }, true);
}

/** The usual variant, and in a whole sweep also that with the smaller workgroups that FXC gets. */
export const ALSO_FXC = sweep([{}, { subgroups: false, fxc: true }], [{}]);

/** Runs a test on a real adapter, in each of some variants, and checks that it leaks nothing. */
export function gpuTest(name, body, variants = [...ALSO_FXC, { subgroups: false }]) {
  for (const options of variants) {
    const form = options.fxc
      ? ", as for FXC"
      : options.subgroups === false
      ? ", without subgroups"
      : "";
    Deno.test(name + form, async () => {
      using gpu = await openShared(options);
      await body(gpu);
      assert.equal(gpu.memory.live, 0);
    });
  }
}

/** Checks a seeded property. */
export async function holds(arbitrary, numRuns, property) {
  await fc.assert(fc.asyncProperty(arbitrary, property), {
    seed: 20261225,
    numRuns: sweep(numRuns, Math.ceil(numRuns / 2)),
    endOnFailure: true,
  });
}

/** Compares typed arrays bit for bit, and reports only the first difference. */
export function assertSame(actual, expected, what = "") {
  assert.equal(actual.constructor, expected.constructor, what);
  assert.equal(actual.length, expected.length, `${what}: length`);
  const [a, b] = [actual, expected].map((x) =>
    new Uint32Array(x.buffer, x.byteOffset, x.byteLength / 4)
  );
  const at = a.findIndex((word, k) => word !== b[k]);
  assert.equal(at, -1, `${what}: word ${at} is ${a[at]}, not ${b[at]}`);
}

/** Reads a device result, and frees it. */
export async function take(pending) {
  using result = await pending;
  return await result.read();
}

/** The read-backs that `job` costs. */
export async function readBacks(gpu, job) {
  const before = gpu.traffic.readBacks;
  (await job())?.[Symbol.dispose]?.();
  return gpu.traffic.readBacks - before;
}

/** One column of the rows of some `Ragged` pieces, as nested arrays. */
export async function rowsIn(pieces, column = "value") {
  return (await Array.fromAsync(pieces)).flatMap((piece) =>
    Array.from({ length: piece.length }, (_, r) => [...piece.row(r)[column]])
  );
}
