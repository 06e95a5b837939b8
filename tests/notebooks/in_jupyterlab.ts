// Opens the notebooks in real JupyterLab in Chromium, as a stranger would: untrusted, and outside
// the checkout. `deno task test:lab` runs it.
import assert from "node:assert/strict";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { notebookNames, shownBy } from "../../scripts/notebooks/execute.ts";
import { kernelEnvironment, pythonWith } from "../../scripts/notebooks/jupyter.ts";
import { outputOf } from "../../scripts/command.ts";
import { ensureChromium, QUIET_FLAGS } from "../portability/browser/chromium.ts";
import { newProject, notebookOf, stored, withSettings } from "./project.ts";

const PLAYWRIGHT = "npm:playwright-core@1.66.1";
/** Outputs that come this quickly slip under the next cell, unless `show` waits for them. */
const QUICK_CELLS = 20;

/** Serves a folder on 127.0.0.1. Its settings and its record of trust start empty. */
async function serveLab(folder) {
  const settings = join(folder, ".settings");
  // Cells that are out of sight would not be drawn at all.
  const tracker = join(settings, "@jupyterlab", "notebook-extension");
  await Deno.mkdir(tracker, { recursive: true });
  await Deno.writeTextFile(
    join(tracker, "tracker.jupyterlab-settings"),
    '{"windowingMode":"none"}',
  );
  const homes = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTERLAB_SETTINGS_DIR"];
  const options = [
    ...["--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser"],
    ...["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"],
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
  ];
  const lab = new Deno.Command(await pythonWith("jupyterlab"), {
    args: ["-m", "jupyterlab", ...options],
    cwd: folder,
    env: { ...await kernelEnvironment(), ...Object.fromEntries(homes.map((h) => [h, settings])) },
    stdout: "null",
    stderr: "piped",
  }).spawn();
  const { promise, resolve, reject } = Promise.withResolvers();
  const log = [];
  createInterface({ input: Readable.fromWeb(lab.stderr) }).on("line", (line) => {
    log.push(line);
    const [url] = /http:\/\/127\.0\.0\.1:\d+\/lab\?token=\w+/.exec(line) ?? [];
    if (url) resolve(url);
  });
  lab.status.then(() => reject(new Error(`JupyterLab ended:\n${log.join("\n")}`)));
  return { url: await promise, [Symbol.asyncDispose]: () => (lab.kill(), lab.status) };
}

async function openBrowser() {
  const [{ chromium }, command] = await Promise.all([import(PLAYWRIGHT), ensureChromium()]);
  const executablePath = (await outputOf(["which", command])).trim();
  return await chromium.launch({ executablePath, args: QUIET_FLAGS });
}

/** Opens a notebook in place of the last, and gives the element of its code cells. */
async function open(page, path, preferences = {}) {
  await page.evaluate(async ([path, kernelPreference]) => {
    for (const widget of [...jupyterapp.shell.widgets("main")]) widget.dispose();
    const panel = await jupyterapp.commands.execute("docmanager:open", { path, kernelPreference });
    await panel.context.ready;
    await panel.sessionContext.ready;
  }, [path, preferences]);
  return page.locator(".jp-NotebookPanel .jp-CodeCell");
}

/** Waits for a command, such as Run All, to have run its cells. Gives what each code cell shows. */
function outputsAfter(page, command) {
  return page.evaluate(async (command) => {
    const { content, sessionContext } = jupyterapp.shell.currentWidget;
    await jupyterapp.commands.execute(command).catch(() => {});
    // The command ends at the first failure. This is answered after the cells that are still queued.
    await sessionContext.session.kernel.requestExecute({ code: "", silent: true }).done;
    return content.widgets.filter(({ model }) => model.type === "code").map(({ model }) =>
      model.outputs.toJSON().map(({ data, traceback, text }) =>
        data?.["text/plain"] ?? traceback?.join("\n") ?? text
      ).join("\n").trim()
    );
  }, command);
}

