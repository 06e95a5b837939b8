import assert from "node:assert/strict";
import * as fc from "fast-check";
import { mergeShards, saveShard } from "../../../io/mod.ts";
import { defineSearch } from "../../../mod.ts";
import { Folder } from "../../scripts/cli/run.ts";
import { holds, words } from "../../support.ts";

const common = {
  row: "u32",
  params: { every: "u32" },
  record: { wide: ["u64", 2] },
  body: ({ row }) => ({ wide: [BigInt(row) << 9n, 1n] }),
};
const numbered = { ...common, match: ({ row, j, every }) => (row + j) % every === 0 };
const chosen = {
  ...common,
  choose: 2,
  match: ({ row, picks: [a, b], every }) => (row + a * b) % every === 0,
};
const SEARCHES = [
  numbered,
  chosen,
  { ...numbered, rank: { maximize: ({ row, j }) => (row ^ j) % 7 } },
  { ...chosen, rank: { minimize: ({ row, picks }) => (row % 5 - picks[1]) / 2 } },
].map((declaration) => defineSearch(declaration));

Deno.test("the shards of a rule merge to the unsharded answer", async () => {
  using folder = new Folder({});
  const optional = (...values) => fc.constantFrom(undefined, ...values);
  const cases = fc.tuple(
    fc.nat(3),
    fc.constantFrom(0, 2, 30),
    fc.constantFrom(1, 2, 5),
    optional(1, 20),
    optional(1, 3),
    fc.boolean(),
  );
  await holds(cases, 80, async ([kind, length, count, limit, limitEach, streamed]) => {
    const rows = words(kind, length),
      search = SEARCHES[kind],
      options = kind > 1 ? { limit, limitEach } : {};
    const job = {
      rows: streamed ? [rows] : rows,
      ...kind % 2 ? { items: rows.map((row) => row % 9) } : { variants: 12 },
    };
    const paths = Array.from({ length: count }, (_, index) => `${folder.path}/${index}.shard`);
    for (const [index, path] of paths.entries()) {
      await saveShard(path, search, "cpu", job, { every: 3 }, {
        ...options,
        shard: { index, count },
      });
    }
    const [merged, whole] = [
      await mergeShards(paths.reverse(), search),
      await search.find("cpu", job, { every: 3 }, options),
    ];
    for (const key of ["columns", "count", "complete", "proven"]) {
      assert.deepEqual(merged[key], whole[key]);
    }
  });
});

Deno.test("a finished shard is kept, and a set that is not whole and of one search is refused", async () => {
  using folder = new Folder({});
  const at = (name) => `${folder.path}/${name}`, job = { rows: words(1, 9), variants: 5 };
  const save = (
    name,
    index,
    { search = SEARCHES[2], rows = job.rows, every = 2, limit = 4 } = {},
  ) =>
    saveShard(at(name), search, "cpu", { ...job, rows }, { every }, {
      shard: { index, count: 2 },
      limit,
    });
  assert.deepEqual([await save("a", 0), await save("a", 0)], [{ count: 4n, skipped: false }, {
    count: 4n,
    skipped: true,
  }]);
  const other = defineSearch({ ...numbered, rank: { maximize: ({ row, j }) => (row ^ j) % 8 } });
  for (const change of [{ search: other }, { rows: words(2, 9) }, { every: 3 }, { limit: 5 }]) {
    assert.equal((await save("b", 1, change)).skipped, false);
    await assert.rejects(mergeShards([at("a"), at("b")]), /b is foreign to/);
  }
  await save("b", 1);
  await assert.rejects(mergeShards([at("a")]), /missing: 1\/2/);
  await assert.rejects(mergeShards([at("a"), at("b"), at("a")]), /repeated/);
  assert.match((await folder.run("merge a b")).stderr, /shards of a rule/);
  folder.write("b", folder.read("b").replace('\n["', '\n["AAAA'));
  await assert.rejects(mergeShards([at("a"), at("b")]), /checksum is wrong/);
  const faulty = defineSearch({
    row: "u32",
    params: { every: "u32" },
    rank: { minimize: ({ row, j }) => row % j },
  });
  await assert.rejects(save("c", 0, { search: faulty }), /by zero/);
  assert.deepEqual(folder.names(), ["a", "b"]);
});
