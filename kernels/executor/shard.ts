// How a search is divided among shards. Nothing else knows of them: a solver is only asked for a
// part of its work, which must depend on neither the engine nor the memory.
import { DEFAULT_MEMORY_LIMIT } from "../runtime/gpu.ts";
import { type Part, WHOLE } from "../support/span.ts";
import { asksForGpu, CPU_BYTES } from "./engine.ts";
import type { Placement, RunOptions } from "./options.ts";

/** Shards plan for this much memory, whatever they have, so that they all plan alike. */
const SHARD_BYTES = 2 ** 27;

/** What one shard takes of some rows. */
export interface Division {
  /** Every `step`-th row from `first` up to `end`, counted from the first of those rows. */
  rows: [first: number, end: number, step: number];
  /** Its part of the work on each of them. */
  part: Part;
}

/**
 * Shards take every n-th row. Where there are fewer rows than shards, each takes a part of every row.
 * A piece of streamed rows gives its `origin`, since their total is unknown.
 */
export function divide({ shard = WHOLE }: RunOptions, rows: number, origin?: number): Division {
  const { index, count } = shard;
  if (origin === undefined && rows < count) return { rows: [0, rows, 1], part: shard };
  const first = (index - (origin ?? 0) % count + count) % count;
  return { rows: [Math.min(first, rows), rows, count], part: WHOLE };
}

/** The memory that a plan may count on: for one table that cannot be split, and in all. */
export interface PlannedMemory {
  table: number;
  total: number;
}

export function plannedMemory(options: RunOptions & Placement): PlannedMemory {
  const { shard, memoryLimit: total = DEFAULT_MEMORY_LIMIT, gpu } = options;
  if (shard) return { table: SHARD_BYTES, total: DEFAULT_MEMORY_LIMIT };
  return { table: Math.min(total, gpu?.info.bindingBytes ?? Infinity, CPU_BYTES / 2), total };
}

/** Whether a plan may count on a GPU. Other shards may have none. */
export function plansForGpu(options: RunOptions & Placement): boolean {
  return asksForGpu(options) && (options.shard?.count ?? 1) === 1;
}
