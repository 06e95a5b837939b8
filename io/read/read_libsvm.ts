import { Ragged } from "../../kernels/primitives/ragged.ts";
import { refuseOptions } from "../../kernels/support/check.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { quote } from "../../kernels/support/text.ts";
import { WordList, wordsOf } from "../../kernels/support/words.ts";
import { openInput } from "./input.ts";
import { samplesOf } from "./libsvm.ts";
import type { Source } from "./types.ts";

/**
 * Reads a LIBSVM file for use in a kernel: a label for each line, and its features as 32-bit
 * floats with their indices as the file has them. For exact sums use `readTable`.
 */
export async function readLibsvm(
  source: Source,
  ...extra: []
): Promise<{ labels: Float32Array; rows: Ragged<{ index: "u32"; value: "f32" }> }> {
  refuseOptions("readLibsvm", extra);
  const input = await openInput(source);
  const toFloat = (text: string, line: number) => {
    if (Number.isFinite(Math.fround(Number(text)))) return Number(text);
    throw new InputError(
      `${input.name}, line ${line}: ${quote(text)} is too large for a 32-bit float. Scale it down.`,
    );
  };
  const labels: number[] = [];
  const offsets = [0];
  const [indices, bits] = [new WordList(), new WordList()];
  for await (const samples of samplesOf(input)) {
    for (const { line, label, features, values } of samples) {
      if (!/^[^,]+$/.test(label)) {
        throw new InputError(`${input.name}, line ${line} needs one label, not ${quote(label)}.`);
      }
      labels.push(toFloat(label, line));
      indices.append(features);
      bits.append(wordsOf(Float32Array.from(values, (value) => toFloat(value, line))));
      offsets.push(indices.length);
    }
  }
  if (labels.length === 0) throw new InputError(`${input.name} is empty. It has no samples.`);
  const columns = { index: indices.finish(), value: new Float32Array(bits.finish().buffer) };
  const rows = new Ragged(new Uint32Array(offsets), columns);
  return { labels: new Float32Array(labels), rows };
}
