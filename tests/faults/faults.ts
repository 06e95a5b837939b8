// The faults that planted_faults.ts plants. Each entry of a list has what is wrong, the file under
// kernels/, its text before and after, and the tests that should see it.
import compiler from "./compiler.ts";
import primitives from "./primitives.ts";
import queries from "./queries.ts";
import running from "./running.ts";
import solvers from "./solvers.ts";

/** Every fault, with its paths from the root of the checkout. */
export const FAULTS = [...primitives, ...compiler, ...running, ...solvers, ...queries].map(
  ([name, file, before, after, tests]) => ({
    name,
    file: `kernels/${file}`,
    before,
    after,
    tests: `tests/kernels/${tests}_test.ts`,
  }),
);

/** The text of a fault's file with the fault in it. */
export function planted({ name, file, before, after }, text) {
  const pieces = text.split(before);
  if (pieces.length === 2) return pieces.join(after);
  throw new Error(
    `The fault "${name}" fits ${pieces.length - 1} places in ${file}, and must fit one. ` +
      "Update it in tests/faults/.",
  );
}
