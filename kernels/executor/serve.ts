// The other end of cpu.ts. It imports nothing, so that workers start quickly.
import type { Task } from "./cpu.ts";

/**
 * Makes this worker answer each job with the result of the task that it names. Null comes at the end
 * of a search, and has it `forget` what the tasks have kept.
 */
export function serve(tasks: Task[], forget: () => void): void {
  const scope = globalThis as unknown as Pick<Worker, "onmessage" | "postMessage">;
  scope.onmessage = ({ data }: MessageEvent<{ name: string; input: never } | null>): void => {
    if (!data) return forget();
    const result = tasks.find(({ name }) => name === data.name)!(data.input);
    const arrays = Object.values(result ?? {}).filter((value) => ArrayBuffer.isView(value));
    scope.postMessage(result, arrays.map(({ buffer }) => buffer as ArrayBuffer));
  };
}
