// Checks a query's index lists, and packs them.
import { isList } from "../../support/check.ts";
import { InputError, LimitError } from "../../support/errors.ts";
import { joined, option, say } from "../../support/message.ts";
import { inSpans, type Steps } from "../../support/steps.ts";
import { Combinations, MAX_LENGTH, MAX_REPEATS } from "./combinations.ts";
import type { Rules } from "./rules.ts";

/** The lists that are packed in one step. */
const AT_ONCE = 2 ** 14;

/** Copies one list to `into`, ascending. Says whether it has no repeats. */
function copyList(list: ArrayLike<unknown>, c: number, into: Uint32Array, start: number): boolean {
  let rising = true;
  for (let k = 0, last = -1; k < list.length; k++) {
    const index = list[k];
    if (typeof index !== "number" || (index & 0x7fffffff) !== index) {
      throw new InputError(
        `combinations[${c}] has ${
          typeof index === "number" ? index : `an index of type ${typeof index}`
        }. Indices are whole numbers from 0 to 2^31 - 1.`,
      );
    }
    rising &&= index > last;
    into[start + k] = last = index;
  }
  if (!rising) into.subarray(start, start + list.length).sort();
  return rising;
}

/** Whether a list keeps to `maxUses`. Repeats that no rule allows are more likely a slip. */
function withinUses(list: Uint32Array, c: number, rules: Rules): boolean {
  for (let k = 0, run = 0; k < list.length; k++) {
    run = k > 0 && list[k] === list[k - 1] ? run + 1 : 1;
    if (run > MAX_REPEATS) {
      throw new LimitError(
        joined(
          `combinations[${c}] repeats an index more than ${MAX_REPEATS} times. `,
          say`Leave ${option("combinations")} out, and set ${option("minUses")}.`,
        ),
      );
    }
    if (run <= rules.maxUses(list[k])) continue;
    if (!rules.defaultUses) return false;
    throw new InputError(
      joined(
        `combinations[${c}] repeats the index ${list[k]}. `,
        say`Remove the repeat, or allow it with ${option("maxUses")}.`,
      ),
    );
  }
  return true;
}

function indicesIn(lists: readonly ArrayLike<number>[]): number {
  let total = 0;
  for (let c = 0; c < lists.length; c++) {
    if (!isList(lists[c])) {
      throw new InputError(`combinations[${c}] is not a list of indices, such as [0, 4].`);
    }
    if (lists[c].length > MAX_LENGTH) {
      throw new LimitError(`combinations[${c}] has more than ${MAX_LENGTH} items. Split the list.`);
    }
    total += lists[c].length;
  }
  return total;
}

/** Appends those of some lists that keep to the rules. */
function packLists(
  lists: readonly ArrayLike<number>[],
  first: number,
  end: number,
  rules: Rules,
  into: Record<"offsets" | "ids" | "indices", Uint32Array> & { kept: number; givenWidth: number },
): void {
  const { offsets, ids, indices } = into, { defaultUses, minSize, maxSize } = rules;
  for (let c = first; c < end; c++) {
    const start = offsets[into.kept], size = lists[c].length;
    const plain = copyList(lists[c], c, indices, start) && defaultUses;
    if (size > 0) into.givenWidth = Math.max(into.givenWidth, indices[start + size - 1] + 1);
    if (!plain && !withinUses(indices.subarray(start, start + size), c, rules)) continue;
    if (size < minSize || size > maxSize) continue;
    ids[into.kept++] = c;
    offsets[into.kept] = start + size;
  }
}

/** Makes bit masks of some lists. It gives up at anything but distinct indices below 32. */
function maskLists(lists: readonly unknown[], first: number, masks: Uint32Array): boolean {
  for (let c = 0; c < masks.length; c++) {
    const list = lists[first + c];
    if (!isList(list)) return false;
    let mask = 0, twice = 0;
    for (let k = 0, length = list.length; k < length; k++) {
      const index = list[k];
      if (typeof index !== "number" || (index & 31) !== index) return false;
      twice |= mask & 1 << index, mask |= 1 << index;
    }
    if (twice !== 0) return false;
    masks[c] = mask;
  }
  return true;
}

/** The lists as bit masks alone, if they all can be: the common case, and three times faster. */
function* masked(lists: readonly unknown[]): Steps<Combinations | undefined> {
  const masks = new Uint32Array(lists.length);
  let fit = true;
  yield* inSpans(lists.length, AT_ONCE, (first, end) => {
    fit &&= maskLists(lists, first, masks.subarray(first, end));
  });
  return fit ? new Combinations(masks) : undefined;
}

/** The packed form of lists that are frozen, and so cannot come to differ from it. */
export const prepared: WeakMap<object, Combinations> = new WeakMap();

/** Packs a query's combinations, leaving out those that break its size bounds or `maxUses`. */
export function* packCombinations(
  lists: readonly ArrayLike<number>[],
  rules: Rules,
): Steps<Combinations> {
  const ready = prepared.get(lists) ?? (rules.defaultUses ? yield* masked(lists) : undefined);
  if (
    ready?.repeats === 1 && rules.defaultUses && ready.shortest >= rules.minSize &&
    ready.longest <= rules.maxSize
  ) return ready;
  const [offsets, ids] = [new Uint32Array(lists.length + 1), new Uint32Array(lists.length)];
  const packing = {
    offsets,
    ids,
    indices: new Uint32Array(indicesIn(lists)),
    kept: 0,
    givenWidth: 0,
  };
  yield* inSpans(
    lists.length,
    AT_ONCE,
    (first, end) => packLists(lists, first, end, rules, packing),
  );
  const { kept, givenWidth } = packing;
  return new Combinations({ ...packing, offsets: offsets.subarray(0, kept + 1) }, ids, givenWidth);
}
