import assert from "node:assert/strict";
import { FLAGS } from "../../../scripts/cli/flags.ts";
import { helpText } from "../../../scripts/cli/help.ts";
import { type Invocation, parseInvocation } from "../../../scripts/cli/invocation.ts";
import { checkSearchFlags } from "../../../scripts/cli/search_rules.ts";
import { progressLine } from "../../../scripts/cli/status.ts";
import { ROOT } from "./run.ts";

function parse(line: string): Invocation {
  const invocation = parseInvocation(line.split(" "));
  if (invocation.command === "search") checkSearchFlags(invocation.files, invocation.flags);
  return invocation;
}

Deno.test("negative numbers are values, and amounts stay text", () => {
  assert.deepEqual(parse("search - --min -5 --max=9007199254740993.1 -o out --max-uses 1,0,3"), {
    command: "search",
    files: ["-"],
    flags: { min: "-5", max: "9007199254740993.1", output: "out", "max-uses": [1, 0, 3] },
  });
  assert.deepEqual(parse("search --target 0 -- --odd.csv").files, ["--odd.csv"]);
});

Deno.test("memory sizes take binary and decimal units", () => {
  const sizes = { "64MiB": 2 ** 26, "1.5g": 1.5 * 2 ** 30, "2MB": 2e6, "4096": 4096, "8kib": 8192 };
  for (const [text, bytes] of Object.entries(sizes)) {
    assert.equal(parse(`search a --target 1 --memory ${text}`).flags.memory, bytes);
  }
});

Deno.test("a time limit takes a unit, and is in seconds without one", () => {
  const times = { "500ms": 500, "1.5s": 1500, "10": 10_000, "5m": 300_000, "2h": 7_200_000 };
  for (const [text, ms] of Object.entries(times)) {
    assert.equal(parse(`search a --target 1 --time-limit ${text}`).flags["time-limit"], ms);
  }
});

Deno.test("each misuse is refused with the flag at fault", () => {
  const misuses = {
    "serach a": /Did you mean "search"/,
    "search a --traget 1": /--traget\. Did you mean --target\?/,
    "search a -target 1": /-target\. Did you mean --target\?/,
    "search a --maxSize 1": /Did you mean --max-size\?/,
    "search a --tol 1": /Did you mean --tolerance\?/,
    "search a --constructor": /Unknown option --constructor/,
    "search a --target": /--target needs a value/,
    "search a --target --count": /--target needs a value/,
    "search a --target 1,5": /--target takes a plain number.*"1,5"/,
    "search a --target 1e999999999": /--target takes/,
    "search a --target 1 --target 2": /--target is given twice.*--targets/,
    "search a --target 1 --count=no": /--count takes no value/,
    "search a --target 1 --tolerance -1": /--tolerance takes/,
    "search a --target 1 --limit 1.5": /--limit takes a whole number/,
    "search a --target 1 --memory lots": /--memory takes/,
    "search a --target 1 --device tpu": /--device takes "auto", "gpu" or "cpu"/,
    "search a --target 1 --shard 4/4 -o x": /--shard takes/,
    "search a --target 1 --shard 0/4": /--shard needs --output/,
    "search a --target 1 --shard 0/4 -o x --closest": /--shard cannot go with --closest/,
    "search a --target 1 --shard 0/4 -o x --format csv": /--format csv/,
    "search a --target 1 --skip-finished": /only with --shard/,
    "search a --target 0 --min 0": /--target cannot go with --min/,
    "search a --target 1 --rows --column x": /--column cannot go with --rows/,
    "search a --target 1 --size 2 --max-size 3": /--size cannot go with --max-size/,
    "search a --min 5 --max 2": /--min 5 is above --max 2/,
    "search a": /--target/,
    "search a b --target 1": /one FILE/,
    "search --target 1": /Give a FILE/,
    "search --query q --rows": /--rows says how to read a FILE/,
    "search - --targets -": /FILE and --targets cannot share/,
    "merge a --target 1": /--target does not apply to merge/,
  };
  for (const [line, message] of Object.entries(misuses)) {
    assert.throws(() => parse(line), { name: "InputError", message }, line);
  }
});

Deno.test("the help and the manual name every flag", () => {
  const manual = Deno.readTextFileSync(`${ROOT}docs/command_line.md`);
  for (const name of Object.keys(FLAGS)) {
    assert.match(helpText(undefined), new RegExp(` --${name} `));
    assert.match(manual, new RegExp(`\`--${name}[ \`]`));
  }
  assert.doesNotMatch(helpText("merge"), /--target/);
});

Deno.test("the progress line shows the share done and the time left", () => {
  assert.equal(
    progressLine({ fraction: 0.25, count: 7n }, 10_000),
    "[######..................] 25%  7 matches, 30 s left",
  );
  assert.equal(progressLine({ fraction: 0, count: 1n }, 2000), "Searching: 1 match in 2 s");
});
