/** Times the loading of the founding workload from CSV, beside papaparse splitting the same file. */
import Papa from "papaparse";
import { readTable } from "../../io/mod.ts";
import { formatBytes } from "../../kernels/runtime/bytes.ts";

const ROWS = 65_535;
const WIDTH = 30;

/** The best times at one size, each taken in a process of its own. */
export interface LoadFigures {
  /** The size, as a multiple of the founding workload. */
  scale: number;
  fileBytes: number;
  /** Reading the file and splitting it into rows of strings with papaparse. */
  papaparseMs: number;
  /** The same with each row dropped at once, which spares papaparse the garbage collector. */
  papaparseDroppingMs: number;
  /** Reading the file into exact integers with `readTable`. */
  sumsiftMs: number;
  /** The peak resident memory of the process that ran `readTable`. */
  peakBytes: number;
}

const LOADERS: Record<string, (path: string) => Promise<unknown>> = {
  kept: async (path) => Papa.parse(await Deno.readTextFile(path), { delimiter: "," }),
  dropped: async (path) => Papa.parse(await Deno.readTextFile(path), { delimiter: ",", step() {} }),
  sumsift: (path) => readTable(path, { layout: "rows" }),
};

/** Measures at each of `scales`. The loaders take turns, so that they share any noise. */
export async function measureLoad(scales: number[] = [1, 10], runs = 3): Promise<LoadFigures[]> {
  const figures: LoadFigures[] = [];
  for (const scale of scales) {
    const path = await Deno.makeTempFile({ suffix: ".csv" });
    try {
      await writeWorkload(path, scale);
      const best = {
        papaparseMs: Infinity,
        papaparseDroppingMs: Infinity,
        sumsiftMs: Infinity,
        peakBytes: 0,
      };
      for (let run = 0; run < runs; run++) {
        const [kept, dropped] = [await timed("kept", path), await timed("dropped", path)];
        const { ms, peakBytes } = await timed("sumsift", path);
        best.papaparseMs = Math.min(best.papaparseMs, kept.ms);
        best.papaparseDroppingMs = Math.min(best.papaparseDroppingMs, dropped.ms);
        best.sumsiftMs = Math.min(best.sumsiftMs, ms);
        best.peakBytes = Math.max(best.peakBytes, peakBytes);
      }
      figures.push({ scale, fileBytes: (await Deno.stat(path)).size, ...best });
    } finally {
      await Deno.remove(path);
    }
  }
  return figures;
}

/** The sparse workload, whose values have the most digits. */
async function writeWorkload(path: string, scale: number): Promise<void> {
  // In small parts, because a child's peak of memory starts from that of its parent.
  for (let row = 0; row < scale * ROWS; row += 257) {
    const lines = Array.from({ length: Math.min(257, scale * ROWS - row) }, (_, r) => {
      const first = WIDTH * (row + r);
      return Array.from({ length: WIDTH }, (_, b) => draw(1, first + b) % 2_000_001 - 1_000_000);
    });
    await Deno.writeTextFile(path, `${lines.join("\n")}\n`, { append: true });
  }
}

function draw(stream: number, index: number): number {
  let x = index + Math.imul(stream, 0x9e3779b9);
  x = Math.imul(x ^ x >>> 16, 0x85ebca6b);
  x = Math.imul(x ^ x >>> 13, 0xc2b2ae35);
  return (x ^ x >>> 16) >>> 0;
}

/** Runs a loader in a fresh process, so that none inherits the heap or the warm code of another. */
async function timed(loader: string, path: string): Promise<{ ms: number; peakBytes: number }> {
  const { success, stdout } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-Aq", import.meta.url, loader, path],
    stderr: "inherit",
  }).output();
  if (!success) throw new Error(`The loader "${loader}" failed.`);
  return JSON.parse(new TextDecoder().decode(stdout));
}

if (import.meta.main && Deno.args.length === 2) {
  const start = performance.now();
  await LOADERS[Deno.args[0]](Deno.args[1]);
  const ms = performance.now() - start;
  console.log(JSON.stringify({ ms, peakBytes: process.resourceUsage().maxRSS * 1024 }));
} else if (import.meta.main) {
  console.table((await measureLoad()).map((at) => ({
    rows: at.scale * ROWS,
    file: formatBytes(at.fileBytes),
    "readTable ms": Math.round(at.sumsiftMs),
    "papaparse ms": Math.round(at.papaparseMs),
    ratio: Number((at.sumsiftMs / at.papaparseMs).toFixed(2)),
    "dropping rows ms": Math.round(at.papaparseDroppingMs),
    "ratio to that": Number((at.sumsiftMs / at.papaparseDroppingMs).toFixed(2)),
    "peak memory": formatBytes(at.peakBytes),
  })));
}
