import { z } from "zod";
import { InputError } from "./errors.ts";

export const functionSchema: z.ZodType<() => void> = z.custom<() => void>(
  (value) => typeof value === "function",
  "expected a function",
);

/** Parses `value`, or throws an {@link InputError} that names `what` and the offending key. */
export function check<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.slice(0, 3).map(({ path, message }) =>
    path.length > 0 ? `${path.map(String).join(".")}: ${message}` : message
  );
  const stray = parsed.error.issues.some(({ code, path }) =>
    code === "unrecognized_keys" && path.length === 0
  );
  const keys = stray && schema instanceof z.ZodObject ? Object.keys(schema.shape).join(", ") : "";
  throw new InputError(`Invalid ${what}. ${faults.join("; ")}${keys && `. The keys are ${keys}.`}`);
}
