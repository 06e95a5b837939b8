// Notebooks as a user has them: in a folder of their own, made by `sumsift init`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { NOTEBOOKS, ROOT } from "../../scripts/notebooks/jupyter.ts";
import { deno, tempFolder } from "../package/process.ts";

export async function newProject() {
  const folder = tempFolder();
  await deno(["run", "-A", "scripts/sumsift.ts", "init", folder.path], { cwd: ROOT });
  return folder;
}

export function stored(name) {
  return JSON.parse(Deno.readTextFileSync(join(NOTEBOOKS, `${name}.ipynb`)));
}

/** A notebook of code cells, each given as its source and then its tags. */
export function notebookOf(...cells) {
  return {
    nbformat: 4,
    nbformat_minor: 4,
    metadata: { kernelspec: { display_name: "Deno", language: "typescript", name: "deno" } },
    cells: cells.map(([source, ...tags]) => (
      { cell_type: "code", metadata: { tags }, source, outputs: [], execution_count: null }
    )),
  };
}

/** A notebook by its name, or the starter of a project. */
export function notebookNamed(name, project) {
  if (name !== "start") return stored(name);
  return JSON.parse(Deno.readTextFileSync(join(project.path, "start.ipynb")));
}

export function codeCells({ cells }) {
  return cells.filter(({ cell_type }) => cell_type === "code");
}

/** Gives constants among a notebook's settings other values, which may be functions. */
export function withSettings(notebook, settings) {
  const cell = codeCells(notebook)[1];
  cell.source = [cell.source].flat().join("");
  for (const [name, value] of Object.entries(settings)) {
    const setting = new RegExp(`^const ${name} = (.*\\{\\n[^]*?^\\}|[^;]*);`, "m");
    const text = typeof value === "function" ? String(value) : JSON.stringify(value);
    assert.match(cell.source, setting);
    cell.source = cell.source.replace(setting, () => `const ${name} = ${text};`);
  }
  return notebook;
}
