import wideCode from "../../../primitives/wide.wgsl.ts";
import { variantOf } from "../../../runtime/pipeline.ts";
import type { Device, Storage } from "../../../runtime/storage.ts";
import { wordsOn } from "../../model/prepared.ts";
import type { Kept } from "./ids.ts";
import { keptOnGpu } from "./ids_gpu.ts";
import meetsCode from "./meets.wgsl.ts";
import type { Sieve } from "./sieve.ts";
import code from "./tables.wgsl.ts";
import type { TablesTask } from "./tables_cpu.ts";
import { STRIP } from "./task.ts";
import valueCode from "./value.wgsl.ts";

const LANES = STRIP / 32;
const SLOT = 6;
/** The most that the low halves of seven entries carry into, or borrow from, the high half. */
const CARRIES = 4;

const TABLES = {
  name: "search: tables",
  lanes: LANES,
  inputs: { masks: "vec4u", words: "u32", row_offsets: "u32", sieve: "vec2u", ends: "vec4u" },
  params: { blocks: "u32", lines: "u32", combinations: "u32" } as const,
  code: [wideCode, valueCode, meetsCode, code],
};

/** Combination `32 * lane + 4 * q + k` of a strip goes to word `k` of vec4 `q * LANES + lane`. */
function interleave(masks: Uint32Array, strips: number): Uint32Array {
  const laid = new Uint32Array(strips * STRIP);
  for (let c = 0; c < masks.length; c++) {
    const at = c & STRIP - 1;
    laid[c - at + 4 * ((at >> 2 & 7) * LANES + (at >> 5)) + (at & 3)] = masks[c];
  }
  return laid;
}

/** Runs a task of tables_cpu.ts on the GPU, and frees its words if they were `uploaded` ahead. */
export async function tablesOnGpu(
  device: Device,
  task: TablesTask,
  { pack, verify, carries, targets }: Sieve,
  uploaded?: Storage<"u32">,
): Promise<Kept> {
  const strips = Math.ceil(task.masks.length / STRIP);
  const lines = (task.offsets.length - 1) * targets.length / 2;
  const parts = Math.ceil(task.width / 5);
  const tilesPerGroup = device.link.fxc ? 2 : 8;
  // The rows go first, so that their upload overlaps the packing of the masks.
  using words = uploaded ?? wordsOn(device, task.words);
  using masks = device.upload(interleave(task.masks, strips));
  using row_offsets = device.upload(task.offsets);
  using sieve = device.upload(new BigUint64Array(targets.buffer));
  using ends = device.upload(task.ends);
  const constants = {
    PARTS: parts,
    WIDTH: Math.min(5 * parts, 32),
    PACK: pack,
    WORDS: tilesPerGroup / pack,
    VERIFY: verify,
    SLACK: carries ? CARRIES : 0,
    NARROW: task.narrow,
    WIDE: task.wide,
  };
  const shader = variantOf(TABLES, Object.values(constants), () => ({ ...TABLES, constants }));
  const args = {
    masks,
    words,
    row_offsets,
    sieve,
    ends,
    blocks: strips,
    lines,
    combinations: task.masks.length,
  };
  const [groups, tiles] = [Math.ceil(lines / tilesPerGroup) * strips, lines * strips];
  const source = {
    device,
    shader,
    args,
    groups,
    tiles,
    tilesPerGroup,
    bits: 32,
    slot: SLOT,
  };
  return await keptOnGpu(source, tiles * STRIP, task);
}
