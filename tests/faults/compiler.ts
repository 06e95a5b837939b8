// Faults in the compiler of functions.
export default [[
  "a signed range is given no bit for its sign",
  "compiler/integers.ts",
  "min < 0n ? 1 + bitLength(",
  "min < 0n ? bitLength(",
  "compiler/random",
], [
  "a wider integer loses its sign",
  "compiler/integers.ts",
  'this.#op("shiftRightSigned", words.at(-1)!, builder.word(31))',
  "builder.word(0)",
  "compiler/random",
], [
  "a barrier may depend on what other lanes write",
  "compiler/spread.ts",
  ' || memory?.space === "output"',
  "",
  "compiler/kernels",
]];
