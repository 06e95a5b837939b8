import assert from "node:assert/strict";
import { commonest } from "../../../scripts/examples/kmers.ts";
import { gpuTest, words } from "../../support.ts";

/** Every k-mer with its count, the commonest first and ties in alphabetical order. */
function plainCounts(sequence, k) {
  const counts = new Map();
  for (let at = 0; at + k <= sequence.length; at++) {
    const kmer = sequence.slice(at, at + k).toUpperCase();
    if (/^[ACGT]+$/.test(kmer)) counts.set(kmer, (counts.get(kmer) ?? 0) + 1);
  }
  return [...counts].sort(([a, m], [b, n]) => n - m || (a < b ? -1 : 1));
}

const repeat = Array.from(words(1, 90), (word) => "ACGT"[word % 4]).join("");
const mixed = `${"T".repeat(40)}N${repeat}-${repeat.toLowerCase()}é${repeat}${"A".repeat(35)}`;

gpuTest(
  "k-mers are counted as a map counts them, without letters that are no base",
  async (gpu) => {
    for (const k of [1, 21, 32]) {
      for (const sequence of [mixed, repeat.slice(0, k), repeat.slice(0, k - 1), "N".repeat(40)]) {
        const expected = plainCounts(sequence, k);
        for (const most of [3, 1000]) {
          assert.deepEqual(await commonest(gpu, sequence, k, most), expected.slice(0, most));
        }
      }
    }
  },
  [{}],
);
