import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readTable, streamRows, streamWords } from "../../../io/mod.ts";
import { pushFloat } from "../../../io/read/amounts.ts";
import { AcrossRows } from "../../../kernels/search/model/across_rows.ts";
import { shortestFloat32 } from "../../../kernels/support/floats.ts";
import { type ExactRows, RowsBuilder } from "../../../kernels/search/model/exact_rows.ts";
import { findSums } from "../../../mod.ts";
import { gpuTest } from "../../support.ts";
import { sweep } from "../../sweep.ts";
import { assertReads, assertRefused, npy, read, shown, tempFile } from "./fixtures.ts";

Deno.test("every type, byte order and memory order gives the same lists", async () => {
  const makers = {
    i4: (values: number[]) => Int32Array.from(values),
    i8: (values: number[]) => BigInt64Array.from(values, BigInt),
    f4: (values: number[]) => Float32Array.from(values),
    f8: (values: number[]) => Float64Array.from(values),
  };
  for (const [type, make] of Object.entries(makers)) {
    for (const order of "<>") {
      const c = npy(order + type, [2, 3], make([1, -2, 3, 4, 5, 6]));
      const fortran = npy(order + type, [2, 3], make([1, 4, -2, 5, 3, 6]), true);
      for (const file of [c, fortran]) {
        await assertReads(file, "1 -2 3 | 4 5 6", { layout: "rows" });
        await assertReads(file, "-2 5", { column: "2" });
        await assertRefused(read(file), /`column`.*`layout: "rows"`/);
      }
      await assertReads(fortran, "1 4 | -2 5 | 3 6", { layout: "across-rows" });
    }
  }
});

Deno.test("elements are exact", async () => {
  await assertReads(npy("<f4", [2], Float32Array.of(0.1, 324.71)), "0.1 324.71");
  await assertReads(npy("<f8", [1], Float64Array.of(0.1 + 0.2)), "0.3", { decimals: 2 });
  await assertReads(npy("<i8", [1], BigInt64Array.of(2n ** 62n + 1n)), `${2n ** 62n + 1n}`);
  await assertReads(npy("<i8", [1], BigInt64Array.of(2n ** 31n)), "2147483648");
  await assertReads(npy("<u4", [1], Uint32Array.of(2 ** 32 - 1)), "4294967295");
  await assertReads(npy("|i1", [2], Int8Array.of(-1, 2)), "-1 2");
});

Deno.test("the fast way with floats agrees with their shortest text", async () => {
  const short = fc.tuple(fc.integer({ min: -2e7, max: 2e7 }), fc.nat(7))
    .map(([units, places]) => units / 10 ** places);
  const any = fc.oneof(short, fc.integer().map((n) => n / 4099));
  const decimals = fc.option(fc.nat(6), { nil: undefined });
  await fc.assert(
    fc.property(any, fc.boolean(), decimals, (number, single, decimals) => {
      const value = single ? Math.fround(number) : number;
      const [fast, slow] = [new RowsBuilder(decimals), new RowsBuilder(decimals)];
      pushFloat(fast, value, single, decimals);
      slow.push(!single ? value : Number.isInteger(value) ? BigInt(value) : shortestFloat32(value));
      for (const builder of [fast, slow]) builder.endRow();
      assert.deepEqual(shown(fast.finish()), shown(slow.finish()));
    }),
    { seed: 4, numRuns: 20_000 },
  );
});

Deno.test("across rows, arrays are read from the file only when asked for", async () => {
  using file = tempFile(npy("<f8", [3, 2], Float64Array.of(1, 2, 3, 4, 5, 6.25)));
  const { rows } = (await readTable(file.path, { layout: "across-rows" })).query;
  assert(rows instanceof AcrossRows);
  assert.deepEqual([rows.arrays, rows.length, rows.places], [3, 2, 2]);
  assert.deepEqual(shown(await rows.read(1, 3)), ["3 4", "5 6.25"]);
  Deno.truncateSync(file.path, 128 + 16);
  assert.deepEqual(shown(await rows.read(0, 1)), ["1 2"]);
  await assertRefused(Promise.resolve(rows.read(1, 2)), /shrank/);
});

