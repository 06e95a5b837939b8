import { inflateRawSync } from "node:zlib";

/** A file in a zip archive. */
export interface ZipEntry {
  /** The unpacked size that the archive declares. */
  size: number;
  /** Unpacks the file as UTF-8. Throws rather than go past `size`. */
  text(): string;
}

/**
 * Lists an archive without unpacking it, or throws if it is damaged. read-excel-file unpacks
 * whatever it is given and has no way to ask first how much that will be.
 */
export function zipEntries(bytes: Uint8Array<ArrayBuffer>): [string, ZipEntry][] {
  const view = new DataView(bytes.buffer);
  const u16 = (at: number) => view.getUint16(at, true);
  const u32 = (at: number) => view.getUint32(at, true);
  const u64 = (at: number) => Number(view.getBigUint64(at, true));
  let end = bytes.length - 22;
  while (u32(end) !== 0x06054b50) end--;
  const end64 = u32(end - 20) === 0x07064b50 ? u64(end - 12) : undefined;
  const count = end64 === undefined ? u16(end + 8) : u32(end64 + 32);
  let at = end64 === undefined ? u32(end + 16) : u64(end64 + 48);

  const entries: [string, ZipEntry][] = [];
  while (entries.length < count) {
    if (u32(at) !== 0x02014b50) throw new RangeError("The zip directory is damaged.");
    const extras = at + 46 + u16(at + 28);
    const next = extras + u16(at + 30);
    // A field of all ones has its value in the zip64 extra, in this order.
    let wide = extras;
    while (wide < next && u16(wide) !== 1) wide += 4 + u16(wide + 2);
    wide -= 4;
    const [size, packedSize, local] = [24, 20, 42]
      .map((field) => u32(at + field) === 0xffffffff ? u64(wide += 8) : u32(at + field));
    const start = local + 30 + u16(local + 26) + u16(local + 28);
    const packed = bytes.subarray(start, start + packedSize);
    const stored = u16(at + 10) === 0;
    const unpack = () => stored ? packed : inflateRawSync(packed, { maxOutputLength: size + 1 });
    entries.push([new TextDecoder().decode(bytes.subarray(at + 46, extras)), {
      size: Math.max(size, packedSize),
      text: () => new TextDecoder().decode(unpack()),
    }]);
    at = next + u16(at + 32);
  }
  return entries;
}
