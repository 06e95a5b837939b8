import { addDecimals, toDecimal } from "../../kernels/search/model/decimal.ts";
import { InputError } from "../../kernels/support/errors.ts";
import { say } from "../../kernels/support/message.ts";
import { columnFlags } from "./column_flags.ts";
import type { FlagName, Flags } from "./flags.ts";
import { commandLineText } from "./wording.ts";

/** A flag, the flags that contradict it, and why. */
const CLASHES: [FlagName, FlagName[], string][] = [
  ["rows", ["across-rows"], "a list is either a line or a column"],
  ["column", ["rows", "across-rows"], "a column is chosen only where the file is one list"],
  ["target", ["min", "max", "targets"], "give one sum, a range, or a file of targets"],
  ["targets", ["min", "max"], "give one sum, a range, or a file of targets"],
  ["size", ["min-size", "max-size"], "--size sets both bounds"],
  ["count", ["closest"], "the nearest combinations are listed, not counted"],
  ["count-by", ["closest"], "the nearest combinations are listed, not counted"],
  ["compact", ["count", "count-by"], "a count lists no matches"],
  ["rank", ["maximize", "minimize"], "matches are ranked in one way"],
  ["maximize", ["minimize"], "matches are ranked in one way"],
  [
    "sample",
    ["limit", "limit-each", "closest", "rank", "maximize", "minimize"],
    "a sample is drawn from all the matches, with the same chance for each",
  ],
  ["sample", ["count", "count-by"], "a sample is listed, not counted"],
  ["by", ["combinations"], "the index lists already say which items to try"],
  ["shard", ["sample", "closest"], "the answer would depend on the other shards"],
  ["shard", ["compact"], "a shard file holds whole matches, which merge can make compact"],
  ["shard", ["time-limit"], "a shard file holds the whole of its share"],
  ["shard", ["explain"], "it is the whole search that is explained"],
];

/** A flag, and the one that it applies to. */
const NEEDS: [FlagName, FlagName][] = [
  ["by", "targets"],
  ["target-column", "targets"],
  ["target-label", "targets"],
  ["skip-finished", "shard"],
];

/** Flags that say how to read FILE. */
const ABOUT_FILE: FlagName[] = [
  "column",
  "label",
  "minus",
  "negative",
  "sign",
  "lines",
  "encoding",
  "sheet",
  "rows",
  "across-rows",
];

function refuse(message: string): never {
  throw new InputError(message);
}

function checkSources([file, ...more]: string[], flags: Flags): void {
  if (more.length > 0) {
    refuse(`search takes one FILE, but "${more[0]}" follows "${file}". Quote a name with spaces.`);
  }
  if (file === "") refuse("The name of FILE is empty.");
  if (file === undefined) {
    if (!flags.query) refuse("Give a FILE of numbers, - for standard input, or --query FILE.");
    const idle = ABOUT_FILE.find((name) => name in flags);
    if (idle) refuse(`--${idle} says how to read a FILE, and none is given.`);
    if (flags.decimal && !flags.targets) refuse("--decimal applies to a FILE or to --targets.");
  }
  const piped = (["query", "targets", "combinations"] as const)
    .filter((name) => flags[name] === "-").map((name) => `--${name}`);
  if (file === "-") piped.unshift("FILE");
  if (piped.length > 1) refuse(`${piped.join(" and ")} cannot share standard input.`);
}

function checkColumns([file]: string[], flags: Flags): void {
  const [asking] = columnFlags(flags);
  if (!asking) return;
  const asks = commandLineText(say`${asking.asker} names a column of FILE`);
  if (file === undefined) refuse(`${asks}, and none is given. Give one, or write it in the query.`);
  const layout = ["rows", "across-rows"].find((name) => name in flags);
  if (layout) refuse(`${asks}, so it cannot go with --${layout}: the file must be one list.`);
}

function checkBounds(flags: Flags): void {
  const { target, targets, min, max, query } = flags;
  const aim = flags.require ?? flags.group ?? flags.maximize ?? flags.minimize;
  if (!(target ?? targets ?? min ?? max ?? query ?? aim)) {
    refuse(
      "Give the sum to find: --target SUM, --min and --max, or --targets FILE; or a constraint, with --require or --group.",
    );
  }
  if (min && max && addDecimals(toDecimal(max), toDecimal(min), -1n).units < 0n) {
    refuse(`--min ${min} is above --max ${max}.`);
  }
  if ((flags["min-size"] ?? 0) > (flags["max-size"] ?? Infinity)) {
    refuse(`--min-size ${flags["min-size"]} is above --max-size ${flags["max-size"]}.`);
  }
}

function checkOutput({ shard, output, format, explain }: Flags): void {
  if (explain && format === "csv") refuse("--explain has no --format csv. Use table or json.");
  if (shard && !output) refuse("--shard needs --output FILE, to name the shard file.");
  if (shard && (format === "table" || format === "csv")) {
    refuse(`A --shard file is always JSON lines. Give --format ${format} to merge instead.`);
  }
}

/** Refuses flags of `search` that are each valid but make no sense together. */
export function checkSearchFlags(files: string[], flags: Flags): void {
  for (const [flag, others, why] of CLASHES) {
    const other = flag in flags && others.find((name) => name in flags);
    if (other) refuse(`--${flag} cannot go with --${other}: ${why}.`);
  }
  for (const [flag, needed] of NEEDS) {
    if (flag in flags && !(needed in flags)) refuse(`--${flag} applies only with --${needed}.`);
  }
  if ("seed" in flags && !("sample" in flags || "limit" in flags)) {
    refuse("--seed applies only with --sample or --limit.");
  }
  checkSources(files, flags);
  checkColumns(files, flags);
  checkBounds(flags);
  checkOutput(flags);
}
