// All that only Deno has, or does in its own way. Elsewhere, each function here falls back on what
// the web's standards give, so that the library runs in a browser too.
import type { Worker } from "node:worker_threads";
import { SumsiftError } from "../support/errors.ts";
import { type Message, option, say } from "../support/message.ts";

/** The oldest Deno that the library runs on. */
export const LEAST_DENO = "2.8.3";

const deno: typeof Deno | undefined = globalThis.Deno;

/** The versions whose undocumented ways have been tested. On others, the library keeps to the standard. */
export const LISTED_DENOS: readonly string[] = ["2.9.6"];
export const KNOWN_DENO: boolean = LISTED_DENOS.includes(deno?.version.deno ?? "");

/** The method that gives a value its text in Deno's console. */
export const INSPECT: unique symbol = Symbol.for("Deno.customInspect");

/** Refuses a Deno that is too old, which would otherwise fail later and less clearly. */
export function assertSupported(): void {
  const version = deno?.version.deno ?? LEAST_DENO;
  const rank = (text: string): number =>
    text.split(".", 3).reduce((rank, part) => 1000 * rank + parseInt(part), 0);
  if (rank(version) >= rank(LEAST_DENO)) return;
  throw new SumsiftError(
    `Sumsift needs Deno ${LEAST_DENO} or later, and this is ${version}. Run \`deno upgrade\`.`,
  );
}

/** Whether this is the Deno kernel of Jupyter. Reading `Deno.jupyter` throws anywhere else. */
export function inJupyter(): boolean {
  try {
    return deno?.jupyter !== undefined;
  } catch {
    return false;
  }
}

/** Whether this is Deno on Windows, where WebGPU may run on Direct3D. */
export function onWindows(): boolean {
  return deno?.build.os === "windows";
}

/** What to do where WebGPU finds no adapter, on the operating system that Deno calls `os`. */
export function driverAdvice(os: string | undefined = deno?.build.os): Message {
  const remedy = os === undefined
    ? "Use a browser that has WebGPU turned on, and a page from localhost or over HTTPS."
    : os === "darwin"
    ? "It uses Metal, which is part of macOS: update macOS, and run outside any virtual machine."
    : os === "windows"
    ? "Install your GPU's latest driver, with Direct3D 12, from its maker or Windows Update."
    : "Install your GPU's Vulkan driver or, on Debian and Ubuntu, the software one " +
      "(sudo apt-get install mesa-vulkan-drivers libvulkan1).";
  return say`${remedy} Searches also run without an adapter: use ${option("device", "cpu")}.`;
}

function isGranted(permission: Deno.PermissionDescriptor): boolean {
  return deno?.permissions.querySync(permission).state === "granted";
}

/** Mesa's device chooser prints an error where there is no desktop session; this turns it off. */
export function quietMesa(): void {
  const names = ["XDG_RUNTIME_DIR", "NODEVICE_SELECT"];
  const allowed = names.every((variable) => isGranted({ name: "env", variable }));
  if (allowed && !names.some((name) => deno!.env.get(name))) deno!.env.set("NODEVICE_SELECT", "1");
}

/** Whether a worker may load its source. One that may not would print an error. */
export function mayLoad(source: URL): boolean {
  return source.protocol !== "file:" || isGranted({ name: "read", path: source });
}

/** The text of a module on this machine, if it may be read. */
export function textOfModule(url: string): string | undefined {
  const path = new URL(url);
  if (path.protocol !== "file:" || !isGranted({ name: "read", path })) return undefined;
  try {
    return deno!.readTextFileSync(path);
  } catch {
    return undefined;
  }
}

/** A worker of `node:worker_threads`, which unlike the web's has `unref`, and says when it has ended. */
export type Thread = Worker;

/** Starts a worker on a module. It takes no registry's URL, but a `data:` module can import one. */
export function startThread(source: URL): Thread {
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  const importing = encodeURIComponent(`import ${JSON.stringify(source.href)};`);
  return new Worker(
    source.protocol === "file:" ? source : new URL(`data:text/javascript,${importing}`),
  );
}

/** Waits for one turn of the event loop, in which timers, signals and finished I/O are handled. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => deno ? setImmediate(resolve) : setTimeout(resolve));
}

/** How often {@link signalTurn} waits on a timer, which takes 2 ms. */
const TIMER_EVERY_MS = 100;
let lastTimer = 0;

/**
 * The turn that long work gives the event loop. While `nextTurn` keeps it busy, Deno looks for the
 * system's signals only about once in thirty turns; a timer makes it look at once.
 */
