// What a search would do: the plans that it would run, and their cost on the engine that it would use.
import { wouldUseHardware } from "../executor/engine.ts";
import { Executor } from "../executor/executor.ts";
import { DEFAULT_MEMORY_LIMIT } from "../runtime/gpu.ts";
import { formatBytes } from "../support/bytes.ts";
import type { Message } from "../support/message.ts";
import { problemsOf, take } from "./model/problems.ts";
import { checkOptions, checkQuery } from "./model/query.ts";
import type { Explanation, Query, SearchOptions } from "./model/types.ts";
import { Planner } from "./plan/planner.ts";
import { cpuWork, demandOf, gpuWork } from "./plan/price.ts";
import { selectorOf } from "./selector_of.ts";
import { type Intent, plannedUse } from "./run.ts";
import { COSTS, RISK } from "./solvers/costs.ts";
import { type Estimate, onHost } from "./solvers/solver.ts";

/** About the most that the batches of the CPU engine take together. */
const CPU_BATCH_BYTES = 2 ** 28;

function finite(amount: number): number {
  return Math.min(Math.ceil(amount), Number.MAX_VALUE);
}

function stepsText(work: number): string {
  return work < 1e300 ? `about ${work.toExponential(0)} steps` : "more than 1e+300 steps";
}

/** A plan as it would be in its worst case. Its work divides as it is expected to. */
function atWorst(plan: Estimate): Estimate {
  const onCaller = plan.speedup > 1 && plan.forecast === "none" ? 0 : plan.hostWork / plan.work;
  const hostWork = onCaller === 0 ? 0 : plan.worstWork * (onCaller || 1);
  return { ...plan, work: plan.worstWork, hostWork };
}

/** As `explainSums`, for any intent, and with the refusal as a message. */
export async function explain(
  asked: Query,
  given: SearchOptions,
  intent: Intent,
): Promise<Omit<Explanation, "refusal"> & { refusal?: Message }> {
  const taken = take(checkQuery(asked)), options = checkOptions(given, taken.query, intent.list);
  const { memoryLimit = DEFAULT_MEMORY_LIMIT, signal, device, limit } = options;
  using executor = new Executor({ signal });
  const planner = new Planner(executor, taken.query, options), use = plannedUse(intent, options);
  const selector = await selectorOf(planner, use);
  const start = Planner.hasRun ? COSTS.search : COSTS.firstSearch;
  const expected = { work: 0, time: start }, worst = { ...expected };
  let hardest = onHost({ algorithm: "listed", method: "has no rows", work: -1 });
  let bytes = 0, refusal: Message | undefined;
  const forecasts = new Set<Estimate["forecast"]>();
  for await (const problem of executor.each(problemsOf(taken, options, executor))) {
    const plan = await selector.plan(problem);
    for (const [total, each] of [[expected, plan], [worst, atWorst(plan)]] as const) {
      const demand = demandOf(each, total.work += each.work);
      const onGpu = await wouldUseHardware(options, demand);
      total.time += onGpu ? gpuWork(each) : cpuWork(each, demand.threads);
      total.time += taken.query.values ? COSTS.value * problem.longest : 0;
    }
    const most = Math.min(memoryLimit, device === "cpu" ? CPU_BATCH_BYTES : Infinity);
    bytes = Math.max(bytes, Math.ceil(plan.tableBytes + Math.min(plan.batchBytes, most)));
    refusal ??= await planner.refusalOf(plan, problem, planner.goal(use.list, limit));
    forecasts.add(plan.forecast);
    if (plan.worstWork > hardest.worstWork) hardest = plan;
    if (problem.weight === 0) break;
  }
  const { algorithm, method } = hardest;
  const foreseen = worst.time <= RISK.foreseen * expected.time;
  // A plan with no forecast has no likely figure to give.
  const { work, time } = forecasts.has("none") ? worst : expected;
  const likely = forecasts.has("none") ? "" : `likely ${stepsText(work)}, and `;
  const cost = algorithm === "lattice" && worst.work === Infinity
    ? ". It may not end, since it cannot show that there is no match. It works"
    : foreseen
    ? `: ${stepsText(work)}`
    : `. Its time cannot be foreseen: ${likely}at worst ${stepsText(worst.work)},`;
  return {
    algorithm,
    work: finite(work),
    ms: finite(time / 1e6),
    ...!foreseen && { worstMs: finite(worst.time / 1e6) },
    bytes,
    summary: `The ${algorithm} algorithm ${method}${cost} in ${
      formatBytes(bytes)
    }, besides the matches.`,
    ...refusal && { refusal },
  };
}
