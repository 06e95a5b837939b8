// Builds and runs the programs in peers/. A peer whose tools are missing is left out, with a note.
import { fileURLToPath } from "node:url";
import { outputOf } from "../command.ts";

/** One line of a peer's output. */
export type PeerLine = Record<string, string | number> & { case: string; ms: number };

function sourceOf(name: string): string {
  return fileURLToPath(new URL(`peers/${name}`, import.meta.url));
}

function run(...command: string[]): Promise<string | undefined> {
  return outputOf(command, { stderr: "inherit" });
}

/** Builds a program and runs it, on a file with the text `input`. */
async function buildAndRun(compile: string[], input: string = ""): Promise<string | undefined> {
  const folder = await Deno.makeTempDir();
  try {
    await Deno.writeTextFile(`${folder}/input`, input);
    return await run(...compile, "-o", `${folder}/peer`) === undefined
      ? undefined
      : await run(`${folder}/peer`, `${folder}/input`);
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}

function linesOf(output: string | undefined, needs: string): PeerLine[] {
  if (output === undefined) console.error(`A peer is left out: it needs ${needs}.`);
  return output?.trim().split("\n").map((line) => JSON.parse(line)) ?? [];
}

let cuda: Promise<PeerLine[]> | undefined;

/** CUB and the CUDA searches, from a `cuda_peers` on the path or else built with nvcc. */
export function cudaPeers(): Promise<PeerLine[]> {
  return cuda ??= run("cuda_peers")
    .then((output) =>
      output ??
        buildAndRun(["nvcc", "-O3", "-std=c++17", "-arch=native", sourceOf("cuda_peers.cu")])
    )
    .then((output) => linesOf(output, "nvcc and an NVIDIA GPU"));
}

export async function cpuPeer(): Promise<PeerLine[]> {
  return linesOf(
    await buildAndRun(["cc", "-O3", "-march=native", "-fopenmp", sourceOf("cpu_peer.c")]),
    "cc with OpenMP",
  );
}

export async function knapsackPeer(instance: string): Promise<PeerLine[]> {
  return linesOf(
    await buildAndRun(["cc", "-O3", "-march=native", sourceOf("knapsack_peer.c")], instance),
    "cc",
  );
}

export async function numpyPeer(names: string[]): Promise<PeerLine[]> {
  return linesOf(await run("python3", sourceOf("numpy_peer.py"), ...names), "python3 with NumPy");
}

export async function cupyPeer(group: "keyed" | "clock"): Promise<PeerLine[]> {
  return linesOf(await run("python3", "-B", sourceOf("cupy_peer.py"), group), "python3 with CuPy");
}

export async function numbaPeer(args: string[]): Promise<PeerLine[]> {
  return linesOf(
    await run("python3", "-B", sourceOf("numba_peer.py"), ...args),
    "python3 with Numba",
  );
}

/** The lines of one of our own benchmarks that needs a fresh process. */
export async function ownLines(name: string, args: string[]): Promise<PeerLine[]> {
  const output = await run(
    Deno.execPath(),
    "run",
    "-A",
    fileURLToPath(new URL(name, import.meta.url)),
    ...args,
  );
  if (output === undefined) throw new Error(`${name} failed.`);
  return linesOf(output, "");
}

/** The time in the line that has all the given fields. */
export function peerMs(
  lines: PeerLine[],
  fields: Record<string, string | number>,
): number | undefined {
  return lines.find((line) => Object.entries(fields).every(([key, value]) => line[key] === value))
    ?.ms;
}
