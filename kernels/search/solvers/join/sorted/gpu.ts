// The GPU form of cpu.ts: bounds and `expand` make the pairs, `sort` orders the left ones, each
// right one looks its partners up, and `expand` and compaction turn those spans into matches.
import { boundsCode } from "../../../../primitives/bounds.ts";
import { collect, countKept } from "../../../../primitives/collect.ts";
import { eachOutput, itemCode } from "../../../../primitives/expand.ts";
import { reduce } from "../../../../primitives/reduce.ts";
import { outcomeOf, queueScan } from "../../../../primitives/scan.ts";
import { queueSort } from "../../../../primitives/sort.ts";
import { ONE_BY_ONE, where } from "../../../../primitives/where.ts";
import wideCode from "../../../../primitives/wide.wgsl.ts";
import { type Arguments, launchThreads } from "../../../../runtime/launch.ts";
import { readBack } from "../../../../runtime/read_back.ts";
import { eachThread } from "../../../../runtime/shader.ts";
import type { Device, Storage } from "../../../../runtime/storage.ts";
import { OutOfMemoryError } from "../../../../support/errors.ts";
import type { Joined, JoinTask } from "./cpu.ts";
import tuplesCode from "./tuples.wgsl.ts";

/** The most joined pairs to look at in a batch, and the most matches to bring back. */
const MAX_CANDIDATES = { hardware: 2 ** 28, software: 2 ** 22 };
const MAX_MATCHES = 2 ** 22;

const WITHIN = `// The span of the sorted keys that lie from low - less to high - less.
fn span_of(low: vec2u, high: vec2u, less: vec2u) -> vec2u {
  if (less64(high, less) || less64(high, low)) { return vec2u(); }
  let start = bound_of(select(subtract64(low, less), vec2u(), less64(low, less)), false);
  let last = subtract64(high, less);
  if (start == sorted_length || less64(last, sorted[start])) { return vec2u(); }
  return vec2u(start, bound_of(last, true) - start);
}`;

const SPANS = eachThread({
  name: "search: find pairs",
  inputs: { windows: "vec4u", firsts: "vec2u", sorted: "vec2u" },
  outputs: { starts: "u32", offsets: "u32" },
}, [`let window = windows[i / firsts_length];
let span = span_of(window.xy, window.zw, firsts[i % firsts_length]);
starts[i] = span.x;
offsets[i] = span.y;`], [...boundsCode("u64"), WITHIN]);

const PAIR = { firsts: "vec2u", seconds: "vec2u", starts: "u32" };
/** The low end of the window of left sums. */
const BASE = { base_low: "u32", base_high: "u32" } as const;
const PAIR_SUM = "let sum = add64(firsts[item % firsts_length], seconds[starts[item] + rank]);";

const LEFT = eachOutput(
  {
    name: "search: left sums",
    inputs: PAIR,
    outputs: { keys: "vec2u", order: "u32" },
    params: BASE,
  },
  `${PAIR_SUM} keys[i] = subtract64(sum, vec2u(base_low, base_high)); order[i] = i;`,
  [wideCode],
);

const PROBE = eachOutput(
  {
    name: "search: look up",
    inputs: { ...PAIR, ends: "vec4u", sorted: "vec2u" },
    outputs: { joined_starts: "u32", joined_offsets: "u32" },
    params: BASE,
  },
  `${PAIR_SUM}
let wanted = ends[item / firsts_length];
let span = span_of(wanted.xy, wanted.zw, add64(sum, vec2u(base_low, base_high)));
joined_starts[i] = span.x;
joined_offsets[i] = span.y;`,
  [...boundsCode("u64"), WITHIN],
);

/** The arrays that lie end to end in `tables`, since a GPU may bind only eight. */
const TABLES = [
  "left_offsets",
  "left_starts",
  "right_offsets",
  "right_starts",
  "tags_a",
  "tags_b",
  "tags_c",
  "tags_d",
  "bounds",
];
const TRACE = {
  inputs: { tables: "u32", joined_offsets: "u32", joined_starts: "u32", order: "u32" },
  params: Object.fromEntries(
    [...TABLES, "tag_words", "min_size", "max_size"].map((name) => [name, "u32" as const]),
  ),
};
const TRACE_CODE = [wideCode, itemCode("joined"), tuplesCode];
const FILTER = { name: "search: filter", ...TRACE, code: [...TRACE_CODE, ONE_BY_ONE] };
const TUPLES = eachThread(
  {
    name: "search: trace matches",
    inputs: { ...TRACE.inputs, kept: "u32" },
    outputs: { tuples: "vec4u" },
    params: TRACE.params,
  },
  ["if (kept_length > 0u) { tuples[i] = tuple_of(kept[i]); } else { tuples[i] = tuple_of(i); }"],
  TRACE_CODE,
);

function tooMany(): OutOfMemoryError {
  return new OutOfMemoryError("One batch has too many pairs.");
}

