// The one way that kernels collect output of unknown size; collect.wgsl.ts explains the method.
import { type Arguments, launch, tryLaunch } from "../runtime/launch.ts";
import { variantOf } from "../runtime/pipeline.ts";
import type { Shader } from "../runtime/shader.ts";
import type { Device, Storage } from "../runtime/storage.ts";
import commonCode from "./collect.wgsl.ts";
import firstCode from "./collect_first.wgsl.ts";
import secondCode from "./collect_second.wgsl.ts";
import unstashCode from "./collect_unstash.wgsl.ts";
import { OUTCOME_WORDS, outcomeOf, scanLevel } from "./scan.ts";
import { withGroupScan } from "./workgroup.ts";

const UNSTASH_LANES = 256;
/** The most words that a lane copies. */
const UNSTASH_STEPS = 12;
/** Tiles that spill set one of this many flags, since stores to a single word would queue up. */
const SPILL_FLAGS = 1024;

/** Candidates to choose from: code with the functions that collect.wgsl.ts needs, and its launch. */
export interface Source {
  device: Device;
  shader: Omit<Shader, "outputs">;
  args: Arguments;
  groups: number;
  tiles: number;
  /** At most 8. */
  tilesPerGroup: number;
  /** Candidates for each lane of a tile; at most 32. */
  bits: number;
  /** Words of stash for each tile; at least 2. */
  slot: number;
  /** Whether its code leaves the words to collect in `held`. Else they are the candidates' numbers. */
  held?: boolean;
}

function describePass(source: Source, pass: "first" | "second", slot: number): Shader {
  const { device, shader, tilesPerGroup, bits } = source;
  const kept = { offsets: "u32", stash: "u32" };
  const first = pass === "first";
  // Staging a whole tile may take half of the workgroup memory; the source needs the rest.
  const direct = !first && 8 * shader.lanes * bits > device.link.workgroupBudget;
  const staged = first ? tilesPerGroup * Math.max(1, slot) : direct ? 1 : shader.lanes * bits;
  const sum = tilesPerGroup > 2 ? "vec4u" : "u32";
  return withGroupScan(device, sum, {
    ...shader,
    name: first ? shader.name : `${shader.name}: second pass`,
    inputs: { ...shader.inputs, ...!first && kept },
    outputs: first ? { ...kept, outcome: "u32" } : { collected: "u32" },
    params: { ...shader.params, tiles: "u32" },
    constants: {
      ...shader.constants,
      TILES: tilesPerGroup,
      BITS: bits,
      SLOT: slot,
      STAGED: staged,
      DIRECT: direct,
      FLAGS: OUTCOME_WORDS,
      HELD: source.held ?? false,
    },
    code: [
      ...shader.code,
      `fn narrowed(counts: vec4u) -> Sum { return counts${sum === "u32" ? ".x" : ""}; }`,
      commonCode,
      first ? firstCode : secondCode,
    ],
  });
}

function passShader(source: Source, pass: "first" | "second", slot: number): Shader {
  const { device: { link }, shader, tilesPerGroup, bits, held = false } = source;
  const key = [pass, slot, tilesPerGroup, bits, held, link.workgroupBudget, link.subgroups.size];
  return variantOf(shader, key, () => describePass(source, pass, slot));
}

function unstash({ device, shader, tiles, slot }: Source, args: Arguments): void {
  const team = 2 ** Math.max(0, Math.ceil(Math.log2(slot / UNSTASH_STEPS)));
  const copier = variantOf(shader, ["unstash", slot], (): Shader => ({
    name: `${shader.name}: unstash`,
    lanes: UNSTASH_LANES,
    inputs: { offsets: "u32", stash: "u32" },
    outputs: { collected: "u32" },
    params: { tiles: "u32" },
    constants: { SLOT: slot, TEAM: team, STEPS: Math.ceil(slot / team) },
    code: [unstashCode],
  }));
  launch(device, copier, Math.ceil(tiles * team / UNSTASH_LANES), args);
}

/** Runs the first pass, and waits for the count: one read-back. `held` gets its arrays. */
async function firstPass(
  source: Source,
  slot: number,
  held: DisposableStack,
): Promise<{ total: number; spills: boolean; args: Arguments }> {
  const { device, tiles, groups } = source;
  const shader = passShader(source, "first", slot);
  const offsets = held.use(device.scratch("u32", tiles + 1));
  const stash = held.use(device.scratch("u32", tiles * slot));
  using outcome = device.zeros("u32", OUTCOME_WORDS + Math.min(Math.ceil(tiles / 64), SPILL_FLAGS));
  const args = { ...source.args, offsets, stash, outcome, tiles };
  await tryLaunch(device, shader, groups, args);
  scanLevel(offsets, offsets, outcome, { count: tiles });
  const words = await outcome.read();
  return { total: outcomeOf(words, "u32").total, spills: words.includes(1, OUTCOME_WORDS), args };
}

/** How many candidates the source keeps: one read-back. */
export async function countKept(source: Source): Promise<number> {
  using held = new DisposableStack();
  return (await firstPass(source, 0, held)).total;
}

/**
 * The words of the candidates that the source keeps, in order and exactly sized: one read-back.
 * `admit` is told their number before room is made for them.
 */
export async function collect<T extends "u32" | "i32" | "f32">(
  source: Source,
  type: T,
  admit?: (total: number) => void,
): Promise<Storage<T>> {
  using held = new DisposableStack();
  const { total, spills, args } = await firstPass(source, source.slot, held);
  admit?.(total);
  const { device, groups, slot } = source;
  using result = new DisposableStack();
  const collected = result.use(device.scratch(type, total));
  if (spills) {
    await tryLaunch(device, passShader(source, "second", slot), groups, { ...args, collected });
  }
  if (total > 0) unstash(source, { ...args, collected });
  result.move();
  return collected;
}
