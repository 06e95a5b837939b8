// A message holds the options that it speaks of as data. The library writes each as code, and the
// command line writes its flag.

/** An option, a key of a query or a function that a message names, perhaps with a value for it. */
export interface Option {
  readonly name: string;
  readonly value?: string;
}

/** Plain text, or text and options in the order in which they are read. */
export type Message = string | readonly (string | Option)[];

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

function asCode({ name, value }: Option): string {
  return value === undefined ? `\`${name}\`` : `\`${name}: "${value}"\``;
}

/** A message as text, with each option as `nameOf` writes it. */
export function textOf(message: Message, nameOf: (option: Option) => string = asCode): string {
  return [message].flat().map((part) => typeof part === "string" ? part : nameOf(part)).join("");
}
