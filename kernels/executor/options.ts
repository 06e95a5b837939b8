import { z } from "zod";
import type { Gpu } from "../runtime/gpu.ts";
import { functionSchema } from "../support/check.ts";
import { InputError } from "../support/errors.ts";
import { option, say } from "../support/message.ts";

export const MAX_SHARDS = 2 ** 16;

/** How far a search has come. */
export interface Progress {
  /** The share of the work that is done, from 0 to 1. It is 0 while the total is unknown. */
  fraction: number;
  /** The matches found so far. */
  count: bigint;
}

/** The options of every kind of search. */
export interface RunOptions {
  /** The most working memory to use at once, in bytes. It makes batches smaller. */
  memoryLimit?: number;
  /** The most rows in a batch. By default as many as fit. */
  blocks?: number;
  /** Stops after this many matches. */
  limit?: number;
  /** Stops after this many milliseconds, with what was found by then, marked incomplete. */
  timeLimit?: number;
  /** Runs one of `count` disjoint shares of the search. `index` counts from 0. */
  shard?: { index: number; count: number };
  /** Cancels the search, which then throws the signal's reason. */
  signal?: AbortSignal;
  /** Is called after each batch. If it throws, or its promise rejects, the search fails. */
  onProgress?: (progress: Progress) => void;
}

/** Where a search runs. */
export interface Placement {
  /** `auto`, the default, takes a hardware GPU when the job repays it. `gpu` takes any adapter. */
  device?: "auto" | "gpu" | "cpu";
  /** A device to run on, which stays open afterwards. */
  gpu?: Gpu;
}

/** The schemas of {@link RunOptions}. */
export const RUN_OPTIONS: z.ZodRawShape = {
  memoryLimit: z.number().positive(),
  blocks: z.int().min(1),
  limit: z.int().min(0),
  timeLimit: z.number("expected a number of milliseconds").min(0),
  shard: z.strictObject({ index: z.int().min(0), count: z.int().min(1).max(MAX_SHARDS) })
    .refine(({ index, count }) => index < count, "index counts from 0, so it must be below count"),
  signal: z.instanceof(AbortSignal),
  onProgress: functionSchema,
};

/** The options that choose among the matches, for sums and for rules. */
export interface SelectionOptions {
  /** Keeps at most this many matches of each row, and of each target: the best, if there is a rank. */
  limitEach?: number;
  /** Draws this many different matches, each as likely as any other. */
  sample?: number;
  /** Decides the `sample`. Default 0. */
  seed?: number;
}

export const MAX_SAMPLE = 2 ** 20;

export const SELECTION_OPTIONS: z.ZodRawShape = {
  limitEach: z.int().min(1),
  sample: z.int().min(1).max(MAX_SAMPLE),
  seed: z.int().min(0),
};

/** Refuses a sample together with any of the options in `keys`, and a seed without one. */
export function assertSampleable(options: SelectionOptions, keys: string[]): void {
  const clash = keys.find((key) => (Object(options)[key] ?? false) !== false);
  if (options.sample && clash) {
    throw new InputError(
      say`A ${option("sample")} is drawn from all the matches. Leave out ${option(clash)}.`,
    );
  }
  if (options.seed !== undefined && !options.sample) {
    throw new InputError(
      say`${option("seed")} decides a ${option("sample")}. Give one, or leave the seed out.`,
    );
  }
}

/** Refuses a shard together with any of the options in `keys`, for which shards would not merge. */
export function assertShardable(options: RunOptions, keys: string[]): void {
  const key = keys.find((key) => (Object(options)[key] ?? false) !== false);
  if (!options.shard || !key) return;
  throw new InputError(
    say`A search with ${option("shard")} cannot know the other shards' matches. Leave out ${
      option(key)
    }.`,
  );
}
