// What readers, writers and shards all ask of the file system.

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file or folder. Check the path",
  ENOTDIR: "a part of its path is not a folder. Check the path",
  EISDIR: "it is a folder. Name a file",
  EACCES: "permission is denied. Check who may use the file and its folder",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
};

/**
 * Rethrows an error of the operating system as a `Fault` that says what could not be done and why.
 * Other errors, such as a missing Deno permission, pass as they are.
 */
export function throwFileFault(
  Fault: new (message: string, options: ErrorOptions) => Error,
  action: string,
  cause: unknown,
): never {
  const said = cause instanceof Error ? /^(.*?) \(os error \d+\)/.exec(cause.message) : null;
  if (!said) throw cause;
  const reason = REASONS[(cause as { code?: string }).code ?? ""] ?? said[1].toLowerCase();
  throw new Fault(`Cannot ${action}: ${reason}.`, { cause });
}

/** What is at `path`, through any links, or nothing if the system cannot say. */
export function statIfAny(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch (error) {
    // Any other fault comes up again, better worded, when the file is opened.
    if (error instanceof Deno.errors.NotCapable) throw error;
  }
}

/** Where the memory for a read comes from. */
export type Allocate = (length: number) => Uint8Array<ArrayBuffer>;

/**
 * Up to `length` bytes from `start`; fewer only at the end of the file. It opens the file anew, so
 * that nothing needs closing, reads may overlap, and thousands of files need no handles.
 */
export async function readAt(
  path: string | URL,
  start: number,
  length: number,
  allocate: Allocate = (length) => new Uint8Array(length),
): Promise<Uint8Array<ArrayBuffer>> {
  using file = Deno.openSync(path);
  file.seekSync(start, Deno.SeekMode.Start);
  const bytes = allocate(length);
  for (let filled = 0; filled < length;) {
    const count = await file.read(bytes.subarray(filled));
    if (count === null) return bytes.slice(0, filled);
    filled += count;
  }
  return bytes;
}
