// Rewrites a user's WGSL for an input that is bound in part. The code indexes the whole array, and
// every index is tested, whether or not the device checks others. Every line stays on its line.
import type { Halo } from "../compiler/request.ts";
import { KernelError } from "../support/errors.ts";
import type { Site } from "./faults.ts";
import { closerOf, inPlaceOf, placesOf, type Token } from "./tokens.ts";

/** An input that is bound only within `reach` of each thread's own item. */
export interface HaloInput extends Halo {
  array: string;
  /** WGSL for the index in the whole array of the first item that is bound. */
  first: string;
}

/**
 * WGSL for the function that turns an index into a place in the part. The halo is tested before the
 * end, which may be that of the part. After a fault, the thread gets its own item.
 */
export function haloCode({ reach, first, end }: HaloInput): string {
  return `fn sumsift_near(index: u32, site: u32) -> u32 {
  let outside = index >= ${end};
  // An index below 0 has wrapped.
  let wrapped = min(index - sumsift_i, sumsift_i - index);
  let distance = select(max(index, sumsift_i) - min(index, sumsift_i), wrapped, outside);
  let far = distance > ${reach}u;
  sumsift_note(far | outside, select(site + 1u, site, far), index, ${end});
  return select(index, sumsift_i, far | outside) - ${first};
}`;
}

export function pastHalo(kernel: string, { array, reach }: HaloInput, place: string): Site {
  return (index, _, thread) =>
    new KernelError(
      `Kernel "${kernel}" used index ${thread + (index - thread | 0)} of "${array}" in thread ` +
        `${thread}, past the halo of ${reach}, at ${place}\nGive inChunks a larger \`halo\`.`,
    );
}

/**
 * Some code with each subscript of `array` passed through `sumsift_near`. `siteOf` numbers two sites
 * on a line: for an index past the halo, and next for one outside the array.
 */
export function withHalo(
  tokens: Token[],
  array: string,
  siteOf: (line: number) => number,
): Token[] {
  const opens = new Set(placesOf(tokens, [array]).map((at) => at + 1));
  const endings = new Map<number, string>();
  return tokens.flatMap((token, at) => {
    const ending = endings.get(at), bare = { ...token, before: "" };
    if (ending) return [...inPlaceOf(token, ending), bare];
    if (!opens.has(at)) return token;
    endings.set(closerOf(tokens, at), `) | 0), ${siteOf(token.line)}u)`);
    // The bracket is a copy, so `withChecks` does not test this subscript again.
    return [{ ...token }, ...inPlaceOf(bare, "sumsift_near(u32((")];
  });
}
