// A message holds the options that it speaks of as data. The library writes each as code, and the
// command line writes its flag.

/** An option, a key of a query or a function that a message names, perhaps with a value for it. */
export interface Option {
  readonly name: string;
  readonly value?: string;
}

/** Advice that only a program can take. The command line leaves it out. */
interface ProgramAdvice {
  readonly forPrograms: Message;
}

type Part = string | Option | ProgramAdvice;

/**
 * Plain text, or text and options in the order in which they are read.
 *
 * @internal
 */
export type Message = string | readonly Part[];

export function option(name: string, value?: string): Option {
  return { name, value };
}

/** A template of text, numbers, options and other messages. */
export function say(
  texts: TemplateStringsArray,
  ...values: (Message | Option | number | bigint)[]
): Message {
  return texts.flatMap((text, k) => {
    const value = values[k] ?? "";
    return [text, typeof value === "object" ? value : String(value)].flat();
  });
}

/** Messages one after another, as `+` would join strings. */
export function joined(...messages: Message[]): Message {
  return messages.flat();
}

/** Marks advice that only a program can take. Include the space that parts it from the rest. */
export function forPrograms(advice: Message): Message {
  return [{ forPrograms: advice }];
}

/** The text and the options of a message, with or without its advice for programs. */
export function partsOf(message: Message, withProgramAdvice: boolean = true): (string | Option)[] {
  return [message].flat().flatMap((part) => {
    if (typeof part === "string" || "name" in part) return [part];
    return withProgramAdvice ? partsOf(part.forPrograms) : [];
  });
}

function asCode({ name, value }: Option): string {
  return value === undefined ? `\`${name}\`` : `\`${name}: "${value}"\``;
}

/** A message as text, with each option as `nameOf` writes it. */
export function textOf(message: Message, nameOf: (option: Option) => string = asCode): string {
  return partsOf(message).map((part) => typeof part === "string" ? part : nameOf(part)).join("");
}
