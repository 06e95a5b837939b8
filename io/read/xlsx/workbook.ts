// A workbook, from its zip archive to the rows of each sheet.
import { InputError } from "../../../kernels/support/errors.ts";
import { printable } from "../../../kernels/support/text.ts";
import type { Cell } from "../grid.ts";
import type { Input } from "../input.ts";
import { checkBytes } from "../limits.ts";
import { zipEntries } from "../../zip.ts";
import { type Archive, isTrue, parse, pathFrom, relationsOf, Runs, unescaped } from "./parts.ts";
import { type Book, readRows } from "./sheet.ts";
import { readStyles } from "./styles.ts";

/** One tab of a workbook. That of a chart has no rows. */
export interface Sheet {
  name: string;
  rows: Cell[][];
}

/** Reads every sheet of a workbook, in the order of its tabs. */
export async function readSheets(input: Input): Promise<Sheet[]> {
  checkBytes(input.name, input.size, "xlsx");
  const bytes = await input.read(0, input.size);
  try {
    const entries = [...await zipEntries(bytes)];
    checkBytes(input.name, entries.reduce((sum, [, { size }]) => sum + size, 0), "xlsx");
    if (entries.some(([name]) => name.endsWith(".npy"))) {
      throw new InputError(
        `${input.name} is a NumPy .npz archive. Save one array with numpy.save.`,
      );
    }
    const parts = new Map(entries.map(([name, entry]) => [pathFrom("", name), entry]));
    return await readBook({ input, parts });
  } catch (error) {
    input.options.signal?.throwIfAborted();
    if (error instanceof InputError) throw error;
    throw new InputError(
      `${input.name} is a damaged workbook, or another kind of zip archive ` +
        `(${printable(String((error as Error).message))}). Save it again as .xlsx or CSV.`,
      { cause: error },
    );
  }
}

async function readBook(archive: Archive): Promise<Sheet[]> {
  const main = (await relationsOf(archive, "")).find(({ kind }) => kind === "officeDocument");
  const path = main?.path ?? "xl/workbook.xml";
  const relations = await relationsOf(archive, path);
  const partOf = (kind: string): string | undefined =>
    [relations.find((relation) => relation.kind === kind)?.path, pathFrom(path, `${kind}.xml`)]
      .find((part) => part && archive.parts.has(part));
  const tabs: { name: string; id?: string }[] = [];
  let [from1904, uncalculated] = [false, false];
  await parse(archive, path, {
    open(name, attributes) {
      if (name === "workbookPr") from1904 ||= isTrue(attributes.date1904);
      else if (name === "calcPr") uncalculated = isTrue(attributes.fullCalcOnLoad);
      else if (name === "sheet") {
        const id = Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1];
        tabs.push({ name: unescaped(attributes.name ?? ""), id });
      }
    },
  });
  if (tabs.length === 0) throw new Error("it has no sheets");
  const [strings, styles] = [partOf("sharedStrings"), partOf("styles")];
  const book: Book = {
    ...archive,
    strings: strings ? await readStrings(archive, strings) : [],
    styles: styles ? await readStyles(archive, styles) : [],
    epoch: from1904 ? 24107 : 25569,
    uncalculated,
    cells: 0,
  };
  const sheets: Sheet[] = [];
  for (const { name, id } of tabs) {
    const relation = relations.find((relation) => relation.id === id);
    // The tab of a macro module names no part.
    if (id && !relation) throw new Error(`the sheet ${name} is missing`);
    const rows = relation?.kind === "worksheet" ? await readRows(book, relation.path) : [];
    sheets.push({ name, rows });
  }
  return sheets;
}

async function readStrings(archive: Archive, path: string): Promise<string[]> {
  const strings: string[] = [];
  const runs = new Runs();
  await parse(archive, path, {
    close: (name, text) => name === "si" ? strings.push(runs.take()) : runs.close(name, text),
  });
  return strings;
}
