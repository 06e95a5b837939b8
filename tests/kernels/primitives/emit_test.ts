import assert from "node:assert/strict";
import * as fc from "fast-check";
import { compact, defineEmitter, expand, KernelError, LimitError, Ragged } from "../../../mod.ts";
import {
  assertSame,
  EDGES,
  gpuTest,
  holds,
  readBacks,
  rowsIn,
  take,
  words,
} from "../../support.ts";

const RECORD = { from: "u32", half: "f32" };
const FIELDS = { owner: "u32", half: "f32" };
const halves = defineEmitter({
  inputs: { counts: "u32" },
  params: { offset: "f32" },
  record: FIELDS,
  body: `if (counts[i] == 0u) { return; }
    for (var k = 0u; k < counts[i]; k++) { emit(Record(i, f32(k) / 2.0 + offset)); }`,
});

function expected(counts) {
  const rows = Array.from(
    counts,
    (length, owner) => Array.from({ length }, (_, k) => ({ owner, half: k / 2 + 1 })),
  );
  return Ragged.from(rows, FIELDS);
}

gpuTest("an emitter and expand give exact rows, ordered by thread, at every edge", async (gpu) => {
  await Promise.all(EDGES.map(async (length) => {
    const host = words(length, length).map((x) => x % 3 === 0 ? x % 7 : 0);
    using counts = gpu.upload(host);
    assert.deepEqual(await take(halves.run(gpu, length, { counts, offset: 1 })), expected(host));
    const body = "return Record(item, f32(rank) / 2.0 + offset);";
    const declaration = { record: FIELDS, params: { offset: "f32" }, body };
    assert.deepEqual(await take(expand(counts, declaration, { offset: 1 })), expected(host));
  }));
});

gpuTest("expand spreads one huge item among a million empty ones", async (gpu) => {
  using counts = gpu.upload(new Uint32Array(1e6).fill(300000, 765432, 765433));
  using made = await expand(counts, { record: "u32", body: "return item + rank;" });
  assertSame(await made.columns.value.read(), new Uint32Array(300000).map((_, k) => 765432 + k));
}, [{}]);

gpuTest("expand refuses a total past 2^32, and each costs one read-back", async (gpu) => {
  const ranks = { record: "u32", body: "return rank;" };
  using huge = gpu.upload(new Uint32Array([2 ** 31, 2 ** 31, 5]));
  await assert.rejects(expand(huge, ranks), LimitError);
  using counts = gpu.upload(new Uint32Array([1, 2]));
  assert.equal(await readBacks(gpu, () => expand(counts, ranks)), 1);
  assert.equal(await readBacks(gpu, () => halves.run(gpu, 2, { counts, offset: 0 })), 1);
}, [{}]);

