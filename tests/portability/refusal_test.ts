// A compiler may refuse any shader. That must end in a typed error, and never in a wrong result.
import assert from "node:assert/strict";
import { findSums, KernelError, openGpu } from "../../mod.ts";
import { rowSearch } from "../../scripts/bench/workloads.ts";
import { sweep } from "../sweep.ts";
import { operations } from "./operations.ts";
import { intercept, replace } from "./patch.ts";

/** Spoils the pipeline at `turn` among those compiled from now on, and counts them. */
function refuse(turn) {
  const seen = { pipelines: 0 };
  const patch = intercept(GPUDevice.prototype, "createComputePipeline", (call, _, wishes) =>
    call(
      seen.pipelines++ === turn
        ? { ...wishes, compute: { ...wishes.compute, entryPoint: "refused" } }
        : wishes,
    ));
  return Object.assign(seen, patch);
}

/** Has one device compile each shader once, which saves most of the time of the tests below. */
function compileOnce() {
  const [modules, pipelines] = [new Map(), new Map()];
  const patches = new DisposableStack();
  patches.use(intercept(
    GPUDevice.prototype,
    "createShaderModule",
    (call, _, wishes) => modules.getOrInsertComputed(wishes.code, () => call(wishes)),
  ));
  patches.use(intercept(GPUDevice.prototype, "createComputePipeline", (call, _, wishes) => {
    const { entryPoint, module } = wishes.compute;
    if (entryPoint !== "sumsift_entry") return call(wishes);
    return pipelines.getOrInsertComputed(module, () => call(wishes));
  }));
  return patches;
}

/** Those that differ from an earlier one only in a type or a width run the same shaders in turn. */
const ALIKE =
  /\b(i32|f32|i64|u64|min|max|inclusive|32-bit|64-bit|rows of|sampled|ragged rows|countSums: join)\b/;

Deno.test("each shader of each operation, refused in turn, gives a KernelError", async () => {
  using owner = await openGpu({ subgroups: false });
  using _ = compileOnce();
  const unlike = operations.filter(({ name }) => !ALIKE.test(name));
  for (const { name, run } of sweep(operations, unlike)) {
    for (let turn = 0;; turn++) {
      using gpu = await openGpu({ device: owner.device });
      using refusal = refuse(turn);
      const error = await run(gpu).then(() => undefined, (error) => error);
      if (refusal.pipelines <= turn) {
        assert.ok(turn > 0 && !error, `${name}: ${error}`);
        break;
      }
      assert.ok(error instanceof KernelError, `${name}, shader ${turn}: ${error}`);
    }
  }
});

Deno.test("an auto search goes on with the CPU from any refused shader, and says so", async () => {
  const spread = Array.from({ length: 18 }, (_, k) => (BigInt(k + 3) ** 13n) << 2n | 1n);
  const joined = { values: spread, target: { min: spread[9], max: spread[10] } };
  const cases = [[rowSearch("dense", 20, 300), { blocks: 8 }], [joined, { algorithm: "join" }]];
  using owner = await openGpu({ subgroups: false });
  using _ = compileOnce();
  for (const [query, options] of cases) {
    const expected = [...await findSums(query, { device: "cpu" })];
    for (let turn = 0, refused = true; refused; turn++) {
      using gpu = await openGpu({ device: owner.device });
      using refusal = refuse(turn);
      const found = await findSums(query, { ...options, gpu, device: "auto" });
      refused = refusal.pipelines > turn;
      assert.deepEqual([[...found], found.complete], [expected, true]);
      assert.equal(found.device, refused ? "cpu" : "gpu");
      assert.match(found.fallback ?? "none", refused ? /the CPU did.*does not compile/ : /none/);
    }
  }
});

Deno.test("subgroups that are not runs of consecutive lanes are not used", async () => {
  using usual = await openGpu();
  using _ = intercept(
    GPUDevice.prototype,
    "createShaderModule",
    (call, _, { code }) =>
      call({ code: code.replaceAll("ShuffleXor(lane,", "ShuffleXor(lane / 2u,") }),
  );
  using odd = await openGpu();
  assert.deepEqual([usual.info.subgroups, odd.info.subgroups], [true, false]);
});

Deno.test("device times are in milliseconds, however long the GPU's tick", async () => {
  const sort = operations.find(({ name }) => name === "sort: u32 keys");
  for (const [nanoseconds, steady] of [[80n, true], [1n, false]]) {
    using gpu = await openGpu();
    let stamps = 0n;
    // Each read of timestamps: every pass takes 2 ms, and the clock is the host's or stands still.
    using _ = replace(
      globalThis,
      "BigInt64Array",
      class extends BigInt64Array {
        constructor(buffer) {
          super(buffer);
          const now = steady ? BigInt(Math.round(1e6 * performance.now())) : stamps++;
          for (let k = 0; k < this.length; k++) {
            this[k] = (now - BigInt(1 - k % 2) * 2000000n) / nanoseconds;
          }
        }
      },
    );
    // On a busy machine, a pause may last far longer than a reading takes.
    using _late = intercept(
      globalThis,
      "setTimeout",
      (call, _, then, ms) => call(then, steady ? ms : Math.max(ms, 300)),
    );
    const { kernels } = await gpu.time(() => sort.run(gpu));
    const ms = kernels["sort: move keys"];
    assert.ok(steady ? Math.abs(ms / 8 - 1) < 0.05 : Number.isNaN(ms), `${ms}`);
  }
});
