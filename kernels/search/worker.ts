// A thread of the CPU engine: answers each task with its result.
import { TASKS, type Tasks } from "./tasks.ts";

/** The message that asks a worker for one task. */
export interface TaskMessage {
  name: keyof Tasks;
  input: unknown;
}

const scope = globalThis as unknown as Pick<Worker, "onmessage" | "postMessage">;

scope.onmessage = ({ data }: MessageEvent<TaskMessage>): void => {
  const result = TASKS[data.name](data.input as never);
  const arrays = Object.values(result ?? {}).filter((value) => ArrayBuffer.isView(value));
  scope.postMessage(result, arrays.map(({ buffer }) => buffer as ArrayBuffer));
};
