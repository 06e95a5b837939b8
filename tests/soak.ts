// Runs thousands of mixed random queries on both engines at once, with cancellations and failing
// allocations, and checks that the answers agree with brute force and that memory stays flat. The
// kinds of query are in KINDS.
//
//   deno task test:soak [QUERIES] [KIND...]
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { reclaim } from "../kernels/runtime/reclaim.ts";
import { compact, countSums, findSums, openGpu, OutOfMemoryError, TimeLimitError } from "../mod.ts";
import { rowSearch } from "../scripts/bench/workloads.ts";
import { agrees } from "./kernels/compiler/agreement.ts";
import { ruleAgrees, ruleCases } from "./kernels/rule/modular.ts";
import { bruteForce, comparable, listQueries } from "./kernels/search/brute_force.ts";
import {
  equations,
  knapsacks,
  latticeAgrees,
  latticeCases,
  listsAsBruteForce,
  ranksAsBruteForce,
  sparseQueries,
} from "./kernels/search/cases.ts";
import {
  algorithms,
  assertSelected,
  breakdowns,
  countsAgree,
  queries,
  sampleAgrees,
  samples,
  selections,
  selectsAsBruteForce,
  shardsAgree,
} from "./kernels/search/checks.ts";
import { hashJoinAgrees } from "./kernels/search/plans.ts";
import { assertSame, draw, take, words } from "./support.ts";

const AT_ONCE = 4;
const MiB = 2 ** 20;
/** The largest memory limit of a query. A tally may fill it. */
const MOST_BYTES = 2 * MiB;

const tables = fc.tuple(
  fc.constantFrom("medium", "dense"),
  fc.nat(12),
  fc.integer({ min: 250, max: 600 }),
  fc.nat(900),
)
  .map(([density, count, combinations, max]) => {
    const { rows, ...query } = rowSearch(density, count, combinations);
    return {
      ...query,
      rows: Array.from({ length: count }, (_, r) => rows.row(r).value),
      target: { min: max - 200, max },
    };
  });
const lists = fc.oneof(listQueries(9), listQueries(6, 4));
const withEquations = listQueries(8).filter(({ constraints = [] }) =>
  constraints.some(({ target }) => typeof target === "bigint")
);
const unranked = fc.tuple(queries, fc.record({ algorithm: algorithms }));

/** Many random queries have no match, so this favours the cases whose query has one. */
function mostlyMatching(cases, queryOf = ([query]) => query) {
  const matching = cases.filter((each) => bruteForce(queryOf(each)).length > 0);
  return fc.oneof({ arbitrary: matching, weight: 3 }, cases);
}

async function listsAgree(query, options) {
  const expected = bruteForce(query);
  assert.deepEqual(comparable(await findSums(query, options), query), comparable(expected, query));
  assert.equal(await countSums(query, options), BigInt(expected.length));
}

/** A search that runs out of time gives only true matches, and says that it did. */
async function agreesInTime(query, options, tally) {
  const found = await findSums(query, options), count = assertSelected(found, query, options);
  tally.timedOut += Number(found.timedOut ?? false);
  await countSums(query, options).then(
    (total) => assert.equal(total, BigInt(count)),
    (error) => {
      if (!(error instanceof TimeLimitError)) throw error;
      assert.ok(error.count <= count);
    },
  );
}

/** For each kind of query: its random cases, and the check of one under some options. */
const KINDS = {
  table: [tables, listsAgree],
  list: [
    mostlyMatching(fc.tuple(lists, fc.constantFrom(undefined, "join", "tally", "branch"))),
    ([query, algorithm], options) => listsAgree(query, { ...options, algorithm }),
  ],
  hash: [mostlyMatching(fc.oneof(withEquations, listQueries(7)), (query) => query), hashJoinAgrees],
  ranking: [
    mostlyMatching(selections),
    ([query, own], options) => selectsAsBruteForce(query, { ...own, ...options }),
  ],
  sample: [mostlyMatching(samples), sampleAgrees],
  countBy: [mostlyMatching(breakdowns), countsAgree],
  shards: [
    mostlyMatching(fc.tuple(lists, fc.integer({ min: 2, max: 3 }), algorithms)),
    // Each shard has a memory limit of its own, and that of the third is MOST_BYTES.
    ([query, count, algorithm], { memoryLimit: _, ...options }) =>
      shardsAgree(query, count, { ...options, algorithm }).catch((error) => {
        // Shards plan alike whatever memory they have, so a tally's table may not fit on the GPU.
        const tooLarge = algorithm === "tally" && /^Cannot allocate/.test(error.message);
        throw tooLarge && options.gpu ? new Error("The tally algorithm cannot run here.") : error;
      }),
  ],
  timeLimit: [
    fc.tuple(mostlyMatching(fc.oneof(selections, unranked)), fc.constantFrom(0, 1, 3, 10, 30, 100)),
    ([[query, own], timeLimit], options, tally) =>
      agreesInTime(query, { ...own, ...options, timeLimit }, tally),
  ],
  knapsack: [knapsacks, ranksAsBruteForce],
  propagation: [sparseQueries, listsAsBruteForce],
  // A beam's histograms on a GPU take more than the smaller memory limit.
  lattice: [
    latticeCases,
    (own, options, tally) => latticeAgrees(own, { ...options, memoryLimit: 2 ** 17 }, tally),
  ],
  wide: [equations, listsAsBruteForce],
  program: [fc.nat(), (seed, { gpu }) => agrees(gpu ?? "cpu", seed, 1)],
  rule: [
    ruleCases,
    (own, { gpu, signal, onProgress }) =>
      ruleAgrees(gpu, { ...own, memoryLimit: own.memoryLimit ?? MOST_BYTES, signal, onProgress }),
  ],
};

