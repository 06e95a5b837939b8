import assert from "node:assert/strict";
import {
  compact,
  defineEmitter,
  defineKernel,
  defineSearch,
  expand,
  KernelError,
  map,
  openGpu,
  reduce,
  sort,
} from "../../../mod.ts";
import { reclaim } from "../../../kernels/runtime/reclaim.ts";
import { gpuTest, readBacks, take } from "../../support.ts";

const shift = defineKernel({
  inputs: { xs: "u32" },
  outputs: { ys: "u32" },
  params: { by: "u32" },
  body: "ys[i] = xs[i + by];",
});
const past = (index, array, length) =>
  new RegExp(`KernelError: .* index ${index} of "${array}", whose length is ${length},`);

gpuTest(
  "a bad index spoils what is computed from it and nothing else, for no round trip",
  async (gpu) => {
    using xs = gpu.upload(Uint32Array.of(1, 2, 3, 4));
    using bad = gpu.zeros("u32", 4), good = gpu.zeros("u32", 4);
    const cost = await readBacks(gpu, async () => {
      await shift.run(gpu, 4, { xs, ys: good, by: 0 });
      await shift.run(gpu, 4, { xs, ys: bad, by: 1 });
      await shift.run(gpu, 3, { xs, ys: good, by: 1 });
      assert.deepEqual([...await good.read()], [2, 3, 4, 4]);
    });
    assert.equal(cost, 1);
    using sorted = await sort(bad), part = bad.slice(0, 1), mapped = await map(bad, "x", "u32");
    for (const array of [sorted, part, mapped, bad, bad]) {
      await assert.rejects(array.read(), past(4, "xs", 4));
    }
    await assert.rejects(reduce(bad), KernelError);
    await assert.rejects(compact(bad, "x > 0u"), KernelError);

    // An array is sound again once it is written whole, or run into after its error.
    part.write(Uint32Array.of(7));
    mapped.write(xs);
    await shift.run(gpu, 4, { xs, ys: bad, by: 0 });
    await shift.run(gpu, 4, { xs: sorted, ys: good, by: 0 });
    assert.deepEqual([await reduce(part), await reduce(mapped), await reduce(bad)], [7n, 10n, 10n]);
    await assert.rejects(good.read(), past(4, "xs", 4));
    await defineKernel({ outputs: { ys: "u32" }, body: "ys[i] += 1u;" }).run(gpu, 4, { ys: good });
    await assert.rejects(good.read(), past(4, "xs", 4));
  },
  [{}],
);

gpuTest("no fault is lost among many launches, nor hidden by a later one", async (gpu) => {
  using held = new DisposableStack();
  using xs = gpu.zeros("u32", 2), before = gpu.zeros("u32", 2), after = gpu.zeros("u32", 2);
  const spoiled = Array.from({ length: 70 }, () => held.use(gpu.zeros("u32", 2)));
  await shift.run(gpu, 2, { xs, ys: before, by: 0 });
  for (const ys of spoiled) {
    await shift.run(gpu, 2, { xs, ys, by: 1 });
    await shift.run(gpu, 2, { xs, ys, by: 0 });
  }
  for (let k = 0; k < 100; k++) await shift.run(gpu, 2, { xs: before, ys: after, by: 0 });
  assert.deepEqual([...await after.read()], [0, 0]);
  const reads = await Promise.allSettled(spoiled.map((ys) => ys.read()));
  assert.ok(reads.every(({ reason }) => reason instanceof KernelError));
}, [{}]);

gpuTest("rules, emitters, expansions and expressions check their indices", async (gpu) => {
  using xs = gpu.upload(Uint32Array.of(0, 1, 2)), counts = gpu.upload(Uint32Array.of(4));
  const inputs = { xs: "u32" }, rows = new Int32Array(3);
  const rule = (declaration, variants, args) =>
    defineSearch({ row: ["i32", 3], ...declaration }).find(gpu, { rows, variants }, args);
  await assert.rejects(rule({ match: "return row[j] == 0;" }, 4), past(3, "row", 3));
  await assert.rejects(rule({ inputs, match: "return xs[j] < 9u;" }, 4, { xs }), past(3, "xs", 3));
  await assert.rejects(
    rule({ match: "return true;", record: "i32", body: "return row[j + 1u];" }, 3),
    past(3, "row", 3),
  );
  const shadowing = "{ let j = j + 1u; return xs[j] < 9u; }";
  await assert.rejects(rule({ inputs, match: shadowing }, 3, { xs }), past(3, "xs", 3));
  const byRow = defineSearch({ inputs: { xs: "vec3u" }, match: "return xs[i].y == 1u;" });
  assert.equal(await byRow.count(gpu, { rows: 1 }, { xs }), 1n);
  await assert.rejects(byRow.count(gpu, { rows: 2 }, { xs }), past(1, "xs", 1));
  const emitter = defineEmitter({ inputs, record: "u32", body: "emit(xs[i]);" });
  await assert.rejects(take(emitter.run(gpu, 4, { xs })), past(3, "xs", 3));
  const expansion = { inputs, record: "u32", body: "return xs[rank];" };
  await assert.rejects(take(expand(counts, expansion, { xs })), past(3, "xs", 3));
  await assert.rejects(take(map(xs, "array(5u, 6u)[x]", "u32")), past(2, "array", 2));

  // What lies past the last item is stale, and is no index of the user's.
  gpu.upload(new Uint32Array(4).fill(99))[Symbol.dispose]();
  using few = gpu.upload(Uint32Array.of(0, 1));
  assert.deepEqual([...await take(compact(few, "array(5u, 6u)[x] == 6u"))], [1]);
}, [{}]);

