import assert from "node:assert/strict";
import { defineSearch, openGpu } from "../../mod.ts";
import { fitBlocks, traceMemory } from "../../notebooks/lib/mod.ts";

const ROWS = 300, WIDTH = 30;
/** A read-back of a count and a rounded size may add this much. */
const SLACK_BYTES = 128;

const search = defineSearch({
  row: ["i32", WIDTH],
  inputs: { masks: "u32" },
  params: { every: "u32" },
  match: ({ i, j, every }) => (7 * i + j + 1) % every === 0,
  record: { numbers: ["i32", WIDTH] },
  body: ({ row }) => ({ numbers: row }),
});

/** The variants, the candidates for each match, and the budget. */
const CASES = [[2000, 1e9, 2 ** 15], [2000, 500, 2 ** 16], [50, 10, 2 ** 16], [1, 3, 2 ** 13], [
  9000,
  2,
  2 ** 23,
]];

for (const [variants, every, budget] of CASES) {
  Deno.test(`fitBlocks is true of ${variants} variants, of which one in ${every} matches`, async () => {
    using gpu = await openGpu();
    const args = { masks: new Uint32Array(variants), every };
    const job = (blocks) => ({ rows: new Int32Array(blocks * WIDTH), variants });
    const matches = await search.countByRow(gpu, job(ROWS), args);
    const bytes = { rowBytes: 4 * WIDTH, recordBytes: 4 * WIDTH, inputBytes: 4 * variants };
    const { fitting, unsplit, bytesOf } = fitBlocks({ matches, variants, ...bytes }, budget);
    assert(0 < unsplit && unsplit <= fitting && fitting < ROWS);
    assert(bytesOf(fitting) <= budget && budget < bytesOf(fitting + 1));

    /** The first run of a batch that the clock does not split. A search speeds up as it measures. */
    async function whole(blocks, memoryLimit) {
      for (let tries = 0; tries < 20; tries++) {
        let found;
        const samples = await traceMemory(gpu, async () => {
          found = await search.find(gpu, job(blocks), args, { blocks, memoryLimit });
        });
        if (found.splitFor?.includes("time")) continue;
        return { split: "splitFor" in found, most: Math.max(...samples.map(({ live }) => live)) };
      }
      assert.fail("every run was split for time");
    }
    assert((await whole(fitting + 1)).most > budget);
    const { split, most } = await whole(unsplit, budget);
    assert.deepEqual([split, (await whole(unsplit + 1, budget)).split], [false, true]);
    // A small copy for the host is rounded up, within a sixteenth of the room.
    assert(bytesOf(unsplit) <= most && most <= bytesOf(unsplit) + budget / 32 + SLACK_BYTES);
  });
}

Deno.test("fitBlocks may find room for no block, and refuses what it cannot count", () => {
  const shape = { matches: [5], variants: 9, rowBytes: 4, recordBytes: 4, inputBytes: 0 };
  const { fitting, unsplit, bytesOf } = fitBlocks(shape, 16);
  assert.deepEqual([fitting, unsplit], [0, 0]);
  assert.throws(() => bytesOf(2), /Invalid blocks/);
  assert.throws(() => fitBlocks({ ...shape, matches: 5 }, 16), /a count for each row/);
});
