// The functions of `Math` that no back end has, and `%` of floats. One text serves f32 and f64, and
// each is within a few units in the last place (ULP) over its whole range.
//
// They use only arithmetic, roots and the bits of an f32. Where more precision is needed, a number is
// split into parts so short that their products are exact, with or without a fused multiply-add.
import ANGLES from "./angles.ts";
import EXPONENTIALS from "./exponentials.ts";
import FLOAT_PARTS from "./float_parts.ts";

export default { ...FLOAT_PARTS, ...EXPONENTIALS, ...ANGLES } as Record<string, string>;
