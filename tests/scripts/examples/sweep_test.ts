import assert from "node:assert/strict";
import { energy, quietest } from "../../../scripts/examples/sweep.ts";
import { gpuTest, words } from "../../support.ts";

function plainEnergy(seed) {
  const signs = Array.from({ length: 32 }, (_, k) => seed >>> k & 1 ? 1 : -1);
  let total = 0;
  for (let shift = 1; shift < 32; shift++) {
    total += signs.slice(shift).reduce((sum, sign, k) => sum + sign * signs[k], 0) ** 2;
  }
  return total;
}

Deno.test("the sweep's energy is that of a list of signs", () => {
  for (const seed of [0, 2 ** 31, 2 ** 32 - 1, ...words(1, 100)]) {
    assert.equal(energy(seed), plainEnergy(seed));
  }
});

gpuTest("the sweep ranks seeds as a plain sort does, on every engine", async (gpu) => {
  const energies = Array.from({ length: 3001 }, (_, seed) => plainEnergy(seed));
  const best = [...energies.keys()].sort((a, b) => energies[a] - energies[b]).slice(0, 100);
  for (const where of [gpu, "cpu", "debug"]) {
    const { columns } = await quietest.find(where, { rows: energies.length }, {}, { limit: 100 });
    assert.deepEqual([...columns.i], best);
    assert.deepEqual([...columns.score], best.map((seed) => energies[seed]));
  }
}, [{}]);
