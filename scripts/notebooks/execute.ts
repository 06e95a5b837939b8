// Executes a notebook through nbclient and the Deno kernel, and judges what came out.
import { fileURLToPath } from "node:url";
import { SumsiftError } from "../../mod.ts";
import { kernelEnvironment, NOTEBOOKS, pythonWith } from "./jupyter.ts";

/** The parts of the notebook format that are read here. Text may be split into lines. */
export interface Output {
  output_type: string;
  data?: Record<string, string | string[]>;
  ename?: string;
  evalue?: string;
}

export interface Cell {
  cell_type: string;
  metadata: { tags?: string[] };
  source: string | string[];
  outputs?: Output[];
}

export interface Notebook {
  cells: Cell[];
}

/** The first code cells, of imports and of settings, need not show anything. */
const QUIET_CELLS = 2;

/** The names of the project's notebooks, without ".ipynb". */
export function notebookNames(): string[] {
  return [...Deno.readDirSync(NOTEBOOKS)].map(({ name }) => name)
    .filter((name) => name.endsWith(".ipynb")).map((name) => name.slice(0, -6)).sort();
}

/** Runs the text of a notebook in a folder, up to its first error. */
export async function execute(text: string, cwd: string = NOTEBOOKS): Promise<string> {
  const child = new Deno.Command(await pythonWith("nbclient"), {
    args: [fileURLToPath(new URL("execute.py", import.meta.url))],
    cwd,
    env: { ...await kernelEnvironment(), NO_COLOR: "1" },
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const [{ success, stdout, stderr }] = await Promise.all([
    child.output(),
    // If Python ends before it reads, its own message says more than the broken pipe.
    new Blob([text]).stream().pipeTo(child.stdin).catch(() => {}),
  ]);
  if (success) return new TextDecoder().decode(stdout);
  throw new SumsiftError(`Jupyter failed:\n${new TextDecoder().decode(stderr)}`);
}

/** What a cell's outputs show, in one media type. */
export function shownBy({ outputs = [] }: Cell, type: string): string[] {
  return outputs.flatMap(({ data }) => data?.[type] ? [[data[type]].flat().join("")] : []);
}

/** The first code cell that raised an error or showed nothing, described. */
export function faultOf({ cells }: Notebook): string | undefined {
  const code = cells.filter(({ cell_type, source }) => cell_type === "code" && source.length > 0);
  for (const [k, { outputs = [] }] of code.entries()) {
    const error = outputs.find(({ output_type }) => output_type === "error");
    if (error) return `code cell ${k + 1} raised ${error.ename}: ${error.evalue}`;
    if (k >= QUIET_CELLS && !outputs.some(({ data }) => data)) {
      return `code cell ${k + 1} showed nothing`;
    }
  }
  return undefined;
}
