// Rules that rank, sample, count by row and choose, on every engine and with every option.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { defineSearch, LimitError } from "../../../mod.ts";
import { gpuTest, holds, words } from "../../support.ts";

const keyOf = (row, variant) => variant.reduce((key, word) => (key * 31 + word) % 1009, row % 1009);
const SCORES = {
  none: undefined,
  integer: (key) => key % 5 === 0 ? -Infinity : (key % 23 - 11) * 2 ** 33,
  float: (key) => (key % 37 - 18) / 4,
};

const searches = new Map();
function searchOf(choose, ranked, sense, wgsl) {
  const common = {
    row: "u32",
    choose,
    params: { every: "u32" },
    record: { key: "u32", both: ["i32", 2] },
  };
  const score = SCORES[ranked],
    key = choose ? ({ row, picks }) => keyOf(row, picks) : ({ row, j }) => keyOf(row, [j]);
  const words = choose ? Array.from({ length: choose }, (_, d) => `picks[${d}]`) : ["j"];
  const start = `let key = ${
    words.reduce((key, word) => `(${key} * 31u + ${word}) % 1009u`, "row % 1009u")
  };`;
  return searches.getOrInsertComputed(`${[choose, ranked, sense, wgsl]}`, () =>
    defineSearch(
      wgsl
        ? {
          ...common,
          match: `${start} return key % every == 0u;`,
          rank: score && { [sense]: `${start} return (f32(key % 37u) - 18.0) / 4.0;` },
          body: `${start} return Record(key, array(i32(i), -1));`,
        }
        : {
          ...common,
          helpers: { key, keyOf, score },
          match: (scope) => key(scope) % scope.every === 0,
          rank: score && { [sense]: (scope) => score(key(scope)) },
          body: (scope) => ({ key: key(scope), both: [scope.i, -1] }),
        },
    ));
}

function* subsetsOf(items, size, first = 0) {
  if (size === 0) return yield [];
  for (let pick = first; pick < items; pick++) {
    for (const rest of subsetsOf(items, size - 1, pick + 1)) {
      yield [pick, ...rest];
    }
  }
}

function listOf({ length, columns: { i, j, picks, key, both, score } }) {
  const width = (picks ?? j).length / length;
  assert.deepEqual([...both], [...i].flatMap((row) => [row, -1]));
  return Array.from(
    i,
    (row, k) => ({
      i: row,
      variant: [...(picks ?? j).subarray(k * width, (k + 1) * width)],
      key: key[k],
      score: score?.[k],
    }),
  );
}

const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const cases = (forms) =>
  fc.record({
    form: fc.constantFrom(...forms),
    seed: fc.nat(1000),
    rows: fc.constantFrom(0, 1, 3, 40, 300),
    size: fc.constantFrom(1, 1, 2, 9, 33, 150),
    uneven: fc.boolean(),
    every: fc.constantFrom(1, 2, 50),
    streamed: fc.boolean(),
    limit: optional(fc.constantFrom(0, 1, 7, 200)),
    limitEach: optional(fc.constantFrom(1, 3, 2000)),
    blocks: optional(fc.constantFrom(2, 17)),
    memoryLimit: optional(fc.constant(2 ** 17)),
  });