const HELPERS = `const N = 2u * 2u - 1u;
const WIDE = 13u % 5u;
const TABLE = array(1u, 2u, 3u);
const SECOND = TABLE[N - 2u];
alias Three = array<u32, N>;
struct Box { few: array<u32, 2>, cells: array<Three, 5>, v: vec3<u32> }
var<private> box: Box;
var<private> wide: array<u32, WIDE>;
fn three() -> Three { return Three(); }
fn at(list: ptr<function, Three>, k: u32) -> u32 { return (*list)[k]; }
fn of_copy(xs: Three, k: u32) -> u32 { return xs[k]; }`;

/** Code in which `k` indexes something of length 3, and the name that an error gives it. */
const OWN = [
  ["var a: array<u32, 3>; a[k] = 1u;", "a"],
  ["var a: array<array<u32,3>,7>= array<array<u32,3>,7>(); _ = a[6u - k][k];", "a"],
  ["let a = array(k, k, k); let b = a; _ = b[k];", "b"],
  ["_ = TABLE[k] + SECOND;", "TABLE"],
  ["let N = 9u; _ = box.cells[4][k + N - 9u];", "box.cells"],
  ["_ = box.v[k];", "box.v"],
  ["_ = wide[k];", "wide"],
  ["_ = three()[k];", "three"],
  ["var a = three(); _ = at(&a, k);", "list"],
  ["_ = of_copy(three(), k);", "xs"],
  ["let p = &box.cells[1]; (*p)[k] = 2u;", "p"],
  ["let p = &xs; _ = (*p)[k];", "p"],
  ["var a = array<u32, 9>(); { var a = three(); _ = a[k]; } _ = a[k + 5u];", "a"],
  ["let v = vec4f(1).xyz * 2.0 + 1.0; _ = v[k];", "v"],
  ["let v = max(vec3(f32(k)), vec3(0.5)) > vec3f(); _ = v[k];", "v"],
  ["let v = mat2x3f() * vec2f(); _ = v[k];", "v"],
  ["let v = vec2f() * mat3x2f(); _ = v[k];", "v"],
  ["let m = transpose(mat2x3f()); _ = m[k][1];", "m"],
  ["_ = id[k];", "id"],
  ["for (var c = 0u; c < 2u; c++) { c += k; _ = TABLE[c]; break; }", "TABLE"],
  ["for (var c = 0u; c <= 3u; c++) { if (c == k) { _ = TABLE[c]; } }", "TABLE"],
  ["@unroll for (var c = 0u; c < 3u; c++) { if (c + 1u == k) { _ = TABLE[c + 1u]; } }", "TABLE"],
  ["for (var c = 0u; c < 9u; c++) { _ = TABLE[min(c, k)]; }", "TABLE"],
  ["_ = TABLE[k & 3u];", "TABLE"],
  ["_ = TABLE[k | k & 1u];", "TABLE"],
  ["let WIDE = 1.5; _ = wide[k];", "wide"],
  ["for (var c = 0u; c < 2u; c++) { (c) += k; _ = TABLE[c]; break; }", "TABLE"],
  ["for (var c = 0u; c < 2u; c++) { let p = &(c); *p += k; _ = TABLE[c]; break; }", "TABLE"],
  ["const c = TABLE[min(0, 1)]; if (k + c == 4u) { _ = TABLE[extractBits(3u, 0u, 2u)]; }", "TABLE"],
];

