import assert from "node:assert/strict";
import { type Gpu, openGpu } from "../../../mod.ts";
import { closePairs } from "../../../scripts/examples/emitter.ts";
import { assertSame, gpuTest } from "../../support.ts";

gpuTest("the emitter example finds the pairs that two plain loops find", async (gpu: Gpu) => {
  for (const [count, radius] of [[0, 9], [1, 9], [70, 50_000], [1001, 0], [1001, 2990]]) {
    const found = await closePairs(gpu, count, radius);
    using pairs = found.pairs;
    const places = [...found.points].map((word) => [word & 0x7fff, word >> 16 & 0x7fff]);
    const [offsets, others, squares]: number[][] = [[0], [], []];
    places.forEach(([x, y], first) => {
      for (let other = first + 1; other < count; other++) {
        const squared = (places[other][0] - x) ** 2 + (places[other][1] - y) ** 2;
        if (squared > radius ** 2) continue;
        others.push(other);
        squares.push(squared);
      }
      offsets.push(others.length);
    });
    const rows = await pairs.read();
    assertSame(rows.offsets, Uint32Array.from(offsets), "offsets");
    assertSame(rows.columns.other, Uint32Array.from(others), "others");
    assertSame(rows.columns.squared, Uint32Array.from(squares), "squares");
  }
}, [{}]);

Deno.test("the emitter example holds 15 MB where the worst case is 620 MB", async () => {
  using gpu = await openGpu({ memoryLimit: 16e6 });
  using pairs = (await closePairs(gpu, 12_450, 2990)).pairs;
  assert.equal(Math.round(pairs.columns.other.length * 8 / 1e6), 15);
});
