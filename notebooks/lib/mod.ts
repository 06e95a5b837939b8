/**
 * For notebooks on the Deno kernel: a progress bar that handles interrupts, a memory profiler, and
 * its charts. All of it also runs in plain scripts.
 *
 * @module
 */
export type { Chart } from "./chart.ts";
export { plotProfile, plotTimeline } from "./memory_charts.ts";
export { profileMemory, type ProfileOptions, type ProfileRow } from "./profile.ts";
export { type ProgressBar, showProgress } from "./progress.ts";
export { type MemorySample, traceMemory } from "./timeline.ts";
