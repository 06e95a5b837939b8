// `deno task test:slurm`: runs a job array on a real Slurm, kills a task, submits it again, and
// merges; then sees which of two mock GPUs each task opens. It needs root, so its name keeps it out
// of the default tests.
import assert from "node:assert/strict";
import { tryInstall } from "../../../scripts/apt.ts";
import { succeeds } from "../../../scripts/command.ts";
import { ensureAdapter } from "../../../scripts/driver.ts";
import { quietest } from "../../../scripts/examples/sweep.ts";
import { run } from "../../package/process.ts";
import { Folder, outcomeOf, ROOT, rowsText, until } from "./run.ts";

const SEARCH = "rows.csv --rows --min 20 --max 21 --device cpu";
const SCRIPT = `${ROOT}scripts/slurm/search_array.sh`;
const FAKE_GPU = `${ROOT}tests/scripts/cli/fake_gpu.c`;

async function killAndResume(): Promise<void> {
  using folder = new Folder({ "rows.csv": rowsText(400, 10) });
  // While the pipe `stall` exists, task 2 waits on it with its output open, ready to be killed.
  const env = {
    SUMSIFT: folder.launcher(
      '[[ $SLURM_ARRAY_TASK_ID == 2 && -p stall ]] && set -- "$@" --combinations stall',
    ),
  };
  async function call(program: string, ...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await outcomeOf(folder.spawn(program, args, { env }));
    assert.equal(code, 0, `${program}: ${stderr}`);
    return stdout.trim();
  }
  const submit = () =>
    call("sbatch", "--parsable", "--array=0-3", SCRIPT, "4", "my shards", ...SEARCH.split(" "));
  const drained = () => until(async () => await call("squeue", "--noheader") === "");
  const merge = () =>
    outcomeOf(folder.spawn("bash", ["-c", "./sumsift merge 'my shards'/*.shard --format csv"]));
  const finished = () => folder.names("my shards").filter((name) => name.endsWith(".shard"));
  const inode = (name: string) => Deno.statSync(`${folder.path}/my shards/${name}`).ino;

  await call("mkfifo", "stall");
  const first = await submit();
  await until(() => folder.names().includes("my shards") && finished().length === 3);
  await until(() => folder.names("my shards").some((name) => /^\.2-of-4.*partial$/.test(name)));
  await call("scancel", "--signal=KILL", "--batch", `${first}_2`);
  await drained();
  const survivors = finished();
  assert.deepEqual(survivors, ["0-of-4.shard", "1-of-4.shard", "3-of-4.shard"]);
  console.log("Task 2 was killed, and left no shard file.");

  const refused = await merge();
  assert.deepEqual([refused.code, refused.stdout], [2, ""]);
  assert.match(refused.stderr, /missing: 2\/4/);
  console.log("The merge named the missing shard.");

  const before = survivors.map(inode);
  await call("rm", "stall");
  const second = await submit();
  await drained();
  assert.deepEqual(folder.names("my shards"), [0, 1, 2, 3].map((i) => `${i}-of-4.shard`));
  assert.deepEqual(survivors.map(inode), before);
  assert.match(folder.read(`slurm-${second}_0.out`), /already finished/);
  console.log("Submitting again ran only task 2.");

  const whole = await folder.output(`search ${SEARCH} --format csv`);
  const matches = whole.split("\n").length - 2;
  assert.ok(matches > 1000);
  assert.deepEqual(await merge(), { code: 0, stdout: whole, stderr: "" });
  console.log(`The merge equals the unsharded search: ${matches} matches.`);
}

/** The same for a rule of one's own. Task 1 is given a far larger sweep, and is killed in it. */
async function killAndResumeRule(): Promise<void> {
  using folder = new Folder({});
  const cwd = folder.path,
    seeds = 2 ** 20,
    program = [Deno.execPath(), "run", "-A", `${ROOT}scripts/examples/sweep_shards.ts`];
  const drained = () => until(async () => (await run("squeue", ["--noheader"], {})).stdout === "");
  const submit = async (tasks: string, seeds: number) =>
    (await run("sbatch", [
      "--parsable",
      `--array=${tasks}`,
      SCRIPT,
      "3",
      "shards",
      "--run",
      ...program,
      `${seeds}`,
    ], { cwd })).stdout.trim();
  const merge = () =>
    outcomeOf(folder.spawn("bash", ["-c", '"$@" merge shards/*.shard', "-", ...program]));

  await submit("0,2", seeds);
  await drained();
  const long = await submit("1", 2 ** 32 - 1);
  await until(() => folder.names("shards").some((name) => /^\.1-of-3.*partial$/.test(name)));
  await run("scancel", ["--signal=KILL", "--batch", `${long}_1`], {});
  await drained();
  assert.match((await merge()).stderr, /missing: 1\/3/);
  console.log("A rule's task was killed, and the merge named its shard.");

  const again = await submit("0-2", seeds);
  await drained();
  assert.deepEqual(
    [0, 1, 2].map((task) => /already/.test(folder.read(`slurm-${again}_${task}.out`))),
    [true, false, true],
  );
  const { i, score } = (await quietest.find("cpu", { rows: seeds }, {}, { limit: 100 })).columns;
  assert.equal(
    (await merge()).stdout,
    Array.from(i, (seed, k) => `${seed},${score[k]}\n`).join(""),
  );
  console.log("Submitting again ran only that task, and the merge equals the unsharded sweep.");
}

