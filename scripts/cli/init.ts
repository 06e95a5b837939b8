// `sumsift init DIR` starts a project that imports the copy of the package that is running.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { statIfAny, throwFileFault } from "../../io/file.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { printable } from "../../kernels/support/text.ts";
import { starterNotebook } from "./starter.ts";
import { VERSION } from "../../kernels/support/version.ts";

const NAME = "@sumsift/core";
const NOTEBOOK = "start.ipynb";

/** A clone is linked. Any other copy came from a registry. */
function configuration(): object {
  const root = new URL("../../", import.meta.url);
  const clone = root.protocol === "file:" && fileURLToPath(root);
  return clone && statIfAny(join(clone, "deno.json"))
    ? { links: [clone] }
    : { imports: { [NAME]: `jsr:${NAME}@^${VERSION}` } };
}

/** Writes the project's files, replacing none, and gives the text that says what to do next. */
export async function init(operands: string[]): Promise<string> {
  const [folder] = operands;
  if (operands.length !== 1 || !folder) {
    throw new InputError("init takes one folder, as in: sumsift init my-project");
  }
  if (statIfAny(folder)?.isDirectory === false) {
    throw new InputError(`${folder} is a file. Name a folder, which may be a new one.`);
  }
  const taken = [NOTEBOOK, "deno.json", "deno.jsonc"].find((name) => statIfAny(join(folder, name)));
  if (taken) {
    throw new InputError(
      `${join(folder, taken)} exists, so nothing was written. Name another folder, or see that ` +
        `its deno.json has ${JSON.stringify(configuration()).slice(1, -1)}.`,
    );
  }
  const files = {
    "deno.json": `${JSON.stringify(configuration(), null, 2)}\n`,
    [NOTEBOOK]: starterNotebook(),
  };
  try {
    await Deno.mkdir(folder, { recursive: true });
    for (const [name, text] of Object.entries(files)) {
      await Deno.writeTextFile(join(folder, name), text, { createNew: true });
    }
  } catch (error) {
    throwFileFault(InputError, `write to ${folder}`, error);
  }
  return `Wrote deno.json and ${NOTEBOOK} in ${printable(folder)}. In that folder, run:\n` +
    "  deno jupyter --install    # once, to give Jupyter the Deno kernel\n" +
    `  jupyter lab ${NOTEBOOK}\n`;
}
