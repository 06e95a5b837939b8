// Runs a trial with a rule's WebAssembly. Workers import this.
import { AT, PADDING, RECORDED, recordingAt, TRIED } from "./layout.ts";
import { type Evaluator, runTrial, type Trial, type Tried } from "./task.ts";

export interface WasmTrial extends Trial {
  module: WebAssembly.Module;
  /** The author's arrays, which all threads share. */
  inputs: WebAssembly.Memory;
  slots: Uint8Array;
  rows?: Uint8Array;
  rowsAddress: number;
  /** For each field of the record: the words of one of its numbers, whether that is an f64, and how many it has. */
  fields: [words: number, double: boolean, width: number][];
}

export interface WasmTried extends Partial<Tried> {
  /** Of a fault: its site, its two words and its row. */
  fault?: Uint32Array;
  ms: number;
}

/** Copies `count` records, which lie four at a time as driver.wat.ts leaves them, to their columns from `first` on. */
function unpack(
  records: Uint32Array,
  fields: WasmTrial["fields"],
  columns: Uint32Array[],
  first: number,
  count: number,
): void {
  const stride = 4 * fields.reduce((sum, [words, , width]) => sum + words * width, 0);
  let start = 0;
  fields.forEach(([words, double, width], c) => {
    const column = columns[c], size = words * width;
    for (let k = 0; k < count; k++) {
      const from = start + (k >> 2) * stride, to = (first + k) * size, lane = k & 3;
      for (let w = 0; w < size; w++) {
        column[to + w] =
          records[from + (double ? 8 * (w >> 1) + 2 * lane + (w & 1) : 4 * w + lane)];
      }
    }
    start += 4 * size;
  });
}

export function ruleOnCpu(trial: WasmTrial): WasmTried | undefined {
  const {
    module,
    inputs,
    slots,
    rows = new Uint8Array(),
    rowsAddress,
    fields,
    first: { length: width },
  } = trial;
  const start = performance.now(), at = recordingAt(width);
  const own = new WebAssembly.Memory({
    initial: Math.ceil((rowsAddress + rows.length + PADDING) / 2 ** 16),
  });
  const { exports } = new WebAssembly.Instance(module, { rule: { own, inputs } }),
    bytes = new Uint8Array(own.buffer);
  const words = (address: number, length?: number): Uint32Array =>
    new Uint32Array(own.buffer, address, length);
  bytes.set(slots), bytes.set(rows, rowsAddress);
  const evaluator: Evaluator = {
    picks: words(AT.picks, width),
    hits: words(AT.hits, width * TRIED),
    costs: new Float64Array(own.buffer, AT.costs, TRIED),
    met: words(AT.met, 1),
    try: exports.try as Evaluator["try"],
    record(places, length): Uint32Array[] {
      const columns = fields.map(([words, , width]) => new Uint32Array(words * width * length));
      const [planes, records] = [words(at.places), words(at.records)];
      for (let first = 0; first < length && fields.length > 0; first += RECORDED) {
        const count = Math.min(RECORDED, length - first);
        for (let k = 0; k < count; k++) {
          for (let d = 0; d <= width; d++) {
            planes[d * RECORDED + k] = places[(first + k) * (width + 1) + d];
          }
        }
        (exports.record as (count: number) => void)(count);
        unpack(records, fields, columns, first, count);
      }
      return columns;
    },
  };
  try {
    const tried = runTrial(trial, evaluator);
    return tried && { ...tried, ms: performance.now() - start };
  } catch (error) {
    const fault = words(AT.fault, 4).slice();
    if (fault[0] === 0) throw error;
    return { fault, ms: 0 };
  }
}
