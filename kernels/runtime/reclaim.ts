// Frees device memory whose owner has become unreachable. The collector cannot see that memory, so
// by itself it might never run: it is run here whenever the memory held has doubled.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const FIRST_COLLECTION_BYTES = 16 * 2 ** 20;

const owners = new Map<() => void, WeakRef<object>>();
const registry = new FinalizationRegistry<() => void>(finalize);
let collect: (() => void) | undefined;

/** The bytes of all devices: in use, and held in any way. Pools keep them up to date. */
export const totals = { live: 0, held: 0 };
/** The totals at which the collector next runs. */
const thresholds = { live: FIRST_COLLECTION_BYTES, held: FIRST_COLLECTION_BYTES };
const KINDS = ["live", "held"] as const;

function finalize(release: () => void): void {
  if (owners.delete(release)) release();
}

/**
 * Calls `release` once `owner` is unreachable, so `release` must not refer to it.
 * The function returned calls it now instead.
 */
export function releaseWith(owner: object, release: () => void): () => void {
  owners.set(release, new WeakRef(owner));
  registry.register(owner, release, release);
  return () => {
    registry.unregister(release);
    finalize(release);
  };
}

/** Releases at once everything whose owner is unreachable. */
export function reclaim(): void {
  if (!collect) {
    setFlagsFromString("--expose-gc");
    collect = runInNewContext("globalThis.gc") ?? (() => {});
    setFlagsFromString("--no-expose-gc");
  }
  collect!();
  for (const [release, owner] of owners) if (!owner.deref()) finalize(release);
}

/** Reclaims, if `bytes` more would double either total since the last time. */
export function reclaimBeforeGrowth(bytes: number): void {
  const due = KINDS.some((kind) => totals[kind] + bytes > thresholds[kind]);
  if (due) reclaim();
  for (const kind of KINDS) {
    const doubled = 2 * (totals[kind] + bytes) + FIRST_COLLECTION_BYTES;
    thresholds[kind] = due ? doubled : Math.min(thresholds[kind], 2 * doubled);
  }
}
