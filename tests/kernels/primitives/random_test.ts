import assert from "node:assert/strict";
import { defineKernel, defineSearch, fillRandom, PHILOX, philox } from "../../../mod.ts";
import { assertSame, gpuTest, words } from "../../support.ts";

const inWgsl = defineKernel({
  inputs: { given: "u32" },
  outputs: { words: "u32" },
  helpers: PHILOX,
  body:
    "words[i] = philox(vec4u(given[0], given[1], given[2], given[3]), vec2u(given[4], given[5]))[i];",
});

async function wordsFor(gpu, counterAndKey) {
  using given = gpu.upload(new Uint32Array(counterAndKey)), words = gpu.zeros("u32", 4);
  await inWgsl.run(gpu, 4, { given, words });
  return [...await words.read()];
}

gpuTest("philox gives the known answers of Random123", async (gpu) => {
  assert.deepEqual(await wordsFor(gpu, Array(6).fill(0)), [
    0x6627e8d5,
    0xe169c58d,
    0xbc57ac4c,
    0x9b00dbd8,
  ]);
  assert.deepEqual(await wordsFor(gpu, Array(6).fill(-1)), [
    0x408f276d,
    0x41c83b0e,
    0xa20bc7c6,
    0x6d5451fd,
  ]);
  const pi = [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0];
  assert.deepEqual(await wordsFor(gpu, pi), [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1]);
}, [{}]);

gpuTest(
  "a fill gives the same numbers in pieces of any size, across a carry of the counter",
  async (gpu) => {
    const [seed, origin] = [7n << 32n | 9n, 2 ** 34 - 500];
    const fill = async (type, length, start) => {
      using array = gpu.zeros(type, length);
      fillRandom(array, { seed, start: origin + start });
      return await array.read();
    };
    const whole = await fill("u32", 1001, 0);
    assert.deepEqual([...whole.subarray(500, 504)], await wordsFor(gpu, [0, 1, 0, 0, 9, 7]));
    for (const [start, length] of [[0, 0], [1, 1], [2, 7], [3, 600], [499, 502]]) {
      assertSame(await fill("u32", length, start), whole.slice(start, start + length));
    }
    assertSame(
      await fill("f32", 1001, 0),
      Float32Array.from(whole, (word) => (word >>> 8) / 2 ** 24),
    );
  },
  [{}],
);

gpuTest("the function philox gives the words of the WGSL, compiled or not", async (gpu) => {
  const pi = [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0];
  assert.deepEqual(philox(pi, pi.slice(4)), [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1]);
  const rows = Uint32Array.of(...pi, ...Array(6).fill(0), ...Array(6).fill(-1), ...words(3, 60));
  const expected = [];
  for (let at = 0; at < rows.length; at += 6) {
    const row = rows.slice(at, at + 6);
    expected.push(...await wordsFor(gpu, row));
    assert.deepEqual(philox(row, row.slice(4)), expected.slice(-4));
  }
  const search = defineSearch({
    row: ["u32", 6],
    helpers: { philox },
    match: () => true,
    record: ["u32", 4],
    body: ({ row: [a, b, c, d, ...key] }) => philox([a, b, c, d], key),
  });
  for (const where of [gpu, "cpu"]) {
    assert.deepEqual([...(await search.find(where, { rows })).columns.value], expected);
  }
}, [{}]);

gpuTest("a fill of f64 has 53 random bits in each item, uniform or normal", async (gpu) => {
  const fill = async (length, start, distribution) => {
    using array = gpu.zeros("f64", length);
    fillRandom(array, { seed: 5, start: 2 ** 33 - 500 + start, distribution });
    return await array.read();
  };
  const uniform = Float64Array.from({ length: 4000 }, (_, k) => {
    const counter = 2 ** 32 - 250 + (k >> 1);
    const [low, high] = philox([counter, counter / 2 ** 32, 0, 0], [5, 0]).slice(k % 2 * 2);
    return (high * 2 ** 21 + (low >>> 11)) / 2 ** 53;
  });
  for (const [start, length] of [[0, 4000], [0, 0], [1, 1], [3, 600], [498, 7]]) {
    assertSame(await fill(length, start), uniform.slice(start, start + length));
  }
  if (!gpu.info.f64) return;
  const normal = await fill(4000, 0, "normal");
  assertSame(await fill(8, 3, "normal"), normal.slice(3, 11));
  normal.forEach((x, k) => {
    const radius = Math.sqrt(-2 * Math.log(1 - uniform[k & ~1]));
    const expected = radius * Math[k % 2 ? "sin" : "cos"](2 * Math.PI * uniform[k | 1]);
    assert(Math.abs(x - expected) < 1e-14, `item ${k} is ${x}, not ${expected}`);
  });
}, [{}]);
