import assert from "node:assert/strict";
import {
  compact,
  DeviceLostError,
  DisposedError,
  openGpu,
  OutOfMemoryError,
} from "../../../mod.ts";
import { assertSame, gpuTest, words } from "../../support.ts";

const MiB = 2 ** 20;

gpuTest("the ledger counts arrays and staging, and the pool reuses them", async (gpu) => {
  for (let round = 0; round < 3; round++) {
    using xs = gpu.upload(words(round, 1024));
    assert.equal(gpu.memory.live, 4096);
    assertSame(await xs.read(), words(round, 1024));
  }
  assert.deepEqual(gpu.memory, { live: 0, pooled: 8192, peak: 8192 });
  assert.deepEqual(gpu.traffic, {
    uploads: 3,
    uploadedBytes: 12288,
    readBacks: 3,
    readBytes: 12288,
    allocations: 2,
  });
  using zeros = gpu.zeros("u32", 1024);
  assertSame(await zeros.read(1000), new Uint32Array(24));
  gpu.trim();
  assert.deepEqual(gpu.memory, { live: 4096, pooled: 0, peak: 4096 });
}, [{}]);

gpuTest("the memory limit refuses what does not fit, and large reads go in pieces", async (gpu) => {
  using xs = gpu.upload(words(1, 200001));
  assert.throws(
    () => gpu.zeros("u32", 100000),
    /390.6 KiB.*1 MiB memory limit.*raise `memoryLimit`/,
  );
  assertSame(await xs.read(), words(1, 200001));
  assert.ok(gpu.memory.peak <= MiB);
}, [{ memoryLimit: MiB }]);

Deno.test("what was read outlives its staging buffer's next use, and the GPU", async () => {
  const reads = [];
  {
    using gpu = await openGpu();
    for (const length of [1, 5000, MiB, MiB + 1]) {
      for (const seed of [1, 2, 3]) {
        using array = gpu.upload(words(seed, length));
        const own = new Uint32Array(length);
        if (seed !== 2) await array.readInto(own);
        reads.push([seed === 2 ? await array.read() : own, words(seed, length)]);
      }
      gpu.trim();
      using array = gpu.upload(words(4, length));
      reads.push([await array.read(), words(4, length)]);
    }
  }
  for (const [read, expected] of reads) assertSame(read, expected);
});

gpuTest("an array past the binding limit names the limit and the remedy", (gpu) => {
  assert.throws(() => gpu.zeros("f32", 2048), /8 KiB.*binding limit of 4 KiB.*inChunks/);
  assert.throws(() => gpu.upload([1, 2]), /Array.*Uint32Array/);
  assert.throws(() => gpu.zeros("u32", 1.5), /length/);
}, [{ bindingLimit: 4096 }]);

gpuTest(
  "an allocation that the driver refuses is a typed error, and the GPU works on",
  async (gpu) => {
    assert.throws(() => gpu.allocator.take(2 ** 60, false), OutOfMemoryError);
    using xs = gpu.upload(new Uint32Array([7]));
    assert.deepEqual([...await xs.read()], [7]);
  },
  [{ memoryLimit: 2 ** 62 }],
);

Deno.test("use after disposal throws, for an array and for its GPU", async () => {
  const gpu = await openGpu();
  const [xs, ys] = [gpu.zeros("u32", 4), gpu.zeros("u32", 4)];
  xs[Symbol.dispose]();
  xs[Symbol.dispose]();
  assert.equal(gpu.memory.live, 16);
  await assert.rejects(xs.read(), DisposedError);
  await assert.rejects(compact(xs, "true"), DisposedError);
  const pending = ys.read();
  gpu[Symbol.dispose]();
  await assert.rejects(pending, DisposedError);
  await assert.rejects(ys.read(), DisposedError);
  assert.throws(() => gpu.zeros("u32", 1), DisposedError);
});

Deno.test("a lost device throws rather than giving zeros", async () => {
  using gpu = await openGpu();
  using xs = gpu.upload(new Uint32Array([1, 2, 3]));
  gpu.link.device.destroy();
  await assert.rejects(compact(xs, "true"), DeviceLostError);
  await assert.rejects(xs.read(), DeviceLostError);
});

Deno.test("without an adapter, openGpu says what to install", async () => {
  const code = `import { openGpu } from "${import.meta.resolve("../../../mod.ts")}";
    await openGpu().catch((error) => console.log(error.name, error.message));`;
  const { stdout } = await new Deno.Command(Deno.execPath(), {
    args: ["eval", code],
    env: {
      VK_DRIVER_FILES: "/nonexistent",
      VK_ICD_FILENAMES: "/nonexistent",
      DENO_WEBGPU_BACKEND: "vulkan",
    },
  }).output();
  assert.match(new TextDecoder().decode(stdout), /^NoAdapterError.*driver/);
});

/** The peak of memory, while 200 arrays of 4 MiB are made and dropped. */
async function peakOfDropping(options) {
  using gpu = await openGpu(options);
  const kept = gpu.upload(new Uint32Array([42]));
  for (let rerun = 0; rerun < 200; rerun++) {
    gpu.zeros("u32", MiB);
    await new Promise((resolve) => setTimeout(resolve));
  }
  assert.deepEqual([...await kept.read()], [42]);
  return gpu.memory.peak;
}

Deno.test("dropped arrays are freed when memory runs out, and under Jupyter as it grows", async () => {
  assert.ok(await peakOfDropping({ memoryLimit: 64 * MiB }) > 60 * MiB);
  Deno.jupyter = {};
  using _ = { [Symbol.dispose]: () => Deno.jupyter = undefined };
  assert.ok(await peakOfDropping() < 100 * MiB);
});
