import type { z } from "zod";
import { InputError } from "./errors.ts";

/** Parses `value`, or throws an {@link InputError} that names `what` and the offending key. */
export function check<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.slice(0, 3).map(({ path, message }) =>
    path.length > 0 ? `${path.map(String).join(".")}: ${message}` : message
  );
  throw new InputError(`Invalid ${what}. ${faults.join("; ")}`);
}
