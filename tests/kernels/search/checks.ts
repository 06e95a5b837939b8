// Random selections, counts by a key, samples and shards, and their checks against brute force. The
// tests and the soak share them.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { countSums, countSumsBy, findSums } from "../../../mod.ts";
import { holds } from "../../support.ts";
import { bruteForce, comparable, listQueries } from "./brute_force.ts";

export const algorithms = fc.constantFrom(undefined, "listed", "join", "tally", "branch", "branch");
export const keyOf = ({ row = 0, target = 0, indices }) => `${row} ${target}: ${indices}`;
export const caseOf = ({ row = 0, target = 0 }) => `${row} ${target}`;
const ascending = (a, b) => a < b ? -1 : Number(a > b);

/** Queries without `distinct`, for which brute force and the search would name other positions. */
export const queries = fc.oneof(listQueries(10), listQueries(6, 3)).map((
  { distinct: _, ...query },
) => query);

/**
 * Checks a property of random cases, of which an algorithm that is asked for may refuse some. Each
 * algorithm must run at least a third of its cases. `algorithmOf` gives the one of a case.
 */
export async function holdsIfAble(cases, runs, algorithmOf, check) {
  const tallies = new Map();
  await holds(cases, runs, async (each) => {
    const algorithm = algorithmOf(each), tally = tallies.get(algorithm) ?? { ran: 0, refused: 0 };
    tallies.set(algorithm, tally);
    await check(each).then(() => tally.ran++, (error) => {
      if (!algorithm || !isUnable(error)) throw error;
      tally.refused++;
    });
  });
  for (const [algorithm, { ran, refused }] of tallies) {
    assert.ok(2 * ran + 4 >= refused, `${algorithm} ran ${ran} cases and refused ${refused}`);
  }
  assert.ok([...tallies.values()].some(({ ran }) => ran > 0));
}

export function isUnable(error) {
  return /algorithm cannot run/.test(error.message);
}

function widened(query, by) {
  const widen = (target) => {
    const { min, max } = typeof target === "object" ? target : { min: target, max: target };
    return { min: min === undefined ? min : min - by, max: max === undefined ? max : max + by };
  };
  return query.targets
    ? { ...query, targets: query.targets.map(widen) }
    : { ...query, target: widen(query.target) };
}

function scoreOf({ rank, target, targets }, match) {
  if (!rank) return 0n;
  if (rank === "size") return BigInt(match.indices.length);
  if (rank !== "error") {
    return match.indices.reduce((sum, k) => sum + (rank.maximize ?? rank.minimize)[k], 0n);
  }
  const aim = targets?.[match.target] ?? target, sum = BigInt(match.sum);
  const { min, max } = typeof aim === "object" ? aim : { min: aim, max: aim };
  return sum < min ? min - sum : sum > max ? sum - max : 0n;
}

/** Checks what a search has `found` under a rank or limits, and gives how many it should have. */
export function assertSelected(found, query, options) {
  const all = bruteForce(widened(query, query.tolerance ?? 0n));
  const costOf = (match) => (query.rank?.maximize ? -1n : 1n) * scoreOf(query, match);
  const best = (matches, most) =>
    matches.toSorted((a, b) => ascending(costOf(a), costOf(b))).slice(0, most);
  const { limit, limitEach } = options;
  const each = limitEach
    ? [...Map.groupBy(all, caseOf).values()].flatMap((some) => best(some, limitEach))
    : all;
  const grouped = limitEach && !(query.rank && limit);
  const expected = grouped ? each.slice(0, limit) : best(each, limit);

  const matches = [...found];
  const outline = (match) => `${grouped ? caseOf(match) : ""} ${costOf(match)}`;
  assert.equal(new Set(matches.map(keyOf)).size, matches.length);
  const known = new Map(all.map((match) => [keyOf(match), match]));
  for (const match of matches) {
    assert.equal(match.sum, known.get(keyOf(match))?.sum);
    assert.equal(match.score, query.rank && String(scoreOf(query, match)));
  }
  assert.equal(found.proven, query.rank && !found.timedOut);
  if (found.timedOut) {
    assert.ok(options.timeLimit >= 0 && !found.complete && matches.length <= expected.length);
    if (!grouped) assert.deepEqual(matches, best(matches));
    return expected.length;
  }
  assert.deepEqual(matches.map(outline), expected.map(outline));
  if (expected.length < all.length) assert.equal(found.complete, false);
  if (all.length < Math.min(limit ?? Infinity, limitEach ?? Infinity)) {
    assert.equal(found.complete, true);
  }
  return expected.length;
}

export async function selectsAsBruteForce(query, options) {
  const count = assertSelected(await findSums(query, options), query, options);
  assert.equal(await countSums(query, options), BigInt(count));
}

