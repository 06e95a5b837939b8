import assert from "node:assert/strict";
import * as fc from "fast-check";
import { countSums, findSums, openGpu, Ragged } from "../../../mod.ts";
import { COMBINATIONS, ROW_SEARCH, rowSearch } from "../../../scripts/bench/workloads.ts";
import { ALSO_FXC, draw, gpuTest, holds, words } from "../../support.ts";
import { sweep } from "../../sweep.ts";
import { amounts, bruteForce, scales, targets } from "./brute_force.ts";

function combinationsOf(count, width, seed = 7) {
  const positions = Array.from({ length: width }, (_, b) => b);
  return Array.from(
    { length: count },
    (_, c) => positions.filter((b) => draw(seed, c * width + b) % (width + 3) < 4),
  );
}

async function agrees(query, gpu, options = {}) {
  const expected = bruteForce(query);
  for (const where of [{ gpu }, { device: "cpu" }]) {
    const found = await findSums(query, { ...where, ...options });
    assert.equal(found.length, expected.length);
    assert.deepEqual([...found], expected);
    assert.ok(found.stats.peakBytes <= (options.memoryLimit ?? Infinity));
  }
  return expected.length;
}

gpuTest("listed search agrees with brute force on ragged rows of any width", async (gpu) => {
  const cases = fc.tuple(scales, fc.constantFrom(12, 32, 33, 70), fc.constantFrom(0, 5, 300, 300))
    .chain(([scale, width, count]) =>
      fc.record({
        rows: fc.array(
          fc.constantFrom(0, width - 2, width, width, width + 9).chain((n) =>
            fc.array(amounts(scale > 1n << 52n ? 1n << 52n : scale), { minLength: n, maxLength: n })
          ),
          { maxLength: 11 },
        ),
        targets: fc.array(targets(scale), { minLength: 1, maxLength: 2 }),
        combinations: fc.constant(combinationsOf(count, width)),
      })
    );
  await holds(
    fc.tuple(cases, fc.constantFrom({}, { blocks: 3 }, { memoryLimit: 2 ** 15 })),
    30,
    async ([query, options]) => {
      const longest = Math.max(...query.rows.map(({ length }) => length));
      const combinations = query.combinations.filter((list) => !(list.at(-1) >= longest));
      if (longest >= 0 && combinations.length < query.combinations.length) {
        await assert.rejects(findSums(query, { gpu }), /no row has more than/);
      }
      await agrees({ ...query, combinations }, gpu, options);
    },
  );
}, ALSO_FXC);

gpuTest(
  "index lists in any order and of any kind match alike, up to the 32nd item and past it",
  async (gpu) => {
    const rows = [[...words(5, 34)].map((x) => x % 50)];
    const plain = combinationsOf(300, 32).filter((list) => list.length > 0);
    for (const odd of [[31], [31, 0], [32, 1], [4, 4], []]) {
      const combinations = [
        ...plain.map((list, c) => c % 2 ? Uint8Array.from(list) : list.toReversed()),
        odd,
      ];
      const query = { rows, combinations, target: { min: 0, max: 90 } };
      if (odd[0] === 4) await assert.rejects(findSums(query), /repeats the index 4/);
      else {
        const sorted = combinations.map((list) => [...list].sort((a, b) => a - b));
        for (const rules of [{}, { minSize: 3 }, { maxSize: 3 }]) {
          const expected = bruteForce({ ...query, ...rules, combinations: sorted });
          assert.ok(expected.length > 0);
          assert.deepEqual([...await findSums({ ...query, ...rules }, { gpu })], expected);
        }
      }
    }
  },
  [{}],
);

