import assert from "node:assert/strict";
import { Ragged } from "../../../mod.ts";
import { gpuTest, readBacks } from "../../support.ts";

gpuTest("ragged records go up in a transfer a column, and come back in one trip", async (gpu) => {
  const nested = [[{ index: 1, value: 0.5 }, { index: 4, value: -2 }], [], [{
    index: 9,
    value: 1,
  }]];
  const host = Ragged.from(nested, { index: "u32", value: "f32" });
  assert.deepEqual(host.row(0), {
    index: new Uint32Array([1, 4]),
    value: new Float32Array([0.5, -2]),
  });
  using rows = host.upload(gpu);
  assert.equal(gpu.traffic.uploads, 3);
  assert.equal(await readBacks(gpu, async () => assert.deepEqual(await rows.read(), host)), 1);
}, [{}]);

Deno.test("Ragged refuses values that would change, and offsets that do not fit", () => {
  assert.throws(() => Ragged.from([[1], [2, 1.5]], "i32"), /value 1 of row 1/);
  assert.throws(() => Ragged.from([[-1]], "u32"), /value 0 of row 0/);
  assert.throws(() => Ragged.from([[{ a: 1 }]], { a: "f32", b: "f32" }), /b 0 of row 0/);
  assert.throws(() => Ragged.from([1, 2], "f32"), /expected an array/);
  for (const offsets of [[], [1, 2], [0, 3, 2], [0, 1]]) {
    assert.throws(
      () => new Ragged(new Uint32Array(offsets), { value: new Int32Array(2) }),
      /offsets/,
    );
  }
  assert.throws(() => Ragged.from([[1]], "u32").row(1), /no row 1/);
});
