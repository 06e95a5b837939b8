// A beam on a GPU: a launch for each level, between two arrays of records, and one read at the end.
import type { Pace } from "../../../executor/pace.ts";
import { withGroupScan } from "../../../primitives/workgroup.ts";
import { compiled, launch } from "../../../runtime/launch.ts";
import { variantOf } from "../../../runtime/pipeline.ts";
import { readBack } from "../../../runtime/read_back.ts";
import type { Shader } from "../../../runtime/shader.ts";
import type { Device } from "../../../runtime/storage.ts";
import type { Span } from "../../../support/span.ts";
import { COSTS, KERNELS } from "../costs.ts";
import code from "./beam.wgsl.ts";
import { type Beam, BINS, DITHER, HEAD_BYTES, MAX_LEAVES, recordBytes, type Tree } from "./tree.ts";

/** Each workgroup takes many nodes, since it adds its whole histogram to the device's at its end. */
const MAX_GROUPS = 2 ** 12;

const LEVEL: Shader = {
  name: "search: beam",
  lanes: BINS / 4,
  inputs: { parents: "vec4u", weights: "vec4f" },
  outputs: { children: "vec4u", tallies: "atomic<u32>" },
  params: {
    ...{ level: "u32", most: "u32", stride: "u32", room: "u32", pitch: "u32", row: "u32" },
    ...{ norm: "f32", next_norm: "f32", next_centre: "f32", last_weight: "f32" },
  },
  constants: { BINS, DITHER, HEAD_BYTES },
  code: [code],
};

export async function beamOnGpu(
  device: Device,
  tree: Tree,
  width: number,
  pace: Pace,
): Promise<Beam> {
  const { norms, centres, lastWeights } = tree;
  const levels = norms.length - 1, words = recordBytes(levels) / 4;
  const leafRoom = Math.min(width, MAX_LEAVES);
  // FXC takes too long to compile a histogram of every bin.
  const { fxc, subgroups } = device.link, constants = { ...LEVEL.constants, GRAIN: fxc ? 4 : 1 };
  const shader = variantOf(
    LEVEL,
    [subgroups.size, fxc],
    () => withGroupScan(device, "u32", { ...LEVEL, constants }),
  );
  await compiled(device, shader);
  using first = device.scratch("u32", width * words);
  using second = device.scratch("u32", width * words);
  using weights = device.upload(tree.weights);
  using tallies = device.zeros("u32", (levels + 1) * (BINS + 1));
  first.write(new Uint32Array(Float32Array.of(0, centres[0], 0, 0).buffer), 0);
  let [parents, children] = [first, second];
  const descend = ([start, end]: Span): void => {
    for (let level = start, next = level + 1; level < end; level++, next++) {
      const most = Math.min(4 ** level, width);
      const groups = Math.min(Math.ceil(most / shader.lanes / 8), MAX_GROUPS);
      launch(device, shader, groups, {
        ...{ parents, children, weights, tallies, level, most, pitch: width, row: next * words },
        stride: groups * shader.lanes,
        room: next < levels ? width : leafRoom,
        norm: norms[level],
        next_norm: norms[next],
        next_centre: centres[next],
        last_weight: lastWeights[next],
      });
      [parents, children] = [children, parents];
    }
  };
  const finish = async (): Promise<Beam> => {
    const [all, columns] = await readBack(
      { array: tallies, start: 0, end: tallies.length },
      { array: parents, start: 0, end: leafRoom * words },
    ) as Uint32Array[];
    const counts = new Uint32Array(levels).map((_, level) => all[level * (BINS + 1) + BINS]);
    const records = new Uint32Array(Math.min(counts[levels - 1], leafRoom) * words).map((_, at) =>
      columns[4 * ((at % words >> 2) * leafRoom + Math.floor(at / words)) + at % 4]
    );
    return { counts, leaves: new Int8Array(records.buffer) };
  };
  const work = {
    span: [0, levels],
    kernel: KERNELS.beam,
    stepsEach: COSTS.beamNode * width,
  } as const;
  return await pace.inSlices(work, descend, finish);
}
