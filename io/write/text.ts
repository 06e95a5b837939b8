/** Characters that drive a terminal, break a line, or reorder the text around them. */
const UNSAFE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

const SHORT: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** `text` on one line, with its control characters spelled out as JSON spells them. */
export function printable(text: string): string {
  return text.replace(
    UNSAFE,
    (char) => SHORT[char] ?? `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** JSON that is safe on a terminal. `JSON.stringify` alone lets the 8-bit controls through. */
export function toJson(value: unknown): string {
  return printable(JSON.stringify(value));
}

/** Such as "1 match" or "2 matches". */
export function counted(count: bigint | number, one: string, many: string = `${one}s`): string {
  return `${count} ${Number(count) === 1 ? one : many}`;
}
