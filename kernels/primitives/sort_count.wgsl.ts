// Counts the digits of each tile of a radix sort. The counts lie digit by digit, for
// sort_starts.wgsl.ts. A workgroup takes four tiles, which makes a quarter as many of those
// scattered writes.
//
// Bindings: keys; counts. Needs: digit_of(key).

export default /* wgsl */ `
var<workgroup> histograms: array<array<atomic<u32>, LANES>, 4>;

fn main(group: u32, lane: u32) {
  for (var tile = 0u; tile < 4u; tile++) {
    let first = (4u * group + tile) * ROUNDS * LANES + lane;
    if (first - lane + ROUNDS * LANES <= keys_length) {
      var digits: array<u32, ROUNDS>;
      @unroll for (var r = 0u; r < ROUNDS; r++) { digits[r] = digit_of(keys[first + r * LANES]); }
      @unroll for (var r = 0u; r < ROUNDS; r++) { atomicAdd(&histograms[tile][digits[r]], 1u); }
    } else {
      for (var k = first; k < keys_length; k += LANES) { atomicAdd(&histograms[tile][digit_of(keys[k])], 1u); }
    }
  }
  workgroupBarrier();
  var four: vec4u;
  @unroll for (var tile = 0u; tile < 4; tile++) { four[tile] = atomicLoad(&histograms[tile][lane]); }
  counts[lane * sumsift.groups + group] = four;
}
`;
