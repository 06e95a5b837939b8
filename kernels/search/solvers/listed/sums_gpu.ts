// The GPU form of sums_cpu.ts: one thread for each combination in each row adds to its sum.
import { ONE_BY_ONE, where } from "../../../primitives/where.ts";
import wideCode from "../../../primitives/wide.wgsl.ts";
import { launchThreads } from "../../../runtime/launch.ts";
import { eachThread, type Shader } from "../../../runtime/shader.ts";
import type { Device } from "../../../runtime/storage.ts";
import { wordsOn } from "../../model/prepared.ts";
import type { Kept } from "./ids.ts";
import { keptOnGpu } from "./ids_gpu.ts";
import meetsCode from "./meets.wgsl.ts";
import type { Chunk, Grid } from "./sums_cpu.ts";
import valueCode from "./value.wgsl.ts";

const ADD = `let row = i % rows;
var sum = sums[i];
for (var k = list_offsets[i / rows]; k < list_offsets[i / rows + 1u]; k++) {
  if (ACROSS) {
    sum = add64(sum, value_at(indices[k] * rows + row));
  } else if (indices[k] < row_offsets[row + 1u] - row_offsets[row]) {
    sum = add64(sum, value_at(row_offsets[row] + indices[k]));
  }
}
sums[i] = sum;`;

const TEST = {
  name: "search: test sums",
  inputs: { sums: "vec2u", lengths: "u32", widths: "u32", ends: "vec4u" },
  code: [
    wideCode,
    meetsCode,
    ONE_BY_ONE,
    `fn keep_one(candidate: u32) -> bool {
  let c = candidate % widths_length;
  let line = candidate / widths_length;
  let row = line / (ends_length / 4u);
  return widths[c] <= lengths[row] && meets(line % (ends_length / 4u), sums[c * lengths_length + row]);
}`,
  ],
};

function adder({ wide, across }: Chunk): Shader {
  return eachThread(
    {
      name: "search: add items",
      inputs: { words: "u32", row_offsets: "u32", list_offsets: "u32", indices: "u32" },
      outputs: { sums: "vec2u" },
      params: { rows: "u32" },
      constants: { WIDE: wide, ACROSS: across },
    },
    [ADD],
    [wideCode, valueCode],
  );
}

export async function sumsOnGpu(
  device: Device,
  grid: Grid,
  chunks: AsyncIterable<Chunk>,
): Promise<Kept> {
  const rows = grid.lengths.length;
  using sums = device.zeros("i64", rows * grid.widths.length);
  using ends = device.upload(grid.ends);
  using lengths = device.upload(grid.lengths);
  using widths = device.upload(grid.widths);
  for await (const chunk of chunks) {
    using words = wordsOn(device, chunk.words);
    using row_offsets = device.upload(chunk.offsets);
    using list_offsets = device.upload(chunk.listOffsets);
    using indices = device.upload(chunk.indices);
    const args = { words, row_offsets, list_offsets, indices, sums, rows };
    launchThreads(device, adder(chunk), sums.length, args);
    device.link.flush();
  }
  const candidates = sums.length * grid.ends.length / 4;
  const source = where(device, candidates, TEST, { sums, lengths, widths, ends });
  return await keptOnGpu(source, candidates, grid);
}
