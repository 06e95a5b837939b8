import assert from "node:assert/strict";
import { defineSearch, KernelError } from "../../../mod.ts";
import { gpuTest, words } from "../../support.ts";

const SAMPLES = Number(Deno.env.get("ELEMENTARY_SAMPLES") ?? 2000);

const FORMATS = {
  f32: { List: Float32Array, round: Math.fround, bits: 24, least: -126, most: 128 },
  f64: { List: Float64Array, round: Number, bits: 53, least: -1022, most: 1024 },
};

/** Each group is one shader. Its body also runs as JavaScript, which gives the expected values. */
const GROUPS = [
  ({ row: [x] }) => ({
    exp: Math.exp(x),
    expm1: Math.expm1(x),
    log: Math.log(x),
    log1p: Math.log1p(x),
    log2: Math.log2(x),
    log10: Math.log10(x),
    sinh: Math.sinh(x),
    cosh: Math.cosh(x),
    tanh: Math.tanh(x),
    asinh: Math.asinh(x),
    acosh: Math.acosh(x),
    atanh: Math.atanh(x),
    cbrt: Math.cbrt(x),
  }),
  ({ row: [x, y] }) => ({
    sin: Math.sin(x),
    cos: Math.cos(x),
    tan: Math.tan(x),
    asin: Math.asin(x),
    acos: Math.acos(x),
    atan: Math.atan(x),
    atan2: Math.atan2(x, y),
  }),
  ({ row: [x, y] }) => ({
    pow: x ** y,
    powOfTwo: 2 ** x,
    powOfTen: Math.pow(10, x),
    cube: x ** 3,
    inverse: x ** -1,
    hypot: Math.hypot(x, y),
    hypotOfThree: Math.hypot(x, 3, y),
    remainder: y === 0 ? 0 : x % y,
    fraction: x % 1,
    degrees: x % 360,
  }),
  ({ row: [x] }) => ({
    powOfZero: 0 ** x,
    powOfOne: 1 ** x,
    powOfNegative: (-2) ** x,
    powToZero: x ** 0,
    powToHalf: x ** 0.5,
    powToFour: x ** 4,
    powToInfinity: x ** Infinity,
    atan2OfZero: Math.atan2(0, x),
    hypotOfOne: Math.hypot(x),
    remainderOfSeven: x === 0 ? 0 : 7 % x,
    remainderByInfinity: x % Infinity,
  }),
];

/** The most ULP by which a function may differ from JavaScript, whose own error is up to about 1. */
const LIMITS = {
  remainder: 0,
  remainderOfSeven: 0,
  remainderByInfinity: 0,
  fraction: 0,
  degrees: 0,
  others: 4,
};

/** Rows of every size and sign, and those where a reduction cancels or a result overflows. */
function rowsFor(type) {
  const { round, bits, least, most } = FORMATS[type], pool = words(7, 64 * SAMPLES).values();
  const unit = () => (pool.next().value + pool.next().value / 2 ** 32) / 2 ** 32;
  const between = (low, high) => low + (high - low) * unit();
  const sized = (low, high) => (unit() < 0.5 ? -1 : 1) * 2 ** between(low, high);
  const [tiny, huge] = [2 ** (least - bits + 1), (2 - 2 ** (1 - bits)) * 2 ** (most - 1)];
  const ends = [0, tiny, 2 ** least, 0.5, 1 - 2 ** -bits, 1, 2, 2.5, 3, 2 ** bits - 1, 2 ** bits];
  const special = [...ends, huge, Infinity, NaN].flatMap((x) => [x, -x]);
  const rows = special.flatMap((x) => special.map((y) => [x, y]));
  // The floats that are nearest to a multiple of pi / 2.
  rows.push([type === "f32" ? 16367173 * 2 ** 72 : 6381956970095103 * 2 ** 797, 1]);
  for (let k = 1; k <= SAMPLES; k++) {
    const base = round(k % 2 ? between(0.5, 2) : 1 + sized(-bits, -1)),
      any = sized(least - bits, most);
    rows.push(
      [any, sized(least - bits, most)],
      [any, any * sized(-30, 3)],
      [sized(-30, 30), sized(-8, 8)],
      [between(-4, 4), between(-4, 4)],
      [between(-1, 1) * most, Math.round(between(-9, 9))],
      [Math.sign(any) * (most * Math.LN2 + between(-1, 1)), 1],
      [base, between(least, most) / Math.log2(base)],
      [(k % 2 ? k + 1 >> 1 : Math.round(2 ** between(0, 30))) * Math.PI / 2, Math.PI],
    );
  }
  return rows.map((row) => row.map(round));
}

