// Makes sure that WebGPU has a Vulkan adapter, which the tests need.
import { succeeds } from "./command.ts";

const PACKAGES = ["mesa-vulkan-drivers", "libvulkan1"];
const INSTALL = `apt-get update && apt-get install -y --no-install-recommends ${
  PACKAGES.join(" ")
}`;

/** Asks a new process, since this one would not see a driver that was installed after it looked. */
function hasAdapter(): Promise<boolean> {
  // On Linux, Deno falls back to OpenGL, whose limits are too low.
  const env: Record<string, string> = Deno.build.os === "linux"
    ? { DENO_WEBGPU_BACKEND: "vulkan" }
    : {};
  const probe = "Deno.exit(await navigator.gpu.requestAdapter() ? 0 : 1)";
  return succeeds([Deno.execPath(), "eval", probe], { env });
}

/** Installs Debian's software driver if there is no adapter. Says what to run if it may not. */
export async function ensureAdapter(): Promise<boolean> {
  if (await hasAdapter()) return true;
  const asRoot = Deno.uid() === 0 ? [] : ["sudo", "-n"];
  const prefix = [...asRoot, "env", "DEBIAN_FRONTEND=noninteractive"];
  if (await succeeds([...prefix, "apt-get", "--version"])) {
    console.error(
      `WebGPU has no adapter, so Debian's software driver is being installed:\n  ${INSTALL}`,
    );
    await succeeds([...prefix, "sh", "-c", INSTALL], { stderr: "inherit" });
    if (await hasAdapter()) return true;
  }
  console.error(
    "The tests need a WebGPU adapter. Install your GPU's Vulkan driver, or the software one:\n" +
      `  sudo sh -c '${INSTALL}'`,
  );
  return false;
}
