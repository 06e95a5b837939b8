// Whole scripts of the row search, from the start of the process to its end, beside Numba's and CuPy's.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import type { Gpu } from "../../mod.ts";
import { outputOf } from "../command.ts";
import type { Figure } from "./measure.ts";
import { COMBINATIONS, ROWS, WIDTH, words } from "./workloads.ts";

/** The quicker of two runs, so that each program's caches are filled; or nothing if it cannot run. */
async function timed(
  program: string[],
  script: string,
  ...args: string[]
): Promise<{ ms: number; count: number } | undefined> {
  let [ms, count] = [Infinity, 0];
  for (let run = 0; run < 2; run++) {
    const start = performance.now();
    const output = await outputOf([
      ...program,
      fileURLToPath(new URL(script, import.meta.url)),
      ...args,
    ]);
    if (output === undefined) {
      return void console.error(`${script} ${args[0]} cannot run here, and is left out.`);
    }
    [ms, count] = [Math.min(ms, performance.now() - start), Number(output)];
  }
  return { ms, count };
}

export async function* benchScripts(gpu: Gpu | undefined): AsyncGenerator<Figure> {
  const folder = await Deno.makeTempDir(), files = [`${folder}/rows`, `${folder}/masks`];
  using _ = { [Symbol.dispose]: () => Deno.removeSync(folder, { recursive: true }) };
  const pairs = gpu ? [["function", "numba-gpu"], ["listed", "cupy"]] : [["function", "numba-cpu"]];
  for (const scale of gpu ? [1, 100] : [1]) {
    const rows = words(1, scale * ROWS * WIDTH),
      masks = words(2, COMBINATIONS).map((word) => word >>> 2);
    for (let k = 0; k < rows.length; k++) rows[k] = rows[k] % 2_000_001 - 1_000_000;
    [rows, masks].forEach(({ buffer }, k) => Deno.writeFileSync(files[k], new Uint8Array(buffer)));
    for (const [form, peer] of pairs) {
      const ours =
        (await timed([Deno.execPath(), "run", "-A"], "whole_script.ts", form, ...files))!;
      const theirs = await timed(["python3", "-B"], "peers/whole_script.py", peer, ...files);
      assert.equal(ours.count, theirs?.count ?? ours.count);
      const name =
        `a script of the row search × ${scale}, ${form} (${ours.count} found): wall time`;
      yield { name, unit: "ms", ours: ours.ms, peer, peers: theirs?.ms };
    }
  }
}
