import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { driverAdvice } from "../../../kernels/runtime/platform.ts";
import { textOf } from "../../../kernels/support/message.ts";
import * as sumsift from "../../../mod.ts";
import { gpuTest } from "../../support.ts";

const { compact, defineEmitter, defineKernel, expand, inChunks, InputError, Ragged } = sumsift;

gpuTest("every operation refuses an option that it does not know", async (gpu) => {
  using xs = gpu.upload(Uint32Array.of(2, 1)), ys = gpu.zeros("u32", 2);
  const host = Ragged.from([[1], [2]], "u32");
  using rows = host.upload(gpu);
  const records = { inputs: { xs: "u32" }, record: "u32" };
  const emitter = defineEmitter({ ...records, body: "emit(xs[i]);" });
  const chunks = inChunks(gpu, Uint32Array.of(1));
  const query = { values: [1], target: 1 };
  const calls = [
    (o) => sumsift.sort(xs, ys, o),
    (o) => sumsift.sort(xs, undefined, o),
    (o) => sumsift.sort(xs, o),
    (o) => emitter.run(gpu, 2, { xs }, o),
    (o) => emitter.run(gpu, 2, { xs, ...o }),
    (o) => emitter.stream(gpu, 2, { xs }, o),
    (o) => defineKernel({ outputs: { ys: "u32" }, body: "" }).run(gpu, 2, { ys }, o),
    (o) => expand(xs, { ...records, body: "return rank;" }, { xs }, o),
    (o) => compact(xs, "true", o),
    (o) => sumsift.scan(xs, o),
    (o) => sumsift.reduce(xs, "sum", o),
    (o) => sumsift.reduceRows(rows, "sum", "value", o),
    (o) => sumsift.lowerBound(xs, ys, o),
    (o) => sumsift.upperBound(xs, ys, o),
    (o) => sumsift.fillRandom(ys, { seed: 1, ...o }),
    (o) => chunks.reduce("sum", o),
    (o) => chunks.emit(emitter, "xs", {}, o),
    (o) => chunks.scan().read(o),
    (o) => gpu.upload(Uint32Array.of(1), o),
    (o) => gpu.zeros("u32", 1, o),
    (o) => gpu.time(() => {}, o),
    (o) => xs.read(0, 1, o),
    (o) => rows.read(o),
    (o) => host.upload(gpu, o),
    (o) => sumsift.findSums(query, o),
    (o) => sumsift.explainSums(query, o),
  ];
  for (const call of calls) {
    await assert.rejects(
      Promise.try(call, { reversed: true }),
      (error) => error instanceof InputError && error.message.includes("reversed"),
      String(call),
    );
  }
  const [mapped] = [Uint32Array.of(7)].map(gpu.upload, gpu);
  mapped[Symbol.dispose]();
}, [{}]);

