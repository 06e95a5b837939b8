// A beam on the CPU: the levels of a tree in turn, between two arrays of records.
import { reduceOnCpu, type Reduction } from "./bkz.ts";
import { type Beam, BINS, MAX_LEAVES, recordBytes, type Tree } from "./tree.ts";

/** The address of the weights, past what beam.wat.ts keeps for itself. */
const WEIGHTS = 8 * BINS;

/** It serves beam after beam, since new pages cost more than filling them does. */
let memory: WebAssembly.Memory | undefined;

export function forgetBeams(): void {
  memory = undefined;
}

/** A beam of at most `width` nodes a level. `module` is from beam.wat.ts. */
export function beamOnCpu(tree: Tree, width: number, module: WebAssembly.Module): Beam {
  const { norms, centres, weights, lastWeights } = tree;
  const levels = norms.length - 1, stride = recordBytes(levels);
  let from = WEIGHTS + 2 * weights.length, into = from + (width + 1) * stride;
  const pages = Math.ceil((into + (width + 1) * stride) / 2 ** 16);
  memory ??= new WebAssembly.Memory({ initial: pages });
  memory.grow(Math.max(0, pages - memory.buffer.byteLength / 2 ** 16));
  const { buffer } = memory, { exports } = new WebAssembly.Instance(module, { beam: { memory } });
  const histogram = new Uint32Array(buffer, 0, BINS).fill(0), counts = new Uint32Array(levels);
  new Int16Array(buffer, WEIGHTS).set(weights.map((weight) => Math.round(weight * 2 ** 15)));
  new Float32Array(buffer, from).set([0, centres[0]]);
  let count = 1;
  for (let level = 0; level < levels && count > 0; level++) {
    const room = level + 1 < levels ? width : Math.min(width, MAX_LEAVES), next = level + 1;
    let cut = 0;
    for (let total = 0; cut < BINS && (total += histogram[cut]) <= room;) cut++;
    histogram.fill(0);
    const [parentSize, childSize] = [level, next].map(recordBytes);
    const end = (exports.level as (...args: number[]) => number)(
      ...[from, from + count * parentSize, parentSize],
      ...[into, into + room * childSize, childSize],
      ...[level, WEIGHTS + 2 * next * stride, cut, norms[level]],
      ...[norms[next], centres[next], lastWeights[next]],
    );
    counts[level] = count = (end - into) / childSize;
    [from, into] = [into, from];
  }
  return { counts, leaves: new Int8Array(buffer, from, count * stride).slice() };
}

/** Reduces a basis, and searches it. */
export function latticeOnCpu(
  task: Reduction & { width: number; module: WebAssembly.Module },
): Beam & { rows: Float64Array } {
  const reduced = reduceOnCpu(task);
  return { ...beamOnCpu(reduced, task.width, task.module), rows: reduced.rows };
}
