// The other end of cpu.ts. It imports nothing, so that workers start quickly.
import type { Task } from "./cpu.ts";

/**
 * Makes this worker answer each job with the result of the task that it names. A number comes at the
 * end of a search: the worker is to `forget` what the tasks have kept, and to answer "idle" once it
 * has had no job for so many milliseconds.
 */
export function serve(tasks: Task[], forget: () => void): void {
  const scope = globalThis as unknown as Pick<Worker, "onmessage" | "postMessage">;
  let timer: ReturnType<typeof setTimeout> | undefined;
  scope.onmessage = ({ data }: MessageEvent<{ name: string; input: never } | number>): void => {
    clearTimeout(timer);
    if (typeof data === "number") {
      timer = setTimeout(() => scope.postMessage("idle"), data);
      return forget();
    }
    const result = tasks.find(({ name }) => name === data.name)!(data.input);
    const arrays = Object.values(result ?? {}).filter((value) => ArrayBuffer.isView(value));
    scope.postMessage(result, arrays.map(({ buffer }) => buffer as ArrayBuffer));
  };
}
