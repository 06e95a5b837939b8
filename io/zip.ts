// The only file that calls zip.js.
import { crc32 } from "node:zlib";
import {
  Uint8ArrayReader,
  ZipReader,
  ZipWriter,
} from "npm:@zip.js/zip.js@2.25.1/lib/zip-core-native.js";

/** A file in a zip archive. */
export interface ZipEntry {
  /** The unpacked size that the archive declares. */
  size: number;
  /** Unpacks the file a piece at a time. Throws if its size or its checksum is not as declared. */
  unpack(take: (piece: Uint8Array) => void | Promise<void>): Promise<void>;
}

/** Lists an archive by name without unpacking it, or throws if it is damaged. */
export async function zipEntries(bytes: Uint8Array): Promise<Map<string, ZipEntry>> {
  const options = { useWebWorkers: false };
  const entries = new Map<string, ZipEntry>();
  for (const entry of await new ZipReader(new Uint8ArrayReader(bytes), options).getEntries()) {
    if (entry.directory) continue;
    entries.set(entry.filename, {
      size: entry.uncompressedSize,
      async unpack(take) {
        // zip.js can work out checksums, but in JavaScript, which is far slower than zlib.
        let checksum = 0;
        // It would report only that the stream failed, and not what `take` threw.
        let thrown: unknown;
        const write = (piece: Uint8Array): Promise<void> => {
          if (piece.length > 0) checksum = crc32(piece, checksum);
          return Promise.try(take, piece).catch((error) => Promise.reject(thrown = error));
        };
        await entry.getData(new WritableStream({ write }))
          .catch((error) => Promise.reject(thrown ?? error));
        if (checksum !== entry.crc32) throw new Error(`${entry.filename} has the wrong checksum`);
      },
    });
  }
  return entries;
}

/** The pieces of an uncompressed archive. Its dates are fixed, so equal files give equal bytes. */
export async function zipped(files: Map<string, Uint8Array>): Promise<Uint8Array[]> {
  const pieces: Uint8Array[] = [];
  const writer = new ZipWriter(new WritableStream({ write: (piece) => void pieces.push(piece) }), {
    useWebWorkers: false,
    level: 0,
    lastModDate: new Date("1980-01-01T12:00:00"),
    extendedTimestamp: false,
  });
  for (const [name, bytes] of files) await writer.add(name, new Uint8ArrayReader(bytes));
  await writer.close();
  return pieces;
}
