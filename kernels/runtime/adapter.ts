import { NoAdapterError } from "./errors.ts";

/** What to install where WebGPU finds no adapter. */
export const DRIVER_ADVICE: string =
  "Install your GPU's Vulkan driver or, on Debian and Ubuntu, the software one " +
  "(sudo apt-get install mesa-vulkan-drivers libvulkan1). " +
  'Searches also run without one: use device "cpu" (--device cpu).';

/** What an adapter is, and what it allows. */
export interface AdapterInfo {
  /** The name that its driver gives it. */
  readonly name: string;
  /** Whether it is emulated on the CPU. */
  readonly software: boolean;
  /** Whether kernels use subgroup operations. */
  readonly subgroups: boolean;
  /** The largest array that a kernel can bind. */
  readonly bindingBytes: number;
  /** The largest buffer. */
  readonly bufferBytes: number;
}

/** An open device with the facts about it. `subgroupSize` is 1 where subgroups are not used. */
export interface Opened {
  device: GPUDevice;
  info: AdapterInfo;
  subgroupSize: number;
}

const RAISED_LIMITS = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxComputeWorkgroupStorageSize",
] as const;

/** Mesa's device chooser prints an error where there is no desktop session; this turns it off. */
function quietMesa(): void {
  const names = ["XDG_RUNTIME_DIR", "NODEVICE_SELECT"];
  const allowed = names.every((variable) =>
    Deno.permissions.querySync({ name: "env", variable }).state === "granted"
  );
  if (allowed && !names.some((name) => Deno.env.get(name))) Deno.env.set("NODEVICE_SELECT", "1");
}

async function requestAdapter(options: GPURequestAdapterOptions): Promise<GPUAdapter | undefined> {
  quietMesa();
  return await navigator.gpu?.requestAdapter(options) ?? undefined;
}

const FASTEST: GPURequestAdapterOptions = { powerPreference: "high-performance" };

/** Whether the best adapter is a real GPU. Opens no device. */
export async function hasHardware(): Promise<boolean> {
  return (await requestAdapter(FASTEST))?.info.isFallbackAdapter === false;
}

/** Opens an adapter with its own limits, which are far above WebGPU's defaults. */
export async function openDevice(
  wantSubgroups: boolean,
  which: GPURequestAdapterOptions = FASTEST,
): Promise<Opened> {
  const adapter = await requestAdapter(which);
  if (!adapter) throw new NoAdapterError(`WebGPU found no adapter. ${DRIVER_ADVICE}`);
  const { description, isFallbackAdapter, subgroupMinSize, subgroupMaxSize } = adapter.info;
  const subgroups = wantSubgroups && subgroupMinSize === subgroupMaxSize && subgroupMinSize >= 4;
  // Deno hides "subgroups" from `adapter.features`, so the only way to learn of it is to ask.
  const features = adapter.features.has("timestamp-query") ? ["timestamp-query"] : [];
  let device: GPUDevice;
  try {
    device = await adapter.requestDevice({
      requiredFeatures: [...features, ...subgroups ? ["subgroups"] : []] as GPUFeatureName[],
      requiredLimits: Object.fromEntries(RAISED_LIMITS.map((name) => [name, adapter.limits[name]])),
    });
  } catch (cause) {
    if (subgroups) return openDevice(false, which);
    throw new NoAdapterError(`${description} did not open: ${cause}. ${DRIVER_ADVICE}`, { cause });
  }
  const bufferBytes = device.limits.maxBufferSize!;
  const bindable = Math.min(device.limits.maxStorageBufferBindingSize!, bufferBytes, 2 ** 31);
  return {
    device,
    subgroupSize: subgroups ? subgroupMinSize : 1,
    info: {
      name: description,
      software: isFallbackAdapter,
      subgroups,
      bindingBytes: bindable - bindable % 16,
      bufferBytes,
    },
  };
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