gpuTest(
  "an author's own arrays, vectors and matrices are checked at their own lengths",
  async (gpu) => {
    using xs = gpu.zeros("u32", 3), ys = gpu.zeros("u32", 1);
    const body = `switch (which) { ${
      OWN.map(([code], c) => `case ${c}u: { ${code} }`).join("\n")
    } default: {} }`;
    const params = { k: "u32", which: "u32" };
    const kernel = defineKernel({
      inputs: { xs: "u32" },
      outputs: { ys: "u32" },
      params,
      helpers: HELPERS,
      body,
    });
    for (const [which, [code, name]] of OWN.entries()) {
      await kernel.run(gpu, 1, { xs, ys, which, k: 2 });
      await assert.doesNotReject(ys.read(), code);
      await kernel.run(gpu, 1, { xs, ys, which, k: 3 });
      await assert.rejects(ys.read(), past(3, name, 3), code);
      ys.write(Uint32Array.of(0));
    }
  },
  [{}],
);

gpuTest("an index that cannot be out of bounds is not tested", (gpu) => {
  const tests = (body) =>
    defineKernel({
      outputs: {},
      helpers: "const N = 4;",
      body: `var a: array<u32, 2 * N>; ${body}`,
    })
      .source(gpu).split("sumsift_check(u32").length - 1;
  assert.equal(tests("a[N + 1] = a[i & 7u]; for (var k = 0; k < N; k++) { a[2 * k + 1]++; }"), 0);
  assert.equal(tests("a[i] = 1u;"), 1);
}, [{}]);

gpuTest("`checked: false` tests no index", async (gpu) => {
  using xs = gpu.upload(Uint32Array.of(1, 2)), ys = gpu.zeros("u32", 2);
  await shift.run(gpu, 2, { xs, ys, by: 1 });
  assert.equal((await ys.read())[0], 2);
  assert.doesNotMatch(shift.source(gpu), /sumsift_check/);
}, [{ checked: false }]);

gpuTest("a lent buffer keeps its items when its array is unreachable", async (gpu) => {
  using own = await openGpu({ device: gpu.device });
  const buffer = own.upload(Uint32Array.of(1, 2, 3, 4)).lend();
  await new Promise((resolve) => setTimeout(resolve));
  reclaim();
  using _other = own.upload(Uint32Array.of(9, 9, 9, 9));
  assert.deepEqual([...await own.wrap(buffer, "u32").read()], [1, 2, 3, 4]);
}, [{}]);

gpuTest("launches that take turns with a faulty one are not blamed for it", async (gpu) => {
  using xs = gpu.zeros("u32", 2), good = gpu.zeros("u32", 2), other = gpu.zeros("u32", 2);
  for (let round = 0; round < 3; round++) {
    for (let k = 0; k < 200; k++) {
      await shift.run(gpu, 2, { xs, ys: good, by: 0 });
      await shift.run(gpu, 2, { xs, ys: other, by: Number(k % 10 === 0) });
    }
    assert.deepEqual([...await good.read()], [0, 0]);
    await assert.rejects(other.read(), past(2, "xs", 2));
  }
  const unclosed = defineKernel({
    outputs: { xs: "u32" },
    body: "for (var k = 0; k < 2; k++ { xs[k] = 1u; }",
  });
  await assert.rejects(unclosed.run(gpu, 1, { xs }), /KernelError.*line 1 of its body/);
}, [{}]);

gpuTest("a long loop of runs with no read costs one read-back, and loses no fault", async (gpu) => {
  using xs = gpu.upload(Uint32Array.of(1, 2, 3, 4));
  using bad = gpu.zeros("u32", 4), good = gpu.zeros("u32", 4);
  await shift.run(gpu, 4, { xs, ys: bad, by: 1 });
  const cost = await readBacks(gpu, async () => {
    for (let run = 0; run < 140_000; run++) await shift.run(gpu, 3, { xs, ys: good, by: 1 });
  });
  assert.equal(cost, 1);
  assert.deepEqual([...await good.read()], [2, 3, 4, 0]);
  await assert.rejects(bad.read(), past(4, "xs", 4));
});

Deno.test("the pipelines of kernels that can fail are freed in time", async () => {
  using gpu = await openGpu();
  using ys = gpu.zeros("u32", 1);
  const pipelines = [], { device } = gpu, create = device.createComputePipeline;
  device.createComputePipeline = (descriptor) => {
    const pipeline = create.call(device, descriptor);
    return pipelines.push(new WeakRef(pipeline)), pipeline;
  };
  for (let k = 0; k < 300; k++) {
    const body = ({ i, ys }) => {
      ys[i] = k;
    };
    await defineKernel({ outputs: { ys: "u32" }, helpers: { k }, body }).run(gpu, 1, { ys });
  }
  assert.deepEqual([...await ys.read()], [299]);
  await new Promise((resolve) => setTimeout(resolve));
  reclaim();
  assert.equal(pipelines.length, 300);
  assert.ok(pipelines.filter((pipeline) => pipeline.deref()).length < 270);
});
