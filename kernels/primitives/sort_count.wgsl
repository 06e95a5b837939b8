// Counts the digits of each tile of a radix sort. The counts lie digit by digit, so that one scan
// of them gives the place where each tile's keys of each digit go.
//
// Bindings: keys; counts. Needs: digit_of(key).

var<workgroup> histogram: array<atomic<u32>, 256>;

fn main(tile: u32, lane: u32) {
  var digits: array<u32, ROUNDS>;
  @unroll for (var r = 0u; r < ROUNDS; r++) {
    digits[r] = digit_of(keys[min((tile * ROUNDS + r) * LANES + lane, keys_length - 1u)]);
  }
  @unroll for (var r = 0u; r < ROUNDS; r++) {
    if ((tile * ROUNDS + r) * LANES + lane < keys_length) { atomicAdd(&histogram[digits[r]], 1u); }
  }
  workgroupBarrier();
  counts[lane * sumsift.groups + tile] = atomicLoad(&histogram[lane]);
}
