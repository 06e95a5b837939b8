import assert from "node:assert/strict";
import type { ShardHeader } from "../../../io/shard/format.ts";
import { mergeShards } from "../../../io/shard/merge.ts";
import { writeShard } from "../../../io/shard/write_shard.ts";
import type { Entry, Result } from "../../../io/write/result.ts";
import { Folder } from "../../scripts/cli/run.ts";
import { Collected, resultOf, textOf } from "../write/sample.ts";

function entryOf(row: number): Entry {
  return {
    row,
    indices: [0, 2],
    values: ["-1.5", "4"],
    labels: ["é\n", "€"],
    sum: "2.5",
    line: row,
  };
}

/** Writes shard `index` of `count` as `name`, and gives its path. */
async function save(
  folder: Folder,
  name: string,
  [index, count]: number[],
  result: Result = resultOf([entryOf(index)]),
  changes: Partial<ShardHeader> = {},
): Promise<string> {
  const sink = new Collected();
  await writeShard(
    {
      release: "0.1.0",
      query: "a".repeat(64),
      shard: { index, count },
      holds: result.batches ? "matches" : "count",
      fields: resultOf([entryOf(0)]).fields,
      ...changes,
    },
    result,
    sink,
  );
  folder.write(name, sink.text);
  return `${folder.path}/${name}`;
}

function refused(paths: string[], message: RegExp): Promise<void> {
  return assert.rejects(mergeShards(paths), { name: "InputError", message });
}

Deno.test("a merge interleaves shards in order, however they are listed", async () => {
  using folder = new Folder();
  // Shards 2, 3, 5 and 6 are empty, and the others are several read chunks long.
  const owner = (row: number) => (row * row) % 8;
  const all = Array.from({ length: 6000 }, (_, row) => entryOf(row));
  const paths = await Promise.all([5, 2, 7, 0, 4, 1, 6, 3].map((index) => {
    const share = all.filter(({ row }) => owner(row!) === index);
    return save(folder, `${index}.shard`, [index, 8], resultOf(share));
  }));
  for (const format of ["csv", "jsonl", "table"] as const) {
    assert.equal(
      await textOf(await mergeShards(paths), format),
      await textOf(resultOf(all), format),
    );
  }
  assert.match(await textOf(await mergeShards(paths, 3), "table"), /first 3\..*\n6000 matches/);
});

Deno.test("shards of a count add up exactly", async () => {
  using folder = new Folder();
  const half = { ...resultOf([], { count: 2n ** 63n + 1n }), batches: undefined };
  const paths = [await save(folder, "a", [0, 2], half), await save(folder, "b", [1, 2], half)];
  assert.equal(await textOf(await mergeShards(paths), "csv"), "count\n18446744073709551618\n");
});

Deno.test("missing, repeated and foreign shards are refused by name", async () => {
  using folder = new Folder({ "notes.csv": "1,2\n" });
  const [a, b] = [await save(folder, "a", [0, 3]), await save(folder, "b", [2, 3])];
  await refused([a], /2 shards are missing: 1\/3, 2\/3/);
  await refused([a, b, await save(folder, "copy", [2, 3])], /2\/3 is repeated: .*\/b and .*\/copy/);
  await refused([a, `${folder.path}/notes.csv`], /notes.csv is not a shard file/);
  await refused([a, `${folder.path}/gone`], /gone: there is no such file/);
  await refused([await save(folder, "odd", [1, 4]), a, b], /^\S*odd is foreign.*one of 4/);
  const foreign = [
    [{ query: "b".repeat(64) }, /^\S*odd is foreign.*different query/],
    [{ release: "0.2.0" }, /^\S*odd is foreign.*release 0.2.0/],
    [{ holds: "count" }, /^\S*odd is foreign.*--count/],
  ] as const;
  for (const [changes, message] of foreign) {
    await refused([await save(folder, "odd", [1, 3], resultOf([]), changes), a, b], message);
  }
});

Deno.test("a shard that is cut or altered anywhere is refused", async () => {
  using folder = new Folder();
  const path = await save(folder, "only", [0, 1]);
  const whole = Deno.readFileSync(path);
  for (let at = 0; at < whole.length; at++) {
    Deno.writeFileSync(path, whole.subarray(0, at));
    await refused([path], /only is truncated/);
    Deno.writeFileSync(path, whole.with(at, whole[at] ^ 1));
    await refused([path], /only is (damaged|truncated|not a shard)/);
  }
});

Deno.test("a shard that is replaced during the merge fails it", async () => {
  using folder = new Folder();
  const result = await mergeShards([await save(folder, "only", [0, 1])]);
  await save(folder, "only", [0, 1], resultOf([entryOf(7)]));
  await assert.rejects(textOf(result, "json"), /only changed during the merge/);
});

Deno.test("a later format version is refused with the remedy", async () => {
  using folder = new Folder({ later: '{"format":"sumsift-shard","version":3,"new":true}\n' });
  await refused([`${folder.path}/later`], /version 3.*release that wrote it/);
});

// The sample files stand for those that users hold. Never regenerate them.
Deno.test("version 1 files still open", async () => {
  const paths = [0, 1].map((index) => `${import.meta.dirname}/version_1/${index}-of-2.shard`);
  assert.deepEqual((await textOf(await mergeShards(paths), "csv")).split("\n"), [
    "row,line,indices,values,sum",
    "0,1,0 1 2,1 2 3,6",
    "1,2,0,6,6",
    "2,3,0 1,2.5 3.5,6",
    "2,3,2 3, -1 7,6",
    "",
  ]);
});