export const selections = fc.tuple(
  queries,
  fc.constantFrom("size", "error", "maximize", "minimize", undefined),
  fc.tuple(
    fc.array(fc.bigInt(-9n, 30n), { minLength: 10, maxLength: 10 }),
    fc.constantFrom(1n, 6n, (1n << 50n) + 1n),
  ),
  fc.constantFrom(0n, 3n, 1n << 33n),
  fc.record({ limit: fc.integer({ min: 1, max: 6 }), limitEach: fc.integer({ min: 1, max: 3 }) }, {
    requiredKeys: [],
  }),
  algorithms,
).map(([query, kind, [steps, scale], tolerance, limits, algorithm]) => {
  const weights = steps.slice(0, query.values?.length).map((step) => step * scale);
  const rank = kind?.endsWith("mize") ? { [kind]: weights } : kind;
  return [{ ...query, rank, tolerance }, { ...!rank && { limitEach: 2 }, ...limits, algorithm }];
});

export function countsOf(query, matches, by) {
  const rows = query.rows ?? [query.values];
  const length = {
    row: rows.length,
    target: query.targets?.length ?? 1,
    item: Math.max(0, ...rows.map((row) => row.length)),
  }[by];
  return Array.from(
    { length },
    (_, k) =>
      BigInt(
        matches.filter((match) =>
          by === "item" ? match.indices.includes(k) : (match[by] ?? 0) === k
        ).length,
      ),
  );
}

export async function countsAgree([query, algorithm, by], where) {
  // With `distinct`, the listing decides which of equal items stand in a match.
  const matches = query.distinct && by === "item" ? [...await findSums(query)] : bruteForce(query);
  assert.deepEqual(
    await countSumsBy(query, by, { algorithm, ...where }),
    countsOf(query, matches, by),
  );
}

export const breakdowns = fc.tuple(
  fc.oneof(listQueries(9), listQueries(6, 3)),
  fc.oneof(algorithms, fc.constant("tally")),
  fc.constantFrom("row", "target", "item", "item"),
);

export const samples = fc.tuple(queries, algorithms, fc.integer({ min: 1, max: 8 }), fc.nat());

export async function sampleAgrees([query, algorithm, sample, seed], where) {
  const all = bruteForce(query), options = { algorithm, sample, seed, ...where };
  const found = await findSums(query, options), drawn = new Set([...found].map(keyOf));
  assert.equal(drawn.size, Math.min(sample, all.length));
  assert.deepEqual([...found], all.filter((match) => drawn.has(keyOf(match))));
  assert.equal(found.complete, all.length <= sample);
  assert.deepEqual([...await findSums(query, options)], [...found]);
}

/** Checks that shards, each with other memory, list and count every match once between them. */
export async function shardsAgree(query, count, options) {
  const matches = [];
  let total = 0n;
  for (let index = 0; index < count; index++) {
    const own = { shard: { index, count }, memoryLimit: 2 ** (13 + 4 * index), ...options };
    matches.push(...await findSums(query, own));
    total += await countSums(query, own);
  }
  const expected = bruteForce(query);
  const texts = (all) => comparable(all, query).map((match) => JSON.stringify(match)).sort();
  assert.deepEqual(texts(matches), texts(expected));
  assert.equal(total, BigInt(expected.length));
}

/** Checks that the best of the shards' matches are the best of all, and that no match is in two. */
export async function rankedShardsAgree([query, options], count) {
  const shards = [];
  for (let index = 0; index < count; index++) {
    shards.push(await findSums(query, { ...options, device: "cpu", shard: { index, count } }));
  }
  const sign = query.rank.maximize ? -1n : 1n, { limit, limitEach } = options;
  const best = (matches, most) =>
    matches.toSorted((a, b) => ascending(sign * BigInt(a.score), sign * BigInt(b.score))).slice(
      0,
      most,
    );
  const all = shards.flatMap((found) => [...found]);
  assert.equal(new Set(all.map(keyOf)).size, all.length);
  const each = [...Map.groupBy(all, caseOf).values()].flatMap((some) => best(some, limitEach));
  const outline = (matches) =>
    matches.map((match) => `${limit ? "" : caseOf(match)} ${match.score}`).sort();
  assert.deepEqual(outline(best(each, limit)), outline([...await findSums(query, options)]));
  assert.ok(shards.every(({ proven }) => proven));
}

export async function countedShardsAgree([query, algorithm, by], count) {
  const sums = (await countSumsBy(query, by)).map((each) => -each);
  for (let index = 0; index < count; index++) {
    const counts = await countSumsBy(query, by, { algorithm, shard: { index, count } });
    assert.equal(counts.length, sums.length);
    counts.forEach((each, key) => sums[key] += each);
  }
  assert.deepEqual(sums, sums.map(() => 0n));
}
