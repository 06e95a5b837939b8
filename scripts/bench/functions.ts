// Rules that are written as functions, beside Numba: on the CPU at a sixteenth of the size, and on a GPU.
import assert from "node:assert/strict";
import type { Gpu } from "../../mod.ts";
import { type Figure, MiB } from "./measure.ts";
import { numbaPeer, ownLines } from "./peers.ts";

const ENGINES = {
  cpu: { scale: 1 / 16, answers: { masked: 137, sweep: 10_860, triples: 11_631 } },
  gpu: { scale: 1, answers: { masked: 2591, sweep: 8952, triples: 182_299 } },
};

export async function* benchFunctions(gpu: Gpu | undefined): AsyncGenerator<Figure> {
  for (const engine of gpu ? ["gpu", "cpu"] as const : ["cpu"] as const) {
    const { scale, answers } = ENGINES[engine], args = [engine, `${scale}`];
    const [ours, theirs] = [await ownLines("own_rules.ts", args), await numbaPeer(args)];
    for (const [workload, answer] of Object.entries(answers)) {
      const [own, peer] = [ours, theirs].map((lines) =>
        lines.find((line) => line.case === workload)
      );
      assert.deepEqual([own!.answer, peer?.answer ?? answer], [answer, answer]);
      const figure = (what: string, key: string, beside: string = key): Figure => ({
        name: `${workload}, ${engine.toUpperCase()}: ${what}`,
        unit: "ms",
        ours: Number(own![key]),
        peer: beside === key ? "Numba" : "Numba's wall time",
        peers: peer && Number(peer[beside]),
      });
      yield* [figure("wall time", "ms"), figure("first call", "firstMs")];
      if (engine === "gpu") yield figure("device time", "deviceMs", "ms");
      if (own!.peakBytes) {
        yield {
          name: `${workload}, GPU: peak memory, at ten times the size too`,
          unit: "MiB",
          ours: Number(own!.peakBytes) / MiB,
        };
      }
    }
  }
}
