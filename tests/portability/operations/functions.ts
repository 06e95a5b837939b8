// Kernels, emitters and rules that are written as functions.
import {
  compact,
  defineEmitter,
  defineKernel,
  defineSearch,
  expand,
  map,
  Ragged,
} from "../../../mod.ts";
import { HELPERS, programOf } from "../../kernels/compiler/programs.ts";

function same(actual, expected) {
  if (`${actual}` !== `${expected}`) throw new Error(`${actual} is not ${expected}`);
}

const upTo = (length) => Array.from({ length }, (_, k) => k);

/** A random program, at the arguments for which it has an answer. */
function randomProgram(seed) {
  return {
    name: `function: random program ${seed}`,
    minor: seed > 2,
    async run(gpu) {
      const { program, judge } = programOf(seed),
        sound = upTo(40).filter((x) =>
          typeof judge(x, 7 * x, 3 - x, BigInt(x) << 33n) === "number"
        );
      using xs = gpu.upload(Uint32Array.of(...sound));
      const helpers = { ...HELPERS, program };
      using answers = await map(
        xs,
        ({ x }) => BigInt(program(x, 7 * x, 3 - x, BigInt(x) << 33n)),
        "i64",
        { helpers },
      );
      same(await answers.read(), sound.map((x) => program(x, 7 * x, 3 - x, BigInt(x) << 33n)));
    },
  };
}

export const functions = [
  ...upTo(8).map(randomProgram),
  {
    name: "function: a kernel with shared memory, barriers and atomics",
    async run(gpu) {
      const kernel = defineKernel({
        inputs: { xs: "u8" },
        outputs: { sums: "u32", counts: "atomic<i32>", mass: "atomic<f32>", type: "vec3f" },
        params: { target: "u32" },
        workgroupSize: 64,
        shared: { tile: ["u32", 64], most: "atomic<u32>" },
        body: (
          {
            i,
            threads,
            lane,
            group,
            xs,
            sums,
            counts,
            mass,
            type,
            target,
            tile,
            most,
            barrier,
            atomics,
          },
        ) => {
          tile[lane] = i < threads ? xs[i] : 0;
          atomics.max(most, 0, tile[lane]);
          for (let half = target; half > 0; half >>= 1) {
            barrier();
            if (lane < half) tile[lane] += tile[lane + half];
          }
          if (i >= threads) return;
          if (lane === 0) sums[group] = 1000 * tile[0] + most[0];
          counts[xs[i] % 2]--;
          Atomics.compareExchange(counts, 2, 0, 5);
          mass[0] += 0.5;
          type[i] = [i, i / 2, -Infinity];
        },
      });
      using xs = gpu.upload(Uint8Array.from(upTo(100))), sums = gpu.zeros("u32", 2);
      using counts = gpu.zeros("i32", 3), mass = gpu.zeros("f32", 1), type = gpu.zeros("f32", 300);
      await kernel.run(gpu, 100, { xs, sums, counts, mass, type, target: 32 });
      same([await sums.read(), await counts.read(), await mass.read()], [
        2016063,
        2934099,
        -50,
        -50,
        5,
        50,
      ]);
      same(await type.read(9, 12), [3, 1.5, -Infinity]);
    },
  },
  {
    name: "function: an emitter, an expansion and a compaction",
    async run(gpu) {
      using xs = gpu.upload(Uint32Array.of(6, 7, 2));
      const divisors = defineEmitter({
        inputs: { xs: "u32" },
        record: { filter: "u32", pair: "vec2i", wide: ["u64", 2] },
        body: ({ i, xs, emit }) => {
          for (let d = 2; d < xs[i]; d++) {
            if (xs[i] % d === 0) {
              emit({ filter: d, pair: { x: -d, y: i }, wide: [BigInt(d) << 40n, 1n] });
            }
          }
        },
      });
      using found = await divisors.run(gpu, 3, { xs });
      const { offsets, columns: { filter, pair, wide } } = await found.read();
      same([offsets, filter, pair, wide], [
        0,
        2,
        2,
        2,
        2,
        3,
        -2,
        0,
        -3,
        0,
        2 ** 41,
        1,
        3 * 2 ** 40,
        1,
      ]);
      using runs = await expand(xs, {
        record: "f32",
        body: ({ item, rank }) => Math.max(item / 2, rank - 4),
      });
      same(await runs.columns.value.read(4, 8), [0, 1, 0.5, 0.5]);
      using kept = await compact(xs, ({ x, i, big }) => BigInt(x + i) < big, {
        params: { big: { u64: 7n } },
      });
      same(await kept.read(), [6, 2]);
    },
  },
  {
    name: "function: a rule that ranks, samples and counts by row",
    replayable: false,
    async run(gpu) {
      const search = defineSearch({
        row: "i32",
        match: ({ row, j }) => (row + j) % 3 > 0,
        rank: { maximize: ({ row, j }) => row * j % 1009 },
      });
      const job = { rows: Int32Array.from(upTo(50)), variants: 700 };
      for (const options of [{ limit: 3 }, { limitEach: 2 }]) {
        const [ours, plain] = [
          await search.find(gpu, job, {}, options),
          await search.find("debug", job, {}, options),
        ];
        same(Object.values(ours.columns), Object.values(plain.columns));
      }
      same(await search.countByRow(gpu, job), await search.countByRow("cpu", job));
    },
  },
  {
    name: "function: a rule over subsets",
    async run(gpu) {
      const tracks = Ragged.from([[1, 2, 3, 4], [], [5, 1, 0.5]], "f32");
      const search = defineSearch({
        choose: 2,
        inputs: { tracks: { ragged: "f32" } },
        rank: {
          minimize: ({ i, picks: [a, b], tracks: { offsets, columns } }) =>
            columns.value[offsets[i] + a] - columns.value[offsets[i] + b],
        },
      });
      const { columns } = await search.find(gpu, { rows: 3, items: [4, 0, 3] }, { tracks }, {
        limitEach: 1,
      });
      same(Object.values(columns), [0, 2, 0, 3, 1, 2, -3, 0.5]);
    },
  },
];