/** Rows for which a function's result is exact, each with that result. */
function exactCases(type) {
  const { round, bits, least, most } = FORMATS[type];
  const range = (low, high) => Array.from({ length: high - low }, (_, k) => low + k);
  const pow = range(least, most).flatMap((n) => [[2, n, 2 ** n], [-0.5, -n, (-2) ** n]]);
  for (const base of range(3, 3000)) {
    for (let n = 1, power = base; power < 2 ** bits; n++, power *= base) {
      pow.push([base, n, power], [-base / 8, n, power / (-8) ** n]);
      if (n === 2) pow.push([power, 0.5, base]);
    }
  }
  const roots = range(1, 2000).map((k) => Math.ceil(k / 2000 * (2 ** (bits / 3) - 1)));
  const tens = Math.floor(-least * Math.log10(2));
  return {
    pow,
    powOfTen: range(0, type === "f32" ? 11 : 23).map((n) => [n, 1, Number(`1e${n}`)]),
    exp: [[0, 1, 1]],
    cosh: [[0, 1, 1]],
    cos: [[0, 1, 1]],
    acos: [[1, 1, 0], [-1, 1, round(Math.PI)]],
    atan2: [[1, 1, round(Math.PI / 4)], [1, 0, round(Math.PI / 2)], [0, -1, round(Math.PI)]],
    log: [[1, 1, 0]],
    log2: range(least, most).map((n) => [2 ** n, 1, n]),
    log10: range(-tens, tens + 2).map((n) => [Number(`1e${n}`), 1, n]),
    cbrt: roots.flatMap((n) => [[n * n * n, 1, n], [-n * n * n / 512, 1, -n / 8]]),
  };
}

function ulpsBetween(actual, expected, { bits, least }) {
  if (Object.is(actual, expected)) return 0;
  if (actual === expected || !Number.isFinite(actual - expected)) return Infinity;
  const exponent = Math.max(Math.floor(Math.log2(Math.abs(expected))), least);
  return Math.abs(actual - expected) / 2 ** (exponent - bits + 1);
}

async function compare(where, type) {
  const format = FORMATS[type], rows = rowsFor(type), exact = exactCases(type);
  // A GPU may take an f32 below the normal range for zero.
  const flushed = (x) => where !== "cpu" && type === "f32" && x !== 0 && Math.abs(x) < 2 ** -126;
  const wrong = [], report = [];
  for (const body of GROUPS) {
    const names = Object.keys(body({ row: [1, 1] }));
    const record = Object.fromEntries(names.map((name) => [name, type]));
    const search = defineSearch({ row: [type, 2], match: () => true, record, body });
    const cases = names.flatMap((name) => exact[name]?.map((each) => [...each, name]) ?? []);
    const all = format.List.from([...cases, ...rows].flatMap(([x, y]) => [x, y]));
    const { columns } = await search.find(where, { rows: all });
    cases.forEach(([x, y, result, name], k) => {
      if (columns[name][k] !== result) wrong.push(`${name}(${x}, ${y}) is ${columns[name][k]}`);
    });
    const results = rows.map((row) => body({ row }));
    for (const name of names) {
      let worst = { ulps: 0, text: "" };
      rows.forEach((row, k) => {
        const actual = columns[name][cases.length + k], expected = format.round(results[k][name]);
        // V8's atan2 can drop the sign of a result that underflows.
        if (name === "atan2" && row[0] !== 0 && actual === expected) return;
        const ulps = ulpsBetween(actual, expected, format);
        if (ulps <= worst.ulps || [...row, expected].some(flushed)) return;
        worst = { ulps, text: `${name}(${row}) is ${actual}, not ${expected}: ${ulps} ULP` };
      });
      report.push(`${name} ${worst.ulps}`);
      if (worst.ulps > (LIMITS[name] ?? LIMITS.others)) wrong.push(worst.text);
    }
  }
  if (Deno.env.has("ELEMENTARY_SAMPLES")) console.log(`Worst ULP, ${type}: ${report.join(", ")}`);
  assert.deepEqual(wrong.slice(-20), []);
}

for (const type of Object.keys(FORMATS)) {
  Deno.test(`the elementary functions of ${type} agree with Math on the CPU`, () =>
    compare("cpu", type));
  gpuTest(`the elementary functions of ${type} agree with Math on the GPU`, async (gpu) => {
    if (type === "f32" || gpu.info.f64) await compare(gpu, type);
  }, [{}]);
}

Deno.test("a power of integers is exact up to 2^53, and is not taken for an integer past that", async () => {
  const search = defineSearch({
    row: "i32",
    match: () => true,
    record: "u64",
    body: ({ row }) => BigInt(3 ** row),
  });
  const { columns } = await search.find("cpu", { rows: Int32Array.of(0, 5, 33) });
  assert.deepEqual([...columns.value], [1n, 243n, 3n ** 33n]);
  await assert.rejects(
    search.find("cpu", { rows: Int32Array.of(34) }),
    (error) => error instanceof KernelError && error.message.includes("past 2^24"),
  );
});
