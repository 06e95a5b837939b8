/** Compiles WebAssembly text. The first call loads the assembler. The result can go to a worker. */
export async function assemble(text: string): Promise<WebAssembly.Module> {
  const { default: compile } = await import("npm:watr@5.13.8/compile");
  return new WebAssembly.Module(compile(text));
}

/** About the time of a first call of `assemble`. */
const ASSEMBLY_MS = 12;
let msSoFar = 0;

/**
 * Whether work that takes `ms` in JavaScript, with all earlier such work, repays loading the
 * assembler. A program that does little work never loads it.
 */
export function repaysAssembly(ms: number): boolean {
  return (msSoFar += ms) >= ASSEMBLY_MS;
}
