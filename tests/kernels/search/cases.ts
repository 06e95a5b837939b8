// Random cases for the knapsack and lattice solvers, for propagation and for wide values, each with
// its check against brute force. The tests and the soak share them.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { countSums, findSums } from "../../../mod.ts";
import { draw } from "../../support.ts";
import { bruteForce } from "./brute_force.ts";
import { assertSelected, keyOf } from "./checks.ts";

export const range = (length, of = (k) => k) => Array.from({ length }, (_, k) => of(k));
export const total = (weights, uses) =>
  weights.reduce((sum, weight, k) => sum + BigInt(weight) * BigInt(uses[k]), 0n);
const list = (each, length) => fc.array(each, { minLength: length, maxLength: length });

/** A number of some bits from a stream. */
export const bitsFrom = (stream, k, bits) =>
  BigInt.asUintN(
    bits,
    range(Math.ceil(bits / 32)).reduce((x, w) => x << 32n | BigInt(draw(stream + 99 * w, k)), 0n),
  );

export const knapsacks = fc.record({
  items: fc.array(
    fc.tuple(fc.bigInt(-6n, 25n), fc.bigInt(-9n, 30n), fc.constantFrom(0, 1, 1, 1, 1, 2, 5)),
    { minLength: 1, maxLength: 9, size: "max" },
  ),
  correlated: fc.boolean(),
  scale: fc.constantFrom(1n, 1n, 1000003n),
  bound: fc.bigInt(-5n, 90n),
  side: fc.constantFrom("max", "max", "min"),
  sense: fc.constantFrom("maximize", "maximize", "minimize"),
  limit: fc.constantFrom(1, 1, 2, 7, 40),
}).map(({ items, correlated, scale, bound, side, sense, limit }) => [{
  values: items.map(([weight], k) => weight * scale + BigInt(k) % scale),
  maxUses: items.map(([, , uses]) => uses),
  target: { [side]: bound * scale },
  rank: { [sense]: items.map(([weight, profit]) => correlated ? weight + 5n : profit) },
}, { limit, algorithm: "knapsack" }]);

export async function ranksAsBruteForce([query, own], where) {
  assertSelected(await findSums(query, { ...own, ...where }), query, own);
}

/** Many constraints of a few items each, most of which one choice meets. */
export const sparseQueries = fc.record({
  rows: list(fc.tuple(fc.nat(10), list(fc.constantFrom(1n, 1n, 1n, -1n, 2n), 3), fc.nat(9)), 13),
  values: list(fc.bigInt(-3n, 20n), 11),
  uses: list(fc.nat(1), 11),
  twice: fc.nat(20),
}).map(({ rows, values, uses, twice }) => ({
  values,
  target: { min: total(values, uses) - 25n },
  maxUses: range(11, (k) => k === twice ? 3 : 1),
  constraints: rows.map(([first, some, kind], r) => {
    const weights = range(11, (k) => some[[0, 1 + r % 3, 5].indexOf((k + first) % 11)] ?? 0n);
    const sum = total(weights, uses), most = some.reduce((a, b) => b > 0n ? a + b : a, 0n);
    return { weights, target: kind === 0 ? sum : sum < most ? { max: most - 1n } : { min: 1n } };
  }),
}));

/** Equations that one choice meets unless they are `missed`: signed, repeated, dependent, of any width. */
export const equations = fc.record({
  seed: fc.nat(1e6),
  bits: fc.constantFrom(3, 12, 40, 70, 200, 1100, 4000),
  items: fc.array(
    fc.tuple(
      fc.constantFrom(1, 1, 1, 1, 3),
      fc.constantFrom("new", "new", "new", "new", "negative", "zero", "same"),
    ),
    {
      minLength: 1,
      maxLength: 9,
      size: "max",
    },
  ),
  more: fc.subarray(["equation", "dependent", "inequality", "size"]),
  missed: fc.constantFrom(0n, 0n, 0n, 1n, 1n << 64n),
}).map(({ seed, bits, items, more, missed }) => {
  const uses = items.map(([most], k) => draw(seed, k) % (most + 1));
  const column = (stream) =>
    items.map(([, kind], k) =>
      bitsFrom(seed + stream, kind === "same" ? 0 : k, bits) *
      ({ negative: -1n, zero: 0n }[kind] ?? 1n)
    );
  const values = column(1),
    others = { equation: column(2), dependent: values.map((x) => 3n * x), inequality: column(3) };
  const size = Math.max(1, uses.reduce((a, b) => a + b));
  return {
    values,
    target: total(values, uses) + missed,
    maxUses: items.map(([most]) => most),
    constraints: more.filter((kind) => others[kind]).map((kind) => {
      const sum = total(others[kind], uses);
      return { weights: others[kind], target: kind === "inequality" ? { max: sum } : sum };
    }),
    ...more.includes("size") && { minSize: size, maxSize: size },
  };
});

export async function listsAsBruteForce(query, where) {
  const expected = bruteForce(query), found = await findSums(query, where);
  assert.deepEqual([[...found], found.complete], [expected, true]);
  assert.equal(await countSums(query, where), BigInt(expected.length));
}

/** The lattice gives as many true matches as are asked for, and never calls a short list complete. */
export async function latticeAgrees([query, limit, seed], where) {
  const known = new Set(bruteForce(query).map(keyOf));
  const found = await findSums(query, { ...where, algorithm: "lattice", limit, seed }).catch(
    (error) => {
      if (!/seem to have no solution/.test(error.message)) throw error;
      return [];
    },
  );
  const keys = [...found].map(keyOf);
  assert.ok(keys.every((key) => known.has(key)));
  assert.deepEqual([keys.length, new Set(keys).size], Array(2).fill(Math.min(limit, known.size)));
  assert.ok(!found.complete || keys.length === known.size);
}

export const latticeCases = fc.tuple(equations, fc.constantFrom(1, 1, 3), fc.nat());
