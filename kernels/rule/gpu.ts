// Tries the candidates of a tile on a GPU.
import { collect, countKept, type Source } from "../primitives/collect.ts";
import { mapValues } from "../primitives/columns.ts";
import { bytesOf, type HostArray, hostArray } from "../runtime/element.ts";
import {
  type Arguments,
  compiled,
  launchThreads,
  tryLaunch,
  tryThreads,
} from "../runtime/launch.ts";
import { readBack } from "../runtime/read_back.ts";
import { eachThread } from "../runtime/shader.ts";
import type { Device, Storage } from "../runtime/storage.ts";
import { KernelError, OutOfMemoryError } from "../support/errors.ts";
import { option, say } from "../support/message.ts";
import { sizeOf } from "../support/span.ts";
import type { Form } from "./form.ts";
import type { Given, Job } from "./job.ts";
import { everyNth } from "./rows.ts";
import { type Filter, LANES, type Lay, RANK_TYPES, RuleShaders, storeOf } from "./shaders.ts";
import type { Tile } from "./tile.ts";
import { type Finding, saltOf, type Wanted } from "./wanted.ts";

/** The most bytes of columns in a batch, so that a dense one is not long in coming. */
const MAX_COLUMN_BYTES = 2 ** 27;
/** The most places in the survey of a row. With a greater limit, the host chooses among all its matches. */
export const MAX_ROW_SLOTS = 1024;
/** The integer that stands for an infinite score. */
const INFINITE = 2 ** 62;

/** Is thrown for a tile whose matches are `excess` times too many. */
export class TooDense extends OutOfMemoryError {
  constructor(readonly excess: number) {
    super(say`The matches of one batch do not fit. Raise ${option("memoryLimit")}.`);
  }
}

/** The least merit in each row's places; and after those, whether a row has more matches than places. */
const ROW_THRESHOLDS = eachThread(
  {
    name: "thresholds of rows",
    inputs: { survey: "u32" },
    outputs: { thresholds: "u32" },
    params: { slots: "u32" },
  },
  [`var least = 0xffffffffu;
  for (var k = 1u; k <= slots; k++) { least = min(least, survey[i * (slots + 1u) + k]); }
  thresholds[i] = least;
  if (survey[i * (slots + 1u)] > slots) { thresholds[threads] = 1u; }`],
);

const shadersOfForms = new WeakMap<Form, RuleShaders>();

/** The shaders of a form. The type of a rank in WGSL is the first that it compiles with. */
async function shadersOf(device: Device, form: Form, lay: Lay): Promise<RuleShaders> {
  if (shadersOfForms.has(form)) return shadersOfForms.get(form)!;
  const { portable, sign } = form.rule,
    types = RANK_TYPES.filter((type) => type !== "f64" || device.info.f64);
  let first: unknown;
  for (const returned of sign && !portable ? types : [undefined]) {
    const shaders = new RuleShaders(form, returned);
    try {
      if (returned) await compiled(device, shaders.recording(lay, true).shader);
      return shadersOfForms.set(form, shaders), shaders;
    } catch (error) {
      if (!(error instanceof KernelError)) throw error;
      first ??= error;
    }
  }
  throw first;
}

/** The arguments of a search on a GPU. Typed arrays among them are uploaded, and `held` gets those. */
export function uploaded(device: Device, given: Given, held: DisposableStack): Arguments {
  return mapValues(
    given,
    (value) => ArrayBuffer.isView(value) ? held.use(device.upload(value)) : value,
  );
}

class TileRun {
  constructor(
    private readonly device: Device,
    private readonly shaders: RuleShaders,
    private readonly lay: Lay,
    private readonly groups: number,
    private readonly args: Arguments,
    private readonly held: DisposableStack,
  ) {}

  source(filter?: Filter, more?: Arguments): Source {
    const { device, shaders, lay, groups, args } = this, shader = shaders.matching(lay, filter);
    return {
      device,
      shader,
      args: { ...args, ...more },
      groups,
      tiles: groups,
      tilesPerGroup: 1,
      bits: lay.BITS,
      slot: 6,
    };
  }

  async survey(filter: Filter, slots: number, more?: Arguments): Promise<Storage<"u32">> {
    const { device, shaders, lay, groups, args, held } = this;
    const survey = held.use(
      device.zeros("u32", (filter.each ? Number(args.lines) : 1) * (slots + 1)),
    );
    await tryLaunch(device, shaders.survey(lay, filter), groups, {
      ...args,
      ...more,
      survey,
      slots,
    });
    return survey;
  }

