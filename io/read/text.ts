import { InputError } from "../../kernels/support/errors.ts";
import { joined, option, say } from "../../kernels/support/message.ts";
import type { Input } from "./input.ts";
import { checkBytes } from "./limits.ts";

/** Small enough that the cells of a piece are dropped before the collector has to move them. */
const PIECE_BYTES = 2 ** 16;
const READ_BYTES = 2 ** 20;

/**
 * Which of the three encodings that need no flag some bytes are in. chardet ranks the others by
 * the letters of prose, and on a table it takes "£5" for Shift_JIS.
 */
async function detect(sample: Uint8Array): Promise<string> {
  const { analyse } = await import("npm:chardet@2.2.1");
  return analyse(sample).find(({ name }) => /^UTF-(8|16)/.test(name))?.name ?? "Windows-1252";
}

/** The text in consecutive parts, and whether each is the last. */
async function* decoded(input: Input): AsyncGenerator<[string, boolean]> {
  const ascii = new TextDecoder();
  let decoder: TextDecoder | undefined;
  for (let start = 0; start < input.size; start += READ_BYTES) {
    const bytes = await input.read(start, READ_BYTES);
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
      const part = bytes.subarray(at, at + PIECE_BYTES);
      const last = start + at + part.length === input.size;
      // ASCII is the same in UTF-8 and Windows-1252, so the first other part tells the encoding.
      let text = input.encoding ? "" : ascii.decode(part);
      if (!input.encoding && (text.length < part.length || text.includes("\ufffd"))) {
        input.encoding = await detect(last ? Uint8Array.from([...part, 10]) : part);
        if (input.encoding !== "UTF-8") {
          input.note(say`read it as ${input.encoding}; ${option("encoding")} names another.`);
        }
      }
      if (input.encoding) decoder ??= new TextDecoder(input.encoding, { fatal: true });
      try {
        if (decoder) text = decoder.decode(part, { stream: !last });
      } catch (cause) {
        const fault = `${input.name} is not text in ${decoder!.encoding}`;
        throw new InputError(say`${fault}. Give ${option("encoding")} another.`, { cause });
      }
      if (input.held) await input.pace.afterText(text.length);
      yield [text, last];
    }
  }
}

/** The text in pieces of whole lines. Every line, the last one too, ends in one "\n". */
export async function* textPieces(input: Input): AsyncGenerator<string> {
  let rest = "";
  for await (const [part, last] of decoded(input)) {
    // A final "\r" waits for the "\n" that may follow.
    const end = part.lastIndexOf("\n") + 1 || part.slice(0, -1).lastIndexOf("\r") + 1;
    checkBytes(input.name, rest.length + (end || part.length), "line");
    const text = last ? tidy(rest + part) : end > 0 && tidy(rest + part.slice(0, end));
    if (text) yield text.endsWith("\n") ? text : `${text}\n`;
    rest = end > 0 ? part.slice(end) : rest + part;
  }
}

/** The lines of the text, a piece at a time, with the number of the first of them. */
export async function* linePieces(input: Input): AsyncGenerator<[string[], number]> {
  let line = 1;
  for await (const text of textPieces(input)) {
    const lines = text.slice(0, -1).split("\n");
    yield [lines, line];
    line += lines.length;
  }
}

/** All the text, with "\n" for its line ends. */
export async function wholeText(input: Input): Promise<string> {
  checkBytes(input.name, input.size, "json");
  return tidy((await Array.fromAsync(decoded(input), ([part]) => part)).join(""));
}

/** The start of the text, good enough to tell its format. Throws if the bytes are no text. */
export async function glimpse(input: Input): Promise<string> {
  const text = (await decoded(input).next()).value?.[0].slice(0, 2 ** 14) ?? "";
  // deno-lint-ignore no-control-regex
  const controls = text.match(/[\0-\x08\x0e-\x19]/g)?.length ?? 0;
  if (controls <= 4 || controls <= text.length / 16) return tidy(text);
  throw new InputError(
    joined(
      `${input.name} is not text, nor .xlsx or .npy. Save it as CSV in UTF-8; or if it is UTF-16 `,
      say`without a byte-order mark, give ${option("encoding")} the label utf-16le.`,
    ),
  );
}

/** Evens the line ends, and blanks a Markdown fence that was copied along with the data. */
function tidy(text: string): string {
  if (text.includes("\r")) text = text.replace(/\r\n?/g, "\n");
  return text.includes("```") ? text.replace(/^```\w*$/gm, "") : text;
}
