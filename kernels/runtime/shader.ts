import type { SumsiftError } from "../support/errors.ts";
import type { Numeric } from "./element.ts";
import type { FunctionFault } from "./function_errors.ts";
import type { HaloInput } from "./halo.ts";
import type { Layout } from "./layout.ts";
import { placesOf, tokensOf } from "./tokens.ts";

/** What an author's own names start with in the compiled code, where they must be kept apart. */
export const AUTHORS = "user_";

/** WGSL that a user wrote. Errors in it are reported by its own line numbers. */
export interface Authored {
  /** What the user knows it as, such as "body". */
  part: string;
  text: string;
  /** Its names that are compiled with a prefix, to keep them apart from the library's. */
  names?: string[];
  /** Subscripts in it that are known to be in bounds, as they are compiled: "user_xs[j]". */
  inBounds?: string[];
  /**
   * Present if it was compiled from a function, and so needs no rewriting: how each of its checks
   * fails. `$site` stands for the number of the first.
   */
  faults?: FunctionFault[];
}

/** The description of a shader, from which its bindings and its entry point are generated. */
export interface Shader {
  name: string;
  /** Threads in a workgroup; the code sees it as `LANES`. */
  lanes: number;
  /** The WGSL item type of each array that is only read. Every array `x` comes with `x_length`. */
  inputs: Record<string, string>;
  /** The same for arrays that are written. */
  outputs: Record<string, string>;
  /** How the items lie in those of the arrays that a user declared. */
  layouts?: Record<string, Layout>;
  /** Variables in workgroup memory that a user declared, each with the lengths of its dimensions. */
  shared?: Record<string, { layout: Layout; lengths: number[] }>;
  /**
   * Values that change from launch to launch. A branch around a barrier must read `x` as
   * `sumsift.param_x`, which the compiler can prove to be the same in every lane.
   */
  params?: Record<string, Numeric>;
  /** Values that are fixed when it is compiled. Numbers are u32. */
  constants?: Record<string, number | boolean>;
  /** An input that is bound in part. A user's WGSL must name it only before a subscript. */
  halo?: HaloInput;
  /** Whether it uses subgroup operations. */
  subgroups?: boolean;
  /** The error for bad input, which its code reports with `sumsift_refuse(wrong, place)`. */
  refusal?(place: number): SumsiftError;
  /** WGSL that defines `fn main(group: u32, lane: u32)`. */
  code: (string | Authored)[];
}

/**
 * The parameter words of a launch: these, then the lengths of the arrays, then `params`. `zero` is a 0
 * that a driver's compiler cannot fold.
 */
export const HEADER_WORDS = ["groups", "serial", "records_read", "zero"] as const;

/** Every parameter word after the header, with its type. */
export function parameterTypes(shader: Shader): [string, Numeric][] {
  const lengths = Object.keys({ ...shader.inputs, ...shader.outputs })
    .map((name): [string, Numeric] => [`${name}_length`, "u32"]);
  return [...lengths, ...Object.entries(shader.params ?? {})];
}

/** Whether a user's code has one of some names. */
export function mentions(code: (string | Authored)[], names: readonly string[]): boolean {
  return code.some((piece) =>
    typeof piece !== "string" && names.some((name) => piece.text.includes(name)) &&
    placesOf(tokensOf(piece.text), names).length > 0
  );
}

/** The built-ins that every lane of a workgroup must reach together. */
export const BARRIER = ["workgroupBarrier", "storageBarrier", "workgroupUniformLoad"];

/** Whether a user's code has a loop, which the software adapter might cut short unannounced. */
export function hasAuthoredLoop({ code, layouts = {}, shared = {} }: Shader): boolean {
  const all = [...Object.values(layouts), ...Object.values(shared).map(({ layout }) => layout)];
  return mentions(code, ["for", "while", "loop", "switch"]) ||
    all.some(({ wgsl }) => wgsl === "atomic<f32>");
}

/** Whether it reckons in 64-bit floats, which standard WGSL lacks. */
export function usesF64({ code, inputs, outputs, params }: Shader): boolean {
  const texts = code.map((piece) => typeof piece === "string" ? piece : piece.text);
  return [...texts, ...Object.values({ ...inputs, ...outputs, ...params })]
    .some((text) =>
      /f64|lf\b/.test(text) && tokensOf(text).some((token) => /^(f64|[\d.].*lf)$/.test(token.text))
    );
}

/**
 * A shader that runs `body` once for each `i` below its parameter `threads`. If a user's code has a
 * barrier, no lane can be left out, so `threads` must then fill whole workgroups.
 */
export function eachThread(
  shader: Omit<Shader, "lanes" | "code">,
  body: (string | Authored)[],
  helpers: (string | Authored)[] = [],
): Shader {
  const runs = mentions([...helpers, ...body], BARRIER) ? "true" : "i < threads";
  const main = `fn main(sumsift_group: u32, sumsift_lane: u32) {
  let i = sumsift_group * LANES + sumsift_lane;
  if (${runs}) { sumsift_thread(i); }
}`;
  return {
    ...shader,
    lanes: 256,
    params: { threads: "u32", ...shader.params },
    code: [...helpers, "fn sumsift_thread(i: u32) {", ...body, "}", main],
  };
}
