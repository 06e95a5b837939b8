import { formatCount } from "../support/display.ts";

/** Why a search cut its batches smaller: they would not fit, or would hold the GPU too long. */
export type SplitCause = "memory" | "time";

/** What a search has found and spent. */
export interface Summary {
  /** The number of matches. */
  readonly count: bigint;
  /** False if a limit or a sample may have left matches out, or the search has not run to its end. */
  readonly complete: boolean;
  /** Present if `timeLimit` ended the search. */
  readonly timedOut?: true;
  /** With `rank`: whether no better match was left out. It is false if `timeLimit` ended the search. */
  readonly proven?: boolean;
  /** Of a ranking of sums that is not proven: a score that no match can beat. */
  readonly bound?: string;
  /** The engine that ran. */
  readonly device: "gpu" | "cpu";
  /** Why a search with `device: "auto"` left the GPU for the CPU, if it did. */
  readonly fallback?: string;
  /** Present if batches were cut smaller than `blocks` or the plan asked for, with the causes. */
  readonly splitFor?: readonly SplitCause[];
  /** The peak of device memory (0 on the CPU) and the wall time. */
  readonly stats: { peakBytes: number; ms: number };
}

function endOf({ complete, timedOut, proven, count }: Summary): string {
  const end = complete ? "complete" : `stopped by the ${timedOut ? "time " : ""}limit`;
  return proven === undefined || count === 0n ? end : `${end}, ${proven ? "" : "not "}proven best`;
}

/** How a search ended, for its title. */
export function stateOf(summary: Summary): string {
  return `${endOf(summary)}; ${summary.device.toUpperCase()}, ${formatCount(summary.stats.ms)} ms`;
}
