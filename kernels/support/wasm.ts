/** Compiles WebAssembly text. The first call loads the assembler. The result can go to a worker. */
export async function assemble(text: string): Promise<WebAssembly.Module> {
  const { default: compile } = await import("npm:watr@5.13.8/compile");
  return new WebAssembly.Module(compile(text));
}
