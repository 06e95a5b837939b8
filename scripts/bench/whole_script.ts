// The row search as a whole script: it reads the rows and the masks, and prints how many match.
//
//   deno run -A scripts/bench/whole_script.ts function|listed ROWS MASKS
import { findSums, Ragged } from "../../mod.ts";

const [form, ...files] = Deno.args;
const [rows, masks] = files.map((file) => new Int32Array(Deno.readFileSync(file).buffer));
if (form === "function") {
  const { maskedSums } = await import("../examples/own_rule.ts");
  const inputs = { masks: new Uint32Array(masks.buffer), low: 200, high: 210 };
  console.log(`${await maskedSums.count("auto", { rows, variants: masks.length }, inputs)}`);
} else {
  const offsets = new Uint32Array(rows.length / 30 + 1).map((_, r) => 30 * r);
  const bits = Array.from({ length: 30 }, (_, b) => b);
  const found = await findSums({
    rows: new Ragged<{ value: "i32" }>(offsets, { value: rows }),
    combinations: Array.from(masks, (mask) => bits.filter((b) => mask >> b & 1)),
    target: { min: 200, max: 210 },
  });
  console.log(`${found.count}`);
}
