// A search with a rule of one's own: which masks pick numbers of a row that total 200 to 210?
//
//   deno run -A scripts/examples/own_rule.ts
import { defineSearch } from "../../mod.ts";
import { words } from "../bench/workloads.ts";

export const maskedSums = defineSearch({
  row: ["i32", 30],
  inputs: { masks: "u32" },
  params: { low: "i32", high: "i32" },
  match: ({ row, masks, j, low, high }) => {
    let sum = 0;
    for (let b = 0; b < 30; b++) if ((masks[j] >>> b) & 1) sum += row[b];
    return low <= sum && sum <= high;
  },
  record: { picked: ["i32", 30] },
  body: ({ row, masks, j }) => ({ picked: row.map((x, b) => (masks[j] >>> b) & 1 ? x : 0) }),
});

if (import.meta.main) {
  const rows = Int32Array.from(words(1, 30 * 1000), (word) => word % 100);
  const masks = words(2, 20_000).map((word) => word >>> 2);
  const job = { rows, variants: masks.length };
  console.log(await maskedSums.find("auto", job, { masks, low: 200, high: 210 }));
}
