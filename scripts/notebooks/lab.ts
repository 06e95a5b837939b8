// `deno task lab [JupyterLab's options]` opens the notebooks with the Deno kernel registered.
import { kernelEnvironment, NOTEBOOKS, pythonWith, runTask } from "./jupyter.ts";

await runTask(async () => {
  const lab = new Deno.Command(await pythonWith("jupyterlab"), {
    args: ["-m", "jupyterlab", ...Deno.args],
    cwd: NOTEBOOKS,
    env: await kernelEnvironment(),
  }).spawn();
  // JupyterLab hears Ctrl-C too, and asks before it stops, so this process must outlive it.
  Deno.addSignalListener("SIGINT", () => {});
  if (Deno.build.os !== "windows") Deno.addSignalListener("SIGTERM", () => lab.kill("SIGTERM"));
  return (await lab.status).code;
});
