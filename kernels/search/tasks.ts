// What the CPU engine can run, on a worker or on the calling thread. These modules import no
// library, so that workers start quickly.
import { joinOnCpu } from "./join/cpu.ts";
import { sumsOnCpu } from "./listed/sums_cpu.ts";
import { tablesOnCpu } from "./listed/tables_cpu.ts";
import { tallyOnCpu } from "./tally/cpu.ts";

/** Each returns undefined if its matches outgrow the room that it was given. */
export const TASKS = { tables: tablesOnCpu, sums: sumsOnCpu, join: joinOnCpu, tally: tallyOnCpu };

export type Tasks = typeof TASKS;
