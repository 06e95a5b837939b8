import type { Device } from "../runtime/device.ts";
import type { Arguments } from "../runtime/launch.ts";
import type { Shader } from "../runtime/shader.ts";
import type { Source } from "./collect.ts";
import code from "./where.wgsl" with { type: "text" };

const LANES = 256;
/** Vec4s that a lane loads. */
const QUADS = 4;
/** With its count, a slot is a seventeenth of its tile; tiles up to 5.8% kept are read once. */
const SLOT = 240;

/** WGSL for a source that collects the numbers of its candidates. */
export const INDEX_WORDS = "fn word_of(candidate: u32) -> u32 { return candidate; }";

/** WGSL that gives `keep_four` from `fn keep_one(candidate: u32) -> bool`. */
export const ONE_BY_ONE = `fn keep_four(first: u32) -> u32 {
  var mask = 0u;
  for (var k = 0u; k < 4u && first + k < candidates; k++) { mask |= u32(keep_one(first + k)) << k; }
  return mask;
}`;

/** A source of `candidates` that are tested independently, by code with `keep_four` and `word_of`. */
export function where(
  device: Device,
  candidates: number,
  shader: Omit<Shader, "outputs" | "lanes">,
  args: Arguments,
): Source {
  const tiles = Math.ceil(candidates / (LANES * QUADS * 4));
  return {
    device,
    shader: {
      ...shader,
      lanes: LANES,
      params: { ...shader.params, candidates: "u32" },
      constants: { ...shader.constants, QUADS },
      code: [...shader.code, code],
    },
    args: { ...args, candidates },
    groups: tiles,
    tiles,
    tilesPerGroup: 1,
    bits: QUADS * 4,
    slot: SLOT,
  };
}
