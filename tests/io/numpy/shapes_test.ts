import assert from "node:assert/strict";
import { join } from "node:path";
import { readNpy, readNpz, writeNpy, writeNpz } from "../../../io/mod.ts";
import { defineEmitter, defineSearch, expand, Ragged } from "../../../mod.ts";
import { tempFolder } from "../../package/process.ts";
import { gpuTest } from "../../support.ts";

const record = { at: "vec3f", pair: ["i64", 2] };

Deno.test("the columns of a rule's matches are saved with a row for each match", async () => {
  using folder = tempFolder();
  const path = join(folder.path, "saved");
  const search = defineSearch({
    match: ({ j }) => j < 2,
    record: { at: "vec3f" },
    body: ({ j }) => ({ at: [j, 1, 2] }),
  });
  const { columns } = await search.find("cpu", { rows: 1, variants: 4 }, {});
  await writeNpz(path, columns);
  const { at, j } = await readNpz(path);
  assert.deepEqual([at.shape, j.shape], [[2, 3], [2]]);
  await writeNpy(path, columns.at);
  assert.deepEqual(await readNpy(path), { data: Float32Array.of(0, 1, 2, 1, 1, 2), shape: [2, 3] });
  await writeNpy(path, columns.at, [6]);
  assert.deepEqual((await readNpy(path)).shape, [6]);
});

gpuTest("wide ragged columns keep their shapes, and read back as the same rows", async (gpu) => {
  using folder = tempFolder();
  const path = join(folder.path, "saved");
  using counts = gpu.upload(Uint32Array.of(2, 0, 1));
  using expanded = await expand(counts, {
    record,
    body: ({ item, rank }) => ({ at: [item, rank, 7], pair: [BigInt(item), -1n] }),
  });
  const emitter = defineEmitter({
    record,
    body: ({ i, emit }) => {
      if (i > 1) emit({ at: [i, 0, 7], pair: [BigInt(i), -1n] });
    },
  });
  using emitted = await emitter.run(gpu, 5, {});
  using none = await emitter.run(gpu, 2, {});
  for (const [onDevice, items] of [[expanded, 3], [emitted, 3], [none, 0]]) {
    const host = await onDevice.read();
    for (const rows of [onDevice, host]) {
      await writeNpz(path, rows);
      const { offsets, at, pair } = await readNpz(path);
      assert.deepEqual([at.shape, pair.shape], [[items, 3], [items, 2]]);
      const back = new Ragged(offsets.data, { at: at.data, pair: pair.data });
      assert.deepEqual([back, back.row(back.length - 1)], [host, host.row(host.length - 1)]);
      await writeNpz(path, rows.columns);
      assert.deepEqual((await readNpz(path)).pair.shape, [items, 2]);
    }
    for (const column of [onDevice.columns.at, await onDevice.columns.at.read(), host.columns.at]) {
      await writeNpy(path, column);
      assert.deepEqual((await readNpy(path)).shape, [items, 3]);
    }
  }
}, [{}]);

Deno.test("a flat column of vectors, as 0.2.0 saved it, opens with its width stated", async () => {
  using folder = tempFolder();
  const path = join(folder.path, "saved"), data = Float32Array.of(1, 2, 3, 4, 5, 6);
  await writeNpz(path, { offsets: Uint32Array.of(0, 1, 3), data, matrix: { data, shape: [2, 3] } });
  const { offsets, data: flat, matrix } = await readNpz(path);
  assert.throws(() => new Ragged(offsets.data, { at: flat.data }), /give its width/);
  assert.deepEqual([...new Ragged(offsets.data, { at: flat.data }, { at: 2 }).row(0).at], [1, 2]);
  // Offsets that count the numbers of a matrix still do.
  assert.deepEqual([...new Ragged(Uint32Array.of(0, 1, 6), { x: matrix.data }).row(0).x], [1]);
});
