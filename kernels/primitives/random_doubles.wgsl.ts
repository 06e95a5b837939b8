// Random f64 from the top 53 bits of two words, low first.

/** It makes the bits of the float with integers, so any adapter can run it. */
export const UNIFORM_BITS = /* wgsl */ `
fn uniform_bits(words: vec2u) -> vec2u {
  let kept = vec2u(words.x & 0xfffff800u, words.y);
  let short = kept.y == 0u;
  let moved = select(kept, vec2u(0u, kept.x), short);
  if (moved.y == 0u) { return vec2u(); }
  let shift = countLeadingZeros(moved.y);
  let high = (moved.y << shift) | ((moved.x >> 1u) >> (31u - shift));
  let exponent = 1022u - shift - select(0u, 32u, short);
  return vec2u(((moved.x << shift) >> 11u) | (high << 21u), (exponent << 20u) | ((high >> 11u) & 0xfffffu));
}`;

/** The series 1 + ratio(1) z (1 + ratio(2) z (...)), to the power `last` of z. */
function series(last: number, ratio: (k: number) => number): string {
  let text = "1.0lf";
  for (let k = last; k > 0; k--) text = `(1.0lf + (${ratio(k).toExponential()}lf) * z * ${text})`;
  return text;
}

/** The Box-Muller transform. Drivers have no logarithm or sine of f64, so these are Taylor series. */
export const DOUBLE_NORMALS = /* wgsl */ `
fn fraction_of(words: vec2u) -> f64 {
  return (f64(words.y) * 2097152.0lf + f64(words.x >> 11u)) * ${2 ** -53}lf;
}

fn logarithm(x: f64) -> f64 {
  let exponent = bitcast<u32>(f32(x) * ${Math.SQRT2}f) >> 23u;
  let m = x * f64(bitcast<f32>((254u - exponent) << 23u));
  let s = (m - 1.0lf) / (m + 1.0lf);
  let z = s * s;
  return f64(i32(exponent) - 127) * ${Math.LN2}lf +
    2.0lf * s * ${series(10, (k) => (2 * k - 1) / (2 * k + 1))};
}

fn normals(words: vec4u) -> array<f64, 2> {
  let radius = sqrt(abs(2.0lf * logarithm(1.0lf - fraction_of(words.xy))));
  let quarters = 4.0lf * fraction_of(words.zw);
  let nearest = floor(quarters + 0.5lf);
  let angle = (quarters - nearest) * ${Math.PI / 2}lf;
  let z = angle * angle;
  let sine = angle * ${series(8, (k) => -1 / (2 * k * (2 * k + 1)))};
  let cosine = ${series(8, (k) => -1 / (2 * k * (2 * k - 1)))};
  let odd = (u32(nearest) & 1u) != 0u;
  let size = select(radius, -radius, (u32(nearest) & 2u) != 0u);
  return array(size * select(cosine, -sine, odd), size * select(sine, cosine, odd));
}`;