/** Slurm, the Vulkan loader, Mesa's layer and Deno are real. The GPUs and nvidia-smi are mocks. */
async function assignGpus(): Promise<void> {
  const buses = ["1A", "3B"];
  const listing = buses.map((bus, i) => `echo ${i}, GPU-${bus}, 00000000:${bus}:00.0\n`);
  using folder = new Folder({
    "rows.csv": rowsText(40, 8),
    "nvidia-smi": `#!/bin/bash\n${listing.join("")}`,
  });
  const cwd = folder.path;
  Deno.chmodSync(`${cwd}/nvidia-smi`, 0o755);
  for (const bus of buses) {
    await run("cc", ["-shared", "-fPIC", `-DBUS=0x${bus}`, "-o", `${bus}.so`, FAKE_GPU], { cwd });
    const ICD = { library_path: `./${bus}.so`, api_version: "1.3.0" };
    folder.write(`${bus}.json`, JSON.stringify({ file_format_version: "1.0.0", ICD }));
  }
  const env = {
    PATH: `${cwd}:${Deno.env.get("PATH")}`,
    SUMSIFT: folder.launcher('echo "It was assigned GPU ${CUDA_VISIBLE_DEVICES:-none}."'),
    VK_ICD_FILENAMES: buses.map((bus) => `${cwd}/${bus}.json`).join(":"),
  };
  /** Runs an array of two tasks, and gives the GPU that each was assigned and what it did. */
  async function gpusOf(options: string[], device: string): Promise<string[]> {
    const search = ["rows.csv", "--rows", "--target", "20", "--device", device];
    const shards = Deno.makeTempDirSync({ dir: cwd });
    const args = ["--parsable", "--array=0-1", ...options, SCRIPT, "2", shards, ...search];
    const job = (await run("sbatch", args, { cwd, env })).stdout.trim();
    await until(async () => (await run("squeue", ["--noheader"], {})).stdout === "");
    return [0, 1].map((task) => {
      const log = folder.read(`slurm-${job}_${task}.out`);
      const opened = [...new Set(log.match(/(?<=Opened the GPU on bus )\w+/g))].join() || "none";
      const refused = /Vulkan cannot be held/.test(log);
      if (!refused) assert.match(log, /Shard \d\/2: \d+ matches/);
      const [, assigned] = /assigned GPU (none|\d(?:,\d)*)/.exec(log)!;
      return `${assigned}${refused ? " refused and" : ""} opened ${opened}`;
    }).sort();
  }

  const shared = await gpusOf(["--gpus=1"], "gpu");
  if (shared[0].includes("refused")) {
    assert.deepEqual(shared, ["0 refused and opened none", "1 refused and opened none"]);
    console.log(
      "This Mesa cannot choose a GPU, and two tasks on one node both refused to take one.",
    );
  } else {
    assert.deepEqual(shared, ["0 opened 1A", "1 opened 3B"]);
    console.log("Two tasks on one node each opened the GPU that Slurm assigned to it.");
  }
  for (const task of await gpusOf(["--gpus=2"], "gpu")) assert.match(task, /^0,1 opened (1A|3B)$/);
  console.log("A task with both GPUs opened one.");
  // The submitting shell's variable must not pass for an assignment.
  const inherited = ["--export=ALL,CUDA_VISIBLE_DEVICES=1"];
  assert.deepEqual(await gpusOf(inherited, "auto"), ["none opened none", "none opened none"]);
  console.log("Tasks that asked for no GPU were assigned none, and searched on the CPU.");
}

if (Deno.args[0] === "--inside") {
  await killAndResume();
  await killAndResumeRule();
  await assignGpus();
} else {
  if (!await succeeds(["cc", "-fsyntax-only", "-DBUS=0", FAKE_GPU])) {
    await tryInstall(["gcc", "libc6-dev", "libvulkan-dev"], "The mock GPUs need a C compiler");
  }
  if (!await ensureAdapter()) Deno.exit(1);
  const again = [Deno.execPath(), "run", "-A", import.meta.filename!, "--inside"];
  const cluster = new Deno.Command("bash", {
    args: [`${ROOT}scripts/slurm/one_node.sh`, ...again],
  });
  Deno.exit((await cluster.spawn().status).code);
}
