import assert from "node:assert/strict";
import { assertReads, assertRefused, read, xlsx, zip } from "./fixtures.ts";

Deno.test("a sheet gives the numbers that it shows", async () => {
  const formula = { xml: "><f>0.1+0.2</f><v>0.30000000000000004</v>" };
  const stored = { xml: "><v>1324.7099999999998</v>" };
  const Open = [["Open items"], [], ["id", "amount"], ["A", formula], ["B", stored], ["C", "1,5"]];
  const { text, table } = await read(xlsx({ Open: [...Open, ["D", 1.125]] }), { label: "id" });
  assert.deepEqual([text, table.lineOf(0, 0)], ["0.3 1324.71 1.5 1.125", 4]);
});

Deno.test("a sheet is chosen by name or number, or by being the only one with numbers", async () => {
  const book = xlsx({ Notes: [["Read me"]], March: [[1], [2]], April: [[3], [4]] });
  await assertReads(book, "3 4", { sheet: "april" });
  await assertReads(book, "1 2", { sheet: "2" });
  await assertRefused(read(book), /"March", "April".*--sheet/);
  await assertRefused(read(book, { sheet: "May" }), /no sheet "May"/);
  assert.match((await read(xlsx({ Notes: [["Read me"]], March: [[1]] }))).notes, /"March"/);
});

Deno.test("an error, or a formula never calculated, does not pass for an empty cell", async () => {
  const ending = (xml: string) => read(xlsx({ Notes: [], Data: [["amount"], [1], [{ xml }]] }));
  await assertRefused(ending(' t="e"><f>1/0</f><v>#DIV/0!</v>'), /row 3: "#DIV\/0!"/);
  await assertRefused(ending("><f>A2*2</f><v></v>"), /row 3.*formula/);
  assert.equal((await ending(' t="str"><f>""</f><v></v>')).text, "1");
});

Deno.test("a damaged or outsize workbook is refused before it is unpacked", async () => {
  const book = xlsx({ Data: [[1]] });
  await assertRefused(read(book.subarray(0, book.length - 30)), /damaged/);
  await assertRefused(read(zip({ "content.xml": "<office/>" })), /another kind of zip/);
  await assertRefused(read(xlsx({ Data: [[1]] }, 2 ** 30)), /unpacks to more than the 256 MiB/);
  await assertRefused(read(xlsx({ Data: [[1]] }, 10)), /damaged/);
  const stray = { xml: '><v>1</v></c><c r="XFD1048576"><v>1</v>' };
  await assertRefused(read(xlsx({ Data: [[stray]] })), /spans more than/);
});

Deno.test("a formula's 0 is a placeholder only in a workbook that awaits calculation", async () => {
  const book = (settings: string, result: number) => {
    const Data = [[0], [{ xml: "><f>A1*2</f><v>0</v>" }], [{ xml: `><f>1+2</f><v>${result}</v>` }]];
    return xlsx({ Data }, undefined, `<calcPr calcId="1" ${settings}/>`);
  };
  await assertRefused(read(book('fullCalcOnLoad="1"', 0)), /row 2.*formula/);
  await assertReads(book('fullCalcOnLoad="1"', 3), "0 0 3");
  await assertReads(book("", 0), "0 0 0");
  await assertRefused(read(zip({ "arr_0.npy": "" })), /npz.*numpy.save/);
});
