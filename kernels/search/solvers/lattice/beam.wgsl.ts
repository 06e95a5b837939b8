// One level of a beam. See tree.ts for the records; vector c of node n is at c * pitch + n. A thread
// takes a node, and emits its children that are within the cut. It also counts their own children in the
// next level's histogram, which is exact, so the nodes are the same in every run, though not their order.
//
// Bindings: parents, children; weights, four to a vector; tallies, with BINS + 1 words for each level:
// its histogram, and the number of its nodes.
// Constants: GRAIN, the bins that are counted together, in the first of them.
// Parameters: level; most, a bound on the parents; stride, the threads in all;
// room, the most children and their pitch; pitch, that of the parents;
// row, where the next level's weights start; norm; next_norm, next_centre, last_weight.

export default /* wgsl */ `
var<workgroup> histogram: array<atomic<u32>, BINS / GRAIN>;
var<workgroup> cut: atomic<u32>;
var<workgroup> emitted: atomic<u32>;
var<workgroup> first_slot: u32;

struct Children { xs: vec4f, distances: vec4f, bins: vec4u }

fn children_of(distance: f32, centre: f32, size: f32) -> Children {
  let xs = floor(centre) + vec4f(-1.0, 0.0, 1.0, 2.0);
  let distances = fma((xs - centre) * (xs - centre), vec4f(size), vec4f(distance));
  let dither = f32(bitcast<u32>(distance) & 255u) * (f32(DITHER) / 256.0);
  let bins = vec4u(min(distances + dither, vec4f(f32(BINS))));
  return Children(xs, distances, select(vec4u(BINS), bins, abs(xs) < vec4f(128.0)));
}

// The share of vector c of a record in the next centre, over 127.
fn weigh(bytes: vec4u, c: u32) -> f32 {
  var sum = 0.0;
  @unroll for (var k = 0u; k < 4; k++) { sum += dot(unpack4x8snorm(bytes[k]), weights[row + 4u * c + k]); }
  return sum;
}

// Vector c of a child's record, from that of its parent.
fn with_byte(bytes: vec4u, c: u32, x: f32) -> vec4u {
  let at = HEAD_BYTES + level;
  let mask = select(vec4u(0u), vec4u(255u << (at % 4u * 8u)), vec4u(0u, 1u, 2u, 3u) + 4u * c == vec4u(at / 4u));
  return (bytes & ~mask) | (vec4u(bitcast<u32>(i32(x)) << (at % 4u * 8u)) & mask);
}

// The cut is the number of bins whose nodes fit, with a few to spare for rounding.
fn place_cut(lane: u32) {
  var counts: vec4u;
  @unroll for (var k = 0u; k < 4; k++) { counts[k] = atomicLoad(&tallies[level * (BINS + 1u) + 4u * lane + k]); }
  _ = group_total(lane, dot(counts, vec4u(1u)));
  let totals = group_before(0u) + counts.x + vec4u(0u, counts.y, counts.y + counts.z, counts.y + counts.z + counts.w);
  atomicAdd(&cut, dot(vec4u(totals <= vec4u(room - room / 256u)), vec4u(1u)));
  workgroupBarrier();
}

fn emit(node: u32, head: vec4u, own: Children, kept: vec4u, slot: u32) {
  let number = dot(kept, vec4u(1u));
  // The children that are kept are neighbours, since the distance is convex.
  let skipped = firstTrailingBit(dot(kept, vec4u(1u, 2u, 4u, 8u)));
  let x = own.xs.x + f32(skipped);
  var sum = weigh(head, 0u);
  for (var c = 1u; 16u * c <= HEAD_BYTES + level; c++) {
    var bytes = vec4u(0u);
    if (16u * c < HEAD_BYTES + level) { bytes = parents[c * pitch + node]; }
    sum += weigh(bytes, c);
    for (var k = 0u; k < number; k++) { children[c * room + slot + k] = with_byte(bytes, c, x + f32(k)); }
  }
  for (var k = 0u; k < number; k++) {
    let distance = dot(select(vec4f(0.0), own.distances, vec4u(0u, 1u, 2u, 3u) == vec4u(skipped + k)), vec4f(1.0));
    let centre = next_centre + 127.0 * sum + last_weight * (x + f32(k));
    children[slot + k] = vec4u(bitcast<u32>(distance), bitcast<u32>(centre), with_byte(head, 0u, x + f32(k)).zw);
    let bins = children_of(distance, centre, next_norm).bins;
    @unroll for (var j = 0u; j < 4; j++) { if (bins[j] < BINS) { atomicAdd(&histogram[bins[j] / GRAIN], 1u); } }
  }
}

fn main(group: u32, lane: u32) {
  place_cut(lane);
  let tally = level * (BINS + 1u) + BINS;
  var count = 1u;
  if (level > 0u) { count = min(atomicLoad(&tallies[tally - BINS - 1u]), pitch); }
  let below = atomicLoad(&cut);
  for (var first = group * LANES; first < sumsift.param_most; first += sumsift.param_stride) {
    let node = first + lane;
    var head = vec4u(0u);
    if (node < count) { head = parents[node]; }
    let own = children_of(bitcast<f32>(head.x), bitcast<f32>(head.y), norm);
    let kept = select(vec4u(0u), vec4u(own.bins < vec4u(below)), node < count);
    let number = dot(kept, vec4u(1u));
    var slot = 0u;
    if (number > 0u) { slot = atomicAdd(&emitted, number); }
    workgroupBarrier();
    if (lane == 0u && first < count) { first_slot = atomicAdd(&tallies[tally], atomicExchange(&emitted, 0u)); }
    workgroupBarrier();
    slot += first_slot;
    if (number > 0u && slot + number <= room) { emit(node, head, own, kept, slot); }
  }
  workgroupBarrier();
  for (var bin = lane; bin < BINS / GRAIN; bin += LANES) {
    let some = atomicLoad(&histogram[bin]);
    if (some > 0u) { atomicAdd(&tallies[tally + 1u + bin * GRAIN], some); }
  }
}
`;
