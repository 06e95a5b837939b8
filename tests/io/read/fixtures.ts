import { Buffer } from "node:buffer";
import { crc32, deflateRawSync } from "node:zlib";
import assert from "node:assert/strict";
import { type ReadOptions, readTable } from "../../../io/mod.ts";
import { InputError } from "../../../kernels/support/errors.ts";
import { AcrossRows } from "../../../kernels/search/model/across_rows.ts";
import { formatDecimal } from "../../../kernels/search/model/decimal.ts";
import type { ExactRows } from "../../../kernels/search/model/exact_rows.ts";

export type Content = string | Uint8Array;

export function streamOf(content: Content): ReadableStream<Uint8Array> {
  return ReadableStream.from([typeof content === "string" ? Buffer.from(content) : content]);
}

/** A file that is removed with its scope. */
export function tempFile(content: Content, suffix = ""): { path: string } & Disposable {
  const path = Deno.makeTempFileSync({ suffix });
  Deno.writeFileSync(path, typeof content === "string" ? Buffer.from(content) : content);
  return { path, [Symbol.dispose]: () => Deno.removeSync(path) };
}

/** Each row as its values with spaces between them. */
export function shown({ offsets, units, places, length }: ExactRows): string[] {
  return Array.from({ length }, (_, r) => {
    const row = [...units.slice(offsets[r], offsets[r + 1])];
    return row.map((value) => formatDecimal(value, places)).join(" ");
  });
}

/** Reads a table. `text` has its lists with " | " between them. */
export async function read(content: Content, options: ReadOptions = {}) {
  const notes: string[] = [];
  const table = await readTable(streamOf(content), { ...options, onNote: (n) => notes.push(n) });
  const found = table.query.values ?? table.query.rows;
  const rows = found instanceof AcrossRows ? await found.read(0, found.arrays) : found as ExactRows;
  return { table, text: shown(rows).join(" | "), notes: notes.join("\n") };
}

export async function assertReads(content: Content, expected: string, options?: ReadOptions) {
  assert.equal((await read(content, options)).text, expected, `from ${JSON.stringify(content)}`);
}

export async function assertRefused(reading: Promise<unknown>, message: RegExp) {
  await assert.rejects(reading, (error) => {
    assert(error instanceof InputError, `${error}`);
    assert.match(error.message, message);
    return true;
  });
}

/** A .npy file. `data` is in the file's order, and is byte-swapped for a `>` type. */
export function npy(descr: string, shape: number[], data: ArrayBufferView, fortran = false) {
  const order = fortran ? "True" : "False";
  const dict = `{'descr': '${descr}', 'fortran_order': ${order}, 'shape': (${shape},), }`;
  const body = Buffer.from(new Uint8Array(data.buffer));
  if (descr[0] === ">") body[descr[2] === "8" ? "swap64" : "swap32"]();
  return Buffer.concat([Buffer.from(`\x93NUMPY\x01\0\x76\0${dict.padEnd(117)}\n`, "latin1"), body]);
}

/** A zip archive. `declared` overrides the unpacked size that it states for each file. */
export function zip(files: Record<string, string>, declared?: number): Uint8Array {
  const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const halves = (...values: number[]) => Buffer.from(Uint16Array.from(values).buffer);
  let [body, directory] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const [path, text] of Object.entries(files)) {
    const [name, packed] = [Buffer.from(path), deflateRawSync(text)];
    const sizes = words(crc32(text), packed.length, declared ?? Buffer.byteLength(text));
    const fields = Buffer.concat([halves(20, 0, 8, 0, 33), sizes, halves(name.length, 0)]);
    const entry = [words(0x02014b50), halves(20), fields, halves(0, 0, 0), words(0, body.length)];
    directory = Buffer.concat([directory, ...entry, name]);
    body = Buffer.concat([body, words(0x04034b50), fields, name, packed]);
  }
  const count = Object.keys(files).length;
  const end = [words(0x06054b50), halves(0, 0, count, count), words(directory.length, body.length)];
  return Buffer.concat([body, directory, ...end, halves(0)]);
}

/** A workbook. A cell is a number, text, or `{ xml }` for all that follows its address. */
export function xlsx(
  sheets: Record<string, (string | number | { xml: string })[][]>,
  declared?: number,
  settings = "",
): Uint8Array {
  const names = Object.keys(sheets);
  const kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const each = (write: (name: string, n: number) => string) => names.map(write).join("");
  const files: Record<string, string> = {
    "xl/workbook.xml": `<workbook xmlns:r="${kind}"><sheets>${
      each((name, n) => `<sheet name="${name}" sheetId="${n + 1}" r:id="r${n}"/>`)
    }</sheets>${settings}</workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${
      each((_, n) => `<Relationship Id="r${n}" Type="${kind}/worksheet" Target="s${n}.xml"/>`)
    }</Relationships>`,
  };
  for (const [n, name] of names.entries()) {
    const rows = sheets[name].map((row, r) => {
      const cells = row.map((cell, c) => {
        const rest = typeof cell === "object"
          ? cell.xml
          : typeof cell === "number"
          ? `><v>${cell}</v>`
          : ` t="inlineStr"><is><t>${cell}</t></is>`;
        return `<c r="${String.fromCharCode(65 + c)}${r + 1}"${rest}</c>`;
      });
      return `<row r="${r + 1}">${cells.join("")}</row>`;
    });
    files[`xl/s${n}.xml`] = `<worksheet><sheetData>${rows.join("")}</sheetData></worksheet>`;
  }
  return zip(files, declared);
}
