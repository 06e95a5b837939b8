import assert from "node:assert/strict";
import { Executor } from "../../../kernels/executor/executor.ts";
import { beamModule } from "../../../kernels/search/solvers/lattice/beam.wat.ts";
import { beamOnCpu } from "../../../kernels/search/solvers/lattice/beam_cpu.ts";
import { beamOnGpu } from "../../../kernels/search/solvers/lattice/beam_gpu.ts";
import { HEAD_BYTES, recordBytes } from "../../../kernels/search/solvers/lattice/tree.ts";
import { explainSums, findSums } from "../../../mod.ts";
import { treeFor } from "../../../scripts/bench/lattice.ts";
import { plantedSplit } from "../../../scripts/bench/workloads.ts";
import { draw, gpuTest, holds } from "../../support.ts";
import {
  bitsFrom,
  equations,
  latticeAgrees,
  latticeCases,
  listsAsBruteForce,
  range,
  total,
} from "./cases.ts";

function planted(length, bits, most = 1) {
  const values = range(length, (k) => bitsFrom(1, k, bits)),
    uses = range(length, (k) => draw(2, k) % (most + 1));
  return [
    { values, target: total(values, uses), maxUses: most },
    uses.flatMap((times, k) => Array(times).fill(k)),
  ];
}

function assertSolves({ values, target, constraints }, { indices }) {
  for (const each of [{ weights: values, target }, ...constraints]) {
    assert.equal(indices.reduce((sum, k) => sum + each.weights[k], 0), each.target);
  }
}

Deno.test("on the CPU, the lattice finds what brute force does, or says that it cannot", () =>
  holds(latticeCases, 240, (each) => latticeAgrees(each, { device: "cpu" })));

gpuTest(
  "on the GPU, the lattice finds what brute force does",
  (gpu) => holds(latticeCases, 24, (each) => latticeAgrees(each, { gpu })),
  [{}],
);

Deno.test("on the CPU, equations of any width are listed and counted completely", () =>
  holds(equations, 400, (query) => listsAsBruteForce(query, { device: "cpu" })));

gpuTest(
  "on the GPU, equations of any width are listed and counted completely",
  (gpu) => holds(equations, 30, (query) => listsAsBruteForce(query, { gpu })),
  [{}],
);

Deno.test("wide sums that agree in their low bits and their residues are told apart", async () => {
  const twin = (2n ** 31n - 1n) * 3n * 5n * 7n * 11n * 13n << 64n;
  await listsAsBruteForce({
    values: [5n + twin, 5n, 7n + 2n * twin, 7n, twin - 1n, 1n],
    target: 12n + 2n * twin,
  }, { algorithm: "join" });
});

Deno.test("wide sums may have bounds, and a few of many wide values are found", async () => {
  await holds(
    equations,
    300,
    ({ target, ...query }) =>
      listsAsBruteForce(
        { ...query, targets: [{ max: target }, { min: target, max: target + 9n }] },
        { device: "cpu" },
      ),
  );
  const [{ values }] = planted(600, 2000),
    found = await findSums({ values, target: values[3] + values[470], maxSize: 3 });
  assert.deepEqual([[...found].map(({ indices }) => indices), found.complete], [[[3, 470]], true]);
});

Deno.test("a planted choice is found among wide values, past the reach of a join", async () => {
  for (const shape of [[90, 200], [48, 4096], [40, 200, 9]]) {
    const [query, indices] = planted(...shape);
    assert.deepEqual((await findSums(query, { limit: 1 })).at(0).indices, indices);
  }
});

gpuTest(
  "a beam has the same nodes in every run, and about the same on both engines",
  async (gpu) => {
    const tree = treeFor(plantedSplit(7, 100)), width = 3000;
    using executor = new Executor({ gpu });
    await executor.engine.prepare();
    const run = () => beamOnGpu(executor.engine.device, tree, width, executor.engine.pace);
    const { counts } = await run(), expected = beamOnCpu(tree, width, await beamModule()).counts;
    assert.deepEqual((await run()).counts, counts);
    assert.ok(
      counts.filter((count) => count > 0.7 * width).length > 10 && Math.max(...counts) <= width,
    );
    const [ours, theirs] = [counts, expected].map((all) => all.reduce((a, b) => a + b));
    assert.ok(Math.abs(ours / theirs - 1) < 0.1, `${ours} nodes against ${theirs}`);
    // A beam this wide is never cut, so both engines have the same leaves.
    const small = treeFor(plantedSplit(3, 10)), { device, pace } = executor.engine;
    const leavesOf = ({ leaves, counts: { length } }) =>
      range(
        leaves.length / recordBytes(length),
        (k) => `${leaves.subarray(k * recordBytes(length) + HEAD_BYTES).subarray(0, length)}`,
      ).sort();
    const leaves = leavesOf(beamOnCpu(small, 2 ** 16, await beamModule()));
    assert.ok(leaves.length > 10);
    assert.deepEqual(leavesOf(await beamOnGpu(device, small, 2 ** 16, pace)), leaves);
  },
);

gpuTest(
  "a market split is solved within a memory limit, the same way for the same seed",
  async (gpu) => {
    const query = plantedSplit(7, 20), answers = new Set();
    for (const where of [{ gpu, memoryLimit: 2 ** 20 }, { device: "cpu" }]) {
      for (const seed of [0, 1, 2]) {
        const options = { ...where, algorithm: "lattice", limit: 1, seed };
        const found = await findSums(query, options);
        assertSolves(query, found.at(0));
        assert.ok(!found.complete && found.stats.peakBytes <= 2 ** 20);
        assert.deepEqual([...await findSums(query, options)], [...found]);
        answers.add(`${found.at(0).indices}`);
      }
    }
    assert.ok(answers.size > 2);
  },
  [{}],
);

Deno.test("a sure method ends a search that the lattice finds nothing in", async () => {
  const [{ values, target }] = planted(50, 62), query = { values, target: target + 1n };
  const { algorithm, summary } = await explainSums(query, { limit: 1 });
  assert.ok(
    algorithm === "lattice" && /the join algorithm/.test(summary) && !/may not end/.test(summary),
  );
  const found = await findSums(query, { limit: 1, device: "cpu" });
  assert.deepEqual([found.count, found.complete], [0n, true]);
});

Deno.test("with no sure method, the lattice says that it may not end, and stops when it is told", async () => {
  const [query] = planted(130, 130), stop = new AbortController();
  assert.match((await explainSums(query, { limit: 1 })).summary, /may not end/);
  const onProgress = () => stop.abort();
  await assert.rejects(findSums(query, { limit: 1, signal: stop.signal, onProgress }), {
    name: "AbortError",
  });
  const found = await findSums(query, { limit: 1, timeLimit: 300 });
  assert.deepEqual([found.count, found.complete, found.timedOut], [0n, false, true]);
});

Deno.test("equations with no whole solution are refused, and so are rankings of wide sums", async () => {
  const { values, target, constraints } = plantedSplit(12, 50);
  const odd = { weights: values.map((x, k) => x + 2 * (k % 5)), target: target + 221 };
  const query = { values, target, constraints: [odd, ...constraints] };
  await assert.rejects(findSums(query, { limit: 1 }), /seem to have no solution/);
  const [wide] = planted(20, 100);
  await assert.rejects(findSums({ ...wide, rank: "size" }), /would pass 63 bits.*no ranking/);
  await assert.rejects(findSums({ values: [1n << 4096n], target: 1 }), /would pass 4096 bits/);
  const found = await findSums(wide);
  assert.throws(() => found.records(20), /too wide/);
});
