// Keeps a notebook's cells in order. The Deno kernel goes on with Run All after a failure, and tells
// the code in a cell neither where a cell starts nor that one has failed, so each cell says so itself.
import { z } from "zod";
import {
  holdStop,
  releaseStop,
  throwIfStopped,
  wasJustStopped,
} from "../../kernels/runtime/jupyter.ts";
import { signalTurn } from "../../kernels/runtime/platform.ts";
import { check } from "../../kernels/support/check.ts";
import { InputError } from "../../kernels/support/errors.ts";

/** The marks that make the cells of a notebook its steps. */
export interface Steps {
  /** Forgets which steps have ended. It goes in a cell before the settings, which is never edited. */
  reset(): void;
  /** A cell's first line. It throws unless the steps from 1 up to this one have ended, in order. */
  begin(step: number): void;
  /** A cell's last line. It throws if the stop button was pressed during the step. */
  end(): Promise<void>;
}

/** A press during work that never waits is heard only afterwards, within this time. */
const HEARING_MS = 10;

/** The steps up to this one have ended, each after the one before it. */
let ended = 0;
/** The step that last began, unless it has ended. */
let open: { step: number; stop: AbortSignal } | undefined;

/** The error of a cell that is not run. It has no stack, so that the cell that failed stands out. */
function skipped(reason: string): InputError {
  const error = new InputError(reason);
  return Object.assign(error, { stack: `Not run: ${reason}` });
}

/**
 * Makes Run All stop at a failure, or at the stop button: a step runs only if the one before it has
 * ended. To run a step again makes those after it due again, so none shows stale results.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { steps } from "@sumsift/core/notebook";
 *
 * steps.reset();
 * steps.begin(1);
 * await steps.end();
 * assert.throws(() => steps.begin(3), /step 2 has not ended/);
 * ```
 */
export const steps: Steps = {
  reset(): void {
    releaseStop();
    [ended, open] = [0, undefined];
  },

  begin(step: number): void {
    check(z.int().min(1), step, "step");
    releaseStop();
    if (step > ended + 1) {
      throw skipped(
        `step ${ended + 1} has not ended. Run the cells from steps.begin(${ended + 1}) on.`,
      );
    }
    ended = step - 1;
    if (wasJustStopped()) throw skipped("the stop button was pressed.");
    open = { step, stop: holdStop() };
  },

  async end(): Promise<void> {
    if (!open) throw new InputError("No step has begun. Start the cell with steps.begin(number).");
    await signalTurn();
    await new Promise((resolve) => setTimeout(resolve, HEARING_MS));
    throwIfStopped(open.stop);
    releaseStop();
    [ended, open] = [open.step, undefined];
  },
};
