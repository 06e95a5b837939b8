import assert from "node:assert/strict";
import { readQuery, readTable } from "../../../io/mod.ts";
import { parseJson } from "../../../io/read/exact_json.ts";
import { countSums } from "../../../mod.ts";

const parse = (text: string): unknown => parseJson(text, "file", String);

Deno.test("a fault in JSON has its line", () => {
  const start = `{"a": [\n${"1,\n".repeat(99)}`;
  assert.throws(() => parse(`${start}NaN\n]}`), /file is not valid JSON.*'N' near line 101\./);
  assert.throws(() => parse(`${start}1 2\n]}`), /file is not valid JSON.*line 101/);
});

Deno.test("long numbers stay exact", () => {
  const text = '{"a":9007199254740993, "b": ["1234567890123456789", 0.30000000000000004,' +
    "\n-1.0000000000000001, [1E400], 1.5e-400, 1e21]}";
  assert.deepEqual(parse(text), {
    a: "9007199254740993",
    b: ["1234567890123456789", 0.1 + 0.2, "-1.0000000000000001", ["1E400"], "1.5e-400", 1e21],
  });
  assert.equal(parse(" 9007199254740993"), "9007199254740993");
});

Deno.test("the digits of a JSON number count as written, in a table and in a query", async () => {
  const file = (text) => new Blob([text]).stream();
  for (const written of ["1234567890123456800", "1.23456789012e18", "0.30000000000000004"]) {
    const { query } = await readTable(file(`[${written}]`));
    assert.equal(await countSums({ ...query, target: written }), 1n);
    const stored = await readQuery(file(`{"rows": [["${written}"]], "targets": [${written}]}`));
    assert.equal(await countSums(stored), 1n);
  }
});
