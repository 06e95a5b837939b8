import { hasHardware } from "../runtime/adapter.ts";
import { deviceOf } from "../runtime/device_of.ts";
import type { Device } from "../runtime/storage.ts";
import {
  DeviceLostError,
  KernelError,
  messageOf,
  NoAdapterError,
  OutOfMemoryError,
  type SumsiftError,
} from "../support/errors.ts";
import { type Message, say } from "../support/message.ts";
import type { Capacity } from "./batch.ts";
import { Cpu, JOBS_A_WORKER } from "./cpu.ts";
import type { Placement, RunOptions } from "./options.ts";
import { Pace } from "./pace.ts";

/** The working memory of the CPU engine, where no limit is given. */
export const CPU_BYTES = 2 ** 31;

const GPU_FAULTS = [KernelError, NoAdapterError, DeviceLostError, OutOfMemoryError];

/** What the next piece of a search could make use of. */
export interface Demand {
  /** Workers that would repay starting; with none, the CPU engine runs on the calling thread. */
  threads: number;
  /** Whether a hardware GPU would repay opening. */
  gpu: boolean;
}

/** Whether the options ask for a GPU. */
export function asksForGpu({ device = "auto", gpu }: Placement): boolean {
  return device === "gpu" || device === "auto" && gpu !== undefined;
}

/** Whether a search would run on a hardware GPU. It opens no device. */
export async function wouldUseHardware(
  { device, gpu }: Placement,
  demand: Demand,
): Promise<boolean> {
  if (device === "cpu") return false;
  return gpu ? !gpu.info.software : (device === "gpu" || demand.gpu) && await hasHardware();
}

/** The GPU or the CPU, opened for one search when its plan is known. */
export class Engine implements Disposable {
  /** Why the search has left the GPU for the CPU, if it has. */
  fallback?: Message;
  device?: Device;
  readonly cpu: Cpu;
  readonly pace: Pace;

  /** `worker` is the source of the CPU engine's workers, if it can have any. */
  constructor(
    private readonly options: RunOptions & Placement,
    takeTurn: () => Promise<void>,
    worker?: URL,
  ) {
    this.cpu = new Cpu(worker);
    this.pace = new Pace(this, takeTurn);
  }

  get name(): "gpu" | "cpu" {
    return !this.fallback && (this.device || asksForGpu(this.options)) ? "gpu" : "cpu";
  }

  /** How many batches to have under way at once. */
  get concurrency(): number {
    return this.device ? 1 : Math.max(1, (JOBS_A_WORKER + 1) * this.cpu.threads);
  }

  get capacity(): Capacity {
    const { blocks = Infinity, memoryLimit = CPU_BYTES } = this.options, { pace } = this;
    if (!this.device) {
      const bytes = memoryLimit / this.concurrency;
      return { engine: "cpu", bytes, arrayBytes: bytes, workgroupBytes: Infinity, blocks, pace };
    }
    const { info, allocator, common: { link: { workgroupBudget: workgroupBytes } } } = this.device;
    const engine = info.software ? "software" : "hardware";
    return {
      engine,
      bytes: allocator.room,
      arrayBytes: info.bindingBytes,
      workgroupBytes,
      blocks,
      pace,
    };
  }

  /** Opens what the options ask for, or else what the demand repays. */
  async prepare(demand: Demand = { threads: 0, gpu: false }): Promise<void> {
    const { device = "auto", gpu, memoryLimit } = this.options;
    this.cpu.allow(demand.threads);
    if (this.device || this.fallback || device === "cpu") return;
    if (gpu) {
      this.device = deviceOf(gpu).share(memoryLimit);
    } else if (device === "gpu" || demand.gpu && await hasHardware()) {
      const { borrowDevice } = await import("../runtime/open.ts");
      this.device = await borrowDevice(memoryLimit).catch((error) => {
        if (this.leaveGpu(error)) return undefined;
        throw error;
      });
    }
  }

  /**
   * Goes on with the CPU, if `error` says that the GPU cannot run the search and `device` is `auto`.
   * The caller's own GPU is left only for a refused shader: its memory and its loss are theirs to see.
   */
  leaveGpu(error: unknown): boolean {
    const { device = "auto", gpu } = this.options;
    const unable = (gpu ? [KernelError] : GPU_FAULTS).some((kind) => error instanceof kind);
    if (device !== "auto" || !unable) return false;
    this.fallback = say`The GPU could not run this search, so the CPU did. ${
      messageOf(error as SumsiftError)
    }`;
    this.device?.[Symbol.dispose]();
    this.device = undefined;
    return true;
  }

  [Symbol.dispose](): void {
    this.cpu[Symbol.dispose]();
    for (const cause of this.device ? this.pace.splitFor : []) this.device!.common.splits[cause]++;
    this.device?.[Symbol.dispose]();
  }
}
