import { InputError } from "../support/errors.ts";
import { PARAMETER_WORDS } from "./commands.ts";
import { bytesOf, hostArray, type Numeric, UNPACKED } from "./element.ts";
import type { Origin } from "./faults.ts";
import { pipelineOf } from "./pipeline.ts";
import { reportEarly } from "./read_back.ts";
import { AUTHORS, eachThread, HEADER_WORDS, type Shader } from "./shader.ts";
import type { Device, Storage } from "./storage.ts";

const GROUPS_A_DIMENSION = 65535;

/** The arrays and parameters of a launch, by name. Others are ignored. */
export type Arguments = Record<string, Storage | number | bigint>;

const words = new Uint32Array(PARAMETER_WORDS);
const views = Object.fromEntries(UNPACKED.map((type) => [type, hostArray(type, words.buffer)]));

function folded(groups: number): [number, number] {
  const rows = Math.ceil(groups / GROUPS_A_DIMENSION);
  return [Math.ceil(groups / rows), rows];
}

/** The same on the device, followed by the numbers of workgroups and of threads. */
const SIZING = eachThread(
  {
    name: "size a launch",
    inputs: { count: "u32" },
    outputs: { size: "u32" },
    params: { lanes: "u32" },
  },
  [`let groups = count[0] / lanes + u32(count[0] % lanes != 0u);
  let rows = max((groups + ${GROUPS_A_DIMENSION - 1}u) / ${GROUPS_A_DIMENSION}u, 1u);
  size[0] = (groups + rows - 1u) / rows;
  size[1] = rows;
  size[2] = 1u;
  size[3] = groups;
  size[4] = count[0];`],
);

/** What a launch needs to know of a shader: its arrays, inputs first, and then its other parameters. */
interface Form {
  arrays: { name: string; written: boolean; unit: number; width: number }[];
  params: [string, Numeric][];
}

const forms = new WeakMap<Shader, Form>();

function formOf(shader: Shader): Form {
  const { inputs, outputs, layouts, params = {} } = shader;
  const arrays = [inputs, outputs].flatMap((group) =>
    Object.entries(group).map(([name, type]) => ({
      name,
      written: group === outputs,
      unit: type.startsWith("vec4") ? 16 : 4,
      width: layouts?.[name]?.width ?? 1,
    }))
  );
  const form = { arrays, params: Object.entries(params) };
  forms.set(shader, form);
  return form;
}

function assertBindable(device: Device, shader: Shader, { arrays }: Form, args: Arguments): void {
  const quoted = (name: string): string => `"${name.replace(AUTHORS, "")}"`;
  for (const { name, written } of arrays) {
    if ((args[name] as Storage).device.common !== device.common) {
      throw new InputError(
        `${shader.name}: ${quoted(name)} is on another GPU. Upload it to this one.`,
      );
    }
    const twin = written &&
      arrays.find((other) => other.name !== name && args[other.name] === args[name]);
    if (twin) {
      throw new InputError(
        `${shader.name}: ${quoted(twin.name)} and ${
          quoted(name)
        } are the same array, and it is written. ` +
          "Pass it once, as an output, which can be read too.",
      );
    }
  }
}

/**
 * Queues a launch, and gives the origin that its outputs now have. With `tentative`, a shader
 * that does not compile harms nothing but its own pass.
 */
function queue(
  device: Device,
  shader: Shader,
  groups: number | Storage<"u32">,
  args: Arguments,
  tentative: boolean,
): Origin | undefined {
  const { link } = device, form = forms.get(shader) ?? formOf(shader), { arrays, params } = form;
  assertBindable(device, shader, form, args);
  const buffers: GPUBufferBinding[] = [];
  let origin = typeof groups === "number" ? undefined : groups.origin, shared = false;
  for (const { name, unit } of arrays) {
    const array = args[name] as Storage, { buffer, bytes } = array.allocation;
    const size = Math.ceil(array.length * bytesOf(array.type) / unit) * unit;
    if (size > bytes) {
      // Another library's buffer may end within the last vec4 that a kernel loads.
      using padded = array.slice();
      return queue(device, shader, groups, { ...args, [name]: padded }, tentative);
    }
    // A binding must hold one item, which the buffer of an empty array may not.
    buffers.push(size > 0 ? { buffer, size } : { buffer: link.blank(buffers.length) });
    origin = link.log.join(origin, array.origin);
    shared ||= array.shared;
  }
  if (groups === 0) return undefined;

  const { pipeline, layout, sites, sound, error } = pipelineOf(link, shader);
  if (!sound && !tentative) link.failWith(error);
  words.fill(0);
  words[0] = typeof groups === "number" ? groups : 0;
  if (sites) {
    origin = link.log.addLaunch(origin, sites);
    words.set([link.log.serial, link.log.recordsRead], 1);
    buffers.push({ buffer: link.log.buffer });
  }
  let at: number = HEADER_WORDS.length;
  for (const { name, written, width } of arrays) {
    const array = args[name] as Storage;
    words[at++] = array.length / width;
    if (written) array.origin = origin, array.writes++;
  }
  let threadsAt = 0;
  for (const [name, type] of params) {
    // A parameter of two words starts at an even one.
    const view = views[type], size = view.BYTES_PER_ELEMENT / 4, place = Math.ceil(at / size);
    if (name === "threads") threadsAt = at;
    view[place] = args[name] as number;
    at = size * (place + 1);
  }
  const grid = typeof groups === "number"
    ? folded(groups)
    : { buffer: groups.allocation.buffer, words: [0, threadsAt] };
  link.record({ name: shader.name, pipeline, layout, buffers, groups: grid }, words, !sound);
  if (shared) link.flush();
  return origin;
}

/**
 * Queues `groups` workgroups of a shader; nothing waits for them. If the shader does not compile,
 * the device fails, and every later read throws.
 */
export function launch(
  device: Device,
  shader: Shader,
  groups: number,
  args: Arguments,
): Origin | undefined {
  return queue(device, shader, groups, args, false);
}

/** Queues a shader that may hold a user's mistake. That throws here, and the device works on. */
export async function tryLaunch(
  device: Device,
  shader: Shader,
  groups: number | Storage<"u32">,
  args: Arguments,
): Promise<void> {
  const origin = queue(device, shader, groups, args, true);
  await compiled(device, shader);
  await reportEarly(device, origin);
}

/** Queues a shader from `eachThread`. */
export function launchThreads(
  device: Device,
  shader: Shader,
  threads: number,
  args: Arguments,
): Origin | undefined {
  return launch(device, shader, Math.ceil(threads / shader.lanes), { ...args, threads });
}

/** As {@link tryLaunch}, for a shader from `eachThread`. */
export function tryThreads(
  device: Device,
  shader: Shader,
  threads: number,
  args: Arguments,
): Promise<void> {
  return tryLaunch(device, shader, Math.ceil(threads / shader.lanes), { ...args, threads });
}

/** The same, for as many threads as the first item of `count` is when the launch's turn comes. */
export async function tryCounted(
  device: Device,
  shader: Shader,
  count: Storage<"u32">,
  args: Arguments,
): Promise<void> {
  let launched: Promise<void>;
  {
    using size = device.scratch("u32", 5);
    launchThreads(device, SIZING, 1, { count, size, lanes: shader.lanes });
    launched = tryLaunch(device, shader, size, { ...args, threads: 0 });
  }
  await launched;
}

/** Throws a `KernelError` if the shader does not compile. It costs no round trip. */
export async function compiled(device: Device, shader: Shader): Promise<void> {
  const error = await pipelineOf(device.link, shader).error;
  device.link.assertSound();
  if (error) throw error;
}
