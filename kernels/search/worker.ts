// A thread of the CPU engine. These modules import no library, so that workers start quickly.
import { serve } from "../executor/serve.ts";
import { forgetTables, hashOnCpu } from "./solvers/join/hash/cpu.ts";
import { joinOnCpu } from "./solvers/join/sorted/cpu.ts";
import { forgetBeams, latticeOnCpu } from "./solvers/lattice/beam_cpu.ts";
import { reduceOnCpu } from "./solvers/lattice/bkz.ts";
import { sumsOnCpu } from "./solvers/listed/sums_cpu.ts";
import { tablesOnCpu } from "./solvers/listed/tables_cpu.ts";
import { tallyOnCpu } from "./solvers/tally/cpu.ts";

serve(
  [tablesOnCpu, sumsOnCpu, joinOnCpu, hashOnCpu, tallyOnCpu, reduceOnCpu, latticeOnCpu],
  () => (forgetTables(), forgetBeams()),
);
