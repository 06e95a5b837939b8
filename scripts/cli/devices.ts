import { listAdapters } from "../../kernels/runtime/adapter.ts";
import { driverAdvice } from "../../kernels/runtime/platform.ts";
import { formatBytes } from "../../kernels/support/bytes.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { printable } from "../../kernels/support/text.ts";
import { commandLineText } from "./wording.ts";

/** The text of `sumsift devices`. */
export async function describeDevices(operands: string[]): Promise<string> {
  if (operands.length > 0) throw new InputError(`devices takes nothing, not "${operands[0]}".`);
  const adapters = await listAdapters();
  const parts = adapters.map(({ name, software, subgroups, bindingBytes, bufferBytes }) =>
    [
      `GPU: ${printable(name)}`,
      `  kind             ${software ? "software, taken only by --device gpu" : "hardware"}`,
      `  largest binding  ${formatBytes(bindingBytes)}`,
      `  largest buffer   ${formatBytes(bufferBytes)}`,
      `  subgroups        ${subgroups ? "yes" : "no"}`,
    ].join("\n")
  );
  parts.push(`CPU: ${navigator.hardwareConcurrency} threads`);
  if (adapters.length === 0) {
    const advice = commandLineText(driverAdvice());
    parts.push(`There is no GPU adapter, so searches run on the CPU. ${advice}`);
  } else if (adapters.every(({ software }) => software)) {
    parts.push(
      "There is no hardware GPU, so searches run on the CPU unless --device gpu is given.",
    );
  }
  return `${parts.join("\n\n")}\n`;
}
