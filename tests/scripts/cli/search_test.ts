import assert from "node:assert/strict";
import { Folder, outcomeOf } from "./run.ts";

const INVOICES = "id,amount\nA1,324.71\nA2,181.51\n\n=1+1,-0.10\n";
const ROWS = "1,2,3\n6\n2,4,1,5\n";

function parseLines(text: string): unknown[] {
  return text.trim().split("\n").map((line) => JSON.parse(line));
}

Deno.test("a list is answered with its labels and source lines", async () => {
  using folder = new Folder({ "a.csv": INVOICES });
  const search = "search a.csv --column amount --label id --target 324.61";
  assert.match(await folder.output(search), /0 +2 +324.71 +A1\n +2 +5 +-0.10 +=1\+1\n[^]*unique/);
  assert.equal(await folder.output(`${search} --output out.csv`), "");
  assert.equal(
    folder.read("out.csv"),
    `indices,lines,labels,values,sum\n0 2,2 5,"A1; '=1+1",324.71 -0.1,324.61\n`,
  );
});

Deno.test("rows and combinations give the JSON of the contract", async () => {
  using folder = new Folder({ "rows.csv": ROWS, "tries.txt": "0\n2 3\n0,1,2\n" });
  const { stats, ...answer } = JSON.parse(
    await folder.output(
      "search rows.csv --rows --combinations tries.txt --target 6 --device cpu --format json",
    ),
  );
  assert.deepEqual(Object.keys(stats), ["peakBytes", "ms"]);
  assert.deepEqual(answer, {
    count: "3",
    complete: true,
    device: "cpu",
    matches: [
      { row: 0, combination: 2, indices: [0, 1, 2], values: ["1", "2", "3"], sum: "6" },
      { row: 1, combination: 0, indices: [0], values: ["6"], sum: "6" },
      { row: 2, combination: 1, indices: [2, 3], values: ["1", "5"], sum: "6" },
    ],
  });
});

Deno.test("standard input and a negative target work", async () => {
  using folder = new Folder();
  const child = folder.start("search - --target -5 --format jsonl", { stdin: "piped" });
  await new Blob(["-7\n2\n4\n"]).stream().pipeTo(child.stdin);
  assert.deepEqual(parseLines((await outcomeOf(child)).stdout), [
    { indices: [0, 1], values: ["-7", "2"], sum: "-5" },
  ]);
});

Deno.test("FILE and flags override the keys of a query", async () => {
  const query = { values: [1, 2, 3, 4], targets: [3, 4], maxSize: 1 };
  using folder = new Folder({ "q.json": JSON.stringify(query), "rows.csv": ROWS });
  const count = (rest: string) =>
    folder.output(`search --query q.json --count --format csv ${rest}`);
  assert.equal(await count(""), "count\n2\n");
  assert.equal(await count("--min 5 --size 2"), "count\n4\n");
  assert.equal(await count("rows.csv --rows --target 1"), "count\n2\n");
});

Deno.test("LIBSVM matches are labelled with their feature numbers", async () => {
  using folder = new Folder({ "a.libsvm": "+1 1:0.5 4:1.25 9:2\n" });
  assert.deepEqual(
    parseLines(await folder.output("search a.libsvm --rows --target 2.5 --format jsonl")),
    [{ row: 0, indices: [0, 2], values: ["0.5", "2"], labels: ["1", "9"], sum: "2.5" }],
  );
});

Deno.test("a limited result says that it is incomplete", async () => {
  using folder = new Folder({ "rows.csv": ROWS });
  const limited = "search rows.csv --rows --target 6 --limit 2 --format";
  const { code, stdout, stderr } = await folder.run(`${limited} jsonl`);
  assert.deepEqual([code, parseLines(stdout).length], [0, 2]);
  assert.match(stderr, /incomplete: --limit/);
  assert.equal(JSON.parse(await folder.output(`${limited} json`)).complete, false);
});

Deno.test("--closest gives the difference, and --explain does not search", async () => {
  using folder = new Folder({ "a.txt": "10\n25\n" });
  assert.equal(
    await folder.output("search a.txt --target 33 --closest --format csv"),
    "indices,lines,values,sum,difference\n0 1,1 2,10 25,35,2\n",
  );
  const plan = JSON.parse(await folder.output("search a.txt --target 35 --explain --format json"));
  assert.match(plan.algorithm, /^(listed|join|tally)$/);
  assert.equal("matches" in plan, false);
});

Deno.test("bad input exits with 2, prints no result and spares the old output", async () => {
  using folder = new Folder({ "a.csv": "amount\n10\npending\n5\n", "out.json": "old" });
  const bad = await folder.run("search a.csv --target 15 --output out.json");
  assert.deepEqual([bad.code, bad.stdout], [2, ""]);
  assert.match(bad.stderr, /pending/);
  const onItself = await folder.run("search a.csv --target 15 --output ./a.csv");
  assert.equal(onItself.code, 2);
  assert.match(onItself.stderr, /would replace the input/);
  assert.deepEqual([folder.names(), folder.read("out.json")], [["a.csv", "out.json"], "old"]);
});
