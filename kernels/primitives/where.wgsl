// A source for collect.wgsl that tests each of `candidates` items on its own.
//
// Needs: keep_four(first), the mask of the four candidates from `first`, a multiple of four.
// It is not called past the end, and its bits for candidates past the end are dropped.

fn tile_of(group: u32, r: u32) -> u32 { return group; }

fn keep(group: u32, lane: u32, wanted: bool) -> array<u32, 1> {
  let first = (group * LANES + lane) * BITS;
  var mask = 0u;
  if (!wanted || first >= candidates) { return array(mask); }
  if (candidates - first >= BITS) {
    @unroll for (var k = 0u; k < QUADS; k++) { mask |= keep_four(first + 4u * k) << (4u * k); }
  } else {
    for (var k = 0u; first + k < candidates; k += 4u) { mask |= keep_four(first + k) << k; }
    mask &= (1u << (candidates - first)) - 1u;
  }
  return array(mask);
}
