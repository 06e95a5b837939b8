// These run real Jupyter and the real Deno kernel. They share one file, so as to install them once.
import assert from "node:assert/strict";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { execute, faultOf, notebookNames, shownBy } from "../../scripts/notebooks/execute.ts";
import { ROOT } from "../../scripts/notebooks/jupyter.ts";
import { needs } from "../needs.ts";
import { FILES, RUNS } from "./changed_settings.ts";
import {
  codeCells,
  newProject,
  notebookNamed,
  notebookOf,
  stored,
  withSettings,
} from "./project.ts";

async function run(...cells) {
  return JSON.parse(await execute(JSON.stringify(notebookOf(...cells))));
}

function allShown({ cells }, type) {
  return cells.flatMap((cell) => shownBy(cell, type));
}

function assertSound(notebook) {
  assert.equal(faultOf(notebook), undefined);
  const [svgs, pngs] = ["image/svg+xml", "image/png"].map((type) => allShown(notebook, type));
  assert(svgs.length > 0 && pngs.length === svgs.length, "each chart has an SVG and a PNG");
  const text = [...allShown(notebook, "text/plain"), ...svgs].join().replace(/base64,[^"]*/g, "");
  assert.doesNotMatch(text, /NaN|undefined|Promise|\[object/);
}

Deno.test("each notebook is stored with its outputs, and imports only the package", () => {
  assert.deepEqual([...new Set(RUNS.map(([name]) => name))], [...notebookNames(), "start"]);
  for (const notebook of notebookNames().map(stored)) {
    assertSound(notebook);
    const code = notebook.cells.flatMap(({ cell_type, source }) =>
      cell_type === "code" ? source : []
    );
    assert.doesNotMatch(code.join(""), /from "(?!@sumsift\/core)|import\(/);
  }
});

Deno.test("each cell after the imports is the next step, and no code is WGSL", async () => {
  using project = await newProject();
  for (const name of [...notebookNames(), "start"]) {
    const [imports, ...rest] = codeCells(notebookNamed(name, project))
      .map(({ source }) => [source].flat().join(""));
    assert.match(imports, /^(import .*\n)+\nsteps\.reset\(\);.*\n$/, name);
    for (const [k, source] of rest.entries()) {
      assert(source.startsWith(`steps.begin(${k + 1});\n`), `${name}, step ${k + 1}`);
      assert(source.endsWith("\nawait steps.end();\n"), `${name}, step ${k + 1}`);
      assert.doesNotMatch(source, /\b(body|match): ["`]|compact\((\w+, )?["`]/);
    }
  }
});

Deno.test("outside the checkout, with changed settings", async (t) => {
  using project = await newProject();
  for (const [name, text] of Object.entries(FILES)) {
    await Deno.writeTextFile(join(project.path, name), text);
  }
  for (const [name, settings, patterns] of RUNS) {
    await t.step(`${name} comes to the right conclusion`, async () => {
      const changed = withSettings(notebookNamed(name, project), settings);
      const notebook = JSON.parse(await execute(JSON.stringify(changed), project.path));
      assertSound(notebook);
      const text = allShown(notebook, "text/plain").join("\n");
      for (const pattern of patterns) assert.match(text, pattern);
    });
  }
});

Deno.test(
  needs("POSIX signals", "an interrupt cancels any search, and the kernel lives on with its state"),
  async () => {
    const { cells } = await run(
      [`import { countSums } from "@sumsift/core";
      async function* endless() { for (;;) yield [[1, 2, 3]]; }
      const answer = { target: 3, values: [1, 2, 3] };`],
      [`await countSums({ rows: endless(), target: 3 });`, "interrupt", "raises-exception"],
      [
        `import { showProgress } from "@sumsift/core/notebook";
        using progress = showProgress("<b>");
        await countSums({ rows: endless(), target: 3 }, { ...progress });`,
        "interrupt",
        "raises-exception",
      ],
      [`await countSums({ values: [1] }, { ...showProgress() });`, "raises-exception"],
      [`await countSums(answer, { ...showProgress() });`],
      [`async function* slow() { yield [[3]]; await new Promise((go) => setTimeout(go, 400)); }
      await countSums({ rows: slow(), target: 3 });`],
      ["undefined;"],
    );
    const html = cells.map((cell) => shownBy(cell, "text/html").join());
    assert.match(faultOf({ cells }), /^code cell 2 raised .*The search was interrupted/);
    assert.match(html[1], /<progress.*Searching: .* found, interrupted/);
    assert.match(html[2], /&#60;b&#62;: .* found, interrupted/);
    assert.match(html[3], /Searching: 0%, failed/);
    assert.match(html[4], /<progress value="1">.*100%, 2 found</);
    const texts = cells.slice(4).map((cell) => shownBy(cell, "text/plain"));
    assert.deepEqual(texts, [["Searching: 100%, 2 found", "Counted: 2"], ["Counted: 1"], []]);
  },
);

Deno.test("no job waits on a worker that the kernel still holds, and such a worker serves later", async () => {
  const [watcher, workloads] = ["../package/watch_workers.ts", "../../scripts/bench/workloads.ts"]
    .map((path) => import.meta.resolve(path));
  const { cells } = await run(
    [`import assert from "node:assert/strict";
      import { countSums } from "@sumsift/core";
      import { watchWorkers } from "${watcher}";
      import { rowSearch } from "${workloads}";
      const jobs = { early: 0, timely: 0 };
      watchWorkers((worker) => {
        const { emit, postMessage } = worker;
        let state = "early";
        worker.emit = (name, ...rest) => {
          if (name === "message") state = "timely";
          return emit.call(worker, name, ...rest);
        };
        worker.postMessage = (job) => (jobs[state] += job instanceof Map, postMessage.call(worker, job));
      });
      for (let k = 0; k < 100 && jobs.timely === 0; k++) {
        assert.equal(await countSums(rowSearch("sparse"), { device: "cpu" }), 2591n);
      }
      ({ early: jobs.early, served: jobs.timely > 0 });`],
  );
  assert.match(
    stripVTControlCharacters(shownBy(cells[0], "text/plain").join()),
    /early: 0, served: true/,
  );
});

Deno.test("the kernel shows the library's values as tables, and an empty cell is a fault", async () => {
  const { cells } = await run(
    [`import { findSums, openGpu, Ragged } from "@sumsift/core";
      const gpu = await openGpu();
      gpu.memory;`],
    [`await findSums({ values: [1, 2], target: 3 });`],
    [`gpu.upload(new Uint32Array([5]));`],
    [`Ragged.from([[1], []], "u32");`],
    [`Ragged.from([[1], []], "u32").upload(gpu);`],
    ["const quiet = 1;"],
    [`({ [Symbol.for("Jupyter.display")]() { throw new Error("no picture"); } });`],
  );
  for (const cell of cells.slice(0, 5)) {
    assert.match(shownBy(cell, "text/html")[0], /<table>.*<td>/);
  }
  assert.equal(faultOf({ cells }), "code cell 6 showed nothing");
  assert.match(faultOf({ cells: cells.slice(6) }), /no picture/);
});

Deno.test("a function's refusal and its fault quote the statement in a cell", async () => {
  const { cells } = await run(
    [`import { defineSearch } from "@sumsift/core"; const LIMIT = 3;`],
    [
      `await defineSearch({ match: ({ i }) => i > LIMIT }).count("cpu", { rows: 9 });`,
      "raises-exception",
    ],
    [
      `const peek = defineSearch({ row: ["i32", 2], match: ({ row, j }) => { return row[j] > 0; } });
      await peek.find("cpu", { rows: new Int32Array(2), variants: 3 });`,
      "raises-exception",
    ],
  );
  const [refusal, fault] = cells.slice(1).map(({ outputs }) => outputs.at(-1).traceback.join("\n"));
  assert.match(refusal, /^KernelError: The match .* cannot be compiled:\n.*i > LIMIT.*\n.*helpers/);
  assert.match(fault, /^KernelError: The match .* failed .*:\n {2}return row\[j\] > 0;\n/);
});

Deno.test("the task names an unknown notebook, and the command that a Python lacks", async () => {
  const task = async (args: string[], env: Record<string, string>): Promise<string> => {
    const main = join(ROOT, "scripts", "notebooks", "main.ts");
    const options = { args: ["run", "-A", main, ...args], env };
    const { code, stderr } = await new Deno.Command(Deno.execPath(), options).output();
    assert.equal(code, 1);
    return new TextDecoder().decode(stderr);
  };
  assert.match(await task(["sav"], {}), /no notebook "sav".*\nUsage/);
  const python = join(ROOT, ".cache", "no_such_python");
  assert.match(await task([], { SUMSIFT_PYTHON: python }), /Run: .* -m pip install nbclient/);
});
