// The best triple in each event: the three tracks whose summed momentum is nearest to a wanted size.
// It reads the list columns px, py and pz of a Parquet or CSV file, and writes a .npz file.
//
//   deno run -A scripts/examples/triples.ts events.parquet best.npz [SIZE]
import { readColumns, writeNpz } from "../../io/mod.ts";
import { defineSearch } from "../../mod.ts";

const LIST = { ragged: "f32" } as const;

const nearest = defineSearch({
  choose: 3,
  inputs: { px: LIST, py: LIST, pz: LIST },
  params: { size: "f32" },
  rank: {
    minimize: ({ i, picks, px, py, pz, size }) => {
      const sums = [px, py, pz].map(({ offsets, columns }) =>
        picks.reduce((sum, pick) => sum + columns.value[offsets[i] + pick], 0)
      );
      return Math.abs(Math.hypot(...sums) - size);
    },
  },
});

const [input, output, size = "11"] = Deno.args;
const tracks = await readColumns(input, { px: LIST, py: LIST, pz: LIST }),
  { offsets, length: rows } = tracks.px;
const items = offsets.subarray(1).map((end, event) => end - offsets[event]);
const best = await nearest.find("auto", { rows, items }, { ...tracks, size: Number(size) }, {
  limitEach: 1,
});
await writeNpz(output, best.columns);
console.log(best);
