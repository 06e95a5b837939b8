import assert from "node:assert/strict";
import { defineSearch, InputError, KernelError } from "../../../mod.ts";
import { gpuTest, words } from "../../support.ts";

const ROWS = Int32Array.of(0, 1, 2, 5, 12, 27, -3, -8, 97, 1000, 2 ** 31 - 1, -(2 ** 31));

function gcd(a, b) {
  while (b !== 0) [a, b] = [b, a % b];
  return Math.abs(a);
}
const lcm = (a, b) => a && b && Math.abs(a / gcd(a, b) * b);
const SHAPES = { sides: [3, 4, 6], square: { area: (x) => x * x } };
const BYTES = Uint8Array.from({ length: 256 }, (_, k) => k * k);
const helpers = { gcd, lcm, SHAPES, BYTES, root: Math.sqrt };

/** Functions of one integer that the random programs do not reach. */
const ANSWERED = [
  (x) => Math.floor((x >>> 0) / 2 ** 32 * 6) + Math.floor(x * 0.5) + Math.round(x * -1.25),
  (x) => 2 ** (x % 50 + (x < 0 ? 55 : 0)) + 3 ** (x > 0 ? x % 30 : 1 - x % 30),
  (x) => x % 1e7 * (x % 1e7 + 1) / 2 % 1000 + lcm(x % 99991, 100003),
  (x) => {
    let ways = 1;
    for (let k = 1; k <= (x & 15) + 8; k++) ways = ways * (50 - k + 1) / k;
    return ways + Number(ways === 536878650) + Math.floor(ways / 7);
  },
  (x) => {
    let least = Number.MAX_VALUE;
    for (let k = 0; k <= (x & 3); k++) least = Math.min(least, x * 1001 - k);
    return least;
  },
  (x) =>
    Number((BigInt(x) * 6364136223846793005n + 1n) % 2n ** 64n % 1000n) +
    new Array(99).fill(x)[x & 63],
  (x) => lcm(x % 100, 6),
  (x) => {
    const n = x % 20_000 + 10_000, near = n / (n + 1), far = (1 - n) / -n, odd = 5 / (x & 3);
    const tests = [near > far, near <= far, near === far, near === 2 * n / (2 * n + 2)];
    return [...tests, odd < near, odd >= 1 / x, x / x <= far].reduce((a, b) => 2 * a + +b, 0);
  },
  (x) =>
    SHAPES.square.area(SHAPES.sides[Math.abs(x % 3)]) + BYTES[x & 255] +
    Math.floor(helpers.root(x & 63)),
  (x) => {
    let steps = 0;
    for (let n = Math.abs(x) + 1; n !== 1; steps++) n = n % 2 === 0 ? n / 2 : 3 * n + 1;
    return steps;
  },
  (x) => {
    let least = Infinity;
    for (let k = 0; k < (x & 3); k++) least = Math.min(least, x * 1000 + k);
    return least === Infinity ? -1 : least;
  },
  (x) => {
    const counts = new Uint8Array(100);
    for (let k = 0; k < 200; k++) counts[Math.abs(x + k * k) % 100]++;
    return counts.reduce((most, count) => Math.max(most, count));
  },
  (x) => {
    const { a = 5, b, ...rest } = { b: x, c: 2, d: 3 },
      [first, , ...others] = [a, b, rest.c, rest.d];
    return first + b + others.length + others.at(-1) + { ...rest, d: 9 }.d;
  },
  (x) => {
    const grid = Array.from({ length: 3 }, () => [0, 0, 0]);
    grid[Math.abs(x % 3)][x & 1] = 7;
    let total = 0;
    for (const [r, row] of grid.entries()) row.forEach((cell, c) => total += cell * (3 * r + c));
    return total;
  },
  (x) => {
    let best = { at: -1, size: -1 };
    for (let k = 0; k < 100; k++) if ((x + k) % 7 > best.size) best = { at: k, size: (x + k) % 7 };
    return best.at;
  },
  (x) =>
    Int32Array.of(x, 3, -1).toSorted().reverse()[0] + [4, x, 9].indexOf(5) +
    [1, 2, 3].slice(1).toReversed()[0],
  (x) =>
    Number(Number.isInteger(x / 3)) + 2 * Number(Number.isInteger(Math.sqrt(x))) +
    4 * Number(Number.isNaN(Math.sqrt(x))),
  (x) => Math.floor(x / 7 + 3) + 2 ** (x & 31) + Number(3n ** BigInt(x & 15)),
  (x) => {
    function twice(f, y = 1) {
      return f(f(y));
    }
    let k = 0;
    if (x === 0.5) console.log(`at ${x.toFixed(1)}`, k++);
    return twice((y) => y + x + k++) + k;
  },
];

