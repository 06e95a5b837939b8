import assert from "node:assert/strict";
import {
  countSums,
  defineSearch,
  findSums,
  prepareCombinations,
  prepareRows,
} from "../../../mod.ts";
import { rowSearch } from "../../../scripts/bench/workloads.ts";
import { gpuTest, words } from "../../support.ts";
import { bruteForce } from "./brute_force.ts";

gpuTest(
  "prepared rows and combinations give the same matches, whatever becomes of their sources",
  async (gpu) => {
    const { rows: ragged, combinations: lists, target } = rowSearch("dense", 9, 300);
    const plain = {
      rows: Array.from({ length: 9 }, (_, r) => [...ragged.row(r).value]),
      combinations: structuredClone(lists),
      target,
    };
    const combinations = prepareCombinations(lists);
    using rows = prepareRows(gpu, ragged);
    ragged.columns.value.fill(2 ** 30), lists.forEach((list) => list.pop());
    assert.throws(() => combinations[0].push(1), TypeError);
    for (
      const rules of [{}, { maxSize: 14 }, {
        maxUses: Array.from({ length: 30 }, (_, k) => Number(k > 0)),
      }]
    ) {
      const expected = bruteForce({ ...plain, ...rules });
      assert.ok(expected.length > 0);
      for (const where of [{ gpu }, { gpu, blocks: 2 }, { device: "cpu" }]) {
        assert.deepEqual(
          [...await findSums({ rows, combinations, target, ...rules }, where)],
          expected,
        );
      }
    }
    const uploaded = async (rows) => {
      const before = gpu.traffic.uploadedBytes;
      await findSums({ rows, combinations, target }, { gpu });
      return gpu.traffic.uploadedBytes - before;
    };
    assert.equal(await uploaded(plain.rows) - await uploaded(rows), 9 * 30 * 4);
    assert.throws(() => prepareCombinations([[0, -1]]), /combinations\[0\] has -1/);
    await assert.rejects(
      findSums({ values: [1], target: 2, combinations: prepareCombinations([[0, 0]]) }),
      /repeats the index 0/,
    );
  },
  [{}],
);

gpuTest("readInto fills just the caller's array, in pieces where memory is short", async (gpu) => {
  const data = words(1, 70_000);
  using xs = gpu.upload(data), bytes = gpu.upload(new Uint8Array(data.buffer, 0, 99));
  for (const [array, source] of [[xs, data], [bytes, new Uint8Array(data.buffer, 0, 99)]]) {
    for (const [start, length] of [[0, 0], [1, 1], [4, 8], [3, source.length - 3]]) {
      const target = new source.constructor(length + 2).fill(7);
      await array.readInto(target.subarray(1, -1), start);
      assert.deepEqual(
        target,
        source.constructor.of(7, ...source.subarray(start, start + length), 7),
      );
    }
  }
  await assert.rejects(xs.readInto(new Float32Array(1)), /Cannot read u32 into an array of f32/);
  await assert.rejects(xs.readInto(new Uint32Array(2), 69_999), /items 69999 to 70001 of 70000/);
}, [{}, { memoryLimit: 400_000 }]);

gpuTest("a write that follows a read is not seen by it", async (gpu) => {
  using xs = gpu.upload(Uint32Array.of(1, 2));
  const target = new Uint32Array(2), reads = [xs.read(), xs.readInto(target)];
  xs.write(Uint32Array.of(8, 9));
  assert.deepEqual([...(await Promise.all(reads))[0], ...target], [1, 2, 1, 2]);
}, [{}]);

gpuTest("an array that is transferred during a read fails that read alone", async (gpu) => {
  using xs = gpu.upload(words(1, 70_000)), bytes = gpu.upload(Uint8Array.of(1, 2, 3));
  for (const [array, target] of [[xs, new Uint32Array(70_000)], [bytes, new Uint8Array(3)]]) {
    const read = array.readInto(target);
    target.buffer.transfer();
    await assert.rejects(read, { name: "InputError", message: /transferred or shrunk/ });
  }
  assert.deepEqual([...await bytes.read()], [1, 2, 3]);
}, [{}, { memoryLimit: 400_000 }]);

gpuTest("prepared rows can be rounded", async (gpu) => {
  const noisy = [[0.1 + 0.2, 1000.5]];
  assert.throws(() => prepareRows(gpu, noisy), /`decimals`/);
  using rows = prepareRows(gpu, noisy, { decimals: 1 });
  assert.equal(await countSums({ rows, target: "1000.8" }, { gpu }), 1n);
}, [{}]);

gpuTest("lists and a rule's params may change as soon as the call returns", async (gpu) => {
  const [values, weights, targets] = [[1, 2, 3], Int32Array.of(1, 1, 1), [5]];
  const counting = countSums({ values, targets, constraints: [{ weights, target: 2 }] });
  values.fill(0), weights.fill(0), targets.fill(-1);
  assert.equal(await counting, 1n);

  const below = defineSearch({ params: { end: "u32" }, match: "return i < end;" });
  const args = {}, counts = [];
  for (args.end of [1, 2, 3]) counts.push(below.count(gpu, { rows: 9 }, args));
  assert.deepEqual(await Promise.all(counts), [1n, 2n, 3n]);
}, [{}]);
