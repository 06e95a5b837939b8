// A thread of the CPU engine, for rules. It is sent their code already compiled.
import { serve } from "../executor/serve.ts";
import { ruleOnCpu } from "./wasm_task.ts";

serve([ruleOnCpu], () => {});
