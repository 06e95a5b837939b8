// One search with a rule, from a call to its outcomes.
import { GPU_WORK, threadsFor } from "../executor/costs.ts";
import type { Executor } from "../executor/executor.ts";
import type { Placement, RunOptions } from "../executor/options.ts";
import { type Outcome, Run } from "../executor/run.ts";
import { divide } from "../executor/shard.ts";
import type { HostArray } from "../runtime/element.ts";
import { InputError, KernelError } from "../support/errors.ts";
import { option, say } from "../support/message.ts";
import { once } from "../support/once.ts";
import { partOf, WHOLE } from "../support/span.ts";
import { batchesOf } from "./batch.ts";
import { type Call, checkCall, itemsOf } from "./call.ts";
import type { Forms } from "./forms.ts";
import { uploaded } from "./gpu.ts";
import type { Engines } from "./job.ts";
import type { RowCounts } from "./row_counts.ts";
import { type Piece, piecesOf } from "./rows.ts";
import type { Column, Rule } from "./rule.ts";
import { Selection } from "./selection.ts";
import { Subsets, SubsetTile } from "./subsets.ts";
import { type Tile, VariantTile } from "./tile.ts";
import type { Finding, Wanted } from "./wanted.ts";
import type {} from "./worker.ts";

/** The source of a worker, unless this module has been bundled away from it. See ../search/run.ts. */
const ENDING = /\/rule\/run(\.[jt]s)$/.exec(import.meta.url)?.[1];
const WORKER = ENDING ? new URL(`./worker${ENDING}`, import.meta.url) : undefined;

/** The steps that a CPU core is taken to do in a millisecond, until a rule has been measured. */
const STEPS_A_MS = 1e6;

/** The least work for each worker. */
const LEAST_SHARE = 1e7;

/** The columns of a rule's matches, with their scores if it has a rank. */
export function columnsOf({ columns, sign }: Rule): Column[] {
  return sign ? [...columns, ["score", "f64", 1]] : columns;
}

/** This shard's candidates of a piece. Its lines are every `step`-th row from `first`. */
function tileOf(
  { choose }: Rule,
  piece: Piece,
  variants: number | Uint32Array,
  options: RunOptions,
): { tile: Tile; first: number; step: number; longest: number } {
  const { length, origin } = piece;
  if (!choose) {
    const { rows: [first, end, step], part } = divide(options, length, origin),
      longest = variants as number;
    return {
      tile: new VariantTile([0, Math.ceil((end - first) / step)], partOf([0, longest], part)),
      first,
      step,
      longest,
    };
  }
  const own = typeof variants === "number"
    ? variants
    : variants.subarray(origin, (origin ?? 0) + length);
  // Rows differ in length, so shards take equal parts of all the subsets.
  const subsets = new Subsets(choose, length, own),
    span = partOf([0, subsets.total], options.shard ?? WHOLE);
  return { tile: new SubsetTile(subsets, span), first: 0, step: 1, longest: subsets.longest };
}

interface Searching {
  forms: Forms;
  call: Call;
  options: RunOptions & Placement;
  debug: boolean;
  wanted(): Wanted;
  /** Is told the number of rows so far. */
  cover?(rows: number): void;
}

async function* findingsOf(
  executor: Executor,
  { forms, call: { job, given }, options, debug, wanted, cover }: Searching,
): AsyncGenerator<Finding> {
  const { rule } = forms,
    { engine } = executor,
    speed = debug ? { ...forms.speed, stepsPerMs: 1 } : forms.speed;
  await forms.general.get();
  using held = new DisposableStack();
  const engines: Engines = {
    gpu: once(() => uploaded(engine.device!, given, held)),
    cpu: once(async () => (await import("./cpu.ts")).RuleCpu.of(rule, given, debug)),
  };
  const variants = await itemsOf(job.items) ?? job.variants!;
  const assertItems = (fits: (given: number) => boolean): void => {
    if (typeof variants === "number" || fits(variants.length)) return;
    throw new InputError(
      `\`items\` must have a number for each row, but it has ${variants.length}, and there are ${rows} rows.`,
    );
  };
  // Workers are kept between searches, so the work of earlier ones helps to repay their start.
  const earlier = forms.cpuWork;
  const employ = (work: number): void => {
    const threads = Math.min(
      threadsFor(forms.cpuWork = earlier + work),
      Math.floor(work / LEAST_SHARE),
    );
    if (threads > Math.max(1, engine.cpu.threads)) engine.cpu.allow(threads);
  };
  let rows = 0, steps = 0;
  for await (const piece of executor.each(piecesOf(job.rows, rule.row))) {
    const streamed = piece.origin !== undefined;
    rows += piece.length, cover?.(rows);
    assertItems((length) => streamed ? length >= rows : length === rows);
    const { tile, first, step, longest } = tileOf(rule, piece, variants, options);
    if (tile.size === 0) continue;
    const form = await forms.for(given, piece, {
      rows,
      variants: longest,
      candidates: debug ? 0 : tile.size,
    });
    steps += form.stepsEach * tile.size;
    await engine.prepare({ threads: engine.cpu.threads, gpu: steps > GPU_WORK });
    if (form.double && engine.device?.info.f64 === false) {
      engine.leaveGpu(new KernelError("It has no 64-bit floats."));
    }
    if (!debug) employ(steps);
    const unit = streamed ? 0 : 1 / tile.size;
    const batches = batchesOf(
      { form, engines, speed, wanted, piece, first, step, unit },
      tile,
      engine.capacity,
    );
    let measured = 0;
    for await (const finding of executor.run(batches)) {
      // The first batches are small and run code that is not yet optimised, so they overstate the work.
      if (++measured > 2 && !debug && !engine.device) {
        employ(steps * STEPS_A_MS / speed.stepsPerMs!);
      }
      yield finding;
    }
  }
  assertItems((length) => length === rows);
}

/** A search that takes its arguments now, and starts when it is first collected. */
export function searchOf(
  forms: Forms,
  call: unknown[],
  use: "list" | "count" | RowCounts,
): Run<HostArray[]> {
  const { rule } = forms, debug = call[0] === "debug";
  return new Run(call[3] ?? {}, () => {
    const ranked = use === "list" && !!rule.sign,
      { snapshot, options } = checkCall(rule, call, ranked);
    const counts = typeof use === "object" ? use : undefined,
      selects = (["limitEach", "sample"] as const).find((key) => options[key]);
    const clash = counts && (selects ?? (options.limit !== undefined && "limit"));
    if (clash) {
      throw new InputError(say`countByRow counts every match. Leave out ${option(clash)}.`);
    }
    async function* outcomes(executor: Executor): AsyncGenerator<Outcome<HostArray[]>> {
      const selection = use === "list" || selects
        ? new Selection(
          ranked ? columnsOf(rule) : rule.columns,
          ranked ? rule.sign : undefined,
          options,
        )
        : undefined;
      const wanted = (): Wanted => selection?.wanted() ?? { kind: counts ? "counts" : "count" };
      const cover = (rows: number): void => counts?.cover(rows);
      const findings = snapshot.watching(
        findingsOf(executor, { forms, call: snapshot.value, options, debug, wanted, cover }),
      );
      for await (
        const outcome of executor.showing<Finding>(selection?.from(findings) ?? findings)
      ) {
        if (outcome.counts) counts!.add(outcome.counts);
        yield use === "list" ? outcome : { ...outcome, matches: undefined };
      }
    }
    return { options, worker: WORKER, ranked, outcomes };
  });
}
