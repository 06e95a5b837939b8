// The parts of one pass over a function, which all work on the same tree.
import { Arrays, type Locals } from "./arrays.ts";
import { Builder } from "./builder.ts";
import { Flow } from "./flow.ts";
import type { Integers } from "./integers.ts";
import { Numbers } from "./numbers.ts";
import { Operators } from "./operators.ts";
import type { Value } from "./values.ts";

export class Machine {
  readonly builder: Builder;
  readonly numbers: Numbers;
  readonly integers: Integers;
  readonly flow: Flow;
  readonly arrays: Arrays;
  readonly operators: Operators;
  /** The place of the call that is being made, with those of the calls that led to it. */
  site = "";
  /** The atomic arrays that have been read since the last barrier. */
  readonly readAtomics = new Set<string>();

  /** `library` calls a function of library.ts by its name. */
  constructor(
    double: boolean,
    locals: Locals,
    readonly library: (name: string, ...args: Value[]) => Value,
  ) {
    this.builder = new Builder(double);
    this.numbers = new Numbers(this.builder);
    this.integers = this.numbers.integers;
    this.flow = new Flow(this.numbers);
    this.arrays = new Arrays(this.numbers, this.flow, locals, library);
    this.operators = new Operators(this.numbers, library);
  }
}
