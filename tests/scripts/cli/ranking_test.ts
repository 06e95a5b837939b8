import assert from "node:assert/strict";
import { draw } from "../../../scripts/bench/workloads.ts";
import { parseInvocation } from "../../../scripts/cli/invocation.ts";
import { checkSearchFlags } from "../../../scripts/cli/search_rules.ts";
import { Folder } from "./run.ts";

const FILES = {
  "a.txt": "1\n2\n3\n6\n",
  "rows.csv": "x,y,z\n1,2,3\n3,3,3\n9,9,9\n",
  "bag.csv": "name,kg,worth\ntent,4,5.5\nstove,3,4\nlamp,2,3\n",
  "atoms.csv": "element,mass\nC,12\nH,1.008\n",
};

Deno.test("--rank size gives the fewest items first, with a score in every format", async () => {
  using folder = new Folder(FILES);
  const search = "search a.txt --target 6 --rank size";
  assert.equal(
    await folder.output(`${search} --format csv`),
    "indices,lines,values,sum,score\n3,4,6,6,1\n0 1 2,1 2 3,1 2 3,6,3\n",
  );
  const { matches, proven } = JSON.parse(await folder.output(`${search} --limit 1 --format json`));
  assert.deepEqual([matches, proven], [
    [{ indices: [3], values: ["6"], sum: "6", score: "1" }],
    true,
  ]);
  assert.match(await folder.output(`${search} --limit 1`), /^Match 1 \(score 1\)\n[^]*proven best/);
});

Deno.test("--maximize and --minimize read a column, and need no target", async () => {
  using folder = new Folder(FILES);
  const best = async (rest: string): Promise<unknown> => {
    const line = `search bag.csv --label name --limit 1 --format jsonl ${rest}`;
    const { labels, score } = JSON.parse(await folder.output(line));
    return [labels, score];
  };
  assert.deepEqual(await best("--max 6 --maximize worth"), [["tent", "lamp"], "8.5"]);
  assert.deepEqual(await best("--size 2 --minimize worth"), [["stove", "lamp"], "7"]);
});

Deno.test("a query file may rank, and a flag replaces its rank", async () => {
  const query = { values: [1, 2, 3], target: 3, rank: { maximize: [5, 5, 1] } };
  using folder = new Folder({ "q.json": JSON.stringify(query) });
  const search = "search --query q.json --limit 1 --format csv";
  assert.equal(await folder.output(search), "indices,values,sum,score\n0 1,1 2,3,10\n");
  assert.equal(await folder.output(`${search} --rank size`), "indices,values,sum,score\n2,3,3,1\n");
});

Deno.test("a table always has the difference within a tolerance, and CSV only if ranked", async () => {
  using folder = new Folder(FILES);
  const search = "search a.txt --target 12.5 --tolerance 0.5";
  assert.match(await folder.output(search), /^Match 1 \(difference -0.5, -40000 ppm\)[^]*unique/);
  assert.match(await folder.output(`${search} --format csv`), /^indices,lines,values,sum\n/);
  assert.doesNotMatch(await folder.output(`${search} --format json`), /difference|ppm|proven/);
  assert.equal(
    await folder.output(`${search} --rank error --format csv`),
    "indices,lines,values,sum,difference,ppm,score\n0 1 2 3,1 2 3 4,1 2 3 6,12,-0.5,-40000,0.5\n",
  );
});

Deno.test("a ranking that runs out of time is not proven", async () => {
  const amounts = Array.from(
    { length: 72 },
    (_, k) => BigInt(draw(1, k)) << 24n | BigInt(draw(2, k) >>> 8),
  );
  const half = amounts.reduce((sum, amount) => sum + amount) / 2n;
  using folder = new Folder({ "a.txt": amounts.join("\n") });
  const { stdout, stderr } = await folder.run(
    `search a.txt --target ${half} --rank size --limit 1 --device cpu --force --time-limit 50ms --format json`,
  );
  assert.equal(JSON.parse(stdout).proven, false);
  assert.match(stderr, /not proven best/);
});