/** Turns each array's counts into offsets, and returns their totals: one read-back. */
async function totalsOf(...arrays: Storage<"u32">[]): Promise<number[]> {
  using held = new DisposableStack();
  const scans = arrays.map((counts) =>
    held.use(queueScan(counts, counts, { count: counts.length - 1 }))
  );
  const outcomes = await readBack(...scans.map((array) => ({ array })));
  try {
    return outcomes.map((words) => outcomeOf(words as Uint32Array, "u32").total);
  } catch {
    throw tooMany();
  }
}

/** The pairs of two tables whose sums lie in some windows, as a span of the second for each first. */
interface PairSpans {
  firsts: Storage;
  seconds: Storage;
  starts: Storage;
  sumsift_offsets: Storage<"u32">;
}

/** Queues the spans of the pairs that lie in each window. */
function queuePairSpans(
  device: Device,
  held: DisposableStack,
  ends: Uint32Array,
  tables: Uint32Array[],
): PairSpans {
  const [firsts, seconds] = tables.map(({ buffer }) =>
    held.use(device.upload(new BigUint64Array(buffer)))
  );
  using windows = device.upload(ends);
  const starts = held.use(device.scratch("u32", firsts.length * ends.length / 4));
  const offsets = held.use(device.scratch("u32", starts.length + 1));
  launchThreads(device, SPANS, starts.length, {
    windows,
    firsts,
    sorted: seconds,
    starts,
    offsets,
  });
  return { firsts, seconds, starts, sumsift_offsets: offsets };
}

function sortedLeft(device: Device, args: Arguments, count: number, bits: number): Storage[] {
  using keys = device.scratch("u64", count);
  using order = device.scratch("u32", count);
  launchThreads(device, LEFT, count, { ...args, keys, order });
  return queueSort([keys, order], bits);
}

/** Filters the joined pairs, and counts them or traces each back to its four entries. */
async function matchesOf(
  device: Device,
  task: JoinTask,
  sides: PairSpans[],
  joined: Arguments,
  candidates: number,
): Promise<Joined> {
  const { tags = [], stride = 0, bounds = [], minSize = 0, maxSize = 0 } = task.filter ?? {};
  const wanted = task.filter ? candidates : Math.min(candidates, task.most);
  if (wanted > MAX_CANDIDATES[device.info.software ? "software" : "hardware"]) throw tooMany();
  const spans = sides.flatMap((side) => [side.sumsift_offsets, side.starts]);
  const parts = [...spans, ...tags].concat(bounds);
  using tables = device.scratch("u32", parts.reduce((sum, { length }) => sum + length, 0));
  const args: Arguments = {
    ...joined,
    tables,
    tag_words: stride,
    min_size: minSize,
    max_size: maxSize,
  };
  for (let k = 0, at = 0; k < TABLES.length; at += parts[k++]?.length ?? 0) {
    const part = parts[k];
    args[TABLES[k]] = at;
    if (part instanceof Uint32Array) tables.write(part, at);
    else if (part) tables.copy(part, at);
  }
  const source = where(device, candidates, FILTER, args);
  if (!task.list) return { count: BigInt(await countKept(source)), tuples: new Uint32Array() };

  using kept = task.filter ? await collect(source, "u32") : device.scratch("u32", 0);
  const count = task.filter ? Math.min(kept.length, task.most) : wanted;
  if (count > MAX_MATCHES) throw tooMany();
  using tuples = device.scratch("u32", 4 * count);
  launchThreads(device, TUPLES, count, { ...args, kept, tuples });
  return { count: BigInt(count), tuples: await tuples.read() };
}

/** Runs a task whose window spans `bits`. */
export async function joinOnGpu(device: Device, task: JoinTask, bits: number): Promise<Joined> {
  using held = new DisposableStack();
  const left = queuePairSpans(device, held, task.window, task.sums.slice(0, 2));
  const right = queuePairSpans(device, held, task.rights, task.sums.slice(2));
  const [lefts, rights] = await totalsOf(left.sumsift_offsets, right.sumsift_offsets);
  const base = { base_low: task.window[0], base_high: task.window[1] };
  const ends = held.use(device.upload(task.ends));
  const [sorted, order] = sortedLeft(device, { ...left, ...base }, lefts, bits).map((a) =>
    held.use(a)
  );
  const joined_starts = held.use(device.scratch("u32", rights));
  const joined_offsets = held.use(device.zeros("u32", rights + 1));
  launchThreads(device, PROBE, rights, {
    ...right,
    ...base,
    ends,
    sorted,
    joined_starts,
    joined_offsets,
  });
  sorted[Symbol.dispose]();

  const tuples = new Uint32Array();
  if (!task.list && !task.filter) return { count: await reduce(joined_offsets), tuples };
  const [candidates] = await totalsOf(joined_offsets);
  if (candidates === 0) return { count: 0n, tuples };
  return await matchesOf(
    device,
    task,
    [left, right],
    { joined_offsets, joined_starts, order },
    candidates,
  );
}
