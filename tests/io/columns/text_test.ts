import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { readColumns } from "../../../io/mod.ts";
import { InputError, Ragged } from "../../../mod.ts";

function read(content, columns, options) {
  return readColumns(new Blob([content]).stream(), columns, options);
}

function refused(content, columns, message, options) {
  return assert.rejects(read(content, columns, options), (error) => {
    assert.match(error.message, message);
    return error instanceof InputError;
  });
}

const PANDAS = ',x,id,t\n0,1.5,1.0,a b\n1,,2.0,"c,""d""\ne"\n2,-inf,30.0,#f\n';
const SAVED = {
  pandas: PANDAS,
  "pandas, tabs": "x\tid\n1.5\t1\n\t2\n-inf\t30\n",
  "pandas, no index label": "x,id\n0,1.5,1\n1,NaN,2\n2,-inf,30\n",
  "a comment above": "# x and id\n\nt,x,id\n#a,1.5,1\n# pause\n#b,,2\n#c,-inf,30",
  "a # in the header": "#,x,id\n0,1.5,1\n1,,2\n2,-inf,30\n",
  savetxt: "# x id\n1.500000000000000000e+00 1.0e+00\nnan 2.0e+00\n-inf 3.0e+01\n",
  "savetxt, notes": '# run "7\n# x,id\n1.5,1\nnan,2\n-inf,30\n# the "end\n',
  "savetxt, two separators": "# x id\n1.5,1\nnan,2\n-inf,30\n",
  "savetxt, padded": "# x, id\n  1.500   1.000\n    nan   2.000\n   -inf  30.000\n",
  "write.csv": '"","x","id"\n"1",1.5,TRUE\n"2",NA,2\n"3",-Inf,30\n',
  "write.csv2": '"";"x";"id"\n"1";1,5;1\n"2";NA;2\n"3";-Inf;3e+01\n',
  "write.table": '"x" "id"\n"a b" 1.5 1\n"7" NA 2\n"3" -Inf 30\n',
  "write.table, no quotes": "x\tid\n1\t1.5\t1\n2\tNA\t2\n3\t-Inf\t30\n",
  "BOM and CRLF": `\ufeffx,id\r\n1.5,True\r\n,2\r\n-inf,30\r\n\r\n`,
  "UTF-16": Uint16Array.from(`\ufeff${PANDAS}`, (letter) => letter.charCodeAt(0)),
  gzip: gzipSync(PANDAS),
};

Deno.test("a table reads the same as NumPy, pandas and R save it", async () => {
  const expected = { x: Float64Array.of(1.5, NaN, -Infinity), id: Uint32Array.of(1, 2, 30) };
  for (const [name, content] of Object.entries(SAVED)) {
    assert.deepEqual(await read(content, { x: "f64", id: "u32" }), expected, name);
  }
});

Deno.test("a table may have one column, or no rows", async () => {
  for (
    const text of [
      'x\n1.5\n""\n',
      "x\n1.5\n\nnan\n\n",
      '"x"\n1,5\nNA\n',
      '"x"\n"1",1.5\n"2",NA\n',
      "# x\n1.5\nnan\n",
    ]
  ) assert.deepEqual([...(await read(text, { x: "f32" })).x.slice(0, 2)], [1.5, NaN], text);
  for (const text of ["x,y\n", "# x y\n"]) {
    assert.deepEqual(await read(text, { y: "i8" }), { y: new Int8Array() });
  }
});

Deno.test("each integer type is exact to its ends, and refuses what lies past them", async () => {
  for (const bits of [8n, 16n, 32n, 64n]) {
    for (const [type, low] of [[`u${bits}`, 0n], [`i${bits}`, -(1n << bits - 1n)]]) {
      const high = low + (1n << bits) - 1n;
      const { n } = await read(`n\n${low}\n${high}\n${high}.0\n${high}0e-1\nFalse`, { n: type });
      assert.deepEqual(Array.from(n, BigInt), [low, high, high, high, 0n]);
      for (const past of [low - 1n, high + 1n, "inf", "1e30", "1e999999999"]) {
        await refused(`n\n0\n${past}`, { n: type }, /line 3, column "n": .* outside the range/);
      }
    }
  }
});