gpuTest("everyday functions give their own answers on each engine", async (gpu) => {
  const search = defineSearch({
    row: "i32",
    helpers: { ...helpers, helpers, ANSWERED },
    match() {
      return true;
    },
    record: ["i64", ANSWERED.length],
    body: ({ row }) => ANSWERED.map((answer) => BigInt(answer(row))),
  });
  const expected = [...ROWS].flatMap((x) => ANSWERED.map((answer) => BigInt(answer(x))));
  for (const where of ["cpu", "debug", gpu]) {
    assert.deepEqual([...(await search.find(where, { rows: ROWS })).columns.value], expected);
  }
}, [{}]);

const OUTER = 3;
const fibonacci = (n) => n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);

Deno.test("what cannot be compiled is refused at the declaration, with its statement and a remedy", async () => {
  await defineSearch({ match: () => true }).count("cpu", { rows: 1 });
  const refusals = [
    [({ i }) => i < OUTER, /i < OUTER\n"OUTER" is not declared.*helpers: \{ OUTER \}/],
    [({ k }) => k, /no "k" here, only .*i, j/],
    [({ i }) => Math.random() < i, /`Math.random` cannot be compiled.*philox/],
    [(x) => x * 2, /this is an object. Take one of its members/],
    [({ i }) => 6.7e-11 * 2e30 * 6e24 / i > 1, /past the range of 32-bit floats/],
    [({ i }) => fibonacci(i), /calls itself.*loop/],
    [({ i }) => [i].push(1), /"push" cannot be compiled/],
    [({ i }) => new Array(i).length, /length.*must be a constant/],
    [({ i }) => `${i}`, /Text cannot/],
    [({ i }) => i + 1n, /a number and a bigint/],
    [({ i }) => new Set([i]), /`Set` cannot be compiled/],
    [({ i }) => [i, 10].sort()[0], /compares numbers as text/],
    [({ i }) => void i, /must return true or false/],
    [({ row }) => row[0] = 1, /"row", which is only read/],
    [({ i }) => BYTES[i & 1]++, /a helper, which is a constant/],
    [async ({ i }) => await i, /async/],
    [(({ i }) => i).bind(), /built in or bound/],
    [({ i }) => {
      if (i > 3) throw new Error("too large");
      return true;
    }, /throw new Error.*\n`throw` cannot/],
    [({ i }) => {
      const made = [() => 0, () => 0];
      for (let k = 0; k < 2; k++) made[k] = () => k;
      return made[0]() === i;
    }, /function cannot be assigned/],
    [({ i }) => {
      const [a, b] = [[1], [2]], chosen = i > 3 ? a : b;
      chosen[0] = 5;
      return a[0] === 5;
    }, /chose among at run time/],
  ];
  for (const [match, message] of refusals) {
    assert.throws(() => defineSearch({ row: ["i32", 2], helpers: { fibonacci, BYTES }, match }), {
      name: "KernelError",
      message,
    });
  }
  assert.throws(
    () => defineSearch({ match: () => true, record: { a: "u32" }, body: () => ({ b: 1 }) }),
    /declared as \{ a \}, but this is \{ b \}/,
  );
  assert.throws(() => defineSearch({ match: () => true, helpers: "const A = 1;" }), InputError);
  assert.throws(
    () => defineSearch({ match: () => true, record: "u32", body: "return 1u;" }),
    /all functions, or all WGSL/,
  );
});

