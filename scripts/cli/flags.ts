// The one table of commands and flags. Parsing, checking, help and suggestions all read it.
import type { z } from "zod";
import { FORMATS } from "../../io/write/formats.ts";
import { MAX_SAMPLE } from "../../kernels/executor/options.ts";
import { ALGORITHMS } from "../../kernels/search/model/query.ts";
import { countCondition, sumCondition } from "./conditions.ts";
import * as kind from "./values.ts";

export interface Flag<T = unknown> {
  /** What the help calls its value. A flag without one is a switch. */
  value?: string;
  schema: z.ZodType<T>;
  help: string;
  short?: string;
  /** Whether it may be given many times. Its schema then takes a list. */
  repeats?: boolean;
}

function takes<T>(value: string, schema: z.ZodType<T>, help: string): Flag<T> {
  return { value, schema, help };
}

function takesMany<T>(value: string, schema: z.ZodType<T>, help: string): Flag<T[]> {
  return { value, schema: schema.array(), help, repeats: true };
}

function turnsOn(help: string): Flag<boolean> {
  return { schema: kind.present, help };
}

const INPUT = {
  "column": takes("NAME", kind.name, "the column of amounts, by name or from 1"),
  "label": takes("NAME", kind.name, "the column that names the items"),
  "minus": takes("NAME", kind.name, "a column to subtract from --column, such as debits"),
  "negative": takes("MARK", kind.name, "amounts with this mark, such as DR, are negative"),
  "sign": takes("NAME", kind.name, "the column of those marks, if they are not beside the amounts"),
  "lines": takesMany("RANGES", kind.lines, "take the items from just these lines: 2..40,45,50.."),
  "encoding": takes("LABEL", kind.encoding, "the encoding of FILE and --targets, such as gbk"),
  "sheet": takes("NAME", kind.name, "the sheet of a workbook, by name or from 1"),
  "rows": turnsOn("each line of FILE is a list of its own"),
  "across-rows": turnsOn("each column of FILE is a list of its own"),
  "decimal": takes("MARK", kind.oneOf([".", ","]), '"." or ",", where a file leaves it open'),
  "query": takes("FILE", kind.name, "a query as JSON; FILE and flags override its keys"),
};

const TARGET = {
  "target": takes("SUM", kind.amount, "the sum to find"),
  "min": takes("SUM", kind.amount, "the least sum to find"),
  "max": takes("SUM", kind.amount, "the greatest sum to find"),
  "targets": takes("FILE", kind.name, "several targets, one a line, perhaps with names"),
  "target-column": takes("NAME", kind.name, "the column of amounts in the --targets file"),
  "target-label": takes("NAME", kind.name, "the column that names the targets"),
  "by": takes("COLUMN", kind.name, "seek each target among the items with its value there"),
  "tolerance": takes("AMOUNT", kind.margin, "widen each target by this much on both sides"),
  "ppm": takes("PARTS", kind.margin, "widen each target by millionths of itself"),
  "decimals": takes(
    "N",
    kind.wholeFrom(0),
    "round values, targets and overlong columns to N places",
  ),
};

const ITEMS = {
  "size": takes("N", kind.wholeFrom(1), "exactly N items in a match"),
  "min-size": takes("N", kind.wholeFrom(0), "at least N items"),
  "max-size": takes("N", kind.wholeFrom(1), "at most N items"),
  "min-uses": takes("N", kind.uses, "use each item at least N times (0); or N,N,... or a column"),
  "max-uses": takes(
    "N",
    kind.uses,
    "use each item at most N times (1); or inf, N,N,... or a column",
  ),
  "distinct": turnsOn("treat equal values as interchangeable"),
  "combinations": takes("FILE", kind.name, "try only these index lists, one a line, from 0"),
};

const CONSTRAINTS = {
  "require": takesMany("BOUND", sumCondition, "bound a column's sum: 'salary<=50000', 'kg=2..3.5'"),
  "group": takesMany(
    "BOUND",
    countCondition,
    "count items by a value: 'position:RB=2', 'team=..4'",
  ),
};

const RANKING = {
  "rank": takes(
    "BY",
    kind.oneOf(["size", "error"]),
    "size: the fewest items; error: the nearest to the target",
  ),
  "maximize": takes("COLUMN", kind.name, "the greatest sum of this column; the target is optional"),
  "minimize": takes("COLUMN", kind.name, "the least sum of this column; the target is optional"),
};

