// Takes the contents of staging buffers, as soon as the device has written them.
import { nextTurn } from "./turn.ts";

/**
 * Deno's `mapAsync` waits for the device and maps the buffer, but then sleeps 10 ms before it says
 * so. In these versions, a buffer that has been mapped before can be read during that sleep; for one
 * that has not, the attempt is fatal. Other versions wait for the promise, as the standard asks.
 */
const READS_EARLY = ["2.9.6"].includes(Deno.version.deno);
const mappedBefore = new WeakSet<GPUBuffer>();

function take(buffer: GPUBuffer, bytes: number): ArrayBuffer {
  // Deno has already copied the range, so taking its memory over saves a second copy.
  const data = buffer.getMappedRange(0, bytes).transfer();
  buffer.unmap();
  return data;
}

/** The first `bytes` of a staging buffer, after the commands submitted so far. */
export async function contentsOf(buffer: GPUBuffer, bytes: number): Promise<ArrayBuffer> {
  const mapped = buffer.mapAsync(GPUMapMode.READ);
  if (READS_EARLY && mappedBefore.has(buffer)) {
    mapped.catch(() => {});
    await nextTurn();
    try {
      return take(buffer, bytes);
    } catch {
      // It is not mapped yet, or never will be; the promise tells which.
    }
  }
  await mapped;
  mappedBefore.add(buffer);
  return take(buffer, bytes);
}
