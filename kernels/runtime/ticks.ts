// The standard gives timestamps in nanoseconds, but Deno passes on the GPU's raw ticks, which are
// 1 ns long on some GPUs and about 80 on others. So the tick is measured against the host's clock.
import { contentsOf } from "./platform.ts";

/** A timestamp, and the host's times in milliseconds between which it was taken. */
export interface Reading {
  ticks: bigint;
  before: number;
  after: number;
}

/** The pauses between readings. Each makes the bounds on the tick about twice as tight. */
const PAUSES_MS = [0, 5, 10, 20, 40, 80, 160, 320, 640, 1280];

/** Two readings must be this many ticks apart. With fewer, the length of a tick cannot be measured. */
const FEWEST_TICKS = 100;

/** The nanoseconds in a tick, from readings in order; undefined if they leave it too open. */
function tickOf(readings: Reading[]): number | undefined {
  let [least, most] = [0, Infinity];
  for (const [k, later] of readings.entries()) {
    for (const earlier of readings.slice(0, k)) {
      const ticks = Number(later.ticks - earlier.ticks);
      if (ticks < FEWEST_TICKS) return undefined;
      least = Math.max(least, 1e6 * (later.before - earlier.after) / ticks);
      most = Math.min(most, 1e6 * (later.after - earlier.before) / ticks);
    }
  }
  // No known GPU has a tick near 1 ns that is not 1 ns, so rough bounds settle the common case.
  if (least > 0.7 && most < 1.4 && least < 1.02 && most > 0.98) return 1;
  return Math.abs(most / least - 1) < 0.04 ? (least + most) / 2 : undefined;
}

/** The nanoseconds in a tick of a device that has timestamps; NaN if they keep no steady time. */
export async function measureTick(device: GPUDevice): Promise<number> {
  const { COPY_DST, COPY_SRC, MAP_READ, QUERY_RESOLVE } = GPUBufferUsage;
  const querySet = device.createQuerySet({ type: "timestamp", count: 2 });
  const resolved = device.createBuffer({ size: 16, usage: QUERY_RESOLVE | COPY_SRC });
  const staging = device.createBuffer({ size: 16, usage: MAP_READ | COPY_DST });
  const timestampWrites = { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 };
  const readings: Reading[] = [];
  let tick: number | undefined;
  for (let k = 0; k < PAUSES_MS.length && tick === undefined; k++) {
    await new Promise((resolve) => setTimeout(resolve, PAUSES_MS[k]));
    const encoder = device.createCommandEncoder();
    encoder.beginComputePass({ timestampWrites }).end();
    encoder.resolveQuerySet(querySet, 0, 2, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, staging, 0, 16);
    const before = performance.now();
    device.queue.submit([encoder.finish()]);
    const [, ticks] = new BigInt64Array(await contentsOf(staging, 16));
    readings.push({ ticks, before, after: performance.now() });
    tick = tickOf(readings);
  }
  for (const held of [querySet, resolved, staging]) held.destroy();
  return tick ?? NaN;
}