Deno.test("a large array streams in blocks, in either order", async () => {
  const data = new Int32Array(3 * 400_000).map((_, i) => i);
  for (const fortran of [false, true]) {
    using file = tempFile(npy("<i4", [400_000, 3], data, fortran));
    const blocks = await Array.fromAsync(streamRows(file.path));
    const { units } = (await readTable(file.path, { layout: "rows" })).query.rows as ExactRows;
    assert.equal(blocks.length, 2);
    assert.deepEqual(blocks[0].units, units.subarray(0, blocks[0].units.length));
    assert.deepEqual(blocks[1].units, units.subarray(blocks[0].units.length));
  }
  using file = tempFile(npy("<u4", [data.length], data));
  const words = await Array.fromAsync(streamWords(file.path));
  assert(words[1] instanceof Uint32Array);
  assert.deepEqual([words[0].length + words[1].length, words[1][0]], [data.length, 2 ** 20]);
});

Deno.test("streamWords refuses an option that it does not know", async () => {
  using file = tempFile(npy("<u4", [2], Uint32Array.of(1, 2)));
  await assertRefused(
    Promise.try(() => streamWords(file.path, { layout: "rows" })),
    /^streamWords has no option "layout"/,
  );
});

Deno.test("faults in an array are named", async () => {
  const gap = Float64Array.of(1, 2, NaN, 4);
  await assertRefused(read(npy("<f8", [2, 2], gap), { layout: "rows" }), /\[1, 0\].*NaN/);
  await assertRefused(read(npy("<f8", [2, 2], gap, true), { layout: "rows" }), /\[0, 1\].*NaN/);
  await assertRefused(read(npy("<f8", [5], gap)), /32 bytes.*needs 40/);
  await assertRefused(read(npy("<c16", [2], gap)), /"c16".*astype/);
  await assertRefused(read(npy("<f8", [1, 2, 2], gap)), /Reshape/);
  await assertRefused(read(npy("<f8", [4], gap).subarray(0, 40)), /header/);
  using file = tempFile(npy("<f8", [2, 2], gap, true));
  await assertRefused(Array.fromAsync(streamWords(file.path)), /C order/);
});

Deno.test("a query's decimals round the values of every layout, however the file was read", async () => {
  using file = tempFile(npy("<f8", [2, 2], Float64Array.of(1.004, 2.005, 2.005, 1.5)));
  const sources = [
    (await readTable(file.path, { layout: "rows" })).query.rows,
    (await readTable(file.path, { layout: "across-rows" })).query.rows,
    streamRows(file.path),
  ];
  for (const rows of sources) {
    const found = await findSums({ rows, decimals: 2, minSize: 2, target: "3.01" });
    assert.deepEqual([...found], [{ row: 0, indices: [0, 1], values: ["1", "2.01"], sum: "3.01" }]);
  }
});

gpuTest(
  "partners keep their values though the buffers that they are read into go round",
  async (gpu) => {
    // Arrays this long are read one at a time, with a few under way.
    const [arrays, length] = [7, 2 ** 21 + 1];
    const marks = [0, 77, length - 1];
    const expected = marks.map((row) => [
      row,
      Array.from({ length: arrays }, (_, a) => `${row + a}`),
    ]);
    const types = [["<i4", Int32Array, Number], ...sweep([[">i8", BigInt64Array, BigInt]], [])];
    for (const [type, Kind, convert] of types) {
      const data = new Kind(arrays * length);
      for (let a = 0; a < arrays; a++) {
        for (const row of marks) {
          data[a * length + row] = convert(row + a);
        }
      }
      using file = tempFile(npy(type, [arrays, length], data));
      const { query } = await readTable(file.path, { layout: "across-rows" });
      const searches = [{ gpu }, { device: "cpu" }]
        .map((where) => findSums({ ...query, minSize: arrays, target: { min: 1 } }, where));
      for (const found of await Promise.all(searches)) {
        assert.deepEqual([...found].map(({ row, values }) => [row, values]), expected);
      }
    }
  },
  [{}],
);

Deno.test("a whole float32 is exactly that integer", async () => {
  const values = Float32Array.of(2 ** 27, -(2 ** 40), 1e11, 0.1);
  await assertReads(npy("<f4", [4], values), "134217728 -1099511627776 99999997952 0.1");
});
