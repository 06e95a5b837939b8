// A source for collect.wgsl.ts that tries each variant on each row. A team of TEAM lanes takes one row
// and a strip of TEAM * BITS variants. Neighbouring lanes try neighbouring variants, so that they read
// neighbouring memory; the few that match then hand their bits to the lanes that collect them.
// With ACROSS there is one variant, and the strips run across the rows instead.
//
// Needs: sumsift_load(line), which loads a row; sumsift_kept(line, j, id).
// Parameters: lines, the number of rows; variants, first_variant; blocks, the strips in a row.

export const LOCATE = /* wgsl */ `
alias Variant = u32;
struct Candidate { line: u32, variant: Variant }

fn sumsift_locate(id: u32) -> Candidate {
  if (ACROSS) { return Candidate(id, first_variant); }
  let stride = blocks * TEAM * BITS;
  return Candidate(id / stride, first_variant + id % stride);
}
`;

export const KEEP = /* wgsl */ `
var<workgroup> matched: array<atomic<u32>, LANES>;

fn keep(group: u32, lane: u32, wanted: bool) -> array<u32, 1> {
  let team = (group * LANES + lane) / TEAM;
  let line = team / blocks;
  let first = team % blocks * (TEAM * BITS);
  if (line < select(lines, 1u, ACROSS)) {
    if (!ACROSS) { sumsift_load(line); }
    let left = min(select(variants, lines, ACROSS) - first, TEAM * BITS);
    for (var at = lane % TEAM; at < left; at += TEAM) {
      if (ACROSS) { sumsift_load(first + at); }
      let j = first_variant + select(first + at, 0u, ACROSS);
      if (sumsift_kept(select(line, first + at, ACROSS), j, team * TEAM * BITS + at)) {
        atomicOr(&matched[lane - lane % TEAM + at / BITS], 1u << (at % BITS));
      }
    }
  }
  workgroupBarrier();
  return array(atomicLoad(&matched[lane]));
}
`;
