import assert from "node:assert/strict";
import { steps } from "../../notebooks/lib/mod.ts";

async function run(...numbers) {
  for (const number of numbers) steps.begin(number), await steps.end();
}

Deno.test("a step may run again, and those after it are then due again", async () => {
  steps.reset();
  await run(1, 2, 3, 3, 1);
  assert.throws(() => steps.begin(3), /step 2 has not ended/);
  await run(2, 3);
  steps.begin(2);
  assert.throws(() => steps.begin(3), /step 2 has not ended/);
  steps.reset();
  assert.throws(() => steps.begin(2), /step 1 has not ended/);
  await assert.rejects(steps.end(), /No step has begun/);
  assert.throws(() => steps.begin("1"), /Invalid step/);
});