function casesOf(kinds) {
  return fc.oneof(...kinds.map((kind) =>
    fc.record({
      kind: fc.constant(kind),
      own: KINDS[kind][0],
      memoryLimit: fc.constantFrom(2 ** 15, MOST_BYTES),
      cancelAt: fc.oneof({ arbitrary: fc.constant(Infinity), weight: 4 }, fc.nat(3)),
    })
  ));
}

async function check(gpu, { kind, own, memoryLimit, cancelAt }, tally) {
  for (const where of kind === "rule" ? [{ gpu }] : [{ gpu }, { device: "cpu" }]) {
    const stop = new AbortController();
    let reports = 0;
    const onProgress = () => reports++ === cancelAt && stop.abort();
    try {
      await KINDS[kind][1](own, { ...where, memoryLimit, signal: stop.signal, onProgress }, tally);
      tally.agreed[kind]++;
    } catch (error) {
      // A failure that hits a batch too small to split is an error too, and never a short answer.
      if (error === stop.signal.reason) tally.cancelled++;
      else if (error.message === "injected") tally.refused++;
      else if (/algorithm cannot run/.test(error.message)) tally.unable++;
      else {
        const engine = where.device ?? "gpu";
        console.error(`Failed: ${fc.stringify({ kind, engine, memoryLimit, cancelAt, own })}`);
        throw error;
      }
    }
  }
}

async function checkCompaction(gpu, seed) {
  const items = words(seed, seed * 7919 % 50000);
  try {
    using xs = gpu.upload(items);
    const bound = draw(0, seed) >>> seed % 8;
    assertSame(
      await take(compact(xs, "x < bound", { params: { bound: { u32: bound } } })),
      items.filter((x) => x < bound),
    );
  } catch (error) {
    if (error.message !== "injected") throw error;
  }
}

function hostBytes() {
  reclaim();
  const { heapUsed, external } = Deno.memoryUsage();
  return heapUsed + external;
}

async function soak(subgroups, count, kinds) {
  using gpu = await openGpu({ subgroups });
  const cases = casesOf(kinds), agreed = Object.fromEntries(kinds.map((kind) => [kind, 0]));
  const tally = { agreed, timedOut: 0, unable: 0, cancelled: 0, refused: 0, injected: 0 };
  const allocate = gpu.allocator.take.bind(gpu.allocator);
  let calls = 0;
  gpu.allocator.take = (...args) => {
    if (draw(1, calls++) % 300 > 0) return allocate(...args);
    tally.injected++;
    throw new OutOfMemoryError("injected");
  };
  const marks = [];
  for (let done = 0; done < count; done += AT_ONCE) {
    const batch = await fc.sample(cases, {
      seed: done + Number(subgroups),
      numRuns: AT_ONCE,
      unbiased: true,
    });
    // All end before a failure is thrown, or closing the device would fail the others too.
    const ends = await Promise.allSettled([
      checkCompaction(gpu, done),
      ...batch.map((each) => check(gpu, each, tally)),
    ]);
    for (const { status, reason } of ends) if (status === "rejected") throw reason;
    assert.equal(gpu.memory.live, 0);
    if (done + AT_ONCE >= count * (marks.length + 1) / 4) {
      marks.push([gpu.memory.pooled, hostBytes(), Deno.memoryUsage().rss]);
    }
  }
  const shown = (k) => marks.map((mark) => (mark[k] / MiB).toFixed(1)).join(", ");
  console.log(`${gpu.info.name}, ${gpu.info.subgroups ? "with" : "without"} subgroups:`, tally);
  console.log(`  MiB at each quarter: pooled ${shown(0)}; heap ${shown(1)}; resident ${shown(2)}`);
  for (const kind of kinds) {
    assert.ok(agreed[kind] > count / kinds.length / 4, `few queries of the kind ${kind} ended`);
  }
  assert.ok(tally.cancelled > 0 && tally.injected > 0);
  assert.ok(gpu.memory.peak < (AT_ONCE + 2) * MOST_BYTES, "device memory grew");
  assert.ok(marks.at(-1)[1] < marks[0][1] + 16 * MiB, "the heap grew");
  // It rises until the cache of pipelines is full, which takes a few thousand queries.
  assert.ok(marks.at(-1)[2] < 1.5 * marks[1][2], "resident memory grew");
}

const [count = 2000, ...named] = Deno.args, kinds = named.length > 0 ? named : Object.keys(KINDS);
assert.ok(
  Number(count) > 0 && kinds.every((kind) => kind in KINDS),
  `Give a number of queries, and then any of: ${Object.keys(KINDS).join(", ")}.`,
);
for (const subgroups of [true, false]) await soak(subgroups, Number(count), kinds);
