import assert from "node:assert/strict";
import { VERSION } from "../../../kernels/support/version.ts";
import { needs } from "../../needs.ts";
import { Folder, outcomeOf, ROOT, rowsText } from "./run.ts";

const FILES = {
  "rows.csv": rowsText(40, 8),
  "list.csv": "id,amount\n" +
    Array.from({ length: 18 }, (_, i) => `n${i},${i * i % 31}.5\n`).join(""),
};

const SEARCHES = {
  "rows": "rows.csv --rows --target 20",
  "one list": "list.csv --column amount --label id --target 90",
  "a count": "list.csv --column amount --target 90 --count",
};

for (const [name, search] of Object.entries(SEARCHES)) {
  Deno.test(`merged shards of ${name} equal the unsharded search`, async () => {
    using folder = new Folder(FILES);
    const [whole] = await Promise.all([
      folder.output(`search ${search} --format csv`),
      folder.output(`search ${search} --shard 0/2 --output 0.shard`),
      folder.output(`search ${search} --shard 1/2 --output 1.shard --memory 1MiB`),
    ]);
    assert.match(whole, /^count\n[1-9]\d\d+\n$|(\n.+){100}/);
    assert.equal(await folder.output("merge 1.shard 0.shard --format csv"), whole);
  });
}

Deno.test("shards of 0.1.0 and of this release are refused together, with both releases named", async () => {
  // The search that the sample files came from, so that only the release differs.
  using folder = new Folder({ "rows.csv": "1,2,3\n6\n2.5,3.5,-1,7\n" });
  for (const index of [0, 1]) {
    Deno.copyFileSync(
      `${ROOT}tests/io/shard/version_1/${index}-of-2.shard`,
      `${folder.path}/old${index}`,
    );
  }
  await folder.output("search rows.csv --rows --target 6 --shard 1/2 --output new1");
  const faults = {
    "old0 new1": `new1 is foreign to old0: it was written by release ${VERSION}, not 0.1.0.`,
    "new1 old0": `old0 is foreign to new1: it was written by release 0.1.0, not ${VERSION}.`,
    "new1 old0 old1": `new1 is foreign to old0: it was written by release ${VERSION}, not 0.1.0.`,
  };
  for (const [files, fault] of Object.entries(faults)) {
    const { code, stdout, stderr } = await folder.run(`merge ${files}`);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.ok(stderr.includes(fault), stderr);
  }
});

Deno.test(
  needs("a POSIX shell", "the array script skips a finished shard, but not a stale one"),
  async () => {
    using folder = new Folder(FILES);
    const env = { SLURM_ARRAY_TASK_ID: "1", SUMSIFT: folder.launcher() };
    async function task(): Promise<string> {
      const args = [
        `${ROOT}scripts/slurm/search_array.sh`,
        "2",
        "a b",
        ...SEARCHES.rows.split(" "),
      ];
      const { code, stderr } = await outcomeOf(folder.spawn("bash", args, { env }));
      assert.equal(code, 0, stderr);
      return stderr;
    }
    assert.match(await task(), /Shard 1\/2: \d+ matches/);
    folder.write("rows.csv", FILES["rows.csv"].replaceAll("\n", ".0\r\n"));
    folder.write("a b/.1-of-2.shard.killed.partial", "");
    assert.match(await task(), /already finished/);
    folder.write("rows.csv", rowsText(41, 8));
    assert.match(await task(), /will be replaced: .*different data[^]*Shard 1\/2: \d+ matches/);
    assert.deepEqual(folder.names("a b"), ["1-of-2.shard"]);
  },
);

Deno.test("a merged table has the differences and the verdicts of the whole search", async () => {
  const items = Array.from({ length: 24 }, (_, k) => `item ${k},${100 + 37 * k * k % 211}`);
  const targets = Array.from({ length: 200 }, (_, k) => `payment number ${k},${250 + 3 * k}`);
  using folder = new Folder({
    "items.csv": `name,amount\n${items.join("\n")}\n`,
    "targets.csv": `name,amount\n${targets.join("\n")}\n`,
  });
  for (const more of ["--max-size 2 --tolerance 1", "--count"]) {
    const search = `search items.csv --targets targets.csv ${more}`;
    await Promise.all([0, 1].map((k) => folder.output(`${search} --shard ${k}/2 -o ${k}.shard`)));
    for (const format of ["table", "jsonl"].slice(0, more === "--count" ? 1 : 2)) {
      const [whole, merged] = await Promise.all(
        [search, "merge 0.shard 1.shard"].map((line) =>
          folder.output(`${line} --format ${format}`)
        ),
      );
      assert.equal(merged, whole);
      if (format === "table") {
        assert.match(merged, more === "--count" ? /^Targets/ : /ppm[^]*Targets[^]*Items in/);
      }
    }
  }
});

Deno.test("a table keeps the trailing zeros of amounts, in a search and in a merge", async () => {
  using folder = new Folder({ "due.csv": "name,amount\nA,99.00\nB,7.25\nC,-20.50\n" });
  for (const rank of ["", "--rank size"]) {
    const search = `search due.csv --label name --target 78 --tolerance 1 ${rank}`;
    await Promise.all([0, 1].map((k) => folder.output(`${search} --shard ${k}/2 -o ${k}.shard`)));
    for (const line of [search, "merge 0.shard 1.shard"]) {
      const table = await folder.output(`${line} --format table`);
      assert.match(table, /difference 0\.50\b[^]* 99\.00 +A\n.* -20\.50 +C\n +sum +78\.50\n/);
    }
  }
});

Deno.test("shards that asked for different algorithms are refused together", async () => {
  using folder = new Folder(FILES);
  const search = `search ${SEARCHES["a count"]}`;
  await folder.output(`${search} --shard 0/2 -o 0.shard`);
  await folder.output(`${search} --shard 1/2 -o 1.shard --algorithm join`);
  const { code, stdout, stderr } = await folder.run("merge 0.shard 1.shard");
  assert.deepEqual([code, stdout], [2, ""]);
  assert.match(stderr, /not run with the same --algorithm/);
});

Deno.test("merged shards of a ranking, and of counts by a key, equal the unsharded search", async () => {
  const items = Array.from({ length: 14 }, (_, k) => `n${k},${10 + 7 * k * k % 23},${2 ** k}`);
  using folder = new Folder({
    "items.csv": `name,amount,worth\n${items.join("\n")}\n`,
    "targets.csv": "name,amount\nfirst,60\nnever,1\nsecond,75\n",
  });
  const asked = [
    "--target 60 --maximize worth --limit 5 --format csv",
    "--target 60 --count-by item --format csv",
    "--targets targets.csv --minimize worth --limit-each 2 --format csv",
  ];
  for (const more of asked) {
    const search = `search items.csv --column amount ${more.replace(" --format csv", "")}`;
    const [whole] = await Promise.all([
      folder.output(`${search} --format csv`),
      ...[0, 1].map((k) => folder.output(`${search} --shard ${k}/2 -o ${k}.shard`)),
    ]);
    assert.equal(await folder.output("merge 0.shard 1.shard --format csv"), whole);
  }
  const table = await folder.output("merge 0.shard 1.shard --format table");
  assert.match(table, /Targets[^]*one of at least 2[^]*none[^]*never[^]*Items in/);
});
