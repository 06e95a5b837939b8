import assert from "node:assert/strict";
import { defineSearch, findSums, openGpu, Ragged } from "../../mod.ts";
import { type Bundle, DISPLAY } from "../../kernels/support/display.ts";
import { readTable } from "../../io/mod.ts";
import { show } from "../../notebooks/lib/mod.ts";
import { replace } from "../portability/patch.ts";
import type { Hit, Hits } from "../../kernels/search/model/hits.ts";
import { PackedMatches } from "../../kernels/search/results/matches.ts";
import { searchOf } from "../../kernels/search/run.ts";

async function shown(value: object): Promise<Bundle> {
  return await (value as { [DISPLAY](): Bundle })[DISPLAY]();
}

function bodyRows({ "text/html": html }: Bundle): number {
  return html.split("<tr>").length - 2;
}

Deno.test("matches show as a table in which labels stay text", async () => {
  const labels = ["<script>alert(1)</script>", "$a & b$\n"];
  const bundle = await shown(await findSums({ values: [1, 2], labels, target: 3 }));
  assert.equal(bodyRows(bundle), 1);
  assert.doesNotMatch(bundle["text/html"], /<script| & /);
  assert.match(bundle["text/html"], /^<div class="tex2jax_ignore mathjax_ignore">.*<\/div>$/s);
  assert.match(bundle["text/plain"], /^1 match \(complete.*<script>alert\(1\)<\/script>/s);
});

Deno.test("a long label is cut short", async () => {
  const bundle = await shown(await findSums({ values: [1], labels: ["x".repeat(1e6)], target: 1 }));
  assert(bundle["text/html"].length < 1000 && bundle["text/plain"].length < 1000);
});

Deno.test("showing 100 million matches decodes ten of them", async () => {
  const run = searchOf({ values: [1, 2], target: 3 }, {}, { list: true, sortable: 1, room: 1 });
  const [{ matches: one }] = await Array.fromAsync(run.collect());
  let decoded = 0;
  const at = (): Hit => (decoded++, one.at(0));
  const hits: Hits = { origin: one.origin, length: 1e8, bytes: 0, at };
  const bundle = await shown(new PackedMatches([{ matches: hits, length: 1e8 }]));
  assert.match(bundle["text/plain"], /^100,000,000 matches; the first 10 shown/);
  assert.deepEqual([decoded, bodyRows(bundle)], [10, 10]);
});

Deno.test("showing a device array reads only its first items", async () => {
  using gpu = await openGpu();
  using array = gpu.zeros("f32", 2 ** 20);
  const bundle = await shown(array);
  assert.match(bundle["text/plain"], /^DeviceArray of 1,048,576 f32 \(4 MiB\)/);
  assert.deepEqual([bodyRows(bundle), gpu.traffic.readBytes], [10, 40]);
  assert.match((await shown(gpu.memory))["text/html"], /<th>live<\/th>.*<td>4 MiB<\/td>/);
});

Deno.test("ragged rows show alike on the host and the device, bounded both ways", async () => {
  using gpu = await openGpu();
  const rows = Ragged.from(Array.from({ length: 50 }, (_, r) => new Int32Array(r * 1000)), "i32");
  using uploaded = rows.upload(gpu);
  const bundle = await shown(rows);
  assert.deepEqual(await shown(uploaded), bundle);
  assert.equal(bodyRows(bundle), 10);
  assert(bundle["text/html"].length < 4000 && gpu.traffic.readBytes < 4000);
});

Deno.test("empty results show without rows", async () => {
  using gpu = await openGpu();
  using array = gpu.zeros("u32", 0);
  for (const empty of [array, Ragged.from([], "u32"), await findSums({ values: [1], target: 2 })]) {
    assert.equal(bodyRows(await shown(empty)), 0);
  }
});

/** What `show` prints outside a notebook, with runs of spaces as one. */
async function printed(...args) {
  let text;
  using _ = replace(console, "log", (line) => text = line);
  await show(...args);
  return text.replace(/ +/g, " ");
}

Deno.test("a 32-bit 0.1 shows as 0.1 wherever it stands", async () => {
  using gpu = await openGpu();
  const tenth = Float32Array.of(0.1), ragged = Ragged.from([tenth], "f32");
  using array = gpu.upload(tenth), uploaded = ragged.upload(gpu);
  const rule = defineSearch({ match: "return true;", record: "f32", body: "return 0.1;" });
  for (const value of [tenth, [tenth], array, ragged, uploaded, rule.find(gpu, { rows: 1 }, {})]) {
    assert.match(await printed(value), / 0\.1$/);
  }
});

Deno.test("a table has the lines and names of the file, and each item once", async () => {
  const file = (text) => new Blob([text]).stream();
  const list = await readTable(file("id,amount\nA,5\n\nB,7\nC,1\n"), { label: "id" });
  assert.deepEqual(list.query.values.row(0), ["5", "7", "1"]);
  assert.throws(() => list.query.values.row(1), /no row 1 among 1/);
  assert.match(
    await printed(findSums({ ...list.query, target: 17, maxUses: [2, 1, 0] })),
    /\nindices lines labels values sum\n2 × 0, 1 2, 4 2 × A, B 2 × 5, 7 17$/,
  );
  const rows = await readTable(file("Jan,Feb,Mar\n1,2,3\n10,20,30\n"), { layout: "rows" });
  assert.match(
    await printed(findSums({ ...rows.query, target: 40 })),
    /\n1 0, 2 3 Jan, Mar 10, 30 40$/,
  );
});

Deno.test("a table that is cut short says how to see the rest, and that shows it", async () => {
  using gpu = await openGpu();
  const numbers = Uint32Array.from({ length: 25 }, (_, k) => k + 1);
  const ragged = Ragged.from(Array.from(numbers, (n) => [n]), "u32");
  using array = gpu.upload(numbers), uploaded = ragged.upload(gpu);
  const values = [
    await findSums({ values: numbers, target: { min: 0 }, maxSize: 1 }),
    await defineSearch({ match: "return true;" }).find(gpu, { rows: 25 }, {}),
    ...[numbers, array, ragged, uploaded],
  ];
  for (const value of values) {
    assert.match(await printed(value), /shown\. For more, use show\(value, \{ rows: 25 \}\)/);
    const whole = await printed(value, { rows: 25 });
    assert.deepEqual([whole.split("\n").length, whole.includes("shown")], [27, false]);
  }
});

Deno.test("show takes counts, text and records, and refuses other options", async () => {
  assert.equal(await printed(12345678901234567890n), "12,345,678,901,234,567,890");
  assert.equal(await printed("two\n  lines"), "two lines");
  assert.equal(await printed([{ a: 1 }, { b: 2n, a: 3 }]), "2 rows\na b\n1\n3 2");
  await assert.rejects(show(1, { row: 5 }), { name: "InputError", message: /"row"/ });
});

Deno.test("amounts keep their trailing zeros, to the places of the finest value", async () => {
  const values = ["99.00", "1.50", "7.25"];
  assert.match(await printed(findSums({ values, target: "100.50" })), / 99\.00, 1\.50 100\.50$/);
  const near = await printed(findSums({ values, target: 1 }, { closest: true }));
  assert.match(near, / 1\.50 1\.50 0\.50$/);
  assert.match(await printed(findSums({ values: [99, 1], target: 100 })), / 99, 1 100$/);
});
