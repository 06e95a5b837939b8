import { KernelError, LimitError } from "../support/errors.ts";
import type { Site } from "./faults.ts";
import { hintsFor } from "./hints.ts";
import type { Link } from "./link.ts";
import { type Authored, AUTHORS, hasAuthoredLoop, type Shader, usesF64 } from "./shader.ts";
import { compileError, type Dialect, sourceOf, textOf } from "./source.ts";

const KEPT_PIPELINES = 256;
const LONG_PIECE = 128;

/** A compiled shader. */
export interface Pipeline {
  pipeline: GPUComputePipeline;
  layout: GPUBindGroupLayout;
  /** Where it can fail. A shader that has these binds the fault log last. */
  sites?: Site[];
  /** False until it is known to have compiled. */
  sound: boolean;
  /** Resolves to the reason why it did not compile, if it did not. */
  error: Promise<KernelError | undefined>;
}

const caches = new WeakMap<
  Link,
  { known: WeakMap<Shader, Pipeline>; all: Map<string, Pipeline> }
>();

/** Rewrites a compiler report, which counts lines of generated code, in the author's own terms. */
function explain(name: string, pieces: (string | Authored)[], report: string): KernelError {
  const places = pieces.flatMap((piece) =>
    typeof piece === "string"
      ? piece.split("\n").map(() => undefined)
      : piece.text.split("\n").map((_, k) => ({ piece, line: k + 1 }))
  );
  const lines = report.split("\n").map((line) => line.trim());
  if (pieces.some((piece) => typeof piece !== "string" && piece.faults)) {
    return new KernelError(
      `The GPU's driver refused the code that was compiled from the function of "${name}". Try a smaller function, or another GPU.`,
      { cause: report },
    );
  }
  // The report quotes lines behind their numbers, and underlines the narrowest span last.
  const quoted = lines.flatMap((line, k) => {
    const number = /^(\d+) │/.exec(line)?.[1];
    return number && /\^/.test(lines[k + 1] ?? "") ? [Number(number)] : [];
  });
  const last = quoted.at(-1) ?? Number(/:(\d+):\d+/.exec(report)?.[1]);
  // A missing semicolon or bracket shows only at the first token after the author's code.
  const place = quoted.map((line) => places[line - 1]).findLast((place) => place) ??
    places[last - 1] ?? places[last - 2] ?? places[last];
  const reasons = lines
    .filter((line) => line && !/^(\d+ )?[│┌·]/.test(line))
    .map((line) => line.replace(/^(Shader .*error:|=)\s*/, ""))
    .filter((line) => line && !/^(Function|Expression|Entry point) .* is invalid$/.test(line));
  const reason = [...hintsFor(report), ...new Set(reasons)].join("\n");
  return compileError(
    name,
    place?.piece.names ? reason.replaceAll(AUTHORS, "") : reason,
    place?.piece,
    place?.line,
  );
}

function dialectOf({ info, checked, subgroups: { directive } }: Link, shader: Shader): Dialect {
  const indexes = shader.code.some((piece) =>
    typeof piece !== "string" && !piece.faults && piece.text.includes("[")
  );
  const fails = shader.code.some((piece) => typeof piece !== "string" && piece.faults?.length);
  const dialect = {
    watchLoops: info.software && hasAuthoredLoop(shader),
    checked: checked !== false && indexes,
    // A read past the halo gives a wrong item, and a later fault must not hide that cause.
    keepsFirst: checked === true || !!shader.halo,
    directive,
  };
  const refuses = !!shader.refusal || !!shader.halo;
  return { ...dialect, logs: dialect.watchLoops || dialect.checked || fails || refuses };
}

/** The WGSL that a link compiles for a shader. */
export function wgslOn(link: Link, shader: Shader): string {
  const dialect = dialectOf(link, shader), unrolled = !link.info.software;
  return textOf(shader, sourceOf(shader, dialect), { ...dialect, unrolled }).code;
}

