// Ordered collection: one word for each candidate that a source keeps. A tile is BITS consecutive
// candidates for each lane, and a workgroup takes TILES tiles.
//
// The FIRST pass counts each tile, and stashes its first words in a slot of SLOT words. If they do
// not all fit, the slot's last word names the lane that holds the first one left out, and a second
// pass tries the tile again from that lane, writing straight to the output.
//
// Bindings: offsets, the counts of the tiles, which a scan turns into offsets between the passes;
// stash; outcome, the scan's, and from FLAGS on, flags of which some are set if the second pass is
// needed; collected, the output.
// Needs:
//   tile_of(group, r), which is at least `tiles` for a tile that does not exist. It decides
//     which barriers are met, so it must read parameters as `sumsift.param_*`;
//   keep(group, lane, wanted), each tile's mask of the lane's candidates; all lanes call it, and
//     those that are not wanted may skip their work.
// Constants: with HELD, the word of a candidate is what `keep` left in `held`; else its number.

export default /* wgsl */ `
const TILE = LANES * BITS;
const NO_END = 0xffffffffu;

// The words kept, in order, so that neighbouring lanes write neighbouring words.
var<workgroup> staged: array<u32, STAGED>;
var<private> held: array<u32, BITS>;

// Puts the words that a lane keeps, from 'first' and as far as 'end'.
fn stage(kept: u32, candidate: u32, first: u32, end: u32) {
  var at = first;
  if (HELD) {
    @unroll for (var b = 0u; b < BITS; b++) {
      if ((kept & (1u << b)) != 0u && (end == NO_END || at < end)) { put(at, held[b]); }
      at += (kept >> b) & 1u;
    }
  } else {
    for (var bits = kept; bits != 0u && at < end; bits &= bits - 1u) {
      put(at, candidate + firstTrailingBit(bits));
      at++;
    }
  }
}

// A count is below 2^16, so eight of them share one scan.
fn packed_counts(masks: array<u32, TILES>) -> Sum {
  var counts = vec4u();
  @unroll for (var r = 0u; r < TILES; r++) { counts[r / 2u] += countOneBits(masks[r]) << (r % 2u * 16u); }
  return narrowed(counts);
}

fn count_in(counts: Sum, r: u32) -> u32 { return (vec4u(counts)[r / 2u] >> (r % 2u * 16u)) & 0xffffu; }
`;
