// How a GPU compares the scores of each type. `sumsift_less` is exact. `sumsift_coarse` is a word that
// never falls as the score rises, and that atomics can take the greatest of.

export type ScoreType = "f32" | "f64" | "i64";

const FLOAT = /* wgsl */ `
fn sumsift_ordered(x: f32) -> u32 {
  let bits = select(bitcast<u32>(x), 0u, x == 0.0);
  return select(bits | 0x80000000u, ~bits, bits >= 0x80000000u);
}`;

const floats = (type: string): string =>
  /* wgsl */ `${FLOAT}
alias Score = ${type};
fn sumsift_less(a: Score, b: Score) -> bool { return a < b; }
fn sumsift_coarse(score: Score) -> u32 { return sumsift_ordered(f32(score)); }`;

export const SCORES: Record<ScoreType, string> = {
  f32: floats("f32"),
  f64: floats("f64"),
  i64: /* wgsl */ `${FLOAT}
alias Score = vec2u;
fn sumsift_less(a: Score, b: Score) -> bool { return bitcast<i32>(a.y) < bitcast<i32>(b.y) || (a.y == b.y && a.x < b.x); }
fn sumsift_coarse(score: Score) -> u32 {
  let negative = score.y >= 0x80000000u;
  let words = select(score, ~score, negative);
  let size = f32(words.y) * 4294967296.0 + f32(words.x);
  return sumsift_ordered(select(size, -1.0 - size, negative));
}`,
};

/** The random key of wanted.ts, as the score of a match whose variant has some `words`. */
export const randomScore = (words: string[]): string => /* wgsl */ `
fn sumsift_score(i: u32, variant: Variant) -> Score {
  var low = sumsift_mixed(salt.x ^ i);
  var high = sumsift_mixed(salt.y + low);
  ${
  words.map((word) =>
    `low = sumsift_mixed(low ^ ${word}) ^ high; high = sumsift_mixed(high + low);`
  ).join("\n")
}
  return vec2u(low, high >> 11u);
}`;

export const MIXED = /* wgsl */ `
fn sumsift_mixed(word: u32) -> u32 {
  let first = (word ^ (word >> 16u)) * 0x85ebca6bu;
  let second = (first ^ (first >> 13u)) * 0xc2b2ae35u;
  return second ^ (second >> 16u);
}`;

/**
 * A survey counts the matches of each row, and deals them out among `slots` places that each keep their
 * greatest merit. The places hold different matches, so the best k have at least the k-th of those
 * merits. With EACH, every row has a count and places; otherwise the batch has one set of them.
 */
export const SURVEY = /* wgsl */ `
var<private> surveyed_line: u32;
var<private> surveyed_count: u32;

fn sumsift_flush() {
  if (EACH && surveyed_count > 0u) { atomicAdd(&survey[surveyed_line * (slots + 1u)], surveyed_count); }
  surveyed_count = 0u;
}

fn sumsift_survey(line: u32, merit: u32, id: u32) {
  if (line != surveyed_line) { sumsift_flush(); }
  surveyed_line = line;
  surveyed_count++;
  if (slots == 0u) { return; }
  let at = select(0u, line, EACH) * (slots + 1u) + 1u + sumsift_mixed(id) % slots;
  if (atomicLoad(&survey[at]) < merit) { atomicMax(&survey[at], merit); }
}

fn main(group: u32, lane: u32) {
  let kept = keep(group, lane, true);
  sumsift_flush();
}`;
