import assert from "node:assert/strict";
import { defineKernel, map } from "../../../mod.ts";
import { ROOT } from "../../package/checkout.ts";
import { deno } from "../../package/process.ts";
import { functions } from "../../portability/operations/functions.ts";
import { gpuTest, take } from "../../support.ts";

gpuTest("kernels, emitters, expressions and rules take functions", async (gpu) => {
  for (const { run } of functions.filter(({ minor }) => !minor)) await run(gpu);
}, [{}]);

gpuTest("a kernel's function sees its grid, and 64-bit parameters", async (gpu) => {
  const kernel = defineKernel({
    outputs: { places: "u64", halves: "f64" },
    params: { first: "u32", big: "u64", fine: "f64" },
    body: ({ i, id, grid, places, halves, first, big, fine }) => {
      places[i] = big + BigInt(first + 100 * id.y + id.x + 1000 * grid[0]);
      halves[i] = fine / (i + 1);
    },
  });
  using places = gpu.zeros("u64", 4), halves = gpu.zeros("f64", 4);
  await kernel.run(gpu, [2, 2], { places, halves, first: 10, big: 2n ** 63n, fine: 0.1 });
  assert.deepEqual(
    [...await places.read()],
    [2010n, 2011n, 2110n, 2111n].map((x) => 2n ** 63n + x),
  );
  assert.deepEqual([...await halves.read()], [1, 2, 3, 4].map((k) => 0.1 / k));
}, [{}]);

gpuTest("a fault in a kernel spoils its outputs, and ends its loops", async (gpu) => {
  using xs = gpu.upload(Uint32Array.of(1, 2 ** 32 - 1));
  await assert.rejects(
    take(map(xs, ({ x }) => x + 1, "u32")),
    /in thread 1[^]*x \+ 1\nA value does not fit the result/,
  );
  using totals = gpu.zeros("u32", 1);
  await defineKernel({
    inputs: { xs: "u32" },
    outputs: { totals: "atomic<u32>" },
    body: ({ i, xs, totals }) => totals[0] += xs[i],
  })
    .run(gpu, 2, { xs, totals });
  await assert.rejects(totals.read(), /does not fit "totals"/);
  const endless = ({ x }) => {
    for (let n = x; n !== 0; n *= 3);
    return 0;
  };
  await assert.rejects(take(map(xs, endless, "u32")), /past 2\^53/);
}, [{}]);

gpuTest("what would race or go stale is refused", async (gpu) => {
  using xs = gpu.zeros("u32", 1);
  await take(map(xs, ({ x }) => x, "u32"));
  const refusals = [
    [({ lane, barrier }) => lane < 3 && barrier(), /must reach a barrier/],
    [({ i, threads, barrier }) => {
      if (i >= threads) return;
      barrier();
    }, /barrier\(\);\nEvery lane/],
    [({ lane, barrier }) => {
      for (let k = lane; k < 100; k += 64) barrier();
    }, /must reach a barrier/],
    [({ points, barrier }) => points[0].x === 0 && barrier(), /must reach a barrier/],
    [({ counts }) => counts[0] = counts[0] + 1, /is read and then set/],
    [({ counts }) => counts[0] *= 2, /cannot be changed by `\*` in one step/],
    [({ points }) => Atomics.add(points, 0, 1), /needs an array of atomics/],
    [({ i, points }) => [points[i], points[0]] = [points[0], points[i]], /may have been replaced/],
  ];
  for (const [body, message] of refusals) {
    assert.throws(
      () =>
        defineKernel({
          outputs: { counts: "atomic<u32>", points: "vec2f" },
          workgroupSize: 64,
          body,
        }),
      message,
    );
  }
}, [{}]);

Deno.test("before the compiler has loaded, a refusal comes at the first run, and no read is stale", async () => {
  const program = `
    import { defineKernel, defineSearch, openGpu } from "${import.meta.resolve("../../../mod.ts")}";
    const gpu = await openGpu(), ys = gpu.zeros("u32", 1), said = (error) => error.message;
    const search = defineSearch({ match: () => missing });
    const run = defineKernel({ outputs: { ys: "u32" }, body: ({ ys }) => ys[0] = 7 }).run(gpu, 1, { ys });
    const early = await ys.read().catch(said);
    await run;
    console.log(JSON.stringify([early, (await ys.read())[0], await search.count("cpu", { rows: 1 }).catch(said)]));`;
  const [early, late, refusal] = JSON.parse(await deno(["eval", program], { cwd: ROOT }));
  assert.match(early, /Await it before its outputs are used/);
  assert.equal(late, 7);
  assert.match(refusal, /"missing" is not declared/);
});