function runAll(page) {
  return outputsAfter(page, "notebook:run-all-cells");
}

/** Edits the code cell at a position, and selects it. */
function edit(page, position, from, to) {
  return page.evaluate(([position, from, to]) => {
    const { content } = jupyterapp.shell.currentWidget;
    const cell = content.widgets.filter(({ model }) => model.type === "code")[position];
    const { sharedModel } = cell.model;
    if (!sharedModel.getSource().includes(from)) throw new Error(`The cell has no ${from}`);
    sharedModel.setSource(sharedModel.getSource().replace(from, to));
    content.deselectAll();
    content.activeCellIndex = content.widgets.indexOf(cell);
  }, [position, from, to]);
}

/** Runs all the cells, and presses the stop button once, when a text shows. */
async function stopAt(page, cells, text) {
  await page.evaluate(() => jupyterapp.commands.execute("notebook:clear-all-cell-outputs"));
  const outputs = runAll(page);
  await cells.locator(".jp-OutputArea").getByText(text).first().waitFor();
  await page.evaluate(() => jupyterapp.commands.execute("notebook:interrupt-kernel"));
  return await outputs;
}

/** Asserts that each cell after a step says that the step has not ended, and shows nothing else. */
function assertNoneAfter(outputs, step) {
  const later = outputs.slice(step + 1);
  const refusal =
    `Not run: step ${step} has not ended. Run the cells from steps.begin(${step}) on.`;
  assert(later.length > 0);
  assert.deepEqual(later, later.map(() => refusal));
}

