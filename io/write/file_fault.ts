const REASONS: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  ENOTDIR: "a part of its path is not a folder",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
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
