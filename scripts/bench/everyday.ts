// Everyday questions on the CPU engine. Amounts are drawn in cents, so that the checks are exact.
import assert from "node:assert/strict";
import { countSums, findSums, type Match, type Query, type SearchOptions } from "../../mod.ts";
import { timeLineups, timeStacks } from "./lineups.ts";
import { type Figure, wallTime } from "./measure.ts";
import { SUDOKU, sudoku } from "./sudoku.ts";
import { words } from "./workloads.ts";

const RUNS = 3;

function drawCents(stream: number, length: number, least: number, most: number): number[] {
  return Array.from(words(stream, length), (word) => 100 * least + word % (100 * (most - least)));
}

function toAmount(cents: number): number {
  return cents / 100;
}

function figureOf(name: string, ms: number): Figure {
  return { name: `${name}, CPU: wall time`, unit: "ms", ours: ms };
}

function timeSearch(query: Query, options: SearchOptions) {
  return wallTime(RUNS, () => findSums(query, { ...options, device: "cpu" }));
}

function verifySum({ indices }: Match, cents: number[], target: number): void {
  assert.equal(new Set(indices).size, indices.length);
  assert.equal(indices.reduce((sum, k) => sum + cents[k], 0), target);
}

/** The fewest items that add up to `target`, by dynamic programming. */
function fewestItems(cents: number[], target: number): number {
  const fewest = new Uint16Array(target + 1).fill(cents.length + 1, 1);
  for (const item of cents) {
    for (let sum = target; sum >= item; sum--) {
      fewest[sum] = Math.min(fewest[sum], fewest[sum - item] + 1);
    }
  }
  return fewest[target];
}

/** The number of subsets that add up to `target`, modulo 2^32. */
function wrappedCount(cents: number[], target: number): number {
  const counts = new Uint32Array(target + 1);
  counts[0] = 1;
  for (const item of cents) {
    for (let sum = target; sum >= item; sum--) counts[sum] += counts[sum - item];
  }
  return counts[target];
}

async function timeFewest(target: number): Promise<Figure> {
  const cents = drawCents(20, 500, 30, 900);
  const query: Query = { values: cents.map(toAmount), target: toAmount(target), rank: "size" };
  const { ms, result } = await timeSearch(query, { limit: 1 });
  const [match] = result;
  verifySum(match, cents, target);
  assert.equal(match.indices.length, fewestItems(cents, target));
  assert.ok(result.proven);
  return figureOf(`fewest of 500 amounts for ${query.target} (${match.score} items)`, ms);
}

async function timeCount(): Promise<Figure> {
  const cents = drawCents(21, 150, 30, 900);
  const target = 1_901_234;
  const query = { values: cents.map(toAmount), target: toAmount(target) };
  const { ms, result } = await wallTime(RUNS, () => countSums(query, { device: "cpu" }));
  assert.equal(Number(result % 2n ** 32n), wrappedCount(cents, target));
  return figureOf(`count of 150 amounts (${Number(result).toPrecision(2)} matches)`, ms);
}

async function timeOneMatch(length: number): Promise<Figure> {
  const cents = drawCents(22, length, 30, 900);
  const target = cents.slice(-25).reduce((sum, item) => sum + item);
  const query = { values: cents.map(toAmount), target: toAmount(target) };
  const { ms, result: [match] } = await timeSearch(query, { limit: 1 });
  verifySum(match, cents, target);
  return figureOf(`one match among ${length} amounts`, ms);
}

async function timeOneEach(): Promise<Figure> {
  const rows = Array.from({ length: 1000 }, (_, row) => drawCents(1000 + row, 10, 30, 900));
  const targets = rows.map(([a, b, c]) => a + b + c);
  const query = { rows: rows.map((row) => row.map(toAmount)), targets: targets.map(toAmount) };
  const { ms, result } = await timeSearch(query, { limitEach: 1 });
  for (const match of result) verifySum(match, rows[match.row!], targets[match.target!]);
  const solvable = rows.flatMap((cents, row) => {
    const sums = new Set(cents.reduce((all, item) => all.concat(all.map((s) => s + item)), [0]));
    return targets.flatMap((sum, target) => sums.has(sum) ? [[row, target]] : []);
  });
  assert.deepEqual([...result].map(({ row, target }) => [row, target]), solvable);
  return figureOf(`one each for 1000 rows of 10 and 1000 targets (${result.length} found)`, ms);
}

export async function* benchEveryday(): AsyncGenerator<Figure> {
  yield await timeLineups();
  yield await timeStacks();
  const { ms, result } = await timeSearch(sudoku(SUDOKU), {});
  assert.ok(result.count === 1n && result.complete);
  yield figureOf("every solution of a sudoku", ms);
  for (const target of [123_456, 678_901, 2_134_567]) yield await timeFewest(target);
  yield await timeCount();
  for (const length of [10_000, 30_000, 100_000]) yield await timeOneMatch(length);
  yield await timeOneEach();
}
