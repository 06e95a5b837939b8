// A source for collect.wgsl.ts that tries the subsets of CHOOSE items of each row, in lexicographic
// order. A lane takes BITS consecutive candidates, whatever rows they are in: it works the first out
// from its number, and steps from there. Numbers of subsets have 64 bits, low word first.
//
// Needs: sumsift_load(line), which loads a row; sumsift_kept(line, picks, id).
// Bindings: sumsift_lines, the first candidate and the items of each row, and after those the
// number of subsets of each size from 2 to CHOOSE, among each number of items.
// Parameters: lines; candidates; skipped, the subsets of the first row that come before the first.

export const LOCATE = /* wgsl */ `
alias Variant = array<u32, CHOOSE>;
struct Candidate { line: u32, variant: Variant }

fn sumsift_subsets(items: u32, size: u32) -> vec2u {
  if (size == 1u) { return vec2u(items, 0u); }
  return sumsift_lines[lines + items * (CHOOSE - 1u) + size - 2u];
}

fn sumsift_minus(a: vec2u, b: vec2u) -> vec2u { return a - b - vec2u(0u, u32(a.x < b.x)); }

// The last row that starts at or before a candidate; the empty rows before it start there too.
fn sumsift_line_of(id: u32) -> u32 {
  var low = 0u;
  for (var size = lines; size > 1u; size -= size / 2u) {
    low += select(0u, size / 2u, sumsift_lines[low + size / 2u].x <= id);
  }
  return low;
}

// Counted from the last subset, a rank is a sum of binomials, one for each pick's distance from the end.
fn sumsift_locate(id: u32) -> Candidate {
  let line = sumsift_line_of(id);
  let items = sumsift_lines[line].y;
  var rank = sumsift_minus(sumsift_subsets(items, CHOOSE), vec2u(id - sumsift_lines[line].x + 1u, 0u));
  if (line == 0u) { rank = sumsift_minus(rank, skipped); }
  var picks: Variant;
  @unroll for (var d = 0u; d < CHOOSE; d++) {
    var far = select(0u, rank.x, d + 1u == CHOOSE);
    for (var size = select(items, 1u, d + 1u == CHOOSE); size > 1u; size -= size / 2u) {
      let count = sumsift_subsets(far + size / 2u, CHOOSE - d);
      far += select(0u, size / 2u, count.y < rank.y || (count.y == rank.y && count.x <= rank.x));
    }
    rank = sumsift_minus(rank, sumsift_subsets(far, CHOOSE - d));
    picks[d] = items - 1u - far;
  }
  return Candidate(line, picks);
}
`;

export const KEEP = /* wgsl */ `
fn keep(group: u32, lane: u32, wanted: bool) -> array<u32, 1> {
  let first = (group * LANES + lane) * BITS;
  if (!wanted || first >= candidates) { return array(0u); }
  var at = sumsift_locate(first);
  var items = sumsift_lines[at.line].y;
  var kept = 0u;
  sumsift_load(at.line);
  for (var id = first; id < min(first + BITS, candidates); id++) {
    if (id > first) {
      // The last pick that can still move goes up by one, and those after it follow on.
      var moved = CHOOSE;
      @unroll for (var d = 0u; d < CHOOSE; d++) { moved = select(moved, d, at.variant[d] < items - CHOOSE + d); }
      // FXC cannot write at a run-time index into an array that is part of a struct.
      var picks = at.variant;
      var next = 0u;
      @unroll for (var d = 0u; d < CHOOSE; d++) {
        next = select(next + 1u, picks[d] + 1u, d == moved);
        picks[d] = select(select(picks[d], next, d >= moved), d, moved == CHOOSE);
      }
      at.variant = picks;
      if (moved == CHOOSE) {
        at.line++;
        if (sumsift_lines[at.line].y < CHOOSE) { at.line = sumsift_line_of(id); }
        items = sumsift_lines[at.line].y;
        sumsift_load(at.line);
      }
    }
    kept |= u32(sumsift_kept(at.line, at.variant, id)) << (id - first);
  }
  return array(kept);
}
`;
