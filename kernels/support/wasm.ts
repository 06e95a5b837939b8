/** Compiles WebAssembly text. The first call loads the assembler. The result can go to a worker. */
export async function assemble(text: string): Promise<WebAssembly.Module> {
  const { default: compile } = await import("npm:watr@5.13.8/compile");
  return new WebAssembly.Module(compile(text));
}

/** Plain JavaScript does so many additions in the time that a first call of `assemble` takes. */
const ASSEMBLY_ADDITIONS = 2 ** 22;
let additionsSoFar = 0;

/**
 * Whether work of so many additions, with all that was asked about before it, repays loading the
 * assembler. A program that does little work thus never loads it.
 */
export function repaysAssembly(additions: number): boolean {
  return (additionsSoFar += additions) >= ASSEMBLY_ADDITIONS;
}
