// files/make.py wrote the files.
import assert from "node:assert/strict";
import { readColumns } from "../../../io/mod.ts";
import { InputError, Ragged } from "../../../mod.ts";

const FILES = ["pandas_snappy", "polars_zstd", "arrow_gzip"].map(fileOf);

function fileOf(name) {
  return new URL(`files/${name}.parquet`, import.meta.url);
}

function refused(source, columns, message) {
  return assert.rejects(readColumns(source, columns), (error) => {
    assert.match(error.message, message);
    return error instanceof InputError;
  });
}

Deno.test("Parquet reads the same from pandas, polars and Arrow", async () => {
  const hit = { x: "f32", n: "i64" };
  const columns = { x: "f64", id: "u32", i64: "i64", u64: "u64", flag: "u8", exact: "i64" };
  const hits = [[{ x: 0.5, n: 1n }, { x: 1.5, n: 2n }], [], [], [{ x: 2.5, n: 2n ** 62n }], []];
  for (const source of [...FILES, new Blob([Deno.readFileSync(FILES[0])]).stream()]) {
    const lists = { list: { ragged: "f32" }, hits: { ragged: hit } };
    assert.deepEqual(await readColumns(source, { ...columns, ...lists }), {
      x: Float64Array.of(0.1, NaN, -Infinity, 1e300, 2),
      id: Uint32Array.of(0, 1, 2, 3, 2 ** 32 - 1),
      i64: BigInt64Array.of(-(2n ** 63n), 2n ** 53n + 1n, 0n, -1n, 2n ** 63n - 1n),
      u64: BigUint64Array.of(2n ** 64n - 1n, 0n, 1n, 2n ** 63n, 5n),
      flag: Uint8Array.of(1, 0, 1, 1, 0),
      exact: BigInt64Array.of(2n ** 53n + 1n, -1n, 0n, 2n, 3n),
      list: Ragged.from([[1.5, 2], [], [NaN], [3], []], "f32"),
      hits: Ragged.from(hits, hit),
    });
  }
});

Deno.test("what does not fit is refused with its row and column", async () => {
  for (const file of FILES) {
    for (
      const [columns, message] of [
        [{ x: "f32" }, /row 4, column "x": 1e\+300 is outside the range of f32/],
        [{ x: "i32" }, /row 1, column "x": 0.1 is not a whole number/],
        [{ id: "i32" }, /row 5, column "id": 4294967295 is outside/],
        [{ u64: "i64" }, /row 1, column "u64": 18446744073709551615 is outside/],
        [{ name: "f64" }, /row 1, column "name": the text "a"/],
        [{ day: "i32" }, /row 1, column "day": a date/],
        [{ gaps: { ragged: "i32" } }, /row 4, column "gaps": a list is missing/],
        [{ hits: { ragged: { n: "i32" } } }, /row 4, column "hits": field "n": .* outside/],
        [{ hits: { ragged: { y: "f32" } } }, /no field "y". Its fields are "x", "n"/],
        [{ hits: { ragged: "f32" } }, /"hits" holds records/],
        [{ list: { ragged: { x: "f32" } } }, /"list" holds no records/],
        [{ list: "f32" }, /"list" holds lists/],
        [{ x: { ragged: "f32" } }, /"x" holds no lists/],
        [{ y: "f32" }, /no column "y". Its columns are "x", "id"/],
      ]
    ) await refused(file, columns, message);
  }
  const cut = new Blob([Deno.readFileSync(FILES[0]).subarray(0, 2000)]).stream();
  await refused(cut, { x: "f64" }, /damaged/);
});

Deno.test("a column with an unknown codec is refused, and spoils no other", async () => {
  await refused(fileOf("arrow_lz4"), { x: "f64" }, /LZ4.*snappy/);
  assert.equal((await readColumns(fileOf("arrow_lz4"), { id: "u64" })).id[4], 2n ** 32n - 1n);
});
