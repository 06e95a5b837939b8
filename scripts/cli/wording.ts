// The library's messages as the command line words them: with a flag in place of each option.
import { type Message, type Option, partsOf, textOf } from "../../kernels/support/message.ts";
import { FLAGS } from "./flags.ts";

/** The flags that are not their option's name in kebab case. */
const RENAMED: Record<string, string> = {
  memoryLimit: "memory",
  countSums: "count",
  countSumsBy: "count-by",
  readQuery: "query",
};

/** An option that has no flag, such as a key of a query file, stays as the library writes it. */
function flagOf({ name, value }: Option): string {
  if (name === "layout") return `--${value}`;
  const flag = RENAMED[name] ?? name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  if (!Object.hasOwn(FLAGS, flag)) return textOf([{ name, value }]);
  return value === undefined ? `--${flag}` : `--${flag} ${value}`;
}

/** A message with flags for its options, and without the advice that only a program can take. */
export function commandLineText(message: Message): string {
  return textOf(partsOf(message, false), flagOf);
}
