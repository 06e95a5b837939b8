// Market split: which items give every equation its target at once?
//
//   deno run -A scripts/examples/market_split.ts FILE [SEED]
//
// FILE has a line "m n", then m lines of n coefficients and a target. A # begins a comment.
// It lists every solution; or with a SEED, looks for one.
import { findSums, InputError, type Query, SumsiftError } from "../../mod.ts";

/** The query of a market split file: its first equation, with the others as constraints. */
export function parseMarketSplit(text: string): Query {
  const [head, ...rows] = text.split(/\r\n?|\n/)
    .map((line, at) => ({ line: at + 1, words: line.replace(/#.*/, "").match(/\S+/g) ?? [] }))
    .filter(({ words }) => words.length > 0);
  if (!/^[1-9]\d* [1-9]\d*$/.test(head?.words.join(" "))) {
    throw new InputError('Begin the file with "m n": how many equations and items it has.');
  }
  const [m, n] = head.words.map(Number);
  if (rows.length !== m) {
    throw new InputError(`Line ${head.line} says ${m} equations, but there are ${rows.length}.`);
  }
  const [first, ...constraints] = rows.map(({ line, words }) => {
    const bad = words.find((word) => !/^[-+]?\d+$/.test(word));
    if (bad !== undefined || words.length !== n + 1) {
      throw new InputError(
        `Line ${line} has ${bad === undefined ? `${words.length} numbers` : JSON.stringify(bad)}` +
          `. Write ${n} coefficients and a target, all whole numbers.`,
      );
    }
    return { name: `line ${line}`, weights: words.slice(0, n), target: words[n] };
  });
  return { values: first.weights, target: first.target, constraints };
}

if (import.meta.main) {
  try {
    const [path, seed, ...more] = Deno.args;
    if (!path || more.length > 0 || !/^\d*$/.test(seed ?? "")) {
      throw new InputError("Give the path of one market split file, and perhaps a seed.");
    }
    const text = await Deno.readTextFile(path).catch((error) => {
      throw new InputError(`Cannot read the file: ${error.message}`);
    });
    const found = await findSums(
      parseMarketSplit(text),
      seed ? { limit: 1, seed: Number(seed) } : {},
    );
    for (const { indices } of found) console.log(indices.join(" "));
    console.error(`Solutions: ${found.count}. Items are counted from 0.`);
  } catch (error) {
    if (!(error instanceof SumsiftError)) throw error;
    console.error(error.message);
    Deno.exit(error instanceof InputError ? 2 : 1);
  }
}
