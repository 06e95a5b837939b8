// Refuses a result that is too large to hold before listing it, where a quick tally can tell.
import { formatCount } from "../runtime/display.ts";
import { LimitError } from "../runtime/errors.ts";
import type { Batch, Capacity, Goal, Outcome } from "./batch.ts";
import type { Items } from "./items.ts";
import { expectedMatches } from "./join/estimate.ts";
import { planTally } from "./tally/plan.ts";

const MAX_WORK = 2e8;

/** The error for a result of at least `count` matches that `findSums` cannot hold. */
export function tooManyToHold(count: bigint): LimitError {
  return new LimitError(
    `The matches, ${formatCount(count)} or more, are too many to hold. ` +
      "Take them in batches with `streamSums`, count them with `countSums`, or set a `limit`.",
  );
}

/** The batch that does so, if the row looks likely to need it. It finds nothing itself. */
export function* precount(items: Items, goal: Goal, capacity: Capacity): Generator<Batch> {
  const { mostHeld = Infinity, limit } = goal;
  if (limit <= mostHeld || items.problem.shard.count > 1 || expectedMatches(items) < mostHeld) {
    return;
  }
  const tally = planTally(items, {
    ...goal,
    bytes: Math.min(capacity.bytes, capacity.arrayBytes) / 2,
  });
  const checked = ({ count }: Outcome): Outcome => {
    if (count > mostHeld) throw tooManyToHold(count);
    return { count: 0n };
  };
  for (const batch of tally && tally.work < MAX_WORK ? tally.batches(capacity, 0) : []) {
    yield {
      ...batch,
      onGpu: (device, want) => batch.onGpu(device, want).then(checked),
      onCpu: (cpu, want) => batch.onCpu(cpu, want).then(checked),
    };
  }
}
