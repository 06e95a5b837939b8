import { type Message, textOf } from "./message.ts";
import { namingOptions } from "./wording.ts";

/** The base of every error that Sumsift throws. Each message names a cause and a remedy. */
export class SumsiftError extends Error {
  readonly #written: string;

  /** Words the message for the library. Takes the name of the subclass, for stack traces. */
  constructor(message: Message, options?: ErrorOptions) {
    super(namingOptions(textOf(message)), options);
    this.#written = textOf(message);
    this.name = new.target.name;
  }

  /** The message before it was worded: for the command line, and for an error that wraps it. */
  get written(): string {
    return this.#written;
  }
}

/** A query, option, argument or file is not valid. The command line exits with 2. */
export class InputError extends SumsiftError {}

/** Valid input is past a stated limit: too much work, too many matches, a total too large. */
export class LimitError extends InputError {}

/** The `timeLimit` ended a count, which as a bare number could not have said so. */
export class TimeLimitError extends LimitError {
  /** The matches that were counted by then. */
  readonly count: bigint;

  /** Takes the count so far. */
  constructor(count: bigint) {
    super(
      `The time limit passed with ${count} counted, so there may be more. ` +
        "Raise `timeLimit`, or take this error's `count` as a lower bound.",
    );
    this.count = count;
  }
}

/** WebGPU offers no adapter on this machine. */
export class NoAdapterError extends SumsiftError {}

/** An allocation does not fit the memory limit, one binding, or the device. */
export class OutOfMemoryError extends SumsiftError {}

/** The device stopped working. Everything on it is gone; open another. */
export class DeviceLostError extends SumsiftError {}

/** An array or a device was used after its disposal. */
export class DisposedError extends SumsiftError {}

/** A shader did not compile, or did not run to its end. */
export class KernelError extends SumsiftError {}
