import assert from "node:assert/strict";
// @ts-types="@types/papaparse"
import Papa from "papaparse";
import { FORMATS, layoutOf } from "../../../io/write/formats.ts";
import { type Entry, writeResult } from "../../../io/write/result.ts";
import { Collected, resultOf, textOf } from "./sample.ts";

const INVOICES: Entry = {
  indices: [0, 11],
  values: ["324.7", "-81.51"],
  labels: ["A1", "Müller"],
  sum: "243.19",
  lines: [2, 14],
};
const IN_ROW: Entry = {
  row: 7,
  combination: 12,
  indices: [0, 4],
  values: ["5", "200"],
  sum: "205",
};

function labelled(...labels: string[]): Entry {
  return { indices: labels.map((_, i) => i), values: labels.map(() => "1"), labels, sum: "1" };
}

Deno.test("JSON is one object with decimal strings and no source lines", async () => {
  assert.deepEqual(JSON.parse(await textOf(resultOf([IN_ROW, { ...IN_ROW, line: 9 }]), "json")), {
    count: "2",
    complete: true,
    device: "cpu",
    stats: { peakBytes: 0, ms: 3 },
    matches: [IN_ROW, IN_ROW],
  });
  assert.deepEqual(JSON.parse(await textOf(resultOf([]), "json")).matches, []);
  assert.equal(await textOf(resultOf([IN_ROW]), "jsonl"), `${JSON.stringify(IN_ROW)}\n`);
});

Deno.test("a count past 2^53 keeps every digit in every format", async () => {
  const result = { ...resultOf([], { count: 2n ** 64n + 1n }), batches: undefined };
  for (const format of FORMATS) assert.match(await textOf(result, format), /18446744073709551617/);
  assert.equal("matches" in JSON.parse(await textOf(result, "json")), false);
});

Deno.test("CSV has a header even when nothing matches", async () => {
  assert.equal(await textOf(resultOf([]), "csv"), "indices,values,sum\n");
  assert.equal(
    await textOf(resultOf([INVOICES]), "csv"),
    'indices,lines,labels,values,sum\n0 11,2 14,"A1; Müller",324.7 -81.51,243.19\n',
  );
});

Deno.test("no CSV cell is a formula to a spreadsheet", async () => {
  const entries = [
    labelled("=1+1"),
    labelled(" @x", "-2+3"),
    labelled('say "a,b"\nplease'),
    { indices: [0, 1], values: ["-5", "-3"], labels: ["a", "b"], sum: "-8" },
  ];
  const rows = Papa.parse<string[]>((await textOf(resultOf(entries), "csv")).trim()).data.slice(1);
  assert.deepEqual(rows.map((row) => row[1]), [
    "'=1+1",
    "' @x; '-2+3",
    'say "a,b"\\nplease',
    "a; b",
  ]);
  assert.deepEqual(rows[3].slice(2), [" -5 -3", "-8"]);
});

Deno.test("control characters never come out raw, yet JSON keeps them", async () => {
  const entry = labelled("\x1b[2J\x07\r\x7f\x9b\u202e");
  for (const format of FORMATS) {
    const text = await textOf(resultOf([entry]), format);
    assert.match(text, /\\u001b\[2J/);
    assert.doesNotMatch(text, /[^\n -~]/);
  }
  assert.deepEqual(JSON.parse(await textOf(resultOf([entry]), "jsonl")), entry);
});

Deno.test("the table aligns decimal points and shows lines and labels", async () => {
  assert.deepEqual((await textOf(resultOf([INVOICES]), "table")).split("\n"), [
    "Match 1",
    "  index  line   value  label",
    "      0     2  324.70  A1",
    "     11    14  -81.51  Müller",
    "    sum        243.19",
    "",
    "1 match: the answer is unique. The search was complete.",
    "",
  ]);
});

Deno.test("the table folds repeats, and counts the items that it leaves out", async () => {
  const entry = { row: 3, indices: [0, 0, 0, 2, 2, 5], values: [..."222114"], sum: "12" };
  assert.deepEqual((await textOf(resultOf([entry]), "table", 2)).split("\n").slice(0, 6), [
    "Match 1 (row 3)",
    "  index  uses  value",
    "      0     3      2",
    "      2     2      1",
    "  ... and 1 more item",
    "    sum           12",
  ]);
});

Deno.test("the table closes by saying what kind of answer this is", async () => {
  const near = { ...INVOICES, difference: "-0.01" };
  const forTargets = [0, 2, 2, 10].map((target) => ({ ...INVOICES, target }));
  const cases = [
    [resultOf([]), /^No match.* was complete\.\n$/],
    [resultOf([IN_ROW, IN_ROW]), /one of 2 .* was complete\.\n$/],
    [resultOf([IN_ROW], { complete: false }), /\n1 match so far; .* is incomplete\.\n$/],
    [resultOf([IN_ROW], { count: 900n }), /Showing the first 1\..*\n900 matches/],
    [resultOf([near]), /^Nearest 1 \(difference -0.01\)[^]*\nNo match\. Nearest/],
    [resultOf([{ ...near, difference: "0" }]), /is unique/],
    [
      resultOf(forTargets),
      /\n4 matches: a unique one for targets 0, 10; several for target 2; none/,
    ],
    [resultOf(forTargets, { count: 9n }), /\n9 matches, for all the targets together\./],
  ] as const;
  for (const [result, closing] of cases) assert.match(await textOf(result, "table"), closing);
});

Deno.test("a search that fails midway leaves JSON that does not parse", async () => {
  async function* batches(): AsyncGenerator<Entry[]> {
    yield [IN_ROW];
    throw new Error("lost");
  }
  const result = { ...resultOf([]), batches: batches() };
  const sink = new Collected();
  await assert.rejects(writeResult(result, layoutOf("json", result), sink), /lost/);
  assert.match(sink.text, /"sum":"205"/);
  assert.throws(() => JSON.parse(sink.text));
});

Deno.test("a long batch goes out in bounded pieces of whole lines", async () => {
  const result = resultOf(Array(20_000).fill(IN_ROW));
  const sink = new Collected();
  await writeResult(result, layoutOf("jsonl", result), sink);
  assert.equal(sink.text, `${JSON.stringify(IN_ROW)}\n`.repeat(20_000));
  assert.ok(sink.pieces.every((piece) => piece.length < 200_000 && /^$|\n$/.test(piece)));
});
