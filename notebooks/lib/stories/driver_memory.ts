// Sets the ledger beside what NVIDIA's driver reports.
import type { Gpu } from "../../../mod.ts";
import { outputOf } from "../../../scripts/command.ts";
import { withTable } from "../table.ts";

const MiB = 2 ** 20;

/** How much the ledger and the driver's figure have risen after a step, in MiB. */
export interface Reading {
  step: string;
  ledger: number;
  driver: number;
}

/** The MiB in use on all cards, by every program; undefined without nvidia-smi. */
async function usedMiB(): Promise<number | undefined> {
  const args = ["--query-gpu=memory.used", "--format=csv,noheader,nounits"];
  const cards = (await outputOf(["nvidia-smi", ...args]))?.trim().split("\n").map(Number);
  return cards?.every(Number.isFinite) ? cards.reduce((a, b) => a + b) : undefined;
}

/**
 * Runs steps one after another, holding what they return, and reads both figures after each.
 * Where nvidia-smi cannot see the adapter, it runs none.
 */
export async function checkLedger(
  gpu: Gpu,
  steps: Record<string, () => unknown>,
): Promise<Reading[]> {
  using held = new DisposableStack();
  const read = async (): Promise<[ledger: number, driver: number | undefined]> => {
    // A round trip lets the driver finish whatever it has been asked to create or destroy.
    using word = gpu.zeros("u32", 1);
    await word.read();
    return [(gpu.memory.live + gpu.memory.pooled) / MiB, await usedMiB()];
  };
  gpu.trim();
  const [ledgerBefore, before] = await read();
  if (before === undefined || !/nvidia/i.test(gpu.info.name)) {
    return withTable<Reading>([], "Not checked: nvidia-smi does not see this adapter.");
  }
  const readings: Reading[] = [];
  for (const [step, run] of Object.entries(steps)) {
    const result = Object(await run());
    if (Symbol.dispose in result) held.use(result);
    const [ledger, driver = NaN] = await read();
    readings.push({ step, ledger: Math.round(ledger - ledgerBefore), driver: driver - before });
  }
  const title = `Rise in MiB from an open, empty device, for which nvidia-smi shows ${before} MiB`;
  return withTable(readings, title, ({ step, ledger, driver }) => ({
    after: step,
    ledger,
    "nvidia-smi": driver,
    difference: driver - ledger,
  }));
}
