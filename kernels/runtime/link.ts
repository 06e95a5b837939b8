import {
  DeviceLostError,
  KernelError,
  OutOfMemoryError,
  type SumsiftError,
} from "../support/errors.ts";
import type { AdapterInfo, Opened } from "./adapter.ts";
import { Commands, type Pass, PASSES } from "./commands.ts";
import { FaultLog } from "./faults.ts";
import type { Subgroups } from "./subgroups.ts";
import { PassTimer } from "./timing.ts";

/** Host writes wait for the next submit until they come to this many bytes. */
const WAITING_BYTES = 2 ** 20;
/** The largest item of an array. */
const BLANK_BYTES = 4096;
/** FXC compiles a shader that has this much workgroup memory, in a few arrays, in a few seconds. */
const FXC_WORKGROUP_BYTES = 4096;

/**
 * The connection to one `GPUDevice`. It gathers commands into few submits, keeps them in order
 * with host writes, and turns WebGPU's silent failures into errors at the next read.
 */
export class Link {
  readonly device: GPUDevice;
  readonly info: AdapterInfo;
  readonly subgroups: Subgroups;
  /**
   * Whether FXC compiles the shaders. Its time grows with the square of a workgroup array's length,
   * whatever the array's shape, because Deno has each word zeroed by a store of its own.
   */
  readonly fxc: boolean;
  /** The workgroup memory that the library's own shaders keep within. */
  readonly workgroupBudget: number;
  /** The most arrays that a shader can bind, and the most workgroup memory and lanes that it can have. */
  readonly maxArrays: number;
  readonly workgroupBytes: number;
  readonly maxLanes: number;
  readonly timer: PassTimer;
  readonly log: FaultLog;
  /** Once set, no result of this device can be trusted. */
  fault?: SumsiftError;
  /** The time that reads have waited for the device, without that of copying what they read. */
  waitedMs = 0;

  /** What the next submit will have. */
  readonly commands: Commands;
  /** Commands whose errors are not yet known. */
  readonly #unsettled = new Set<Promise<unknown>>();
  readonly #blanks: GPUBuffer[] = [];
  #waitingBytes = 0;

  /** `checked` is the option of `openGpu`. */
  constructor({ device, info, subgroups, fxc }: Opened, readonly checked?: boolean) {
    this.device = device;
    this.info = info;
    this.subgroups = subgroups;
    this.maxArrays = device.limits.maxStorageBuffersPerShaderStage!;
    this.workgroupBytes = device.limits.maxComputeWorkgroupStorageSize!;
    this.fxc = fxc;
    this.workgroupBudget = fxc ? FXC_WORKGROUP_BYTES : this.workgroupBytes;
    this.maxLanes = Math.min(
      device.limits.maxComputeInvocationsPerWorkgroup!,
      device.limits.maxComputeWorkgroupSizeX!,
    );
    this.timer = new PassTimer(device, PASSES);
    this.commands = new Commands(device, this.timer);
    this.log = new FaultLog(device);
    const self = new WeakRef(this);
    device.lost.then(({ message }) => self.deref()?.lose(message));
  }

  /** A buffer to bind in place of an empty array. Each binding has its own, since it may be written. */
  blank(binding: number): GPUBuffer {
    return this.#blanks[binding] ??= this.device.createBuffer({
      size: BLANK_BYTES,
      usage: GPUBufferUsage.STORAGE,
    });
  }

  /** Throws if the device has failed. */
  assertSound(): void {
    if (this.fault) throw this.fault;
  }

  lose(why: string): SumsiftError {
    return this.fault ??= new DeviceLostError(
      `The GPU was lost (${why}), and its arrays with it. Open it again and repeat the work; ` +
        "a lower memory limit helps where it ran out of memory.",
    );
  }

  /** Runs WebGPU calls, and resolves to the first error that they raise. */
  capture(calls: () => void): Promise<GPUError | undefined> {
    const filters: GPUErrorFilter[] = ["validation", "out-of-memory", "internal"];
    for (const filter of filters) this.device.pushErrorScope(filter);
    let popped: Promise<GPUError | null>[];
    try {
      calls();
    } finally {
      popped = filters.map(() => this.device.popErrorScope());
    }
    return Promise.all(popped).then((errors) => errors.find((error) => error) ?? undefined);
  }

  /** Takes the error that `outcome` may bring as the device's fault: every later read throws it. */
  failWith(outcome: Promise<SumsiftError | undefined>): void {
    const settled = outcome.then((error) => {
      this.fault ??= error;
      this.#unsettled.delete(settled);
    });
    this.#unsettled.add(settled);
  }

  /** Waits until it is known whether any command so far has failed. */
  async settle(): Promise<void> {
    await Promise.all(this.#unsettled);
  }

  /** Runs WebGPU calls that must not fail, unless the caller has `handled` that by then. */
  guard(calls: () => void, handled?: () => boolean): void {
    this.failWith(
      this.capture(calls).then((error) => {
        if (!error || handled?.()) return undefined;
        if (/device.* (lost|invalid)/i.test(error.message)) return this.lose(error.message);
        return error instanceof GPUOutOfMemoryError
          ? new OutOfMemoryError("The driver ran out of memory. Reopen with a lower memoryLimit.")
          : new KernelError(`WebGPU refused a command, so reopen the GPU: ${error.message}`);
      }),
    );
  }

  /** Records a launch. With `alone`, its pipeline may be invalid, and then only this launch is lost. */
  record(pass: Pass, parameters: Uint32Array, alone: boolean): void {
    if (alone || this.commands.passes === PASSES) this.flush();
    this.commands.launch(pass, parameters);
    if (alone) this.capture(() => this.commands.submit());
  }

  /** Writes host data after every command so far. WebGPU does it before those of the next submit. */
  write(buffer: GPUBuffer, offset: number, data: ArrayBufferView): void {
    if (this.commands.uses(buffer)) this.flush();
    this.guard(() => {
      this.device.queue.writeBuffer(buffer, offset, data as BufferSource);
      if ((this.#waitingBytes += data.byteLength) < WAITING_BYTES) return;
      this.#waitingBytes = 0;
      this.device.queue.submit([]);
    });
  }

  /** Hands the recorded commands and the writes to the device, without waiting for them. */
  flush(): void {
    if (this.commands.length + this.#waitingBytes === 0) return;
    this.#waitingBytes = 0;
    this.guard(() => this.commands.submit());
  }
}
