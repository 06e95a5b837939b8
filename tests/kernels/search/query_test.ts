import assert from "node:assert/strict";
import { countSums, findSums, InputError, LimitError, Ragged } from "../../../mod.ts";

const sums = async (query) => [...await findSums(query)].map(({ sum }) => sum);

Deno.test("decimals are exact, in every way that they can be written", async () => {
  const values = [0.1, "0.20", 3n, "-1.5e-1", "+.5", 1e-7];
  assert.deepEqual([...await findSums({ values, target: "3.1500001", labels: [..."abcdef"] })], [{
    indices: [0, 1, 2, 3, 5],
    values: ["0.1", "0.2", "3", "-0.15", "0.0000001"],
    labels: ["a", "b", "c", "d", "f"],
    sum: "3.1500001",
  }]);
  assert.equal(
    await countSums({ values: new Float32Array([0.1, 0.2, 123456792]), target: "123456792.3" }),
    1n,
  );
  assert.equal(await countSums({ rows: Ragged.from([[0.1, 0.2]], "f32"), target: 0.3 }), 1n);
  assert.deepEqual(
    await sums({ values: ["9007199254740993", 1, "0.5"], target: { min: "9007199254740994" } }),
    ["9007199254740994", "9007199254740994.5"],
  );
});

Deno.test("bounds finer than the values round inward, and `decimals` rounds halves outward", async () => {
  const values = [-3, -2, 2, 3];
  assert.deepEqual(await sums({ values, maxSize: 1, target: { min: "-2.5", max: "2.999" } }), [
    "-2",
    "2",
  ]);
  assert.deepEqual(await sums({ values, target: 2.5 }), []);
  assert.deepEqual(await sums({ values: [0.1, 0.2], target: "0.30000000000000004" }), []);
  assert.deepEqual(await sums({ values: [0.1, 0.2], target: 0.1 + 0.2, decimals: 2 }), ["0.3"]);
  assert.deepEqual(
    await sums({ values: ["0.125", "-0.125", "0.1249"], maxSize: 1, target: {}, decimals: 2 }),
    ["0.13", "-0.13", "0.12"],
  );
});

Deno.test("tolerance and ppm widen both sides inclusively, and add", async () => {
  const values = [999996, 999997, 1000003, 1000004, -1000003, -1000004];
  const query = { values, maxSize: 1, targets: [1e6, -1e6], tolerance: 1, ppm: 2 };
  assert.deepEqual(await sums(query), ["999997", "1000003", "-1000003"]);
});

Deno.test("sums up to 63 bits are exact, and only one list of whole numbers may pass them", async () => {
  const top = 2n ** 62n;
  for (const algorithm of ["listed", "join"]) {
    const found = await findSums({
      values: [top, top - 1n, -top, 1n - top],
      targets: [{ min: top + 1n }, { max: -top - 1n }],
    }, { algorithm });
    assert.deepEqual([...found].map(({ sum }) => BigInt(sum)), [2n * top - 1n, 1n - 2n * top]);
  }
  await assert.rejects(countSums({ values: [top, top], target: 1 }, { closest: true }), LimitError);
  assert.equal(await countSums({ values: [top, top], target: 2n * top }), 1n);
  await assert.rejects(countSums({ values: [1 / 3, 1000], target: 1 }), /63 bits.*`decimals`/);
  assert.equal(await countSums({ values: [top, top], maxSize: 1, target: top }), 2n);
});

Deno.test("with `distinct`, the earliest positions stand for a value", async () => {
  const found = await findSums({
    values: [5, 2, 5, 5],
    target: { min: 10, max: 12 },
    distinct: true,
  });
  assert.deepEqual([...found].map(({ indices }) => indices), [[0, 1, 2], [0, 2]]);
});

Deno.test("records are zero-padded values in the narrowest exact array", async () => {
  const records = async (values, width) =>
    (await findSums({ values, target: {}, minSize: 2 })).records(width);
  assert.deepEqual(await records([4, -5], 3), new Int32Array([4, -5, 0]));
  assert.deepEqual(await records([2 ** 40, 1], 2), new BigInt64Array([2n ** 40n, 1n]));
  assert.deepEqual(await records(["0.1", 7], 2), new Float64Array([0.1, 7]));
  await assert.rejects(records([1, 2], 1), /has 2 items/);
  await assert.rejects(records(["1234567890.12345678", 1], 2), /too many digits/);
});

Deno.test("a bad query or option is refused, by name", async () => {
  const good = { values: [1, 2], target: 3 };
  const faults = [
    [{ ...good, maxsize: 1 }, /maxsize/],
    [{ target: 3 }, /`values` or `rows`/],
    [{ ...good, targets: [1] }, /either `target`/],
    [{ ...good, values: [1, NaN] }, /values\[1\]: "NaN" is not a number/],
    [{ ...good, values: [1, null] }, /values\[1\]/],
    [{ rows: [[1], [2, "1,5"]], target: 1 }, /rows\[1\]\[1\]: "1,5"/],
    [{ rows: [1, 2], target: 1 }, /rows\[0\] is not a list/],
    [{ ...good, target: "1e999999999" }, /exponent/],
    [{ ...good, target: { min: 5, max: 2 } }, /min 5 is above its max 2/],
    [{ ...good, tolerance: -1 }, /tolerance/],
    [{ ...good, minSize: 3, maxSize: 2 }, /minSize.*maxSize/],
    [{ ...good, minUses: [0, 2] }, /item 1/],
    [{ ...good, maxUses: [1] }, /1 entries for 2 items/],
    [{ ...good, labels: ["a"] }, /labels/],
    [{ ...good, combinations: [[0], [-1]] }, /combinations\[1\] has -1/],
    [{ ...good, combinations: [[1, 1]] }, /repeats the index 1/],
    [good, /device/, { device: "cuda" }],
    [good, /shard/, { shard: { index: 2, count: 2 } }],
  ];
  for (const [query, pattern, options] of faults) {
    await assert.rejects(findSums(query, options), (error) => {
      assert.match(error.message, pattern);
      return error instanceof InputError;
    });
  }
});

Deno.test("published problems give their counts", async () => {
  const path = new URL("../../../../shared/cases/published.json", import.meta.url);
  const text = await Deno.readTextFile(path).catch(() => undefined);
  if (!text) {
    return console.log("The published cases are not beside this checkout, so they did not run.");
  }
  for (const { name, query, count } of JSON.parse(text)) {
    assert.equal(await countSums(query, { device: "cpu" }), BigInt(count), name);
  }
});

Deno.test("matches do not change when the caller reuses the rows afterwards", async () => {
  for (const [algorithm, target] of [["listed", 3], ["listed", { min: 3 }], ["join", 3]]) {
    const rows = Ragged.from([...Array(40).fill([9, 9]), [1, 2]], "i32");
    const found = await findSums({ rows, target }, { algorithm });
    rows.columns.value.fill(0);
    assert.deepEqual(found.at(-1).values, ["1", "2"]);
  }
});
