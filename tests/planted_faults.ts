// Plants one fault at a time in a copy of the source, and checks that the tests catch it. The faults
// are listed in faults/.
//
//   deno task test:faults [PART_OF_A_NAME...]
import { NO_OPENGL } from "../scripts/driver.ts";
import { FAULTS, planted } from "./faults/faults.ts";
import { copyCheckout } from "./package/checkout.ts";

/** A fault may make a search endless. Its tests are ended after so many milliseconds. */
const PATIENCE_MS = 300_000;

/** The first of a fault's tests that fails in the copy, if any does. */
async function catcherOf({ tests }, copy) {
  const { stdout } = await new Deno.Command(Deno.execPath(), {
    args: ["test", "-A", "--no-check", "--fail-fast", tests],
    cwd: copy,
    env: { ...NO_OPENGL, NO_COLOR: "1", SUMSIFT_TEST_ALL: "1" },
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).output();
  // A fault that does not compile fails every test, and so shows nothing about them.
  const report = new TextDecoder().decode(stdout);
  if (/does not compile|uncaught error/.test(report)) return undefined;
  return /^(.*) => \S+:\d+:\d+$/m.exec(report)?.[1];
}

const parts = Deno.args.length > 0 ? Deno.args : [""];
const chosen = FAULTS.filter(({ name }) => parts.some((part) => name.includes(part)));
if (chosen.length === 0) throw new Error(`No fault has "${parts.join('" or "')}" in its name.`);

const copy = await Deno.makeTempDir();
let missed = 0;
try {
  copyCheckout(copy);
  for (const fault of chosen) {
    const path = `${copy}/${fault.file}`, text = await Deno.readTextFile(path);
    await Deno.writeTextFile(path, planted(fault, text));
    const catcher = await catcherOf(fault, copy);
    await Deno.writeTextFile(path, text);
    console.log(catcher ? `caught  ${fault.name}: ${catcher}` : `MISSED  ${fault.name}`);
    missed += Number(!catcher);
  }
} finally {
  await Deno.remove(copy, { recursive: true });
}
console.log(`${chosen.length - missed} of ${chosen.length} caught`);
Deno.exit(missed > 0 ? 1 : 0);
