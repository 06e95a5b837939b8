// Runs the row search, as a query and as a rule of one's own, on a hardware GPU if there is one, else on the CPU.
import { hasHardware } from "../kernels/runtime/adapter.ts";
import { formatBytes } from "../kernels/support/bytes.ts";
import { formatCount } from "../kernels/support/display.ts";
import { findSums, openGpu } from "../mod.ts";
import { COMBINATIONS, ROWS, rowSearch, WIDTH, words } from "./bench/workloads.ts";
import { maskedSums } from "./examples/own_rule.ts";

const SAMPLES = 5;

using gpu = await hasHardware() ? await openGpu() : undefined;
console.log(
  `Trying ${formatCount(COMBINATIONS)} combinations on each of ${formatCount(ROWS)} rows ` +
    `of ${WIDTH} integers, for totals of 200 to 210.\n`,
);
const query = rowSearch("sparse");
const found = await findSums(query, gpu ? { gpu } : { device: "cpu" });
for (const { row, values, sum } of Iterator.from(found).take(SAMPLES)) {
  console.log(`row ${row}: ${values.join(" + ").replaceAll("+ -", "- ")} = ${sum}`);
}

const job = { rows: query.rows.columns.value, variants: COMBINATIONS };
const masks = words(2, COMBINATIONS).map((word) => word >>> 2);
const own = await maskedSums.find(gpu ?? "cpu", job, { masks, low: 200, high: 210 });

const device = gpu
  ? gpu.info.name
  : `CPU, ${navigator.hardwareConcurrency} cores (no hardware GPU)`;
const peak = gpu
  ? `${formatBytes(Math.max(found.stats.peakBytes, own.stats.peakBytes))} on the device`
  : `${formatBytes(process.resourceUsage().maxRSS * 1024)} for the whole process`;
console.log(`
matches      ${formatCount(found.count)}
device       ${device}
time         ${formatCount(found.stats.ms)} ms, from cold
own rule     ${formatCount(own.count)} matches in ${
  formatCount(own.stats.ms)
} ms, as the function in scripts/examples/own_rule.ts
peak memory  ${peak}
worst case   ${
  Math.round(ROWS * COMBINATIONS * WIDTH * 4 / 1e9)
} GB, with room for every possible result`);
