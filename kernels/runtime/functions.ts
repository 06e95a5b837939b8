// An author's code is WGSL text or a function. The compiler of functions is loaded when one is given.
import type { Request, Source } from "../compiler/request.ts";
import type { Program } from "../compiler/tree.ts";
import { InputError } from "../support/errors.ts";
import { once } from "../support/once.ts";
import { callerPlace, functionError, type FunctionFault } from "./function_errors.ts";
import type { Authored } from "./shader.ts";

type Compiler = typeof import("../compiler/compile.ts");

/** WGSL text and that of its helpers, or a function. */
export type Code = [helpers: Authored, text: Authored] | Source;

/** The most arrays and objects within each other among helpers. One that holds itself has more. */
const MAX_NESTING = 32;

let loaded: Compiler | undefined;
const load = once(async () => loaded = await import("../compiler/compile.ts"));

/** The compiler, for code that runs within `whenCompilable`. */
function compiler(): Compiler {
  if (loaded) return loaded;
  throw new InputError("The compiler of functions is still loading. Await a run first.");
}

export function isFunction(code: Code): code is Source {
  return !Array.isArray(code);
}

/** Helpers as they are now, whatever becomes of their arrays and objects. */
function copyOf(value: unknown, depth: number = 0): unknown {
  if (depth > MAX_NESTING) {
    throw new InputError("A helper holds itself, or is nested too deeply. Flatten it.");
  }
  if (Array.isArray(value)) return value.map((item) => copyOf(item, depth + 1));
  if (ArrayBuffer.isView(value)) return structuredClone(value);
  if (Object(value) !== value || value!.constructor !== Object) return value;
  return Object.fromEntries(
    Object.entries(value!).map(([key, item]) => [key, copyOf(item, depth + 1)]),
  );
}

/** The checked `part` of a declaration named `owner`, with its helpers. */
export function codeOf(
  owner: string,
  part: string,
  code: unknown,
  helpers?: string | Record<string, unknown>,
): Code {
  if (helpers !== undefined && typeof helpers === "string" !== (typeof code === "string")) {
    throw new InputError(
      typeof code === "string"
        ? `The ${part} of ${owner} is WGSL, so its \`helpers\` must be a string of WGSL too.`
        : `The ${part} of ${owner} is a function, so its \`helpers\` must be an object, as in { weight, LIMIT }.`,
    );
  }
  if (typeof code === "string") {
    return [{ part: "helpers", text: helpers as string ?? "" }, { part, text: code }];
  }
  return {
    owner,
    part,
    code: code as Source["code"],
    helpers: copyOf(helpers ?? {}) as Source["helpers"],
    place: callerPlace(),
  };
}

/** Something that is made once from an author's code. */
export interface Compilable<T> {
  isReady(): boolean;
  /** Throws unless it is ready. */
  now(): T;
  get(): Promise<T>;
}

/** Makes something at once, so that its errors are thrown here, unless the compiler must load first. */
export function whenCompilable<T>(code: Code, make: () => T): Compilable<T> {
  const now = once(make), isReady = (): boolean => !isFunction(code) || !!loaded;
  if (isReady()) now();
  else load().catch(() => {});
  return { isReady, now, get: async () => (isReady() || await load(), now()) };
}

/** The tree of a function, or the error that says why it has none. */
export function programOf(request: Request): Program {
  const { compile, Refusal } = compiler();
  try {
    return compile(request);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw functionError({ ...request.source, statement: error.statement, reason: error.message });
  }
}

/** How each check of a program fails. */
export function faultsOf(
  { sites }: Program,
  { owner, part, place }: Source,
  at?: string,
): FunctionFault[] {
  return sites.map((site) => ({ ...site, owner, part, place, at }));
}

/** A program as WGSL: what it declares, and its statements. */
export function wgslPieces(program: Program, source: Source, at?: string): Authored[] {
  const { part } = source, { declarations, body } = compiler().wgslOf(program, `sumsift_${part}_`);
  return [{ part, text: declarations, faults: [] }, {
    part,
    text: body,
    faults: faultsOf(program, source, at),
  }];
}

/** Code as WGSL: what it declares, and its statements. A function is compiled for a `request`. */
export function piecesOf(code: Code, request: Omit<Request, "source">): Authored[] {
  return isFunction(code) ? wgslPieces(programOf({ ...request, source: code }), code) : code;
}

/** For `JSON.stringify`: writes what that would lose of a function and its helpers. */
export function spelt(_: string, value: unknown): unknown {
  if (typeof value === "function") return [value.name, String(value)];
  if (typeof value === "object") {
    return ArrayBuffer.isView(value) ? `${value.constructor.name} ${value}` : value;
  }
  return typeof value === "string"
    ? value
    : `${typeof value} ${Object.is(value, -0) ? "-0" : String(value)}`;
}
