/**
 * The `sumsift` command line. Run it with `--help` for its commands and options.
 *
 * @module
 */
import { main } from "./cli/main.ts";

if (import.meta.main) Deno.exit(await main(Deno.args));
