// Sends the candidates of a tile to the CPU engine, or to the debug engine.
import type { Source } from "../compiler/request.ts";
import { type Cpu, fitting } from "../executor/cpu.ts";
import { bytesOf, type HostArray, hostArray } from "../runtime/element.ts";
import { functionError } from "../runtime/function_errors.ts";
import { faultsOf } from "../runtime/functions.ts";
import { variantOf } from "../runtime/pipeline.ts";
import { Storage } from "../runtime/storage.ts";
import { LimitError } from "../support/errors.ts";
import { once } from "../support/once.ts";
import { sizeOf } from "../support/span.ts";
import { assemble } from "../support/wasm.ts";
import { DebugEvaluator } from "./debug.ts";
import { type Mode, moduleOf } from "./driver.wat.ts";
import { placeOfFault } from "./form.ts";
import type { Given, Job } from "./job.ts";
import { AT, PADDING } from "./layout.ts";
import { everyNth } from "./rows.ts";
import type { Rule } from "./rule.ts";
import { runTrial, type Trial, type Tried } from "./task.ts";
import type { Tile } from "./tile.ts";
import type { Finding } from "./wanted.ts";
import { ruleOnCpu } from "./wasm_task.ts";

type Values = Record<string, HostArray | number | bigint>;

/** The most that one measurement raises the size of a batch. */
const MAX_GROWTH = 16;
/** A row of so many variants repays tables of its own. */
const LONG_ROW = 512;
/** The most bytes of matches in a batch, and about the bytes that a match takes beside its columns. */
const MAX_MATCH_BYTES = 2 ** 27;
const MATCH_BYTES = 32;

function bytesIn({ buffer, byteOffset, byteLength }: HostArray): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

function aligned(address: number): number {
  return Math.ceil(address / 16) * 16;
}

/** A memory for all threads with the arrays among some values; and the numbers, each array's address and length among them. */
function share(
  { signature: { shader } }: Rule,
  values: Values,
): { inputs: WebAssembly.Memory; numbers: Values } {
  const numbers = { ...values }, arrays = Object.keys(shader.inputs);
  let end = PADDING;
  for (const name of arrays) {
    const { length, byteLength } = values[name] as HostArray;
    numbers[`${name}_length`] = length / shader.layouts![name].width;
    end = aligned((numbers[`${name}_address`] = end) + byteLength + PADDING);
  }
  if (end > 2 ** 32) {
    throw new LimitError(
      "The CPU engine takes inputs of up to 4 GiB in all. Give large data as `rows`, which may be of any size.",
    );
  }
  const pages = Math.ceil(end / 2 ** 16),
    inputs = new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
  for (const name of arrays) {
    new Uint8Array(inputs.buffer).set(
      bytesIn(values[name] as HostArray),
      Number(numbers[`${name}_address`]),
    );
  }
  return { inputs, numbers };
}

/** The CPU engine of one search. */
export class RuleCpu {
  readonly #shared = once(() => share(this.rule, this.values));
  readonly #rows = new WeakMap<Storage, Promise<HostArray>>();

  private constructor(
    private readonly rule: Rule,
    private readonly values: Values,
    private readonly debug: boolean,
  ) {}

  /** Arguments that are on a device are read back. */
  static async of(rule: Rule, given: Given, debug: boolean): Promise<RuleCpu> {
    const entries = Object.entries(given).map(async (
      [name, value],
    ) => [name, value instanceof Storage ? await value.read() : value]);
    return new RuleCpu(rule, Object.fromEntries(await Promise.all(entries)), debug);
  }

  async #rowsOf(
    { piece: { values }, step }: Job,
    first: number,
    lines: number,
  ): Promise<HostArray | undefined> {
    if (values instanceof Storage && !this.#rows.has(values)) this.#rows.set(values, values.read());
    const all = values instanceof Storage ? await this.#rows.get(values) : values;
    return all && everyNth(all, this.rule.rowWidth, [first, lines, step]);
  }

  async #compiled(
    cpu: Cpu,
    { form }: Job,
    mode: Mode,
    trial: Trial,
    rows?: HostArray,
  ): Promise<Tried & { ms: number }> {
    const { rule } = this, { inputs, numbers } = this.#shared();
    const { module, header, sites } = await variantOf(form, Object.values(mode), async () => {
      const { text, ...rest } = moduleOf(form, mode);
      return { module: await assemble(text), ...rest };
    });
    const rowsAddress = aligned(header.bytes + PADDING), slots = new Uint8Array(AT.picks);
    const { firstRow: first_row, rowStep: row_step, first: [j], lines: row_length } = trial;
    const all: Values = {
      ...numbers,
      first_row,
      row_step,
      j,
      row_length,
      row_address: rowsAddress,
    };
    header.slots.forEach(({ name, element }, k) =>
      hostArray(element, slots.buffer)[8 * k / bytesOf(element)] = all[name] as never
    );
    const fields = rule.columns.slice(2).map((
      [, type, width],
    ): [number, boolean, number] => [bytesOf(type) / 4, type === "f64", width]);
    const sent = rows && (cpu.threads > 0 ? bytesIn(rows).slice() : bytesIn(rows));
    const { fault, ...tried } = await cpu.run(ruleOnCpu, {
      ...trial,
      module,
      inputs,
      slots,
      rows: sent,
      rowsAddress,
      fields,
    });
    if (!fault) return tried as Tried & { ms: number };
    const [part, site] = sites[fault[0] - 1],
      faults = faultsOf(form.programs![part]!, rule.code[part] as Source, placeOfFault(rule));
    throw functionError(faults[site], [fault[1], fault[2], fault[3]]);
  }

  /** `bytes` is the memory that the tile may take. */
  async try(cpu: Cpu, job: Job, tile: Tile, bytes: number): Promise<Finding> {
    const { rule, rule: { columns, sign } } = this,
      { form, piece: { origin = 0 }, step } = job,
      wanted = job.wanted();
    const first = job.first + tile.lines[0] * step,
      rows = await this.#rowsOf(job, first, sizeOf(tile.lines));
    const matchBytes = columns.reduce(
      (sum, [, type, width]) => sum + width * bytesOf(type),
      MATCH_BYTES,
    );
    const room = tile.size === 1 ? 1 : Math.min(bytes, MAX_MATCH_BYTES) / matchBytes;
    const trial = { ...tile.onCpu(), wanted, firstRow: origin + first, rowStep: step, room },
      { across } = trial;
    const scores = "order" in wanted && wanted.order === "score", start = performance.now();
    const mode = {
      across,
      long: tile.size >= LONG_ROW * trial.lines,
      dense: step === 1,
      lists: "order" in wanted || across && wanted.kind === "counts",
      scores,
    };
    const tried = this.debug
      ? {
        ...fitting(runTrial(trial, new DebugEvaluator(rule, trial, mode, this.values, rows))),
        ms: performance.now() - start,
      }
      : await this.#compiled(cpu, job, mode, trial, rows);
    job.speed.stepsPerMs = Math.min(
      form.stepsEach * tile.padded / tried.ms,
      MAX_GROWTH * job.speed.stepsPerMs!,
    );
    const { met, length, counts, costs } = tried;
    if (!("order" in wanted)) {
      return {
        count: BigInt(met),
        counts: counts && { first: origin + first, step, each: counts },
      };
    }
    const matches: HostArray[] = columns.map(([, type], c) =>
      hostArray(type, tried[c].buffer as ArrayBuffer)
    );
    if (costs) matches.push(costs.map((cost) => sign! * cost + 0));
    return { count: BigInt(length), matches, cut: met > length };
  }
}