async function agrees(
  where,
  { form, seed, rows: length, size, uneven, every, streamed, limit, limitEach, ...rest },
) {
  const [choose, ranked, sense] = form,
    search = searchOf(...form),
    rows = words(seed, length),
    sign = sense === "minimize" ? 1 : -1;
  const most = choose ? Math.min(size, length > 3 ? 9 : 33) : size;
  const items = uneven ? Array.from(rows, (row) => row % (most + 1)) : most;
  const job = {
    rows: streamed ? [rows.subarray(0, 2), rows.subarray(2)] : rows,
    ...choose ? { items } : { variants: size },
  };
  const byRow = Array.from(
    rows,
    (row, i) =>
      [...subsetsOf(choose ? items[i] ?? items : size, choose ?? 1)].map((variant) => {
        const key = keyOf(row, variant);
        return { i, variant, key, score: SCORES[ranked]?.(key) };
      }).filter(({ key }) => key % every === 0),
  );
  const all = byRow.flat(), args = { every }, options = JSON.parse(JSON.stringify(rest));
  const best = (list) =>
    list.toSorted((a, b) => a.score === b.score ? 0 : sign * (a.score - b.score));
  const each = limitEach ? byRow.flatMap((list) => best(list).slice(0, limitEach)) : all;
  const expected = (limitEach && limit === undefined ? each : best(each)).slice(0, limit);
  const found = await search.find(where, job, args, { ...options, limit, limitEach });
  assert.deepEqual(listOf(found), expected);
  assert.deepEqual([found.complete, found.proven], [
    expected.length === all.length,
    SCORES[ranked] && true,
  ]);
  assert.equal(
    await search.count(where, job, args, { ...options, limit, limitEach }),
    BigInt(expected.length),
  );
  const shards = await Promise.all(
    [0, 1, 2].map((index) =>
      search.countByRow(where, job, args, { ...options, shard: { index, count: 3 } })
    ),
  );
  assert.deepEqual(
    Array.from(rows, (_, i) => Number(shards[0][i] + shards[1][i] + shards[2][i])),
    byRow.map(({ length }) => length),
  );
  if (SCORES[ranked] || !limit) return;
  const sample = await search.find(where, job, args, { ...options, sample: limit, seed });
  const drawn = new Set(listOf(sample).map((match) => JSON.stringify(match)));
  assert.deepEqual(listOf(sample), all.filter((match) => drawn.has(JSON.stringify(match))));
  assert.deepEqual([sample.length, sample.complete], [
    Math.min(limit, all.length),
    limit >= all.length,
  ]);
  assert.deepEqual(
    sample.columns,
    (await searchOf(choose, ranked, sense, false).find("cpu", job, args, { sample: limit, seed }))
      .columns,
  );
}

const FORMS = [undefined, 1, 2, 3, 4].flatMap((choose) =>
  [["none"], ["integer", "minimize"], ["integer", "maximize"], ["float", "minimize"], [
    "float",
    "maximize",
  ]]
    .map(([ranked, sense]) => [choose, ranked, sense, false])
);
const GPU_FORMS = [
  [undefined, "none", undefined, false],
  [undefined, "integer", "maximize", false],
  [3, "float", "minimize", false],
  [2, "none", undefined, true],
  [undefined, "float", "maximize", true],
];

Deno.test("on the CPU, every selection agrees with brute force", () =>
  holds(cases(FORMS), 400, (each) => agrees("cpu", each)));

Deno.test("in the debug engine too", () =>
  holds(cases(FORMS), 30, (each) => agrees("debug", each)));

gpuTest(
  "on a GPU, every selection agrees with brute force",
  (gpu) => holds(cases(GPU_FORMS), 100, (each) => agrees(gpu, each)),
  [{}],
);

gpuTest("the best of many are found with little read-back, however the scores run", async (gpu) => {
  const search = defineSearch({
    params: { trend: "i32", step: "u32" },
    rank: { minimize: ({ i, trend, step }) => trend * Math.floor(i / step) },
  });
  const rows = 2 ** 21;
  for (
    const [trend, step, first] of [[1, 1, 0], [-1, 1, rows - 1], [0, 1, 0], [
      -1,
      2 ** 19,
      3 * 2 ** 19,
    ]]
  ) {
    for (const where of [gpu, "cpu"]) {
      const before = gpu.traffic.readBytes,
        { columns: { i }, stats } = await search.find(where, { rows }, { trend, step }, {
          limit: 10,
        });
      assert.deepEqual(
        [...i],
        Array.from({ length: 10 }, (_, k) => first + (step === 1 && trend < 0 ? -k : k)),
      );
      assert.ok(gpu.traffic.readBytes - before < 2 ** 17 && stats.peakBytes < 2 ** 20);
    }
  }
}, [{}]);