gpuTest("a thread that emits 2^32 records is refused, and its count does not wrap", async (gpu) => {
  // The body sets the thread's counter, since emitting that many records takes minutes.
  const endless = defineEmitter({
    record: "u32",
    body: "if (i == 1u) { sumsift_at = 0xfffffffdu; emit(1u); emit(2u); emit(3u); emit(4u); }",
  });
  await assert.rejects(endless.run(gpu, 3, {}), /past this device's binding limit/);
  await assert.rejects(Array.fromAsync(endless.stream(gpu, 3, {})), /Thread 1 emits 2\^32/);
}, [{}]);

gpuTest("an emitter reads ragged rows, and reports its author's line", async (gpu) => {
  const evens = defineEmitter({
    inputs: { rows: { ragged: "i32" } },
    record: "i32",
    body: `for (var k = rows_offsets[i]; k < rows_offsets[i + 1u]; k++) {
      if (rows_value[k] % 2 == 0) { emit(rows_value[k] + i32(rows_length)); }
    }`,
  });
  using rows = Ragged.from([[1, -2, 4], [], [3]], "i32").upload(gpu);
  assert.deepEqual(await take(evens.run(gpu, 3, { rows })), Ragged.from([[1, 7], [], []], "i32"));
  const wrong = defineEmitter({ name: "wrong", record: "u32", body: "let a = 1.5f;\nemit(a);" });
  await assert.rejects(wrong.run(gpu, 1, {}), /"wrong".*line 2 of its body:\n {2}emit\(a\);/);
  await assert.rejects(defineEmitter({ record: RECORD, body: "" }).run(gpu, 1, {}), KernelError);
}, [{}]);

gpuTest("an emitter's long loop is whole or refused, never cut short", async (gpu) => {
  using counts = gpu.upload(new Uint32Array([100000]));
  const run = take(halves.run(gpu, 1, { counts, offset: 1 }));
  const outcome = await run.catch((error) => error);
  if (outcome instanceof Error) assert.match(outcome.message, /65,535 loop iterations/);
  else assert.deepEqual(outcome, expected([100000]));
  counts.write(new Uint32Array([2]));
  assert.deepEqual(await take(halves.run(gpu, 1, { counts, offset: 1 })), expected([2]));
}, [{}]);

gpuTest(
  "writing to an input while it is being read is refused, not answered wrongly",
  async (gpu) => {
    using counts = gpu.upload(new Uint32Array([1, 2, 3]));
    const jobs = [
      () => halves.run(gpu, 3, { counts, offset: 0 }),
      () => compact({ counts }, "counts > 1u"),
      () =>
        expand(counts, { inputs: { counts: "u32" }, record: "u32", body: "return counts[item];" }, {
          counts,
        }),
    ];
    for (const job of jobs) {
      const pending = job();
      counts.write(new Uint32Array([3]));
      await assert.rejects(pending, /written to while/);
    }
  },
  [{}],
);

Deno.test("names that would collide in WGSL are refused when they are declared", () => {
  const declared = (more) => () => defineEmitter({ record: "u32", body: "", ...more });
  assert.throws(declared({ inputs: { r: { ragged: { offsets: "u32" } } } }), /"r_offsets"/);
  assert.throws(declared({ inputs: { r: { ragged: { length: "u32" } } } }), /"r_length"/);
  assert.throws(declared({ inputs: { r: { ragged: "u32" }, r_value: "u32" } }), /"r_value"/);
  assert.throws(declared({ inputs: { r: "u32" }, params: { r_length: "u32" } }), /"r_length"/);
  assert.throws(declared({ record: { rank: "u32" } }), /rank: this name is taken/);
});

const PLACED = {
  inputs: { counts: "u32" },
  params: { offset: "u32" },
  record: { at: "vec3u", whole: "u32" },
};
const placed = {
  function: defineEmitter({
    ...PLACED,
    body: ({ i, threads, counts, offset, emit }) => {
      for (let k = 0; k < counts[i % counts.length]; k++) {
        emit({ at: [i, k, offset], whole: threads });
      }
    },
  }),
  wgsl: defineEmitter({
    ...PLACED,
    helpers: "fn everyone() -> u32 { return threads; }",
    body: `for (var k = 0u; k < counts[i % counts_length]; k++) {
      emit(Record(vec3u(i, k, offset), everyone()));
    }`,
  }),
};

for (const limits of [{ bindingLimit: 4096 }, { memoryLimit: 8192 }, {}]) {
  gpuTest(
    `a stream gives every row in bounded pieces, limits: ${Object.keys(limits)}`,
    async (gpu) => {
      const cases = fc.record({
        form: fc.constantFrom("function", "wgsl"),
        threads: fc.constantFrom(0, 1, 255, 1024, 1025, 2500),
        pattern: fc.array(fc.nat(5), { minLength: 1, maxLength: 9 }),
        long: fc.option(fc.nat(1100), { freq: 2 }),
      });
      await holds(cases, 24, async ({ form, threads, pattern, long }) => {
        const host = long === null
          ? Uint32Array.from(pattern)
          : new Uint32Array(600).fill(pattern[0]);
        if (long !== null) host[long % 600] = 1500;
        using counts = gpu.upload(host);
        const pieces = await Array.fromAsync(
          placed[form].stream(gpu, threads, { counts, offset: 7 }),
        );
        const rows = (record) =>
          Array.from(
            { length: threads },
            (_, i) => Array.from({ length: host[i % host.length] }, (_, k) => record(i, k)).flat(),
          );
        assert.deepEqual(await rowsIn(pieces, "at"), rows((i, k) => [i, k, 7]));
        assert.deepEqual(
          await rowsIn(pieces, "whole"),
          rows(() => threads),
        );
        const [most = Infinity] = Object.values(limits);
        assert.ok(
          pieces.every(({ length, columns }) => length === 1 || columns.at.byteLength <= most),
        );
        assert.ok(gpu.memory.peak <= (limits.memoryLimit ?? Infinity));
        if (most < Infinity) return;
        assert.deepEqual(pieces, [
          await take(placed[form].run(gpu, threads, { counts, offset: 7 })),
        ]);
      });
    },
    [limits],
  );
}

gpuTest(
  "a stream of more than 2^32 records comes in small pieces, and can be left",
  async (gpu) => {
    const many = defineEmitter({
      record: "u32",
      body: `for (var k = 0u; k < 64u; k++) { ${"emit(i);".repeat(64)} }`,
    });
    let start = 0;
    for await (const { length, columns: { value } } of many.stream(gpu, 2 ** 20 + 1, {})) {
      assert.deepEqual([value.byteLength, value[0], value.at(-1)], [
        2 ** 25,
        start,
        start + length - 1,
      ]);
      if ((start += length) > length) break;
    }
  },
  [{}],
);

gpuTest("a stream takes its arguments at the call, and refuses a write meanwhile", async (gpu) => {
  using counts = gpu.upload(Uint32Array.of(1));
  const args = { counts, offset: 1 }, stream = placed.function.stream(gpu, 3000, args);
  args.offset = 2;
  for (const _ of [1, 2]) assert.deepEqual((await rowsIn(stream, "at")).at(-1), [2999, 0, 1]);
  await assert.rejects(async () => {
    for await (const _ of stream) counts.write(Uint32Array.of(2));
  }, /written to while/);
  const unstarted = placed.function.stream(gpu, 1, args);
  counts.write(Uint32Array.of(3));
  await assert.rejects(rowsIn(unstarted, "at"), /written to while/);
  assert.throws(() => placed.wgsl.stream(gpu, -1, args), /thread count/);
  assert.throws(() => placed.wgsl.stream(gpu, 1, { counts }), /offset/);
}, [{ bindingLimit: 4096 }]);
