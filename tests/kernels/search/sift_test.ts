import assert from "node:assert/strict";
import { idAt, packBits, type PackedIds } from "../../../kernels/search/solvers/listed/ids.ts";
import { sifter, STRIP } from "../../../kernels/search/solvers/listed/sift.ts";
import { siftModule } from "../../../kernels/search/solvers/listed/sift.wat.ts";
import { findSums } from "../../../mod.ts";
import { words } from "../../support.ts";

for (const precision of [16, 32] as const) {
  Deno.test(`the sifter passes the ${precision}-bit sums within each line's bound`, async () => {
    const work = sifter(await siftModule(), precision);
    const { lines, bases, bounds, items, masks, passed, counts, build, sift } = work;
    const [top, unused] = [2 ** (precision - 1), 32 - precision];
    for (const length of [32, STRIP, 96]) {
      [bases, bounds, items, masks].forEach((all, k) => all.set(words(length + k, all.length)));
      bounds.set([-top, -1, 0, top - 2, top - 1]);
      build();
      sift(length / 32);
      for (let line = 0; line < lines; line++) {
        const lane = line * precision / 16;
        let count = 0;
        for (let c = 0; c < length; c++) {
          let sum = bases[line];
          for (let b = 0; b < 32; b++) sum += (masks[c] >> b & 1) * items[b * lines + line];
          const bit = passed[lane * STRIP + c >> 5] >> c % 32 & 1;
          assert.equal(bit, Number(sum << unused >> unused <= bounds[line]));
          count += bit;
        }
        assert.equal(counts[lane], count);
      }
    }
  });
}

Deno.test("packed bits give their places, in whichever form is smaller", () => {
  for (const [oneIn, form] of [[1, "bits"], [9, "bits"], [40, "lows"], [50000, "lows"]] as const) {
    const bits = new Int32Array(9001);
    const places = [...words(oneIn, 32 * bits.length).entries()]
      .filter(([id, word]) => word % oneIn === 0 && id >> 16 !== 1).map(([id]) => id);
    for (const id of places) bits[id >> 5] |= 1 << id;
    for (const count of [places.length, places.length - 1]) {
      const ids = packBits(bits, count) as PackedIds;
      assert(form in ids);
      assert(places.slice(0, count).every((id, position) => idAt(ids, position) === id));
      assert(places.slice(1, count).every((id, k) => idAt(ids, k + 1, places[k]) === id));
    }
  }
});

Deno.test("sums that 16 bits cannot tell apart are found exactly, from any row on", async () => {
  const combinations = Array.from(
    words(3, STRIP + 41),
    (word) => [...Array(20).keys()].filter((b) => (word | 1) >> b & 1),
  );
  const rows = Array.from(
    { length: 43 },
    (_, r) => Array.from(words(r, 20), (word) => r < 21 ? word % 99991 : word % 4 << 16),
  );
  const target = 15 << 16;
  const expected = rows.flatMap((values, row) =>
    combinations.flatMap((list, c) =>
      list.reduce((sum, k) => sum + values[k], 0) === target ? [[row, c]] : []
    )
  );
  const found = await findSums({ rows, combinations, target }, { device: "cpu" });
  assert.deepEqual(Array.from(found, ({ row, combination }) => [row, combination]), expected);
});
