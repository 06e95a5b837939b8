import assert from "node:assert/strict";
import { join } from "node:path";
import { init } from "../../../scripts/cli/init.ts";
import { deno, tempFolder } from "../../package/process.ts";
import { ROOT } from "./run.ts";

Deno.test("init makes its folder, and replaces nothing", async () => {
  using folder = tempFolder();
  const project = join(folder.path, "new", "project");
  const names = () => [...Deno.readDirSync(project)].map(({ name }) => name).sort();
  assert.match(await init([project]), /jupyter lab start\.ipynb/);
  assert.deepEqual(names(), ["deno.json", "start.ipynb"]);

  await Deno.remove(join(project, "start.ipynb"));
  await Deno.writeTextFile(join(project, "deno.json"), "mine");
  await assert.rejects(init([project]), {
    name: "InputError",
    message: /deno.json exists.*"links"/,
  });
  assert.deepEqual([names(), await Deno.readTextFile(join(project, "deno.json"))], [
    ["deno.json"],
    "mine",
  ]);

  const file = join(project, "deno.json");
  for (const operands of [[], [""], ["a", "b"], [file], [join(file, "below")]]) {
    await assert.rejects(init(operands), { name: "InputError", message: /folder/ });
  }
});

Deno.test("through the task, a relative path starts from where the command was typed", async () => {
  using folder = tempFolder();
  const task = ["task", "--config", join(ROOT, "deno.json"), "sumsift"];
  await deno([...task, "init", "my project"], { cwd: folder.path });
  assert(Deno.statSync(join(folder.path, "my project", "start.ipynb")).isFile);
});
