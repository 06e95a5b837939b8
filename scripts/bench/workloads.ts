// The generated workloads that the demo, the benchmarks and the notebooks share.
import { type Query, Ragged } from "../../mod.ts";

/** Word `i` of a stream of well-mixed words. */
export function draw(stream: number, i: number): number {
  let x = i + Math.imul(stream, 0x9e3779b9) | 0;
  x = Math.imul(x ^ x >>> 16, 0x85ebca6b);
  x = Math.imul(x ^ x >>> 13, 0xc2b2ae35);
  return (x ^ x >>> 16) >>> 0;
}

/** The first `length` words of a stream. */
export function words(stream: number, length: number): Uint32Array {
  const result = new Uint32Array(length);
  for (let i = 0; i < length; i++) result[i] = draw(stream, i);
  return result;
}

export const ROWS = 65535;
export const WIDTH = 30;
export const COMBINATIONS = 20000;

/** The row search at three densities, with its known answers. */
export const ROW_SEARCH = {
  sparse: { span: 2000001, least: -1000000, matches: 2591, checksum: 2424432214 },
  medium: { span: 100, least: 0, matches: 105111, checksum: 3978857511 },
  dense: { span: 28, least: 0, matches: 117287010, checksum: 1315045728 },
};

export type Density = keyof typeof ROW_SEARCH;

export interface RowSearchQuery extends Query {
  rows: Ragged<{ value: "i32" }>;
  combinations: number[][];
  target: { min: number; max: number };
}

/** The row search: 20,000 listed combinations on each of 65,535 rows, or a scaled copy of it. */
export function rowSearch(
  density: Density,
  rows: number = ROWS,
  combinations: number = COMBINATIONS,
): RowSearchQuery {
  const { span, least } = ROW_SEARCH[density];
  const value = new Int32Array(rows * WIDTH).map((_, i) => draw(1, i) % span + least);
  const offsets = new Uint32Array(rows + 1).map((_, r) => r * WIDTH);
  const positions = Array.from({ length: WIDTH }, (_, b) => b);
  return {
    rows: new Ragged<{ value: "i32" }>(offsets, { value }),
    combinations: Array.from(
      words(2, combinations),
      (word) => positions.filter((b) => word >>> 2 + b & 1),
    ),
    target: { min: 200, max: 210 },
  };
}

/** One long list each: its items, their bits, the size sought, and the matches where known. */
export const LISTS: Record<
  string,
  { items: number; bits: number; size?: number; matches?: number }
> = {
  "any-40": { items: 40, bits: 30, matches: 225 },
  "any-48": { items: 48, bits: 38, matches: 186 },
  "any-56": { items: 56, bits: 46, matches: 156 },
  "any-64": { items: 64, bits: 54, matches: 204 },
  "any-72": { items: 72, bits: 56, matches: 11284 },
  "four-of-1000": { items: 1000, bits: 20, size: 4, matches: 4302 },
  "four-of-4000": { items: 4000, bits: 30, size: 4, matches: 2143 },
};

/** A list workload. Its target is the sum of evenly spaced items. */
export function list(name: string): Query & { values: bigint[]; target: bigint } {
  const { items, bits, size } = LISTS[name];
  const values = Array.from(
    { length: items },
    (_, i) => (BigInt(draw(4, i)) << 32n | BigInt(draw(5, i))) % 2n ** BigInt(bits) + 1n,
  );
  const step = size ? items / size : 2;
  const target = values.reduce((sum, value, i) => i % step === 0 ? sum + value : sum, 0n);
  return { values, target, ...size && { minSize: size, maxSize: size } };
}

/** Formulas of six elements for 10,000 masses from 100 to 500, within a thousandth. */
export function masses(): Query & { targets: number[] } {
  return {
    values: [12, 1.0078250321, 14.0030740052, 15.9949146221, 30.97376151, 31.97207069],
    labels: ["C", "H", "N", "O", "P", "S"],
    maxUses: 10000,
    targets: Array.from(words(7, 10000), (word) => (1e8 + word % 4e8) / 1e6),
    tolerance: 0.001,
  };
}

export interface MarketSplitQuery extends Query {
  values: number[];
  target: number;
  constraints: { weights: number[]; target: number }[];
}

/** `m` equations over 10 (m - 1) items, with coefficients below `ceiling`, each to be halved. */
export function marketSplit(m: number, ceiling: number): MarketSplitQuery {
  const n = 10 * (m - 1);
  const [first, ...constraints] = Array.from({ length: m }, (_, row) => {
    const weights = Array.from(
      { length: n },
      (_, i) => draw(100 * ceiling + m, row * n + i) % ceiling,
    );
    return { weights, target: Math.floor(weights.reduce((sum, weight) => sum + weight) / 2) };
  });
  return { values: first.weights, target: first.target, constraints };
}

/** The same equations, with the targets that a random half of the items meet. */
export function plantedSplit(m: number, ceiling: number): MarketSplitQuery {
  const { values, constraints } = marketSplit(m, ceiling);
  const targetOf = (weights: number[]): number =>
    weights.reduce((sum, x, k) => sum + x * (draw(8, k) & 1), 0);
  return {
    values,
    target: targetOf(values),
    constraints: constraints.map(({ weights }) => ({ weights, target: targetOf(weights) })),
  };
}
