// Holds an engine to a random program's own answers.
import assert from "node:assert/strict";
import { defineSearch, KernelError } from "../../../mod.ts";
import { HELPERS, programOf, valueOf } from "./programs.ts";

const [ROWS, VARIANTS] = [8, 24];

/**
 * A rule that matches where a program does not give the expected answer. Its arguments come from the
 * row, the variant and a parameter, and `tried` says which candidates to run it for.
 */
export function ruleOf(program) {
  const answer = ({ row, j, xs, ws, c }) =>
    program(row[0], xs[j % xs.length], c, ws[j % ws.length] ^ BigInt(row[1] >>> 0));
  return defineSearch({
    row: ["i32", 2],
    inputs: { xs: "u32", ws: "u64", tried: "u8" },
    params: { c: "i32" },
    helpers: { ...HELPERS, program, answer, VARIANTS },
    match: (scope) =>
      scope.j < VARIANTS && scope.tried[scope.i * VARIANTS + scope.j] > 0 &&
      answer(scope) % 3 !== 0,
    record: "i64",
    body: (scope) => BigInt(answer(scope)),
  });
}

export async function agrees(where, seed, faults = 2) {
  const { program, judge } = programOf(seed),
    search = ruleOf(program),
    bits = [32, 32, 20, 7][seed % 4];
  const rows = Int32Array.from({ length: 2 * ROWS }, (_, k) => valueOf(seed, k, bits));
  const xs = Uint32Array.from({ length: VARIANTS }, (_, k) => Math.abs(valueOf(seed + 1, k, bits)));
  const ws = BigUint64Array.from(
    xs,
    (_, k) => BigInt(valueOf(seed + 2, k, 53)) << BigInt(k % 3 * 6),
  );
  const c = valueOf(seed + 3, 0, bits) | 0;
  const calls = Array.from({ length: ROWS * VARIANTS }, (_, k) => {
    const [i, j] = [Math.floor(k / VARIANTS), k % VARIANTS];
    return [rows[2 * i], xs[j], c, ws[j] ^ BigInt(rows[2 * i + 1] >>> 0)];
  });
  const answers = calls.map((args) => judge(...args));
  // With this many variants, the function is compiled for the ranges of its data.
  const job = { rows, variants: bits < 32 ? 2 ** 13 : VARIANTS };
  const run = (test) =>
    search.find(where, job, { xs, ws, c, tried: Uint8Array.from(answers, test) });
  const what = `seed ${seed}: ${program}`, isSound = (answer) => typeof answer === "number";
  const { columns: { i, j, value } } = await run(isSound).catch((error) =>
    assert.fail(`${error.stack}\n${what}`)
  );
  assert.deepEqual(
    Array.from(value, (answer, k) => [i[k] * VARIANTS + j[k], Number(answer)]),
    [...answers.entries()].filter(([, answer]) => isSound(answer) && answer % 3 !== 0),
    what,
  );
  // Where an error is allowed, the only other outcome is the function's own answer.
  const unsound = [...answers.keys()].filter((k) =>
    !isSound(answers[k]) && answers[k] !== "quotient"
  );
  for (const k of unsound.slice(0, faults)) {
    const found = await run((_, at) => at === k).catch((error) =>
      assert.ok(error instanceof KernelError, error)
    );
    if (!found) continue;
    const own = program(...calls[k]);
    assert.notEqual(answers[k], "index", what);
    assert.deepEqual(
      Array.from(found.columns.value, Number),
      own % 3 === 0 ? [] : [own],
      `${calls[k]}, ${what}`,
    );
  }
  return answers.filter(isSound).length / answers.length;
}
