import assert from "node:assert/strict";
import { cpuWork, gpuWork } from "../../../kernels/search/plan/price.ts";

Deno.test("a plan of no work takes no time on either engine, and an endless one takes forever", () => {
  for (const work of [0, Infinity]) {
    for (const hostWork of [0, work]) {
      const plan = { work, hostWork, speedup: work / work, starts: 0 };
      assert.equal(gpuWork(plan), work);
      assert.equal(cpuWork(plan, 2), work);
    }
  }
});
