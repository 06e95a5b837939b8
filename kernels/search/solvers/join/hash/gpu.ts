// The hash join on a GPU. Its large tables are built there by a counting sort, and stay for the search.
import type { Pace } from "../../../../executor/pace.ts";
import { mapValues } from "../../../../primitives/columns.ts";
import { queueScan } from "../../../../primitives/scan.ts";
import wideCode from "../../../../primitives/wide.wgsl.ts";
import { type Arguments, launch, launchThreads } from "../../../../runtime/launch.ts";
import { readBack } from "../../../../runtime/read_back.ts";
import { eachThread, type Shader } from "../../../../runtime/shader.ts";
import type { Device } from "../../../../runtime/storage.ts";
import { OutOfMemoryError } from "../../../../support/errors.ts";
import { option, say } from "../../../../support/message.ts";
import { sizeOf } from "../../../../support/span.ts";
import { COSTS, KERNELS } from "../../costs.ts";
import classesCode from "./classes.wgsl.ts";
import { filterWords } from "./layout.ts";
import { type Hashed, type HashTask, type LargeTables, PRIME } from "./task.ts";
import verifyCode from "./verify.wgsl.ts";

const LANES = 256;
/** The loop iterations of a lane: a few milliseconds, and far within the software adapter's allowance. */
const BUDGET = { hardware: 2 ** 16, software: 2 ** 12 };
/** So many matches are read with the counts, which spares most batches a round trip. */
const EARLY_MATCHES = 256;

function words(...names: string[]): Record<string, "u32"> {
  return Object.fromEntries(names.map((name) => [name, "u32"]));
}

const ENTRY = {
  inputs: { xs: "vec2u", ys: "vec2u" },
  params: words("parts", "classes", "first_bucket", "first_number"),
};
const BUCKET = `let x = xs[i % (xs_length / 2u)];
let y = ys[i / (xs_length / 2u)];
let residue = (x.x + y.x) % (parts * classes);
let bucket = first_bucket + residue % parts * classes + residue / parts;`;

// Filling moves each offset on to its bucket's end, so they are counted one place late.
const COUNT = eachThread({
  ...ENTRY,
  name: "hash join: count buckets",
  outputs: { offsets: "atomic<u32>" },
}, [
  BUCKET,
  "atomicAdd(&offsets[bucket + 1u], 1u);",
]);
const FILL = eachThread({
  ...ENTRY,
  name: "hash join: fill buckets",
  outputs: { offsets: "atomic<u32>", fingerprints: "u32", numbers: "u32" },
}, [
  BUCKET,
  `let at = atomicAdd(&offsets[bucket + 1u], 1u);
  fingerprints[at] = (x.y + y.y) % ${PRIME}u;
  numbers[at] = first_number + i;`,
]);
const VERIFY = eachThread(
  {
    name: "hash join: verify",
    inputs: {
      hits: "vec4u",
      smalls: "vec4u",
      numbers: "u32",
      radices: "u32",
      weights: "vec2u",
      bounds: "vec4u",
    },
    outputs: { tallies: "atomic<u32>", tuples: "vec4u" },
    params: words("end_0", "end_1", "end_2", "end_3"),
  },
  ["if (i < atomicLoad(&tallies[0])) { verify(hits[i]); }"],
  [wideCode, verifyCode],
);

/** The shader for classes of about so many left `sums`. */
function classesShader({ info, link }: Device, sums: number, sliced: boolean): Shader {
  const WORDS = Math.min(
    Math.max(2 ** Math.round(Math.log2(sums)), 2 ** 10),
    filterWords(link.workgroupBudget),
  );
  return {
    name: "hash join: classes",
    // The passes wait on memory, so a large filter, of which few fit a multiprocessor, needs more lanes.
    lanes: Math.min(Math.max(WORDS / 16, LANES), link.maxLanes),
    inputs: { smalls: "vec4u", offsets: "u32", fingerprints: "vec4u" },
    outputs: { hits: "vec4u", tallies: "atomic<u32>" },
    params: words(
      "classes",
      "first_class",
      ...["left", "right"].flatMap((half) =>
        ["first", "end", "index", "count"].map((key) => `${half}_${key}`)
      ),
    ),
    constants: {
      WORDS,
      SLICED: sliced,
      BUDGET: BUDGET[info.software ? "software" : "hardware"],
    },
    code: [classesCode],
  };
}