function compile(link: Link, shader: Shader): Pipeline {
  const { device } = link;
  if (!link.info.f64 && usesF64(shader)) {
    throw new LimitError(
      `${shader.name} reckons in f64, which ${link.info.name} cannot do. ` +
        'Convert the data with `cast(xs, "f32")`, and use f32; `gpu.info.f64` tells which GPUs can.',
    );
  }
  const dialect = dialectOf(link, shader), { logs, checked } = dialect;
  const pieces = sourceOf(shader, dialect);
  // The software adapter takes seconds to compile what is unrolled, and gains little by it. The form
  // that hardware gets is still checked, so that tests without a GPU see its errors.
  const forms = (link.info.software ? [false, true] : [true]).map((unrolled) =>
    textOf(shader, pieces, { unrolled, checked })
  );
  const types: GPUBufferBindingType[] = [
    "uniform",
    ...Object.keys(shader.inputs).map(() => "read-only-storage" as const),
    ...Object.keys(shader.outputs).map(() => "storage" as const),
    ...logs ? ["storage" as const] : [],
  ];
  if (types.length - 1 > link.maxArrays) {
    throw new LimitError(
      `${shader.name} needs ${types.length - 1} arrays at once, the library's own included, and ` +
        `this GPU binds ${link.maxArrays}. Put some of them end to end in one array` +
        (checked ? ", or open the GPU with `checked: false`, which saves one." : "."),
    );
  }
  const compiled = { sound: false } as Pipeline, [{ sites }] = forms;
  if (logs) compiled.sites = sites;
  compiled.error = link.capture(() => {
    const [module] = forms.map(({ code }) => device.createShaderModule({ code }));
    const visibility = GPUShaderStage.COMPUTE;
    compiled.layout = device.createBindGroupLayout({
      entries: types.map((type, binding) => ({
        binding,
        visibility,
        buffer: { type, hasDynamicOffset: binding === 0 },
      })),
    });
    compiled.pipeline = device.createComputePipeline({
      layout: device.createPipelineLayout({ bindGroupLayouts: [compiled.layout] }),
      compute: { module, entryPoint: "sumsift_entry" },
    });
  }).then(async (error) => {
    compiled.sound = !error;
    if (!error) return undefined;
    // A mistake is reported more plainly in the code as it was written, without the tests of indices.
    const { code } = textOf(shader, pieces, { unrolled: true, checked: false });
    const plain = await link.capture(() => device.createShaderModule({ code }));
    return explain(shader.name, pieces, (plain ?? error).message);
  });
  return compiled;
}

/** How many more arrays a shader could bind. */
export function spareArrays(link: Link, shader: Shader): number {
  const log = Number(dialectOf(link, shader).logs);
  return link.maxArrays - log - Object.keys({ ...shader.inputs, ...shader.outputs }).length;
}

/** The library's longer pieces of code, each with a number. Looking one up is far quicker than quoting it. */
const pieces = new Map<string, number>();
let lastPiece = 0;

function shortened(piece: string | Authored): string | Authored | number {
  if (typeof piece !== "string" || piece.length < LONG_PIECE) return piece;
  if (pieces.size > 4 * KEPT_PIPELINES) pieces.clear();
  return pieces.get(piece) ?? (pieces.set(piece, ++lastPiece), lastPiece);
}

/** The pipeline of a shader. Equal shaders are compiled once. */
export function pipelineOf(link: Link, shader: Shader): Pipeline {
  if (!caches.has(link)) caches.set(link, { known: new WeakMap(), all: new Map() });
  const { known, all } = caches.get(link)!;
  if (!known.has(shader)) {
    const key = JSON.stringify({ ...shader, code: shader.code.map(shortened) });
    const pipeline = all.get(key) ?? compile(link, shader);
    all.delete(key);
    all.set(key, pipeline);
    if (all.size > KEPT_PIPELINES) all.delete(all.keys().next().value!);
    known.set(shader, pipeline);
  }
  return known.get(shader)!;
}

const variants = new WeakMap<object, Map<string, unknown>>();

/**
 * A shader that is described only once: for a small array, that takes longer than running it. It is
 * kept with its `owner`, a link or the shader that it is made from. The `key` must hold all else that
 * `make` depends on.
 */
export function variantOf<T>(owner: object, key: (string | number | boolean)[], make: () => T): T {
  if (!variants.has(owner)) variants.set(owner, new Map());
  const made = variants.get(owner)!, name = key.join();
  if (!made.has(name)) made.set(name, make());
  return made.get(name) as T;
}
