import { joined, type Message, option, partsOf, say, textOf } from "./message.ts";

const messages = new WeakMap<SumsiftError, Message>();

/** The message of an error with its options as data, for the command line or a wrapping error. */
export function messageOf(error: SumsiftError): Message {
  return messages.get(error)!;
}

/** The base of every error that Sumsift throws. Each message names a cause and a remedy. */
export class SumsiftError extends Error {
  /** Takes the name of the subclass, for stack traces. */
  constructor(message: Message, options?: ErrorOptions) {
    super(textOf(message), options);
    messages.set(this, message);
    this.name = new.target.name;
  }

  /** The options of a search or a reader that the message names, each once: `["maxSize"]`. */
  get options(): string[] {
    const names = partsOf(messageOf(this)).flatMap((part) =>
      typeof part === "string" ? [] : part.name
    );
    return [...new Set(names)];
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
      joined(
        `The time limit passed with ${count} counted, so there may be more. `,
        say`Raise ${option("timeLimit")}, or take this error's \`count\` as a lower bound.`,
      ),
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
