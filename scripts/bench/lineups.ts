// The best fantasy football lineups under a salary cap, checked by dynamic programming.
import assert from "node:assert/strict";
import { findSums, type Query } from "../../mod.ts";
import { type Figure, wallTime } from "./measure.ts";
import { draw } from "./workloads.ts";

const SIZE = 9;
const LINEUPS = 150;
/** Salaries are held in hundreds, and points in hundredths. */
const CAP = 500;
const POSITIONS = [
  { name: "QB", min: 1, max: 1 },
  { name: "RB", min: 2, max: 3 },
  { name: "WR", min: 3, max: 4 },
  { name: "TE", min: 1, max: 2 },
  { name: "DST", min: 1, max: 1 },
];
const PER_POSITION = 60;
const TEAMS = 20;

const PLAYERS = Array.from({ length: POSITIONS.length * PER_POSITION }, (_, k) => {
  const salary = 30 + draw(10, k) % 66;
  const position = POSITIONS[Math.floor(k / PER_POSITION)];
  return { position, salary, points: 25 * salary + draw(11, k) % 600 - 300 };
});

const QUERY: Query = {
  values: PLAYERS.map(({ salary }) => 100 * salary),
  target: { max: 100 * CAP },
  minSize: SIZE,
  maxSize: SIZE,
  constraints: POSITIONS.map(({ name, min, max }) => ({
    name,
    weights: PLAYERS.map(({ position }) => Number(position.name === name)),
    target: { min, max },
  })),
  rank: { maximize: PLAYERS.map(({ points }) => points / 100) },
};

/** The points of a lineup, which must keep every rule. */
function pointsOf(indices: number[]): number {
  const players = [...new Set(indices)].map((k) => PLAYERS[k]);
  assert.equal(players.length, SIZE);
  assert.ok(players.reduce((sum, { salary }) => sum + salary, 0) <= CAP);
  for (const position of POSITIONS) {
    const { length } = players.filter((player) => player.position === position);
    assert.ok(position.min <= length && length <= position.max);
  }
  return players.reduce((sum, { points }) => sum + points, 0);
}

/** The points of every lineup that has at least `least`, greatest first. */
function pointsFrom(least: number): number[] {
  const memo = new Map<number, number>();
  const found: number[] = [];

  /** The most that players from `k` on can add, with `held` taken at the position of `k - 1`. */
  function best(k: number, held: number, slots: number, budget: number): number {
    const last = PLAYERS[k - 1]?.position;
    if (slots < 0 || budget < 0 || held > last?.max) return -Infinity;
    if (k % PER_POSITION === 0 && held < last?.min) return -Infinity;
    if (k === PLAYERS.length) return slots === 0 ? 0 : -Infinity;
    if (k % PER_POSITION === 0) held = 0;
    const key = ((k * SIZE + held) * (SIZE + 1) + slots) * (CAP + 1) + budget;
    if (!memo.has(key)) {
      const taken = PLAYERS[k].points +
        best(k + 1, held + 1, slots - 1, budget - PLAYERS[k].salary);
      memo.set(key, Math.max(taken, best(k + 1, held, slots, budget)));
    }
    return memo.get(key)!;
  }

  function visit(k: number, held: number, slots: number, budget: number, points: number): void {
    if (points + best(k, held, slots, budget) < least) return;
    if (k === PLAYERS.length) return void found.push(points);
    if (k % PER_POSITION === 0) held = 0;
    visit(k + 1, held + 1, slots - 1, budget - PLAYERS[k].salary, points + PLAYERS[k].points);
    visit(k + 1, held, slots, budget, points);
  }

  visit(0, 0, SIZE, CAP, 0);
  return found.sort((a, b) => b - a);
}

export async function timeLineups(): Promise<Figure> {
  const { ms, result } = await wallTime(
    3,
    () => findSums(QUERY, { limit: LINEUPS, device: "cpu" }),
  );
  const lineups = [...result].map(({ indices }) => indices);
  const points = lineups.map(pointsOf);
  assert.ok(result.proven);
  assert.equal(new Set(lineups.map(String)).size, LINEUPS);
  assert.deepEqual(points, pointsFrom(points.at(-1)!).slice(0, LINEUPS));
  const name = `best ${LINEUPS} lineups of ${SIZE} among ${PLAYERS.length}, CPU: wall time`;
  return { name, unit: "ms", ours: ms };
}

/** The same, where the quarterback must come with two receivers of his own team. */
export async function timeStacks(): Promise<Figure> {
  const weightOf = (k: number): number => ({ QB: -2, WR: 1 })[PLAYERS[k].position.name] ?? 0;
  const stacks = Array.from({ length: TEAMS }, (_, team) => (
    { weights: PLAYERS.map((_, k) => k % TEAMS === team ? weightOf(k) : 0), target: { min: 0 } }
  ));
  const query = { ...QUERY, constraints: [...QUERY.constraints!, ...stacks] };
  const { ms, result } = await wallTime(
    1,
    () => findSums(query, { limit: LINEUPS, device: "cpu" }),
  );
  assert.ok(result.proven && result.length === LINEUPS);
  for (const { indices, indices: [quarterback], score } of result) {
    assert.equal(pointsOf(indices), Math.round(100 * Number(score)));
    assert.ok(
      indices.filter((k) => weightOf(k) > 0 && k % TEAMS === quarterback % TEAMS).length >= 2,
    );
  }
  return { name: `best ${LINEUPS} lineups with stacks, CPU: wall time`, unit: "ms", ours: ms };
}