const ANSWER = {
  "count": turnsOn("count the matches without listing them"),
  "count-by": takes(
    "KEY",
    kind.oneOf(["row", "target", "item"]),
    "count for each row, target or item",
  ),
  "limit": takes("N", kind.wholeFrom(1), "stop after N matches"),
  "limit-each": takes("N", kind.wholeFrom(1), "at most N matches for each row and target"),
  "sample": takes(
    "N",
    kind.wholeFrom(1, MAX_SAMPLE),
    "N different matches, drawn uniformly from all",
  ),
  "seed": takes("S", kind.wholeFrom(0), "decides a sample, or where a lattice search looks (0)"),
  "time-limit": takes(
    "TIME",
    kind.duration,
    "stop after so long, such as 10s or 5m, with what was found",
  ),
  "closest": turnsOn("if nothing matches, give the nearest combinations"),
  "explain": turnsOn("say what the search would cost, and do not run it"),
};

const RUNNING = {
  "device": takes("KIND", kind.oneOf(["auto", "gpu", "cpu"]), "auto (the default), gpu or cpu"),
  "memory": takes("SIZE", kind.bytes, "the most working memory, such as 256MiB"),
  "algorithm": takes("NAME", kind.oneOf(ALGORITHMS), `use only this one: ${ALGORITHMS.join(", ")}`),
  "force": turnsOn("run a search that would be refused as too slow"),
  "shard": takes("I/N", kind.share, "run share I of N, from 0, into the --output file"),
  "skip-finished": turnsOn("do nothing if --output already holds this shard"),
};

const OUTPUT = {
  "format": takes("NAME", kind.oneOf(FORMATS), "table, json, jsonl or csv"),
  "compact": turnsOn("give each match as a count for each label: C8 H10 N4 O2"),
  "output": {
    ...takes("FILE", kind.name, "write here, whole or not at all; its ending sets the format"),
    short: "o",
  },
};

const GENERAL = {
  "help": { ...turnsOn("show this help"), short: "h" },
  "version": { ...turnsOn("show the version"), short: "V" },
};

const ALL = {
  ...INPUT,
  ...TARGET,
  ...ITEMS,
  ...CONSTRAINTS,
  ...RANKING,
  ...ANSWER,
  ...RUNNING,
  ...OUTPUT,
  ...GENERAL,
};

export type FlagName = keyof typeof ALL;

export const FLAGS: Record<string, Flag> = ALL;

/** The flags that were given, checked one by one. */
export type Flags = { [Name in FlagName]?: z.output<typeof ALL[Name]["schema"]> };

export interface Command {
  operands: string;
  about: string;
  examples: string[];
  sections: Record<string, Record<string, Flag>>;
}

export type CommandName = "search" | "merge" | "init" | "devices";

export const COMMANDS: Record<CommandName, Command> = {
  search: {
    operands: "[FILE] [options]",
    about: "Find the combinations of numbers that add up to a target.",
    examples: [
      "invoices.csv --column amount --label id --target 506.22",
      "invoices.csv --targets payments.csv --by customer --rank size --limit-each 1",
      "rows.csv --rows --combinations tries.txt --min 200 --max 210 -o found.csv",
    ],
    sections: {
      "Input (FILE is one list by default; - is standard input)": INPUT,
      "Target": TARGET,
      "Combinations": ITEMS,
      "Constraints (each may be repeated; with one, the target is optional)": CONSTRAINTS,
      "Best first (with --limit, the best there are)": RANKING,
      "Answer": ANSWER,
      "Running": RUNNING,
      "Output": OUTPUT,
      "General": GENERAL,
    },
  },
  merge: {
    operands: "FILE... [options]",
    about: "Join the files of search --shard into the result of the whole search.",
    examples: ["shards/*.shard --output found.csv"],
    sections: { "Output": OUTPUT, "General": GENERAL },
  },
  init: {
    operands: "DIR",
    about: "Start a project: write a deno.json and a starter notebook into a folder.",
    examples: ["my-project"],
    sections: { "General": GENERAL },
  },
  devices: {
    operands: "",
    about: "List the GPU adapters of this machine and their limits.",
    examples: [],
    sections: { "General": GENERAL },
  },
};

/** The flags that a command takes. With no command, those that work without one. */
export function flagsOf(command: CommandName | undefined): Record<string, Flag> {
  return command ? Object.assign({}, ...Object.values(COMMANDS[command].sections)) : GENERAL;
}
