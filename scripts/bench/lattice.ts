// The lattice solver: the rate of its beam, and its time to a first solution of generated market splits.
import assert from "node:assert/strict";
import { Executor } from "../../kernels/executor/executor.ts";
import { beamModule } from "../../kernels/search/solvers/lattice/beam.wat.ts";
import { beamOnCpu } from "../../kernels/search/solvers/lattice/beam_cpu.ts";
import { beamOnGpu } from "../../kernels/search/solvers/lattice/beam_gpu.ts";
import { reduceOnCpu } from "../../kernels/search/solvers/lattice/bkz.ts";
import { cosetOf, Cube } from "../../kernels/search/solvers/lattice/coset.ts";
import type { Tree } from "../../kernels/search/solvers/lattice/tree.ts";
import { finish } from "../../kernels/support/steps.ts";
import { findSums, type Gpu } from "../../mod.ts";
import { type Figure, MiB, wallTime } from "./measure.ts";
import { type MarketSplitQuery, plantedSplit } from "./workloads.ts";

/** The search tree of one reduced basis of some equations. */
export function treeFor({ values, target, constraints }: MarketSplitQuery): Tree {
  const cube = new Cube(new Float64Array(values.length).fill(1));
  const equations = [{ weights: values, target }, ...constraints].map(({ weights, target }) => (
    {
      weights: weights.map(BigInt),
      rough: Float64Array.from(weights),
      low: BigInt(target),
      high: BigInt(target),
    }
  ));
  const coset = finish(cosetOf(equations, cube))!;
  return reduceOnCpu({
    rows: coset.flat(),
    columns: coset.width,
    radius2: cube.radius2,
    seed: 0,
    steps: 1e8,
  });
}

export async function* benchLattice(gpu: Gpu | undefined): AsyncGenerator<Figure> {
  const tree = treeFor(plantedSplit(12, 200)), module = await beamModule();
  {
    using executor = new Executor({ gpu, device: gpu ? "gpu" : "cpu" });
    await executor.engine.prepare();
    const { device, pace } = executor.engine, width = device ? 2 ** 24 : 2 ** 17;
    const { ms, result: { counts } } = await wallTime(
      5,
      () =>
        device
          ? beamOnGpu(device, tree, width, pace)
          : Promise.resolve(beamOnCpu(tree, width, module)),
    );
    const name = `beam of 12x110, ${device ? "GPU" : "one core"}`;
    yield {
      name: `${name}: wall time for 10^9 nodes`,
      unit: "ms",
      ours: 1e9 * ms / counts.reduce((a, b) => a + b, 0),
    };
    if (device) {
      yield { name: `${name}: peak memory`, unit: "MiB", ours: device.allocator.peak / MiB };
    }
  }
  for (const [m, ceiling] of [[9, 200], [10, 200], [12, 50]]) {
    const query = plantedSplit(m, ceiling), found = await findSums(query, { limit: 1, gpu });
    for (
      const { weights, target } of [
        { weights: query.values, target: query.target },
        ...query.constraints,
      ]
    ) {
      assert.equal(found.at(0)!.indices.reduce((sum, k) => sum + weights[k], 0), target);
    }
    const name =
      `a first solution of ${m}x${query.values.length}, K = ${ceiling}, ${found.device.toUpperCase()}`;
    yield { name: `${name}: wall time`, unit: "ms", ours: found.stats.ms };
  }
}
