// Where things lie in the memory of a rule's WebAssembly, in bytes. Its inputs' slots come first.

/** The most candidates that one call tries, and the most matches that one call records. */
export const TRIED = 4096;
export const RECORDED = 64;
/** What must lie before and after an array: more than its largest item. */
export const PADDING = 2 ** 13 + 64;

export const AT = {
  /** The variant to try next, a word for each pick. */
  picks: 4096,
  /** The site, the two words and the row of a fault. */
  fault: 4352,
  /** How many matches the last call met, kept or not. */
  met: 4368,
  /** Room to take vectors apart in. */
  scratch: 4416,
  /** The cost and the variant of each match that the last call kept. */
  costs: 8192,
  hits: 8192 + 8 * TRIED,
} as const;

/** For variants of so many words: where the matches to record lie, a plane for each word, and their records. */
export function recordingAt(width: number): { places: number; records: number } {
  const places = AT.hits + 4 * width * TRIED;
  return { places, records: places + 4 * (width + 1) * RECORDED };
}
