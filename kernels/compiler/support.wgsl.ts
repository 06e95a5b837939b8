// The operations of a tree that WGSL lacks, each with the functions that it needs. `#` stands for the
// prefix of one compiled function. None has a loop, which the software adapter would count.

const NAN = /* wgsl */ `
fn #nan(x: f32) -> bool { return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u; }`;

const HIGH = /* wgsl */ `
fn #high(a: u32, b: u32) -> u32 {
  let lower = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
  let upper = (a & 0xffffu) * (b >> 16u) + (lower & 0xffffu);
  return (a >> 16u) * (b >> 16u) + (lower >> 16u) + (upper >> 16u);
}`;

// Long division in digits of 16 bits, by Knuth's algorithm D.
const QUOTIENT = /* wgsl */ `
// The digit of (top * 2^16 + next) / d, where top < d and d has its highest bit set.
fn #digit(top: u32, next: u32, d: u32) -> u32 {
  var q = top / (d >> 16u);
  var rest = top - q * (d >> 16u);
  if (q > 0xffffu || q * (d & 0xffffu) > ((rest << 16u) | next)) {
    q--;
    rest += d >> 16u;
    if (rest <= 0xffffu && (q > 0xffffu || q * (d & 0xffffu) > ((rest << 16u) | next))) { q--; }
  }
  return q;
}
// n / by, where n.y < by, so that the quotient is one word.
fn #narrow(n: vec2u, by: u32) -> u32 {
  let shift = countLeadingZeros(by) & 31u;
  let d = by << shift;
  let top = (n.y << shift) | ((n.x >> 1u) >> (31u - shift));
  let low = n.x << shift;
  let first = #digit(top, low >> 16u, d);
  return (first << 16u) + #digit(((top << 16u) | (low >> 16u)) - first * d, low & 0xffffu, d);
}
fn #quotient(n: vec2u, by: vec2u) -> vec2u {
  if (by.y == 0u) { return vec2u(#narrow(vec2u(n.x, n.y % by.x), by.x), n.y / by.x); }
  // The divisor's top 32 bits give a quotient that, less 1, is right or is 1 too small.
  let shift = countLeadingZeros(by.y);
  let top = (by.y << shift) | ((by.x >> 1u) >> (31u - shift));
  let q = max(#narrow(vec2u((n.x >> 1u) | (n.y << 31u), n.y >> 1u), top) >> (31u - shift), 1u) - 1u;
  let low = q * by.x;
  let rest = vec2u(n.x - low, n.y - q * by.y - #high(q, by.x) - u32(n.x < low));
  return vec2u(q + u32(rest.y > by.y || (rest.y == by.y && rest.x >= by.x)), 0u);
}`;

export default { nan: [NAN], high: [HIGH], quotient: [HIGH, QUOTIENT] };