/** The tables of one search on a device. They are built for its first batch. */
export class DeviceTables implements Disposable {
  #large?: Arguments;
  /** The arrays of the latest join, which all its batches share. */
  #join?: { source: Uint32Array; arrays: Arguments; held: DisposableStack };
  #held = new DisposableStack();

  /** A class has about so many left `sums`. */
  constructor(
    private readonly tables: LargeTables,
    private readonly sums: number,
    private readonly pace: Pace,
  ) {}

  async #build(device: Device): Promise<Arguments> {
    const { parts, classes, lists } = this.tables;
    const lengths = [0, 2].map((at) => lists[at].length * lists[at + 1].length / 4);
    using held = new DisposableStack();
    const offsets = held.use(device.zeros("u32", 2 * parts * classes + 1));
    const [fingerprints, numbers] = [0, 0].map(() =>
      held.use(device.scratch("u32", lengths[0] + lengths[1]))
    );
    for (const shader of [COUNT, FILL]) {
      for (const h of [0, 1]) {
        using xs = device.upload(lists[2 * h]);
        const ys = lists[2 * h + 1], width = xs.length / 2, first_bucket = h * parts * classes;
        const args = { xs, offsets, fingerprints, numbers, parts, classes, first_bucket };
        const work = { kernel: KERNELS.hashTables, stepsEach: COSTS.hashEntry * width };
        await this.pace.inSlices({ ...work, span: [0, ys.length / 2] }, ([first, end]) => {
          using some = device.upload(ys.subarray(2 * first, 2 * end));
          const slice = { ys: some, first_number: first * width };
          launchThreads(device, shader, width * (end - first), { ...args, ...slice });
        }, () => this.pace.wait());
      }
      if (shader === COUNT) {
        queueScan(offsets, offsets, { count: offsets.length })[Symbol.dispose]();
      }
    }
    this.#held = held.move();
    return { offsets, fingerprints, numbers, classes };
  }

  #arraysOf(device: Device, { smalls, radices, weights }: HashTask): Arguments {
    if (this.#join?.source !== smalls) {
      this.#join = void this.#join?.held.dispose();
      using held = new DisposableStack();
      const arrays = mapValues(
        { smalls, radices, weights },
        (data) => held.use(device.upload(data)),
      );
      this.#join = { source: smalls, arrays, held: held.move() };
    }
    return this.#join.arrays;
  }

  /** Runs a task, each of whose classes takes `stepsEach`. */
  async run(device: Device, task: HashTask, stepsEach: number): Promise<Hashed> {
    const { classes, halves, ends, list, room } = task;
    const args = { ...this.#large ??= await this.#build(device), ...this.#arraysOf(device, task) };
    using bounds = device.upload(task.bounds);
    using hits = device.scratch("u32", 4 * room);
    using tuples = device.scratch("u32", list ? 4 * room : 0);
    using tallies = device.zeros("u32", 3);
    halves.forEach(({ smalls: [first, end], slice }, h) => {
      for (const [key, value] of Object.entries({ first, end, ...slice })) {
        args[`${h > 0 ? "right" : "left"}_${key}`] = value;
      }
    });
    ends.forEach((end, run) => args[`end_${run}`] = end);
    Object.assign(args, { bounds, hits, tuples, tallies });
    const shader = classesShader(device, this.sums, halves.some(({ slice }) => slice.count > 1));
    const early = Math.min(tuples.length, 4 * EARLY_MATCHES);
    const [[, crowded, count], first] = await this.pace.inSlices(
      { span: classes, kernel: KERNELS.hashed, stepsEach },
      (slice) => launch(device, shader, sizeOf(slice), { ...args, first_class: slice[0] }),
      () => {
        launchThreads(device, VERIFY, room, args);
        return readBack({ array: tallies }, { array: tuples, end: early }) as Promise<
          Uint32Array[]
        >;
      },
    );
    if (crowded) {
      throw new OutOfMemoryError(
        say`The hits of one batch do not fit. Raise ${option("memoryLimit")}.`,
      );
    }
    return { count, tuples: !list || 4 * count <= early ? first : await tuples.read(0, 4 * count) };
  }

  [Symbol.dispose](): void {
    this.#join?.held.dispose();
    this.#held.dispose();
  }
}
