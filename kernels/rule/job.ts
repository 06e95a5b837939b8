// What the batches of one piece of rows share.
import type { Cpu } from "../executor/cpu.ts";
import type { KernelSpeed } from "../executor/pace.ts";
import type { HostArray } from "../runtime/element.ts";
import type { Arguments } from "../runtime/launch.ts";
import type { Storage } from "../runtime/storage.ts";
import type { Form } from "./form.ts";
import type { Piece } from "./rows.ts";
import type { Tile } from "./tile.ts";
import type { Finding, Wanted } from "./wanted.ts";

/** The author's arguments, checked, by their names in the compiled code. */
export type Given = Record<string, HostArray | Storage | number | bigint>;

/** What each engine needs of a search. It is made when it is first needed. */
export interface Engines {
  gpu(): Arguments;
  cpu(): Promise<{ try(cpu: Cpu, job: Job, tile: Tile, bytes: number): Promise<Finding> }>;
}

export interface Job {
  form: Form;
  engines: Engines;
  speed: KernelSpeed;
  /** What is wanted, with the bound as it now stands. */
  wanted(): Wanted;
  piece: Piece;
  /** Line `k` is row `first + k * step` of the piece. */
  first: number;
  step: number;
  /** The weight of one candidate in the progress. */
  unit: number;
}
