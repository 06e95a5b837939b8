import assert from "node:assert/strict";
import { readCombinations, readTargets } from "../../../io/mod.ts";
import { readNamedTargets, type TargetColumns } from "../../../io/read/read_targets.ts";
import { assertRefused, npy, streamOf } from "./fixtures.ts";

Deno.test("targets are numbers or ranges, written as amounts are", async () => {
  for (
    const content of [
      "1,234.50\n(5)\n",
      "id;Target;paid\n1;1.234,50 €;9\n2;-5;9\n",
      "[1234.5, -5]",
      '{"targets": ["1234.50", -5]}',
      npy("<f8", [2], Float64Array.of(1234.5, -5)),
    ]
  ) assert.deepEqual(await readTargets(streamOf(content)), ["1234.5", "-5"]);
  assert.deepEqual(await readTargets(streamOf("Min,Max\n0,2.5\n,7\n")), [
    { min: "0", max: "2.5" },
    { max: "7" },
  ]);
  for (const text of ['[0, {"min": 1}]', '{"targets": [0, {"min": 1}]}']) {
    assert.deepEqual(await readTargets(streamOf(text)), ["0", { min: "1" }]);
  }
  assert.deepEqual(await readTargets(streamOf("12,5\n"), { decimal: "," }), ["12.5"]);
});

Deno.test("targets that could mean two things are refused", async () => {
  await assertRefused(readTargets(streamOf("12,5\n")), /`decimal\b/);
  await assertRefused(readTargets(streamOf("1;5\n2;6\n")), /"min" and "max"/);
  await assertRefused(readTargets(streamOf("200;210\n")), /"min" and "max"/);
  await assertRefused(readTargets(streamOf("target,min\n1,2\n")), /line 2 has both/);
  await assertRefused(readTargets(streamOf("1\nsoon\n")), /line 2: "soon"/);
});

Deno.test("combinations are lists of indices", async () => {
  for (
    const text of [
      "0,1\n2\n",
      "# pairs\r\n 0  1 \r\n\r\n2,,",
      "0, 1\n2.000e+00\n",
      "[[0, 1], [2]]",
      "[0, 1]\n[2]\n",
    ]
  ) assert.deepEqual(await readCombinations(streamOf(text)), [[0, 1], [2]]);
  for (const line of ["-1", "1.5", "a,b", "1,,2", "1.000"]) {
    await assertRefused(readCombinations(streamOf(`0\n${line}\n`)), /line 2.*not an index/);
  }
  await assertRefused(readCombinations(streamOf("[0, 1]")), /arrays of indices/);
  await assertRefused(readCombinations(streamOf("\n")), /empty/);
});

Deno.test("the names of targets are found, or asked for", async () => {
  const read = (text: string, columns: TargetColumns = {}): Promise<unknown> =>
    readNamedTargets(streamOf(text), {}, columns);
  const named = { targets: ["5", "7"], labels: ["a", "b"] };
  assert.deepEqual(await read("day,who,note,sum\n2026-01-02,x,a,5\n2026-01-03,x,b,7\n"), named);
  assert.deepEqual(await read("a,5\nc,\nb,7\n"), named);
  assert.deepEqual(await read("5\n7\n"), { targets: ["5", "7"] });
  const numbers = "id,account,sum\n1,40,5\n";
  await assertRefused(read(numbers), /`targetColumn`/);
  assert.deepEqual(await read(numbers, { amount: "sum" }), { targets: ["5"], labels: ["1"] });
  assert.deepEqual(await read(numbers, { like: { amount: "sum" } }), {
    targets: ["5"],
    labels: ["1"],
  });
  assert.deepEqual(await read(numbers, { label: "id", key: "account" }), {
    targets: ["5"],
    labels: ["1"],
    keys: ["40"],
  });
  await assertRefused(read(numbers, { key: "customer" }), /no column "customer". Give `by`/);
});