Deno.test("--limit-each keeps the first of each row, and says so", async () => {
  using folder = new Folder(FILES);
  const { stdout, stderr } = await folder.run(
    "search rows.csv --rows --target 3 --limit-each 1 --format jsonl",
  );
  assert.deepEqual(stdout.trim().split("\n").map((line) => JSON.parse(line).row), [0, 1]);
  assert.match(stderr, /incomplete: --limit-each /);
});

Deno.test("--sample gives different matches, which --seed decides", async () => {
  using folder = new Folder({ "a.txt": Array.from({ length: 20 }, (_, k) => k + 1).join("\n") });
  const sample = (seed: number): Promise<string> =>
    folder.output(`search a.txt --target 100 --sample 5 --seed ${seed} --format jsonl`);
  const first = await sample(1);
  assert.equal(new Set(first.trim().split("\n")).size, 5);
  assert.equal(await sample(1), first);
  assert.notEqual(await sample(2), first);
});

Deno.test("--count-by gives counts with lines and labels", async () => {
  using folder = new Folder(FILES);
  const rows = "search rows.csv --rows --target 3 --count-by";
  const { count, counts, matches } = JSON.parse(await folder.output(`${rows} row --format json`));
  assert.deepEqual([count, counts, matches], ["5", ["2", "3", "0"], undefined]);
  assert.equal(
    await folder.output(`${rows} row --format csv`),
    "row,line,count\n0,2,2\n1,3,3\n2,4,0\n",
  );
  assert.equal(
    await folder.output(`${rows} item --format csv`),
    "index,count,label\n0,2,x\n1,2,y\n2,2,z\n",
  );
  const items = "search bag.csv --column kg --label name --min 6 --count-by item";
  assert.match(
    await folder.output(items),
    /index +line +matches +label\n +0 +2 +3 +tent\n +1 +3 +2 +stove\n/,
  );
  assert.match(
    await folder.output(`${items} --format jsonl`),
    /^{"index":0,"line":2,"label":"tent","count":"3"}\n/,
  );
});

Deno.test("--compact counts each label, in a search and in a merge", async () => {
  using folder = new Folder(FILES);
  const search = "search atoms.csv --label element --max-uses 9 --target 16.032";
  const line = '{"items":"C1 H4","sum":"16.032"}\n';
  assert.equal(await folder.output(`${search} --compact --format jsonl`), line);
  assert.equal(
    await folder.output(`${search} --compact --format csv`),
    "items,sum\nC1 H4,16.032\n",
  );
  assert.match(await folder.output(`${search} --compact`), /^Match 1: C1 H4 = 16.032\n\n1 match/);
  await folder.output(`${search} --shard 0/1 -o 0.shard`);
  assert.equal(await folder.output("merge 0.shard --compact --format jsonl"), line);
});

Deno.test("flags that clash, or have nothing to apply to, are refused", () => {
  const refusals = {
    "--rank size --maximize a": /--rank cannot go with --maximize/,
    "--maximize a --minimize b": /--maximize cannot go with --minimize/,
    "--maximize a --rows": /--maximize names a column/,
    "--sample 2 --limit-each 1": /--sample cannot go with --limit-each/,
    "--sample 2 --count": /--sample cannot go with --count/,
    "--count-by row --closest": /--count-by cannot go with --closest/,
    "--sample 2 --shard 0/2": /--shard cannot go with --sample/,
    "--compact --count": /--compact cannot go with --count/,
    "--seed 1": /--seed applies only with --sample/,
    "--by customer": /--by applies only with --targets/,
  };
  for (const [rest, message] of Object.entries(refusals)) {
    const { files, flags } = parseInvocation(`search a.csv --target 1 ${rest}`.split(" "));
    assert.throws(() => checkSearchFlags(files, flags), { message });
  }
});