gpuTest(
  "a row may have more than 2^32 subsets, and a shard may start anywhere in it",
  async (gpu) => {
    const search = defineSearch({
      choose: 4,
      match: ({ picks: [a, b, c, d] }) => (a + b + c + d) % 97 === 0,
    });
    // There are 6.6e11 subsets. The last share has ten million.
    const [job, shard] = [{ rows: 1, items: 2000 }, { index: 65535, count: 65536 }];
    const [ours, other] = await Promise.all(
      [gpu, "cpu"].map((where) => search.find(where, job, {}, { shard })),
    );
    const total = 2000 * 1999 * 1998 * 1997 / 24, expected = [];
    let left = total - Math.floor(total * 65535 / 65536);
    for (let a = 1996; left > 0; a--) {
      for (let b = 1997; b > a; b--) {
        for (let c = 1998; c > b; c--) {
          for (let d = 1999; d > c && left-- > 0; d--) {
            if ((a + b + c + d) % 97 === 0) {
              expected.push(d, c, b, a);
            }
          }
        }
      }
    }
    assert.ok(expected.length > 0);
    assert.deepEqual(
      [ours.columns.picks, other.columns.picks],
      Array(2).fill(Uint32Array.from(expected.reverse())),
    );
    await assert.rejects(search.count("cpu", { rows: 1, items: 1e6 }), LimitError);
  },
  [{}],
);

Deno.test("samples are uniform", async () => {
  const search = defineSearch({ match: ({ i, j }) => (i + j) % 2 === 0 }), seen = Array(40).fill(0);
  for (let seed = 0; seed < 1000; seed++) {
    const { i, j } =
      (await search.find("cpu", { rows: 5, variants: 8 }, {}, { sample: 4, seed })).columns;
    i.forEach((row, k) => seen[8 * row + j[k]]++);
  }
  assert.deepEqual(seen.filter((count) => Math.abs(count - 200) < 50).length, 20, `${seen}`);
});

gpuTest("a score of NaN is an error, and a rank in WGSL may be an integer", async (gpu) => {
  const rows = Float32Array.of(1, NaN),
    own = defineSearch({ row: "f32", rank: { minimize: ({ row }) => row } });
  for (const where of ["cpu", "debug", gpu]) {
    await assert.rejects(own.find(where, { rows }, {}, { limit: 1 }), /row 1[^]*NaN/);
  }
  await assert.rejects(
    defineSearch({ row: "f32", rank: { minimize: "return row;" } }).find(gpu, { rows }),
    /NaN in row 1/,
  );
  const { columns } = await defineSearch({ rank: { minimize: "return 2 - i32(i);" } }).find(
    gpu,
    { rows: 5 },
    {},
    { limit: 2 },
  );
  assert.deepEqual([...columns.score], [-2, -1]);
}, [{}]);

gpuTest("rows, inputs and records of 64 bits are exact, wherever the arrays are", async (gpu) => {
  const search = defineSearch({
    row: ["f64", 2],
    inputs: { ids: "i64" },
    params: { scale: "f64" },
    rank: { maximize: ({ row, scale }) => row[0] * scale },
    record: { id: "i64", sums: ["f64", 2], rough: "f32" },
    body: ({ row, ids, i }) => ({ id: ids[i] - 1n, sums: [row[0] + row[1], i], rough: row[1] }),
  });
  const [rows, ids] = [
    Float64Array.of(1, 1e-12, 1 + 2 ** -50, 0.1),
    BigInt64Array.of(-(2n ** 62n), 2n ** 63n - 1n),
  ];
  using onDevice = gpu.upload(rows), idsOnDevice = gpu.upload(ids);
  for (const where of ["cpu", "debug", "auto", gpu]) {
    for (const [job, args] of [[{ rows }, { ids }], [{ rows: onDevice }, { ids: idsOnDevice }]]) {
      const { columns } = await search.find(where, job, { ...args, scale: 2 }, { limit: 2 });
      assert.deepEqual([...columns.score, ...columns.id, ...columns.sums, ...columns.rough], [
        ...[2 + 2 ** -49, 2, 2n ** 63n - 2n, -(2n ** 62n) - 1n],
        ...[1 + 2 ** -50 + 0.1, 1, 1 + 1e-12, 0, Math.fround(0.1), Math.fround(1e-12)],
      ]);
    }
  }
}, [{}]);

Deno.test("a ranking that runs out of time gives the best so far, and says so", async () => {
  const search = defineSearch({ rank: { minimize: ({ i, j }) => (i ^ j) % 1000 } });
  const found = await search.find("cpu", { rows: 2 ** 31, variants: 2 ** 20 }, {}, {
    limit: 3,
    timeLimit: 2000,
  });
  assert.deepEqual([[...found.columns.j], found.timedOut, found.proven, found.complete], [
    [0, 1000, 2000],
    true,
    false,
    false,
  ]);
});
