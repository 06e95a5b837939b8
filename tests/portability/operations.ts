// Public operations that together reach every variant of every shader. Each is `{ name, run(gpu) }`,
// and throws unless its result equals a plain reference. Nothing here may need Deno or Node, since
// browsers run it too, or chance, since the read-backs of one run are replayed in others.
// `minor` marks one that is slow to compile and differs little from another: the browser test leaves
// those out unless it is given `--all`.
// `replayable: false` marks one whose read-backs mean something else on another adapter. Another
// operation must reach its shaders.
import { arrays } from "./operations/arrays.ts";
import { compactions } from "./operations/compactions.ts";
import { functions } from "./operations/functions.ts";
import { kernels } from "./operations/kernels.ts";
import { keyed } from "./operations/keyed.ts";
import { reductions } from "./operations/reductions.ts";
import { rules } from "./operations/rules.ts";
import { searches } from "./operations/searches.ts";
import { sorts } from "./operations/sorts.ts";
import { workgroups } from "./operations/workgroups.ts";

export const operations = [
  ...kernels,
  ...workgroups,
  ...compactions,
  ...reductions,
  ...sorts,
  ...arrays,
  ...keyed,
  ...rules,
  ...functions,
  ...searches,
];
