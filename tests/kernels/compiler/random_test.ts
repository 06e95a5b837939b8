// The author's function is the oracle: every engine gives its answer, or an error that is allowed.
import assert from "node:assert/strict";
import { gpuTest } from "../../support.ts";
import { sweep } from "../../sweep.ts";
import { agrees } from "./agreement.ts";

async function agreeOn(where, first, count, faults) {
  let sound = 0;
  for (let seed = first; seed < first + count; seed++) sound += await agrees(where, seed, faults);
  assert.ok(sound > count / 3, `only ${sound / count} of the calls had an answer`);
}

Deno.test("the CPU engine gives the answers of random programs", () =>
  agreeOn("cpu", 0, sweep(2000, 150), 2));

Deno.test("the logarithm of a whole quotient has an exact whole part", () =>
  agrees("cpu", 300213416));

Deno.test("the debug engine gives the answers of random programs", () => agreeOn("debug", 0, 6, 0));

gpuTest("a GPU gives the answers of random programs", (gpu) => agreeOn(gpu, 0, sweep(200, 20), 1), [
  {},
]);
