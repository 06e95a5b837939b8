// From the description of a shader to its WGSL: the bindings, the entry point and a user's code rewritten.
import { KernelError } from "../support/errors.ts";
import { type Accessed, accessorsOf, withAccesses } from "./access.ts";
import { CUT_SHORT, FAULT_CODE, LOG_WORDS, type Site } from "./faults.ts";
import { functionError } from "./function_errors.ts";
import { F64_BUILT_INS, hazardsIn, withChecks } from "./guards.ts";
import { haloCode, pastHalo, withHalo } from "./halo.ts";
import { layoutOf } from "./layout.ts";
import {
  type Authored,
  AUTHORS,
  HEADER_WORDS,
  parameterTypes,
  type Shader,
  usesF64,
} from "./shader.ts";
import { codeOf, prefixed, RewriteError, type Token, tokensOf } from "./tokens.ts";
import { constantsIn, unroll } from "./unroll.ts";

/** The arrays of a shader, as a user's code may index them. */
function accessedOf(
  { inputs, outputs, layouts = {}, shared = {} }: Shader,
): Record<string, Accessed> {
  const bound = Object.keys({ ...inputs, ...outputs })
    .map((name) => [name, { layout: layouts[name], dimensions: 1, written: name in outputs }]);
  const local = Object.entries(shared).map(([name, { layout, lengths }]) => [name, {
    layout: layout.wgsl === "atomic<f32>" ? layout : undefined,
    dimensions: lengths.length,
    written: true,
  }]);
  return Object.fromEntries([...bound, ...local]);
}

// Once its allowance is spent, the software adapter ends each loop after one pass. This loop makes
// three, by a bound that no compiler can foresee.
const LOOP_PROBE = `
  var probe = 0u;
  for (var k = 0u; k < 3u + sumsift.zero; k++) { probe = probe * 3u + 1u; }
  sumsift_note(probe != 13u && sumsift_site == 0u, ${CUT_SHORT}u, 0u, 0u);`;

/** What a device needs of a shader's text. */
export interface Dialect {
  /** Whether to report a loop that was cut short. */
  watchLoops: boolean;
  /** Whether to check the indices in a user's code. */
  checked: boolean;
  /** Whether it can find a fault for any reason. It then binds the fault log last. */
  logs: boolean;
  /** Whether a thread with several faults reports its first. */
  keepsFirst: boolean;
  /** What turns subgroups on. */
  directive: string;
}

/** The source of a shader, in pieces that each start a line. */
export function sourceOf(
  shader: Shader,
  { watchLoops, logs, keepsFirst, directive }: Dialect,
): (string | Authored)[] {
  const constants = { LANES: shader.lanes, ...shader.constants };
  const words = parameterTypes(shader).map(([name, type]) => [name, layoutOf(type).wgsl]);
  const fields = [...HEADER_WORDS.map((name) => `${name}: u32`)]
    .concat(words.map(([name, type]) => `param_${name}: ${type}`));
  const bindings = [
    "var<uniform> sumsift: SumsiftParameters",
    ...Object.entries(shader.inputs).map(([name, type]) => `var<storage> ${name}: array<${type}>`),
    ...Object.entries(shader.outputs)
      .map(([name, type]) => `var<storage, read_write> ${name}: array<${type}>`),
    ...logs ? [`var<storage, read_write> sumsift_log: array<atomic<u32>, ${LOG_WORDS}>`] : [],
  ];
  const head = [
    shader.subgroups ? directive : "",
    `struct SumsiftParameters { ${fields.join(", ")} }`,
    ...bindings.map((binding, k) => `@group(0) @binding(${k}) ${binding};`),
    ...words.map(([name, type]) => `var<private> ${name}: ${type};`),
    ...Object.entries(constants)
      .map(([name, value]) => `const ${name} = ${value}${typeof value === "number" ? "u" : ""};`),
    ...Object.entries(shader.shared ?? {}).map(([name, { layout: { wgsl, stored }, lengths }]) => {
      const item = wgsl.startsWith("atomic") ? stored : wgsl;
      return `var<workgroup> ${name}: ${
        lengths.reduceRight((type, n) => `array<${type}, ${n}>`, item)
      };`;
    }),
    ...Object.entries(accessedOf(shader)).map((entry) => accessorsOf(...entry)).filter(Boolean),
    "var<private> sumsift_i: u32; var<private> sumsift_site: u32;",
    logs ? `const sumsift_keeps_first = ${keepsFirst};\n${FAULT_CODE}` : "",
    ...shader.halo ? [haloCode(shader.halo)] : [],
  ];
  // A launch folds its workgroups into two dimensions, and so may have a few too many.
  const entry = `@compute @workgroup_size(LANES) fn sumsift_entry(
  @builtin(workgroup_id) sumsift_id: vec3u,
  @builtin(num_workgroups) sumsift_grid: vec3u,
  @builtin(local_invocation_index) sumsift_lane: u32,
) {
  let sumsift_group = sumsift_id.y * sumsift_grid.x + sumsift_id.x;
  if (sumsift_group >= sumsift.groups) { return; }
  ${words.map(([name]) => `${name} = sumsift.param_${name};`).join(" ")}
  ${logs ? "sumsift_i = sumsift_group * LANES + sumsift_lane;" : ""}
  main(sumsift_group, sumsift_lane);${watchLoops ? LOOP_PROBE : ""}
  ${logs ? "sumsift_report();" : ""}
}`;
  return [head.join("\n"), ...shader.code, entry];
}

