// The first pass of collect.wgsl: counts each tile and fills its slot.

fn main(group: u32, lane: u32) {
  let masks = keep(group, lane, true);
  let totals = group_total(lane, packed_counts(masks));
  let befores = group_before(Sum());
  @unroll for (var r = 0u; r < TILES; r++) {
    let tile = tile_of(group, r);
    let before = count_in(befores, r);
    if (lane == 0u && tile < tiles) { offsets[tile] = count_in(totals, r); }
    if (SLOT > 0u && masks[r] != 0u && before < SLOT) {
      stage(masks[r], lane, r * SLOT + before, (r + 1u) * SLOT);
    }
  }
  if (SLOT == 0u) { return; }
  workgroupBarrier();
  if (lane >= TILES * SLOT) { return; }

  let r = lane / max(SLOT, 1u);
  let at = lane - r * SLOT;
  let tile = tile_of(group, r);
  let total = count_in(totals, r);
  if (at + 1u == SLOT && total > SLOT) {
    stash[tile * SLOT + at] = staged[lane] / BITS;
    spilled[0] = 1u;
  } else if (at < total) {
    stash[tile * SLOT + at] = word_of(tile * TILE + staged[lane]);
  }
}
