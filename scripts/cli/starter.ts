// The notebook that `sumsift init` writes.

const CELLS = [
  ["markdown", "# Which amounts make this sum?\n\nChange the settings, then run all the cells."],
  [
    "code",
    `import { countSums, findSums } from "@sumsift/core";
import { readTable } from "@sumsift/core/io";
import { formatAmount, plotHistogram, show, steps } from "@sumsift/core/notebook";

steps.reset(); // A step runs only if the one before it has ended, so a failure stops Run All.`,
  ],
  [
    "code",
    `steps.begin(1);
const FILE = null; // your own CSV or .xlsx, such as "invoices.csv"; null takes a made-up one
const COLUMNS = { column: "amount", label: "invoice" };
const TARGET = "493.72";
const MOST_ITEMS = 6;
const PLACES = 2; // the least decimal places to show
await steps.end();`,
  ],
  ["markdown", "The reader notes whatever it infers or leaves out."],
  [
    "code",
    `steps.begin(2);
const madeUp = "invoice,amount\\nA1,324.71\\nA2,99.00\\nA3,181.51\\nA4,394.72\\nCN1,-12.50\\n";
const notes = [];
const { query, lineOf } = await readTable(FILE ?? new Blob([madeUp]).stream(), {
  ...COLUMNS,
  onNote: (note) => notes.push(note),
});
for (const note of notes) await show(\`Note: \${note}\`);
await show(plotHistogram(query.values.row(0), { title: "The amounts" }));
await steps.end();`,
  ],
  ["markdown", "The ten sets of fewest items. Amounts are added exactly."],
  [
    "code",
    `steps.begin(3);
const question = { ...query, target: TARGET, maxSize: MOST_ITEMS };
const found = await findSums({ ...question, rank: "size" }, { limit: 10 });
await show([...found].map(({ indices, labels, values, sum }) => ({
  lines: indices.map((index) => lineOf(0, index)),
  labels,
  amounts: values.map((value) => formatAmount(value, PLACES)),
  sum: formatAmount(sum, PLACES),
})));
await show(\`Sets of \${MOST_ITEMS} items or fewer that make \${TARGET}: \${await countSums(question)}.\`);
await steps.end();`,
  ],
];

/** The text of the notebook's file. */
export function starterNotebook(): string {
  const cells = CELLS.map(([cell_type, source]) => ({
    cell_type,
    metadata: {},
    source: `${source}\n`,
    ...cell_type === "code" && { execution_count: null, outputs: [] },
  }));
  const kernelspec = { display_name: "Deno", language: "typescript", name: "deno" };
  const notebook = { cells, metadata: { kernelspec }, nbformat: 4, nbformat_minor: 4 };
  return `${JSON.stringify(notebook, null, 1)}\n`;
}
