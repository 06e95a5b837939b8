import assert from "node:assert/strict";
import { defineKernel, fillRandom, PHILOX } from "../../../mod.ts";
import { assertSame, gpuTest } from "../../support.ts";

const philox = defineKernel({
  inputs: { given: "u32" },
  outputs: { words: "u32" },
  helpers: PHILOX,
  body:
    "words[i] = philox(vec4u(given[0], given[1], given[2], given[3]), vec2u(given[4], given[5]))[i];",
});

async function wordsFor(gpu, counterAndKey) {
  using given = gpu.upload(new Uint32Array(counterAndKey)), words = gpu.zeros("u32", 4);
  await philox.run(gpu, 4, { given, words });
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