  /** The columns of the first `most` matches of a source. `admit` is told how many it has. */
  async list(
    source: Source,
    most: number,
    scored: boolean,
    admit?: (total: number) => void,
  ): Promise<Finding> {
    const { device, device: { allocator, info }, args } = this,
      { shader, columns } = this.shaders.recording(this.lay, scored);
    // A mistake in the record should not wait for the first match to show.
    await compiled(device, shader);
    using ids = await collect(source, "u32", (total) => {
      admit?.(total);
      // There must be room for their ids, their columns and the copy to read.
      const bytes = Math.min(total, most) *
        columns.reduce((sum, [, type, width]) => sum + width * bytesOf(type), 0);
      const excess = Math.max(
        (4 * total + 2 * bytes) / allocator.room,
        bytes / Math.min(info.bindingBytes, MAX_COLUMN_BYTES),
      );
      if (excess > 1 && total > 1) throw new TooDense(excess);
    });
    const length = Math.min(ids.length, most), ends = { words: 0, doubles: 0 };
    if (length === 0) return { count: 0n };
    const spans = columns.map(([, type, width]) => {
      const { array, size } = storeOf(type);
      return { array, start: ends[array], end: ends[array] += size * width * length };
    });
    using words = device.scratch("u32", ends.words);
    using doubles = ends.doubles > 0 ? device.scratch("f64", ends.doubles) : undefined;
    await tryThreads(device, shader, length, { ...args, ids, words, doubles: doubles! });
    const data = await readBack(
      ...spans.map((span) => ({ ...span, array: span.array === "words" ? words : doubles! })),
    );
    const matches: HostArray[] = columns.map(([, type], c) =>
      hostArray(type, data[c].buffer as ArrayBuffer)
    );
    if (scored) matches.push(scoresOf(matches.pop()!));
    return { count: BigInt(length), matches };
  }

  /** A few more than the best of the tile: those that beat the bound, or else those that a survey leaves. */
  async best(
    { size, order, bound }: Wanted & { kind: "best" | "each" },
    more: Arguments,
  ): Promise<Finding> {
    const filter = { order, each: false }, few = 32 * size + 1024;
    const above = (threshold: number): Promise<Finding> => {
      const thresholds = this.held.use(this.device.upload(Uint32Array.of(threshold)));
      return this.list(
        this.source(filter, { ...more, thresholds }),
        Infinity,
        order === "score",
        (total) => {
          // Many scores tie. A first part of the tile may give a bound that rules out the rest.
          if (total > few) throw new TooDense(1);
        },
      );
    };
    try {
      if (bound !== undefined || this.groups * LANES * this.lay.BITS <= few) return await above(0);
    } catch (error) {
      if (!(error instanceof TooDense)) throw error;
    }
    const merits = await (await this.survey(filter, 4 * size + 256, more)).read();
    return await above(merits.sort().at(-size)!);
  }

  async each(
    { size, order }: Wanted & { kind: "best" | "each" },
    more: Arguments,
  ): Promise<Finding> {
    const { device, args, held } = this, lines = Number(args.lines), filter = { order, each: true };
    if (size > MAX_ROW_SLOTS) return await this.list(this.source(), Infinity, order === "score");
    const survey = await this.survey(filter, size, more),
      thresholds = held.use(device.zeros("u32", lines + 1));
    launchThreads(device, ROW_THRESHOLDS, lines, { survey, thresholds, slots: size });
    const found = await this.list(
      this.source(filter, { ...more, thresholds }),
      Infinity,
      order === "score",
    );
    return { ...found, cut: (await thresholds.read(lines))[0] === 1 };
  }
}

function scoresOf(column: HostArray): Float64Array {
  if (!(column instanceof BigInt64Array)) return new Float64Array(column as Float32Array);
  const words = new Int32Array(column.buffer), scores = new Float64Array(column.length);
  for (let k = 0; k < scores.length; k++) {
    const score = words[2 * k + 1] * 2 ** 32 + (words[2 * k] >>> 0);
    scores[k] = Math.abs(score) === INFINITE ? score * Infinity : score;
  }
  return scores;
}

export async function tryOnGpu(
  device: Device,
  job: Job,
  tile: Tile,
  given: Arguments,
): Promise<Finding> {
  using held = new DisposableStack();
  const { form, form: { rule }, piece: { values, origin = 0 }, step } = job, wanted = job.wanted();
  const first = job.first + tile.lines[0] * step,
    lines = sizeOf(tile.lines),
    { lay, args } = tile.onGpu(device, held);
  const rows = ArrayBuffer.isView(values)
    ? {
      rows: held.use(device.upload(everyNth(values, rule.rowWidth, [first, lines, step]))),
      first_held: 0,
      held_step: 1,
    }
    : { ...values && { rows: values }, first_held: first, held_step: step };
  const all = { ...given, ...args, ...rows, lines, first_row: origin + first, row_step: step };
  const shaders = await shadersOf(device, form, lay);
  const run = new TileRun(
    device,
    shaders,
    lay,
    Math.ceil(tile.padded / lay.BITS / LANES),
    all,
    held,
  );
  if (wanted.kind === "first") {
    return await run.list(run.source(), wanted.size, wanted.order === "score");
  }
  if (wanted.kind === "count") return { count: BigInt(await countKept(run.source())) };
  if (!("seed" in wanted)) {
    const each = await (await run.survey({ order: "place", each: true }, 0)).read();
    return {
      count: BigInt(each.reduce((a, b) => a + b, 0)),
      counts: { first: origin + first, step, each },
    };
  }
  const { order, seed, bound } = wanted,
    score = (bound ?? 0) * (order === "score" ? rule.sign! : 1);
  const [low, high] = saltOf(seed).map(BigInt);
  return await run[wanted.kind](wanted, {
    bounded: Number(bound !== undefined),
    bound: shaders.typeFor(order) === "i64"
      ? BigInt(Math.max(-INFINITE, Math.min(score, INFINITE)))
      : score,
    salt: high << 32n | low,
  });
}
