// The XML parts of a workbook: how they are found, parsed, and write text.
import { SaxesParser } from "npm:saxes@6.0.0";
import type { Input } from "../input.ts";
import { CHARACTERS, STEP } from "../pace.ts";
import type { ZipEntry } from "../../zip.ts";

/** The files of a workbook, by their paths in lower case. */
export interface Archive {
  input: Input;
  parts: Map<string, ZipEntry>;
}

export type Attributes = Record<string, string | undefined>;

/** Takes the elements of a part, named without their prefixes. */
interface Visitor {
  open?(name: string, attributes: Attributes): void;
  /** `text` is that of an element with no others inside it. */
  close?(name: string, text: string): void;
}

/** Parses a part as it is unpacked, with turns of the event loop. */
export async function parse(archive: Archive, path: string, visitor: Visitor): Promise<void> {
  const part = archive.parts.get(path);
  if (!part) throw new Error(`${path} is missing`);
  const local = (name: string): string => name.slice(name.indexOf(":") + 1);
  const parser = new SaxesParser();
  let text = "";
  parser.on("text", (more) => text += more);
  parser.on("cdata", (more) => text += more);
  parser.on("opentag", ({ name, attributes }) => {
    text = "";
    visitor.open?.(local(name), attributes);
  });
  parser.on("closetag", ({ name }) => visitor.close?.(local(name), text));
  const decoder = new TextDecoder();
  await part.unpack(async (piece) => {
    for (let at = 0; at < piece.length; at += STEP * CHARACTERS) {
      const slice = piece.subarray(at, at + STEP * CHARACTERS);
      parser.write(decoder.decode(slice, { stream: true }));
      await archive.input.pace.afterText(slice.length);
    }
  });
  parser.close();
}

/** The parts to which the one at `path` refers, or for "", the archive itself. */
export async function relationsOf(
  archive: Archive,
  path: string,
): Promise<{ id?: string; kind: string; path: string }[]> {
  const list = path.replace(/[^/]*$/, "_rels/$&.rels");
  const found: Attributes[] = [];
  if (archive.parts.has(list)) {
    await parse(archive, list, {
      open: (name, attributes) => name === "Relationship" && found.push(attributes),
    });
  }
  return found.map(({ Id, Type = "", Target = "" }) => (
    { id: Id, kind: Type.slice(Type.lastIndexOf("/") + 1), path: pathFrom(path, Target) }
  ));
}

/** Where `target` leads from the part at `path`. Parts are named as URLs are, in either case. */
export function pathFrom(path: string, target: string): string {
  return new URL(target, `file:///${path}`).pathname.slice(1).toLowerCase();
}

export function isTrue(value: string | undefined): boolean {
  return value === "1" || value === "true";
}

/** Text with the characters that XML cannot hold, written as `_x000D_`, put back. */
export function unescaped(text: string): string {
  return text.replace(/_x([\dA-F]{4})_/gi, (_, code) => String.fromCharCode(parseInt(code, 16)));
}

/** Joins the runs of a shared or inline string, without its guide to pronunciation. */
export class Runs {
  #text = "";
  #last = "";

  close(name: string, text: string): void {
    if (name === "t") [this.#text, this.#last] = [this.#text + this.#last, text];
    else if (name === "rPh") this.#last = "";
  }

  take(): string {
    const text = this.#text + this.#last;
    this.#text = this.#last = "";
    return unescaped(text).trim();
  }
}
