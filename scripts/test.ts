// Sets up an adapter, then runs the tests and the examples in doc comments.
// Arguments replace those targets: deno task test tests/io --filter csv
import { ensureAdapter } from "./driver.ts";

if (!await ensureAdapter()) Deno.exit(1);
const targets = Deno.args.length > 0
  ? Deno.args
  : ["--doc", "tests", "kernels", "io", "notebooks/lib"];
const args = ["test", "-A", "--no-check", "--parallel", ...targets];
Deno.exit((await new Deno.Command(Deno.execPath(), { args }).spawn().status).code);