gpuTest("a few matches among many rows keep their values when the rows change", async (gpu) => {
  const lengths = Array.from({ length: 3000 }, (_, r) => r < 2999 ? 12 - r % 3 : 2);
  const combinations = [[0, 1], ...combinationsOf(20, 12)];
  for (const scale of [1, 2 ** 33]) {
    const lists = lengths.map((length, r) => Array.from(words(r, length), (x) => x % 90 * scale));
    lists[2999] = [100 * scale, 0];
    const query = { rows: lists, combinations, target: 100 * scale }, expected = bruteForce(query);
    assert.ok(expected.length > 128 && expected.length < 300 && expected.at(-1).row === 2999);
    for (const where of [{ gpu }, { device: "cpu" }]) {
      const rows = scale === 1 ? Ragged.from(lists, "i32") : lists;
      const found = await findSums({ ...query, rows }, where);
      rows.columns?.value.fill(0);
      assert.deepEqual([...found], expected);
      const pieces = ReadableStream.from([lists.slice(0, 2990), lists.slice(2990)]);
      const streamed = await findSums({ ...query, rows: pieces }, { ...where, blocks: 1000 });
      assert.deepEqual([...streamed], expected);
    }
  }
}, ALSO_FXC);

gpuTest("none, some and all candidates match around every tile edge", async (gpu) => {
  for (const [rows, count] of [[1, 255], [7, 256], [8, 4095], [9, 4096], [3, 4097], [2, 8225]]) {
    const query = {
      ...rowSearch("dense", rows, count),
      rows: Array.from({ length: rows }, (_, r) => words(r, 30).map((x) => x % 28)),
    };
    assert.equal(await agrees({ ...query, target: -1 }, gpu), 0);
    assert.ok(await agrees({ ...query, target: { max: 120 } }, gpu) > 0);
    assert.equal(await agrees({ ...query, target: { min: 0 } }, gpu), rows * count);
    assert.equal(await countSums({ ...query, target: { min: 0 } }, { gpu }), BigInt(rows * count));
  }
});

gpuTest("sums that wrap in 16 or 32 bits do not match, and those past 32 bits do", async (gpu) => {
  const combinations = combinationsOf(400, 12);
  for (const step of [2 ** 16, 2 ** 31 - 1, ...sweep([2 ** 14, 2 ** 30, 2 ** 32], [])]) {
    const rows = Array.from(
      { length: 5 },
      (_, r) => Array.from(words(r, 12), (x) => (x % 3 - 1) * step + (x >>> 31) - 1),
    );
    for (
      const target of [-1, { min: 2 * step - 3, max: 2 * step }, { min: -100, max: 100 }, {
        min: step,
      }]
    ) {
      assert.ok(await agrees({ rows, combinations, target }, gpu) > 0);
    }
  }
}, [{}]);

gpuTest("a row longer than a binding is added up in chunks", async (gpu) => {
  const rows = [3000, 0, 2999, 3001].map((n) => Int32Array.from(words(n, n), (x) => x % 7 - 3));
  const every = (step) => Array.from({ length: Math.ceil(3000 / step) }, (_, k) => k * step);
  const query = {
    rows,
    combinations: [every(1), every(7), [2999], [0, 0, 1500]],
    maxUses: 2,
    target: { min: -40 },
  };
  assert.ok(await agrees(query, gpu) > 4);
}, [{ bindingLimit: 2048 }]);

gpuTest("a batch of more than 65,535 workgroups loses no row", async (gpu) => {
  // The software adapter gets small batches, so there the rows go through many of them instead.
  const count = gpu.info.software ? 4099 : 8 * 65536 + 3;
  const { rows, combinations } = rowSearch("medium", count, 256);
  const query = { rows, combinations, target: { max: 330 } };
  const [onGpu, onCpu] = [await findSums(query, { gpu }), await findSums(query, { device: "cpu" })];
  assert.ok(onCpu.at(-1).row > 0.9 * count);
  assert.deepEqual([...onGpu], [...onCpu]);
}, [{}]);

Deno.test("the row search gives its known count and checksum", async () => {
  using gpu = await openGpu();
  for (const where of gpu.info.software ? [{ device: "cpu" }] : [{ device: "cpu" }, { gpu }]) {
    for (const density of ["sparse", "medium"]) {
      const found = await findSums(rowSearch(density), where);
      let checksum = 0;
      for (const { row, combination } of found) {
        checksum = checksum + row * COMBINATIONS + combination >>> 0;
      }
      assert.deepEqual([found.length, checksum], [
        ROW_SEARCH[density].matches,
        ROW_SEARCH[density].checksum,
      ]);
    }
  }
});
