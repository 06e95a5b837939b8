// From a function to its tree. A pass starts again when it learns something that its start depended on.
import { argumentOf, recordNodes } from "./argument.ts";
import { type Locals, Restart } from "./arrays.ts";
import { Refusal } from "./builder.ts";
import { HostValues } from "./host_values.ts";
import { Interpreter } from "./interpreter.ts";
import { Machine } from "./machine.ts";
import { isBig, isInteger } from "./numbers.ts";
import type { Request } from "./request.ts";
import { spreadsOf } from "./spread.ts";
import { type Program, withoutDeadCode } from "./tree.ts";
import { type Callable, describe, type Value } from "./values.ts";

export { Refusal } from "./builder.ts";
export { wgslOf } from "./wgsl.ts";

/** A number to rank by, in the type that holds it exactly. */
function scoreOf(
  { builder, numbers, integers }: Machine,
  value: Value,
): Pick<Program, "results" | "record"> {
  if (isBig(value)) throw new Refusal("A score must be a number, not a bigint. Write `Number(x)`.");
  if (isInteger(value)) {
    return {
      results: integers.wordsOf(numbers.integer(value), 2),
      record: { lone: { element: "i64" } },
    };
  }
  const { node } = numbers.float(value);
  builder.check(
    numbers.isNaN(node),
    "The score is NaN, which has no rank. Leave such cases out in `match`.",
  );
  return { results: [node], record: { lone: { element: builder.double ? "f64" : "f32" } } };
}

function resultsOf(
  machine: Machine,
  value: Value,
  { result, members: { emit } }: Request,
): Pick<Program, "results" | "record"> {
  if (!result) return { results: [], record: emit?.kind === "emit" ? emit.record : undefined };
  if (result === "score") return scoreOf(machine, value);
  if (result !== "truth") return { results: recordNodes(machine, value, result), record: result };
  if (["undefined", "an array", "an object", "a function"].includes(describe(value))) {
    throw new Refusal(`It must return true or false, but it returns ${describe(value)}.`);
  }
  return { results: [machine.numbers.truthOf(value).node] };
}

/** Refuses a barrier that some lanes could miss, where a GPU would hang or give a wrong result. */
function assertBarriersMet({ body }: Program, ownToLane: string[]): void {
  const { divergent } = spreadsOf(body, (name) => ownToLane.includes(name) ? "varying" : "fixed");
  const missed = divergent.values().find((each) => each.kind === "barrier");
  if (!missed) return;
  const refusal = new Refusal(
    "Every lane of a workgroup must reach a barrier, but whether this one is reached may differ among them. " +
      "Move it out of that test or loop, and test `i` around each access instead.",
  );
  throw Object.assign(refusal, { statement: missed.statement });
}

function pass(request: Request, double: boolean, locals: Locals): Program {
  const { source: { code, helpers }, members, reports } = request;
  const library = (name: string, ...args: Value[]): Value => {
    machine.site += name;
    return (hosts.library(name) as Callable).call(args);
  };
  const machine = new Machine(double, locals, library), { builder } = machine;
  const hosts = new HostValues(machine, new Interpreter(machine), helpers);
  try {
    if (reports) builder.reported = builder.input(reports, "u32");
    const argument = argumentOf(machine, { kind: "object", members });
    const { results, record } = resultsOf(
      machine,
      (hosts.valueOf(code) as Callable).call([argument]),
      request,
    );
    return {
      double,
      body: withoutDeadCode(builder.block.body, results),
      results,
      record,
      sites: builder.sites,
    };
  } catch (error) {
    if (error instanceof Refusal) error.statement = builder.statement;
    throw error;
  }
}

function hasF64(declared: unknown): boolean {
  if (typeof declared !== "object" || !declared) return false;
  return Object(declared).element === "f64" || Object.values(declared).some(hasF64);
}

/** The tree of a function. If it cannot be compiled, this throws a `Refusal`. */
export function compile(request: Request): Program {
  const locals: Locals = new Map();
  for (let double = hasF64([request.members, request.result]);;) {
    try {
      const program = pass(request, double, locals);
      if (request.ownToLane) assertBarriersMet(program, request.ownToLane);
      return program;
    } catch (error) {
      if (!(error instanceof Restart)) throw error;
      double ||= error.double;
    }
  }
}