Deno.test("in JupyterLab", { sanitizeOps: false, sanitizeResources: false }, async (t) => {
  using project = await newProject();
  const write = (name, notebook) =>
    Deno.writeTextFile(join(project.path, name), JSON.stringify(notebook));
  await using lab = await serveLab(project.path);
  await using browser = await openBrowser();
  const page = await browser.newPage();
  await page.goto(lab.url);
  await page.waitForFunction(() => globalThis.jupyterapp?.restored.then(() => true));

  for (const name of notebookNames()) {
    await t.step(`${name} shows its charts, untrusted`, async () => {
      const notebook = stored(name);
      await write(`${name}.ipynb`, notebook);
      const cells = await open(page, `${name}.ipynb`, { shouldStart: false, canStart: false });
      const charts = notebook.cells.flatMap((cell) => shownBy(cell, "image/svg+xml")).length;
      const images = cells.locator(".jp-OutputArea img");
      await images.nth(charts - 1).waitFor();
      const widths = await images.evaluateAll((all) =>
        Promise.all(all.map((image) => image.decode().then(() => image.naturalWidth)))
      );
      assert.deepEqual(widths.map((width) => width > 300), Array(charts).fill(true));
      const trusted = () => jupyterapp.shell.currentWidget.content.widgets.at(-1).model.trusted;
      assert.equal(await page.evaluate(trusted), false);
    });
  }

  await t.step("Run All keeps outputs under their cells, and dollar signs as text", async () => {
    const numbers = Array.from({ length: QUICK_CELLS }, (_, k) => String(k));
    await write(
      "run.ipynb",
      notebookOf(
        [`import { findSums } from "@sumsift/core"; import { show } from "@sumsift/core/notebook";
        await show(findSums({ values: [1, 2], labels: ["$5 off", "$6 off"], target: 3 }));`],
        ...numbers.map((number) => [`await show(${number}n);`]),
        ["await show(Deno.jupyter.html`<p>$x$</p>`);"],
      ),
    );
    const cells = await open(page, "run.ipynb");
    await page.evaluate(() => jupyterapp.commands.execute("notebook:run-all-cells"));
    // The last cell shows that MathJax has been at work.
    await cells.last().locator("mjx-container").waitFor();
    const [first, ...rest] = await cells.locator(".jp-OutputArea").allInnerTexts();
    assert.match(first, /\$5 off, \$6 off/);
    assert.deepEqual(rest.slice(0, -1).map((text) => text.trim()), numbers);
  });

  await t.step("after a failure, no later cell shows the last run's results", async () => {
    await open(page, "start.ipynb");
    const answer = /make 493\.72: 2\./;
    assert.match((await runAll(page)).at(-1), answer);

    await edit(page, 1, "FILE = null", 'FILE = "mistyped.csv"');
    const outputs = await runAll(page);
    assert.match(outputs[2], /mistyped\.csv/);
    assertNoneAfter(outputs, 2);
    await edit(page, 3, "", "");
    assertNoneAfter(await outputsAfter(page, "notebook:run-cell"), 2);

    // No line of a cell with a syntax error runs.
    await edit(page, 1, '"mistyped.csv"', "null");
    assert.match((await runAll(page)).at(-1), answer);
    await edit(page, 1, "FILE = null", 'FILE = null"');
    assertNoneAfter(await runAll(page), 1);

    await edit(page, 1, 'null"', "null");
    assert.match((await runAll(page)).at(-1), answer);
    await edit(page, 3, "limit: 10", "limit: 1");
    assert.match((await outputsAfter(page, "notebook:run-cell")).at(-1), /^1 row\n/);
  });

  await t.step("one press of Stop ends Run All in a search, and it then runs again", async () => {
    const settings = { LENGTH: 12, EVENTS: 10 };
    await write("sweep.ipynb", withSettings(stored("4_sweep_and_triples"), settings));
    const cells = await open(page, "sweep.ipynb");
    const answer = /of 12 signs, the least energy is 10,/;
    assert.match((await runAll(page)).at(-1), answer);

    await edit(page, 1, "LENGTH = 12", "LENGTH = 32");
    await edit(page, 2, '"auto"', '"cpu"');
    const outputs = await stopAt(page, cells, "Searching");
    assert.match(outputs[2], /AbortError: The search was interrupted/);
    assertNoneAfter(outputs, 2);

    await edit(page, 1, "LENGTH = 32", "LENGTH = 12");
    assert.match((await runAll(page)).at(-1), answer);
  });

  await t.step("one press of Stop ends Run All outside a search too", async () => {
    const pause = "await new Promise((go) => setTimeout(go, 2000));";
    const busy = "for (const end = Date.now() + 2000; Date.now() < end;);";
    const endless = "await countSums({ rows: endless(), target: 3 });";
    await write(
      "pause.ipynb",
      notebookOf(
        [`import { countSums } from "@sumsift/core"; import { show, steps } from "@sumsift/core/notebook";
        async function* endless() { for (;;) yield [[1, 2, 3]]; }
        steps.reset();`],
        [`steps.begin(1); await show("Working"); /**/ await steps.end();`],
        [`steps.begin(2); await show("Done"); await steps.end();`],
        [`steps.begin(3); await show("Done"); await steps.end();`],
      ),
    );
    const cells = await open(page, "pause.ipynb");
    for (const work of [busy, `${pause} ${endless}`, `${pause} await show("Late");`]) {
      await edit(page, 1, "/**/", work);
      const outputs = await stopAt(page, cells, "Working");
      assert.match(outputs[1], /^Working\nAbortError/);
      assertNoneAfter(outputs, 1);
      await edit(page, 1, work, "/**/");
      assert.deepEqual(await runAll(page), ["", "Working", "Done", "Done"]);
    }

    await edit(
      page,
      1,
      'await show("Working"); /**/ await steps.end();',
      `await steps.end(); await show("Working"); ${busy}
      await new Promise((go) => setTimeout(go, 20));`,
    );
    const outputs = await stopAt(page, cells, "Working");
    assert.equal(outputs[2], "Not run: the stop button was pressed.");
    assertNoneAfter(outputs, 2);
  });
});
