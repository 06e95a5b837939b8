// The sweep of sweep.ts as a Slurm array. Submitting it again runs only the shards that are not finished.
//
//   sbatch --wait --array=0-7 scripts/slurm/search_array.sh 8 shards --run \
//     deno run -A scripts/examples/sweep_shards.ts SEEDS
//   deno run -A scripts/examples/sweep_shards.ts merge shards/*.shard
import { mergeShards, saveShard } from "../../io/mod.ts";
import { quietest } from "./sweep.ts";

const [first, ...rest] = Deno.args;
if (first === "merge") {
  const { columns: { i, score } } = await mergeShards(rest, quietest);
  i.forEach((seed, k) => console.log(`${seed},${score[k]}`));
} else {
  const shard = { index: Number(rest[0]), count: Number(rest[1]) };
  const { skipped } = await saveShard(rest[2], quietest, "auto", { rows: Number(first) }, {}, {
    shard,
    limit: 100,
  });
  console.log(`Shard ${shard.index} ${skipped ? "was already finished" : "is finished"}.`);
}
