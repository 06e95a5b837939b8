// Users' text, as messages and results show it.
import { InputError, LimitError, messageOf } from "./errors.ts";
import { type Message, type Option, say } from "./message.ts";

/** Characters that drive a terminal, break a line, or reorder the text around them. */
const UNSAFE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
/** Those, and all that cannot be seen, one of which may be what is wrong with a number. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;
const SHORT: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };
const QUOTED_LENGTH = 40;

function spelled(character: string): string {
  return SHORT[character] ?? character.split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`).join("");
}

/** `text` on one line, with its control characters spelled out as JSON spells them. */
export function printable(text: string): string {
  return text.replace(UNSAFE, spelled);
}

/** A value or a name as a message shows it: in quotes, cut short, and with nothing unseen. */
export function quote(text: string): string {
  const shown = text.length > QUOTED_LENGTH ? `${text.slice(0, QUOTED_LENGTH)}...` : text;
  return JSON.stringify(shown).replace(UNSEEN, spelled);
}

/** The most items that {@link listOf} names. */
export const LISTED_ITEMS = 12;

/** The first few of `items`, and how many more there are. */
export function listOf(items: readonly (string | number)[], count = items.length): string {
  const shown = items.slice(0, LISTED_ITEMS);
  return shown.join(", ") + (count > shown.length ? ` and ${count - shown.length} more` : "");
}

/** Such as "1 match" or "2 matches". */
export function counted(count: bigint | number, one: string, many: string = `${one}s`): string {
  return `${count} ${Number(count) === 1 ? one : many}`;
}

/** `error` with `place` in front of its message if the input caused it. */
export function placed(error: unknown, place: Message | Option): unknown {
  if (!(error instanceof InputError)) return error;
  const Kind = error instanceof LimitError ? LimitError : InputError;
  const fault = [messageOf(error)].flat().map((part) =>
    typeof part === "string" ? printable(part) : part
  );
  return new Kind(say`${place}: ${fault}`, { cause: error });
}

/** Whether `TextDecoder` knows a label. */
export function isEncoding(label: string): boolean {
  try {
    return Boolean(new TextDecoder(label));
  } catch {
    return false;
  }
}
