import { ClosedPipeError, openOutput } from "../../io/write/output.ts";
import { describeFault } from "./faults.ts";
import { helpText } from "./help.ts";
import { type Invocation, parseInvocation } from "./invocation.ts";
import { search } from "./search.ts";
import { Status } from "./status.ts";
import { VERSION } from "../../kernels/support/version.ts";

/** Exits at once rather than unwinding, which could wait on a full pipe or a silent stdin. */
function exitOn(signal: Deno.Signal, code: number, message: string, status: Status): void {
  Deno.addSignalListener(signal, () => {
    try {
      status.note(message);
    } finally {
      // After a hangup, there may be no terminal to write to.
      Deno.exit(code);
    }
  });
}

/** Whether this runs under `nohup`, which leaves no output on a terminal, and whose effect a child inherits. */
function ignoresHangup(): boolean {
  const command = "/bin/sh";
  return !Deno.stdout.isTerminal() && !Deno.stderr.isTerminal() &&
    Deno.permissions.querySync({ name: "run", command }).state === "granted" &&
    new Deno.Command(command, { args: ["-c", "kill -HUP $$"] }).outputSync().success;
}

/** Left to Deno, these signals would end the process without removing a partial output file. */
function handleSignals(status: Status): void {
  if (Deno.build.os !== "windows") {
    // This comes first, since any listener makes Deno stop ignoring a hangup.
    if (ignoresHangup()) Deno.addSignalListener("SIGHUP", () => {});
    else exitOn("SIGHUP", 129, "Hung up.", status);
    exitOn("SIGQUIT", 131, "Quit.", status);
    exitOn("SIGTERM", 143, "Terminated.", status);
    exitOn("SIGXCPU", 152, "Out of CPU time.", status);
  }
  exitOn("SIGINT", 130, "Interrupted.", status);
}

async function print(text: string): Promise<void> {
  using output = await openOutput();
  await output.write(text);
}

/** The rarer commands are loaded when they are asked for, so that a search does not pay for them. */
async function run({ command, files, flags }: Invocation, status: Status): Promise<void> {
  if (flags.version) return await print(`sumsift ${VERSION}\n`);
  if (flags.help) return await print(helpText(command));
  if (command === "search") return await search(files, flags, status);
  if (command === "merge") return await (await import("./merge.ts")).merge(files, flags, status);
  if (command === "init") return await print(await (await import("./init.ts")).init(files));
  await print(await (await import("./devices.ts")).describeDevices(files));
}

/** Runs the command line, and gives its exit code. */
export async function main(args: string[]): Promise<number> {
  const status = new Status();
  function fail(error: unknown): number {
    if (error instanceof ClosedPipeError) return 0;
    const { message, code } = describeFault(error);
    status.note(`error: ${message}`);
    return code;
  }
  handleSignals(status);
  // Left to Deno, these too would leave a partial output file.
  addEventListener("error", (event) => Deno.exit(fail(event.error ?? event.message)));
  addEventListener("unhandledrejection", (event) => Deno.exit(fail(event.reason)));
  try {
    const invocation = parseInvocation(args);
    if (!invocation.command && Object.keys(invocation.flags).length === 0) {
      status.note(helpText(undefined).trimEnd());
      return 2;
    }
    if (invocation.note) status.note(invocation.note);
    await run(invocation, status);
    return 0;
  } catch (error) {
    return fail(error);
  } finally {
    status.clear();
  }
}
