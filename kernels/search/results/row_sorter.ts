// Solvers find the matches of a model in no useful order; this holds them back and sorts them.
import { type Executor, Stopped, TimeUp } from "../../executor/executor.ts";
import { inSpans, type Steps } from "../../support/steps.ts";
import { countUpTo, WordList } from "../../support/words.ts";
import { type Finding, HELD_BYTES, type Hits, ModelHits } from "../model/hits.ts";
import type { Row } from "../model/model.ts";

/** A row that turns out too long is still put in order as far as it was held, up to this many. */
const QUICK_MATCHES = 2 ** 17;

/**
 * Sorts `order`, which holds positions in `words`, by the strings of words that start there.
 * No string may be the start of another. It is a three-way quicksort on one word at a time.
 */
function* sortStrings(words: Uint32Array, order: Uint32Array): Steps {
  const pending = [0, order.length, 0];
  for (let seed = 1, since = 0; pending.length > 0;) {
    const depth = pending.pop()!, end = pending.pop()!, start = pending.pop()!;
    seed = Math.imul(seed, 48271) + 1 >>> 0;
    const pivot = words[order[start + seed % (end - start)] + depth];
    let low = start, high = end;
    for (let at = start; at < high;) {
      const string = order[at];
      const word = words[string + depth];
      if (word === pivot) {
        at++;
      } else if (word < pivot) {
        order[at++] = order[low];
        order[low++] = string;
      } else {
        order[at] = order[--high];
        order[high] = string;
      }
    }
    if ((since += end - start) > 2 ** 16) yield void (since = 0);
    if (low - start > 1) pending.push(start, low, depth);
    if (end - high > 1) pending.push(high, end, depth);
    if (high - low > 1) pending.push(low, high, depth + 1);
  }
}

/** The matches of one row, in order. */
function* sorted(pieces: ModelHits[], length: number): Steps<Hits> {
  const firsts = new Uint32Array(pieces.length);
  const order = new Uint32Array(length);
  // Each match is its number, then a string that sorts as its index list does: the target, and for
  // each position its uses. More uses come first, but not where the list ends with them.
  const keys = new WordList();
  let count = 0;
  for (const [p, piece] of pieces.entries()) {
    firsts[p] = count;
    yield* inSpans(piece.length, 2 ** 10, (start, end) => {
      for (let index = start; index < end; index++) {
        const { positions, uses, length: runs } = piece.usesAt(index);
        keys.reserve(2 + 2 * runs);
        const { words } = keys;
        let at = keys.length;
        words[at++] = count;
        order[count++] = at;
        words[at++] = piece.choices.targetAt(index);
        for (let k = 0; k < runs; k++) {
          words[at++] = positions[k];
          words[at++] = k + 1 < runs ? ~uses[k] : uses[k];
        }
        keys.length = at;
      }
    });
    yield;
  }
  if (length > 1) yield* sortStrings(keys.words, order);
  for (let k = 0; k < length; k++) order[k] = keys.words[order[k] - 1];
  return reordered(pieces, firsts, order);
}

function reordered(pieces: Hits[], firsts: Uint32Array, order: Uint32Array): Hits {
  return {
    origin: pieces[0].origin,
    length: order.length,
    bytes: pieces.reduce((sum, { bytes }) => sum + bytes, 0),
    at(index) {
      const p = countUpTo(firsts, order[index]) - 1;
      return pieces[p].at(order[index] - firsts[p]);
    },
  };
}

/** Passes findings on, with the matches of each row in order if there are at most `sortable`. */
export async function* inOrder(
  findings: AsyncIterable<Finding>,
  executor: Executor,
  sortable: number,
): AsyncGenerator<Finding> {
  let [held, length, bytes]: [ModelHits[], number, number] = [[], 0, 0];
  let [current, overflowed]: [Row | undefined, boolean] = [undefined, false];
  async function* release(sort: boolean): AsyncGenerator<Finding> {
    const all: Hits[] = sort && length > 0 ? [await executor.finish(sorted(held, length))] : held;
    [held, length, bytes] = [[], 0, 0];
    for (const matches of all) yield { count: BigInt(matches.length), matches };
  }
  try {
    for await (const finding of findings) {
      const { row, matches } = finding;
      if (row !== current) {
        yield* release(true);
        [current, overflowed] = [row, false];
      }
      if (!(matches instanceof ModelHits) || overflowed) {
        yield finding;
        continue;
      }
      held.push(matches);
      length += matches.length, bytes += matches.bytes;
      overflowed = length > Math.min(sortable, matches.limit) || bytes > HELD_BYTES;
      if (overflowed) yield* release(length <= QUICK_MATCHES && bytes <= HELD_BYTES);
    }
    yield* release(true);
  } catch (error) {
    // What was found is not lost, though there may be no time to sort it.
    if (error instanceof Stopped) yield* release(!(error instanceof TimeUp));
    throw error;
  }
}
