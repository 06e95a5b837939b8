import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Best } from "../../../kernels/executor/collectors/best.ts";
import { BestEach } from "../../../kernels/executor/collectors/best_each.ts";
import { Counts } from "../../../kernels/executor/collectors/counts.ts";
import { Sample } from "../../../kernels/executor/collectors/sample.ts";
import { holds } from "../../support.ts";

// The matches here are plain numbers.
const NUMBERS = { compare: (a, b) => a - b, bytesOf: () => 8 };
const costOf = (match) => match % 7, keyOf = (match) => match % 3;
const kept = (best) => best.sorted().map(({ match }) => match);
const ranked = (all) => [...new Set(all)].sort((a, b) => costOf(a) - costOf(b) || a - b);
const streams = fc.tuple(fc.array(fc.nat(200), { size: "large" }), fc.integer({ min: 1, max: 60 }));

/** A collector that has had all the matches, and one that has had half and merged the rest. */
function wholeAndMerged(matches, make) {
  const [whole, first, second] = [make(), make(), make()];
  matches.forEach((match, k) => (whole.add(match), (k % 2 ? first : second).add(match)));
  first.merge(second);
  return [whole, first];
}

Deno.test("the bound of the best k is exact after every match, repeats included", () =>
  holds(streams, 200, ([matches, size]) => {
    const best = new Best(NUMBERS, costOf, size);
    matches.forEach((match, k) => {
      best.add(match);
      const soFar = ranked(matches.slice(0, k + 1));
      assert.equal(best.bound, soFar.length < size ? undefined : costOf(soFar[size - 1]));
      assert.equal(best.cut, soFar.length > size);
    });
  }));

Deno.test("every collector merges to what one would have kept of all the matches", () =>
  holds(streams, 200, ([matches, size]) => {
    for (const best of wholeAndMerged(matches, () => new Best(NUMBERS, costOf, size))) {
      assert.deepEqual(kept(best), ranked(matches).slice(0, size));
    }
    const byKey = [0, 1, 2].map((key) => matches.filter((match) => keyOf(match) === key));
    for (const each of wholeAndMerged(matches, () => new BestEach(NUMBERS, costOf, size, keyOf))) {
      const expected = byKey.filter(({ length }) => length).map((some) =>
        ranked(some).slice(0, size)
      );
      assert.deepEqual(each.sorted().map(kept), expected);
    }
    for (const counts of wholeAndMerged(matches, () => new Counts((match) => [keyOf(match)]))) {
      counts.cover(3);
      assert.deepEqual(counts.counts, byKey.map(({ length }) => BigInt(length)));
    }
    const distinct = [...new Set(matches)];
    const [whole, merged] = wholeAndMerged(
      distinct,
      () => new Sample(NUMBERS, (match) => [match], size, 1),
    );
    assert.deepEqual([merged.sorted(), merged.total], [whole.sorted(), BigInt(distinct.length)]);
    assert.equal(whole.sorted().length, Math.min(size, distinct.length));
  }));

Deno.test("matches that are drawn by rank are as likely as those that are added", async () => {
  const seen = Array(30).fill(0), [runs, size] = [4000, 4];
  for (let seed = 0; seed < runs; seed++) {
    const sample = new Sample(NUMBERS, (match) => [match], size, seed);
    for (const [first, total] of [[0, 17], [17, 3]]) {
      const { ranks, add } = await sample.draw(BigInt(total), () => {});
      for (const rank of ranks) add(first + Number(rank));
    }
    for (let match = 20; match < 30; match++) sample.add(match);
    for (const match of sample.sorted()) seen[match]++;
  }
  const mean = runs * size / 30;
  assert.ok(seen.reduce((sum, count) => sum + (count - mean) ** 2 / mean, 0) < 60, `${seen}`);
});
