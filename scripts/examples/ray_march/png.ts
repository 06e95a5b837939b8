import { crc32, deflateSync } from "node:zlib";

const SIGNATURE = [0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a];

function bigEndian(word: number): number[] {
  return [24, 16, 8, 0].map((shift) => word >>> shift & 255);
}

function chunk(type: string, data: Iterable<number>): number[] {
  const body = Uint8Array.from([...new TextEncoder().encode(type), ...data]);
  return [...bigEndian(body.length - 4), ...body, ...bigEndian(crc32(body))];
}

/** Encodes a square picture of three bytes a pixel, top line first. */
export function encodePng(rgb: Uint8Array, width: number): Uint8Array {
  // Each line starts with its filter, and 0 is none.
  const stride = 3 * width;
  const lines = new Uint8Array((stride + 1) * width);
  for (let y = 0; y < width; y++) {
    lines.set(rgb.subarray(y * stride, (y + 1) * stride), y * (stride + 1) + 1);
  }
  return Uint8Array.from([
    ...SIGNATURE,
    ...chunk("IHDR", [...bigEndian(width), ...bigEndian(width), 8, 2, 0, 0, 0]),
    ...chunk("IDAT", deflateSync(lines)),
    ...chunk("IEND", []),
  ]);
}
