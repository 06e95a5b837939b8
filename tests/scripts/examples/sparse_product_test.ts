import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readLibsvm } from "../../../io/mod.ts";
import { type Gpu, openGpu, Ragged } from "../../../mod.ts";
import { sparseProduct } from "../../../scripts/examples/sparse_product.ts";
import { gpuTest } from "../../support.ts";

const HEART = new URL("../../../../shared/data/heart_scale", import.meta.url);
const WEIGHTS = Float32Array.from({ length: 5001 }, (_, k) => (k % 13 - 6) / 4);

/** Checks the products against those of the file's text, to within `tolerance`. */
async function assertProducts(gpu: Gpu, file: string | URL, tolerance: number): Promise<void> {
  const expected = (await Deno.readTextFile(file)).trim().split("\n").map((line) =>
    [...line.matchAll(/(\d+):(\S+)/g)]
      .reduce((sum, [, index, value]) => sum + Number(value) * WEIGHTS[Number(index)], 0)
  );
  const products = await sparseProduct(gpu, (await readLibsvm(file)).rows, WEIGHTS);
  assert.equal(products.length, expected.length);
  products.forEach((product, r) => {
    assert.ok(Math.abs(product - expected[r]) <= tolerance, `row ${r}: ${product}, ${expected[r]}`);
  });
}

gpuTest("the sparse product is exact over empty, short and long rows", async (gpu: Gpu) => {
  // Halves times quarters add up exactly in any order.
  const lines = [3, 0, 1, 5000, 0, 257, 2, 0].map((length, r) => {
    const step = Math.floor(5000 / length);
    const entries = Array.from({ length }, (_, k) => `${1 + k * step}:${(k + r) % 9 - 3.5}`);
    return [r % 2 ? "-1" : "+1", ...entries].join(" ");
  });
  const file = await Deno.makeTempFile({ suffix: ".libsvm" });
  try {
    await Deno.writeTextFile(file, lines.join("\n") + "\n");
    await assertProducts(gpu, file, 0);
  } finally {
    await Deno.remove(file);
  }
}, [{}]);

gpuTest("the sparse product refuses a vector that is too short", async (gpu: Gpu) => {
  const rows = Ragged.from([[{ index: 4, value: 1 }]], { index: "u32", value: "f32" });
  await assert.rejects(sparseProduct(gpu, rows, new Float32Array(4)), /needs 5 weights, not 4/);
}, [{}]);

const absent = !existsSync(HEART);
Deno.test({
  name: `the sparse product of heart_scale${absent ? " (skipped: ../shared is absent)" : ""}`,
  ignore: absent,
  async fn(): Promise<void> {
    using gpu = await openGpu();
    await assertProducts(gpu, HEART, 1e-5);
  },
});
