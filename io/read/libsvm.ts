import { InputError } from "../../kernels/support/errors.ts";
import { joined, option, say } from "../../kernels/support/message.ts";
import { placed, quote } from "../../kernels/support/text.ts";
import type { WordList } from "../../kernels/support/words.ts";
import type { Grid } from "./grid.ts";
import type { Input } from "./input.ts";
import type { Pace } from "./pace.ts";
import { linePieces } from "./text.ts";

/** One line of a LIBSVM file. Its numbers are still text, and commas part several labels. */
export interface Sample {
  line: number;
  label: string;
  features: number[];
  values: string[];
}

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

function isLabel(word: string): boolean {
  return word.split(",").every((label) => NUMBER.test(label));
}

/** Whether text begins as LIBSVM does: bare labels at most, and then a label with a feature. */
export function looksLikeLibsvm(start: string): boolean {
  const lines = start.split("\n").map((line) => line.split("#", 1)[0].trim());
  const first = lines.find((line) => line !== "" && !isLabel(line));
  return first !== undefined && /^[-+\d.e,]+[ \t]+(qid|\d+):[-+\d.e]+(\s|$)/i.test(first);
}

/** The samples of a LIBSVM file, some at a time. */
export async function* samplesOf(input: Input): AsyncGenerator<Sample[]> {
  for await (const [texts, first] of linePieces(input)) {
    const samples: Sample[] = [];
    for (const [i, text] of texts.entries()) {
      try {
        const sample = await parseSample(text, first + i, input.pace);
        if (sample) samples.push(sample);
      } catch (error) {
        throw placed(error, `${input.name}, line ${first + i}`);
      }
    }
    yield samples;
  }
}

async function parseSample(text: string, line: number, pace: Pace): Promise<Sample | undefined> {
  const words = text.split("#", 1)[0].trim().split(/\s+/);
  if (words[0] === "") return undefined;
  // Among samples with several labels, one with none begins with a space.
  if (/^\s+\d+:/.test(text)) words.unshift("");
  const [label] = words;
  if (label !== "" && !isLabel(label)) {
    throw new InputError(`${quote(label)} is not a label. Begin each line with one number.`);
  }
  const sample: Sample = { line, label, features: [], values: [] };
  let previous = -1;
  for (let at = /^qid:\d+$/.test(words[1]) ? 2 : 1; at < words.length; at++) {
    if (pace.due()) await pace.turn();
    const pair = words[at];
    const colon = pair.indexOf(":");
    const value = pair.slice(colon + 1);
    const feature = Number(pair.slice(0, colon));
    if (!/^\d+:/.test(pair) || feature >= 2 ** 32 || !NUMBER.test(value)) {
      throw new InputError(
        `${quote(pair)} is not a feature. Write it like 7:0.5, with a number below 2^32 first.`,
      );
    }
    if (feature <= previous) {
      throw new InputError(`feature ${feature} follows ${previous}. Sort them, each one once.`);
    }
    sample.features.push(previous = feature);
    sample.values.push(value);
  }
  return sample;
}

/** The stored values of each sample as a row. `features` gets the feature number of each, once. */
export function libsvmGrid(input: Input, features?: WordList): Grid {
  const { layout, label } = input.options;
  if (layout !== "rows" || label !== undefined) {
    throw new InputError(
      joined(
        `${input.name} is LIBSVM, where each line is a list of its own. `,
        layout === "rows"
          ? say`Leave out ${option("label")}.`
          : say`Read it with ${option("layout", "rows")}, and without ${option("label")}.`,
      ),
    );
  }
  let reached = 0;
  return {
    input: { ...input, options: { ...input.options, decimal: "." } },
    unit: "line",
    header: null,
    keepsEmptyRows: true,
    async *blocks() {
      for await (const samples of samplesOf(input)) {
        for (const sample of samples) if (sample.line > reached) features?.append(sample.features);
        reached = Math.max(reached, samples.at(-1)?.line ?? 0);
        yield { rows: samples.map(({ values }) => values), lines: samples.map(({ line }) => line) };
      }
    },
  };
}