Deno.test("the types refuse unknown options too", async () => {
  const program = `
    import * as s from "${import.meta.resolve("../../../mod.ts")}";
    const gpu = await s.openGpu(), xs = gpu.zeros("u32", 1);
    const emitter = s.defineEmitter({ record: "u32", body: "" });
    const count: number = await s.compact(xs, "true", { output: "count" });
    const kernel = <const O extends s.Outputs>(d: s.KernelDeclaration<s.Empty, O, s.Empty>): s.Kernel<{ outputs: O }> => s.defineKernel(d);
    const kept = <O extends s.CompactOptions>(o: O) => s.compact(xs, "true", o);
    const ranked = s.defineSearch({
      row: "vec3f",
      choose: 2,
      inputs: { tracks: { ragged: { x: "f64", id: "u64" } } },
      params: { low: "i64" },
      helpers: { twice: (x: number) => 2 * x },
      match: ({ tracks, picks: [a], low }) => tracks.columns.id[a] > low,
      rank: { maximize: ({ row, i, tracks }) => row.x + row[2] + tracks.offsets[i] },
      record: { at: "vec2f", ids: ["u64", 2] },
      body: ({ row: { x, y }, picks }) => ({ at: { x, y }, ids: picks.map(BigInt) }),
    });
    const tracks = s.Ragged.from([[{ x: 1, id: 1n }]], { x: "f64", id: "u64" });
    const { columns } = await ranked.find("auto", { rows: new Float32Array(3), items: [1] }, { tracks, low: 0n });
    const typed: [Float64Array, BigUint64Array, Uint32Array] = [columns.score, columns.ids, columns.picks];
    await s.compact({ xs }, ({ xs, i, least, table }) => table[xs] > least + i, { params: { least: { u32: 1 } }, inputs: { table: xs } });
    s.defineKernel({
      outputs: { counts: "atomic<u32>", points: "vec2f" },
      shared: { tile: [["f32", 4], 4], total: "atomic<u32>" },
      body: ({ counts, points, tile, total, lane, id, barrier, atomics }) => {
        tile[id.y][id.x] = Atomics.add(total, 0, 1);
        barrier();
        points[lane] = [tile[0][0], atomics.max(counts, 0, lane)];
      },
    });
    const loose: s.CompactOptions = {};
    await s.compact(xs, "true", loose);
    await s.defineKernel({ outputs: { xs: "u32" }, params: { n: "u32" }, body: "" }).run(gpu, 1, { xs, n: 1 });
    await s.defineKernel({ outputs: { xs: "vec3u" }, workgroupSize: [8, 8], shared: { tile: ["f32", 64] }, body: "" })
      .run(await s.openGpu({ checked: true }), [1, 1], { xs });
    ${
    [
      's.defineKernel({ outputs: { xs: "f32" }, body: "" }).run(gpu, 1, { xs })',
      "s.sort(xs, xs, { reversed: true })",
      "emitter.run(gpu, count, {}, { limit: 1 })",
      's.compact(xs, "true", { output: "count", limit: 1 })',
      's.inChunks(gpu, Uint32Array.of(1)).compact("true", { output: "count", limit: 1 })',
      's.reduce(xs, "sum", { axis: 0 })',
      's.defineKernel({ outputs: { xs: "u32" }, body: "", threads: 1 })',
      's.defineEmitter({ record: "u32", body: "", limit: 1 })',
      's.defineKernel({ outputs: {}, body: "", workgroupsize: 64 })',
      's.defineKernel({ outputs: {}, body: "", share: { tile: ["f32", 64] } })',
      's.defineKernel({ outputs: {}, body: "", shared: { tile: ["float", 64] } })',
      's.defineKernel({ outputs: { xs: "u32" }, body: "" }).run(gpu, [1, 1], { xs, ys: xs })',
      's.defineKernel({ outputs: { xs: "vec3f" }, body: "" }).run(gpu, xs, { xs })',
      "s.openGpu({ check: true })",
      's.defineKernel({ inputs: { xs: "u32" }, outputs: {}, body: ({ sx }) => sx })',
      's.defineKernel({ inputs: { xs: "u32" }, outputs: {}, body: ({ i, xs }) => { xs[i] = 1; } })',
      's.defineEmitter({ record: { a: "u32" }, body: ({ i, emit }) => emit({ b: i }) })',
      "s.defineSearch({ match: ({ row }) => row > 0 })",
      "s.defineSearch({ choose: 2, match: ({ j }) => j > 0 })",
      's.defineSearch({ match: () => true, record: { a: "u64" }, body: ({ i }) => ({ a: i }) })',
      '(await s.defineSearch({ match: () => true }).find("cpu", { rows: 1 })).columns.score',
      's.expand(xs, { record: ["u32", 2], body: ({ item }) => item })',
      's.map(xs, ({ y }) => y, "u32")',
      "s.compact(xs, ({ x, most }) => x < most, { params: { least: { u32: 1 } } })",
    ].map((call) => `// @ts-expect-error\n${call};`).join("\n")
  }`;
  const file = await Deno.makeTempFile({ suffix: ".ts" });
  await Deno.writeTextFile(file, program);
  const args = [
    "check",
    "--config",
    fileURLToPath(import.meta.resolve("../../../deno.json")),
    file,
  ];
  const { success, stderr } = await new Deno.Command(Deno.execPath(), { args }).output();
  await Deno.remove(file);
  assert.ok(success, new TextDecoder().decode(stderr));
});

gpuTest("a barrier is refused unless every lane can reach it", async (gpu) => {
  const helpers = "var<workgroup> seen: atomic<u32>;";
  const body = `atomicAdd(&seen, 1u); workgroupBarrier();
    if (i % 256u == 255u) { atomicAdd(&total[0], atomicLoad(&seen)); }`;
  const count = defineKernel({ outputs: { total: "atomic<u32>" }, helpers, body });
  using total = gpu.zeros("u32", 1);
  await assert.rejects(count.run(gpu, 1000, { total }), /barrier.*multiple of 256/);
  await count.run(gpu, 1024, { total });
  assert.deepEqual([...await total.read()], [1024]);
  assert.throws(() => defineEmitter({ record: "u32", body: "storageBarrier();" }), /barrier/);
  await defineKernel({ outputs: { total: "u32" }, body: "// no workgroupBarrier() here" })
    .run(gpu, 1, { total });
}, [{}]);

Deno.test("the advice on drivers fits the operating system", () => {
  const advice = ["linux", "darwin", "windows"].map((os) => textOf(driverAdvice(os)));
  assert.deepEqual(
    advice.map((text) => text.match(/apt-get|Metal|Direct3D/g)),
    [["apt-get"], ["Metal"], ["Direct3D"]],
  );
});
