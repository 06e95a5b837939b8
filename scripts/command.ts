/** What a program prints, or undefined if it fails or is not installed. */
export async function outputOf(
  [command, ...args]: string[],
  options: Pick<Deno.CommandOptions, "env" | "stderr"> = {},
): Promise<string | undefined> {
  try {
    const { success, stdout } = await new Deno.Command(command, { args, ...options }).output();
    return success ? new TextDecoder().decode(stdout) : undefined;
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return undefined;
    throw error;
  }
}

/** Whether a program is installed, and ends well. */
export async function succeeds(...job: Parameters<typeof outputOf>): Promise<boolean> {
  return await outputOf(...job) !== undefined;
}
