import { z } from "zod";
import { MAX_DIGITS } from "../../kernels/search/model/decimal.ts";
import { check, functionSchema } from "../../kernels/support/check.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { type Message, textOf } from "../../kernels/support/message.ts";
import { isEncoding, printable } from "../../kernels/support/text.ts";
import { type Allocate, readAt, throwFileFault } from "../file.ts";
import { checkBytes, MAX_HELD_BYTES } from "./limits.ts";
import { Pace } from "./pace.ts";
import type { ReadOptions, Source } from "./types.ts";

/** Bytes that can be read in any order and more than once, with the options for reading them. */
export interface Input {
  /** What messages call the file. */
  name: string;
  /** In lower case and without its dot; empty where there is none. */
  extension: string;
  size: number;
  /** Whether the bytes are in memory, so that reading them is no turn of the event loop. */
  held: boolean;
  options: ReadOptions;
  /** The encoding of its text: the one that was given, or once it is known the one detected. */
  encoding?: string;
  pace: Pace;
  /** A copy of up to `length` bytes. It is shorter only at the end of the file. */
  read(start: number, length: number, allocate?: Allocate): Promise<Uint8Array<ArrayBuffer>>;
  /** Passes a note on once, however many passes over the file come upon it. */
  note(message: Message): void;
}

/** An `onNote`. The command line's has a `wording` of its own, which names flags. */
export interface NoteListener {
  (note: string): void;
  wording?(message: Message): string;
}

type Bytes = Pick<Input, "size" | "held" | "read">;

const rangeSchema = z.strictObject({ first: z.int().min(1), last: z.int().min(1) }).partial()
  .refine(({ first, last }) => !(first! > last!), "first is after last");

export const optionsSchema: z.ZodObject<{ [K in keyof ReadOptions]-?: z.ZodType<ReadOptions[K]> }> =
  z.strictObject({
    layout: z.enum(["list", "rows", "across-rows"]).optional(),
    column: z.string().optional(),
    label: z.string().optional(),
    numberColumns: z.array(z.string()).optional(),
    textColumns: z.array(z.string()).optional(),
    minus: z.string().optional(),
    negative: z.string().regex(/\S/).optional(),
    sign: z.string().optional(),
    lines: z.union([rangeSchema, z.array(rangeSchema).min(1)]).optional(),
    encoding: z.string().refine(
      isEncoding,
      'expected a TextDecoder label, such as "gbk" or "windows-1250"',
    ).optional(),
    sheet: z.string().optional(),
    decimal: z.enum([".", ","]).optional(),
    decimals: z.int().min(0).max(MAX_DIGITS).optional(),
    signal: z.instanceof(AbortSignal).optional(),
    onNote: functionSchema.optional(),
  });

/** Opens a source. A file is read where it lies; a pipe is read to its end and held in memory. */
export async function openInput(source: Source, given: ReadOptions = {}): Promise<Input> {
  const options = check(optionsSchema, given, "options for reading");
  options.signal?.throwIfAborted();
  const name = nameOf(source);
  const explain = (error: unknown): never => {
    options.signal?.throwIfAborted();
    const denied = error instanceof Deno.errors.NotCapable;
    if (!denied) throwFileFault(InputError, `read ${name}`, error);
    const fault = `Cannot read ${name}: Deno lacks the permission. Run it with --allow-read.`;
    throw new InputError(fault, { cause: error });
  };
  const bytes = await bytesOf(source, name, options.signal).catch(explain);
  const onNote: NoteListener | undefined = options.onNote;
  const said = new Set<string>();
  return {
    name,
    extension: /\.(\w+)$/.exec(name)?.[1].toLowerCase() ?? "",
    size: bytes.size,
    held: bytes.held,
    options,
    encoding: options.encoding,
    pace: new Pace(options.signal),
    read(start, length, allocate) {
      options.signal?.throwIfAborted();
      const available = Math.max(0, Math.min(length, bytes.size - start));
      return bytes.read(start, available, allocate).catch(explain);
    },
    note(message) {
      const text = `${name}: ${(onNote?.wording ?? textOf)(message)}`;
      if (!said.has(text)) onNote?.(text);
      said.add(text);
    },
  };
}

function nameOf(source: Source): string {
  if (source === "-") return "standard input";
  if (typeof source === "string") return printable(source);
  if (source instanceof ReadableStream) return "the stream";
  if (source instanceof URL && source.protocol === "file:") return source.pathname;
  throw new InputError('A source is a path, "-", a file: URL or a ReadableStream of bytes.');
}

async function bytesOf(source: Source, name: string, signal?: AbortSignal): Promise<Bytes> {
  if (source === "-") return held(Deno.stdin.readable, name, signal);
  if (typeof source !== "string" && !(source instanceof URL)) return held(source, name, signal);
  const { isDirectory, isFile, size } = await Deno.stat(source);
  if (isDirectory) throw new InputError(`${name} is a folder. Name a file in it.`);
  if (!isFile) return held((await Deno.open(source)).readable, name, signal);
  return {
    size,
    held: false,
    async read(start, length, allocate) {
      const bytes = await readAt(source, start, length, allocate);
      if (bytes.length === length) return bytes;
      throw new InputError(`${name} shrank while it was read. Try again.`);
    },
  };
}

async function held(
  stream: ReadableStream<Uint8Array>,
  name: string,
  signal?: AbortSignal,
): Promise<Bytes> {
  let bytes = new Uint8Array(2 ** 16);
  let size = 0;
  const sink = new WritableStream<Uint8Array>({
    write(chunk) {
      const needed = size + chunk.length;
      checkBytes(name, needed, "pipe");
      if (needed > bytes.length) {
        bytes = new Uint8Array(bytes.buffer.transfer(Math.min(2 * needed, MAX_HELD_BYTES)));
      }
      bytes.set(chunk, size);
      size = needed;
    },
  });
  await stream.pipeTo(sink, { signal });
  return {
    size,
    held: true,
    read: (start, length) => Promise.resolve(bytes.slice(start, start + length)),
  };
}
