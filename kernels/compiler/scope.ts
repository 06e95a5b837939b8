// The names that a piece of code can see, and the places that it can jump to.
import type { Target } from "./flow.ts";
import type { Parsed } from "./syntax.ts";
import type { Cell, Value } from "./values.ts";

/** A name has a `value` for good, or a `cell` if it is assigned to. Before its declaration it has neither. */
export interface Named {
  value?: Value;
  cell?: Cell;
}

/** One call of a function. */
export interface Call {
  parsed: Parsed;
  /** The places of the calls that led here. */
  path: string;
  /** Whether it is one of the library's functions, whose statements no error quotes. */
  hidden: boolean;
  /** The value of a name that no scope declares. */
  free(name: string): Value;
}

export class Scope {
  readonly names: Map<string, Named> = new Map();
  /** The blocks that end where a jump leads, by its words: "return", "break" or "continue outer". */
  readonly jumps: Map<string, Target> = new Map();

  constructor(readonly call: Call, private readonly outer?: Scope) {}

  /** A scope within this one, which has some names from its start. */
  inner(names: string[] = []): Scope {
    const scope = new Scope(this.call, this);
    for (const name of names) scope.names.set(name, {});
    return scope;
  }

  named(name: string): Named | undefined {
    return this.names.get(name) ?? this.outer?.named(name);
  }

  target(jump: string): Target {
    return this.jumps.get(jump) ?? this.outer!.target(jump);
  }

  /** What tells a node of this call from every other, and is the same in each pass. */
  siteOf({ start, end }: { start: number; end: number }): string {
    return `${this.call.path}/${start}-${end}`;
  }
}
