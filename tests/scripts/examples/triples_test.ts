import assert from "node:assert/strict";
import { readColumns, readNpz } from "../../../io/mod.ts";
import { deno } from "../../package/process.ts";
import { Folder, ROOT } from "../cli/run.ts";

Deno.test("the best triple of each event goes from Parquet to .npz", async () => {
  using folder = new Folder({});
  const [events, best] = [
    `${ROOT}tests/io/columns/files/events.parquet`,
    `${folder.path}/best.npz`,
  ];
  await deno(["run", "-A", `${ROOT}scripts/examples/triples.ts`, events, best, "40"], {
    cwd: ROOT,
  });
  const list = { ragged: "f32" },
    tracks = Object.values(await readColumns(events, { px: list, py: list, pz: list }));
  const expected = Array.from({ length: tracks[0].length }, (_, event) => {
    const axes = tracks.map((axis) => axis.row(event).value), all = [];
    for (let a = 0; a < axes[0].length; a++) {
      for (let b = a + 1; b < axes[0].length; b++) {
        for (let c = b + 1; c < axes[0].length; c++) {
          all.push([
            Math.abs(Math.hypot(...axes.map((p) => p[a] + p[b] + p[c])) - 40),
            event,
            a,
            b,
            c,
          ]);
        }
      }
    }
    return all.sort((x, y) => x[0] - y[0])[0];
  }).filter(Boolean);
  const { i, picks, score } = await readNpz(best);
  assert.deepEqual(picks.shape, [expected.length, 3]);
  assert.deepEqual([[...i.data], [...picks.data]], [
    expected.map((each) => each[1]),
    expected.flatMap((each) => each.slice(2)),
  ]);
  assert.ok(
    expected.length > 10 && expected.every(([error], k) => Math.abs(score.data[k] - error) < 1e-4),
  );
});
