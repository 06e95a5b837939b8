import assert from "node:assert/strict";
import { countSums, explainSums } from "../../../mod.ts";
import { VERSION } from "../../../kernels/support/version.ts";
import { words } from "../../support.ts";

const amounts = (length, span) => Array.from(words(11, length), (x) => x % span + 1);
const QUERIES = {
  rows: { rows: [9, 10, 11, 12].map((length) => amounts(length, 30)), target: 60 },
  listed: { values: amounts(12, 30), target: 90 },
  "join by items": { values: amounts(36, 2 ** 28), target: { min: 2.4e9, max: 2.4e9 + 99 } },
  "join by size": { values: amounts(400, 2 ** 22), target: 8e6, maxSize: 4 },
  "hash join": { values: amounts(40, 2 ** 30), target: 1.1e10 },
  tally: { values: amounts(50, 100), target: 300 },
};

/** The matches in each of three shards. */
const DIVISIONS = {
  "0.1.0": {
    "rows": [54, 18, 24],
    "listed": [21, 22, 11],
    "join by items": [2178, 704, 95],
    "join by size": [91, 52, 1],
    "tally": [819376, 0, 0],
  },
  "0.2.0": {
    "rows": [54, 18, 24],
    "listed": [21, 22, 11],
    "join by items": [2178, 704, 95],
    "join by size": [91, 52, 1],
    "tally": [273125, 273125, 273126],
  },
};

DIVISIONS["0.3.0"] = { ...DIVISIONS["0.2.0"], "hash join": [85, 78, 54] };

// Merging trusts shards of one release to fit together. To cut the work in another way, raise the
// version, and record its division here.
Deno.test("a release always divides a search among shards in the same way", async () => {
  const division = {};
  for (const [name, query] of Object.entries(QUERIES)) {
    const shards = [0, 1, 2].map((index) => ({ shard: { index, count: 3 }, device: "cpu" }));
    division[name] = (await Promise.all(shards.map((o) => countSums(query, o)))).map(Number);
  }
  assert.match((await explainSums(QUERIES["hash join"], { count: true })).summary, /by a hash/);
  assert.deepEqual(division, DIVISIONS[VERSION]);
});
