import { InputError, messageOf, SumsiftError } from "../../kernels/support/errors.ts";
import { commandLineText } from "./wording.ts";

/** What to say about a Deno permission that is missing, if `error` comes from one. */
function permissionAdvice(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  const [, kind, what = ""] = /Requires (\w+) access(?: to (".*?"|<\w+>))?/.exec(error.message) ??
    [];
  if (!kind) return permissionAdvice(error.cause);
  // An output file is first written under another name, so its folder is what must be allowed.
  const folder = /^"(.*?)[^/\\]*\.partial"$/.exec(what)?.[1];
  const subject = folder === undefined ? what : `the folder "${folder || "."}"`;
  return `Deno has not been given ${kind} access${subject && ` to ${subject}`}. ` +
    `Put --allow-${kind} after "deno run" or "deno install".`;
}

/** The message and the exit code for whatever a command threw. */
export function describeFault(error: unknown): { message: string; code: 1 | 2 } {
  const advice = permissionAdvice(error);
  if (advice) return { message: advice, code: 2 };
  if (error instanceof SumsiftError) {
    const message = commandLineText(messageOf(error));
    return { message, code: error instanceof InputError ? 2 : 1 };
  }
  const detail = error instanceof Error ? error.stack ?? error.message : String(error);
  return { message: `Sumsift failed in a way that it should not have.\n${detail}`, code: 1 };
}