export async function signalTurn(): Promise<void> {
  if (performance.now() - lastTimer >= TIMER_EVERY_MS) {
    await new Promise((resolve) => setTimeout(resolve));
    lastTimer = performance.now();
  }
  await nextTurn();
}

/** The CRC-32 of an array's bytes. A browser has no quick way to one. */
export function checksumOf(array: ArrayBufferView): number | undefined {
  if (!deno) return undefined;
  const { crc32 } = process.getBuiltinModule("node:zlib"),
    { buffer, byteOffset, byteLength } = array;
  let sum = 0;
  for (let at = 0; at < byteLength; at += 2 ** 30) {
    sum = crc32(new Uint8Array(buffer, byteOffset + at, Math.min(2 ** 30, byteLength - at)), sum);
  }
  return sum;
}

let collect: (() => void) | undefined;

/** Runs the garbage collector now. A browser cannot be asked to. */
export function collectGarbage(): void {
  if (!deno) return;
  if (!collect) {
    const { setFlagsFromString } = process.getBuiltinModule("node:v8");
    setFlagsFromString("--expose-gc");
    collect = process.getBuiltinModule("node:vm").runInNewContext("globalThis.gc");
    setFlagsFromString("--no-expose-gc");
  }
  collect?.();
}

/**
 * Whether a new buffer is known already to have failed. Its error scope answers too late for a
 * synchronous upload, but Deno's `unmap` tells a failed buffer from an unmapped one at once.
 */
export function hasFailed(buffer: GPUBuffer): boolean {
  if (!KNOWN_DENO) return false;
  try {
    buffer.unmap();
    return false;
  } catch (error) {
    return /invalid/.test(String(error));
  }
}

// Deno's `mapAsync` waits for the device and maps the buffer, but then sleeps 10 ms before it says
// so. A buffer that has been mapped before can be read during that sleep; for one that has not, the
// attempt is fatal.

/** The staging buffers that can be read early. */
const mappedBefore = new WeakSet<GPUBuffer>();
/** Mapping a larger buffer as it is made takes longer than the sleep that this would save. */
const PREMAPPED_BYTES = 2 ** 22;
/** Ranges this small stay in the cache as they are copied, and reuse their memory. */
const RANGE_BYTES = 2 ** 18;

/** A buffer for {@link contentsOf}. {@link hasFailed} must be asked of it before any other use. */
export function createStaging(device: GPUDevice, size: number): GPUBuffer {
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const mappedAtCreation = KNOWN_DENO && size <= PREMAPPED_BYTES;
  const buffer = device.createBuffer({ size, usage, mappedAtCreation });
  if (mappedAtCreation) mappedBefore.add(buffer);
  return buffer;
}

function takeMapped(buffer: GPUBuffer, bytes: number, into?: Uint8Array): ArrayBuffer {
  let data = into?.buffer as ArrayBuffer;
  // The caller may have detached its memory meanwhile, which leaves `into` empty.
  for (let at = 0; into?.length && at < bytes; at += RANGE_BYTES) {
    const range = buffer.getMappedRange(at, Math.min(RANGE_BYTES, bytes - at));
    into.set(new Uint8Array(range), at);
    if (KNOWN_DENO) range.transfer(0);
  }
  if (!into) {
    const range = buffer.getMappedRange(0, bytes);
    // Deno's range is a copy already, so taking its memory over saves a second one.
    data = KNOWN_DENO ? range.transfer() : range.slice(0);
  }
  buffer.unmap();
  return data;
}

/**
 * The first `bytes` of a staging buffer, after the commands submitted so far; in new memory, or
 * `into` some. `beforeCopy` is called before each attempt to copy them.
 */
export async function contentsOf(
  buffer: GPUBuffer,
  bytes: number,
  into?: Uint8Array,
  beforeCopy?: () => void,
): Promise<ArrayBuffer> {
  // Mapping holds this thread until the device is done, so all else goes first, while it works.
  if (deno) await nextTurn();
  const mapped = buffer.mapAsync(GPUMapMode.READ).then(() => {
    if (KNOWN_DENO) mappedBefore.add(buffer);
  });
  if (mappedBefore.has(buffer)) {
    mapped.catch(() => {});
    try {
      beforeCopy?.();
      return takeMapped(buffer, bytes, into);
    } catch {
      // It is not mapped yet, or never will be; the promise tells which.
    }
  }
  await mapped;
  beforeCopy?.();
  return takeMapped(buffer, bytes, into);
}
