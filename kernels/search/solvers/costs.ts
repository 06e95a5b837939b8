// Every cost that plans are estimated and compared by. The unit is a step, which is about a
// nanosecond of one CPU core. Costs choose among algorithms, and never change an answer.
import type { KernelSpeed } from "../../executor/pace.ts";

/** The steps of each operation. */
export const COSTS = {
  /** Listed: a candidate through tables of partial sums; an item added; an index enumerated. */
  candidate: 1,
  addition: 2,
  index: 10,
  /** Sorted join: an entry of a table; a pair of entries; setting a join up. */
  entry: 200,
  pair: 20,
  join: 2e5,
  /** Hash join: an entry of a table; a half sum; a hit that is added up exactly. */
  hashEntry: 25,
  halfSum: 4.5,
  hit: 300,
  /** Tally: a cell for one factor and modulus; a cell of best scores; an item of a path; setting up. */
  cell: 0.5,
  score: 4,
  path: 150,
  table: 5e4,
  /** Knapsack: setting an item up; merging a state. */
  item: 1e3,
  state: 8,
  /** Branch: a node of the search tree; a word of the table of reachable sums, for one item. */
  node: 40,
  bitmap: 2,
  /** Lattice: a node of a beam. */
  beamNode: 20,
  /** Presolving one item at a leaf of a walk whose leaves are joined. */
  leafItem: 320,
  /** Unpacking a match, to rank it or to count it by a key. */
  match: 1e3,
  /** Presolving and planning a row; and a search of its own for one row and target. */
  row: 5e4,
  case: 1e6,
  /** Scaling one value of a list to an integer, and sorting it. */
  value: 1e3,
  /** Any search; and the first of a process, which loads and compiles the solvers. */
  search: 1e6,
  firstSearch: 2.5e7,
  /** The round trips of a GPU for one plan. */
  gpuStart: 4e7,
} as const;

/** The kernels of the solvers. */
export const KERNELS = {
  tables: { speedup: 500 },
  sums: { speedup: 500 },
  sorted: { speedup: 25 },
  hashed: { speedup: 800 },
  hashTables: { speedup: 400 },
  tally: { speedup: 50 },
  beam: { speedup: 500 },
} as const satisfies Record<string, KernelSpeed>;

/** A solver is not asked for its plan once another has offered one of less work than this. */
export const PLANNING = {
  tally: 1e5,
  join: 1e6,
  walk: 1e6,
  core: 1e7,
  lattice: 3e8,
  rows: 1e6,
} as const;

/** Amounts of work at which the planner decides differently. */
export const WORK = {
  /** Less is done sooner than a worker could be told of it. */
  message: 1e6,
  /** A first dive for an incumbent may take this much. A method of less work needs no rival. */
  dive: 1e7,
  /** Less is done whole even under a limit, so that the first matches or the ties are known. */
  quick: 2e8,
  /** A count of less work is made before a listing that looks too large to hold. */
  precount: 2e9,
  /** More is likely to run on a GPU, and is not spent just to learn whether an answer is complete. */
  long: 1e10,
  /** More is refused. It is about three hours of one CPU core, or of a GPU that runs it. */
  refused: 1e13,
} as const;

/** How plans whose estimates may mislead are treated. */
export const RISK = {
  /** The most that is paid to rule out a worst case; and the chance of a worst case beyond that. */
  insurance: 3e9,
  odds: 1e-4,
  /** A method with no estimate may have this share of the work of one that has, before that runs. */
  trialShare: 1 / 4,
  /** A plan is made again once its counted work is this many times its estimate. */
  overrun: 16,
  /** An explanation gives the worst case if it is more than this many times the estimate. */
  foreseen: 5,
} as const;

/** The steps that the lattice solver spends on reducing each basis. */
export const LATTICE = {
  /** The first has so many for the cube of its rank, and at least so many. */
  cubeSteps: 60,
  leastSteps: 1e6,
  /** They grow evenly, by those of the first in every so many bases, up to a most. */
  doubling: 32,
  mostSteps: 2e9,
  /** The steps of the bases that are tried before workers or a GPU are started. */
  alone: 3e7,
} as const;

/** A count is made before a long listing if it is this many times quicker. */
export const PRECOUNT_GAIN = 16;
/** A search for k matches is expected to look where this many times k are. */
export const LIMIT_MARGIN = 4;
/** About how often an incumbent is improved on in one search. */
export const IMPROVEMENTS = 64;
/** The most cores whose speed adds up. */
export const USEFUL_THREADS = 8;
