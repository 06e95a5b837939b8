import assert from "node:assert/strict";
import { readNpz, writeNpz } from "../../../io/mod.ts";
import { Ragged, reduceRows } from "../../../mod.ts";
import { ROOT } from "../../package/checkout.ts";
import { deno, tempFolder } from "../../package/process.ts";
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

Deno.test("Ragged takes the offsets of Arrow and SciPy, and checks them before they are narrowed", () => {
  const value = Float32Array.of(1, 2, 3);
  const of = (Kind, offsets) => Kind.from(offsets, Kind === Int32Array ? Number : BigInt);
  for (const Kind of [Int32Array, BigInt64Array, BigUint64Array]) {
    const rows = new Ragged(of(Kind, [0, 2, 2, 3]), { value });
    assert.deepEqual(rows, Ragged.from([[1, 2], [], [3]], "f32"));
    for (const offsets of [[], [1, 3], [0, -1, 3], [0, 2, 1, 3], [0, 2]]) {
      assert.throws(() => new Ragged(of(Kind, offsets), { value }), /offsets/);
    }
  }
  const wrapping = BigInt64Array.of(0n, 2n ** 32n + 3n);
  assert.throws(() => new Ragged(wrapping, { value }), /offsets\[1\] is 4294967299/);
  assert.throws(() => new Ragged(Float64Array.of(0, 3), { value }), /one of Uint32Array/);
});

gpuTest("columns of 64 bits stay exact, or are refused", async (gpu) => {
  const item = { x: 0.1, low: -(2n ** 63n), high: 2n ** 64n - 1n };
  const host = Ragged.from([[], [item]], { x: "f64", low: "i64", high: "u64" });
  using rows = host.upload(gpu);
  assert.deepEqual(await rows.read(), host);
  for (const each of [host, rows]) {
    const shown = (await each[Symbol.for("Jupyter.display")]())["text/plain"];
    assert.match(shown, /0\.1 +-9223372036854775808 +18446744073709551615/);
    using folder = tempFolder();
    await writeNpz(`${folder.path}/rows.npz`, each);
    const { offsets, x, low, high } = await readNpz(`${folder.path}/rows.npz`);
    assert.deepEqual(new Ragged(offsets.data, { x: x.data, low: low.data, high: high.data }), host);
  }
  for (const key of Object.keys(item)) {
    await assert.rejects(reduceRows(rows, "max", key), {
      name: "InputError",
      message: /32.*64|64.*32/,
    });
  }
  for (const value of [-1n, 2n ** 64n, 1]) {
    assert.throws(() => Ragged.from([[value]], "u64"), /value 0 of row 0/);
  }
}, [{}]);

Deno.test("TypeScript knows the columns of a Ragged, and those that are read", async () => {
  await deno(["check", "tests/kernels/primitives/ragged_types.ts"], { cwd: ROOT });
});