function placeIn({ part, text }: Authored, line: number): string {
  return `line ${line} of its ${part}:\n  ${text.split("\n")[line - 1].trim()}`;
}

/** The error for a shader that is at fault at some line of a piece, or else in its declaration. */
export function compileError(
  name: string,
  reason: string,
  piece?: Authored,
  line: number = 1,
): KernelError {
  const where = piece
    ? placeIn(piece, line)
    : "its declaration (are its names free, and its brackets paired?):";
  return new KernelError(`Kernel "${name}" does not compile, at ${where}\n${reason}`);
}

/** The sites that every shader starts with: `CUT_SHORT`, and `REFUSAL` if it has one. */
function firstSites({ name, refusal }: Shader): Site[] {
  const cutShort = (): KernelError =>
    new KernelError(
      `Kernel "${name}" ran more than the 65,535 loop iterations that the software adapter allows ` +
        "a thread, so its result is wrong. Spread the work over more threads, or use a hardware GPU.",
    );
  return [cutShort, refusal ?? cutShort];
}

/** Of an array that is still `arriving`, only an index past its end is reported with the true length. */
function outOfBounds(kernel: string, array: string, place: string, arriving?: boolean): Site {
  return (index, length, thread) =>
    new KernelError(
      `Kernel "${kernel}" used index ${index | 0} of "${array}", ` +
        `whose length is ${arriving && (index | 0) < 0 ? "not yet known" : length}, ` +
        `in thread ${thread}, at ${place}\n` +
        "Test the index first, or pass a longer array. What the kernel wrote is not to be trusted.",
    );
}

/**
 * The WGSL of a shader's source, line for line, and the sites at which it can fail. Without
 * `unrolled`, its loops stay loops.
 */
export function textOf(
  shader: Shader,
  pieces: (string | Authored)[],
  { unrolled, checked }: { unrolled: boolean; checked: boolean },
): { code: string; sites: Site[] } {
  const sites = firstSites(shader);
  const own = Object.entries({ LANES: shader.lanes, ...shader.constants }).map((
    [name, value],
  ) => [name, `${value}u`]);
  const source = pieces.map((piece) => {
    if (typeof piece === "string" || !piece.faults) return piece;
    const first = sites.length + 1;
    sites.push(...piece.faults.map((fault): Site => (...found) => functionError(fault, found)));
    return piece.text.replaceAll("$site", `${first}u`);
  });
  const authors = constantsIn(
    source.flatMap((piece) => typeof piece === "string" ? [] : tokensOf(piece.text)),
  );
  const authored = new Map(
    source.filter((piece) => typeof piece !== "string")
      .map((piece) => [piece, prefixed(tokensOf(piece.text), piece.names ?? [], AUTHORS)]),
  );
  const { subscripts, refused } = hazardsIn(
    checked || authored.size > 0 && usesF64(shader)
      ? source.flatMap((piece) =>
        typeof piece === "string" ? tokensOf(piece) : authored.get(piece)!
      )
      : [],
  );
  const written = (
    tokens: Token[],
    constants: Record<string, string>,
    keyword: "const" | "let",
  ): string =>
    codeOf(unrolled ? unroll(tokens, constants, keyword) : tokens).replaceAll("@unroll", "");
  const code = source.map((piece) => {
    if (typeof piece === "string") {
      return piece.includes("@unroll")
        ? written(tokensOf(piece), Object.fromEntries(own), "const")
        : piece;
    }
    const { names = [] } = piece, tokens = authored.get(piece)!;
    const unprefixed = (text: string): string => piece.names ? text.replaceAll(AUTHORS, "") : text;
    const constants = Object.entries(authors).map((
      [name, value],
    ) => [names.includes(name) ? AUTHORS + name : name, value]);
    const siteOf = (array: string, line: number): number =>
      sites.push(outOfBounds(shader.name, unprefixed(array), placeIn(piece, line)));
    const { halo } = shader;
    const haloSiteOf = (line: number): number => {
      const place = placeIn(piece, line);
      const outside = outOfBounds(shader.name, halo!.array, place, !halo!.isLength);
      return sites.push(pastHalo(shader.name, halo!, place), outside) - 1;
    };
    try {
      const call = tokens.find((token) => refused.has(token));
      if (call) {
        throw new RewriteError(
          `\`${call.text}\` of an f64 is refused, since drivers cannot be trusted with it. Give it ` +
            `an f32, as in ${call.text}(f32(x)). These take f64: ${F64_BUILT_INS.join(", ")}.`,
          call.line,
        );
      }
      const near = halo ? withHalo(tokens, halo.array, haloSiteOf) : tokens;
      const tested = checked ? withChecks(near, subscripts, siteOf, piece.inBounds) : near;
      const accessing = withAccesses(tested, accessedOf(shader));
      return written(accessing, Object.fromEntries(constants), "let");
    } catch (error) {
      if (!(error instanceof RewriteError)) throw error;
      throw compileError(shader.name, unprefixed(error.message), piece, error.line);
    }
  }).join("\n");
  return { code, sites };
}