Deno.test("a cell that does not fit is refused with its line and column", async () => {
  for (
    const [cell, type, fault] of [
      ["1.5", "i32", "not a whole number"],
      ["1.00000000000000000001", "i64", "not a whole number"],
      ["1e-400", "u8", "not a whole number"],
      ["", "u32", "missing"],
      ["NA", "i64", "missing"],
      ["0x10", "f64", "not a number"],
      ['"1,234"', "f64", "not a number.*decimal"],
      ["1e39", "f32", "range of f32"],
      ["1e309", "f64", "range of f64"],
      ["[1]", "f64", "ragged"],
      ["", { ragged: "f32" }, "list is missing"],
      ["3", { ragged: "f32" }, "not a list"],
      ['"[1,,2]"', { ragged: "f32" }, "not a list of numbers"],
      ["[[1]]", { ragged: "f32" }, "not a list of numbers"],
      ["[1 ... 9]", { ragged: "f32" }, "cut short"],
      ["[1.5]", { ragged: "u32" }, "not a whole number"],
    ]
  ) {
    const text = `t,v\n"a\nb",${type.ragged ? "[]" : 1}\nc,${cell}\n`;
    await refused(text, { v: type }, new RegExp(`line 4, column "v": .*${fault}`));
  }
  await refused("x;y\n1,5;1\n1.234;2\n", { x: "f64" }, /line 3, column "x": .*decimal mark/);
  const { x } = await read("x\ty\n1,5\t1\n", { x: "f64" }, { decimal: "," });
  assert.deepEqual([...x], [1.5]);
});

Deno.test("faults of the table and of the call are refused", async () => {
  const x = { x: "f64" };
  await refused("a,b\n1,2\n", x, /no column "x". Its columns are "a", "b"\./);
  await refused("# a b\n1 2\n", x, /Its columns are "a", "b"\./);
  await refused("x,x\n1,2\n", x, /several columns named "x"/);
  await refused("1 2\n3 4\n", x, /line 1 is no header/);
  await refused("", x, /empty/);
  await refused("x,y\n1,2\n3\n", x, /line 3 has 1 cell,/);
  await refused("x,y\n1\n", x, /line 2 has 1 cell,/);
  await refused("# x y\n1 2 3\n", x, /line 2 has 3 cells/);
  for (const rows of ["1,2,3\n", "1,2,3\n2,3\n", "5,2,3\n9,3,4\n", "1,2,\n2,3,\n"]) {
    await refused(`x,y\n${rows}`, x, /line 2 has 3 cells/);
  }
  await refused('x,y\n1,2\n3,"4\n5,6\n', x, /line 3: a quoted cell is not closed/);
  await refused(gzipSync(PANDAS).subarray(0, -12), x, /damaged gzip/);
  await refused('[{"x": 1}]', x, /not CSV or Parquet/);
  await refused("x\n[]\n", { x: { ragged: { a: "f32" } } }, /Parquet/);
  for (const columns of [{}, undefined, { x: "double" }, { x: { ragged: "u8" } }]) {
    await refused("x\n1\n", columns, /Invalid columns/);
  }
  await refused("x\n1\n", x, /layout/, { layout: "rows" });
});

Deno.test("lists read as Python and NumPy print them", async () => {
  const text = 'v\n"[1.0, nan]"\n[]\n"[ 1.  2.\n  3.]"\n"[np.float64(0.5), None]"\n"(4,)"\n';
  assert.deepEqual(await read(text, { v: { ragged: "f32" } }), {
    v: Ragged.from([[1, NaN], [], [1, 2, 3], [0.5, NaN], [4]], "f32"),
  });
});

Deno.test("rows and their lines carry across the pieces of a long file", async () => {
  const rows = Array.from({ length: 20_000 }, (_, k) => `${k},"[${k}\n 1]"\n`);
  const text = `${"# note\n".repeat(20_000)}k,v\n${rows.join("")}7,"[${"1\n".repeat(1e5)}]"\n`;
  const { k, v } = await read(text, { k: "u16", v: { ragged: "i32" } });
  assert.deepEqual([k.length, k[19_999], v.offsets.at(-1)], [20_001, 19_999, 140_000]);
  await refused(`${text}-1,[]`, { k: "u16" }, /line 160003, column "k"/);
});
