import { Ragged } from "../../kernels/primitives/ragged.ts";
import { InputError } from "../../kernels/runtime/errors.ts";
import { openInput } from "./input.ts";
import { samplesOf, withRoom } from "./libsvm.ts";
import { quote } from "./messages.ts";
import type { Source } from "./types.ts";

/**
 * Reads a LIBSVM file for use in a kernel: a label for each line, and its features as 32-bit
 * floats with their indices as the file has them. For exact sums use `readTable`.
 */
export async function readLibsvm(
  source: Source,
): Promise<{ labels: Float32Array; rows: Ragged<{ index: "u32"; value: "f32" }> }> {
  const input = await openInput(source);
  const toFloat = (text: string, line: number) => {
    if (Number.isFinite(Math.fround(Number(text)))) return Number(text);
    throw new InputError(
      `${input.name}, line ${line}: ${quote(text)} is too large for a 32-bit float. Scale it down.`,
    );
  };
  const labels: number[] = [];
  const offsets = [0];
  let [indices, bits] = [new Uint32Array(1024), new Uint32Array(1024)];
  let count = 0;
  for await (const samples of samplesOf(input)) {
    const needed = samples.reduce((sum, { values }) => sum + values.length, count);
    [indices, bits] = [withRoom(indices, needed), withRoom(bits, needed)];
    const floats = new Float32Array(bits.buffer);
    for (const { line, label, features, values } of samples) {
      labels.push(toFloat(label, line));
      indices.set(features, count);
      for (const value of values) floats[count++] = toFloat(value, line);
      offsets.push(count);
    }
  }
  if (labels.length === 0) throw new InputError(`${input.name} is empty. It has no samples.`);
  return {
    labels: new Float32Array(labels),
    rows: new Ragged<{ index: "u32"; value: "f32" }>(new Uint32Array(offsets), {
      index: indices.slice(0, count),
      value: new Float32Array(bits.buffer.slice(0, 4 * count)),
    }),
  };
}
