// A thread of the CPU engine: says that it is ready, then answers each task with its result.
import { TASKS, type Tasks } from "./tasks.ts";

const scope = globalThis as unknown as Pick<Worker, "onmessage" | "postMessage">;

scope.onmessage = ({ data }: MessageEvent<{ name: keyof Tasks; input: never }>): void => {
  const result = TASKS[data.name](data.input);
  const arrays = Object.values(result ?? {}).filter((value) => ArrayBuffer.isView(value));
  scope.postMessage(result, arrays.map(({ buffer }) => buffer as ArrayBuffer));
};
scope.postMessage("ready");