gpuTest("a fault names its statement, its line, its row and its variant", async (gpu) => {
  const lines = Deno.readTextFileSync(import.meta.filename).split("\n");
  const search = defineSearch({
    name: "faulty",
    inputs: { xs: "u32" },
    params: { fault: "u32" },
    match: ({ i, j, xs, fault }) => {
      if (i !== 2 || j !== 5) return false;
      const large: number = xs[0] + j;
      if (fault === 0) return xs[j - 2] > 0;
      if (fault === 1) return large * large > 0;
      if (fault === 2) return j % xs[1] > 0;
      const cube = BigInt(large) ** BigInt(fault === 3 ? 3 : 1);
      return cube > 0n;
    },
    record: "u32",
    body: ({ i, j }) => i - j,
  });
  const faults = [
    ["return xs[j - 2] > 0", /The index 3 is outside "xs"/],
    ["return large * large > 0", /past 2\^53/],
    ["return j % xs[1] > 0", /by zero/],
    ["const cube = BigInt(large)", /past 64 bits/],
    ["i - j", /does not fit the record, which holds whole numbers from 0/],
  ];
  for (const where of ["cpu", gpu]) {
    for (const [fault, [statement, reason]] of faults.entries()) {
      const error = await search.find(where, { rows: 4, variants: 9 }, {
        xs: Uint32Array.of(2 ** 31, 0, 1),
        fault,
      }).catch((error) => error);
      const line = lines.findIndex((text) => text.includes(statement)) + 1;
      assert.ok(error instanceof KernelError, error);
      assert.match(error.message, reason);
      assert.ok(
        error.message.includes(
          `of "faulty" failed in row 2, with variant 5, at ${import.meta.url}:${line}:\n  ${statement}`,
        ),
        error.message,
      );
      assert.doesNotMatch(error.message, /sumsift_|user_/);
    }
  }
}, [{}]);

Deno.test("helpers are taken as they are at the declaration", async () => {
  const table = [1, 2, 3],
    search = defineSearch({ helpers: { table }, match: ({ i }) => table[i] > 1 });
  table[0] = 9;
  assert.equal(await search.count("cpu", { rows: 3 }), 2n);
});

Deno.test("the debug engine calls the functions themselves", async () => {
  const seen = [], { log } = console;
  console.log = (...args) => seen.push(args);
  try {
    const search = defineSearch({
      row: "vec2u",
      match: ({ row, j }) => (console.log(row.y, j), row[0] === j),
    });
    assert.equal(await search.count("debug", { rows: Uint32Array.of(1, 7), variants: 2 }), 1n);
  } finally {
    console.log = log;
  }
  assert.deepEqual(seen, [[7, 0], [7, 1]]);
});

Deno.test("sums whose terms are chosen by bits are right, for rows short and long", async () => {
  const sums = [
    (row, j) => row.reduce((sum, x, b) => (j >>> b) & 1 ? sum + x : sum, 0),
    (row, j) =>
      row.reduce(
        (sum, x, b) => sum + (j * 7 & 1 << b + 3 ? -x : 3 * x) + (j >> b % 5 & 1 ? b : 0),
        j,
      ),
    (row, j) => row.reduce((sum, x, b) => sum + (~j >> 2 * b + 9 & 1 ? x : 1) + (sum & 1), 0),
    (row, j) => row.slice(0, 3).reduce((sum, x, b) => sum + (j >> b & 1 ? x : 2), 0),
  ];
  const search = defineSearch({
    row: ["i32", 12],
    inputs: { expected: ["i32", sums.length] },
    params: { count: "u32" },
    helpers: { sums },
    match: ({ row, i, j, expected, count }) =>
      sums.every((sum, k) =>
        (sum(row, Math.imul(j, 0x9e3779b1) >>> 0) | 0) === expected[i * count + j][k]
      ),
  });
  const rows = Int32Array.from(words(1, 36));
  for (const count of [9, 5000, 30_000]) {
    const expected = Int32Array.from({ length: 3 * count * sums.length }, (_, at) => {
      const [i, j] = [Math.floor(at / sums.length / count), Math.floor(at / sums.length) % count];
      return sums[at % sums.length](
        [...rows.subarray(12 * i, 12 * i + 12)],
        Math.imul(j, 0x9e3779b1) >>> 0,
      );
    });
    assert.equal(
      await search.count("cpu", { rows, variants: count }, { expected, count }),
      BigInt(3 * count),
    );
    rows.set(rows.map((x) => x >> 6));
  }
});
