import assert from "node:assert/strict";
import { readTable } from "../../../io/mod.ts";
import { InputError } from "../../../kernels/support/errors.ts";
import { forPrograms, option, say } from "../../../kernels/support/message.ts";
import { placed } from "../../../kernels/support/text.ts";
import { findSums } from "../../../mod.ts";
import { describeFault } from "../../../scripts/cli/faults.ts";
import { Folder } from "./run.ts";

Deno.test("an error names options for the library, and flags for the command line", () => {
  const streaming = forPrograms(say` Or use ${option("streamSums")}.`);
  for (
    const [message, code, flags, options] of [
      [[option("maxSize")], "`maxSize`", "--max-size", ["maxSize"]],
      [[option("memoryLimit")], "`memoryLimit`", "--memory", ["memoryLimit"]],
      [[option("countSumsBy")], "`countSumsBy`", "--count-by", ["countSumsBy"]],
      [[option("rank", "size")], '`rank: "size"`', "--rank size", ["rank"]],
      [[option("layout", "rows")], '`layout: "rows"`', "--rows", ["layout"]],
      [[option("values")], "`values`", "`values`", ["values"]],
      [say`${option("by")}, ${option("by")}`, "`by`, `by`", "--by, --by", ["by"]],
      [say`Stop.${streaming}`, "Stop. Or use `streamSums`.", "Stop.", ["streamSums"]],
      ["`limit` --sheet", "`limit` --sheet", "`limit` --sheet", []],
    ]
  ) {
    const error = placed(new InputError(message), "line 2") as InputError;
    assert.equal(error.message, `line 2: ${code}`);
    assert.equal(describeFault(error).message, `line 2: ${flags}`);
    assert.deepEqual(error.options, options);
  }
});

Deno.test("the error of a constraint's weight keeps its place and its options", async () => {
  const constraints = [{ weights: [1, 0.1 + 0.2], target: 1 }];
  await assert.rejects(findSums({ values: [1, 2], constraints }), {
    name: "LimitError",
    message: /^constraints\[0\]: weights\[1\]: .*`decimals`/,
    options: ["decimals"],
  });
});

Deno.test("errors and notes suit their audience, and keep a file's name", async () => {
  using folder = new Folder({ "a --rows b.csv": "x,y\n1,2\n", "`limit`": "0.30000000000000004\n" });
  await assert.rejects(readTable(`${folder.path}/a --rows b.csv`), /a --rows b\.csv.*`column`/);
  const notes: string[] = [];
  await readTable(`${folder.path}/\`limit\``, { onNote: (note) => notes.push(note) });
  assert.match(notes.join(), /give `decimals`\./);
  const noted = await folder.run("search `limit` --target 1 --device cpu");
  assert.match(noted.stderr, /`limit`: .*give --decimals\./);
  const refused = await folder.run("search `limit` --target 1 --min-uses 3 --max-uses 2");
  assert.match(refused.stderr, /error: --min-uses 3 is above --max-uses 2/);
});

Deno.test("--explain names flags, and --memory without a unit gets a note", async () => {
  const values = Array.from({ length: 200 }, (_, i) => 7n ** BigInt(i + 30) % (2n ** 52n - 47n));
  using folder = new Folder({ "a.txt": values.join("\n") });
  const target = values.slice(100).reduce((a, b) => a + b);
  const line = `search a.txt --target ${target} --device cpu --explain --memory`;
  const { stdout, stderr } = await folder.run(`${line} 268435456`);
  assert.match(stdout, /with --max-size,.*with --limit,.*with --force\./);
  assert.doesNotMatch(stdout, /--count|--distinct|--decimals/);
  assert.match(stderr, /--memory 268435456 has no unit, so it means bytes\.\n/);
  assert.match((await folder.run(`${line} 256`)).stderr, /means bytes.*256MiB/);
  assert.doesNotMatch((await folder.run(`${line} 256MiB`)).stderr, /means bytes/);
});
