/**
 * For notebooks on the Deno kernel: tables, plots of arrays, and a memory profiler with its charts.
 * All of it also runs in plain scripts. Once it is imported, the stop button spares the kernel.
 *
 * @module
 */
import { prepareKernel } from "../../kernels/runtime/jupyter.ts";

export { formatBytes } from "../../kernels/support/bytes.ts";
export { formatAmount } from "./amounts.ts";
export type { Scale } from "./axes.ts";
export type { Chart } from "./chart.ts";
export { type Fit, fitBlocks, type SearchShape } from "./fit.ts";
export { plotHistogram, type PlotHistogramOptions } from "./histogram.ts";
export { plotImage, type PlotImageOptions } from "./image.ts";
export { plotProfile, plotTimeline } from "./memory_charts.ts";
export type { Numbers } from "./numbers.ts";
export { plotLine, type PlotOptions, plotScatter } from "./points.ts";
export { profileMemory, type ProfileOptions, type ProfileRow } from "./profile.ts";
export { type ProgressBar, showProgress } from "./progress.ts";
export { show, type ShowOptions } from "./show.ts";
export { spellAlike } from "./spellings.ts";
export { type Steps, steps } from "./steps.ts";
export { type MemorySample, traceMemory } from "./timeline.ts";

prepareKernel();
