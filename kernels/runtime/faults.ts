// Faults that a kernel finds as it runs, such as an index out of bounds. The kernel writes one record
// to a log on the device. Each array knows the launches that its contents depend on, and a read of it
// brings the log along and throws their fault, so that checking costs no round trip.
import type { SumsiftError } from "../support/errors.ts";

/** The log is a ring with room for the records of this many faulty launches between two reads. */
const RECORDS = 32;
const RECORD_WORDS = 5;
/** The serial number of the last faulty launch, the number of faulty launches ever, and then the ring. */
export const LOG_WORDS = 2 + RECORDS * RECORD_WORDS;
/** The log is read once this many origins wait for it, which bounds their memory. */
const MOST_PENDING = 2 ** 17;

/** Sites are numbered from 1 in each shader. These two come first, and the subscripts follow. */
export const CUT_SHORT = 1;
const REFUSAL = 2;

/**
 * A thread keeps a fault in three variables, and logs it as it ends. It keeps its last one unless
 * `sumsift_keeps_first`, which made some loops three times as slow on an H200.
 */
export const FAULT_CODE = `var<private> sumsift_index: u32;
var<private> sumsift_size: u32;
fn sumsift_note(wrong: bool, site: u32, index: u32, size: u32) {
  let kept = wrong & (!sumsift_keeps_first | (sumsift_site == 0u));
  sumsift_site = select(sumsift_site, site, kept);
  sumsift_index = select(sumsift_index, index, kept);
  sumsift_size = select(sumsift_size, size, kept);
}
fn sumsift_check(index: u32, size: u32, site: u32) -> u32 {
  sumsift_note(index >= size, site, index, size);
  return index;
}
fn sumsift_fail(site: u32, value: u32, reported: u32) {
  if (sumsift_site == 0u) { sumsift_site = site; sumsift_index = value; sumsift_size = reported; }
}
fn sumsift_refuse(wrong: bool, place: u32) { sumsift_note(wrong, ${REFUSAL}u, place, 0u); }
fn sumsift_report() {
  if (sumsift_site == 0u || atomicLoad(&sumsift_log[0]) == sumsift.serial) { return; }
  if (atomicExchange(&sumsift_log[0], sumsift.serial) == sumsift.serial) { return; }
  let record = atomicAdd(&sumsift_log[1], 1u);
  if (record - sumsift.records_read >= ${RECORDS}u) { return; }
  let at = 2u + record % ${RECORDS}u * ${RECORD_WORDS}u;
  atomicStore(&sumsift_log[at], sumsift.serial);
  atomicStore(&sumsift_log[at + 1u], sumsift_site - 1u);
  atomicStore(&sumsift_log[at + 2u], sumsift_index);
  atomicStore(&sumsift_log[at + 3u], sumsift_size);
  atomicStore(&sumsift_log[at + 4u], sumsift_i);
}`;

/** A place in a shader that can fail, as the function that makes its error. */
export type Site = (index: number, length: number, thread: number) => SumsiftError;

interface Fault {
  error(): SumsiftError;
  thrown: boolean;
}

/** A launch that can find a fault, or the meeting of two origins, with the origins that it depends on. */
export interface Origin {
  /** Only a launch has these: its number, and the sites of its shader. */
  readonly serial?: number;
  readonly sites?: Site[];
  /** Present until its fate is known. */
  parents?: (Origin | undefined)[];
  /** The first fault among it and all that it depends on. */
  fault?: Fault;
}

/** Throws the fault of an origin, if it is known to have one. */
export function assertFaultless(origin: Origin | undefined): void {
  if (!origin?.fault) return;
  origin.fault.thrown = true;
  throw origin.fault.error();
}

export class FaultLog {
  readonly buffer: GPUBuffer;
  /** The serial number of the last launch. The device has its low 32 bits. */
  serial = 0;
  /** How many faulty launches the host knows of. */
  recordsRead = 0;
  /** The origins whose fate is not yet known, oldest first. */
  readonly #pending: Origin[] = [];
  /** The last faulty launch that the host knows of. */
  #last?: { serial: number; fault: Fault };

  constructor(device: GPUDevice) {
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC;
    this.buffer = device.createBuffer({ size: 4 * LOG_WORDS, usage });
  }

  get isDue(): boolean {
    return this.#pending.length >= MOST_PENDING;
  }

  /** Numbers a launch whose arrays have the origin `parent`. */
  addLaunch(parent: Origin | undefined, sites: Site[]): Origin {
    this.#pending.push({ serial: ++this.serial, sites, parents: [parent] });
    return this.#pending.at(-1)!;
  }

  /** The origin of what depends on both. */
  join(a: Origin | undefined, b: Origin | undefined): Origin | undefined {
    if (a?.fault || a === b || !b?.parents && !b?.fault) return a;
    if (b.fault || !a?.parents) return b;
    this.#pending.push({ parents: [a, b] });
    return this.#pending.at(-1);
  }

  /** Takes in a copy of the log that was made after the launches up to `end`. */
  update(words: Uint32Array, end: number): void {
    const whole = (low: number): number => this.serial - ((this.serial - low) >>> 0);
    const added = (words[1] - this.recordsRead) | 0, faults = new Map<number, Fault>();
    // A launch that found the ring full left no record. Any launch in that gap may be the one.
    const fill = (until: number): void => {
      const { serial, fault } = this.#last!;
      for (const each of this.#pending) {
        if (each.serial! > serial && each.serial! <= until) faults.set(each.serial!, fault);
      }
      this.#last!.serial = Math.max(serial, until);
    };
    let gap = false;
    for (let k = 0; k < Math.min(added, RECORDS); k++) {
      const at = 2 + (this.recordsRead + k) % RECORDS * RECORD_WORDS, serial = whole(words[at]);
      const [site, index, length, thread] = words.subarray(at + 1, at + RECORD_WORDS);
      if (serial <= this.#last?.serial!) {
        gap = true;
        continue;
      }
      if (gap) fill(serial), gap = false;
      const sites = this.#pending.find((each) => each.serial === serial)!.sites!;
      const fault = { error: () => sites[site](index, length, thread), thrown: false };
      faults.set(serial, fault);
      this.#last = { serial, fault };
    }
    if (gap || added > RECORDS) fill(whole(words[0]));
    this.recordsRead += Math.max(0, added);

    // A copy that was read in pieces may tell of later launches too.
    end = Math.max(end, this.#last?.serial ?? 0);
    const later = this.#pending.findIndex(({ serial = 0 }) => serial > end);
    for (const origin of this.#pending.splice(0, later < 0 ? Infinity : later)) {
      origin.fault = origin.parents!.find((parent) => parent?.fault)?.fault ??
        faults.get(origin.serial!);
      origin.parents = undefined;
    }
  }
}
