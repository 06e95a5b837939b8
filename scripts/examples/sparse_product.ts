// Multiplies the sparse matrix in a LIBSVM file by a vector: a thread for each entry, then a sum
// for each row, so that one long row holds up no other.
//
//   deno run -A scripts/examples/sparse_product.ts FILE
import { readLibsvm } from "../../io/mod.ts";
import { defineKernel, type Gpu, openGpu, type Ragged, reduceRows } from "../../mod.ts";

export type Matrix = Ragged<{ index: "u32"; value: "f32" }>;

const multiply = defineKernel({
  name: "multiply",
  inputs: { matrix: { ragged: { index: "u32", value: "f32" } }, vector: "f32" },
  outputs: { products: "f32" },
  body: ({ i, matrix: { columns }, vector, products }) => {
    products[i] = columns.value[i] * vector[columns.index[i]];
  },
});

/** The length that a vector needs: one more than the greatest feature number. */
export function widthOf(rows: Matrix): number {
  return rows.columns.index.reduce((width, index) => Math.max(width, index + 1), 0);
}

/** The product of each row with `weights`, in which item `k` is the weight of feature `k`. */
export async function sparseProduct(
  gpu: Gpu,
  rows: Matrix,
  weights: Float32Array,
): Promise<Float32Array> {
  // The device does not report an index that is out of bounds.
  if (weights.length < widthOf(rows)) {
    throw new RangeError(`The matrix needs ${widthOf(rows)} weights, not ${weights.length}.`);
  }
  using matrix = rows.upload(gpu);
  using vector = gpu.upload(weights);
  using products = gpu.zeros("f32", matrix.columns.value.length);
  await multiply.run(gpu, products.length, { matrix, vector, products });
  using sums = await reduceRows({ offsets: matrix.offsets, columns: { value: products } }, "sum");
  return await sums.read();
}

if (import.meta.main) {
  if (Deno.args.length !== 1) {
    console.error("Give one LIBSVM file, whose lines look like: +1 1:0.7 4:-0.3");
    Deno.exit(2);
  }
  const { labels, rows } = await readLibsvm(Deno.args[0]);

  // The sum of the rows, each signed by its label, is a simple linear classifier.
  const weights = new Float32Array(widthOf(rows));
  labels.forEach((label, r) => {
    const { index, value } = rows.row(r);
    index.forEach((feature, k) =>
      weights[feature] += (label > 0 ? 1 : -1) * value[k] / rows.length
    );
  });

  using gpu = await openGpu();
  const scores = await sparseProduct(gpu, rows, weights);
  const agreed = scores.filter((score, r) => score > 0 === labels[r] > 0).length;
  console.log(`${rows.length} rows, ${rows.columns.value.length} entries`);
  console.log(`First products: ${[...scores.slice(0, 5)].map((x) => x.toFixed(4)).join(", ")}`);
  console.log(`${agreed} products have the sign of their row's label`);
}
