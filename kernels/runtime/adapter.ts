import { NoAdapterError } from "../support/errors.ts";
import { joined, say } from "../support/message.ts";
import { assertSupported, driverAdvice, onWindows, quietMesa } from "./platform.ts";
import { NO_SUBGROUPS, type Subgroups, subgroupsOf } from "./subgroups.ts";

/** What an adapter is, and what it allows. */
export interface AdapterInfo {
  /** The name that its driver gives it. */
  readonly name: string;
  /** Whether it is emulated on the CPU. */
  readonly software: boolean;
  /** Whether kernels use subgroup operations. */
  readonly subgroups: boolean;
  /** Whether kernels can reckon in `f64`. Any GPU can hold, sort and convert it. */
  readonly f64: boolean;
  /** The largest array that a kernel can bind. */
  readonly bindingBytes: number;
  /** The largest buffer. */
  readonly bufferBytes: number;
}

/** An open device with the facts about it. */
export interface Opened {
  device: GPUDevice;
  info: AdapterInfo;
  subgroups: Subgroups;
  /** Whether Microsoft's FXC compiles its shaders. */
  fxc: boolean;
}

const RAISED_LIMITS = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxComputeWorkgroupStorageSize",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
] as const;

async function requestAdapter(options: GPURequestAdapterOptions): Promise<GPUAdapter | undefined> {
  assertSupported();
  quietMesa();
  return await navigator.gpu?.requestAdapter(options) ?? undefined;
}

const FASTEST: GPURequestAdapterOptions = { powerPreference: "high-performance" };

/** Whether the best adapter is a real GPU. Opens no device. */
export async function hasHardware(): Promise<boolean> {
  return (await requestAdapter(FASTEST))?.info.isFallbackAdapter === false;
}

/**
 * Whether an adapter's shaders go to FXC, Deno's compiler for Direct3D. WebGPU does not name its back
 * end, but Vulkan drivers grant subgroup operations, and FXC has none.
 */
async function usesFxc(which: GPURequestAdapterOptions): Promise<boolean> {
  const adapter = onWindows() && await requestAdapter(which);
  if (!adapter) return false;
  try {
    (await adapter.requestDevice({ requiredFeatures: ["subgroups" as GPUFeatureName] })).destroy();
    return false;
  } catch {
    return true;
  }
}

/** Opens an adapter with its own limits, which may be far above WebGPU's defaults. */
export async function openDevice(
  wantSubgroups: boolean,
  which: GPURequestAdapterOptions = FASTEST,
  wantF64: boolean = true,
): Promise<Opened> {
  const adapter = await requestAdapter(which);
  if (!adapter) throw new NoAdapterError(say`WebGPU found no adapter. ${driverAdvice()}`);
  const { subgroupMinSize, subgroupMaxSize } = adapter.info;
  const asks = wantSubgroups && subgroupMinSize === subgroupMaxSize && subgroupMinSize >= 4;
  const features = adapter.features.has("timestamp-query") ? ["timestamp-query"] : [];
  let device: GPUDevice;
  try {
    // Deno hides these from `adapter.features`, so the only way to learn of them is to ask.
    const hidden = [...asks ? ["subgroups"] : [], ...wantF64 ? ["shader-f64"] : []];
    device = await adapter.requestDevice({
      requiredFeatures: [...features, ...hidden] as GPUFeatureName[],
      requiredLimits: Object.fromEntries(RAISED_LIMITS.map((name) => [name, adapter.limits[name]])),
    });
  } catch (cause) {
    if (wantF64) return openDevice(wantSubgroups, which, false);
    if (asks) return openDevice(false, which);
    const fault = `${nameOf(adapter.info)} did not open: ${cause}. `;
    throw new NoAdapterError(joined(fault, driverAdvice()), { cause });
  }
  return described(
    device,
    adapter.info,
    asks ? await subgroupsOf(adapter, device) : NO_SUBGROUPS,
    wantF64,
    !asks && await usesFxc(which),
  );
}

function nameOf({ description, vendor, architecture }: GPUAdapterInfo): string {
  return description || `${vendor} ${architecture}`.trim() || "An unnamed adapter";
}

function described(
  device: GPUDevice,
  adapter: GPUAdapterInfo,
  subgroups: Subgroups,
  f64: boolean,
  fxc: boolean,
): Opened {
  const bufferBytes = device.limits.maxBufferSize!;
  const bindable = Math.min(device.limits.maxStorageBufferBindingSize!, bufferBytes, 2 ** 31);
  return {
    device,
    subgroups,
    fxc,
    info: {
      name: nameOf(adapter),
      software: adapter.isFallbackAdapter,
      subgroups: subgroups.size > 1,
      f64,
      bindingBytes: bindable - bindable % 16,
      bufferBytes,
    },
  };
}

/** Another library's device, with the limits that it was opened with, and without subgroups. */
export async function adoptDevice(device: GPUDevice): Promise<Opened> {
  assertSupported();
  device.pushErrorScope("validation");
  device.createShaderModule({ code: "var<private> probe: f64;" });
  const f64 = !await device.popErrorScope();
  return described(device, device.adapterInfo, NO_SUBGROUPS, f64, await usesFxc(FASTEST));
}

/** The adapters that WebGPU offers, the one that searches use first. */
export async function listAdapters(): Promise<AdapterInfo[]> {
  const found = new Map<string, AdapterInfo>();
  const choices = [FASTEST, { powerPreference: "low-power" }, { forceFallbackAdapter: true }];
  for (const which of choices as GPURequestAdapterOptions[]) {
    if (!await requestAdapter(which)) continue;
    const { device, info } = await openDevice(true, which);
    device.destroy();
    found.set(info.name, info);
  }
  return [...found.values()];
}
