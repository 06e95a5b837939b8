// The second pass of collect.wgsl: writes what did not fit the slots, at the end of each tile's room.

fn main(group: u32, lane: u32) {
  var resume: array<u32, TILES>;
  var earliest = LANES;
  @unroll for (var r = 0u; r < TILES; r++) {
    let tile = tile_of(group, r);
    resume[r] = LANES;
    if (tile < tiles && offsets[tile + 1u] - offsets[tile] > SLOT) { resume[r] = stash[(tile + 1u) * SLOT - 1u]; }
    earliest = min(earliest, resume[r]);
  }
  // The same in every lane, as are the totals below, so all lanes meet the same barriers.
  if (earliest == LANES) { return; }

  var masks = keep(group, lane, lane >= earliest);
  @unroll for (var r = 0u; r < TILES; r++) { masks[r] = select(0u, masks[r], lane >= resume[r]); }
  let totals = group_total(lane, packed_counts(masks));
  let befores = group_before(Sum());
  @unroll for (var r = 0u; r < TILES; r++) {
    let total = count_in(totals, r);
    if (total > 0u) {
      let tile = tile_of(group, r);
      let first = offsets[tile + 1u] - total;
      stage(masks[r], lane, count_in(befores, r), TILE);
      workgroupBarrier();
      @unroll for (var k = 0u; k < BITS; k++) {
        let at = k * LANES + lane;
        if (at < total) { collected[first + at] = word_of(tile * TILE + staged[at]); }
      }
      if (TILES > 1u) { workgroupBarrier(); }
    }
  }
}
