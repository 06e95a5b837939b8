// Scans the counts of sort_count.wgsl.ts in place, a workgroup to a digit and a run of tiles to a
// lane. Each count becomes the number of keys with that digit in the tiles before.
//
// Bindings: counts; totals, the keys that have each digit.

export default /* wgsl */ `
fn main(digit: u32, lane: u32) {
  let size = counts_length / 4u / totals_length;
  let run = (size + LANES - 1u) / LANES;
  let first = digit * size + min(lane * run, size);
  let end = digit * size + min((lane + 1u) * run, size);
  var sums = vec4u();
  for (var k = first; k < end; k++) { sums += counts[k]; }
  let total = group_total(lane, sums.x + sums.y + sums.z + sums.w);
  if (lane == 0u) { totals[digit] = total; }
  var before = group_before(0u);
  for (var k = first; k < end; k++) {
    let four = counts[k];
    let starts = before + vec4u(0u, four.x, four.x + four.y, four.x + four.y + four.z);
    counts[k] = starts;
    before = starts.w + four.w;
  }
}
`;
